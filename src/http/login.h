#pragma once

#include <variant>

#include "engine/request.h"
#include "http/wire.h"

namespace ck::engine {
class Users;
}

namespace ck::http {

/// The client's IP address. Behind a proxy it is the last one in `X-Forwarded-For`.
std::string address_of(const Incoming& incoming, bool behind_proxy);

/// Status 429.
Reply throttled_reply(std::int64_t wait_seconds);

/// The caller that a request's `Authorization` names, by password or by token; or the reply that turns it away.
std::variant<engine::Caller, Reply> log_in(engine::Users& users, const Incoming& incoming, bool behind_proxy);

}  // namespace ck::http
