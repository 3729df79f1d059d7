#include "http/origins.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace ck::http {

Origins::Origins(std::vector<std::string> allowed) : allowed_(std::move(allowed)) {
  for (std::string& origin : allowed_) {
    origin = ascii_lower(origin);
    if (origin.ends_with('/')) origin.pop_back();
    const bool is_secure = origin.starts_with("https://");
    const std::string_view host = is_secure || origin.starts_with("http://")
                                      ? std::string_view(origin).substr(origin.find('/') + 2)
                                      : std::string_view();
    if (host.empty() || host.find_first_of("/*?#@ ") != std::string_view::npos) {
      fail(ErrorKind::Invalid, "'{}' is not an origin. Give one site, as in https://reports.example.com.", origin);
    }
    // Browsers leave it out.
    if (origin.ends_with(is_secure ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  }
}

bool Origins::allows(const Incoming& incoming) const {
  return std::ranges::contains(allowed_, incoming.header("Origin"));
}

bool Origins::forbids(const Incoming& incoming) const {
  const std::string site = incoming.header("Sec-Fetch-Site");
  return (site == "cross-site" || site == "same-site") && !allows(incoming);
}

Reply Origins::answer_preflight(const Incoming& incoming) const {
  if (!allows(incoming)) return {403, "Web pages of other origins may use this server only with --allow-origin.\n"};
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, POST, DELETE"},
                      {"Access-Control-Allow-Headers", incoming.header("Access-Control-Request-Headers")},
                      {"Access-Control-Max-Age", "600"}}};
}

void Origins::mark(const Incoming& incoming, Reply& reply) const {
  if (!allowed_.empty()) reply.headers.emplace_back("Vary", "Origin");
  if (!allows(incoming)) return;
  reply.headers.append_range(Headers{{"Access-Control-Allow-Origin", incoming.header("Origin")},
                                     {"Access-Control-Allow-Credentials", "true"},
                                     {"Access-Control-Expose-Headers", "Location"}});
}

void refuse_other_sites(const Incoming& incoming) {
  const std::string origin = incoming.header("Origin");
  if (!origin.empty() && incoming.header("Sec-Fetch-Site").empty() &&
      !ascii_lower(origin).ends_with("://" + ascii_lower(incoming.header("Host")))) {
    fail(ErrorKind::Denied, "Web pages of other origins may not use this server.");
  }
}

}  // namespace ck::http
