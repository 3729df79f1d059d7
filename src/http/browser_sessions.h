#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "engine/request.h"
#include "engine/users.h"

namespace ck::http {

/// The logins of browsers. They are kept in memory, so they end with the server. Safe for any number of threads.
class BrowserSessions {
 public:
  static constexpr std::int64_t kIdleSeconds = 2 * 3600;
  static constexpr std::int64_t kLongestSeconds = 12 * 3600;
  static constexpr std::size_t kMostPerUser = 20;  ///< A further one ends the one that was used longest ago.

  /// A request needs both. Scripts cannot read the cookie, and other origins cannot read the proof: not even those on
  /// another port of the same host, to which a browser does send the cookie.
  struct Secrets {
    std::string cookie;
    std::string proof;
  };

  explicit BrowserSessions(engine::Users& users) : users_(users) {}

  /// If the attempt succeeds, it begins a session and fills in `secrets`.
  engine::Admission begin(std::string_view user, std::string_view password, std::string_view address, Secrets& secrets);
  /// Nothing once the session has ended or expired, or the password or token that began it no longer holds.
  std::optional<engine::Caller> resume(const Secrets& secrets);
  void end(const Secrets& secrets);

 private:
  struct Session {
    std::string user;
    std::string token;       ///< Its name, if one stood in for the password.
    std::string credential;  ///< The stored hash of that password or token.
    DateTime begun_at;
    DateTime used_at;
  };

  static bool is_live(const Session& session, const engine::Users::Table& users, DateTime now);

  engine::Users& users_;
  std::mutex mutex_;
  std::map<std::string, Session> sessions_;  ///< By a digest of the secrets, so that timing tells nothing of them.
};

}  // namespace ck::http
