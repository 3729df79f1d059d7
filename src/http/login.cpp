#include "http/login.h"

#include "base/error.h"
#include "base/text.h"
#include "engine/users.h"
#include "http/basic_login.h"

namespace ck::http {
namespace {

constexpr std::string_view kBearer = "Bearer ";
constexpr std::size_t kMaxAddressBytes = 64;

}  // namespace

std::string address_of(const Incoming& incoming, bool behind_proxy) {
  const std::string forwarded = behind_proxy ? incoming.header("X-Forwarded-For") : "";
  // The proxy wrote the last one. Those before it are the client's own claims.
  const std::string_view last = trim(std::string_view(forwarded).substr(forwarded.rfind(',') + 1));
  return std::string(last.empty() ? incoming.peer : last.substr(0, kMaxAddressBytes));
}

Reply throttled_reply(std::int64_t wait_seconds) {
  return {.status = 429,
          .body = format("Too many logins from this address have failed. Try again in {} s, or use a token.\n",
                         wait_seconds),
          .headers = {{"Retry-After", std::to_string(wait_seconds)}}};
}

std::variant<engine::Caller, Reply> log_in(engine::Users& users, const Incoming& incoming, bool behind_proxy) {
  const std::string header = incoming.header("Authorization");
  engine::Admission admission;
  if (equals_ignoring_case(std::string_view(header).substr(0, kBearer.size()), kBearer)) {
    admission = users.log_in_by_token(trim(std::string_view(header).substr(kBearer.size())));
  } else if (const std::optional<Login> login = read_login(header)) {
    admission = users.log_in(login->user, login->password, address_of(incoming, behind_proxy));
  }
  if (!admission.user.empty()) return engine::Caller{.user = admission.user, .token = admission.token};
  if (admission.wait_seconds > 0) return throttled_reply(admission.wait_seconds);
  return Reply{.status = 401,
               .body = "A valid user and password, or a token, are needed.\n",
               .headers = {{"WWW-Authenticate", R"(Basic realm="Cubekiln", charset="UTF-8")"}}};
}

}  // namespace ck::http
