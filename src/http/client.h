#pragma once

#include <memory>
#include <string>

#include "engine/connection.h"
#include "engine/engine.h"
#include "http/credentials.h"

namespace ck::http {

/// XMLA over HTTP or HTTPS, on one connection that is kept alive. A URL with no path means `/xmla`.
std::unique_ptr<engine::Connection> connect(const std::string& url, const Credentials& credentials);

/// For `engine::Options::connect`.
std::unique_ptr<engine::Connection> connect_to_peer(const std::string& url, const std::string& user,
                                                    const std::string& password);

/// Opens the data folder in this process or, if a server has it open, reaches that server as a local administrator.
std::unique_ptr<engine::Connection> connect_to_folder(const engine::Options& options);

}  // namespace ck::http
