#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/value.h"

namespace ck::engine::access {

/// Slows the guessing of passwords. An address has a stock of guesses for each user, and a larger one for all users
/// together; both refill with time. So nobody is shut out by what happens at another address, or for longer than one
/// refill after the guessing stops. A password that was tried before is no new guess, so a job that keeps sending an
/// outdated one shuts out nobody. Safe for any number of threads.
class Throttle {
 public:
  using Guess = std::array<unsigned char, 32>;  ///< A keyed digest of the password.
  struct Attempt {
    std::string address;
    std::string user;
    Guess guess;
  };

  struct Allowance {
    std::int64_t guesses;
    std::int64_t refill_seconds;  ///< For one.
  };
  static constexpr Allowance kPerUser{10, 30};
  static constexpr Allowance kPerAddress{50, 2};

  /// How many seconds the attempt must wait, or 0 if it may be tried. It is counted before its outcome is known, so
  /// that a burst of them gains nothing.
  std::int64_t admit(const Attempt& attempt, DateTime now);
  // The outcome of one that was admitted.
  void confirm(const Attempt& attempt);
  void refute(const Attempt& attempt);
  bool is_refuted(const Attempt& attempt);

 private:
  struct Stock {
    std::int64_t full_at = 0;  ///< In microseconds, like `now`.

    std::int64_t wait_seconds(Allowance allowance, std::int64_t now) const;
    void take(Allowance allowance, std::int64_t now);
    void give_back(Allowance allowance);
  };
  struct Tried {
    Guess guess;
    bool refuted = false;
  };
  /// What one address has tried for one user.
  struct Record {
    Stock stock;
    std::vector<Tried> recent;
    std::optional<Guess> confirmed;
  };

  Tried* find(const Attempt& attempt);
  void make_room(std::int64_t now);

  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Record> records_;
  std::map<std::string, Stock> addresses_;
};

}  // namespace ck::engine::access
