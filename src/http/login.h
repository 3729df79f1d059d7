#pragma once

#include <variant>

#include "engine/request.h"
#include "http/wire.h"

namespace ck::engine {
class Users;
}

namespace ck::http {

/// The caller that a request's `Authorization` names, by password or by token; or the reply that turns it away.
/// Behind a proxy, failed logins are counted by the last address in `X-Forwarded-For`.
std::variant<engine::Caller, Reply> log_in(engine::Users& users, const Incoming& incoming, bool behind_proxy);

}  // namespace ck::http
