#pragma once

#include <memory>
#include <string>

#include "engine/connection.h"
#include "engine/engine.h"
#include "http/credentials.h"

namespace ck::http {

/// XMLA over HTTP or HTTPS, on one connection that is kept alive. A URL with no path means `/xmla`.
std::unique_ptr<engine::Connection> connect(const std::string& url, const Credentials& credentials);

/// Opens the data folder in this process or, if a server has it open, reaches that server as a local administrator.
std::unique_ptr<engine::Connection> connect_to_folder(const engine::Options& options);

}  // namespace ck::http
