#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "engine/database_state.h"
#include "engine/jobs/record.h"

namespace ck::engine::jobs {

class Jobs;
struct Webhook;

/// Calls the webhooks of databases, on threads of its own. Safe for any number of threads.
class Notifier {
 public:
  explicit Notifier(Jobs& jobs) : jobs_(jobs) {}

  // These return at once and never fail. They do nothing for a database that has no webhook.
  /// `record` needs no `id` if the refresh was no job.
  void tell_failure(const DatabaseState& database, const Record& record);
  /// Once for each stretch of time without a successful refresh.
  void tell_if_stale(const DatabaseState& database, const Webhook& webhook);

  /// For a webhook that was just set or removed: what an earlier one was told no longer counts.
  void begin_anew(const DatabaseState& database);
  /// Calls it once, on this thread.
  Delivery test(const DatabaseState& database, const Webhook& webhook, const Cancellation& cancellation);
  /// Why no call could be made. Empty if one can.
  std::string obstacle(const Webhook& webhook) const;

  /// Until every call has arrived or been given up, or this is cancelled.
  void wait_until_idle(const Cancellation& cancellation);
  /// No call is repeated from now on.
  void close();

 private:
  struct Call;

  Call call_of(const DatabaseState& database, const Webhook& webhook, std::string event, std::string text) const;
  void start(Call call);
  Delivery deliver(const Call& call, int tries, const Cancellation& cancellation);

  Jobs& jobs_;
  Cancellation closing_;
  std::atomic<int> pending_ = 0;
  std::mutex mutex_;
  std::map<std::string, DateTime> stale_tries_;  ///< By folder: when a call about its age was last begun.
};

}  // namespace ck::engine::jobs
