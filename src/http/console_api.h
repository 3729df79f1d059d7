#pragma once

// What a page in a browser needs beyond XMLA and refresh jobs: a login, its user's rights, and the list of backups.

#include <variant>

#include "http/browser_sessions.h"
#include "http/rest.h"

namespace ck::http {

class ConsoleApi {
 public:
  /// Each is served under `/api` only.
  static std::vector<Rest::Route> routes();
  static bool serves(std::string_view path);
  static bool is_login(const Incoming& incoming);
  /// Whether a request means to be known by its session. Any other's cookie counts for nothing.
  static bool claims_session(const Incoming& incoming);

  /// The engine outlives this. `is_secure` tells whether clients come by HTTPS.
  ConsoleApi(engine::Engine& engine, bool is_secure)
      : engine_(engine), is_secure_(is_secure), sessions_(engine.users()) {}

  /// `address` is where the attempt comes from.
  Reply log_in(const Incoming& incoming, std::string_view address);
  /// The session's caller, or a refusal at which no browser asks for a password.
  std::variant<engine::Caller, Reply> identify(const Incoming& incoming);
  Reply answer(const Incoming& incoming, const engine::Caller& caller);

 private:
  Reply with_cookie(Reply reply, const Incoming& incoming, std::string_view value) const;

  engine::Engine& engine_;
  bool is_secure_;
  BrowserSessions sessions_;
};

}  // namespace ck::http
