#pragma once

#include <optional>

#include "http/wire.h"

namespace ck::http {

/// The console's page or one of its files. They hold no data, so they need no login. Nothing for any other path.
std::optional<Reply> console_page(const Incoming& incoming);

}  // namespace ck::http
