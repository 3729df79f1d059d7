#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "engine/access/rights.h"
#include "engine/access/throttle.h"

namespace ck::engine {

struct Caller;

/// The first user, and the name under which local commands run.
inline constexpr std::string_view kAdministrator = "admin";

/// Unpredictable bytes, in hexadecimal.
std::string random_hex(std::size_t bytes);
/// Argon2, with its salt and cost. It takes tens of milliseconds.
std::string hash_password(std::string_view password);

struct Token {
  std::string name;
  std::string digest;  ///< Of the secret, which is stored nowhere.
  DateTime created_at;
  std::optional<DateTime> expires_at;
};

/// A secret that only its digest will tell from any other.
std::string new_token_secret();
std::string token_digest(std::string_view secret);

struct User {
  access::Rights::Identity identity;
  std::string password_hash;  ///< Empty for one who logs in with tokens alone.
  std::vector<Token> tokens;
};

/// What came of an attempt to log in.
struct Admission {
  std::string user;               ///< As it is stored. Empty if the attempt failed.
  std::string token;              ///< The name of the token that was used, if any.
  std::int64_t wait_seconds = 0;  ///< If not 0, the password was not even tried.
};

/// Who may log in to the server of a data folder. The file is read at first use, so a damaged one does not stand in the
/// way of local commands. Safe for any number of threads.
class Users {
 public:
  /// By `key_of` the name.
  using Table = std::map<std::string, User>;
  static std::string key_of(std::string_view name);
  static constexpr std::size_t kMaxNameBytes = 256;
  static constexpr std::size_t kMaxPasswordBytes = 1024;

  /// An empty clock means the system's.
  explicit Users(std::string data_folder, std::function<DateTime()> clock = {});

  DateTime now() const { return clock_(); }
  std::shared_ptr<const Table> table();
  /// Stores what `edit` makes of the table, and shows it to the next request. Fails, and changes nothing, if that would
  /// take away the last administrator.
  void change(const std::function<void(Table&)>& edit, bool dry_run = false);

  /// If there is no administrator, creates `admin` with this password, or if it is empty with a random one that is
  /// saved in `password_file()`.
  void ensure_administrator(std::string password);
  /// Empty if there is no such file.
  std::string password_file() const;

  /// The password may also be one of the user's tokens. Repeating a login that succeeded takes microseconds. `address`
  /// is where the attempt comes from.
  Admission log_in(std::string_view user, std::string_view password, std::string_view address = {});
  Admission log_in_by_token(std::string_view secret);

  /// Fails if the caller's user or token has gone since it logged in.
  access::Rights rights_of(const Caller& caller);
  /// That of the user with this name, or else one that has only the name.
  access::Rights::Identity identity_of(std::string_view name);

 private:
  struct Stored;
  std::shared_ptr<const Stored> stored();
  access::Throttle::Guess guess_of(std::string_view hash, std::string_view password) const;
  bool is_proven(const std::string& key, const access::Throttle::Guess& guess);

  std::string folder_;
  std::function<DateTime()> clock_;
  access::Throttle::Guess key_{};  ///< For the digests of passwords. It never leaves this process.
  access::Throttle throttle_;

  std::mutex mutex_;  ///< For the next two.
  std::shared_ptr<const Stored> stored_;
  std::map<std::string, access::Throttle::Guess> proven_;  ///< By user: the last password that matched the hash.
  std::mutex changing_mutex_;
  std::mutex hashing_mutex_;  ///< Each Argon2 run takes 64 MB and a core, so they take turns.
};

}  // namespace ck::engine
