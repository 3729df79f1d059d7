#include "engine/jobs/runner.h"

#include <algorithm>

#include "base/text.h"
#include "engine/jobs/batches.h"
#include "engine/jobs/jobs.h"
#include "engine/sessions.h"
#include "engine/unplaced.h"

namespace ck::engine::jobs {
namespace {

constexpr std::int64_t kFirstPauseSeconds = 10;
constexpr std::int64_t kLongestPauseSeconds = 600;
constexpr std::size_t kMostWarnings = 100;
/// A run that brings its server down must not do so for ever.
constexpr std::int64_t kMostInterruptions = 3;

/// A refusal is not among these: a source that is being filled may pass the guards before it is whole.
bool retry_may_mend(ErrorKind kind) {
  return kind == ErrorKind::Connection || kind == ErrorKind::Source || kind == ErrorKind::Key;
}

Message interruption() { return Message::of({ErrorKind::Cancelled, "The server stopped before the job had ended."}); }

/// Moves the mark of the schedule that started a job, which has ended. Doing so twice changes nothing. Tells whether
/// the run is still owed.
bool note_run(const Record& record, Notes& notes) {
  const auto found = notes.marks.find(ascii_lower(record.schedule));
  if (found == notes.marks.end() || (found->second.job == record.id && !record.id.empty())) return false;
  Mark& mark = found->second;
  mark.job = record.id;
  mark.started_at = record.started_at;
  mark.status = record.status;
  mark.error = record.error ? record.error->text : "";
  if (record.interrupted && ++mark.interruptions < kMostInterruptions) return true;
  mark.interruptions = 0;
  mark.served.microseconds = std::max(mark.served.microseconds, record.started_at.microseconds);
  return false;
}

}  // namespace

/// One job while it lasts.
class Runner::Run {
 public:
  Run(Runner& runner, std::shared_ptr<const DatabaseState> target, Caller caller, const std::string& schedule)
      : database(std::move(target)),
        runner_(runner),
        crew_(runner.jobs_.crew),
        caller_(std::move(caller)),
        cancellation_(&runner.stopping_),
        record_{.id = id, .user = caller_.user, .schedule = schedule, .type = Order::Type::Changes} {}

  void take(const Order& order) {
    batches_ = batches_for(order, *database);
    retries_ = order.retries;
    timeout_seconds_ = order.timeout_seconds;
    record_.type = order.type;
    record_.in_batches = order.in_batches;
    if (order.asks_for_mail) record_.warnings.emplace_back("No mail is sent. Give the database a webhook instead.");
    for (Batch& batch : batches_) {
      // The history shows these.
      batch.request.properties.set("SspropInitAppName",
                                   record_.schedule.empty() ? "REST" : "schedule " + record_.schedule);
      batch.request.properties.set("DbpropMsmdRequestID", id);
      for (const ObjectName& name : batch.objects) record_.objects.push_back({name});
    }
  }

  void doom(const Error& cause) { doom_ = cause; }

  void enter_record() {
    change([&](Record& record) { record.started_at = crew_.now(); });
    runner_.jobs_.ledger(*database).save(record());
  }

  /// Returns the final record, which others do not see yet.
  Record carry_out() {
    if (doom_) return ended(Status::Failed, Message::of(*doom_));
    for (std::int64_t retry = 0, pause = kFirstPauseSeconds;; ++retry) {
      bool timed_out = false;
      const std::optional<Error> error = attempt(timed_out);
      if (!error) return ended(Status::Succeeded, std::nullopt);
      if (cancellation_.cancelled()) return stopped();
      if (error->kind() == ErrorKind::Cancelled && !timed_out) return ended(Status::Cancelled, Message::of(*error));
      if (retry == retries_ || !(timed_out || retry_may_mend(error->kind()))) {
        return ended(timed_out ? Status::TimedOut : Status::Failed, Message::of(*error));
      }
      change([&](Record& record) {
        record.attempts.back().ended_at = crew_.now();
        record.attempts.back().error = Message::of(*error);
      });
      if (!crew_.sleep(pause, cancellation_)) return stopped();
      pause = std::min(pause * 2, kLongestPauseSeconds);
    }
  }

  void cancel() {
    is_withdrawn_ = true;
    cancellation_.cancel();
  }

  Record record() const {
    const std::lock_guard lock(mutex_);
    return record_;
  }

  const std::string id = ascii_lower(random_guid());
  const std::shared_ptr<const DatabaseState> database;  ///< As it was when the job began.

 private:
  void change(const std::function<void(Record&)>& how) {
    const std::lock_guard lock(mutex_);
    how(record_);
  }

  /// Runs the batches that are left.
  std::optional<Error> attempt(bool& timed_out) {
    const DateTime now = crew_.now();
    change([&](Record& record) {
      record.status = Status::InProgress;
      record.attempts.push_back({now});
    });
    Job job{Cancellation(&cancellation_)};
    const Watchdog::Watch watch(runner_.watchdog_, [&, deadline = seconds_after(now, timeout_seconds_)] {
      if (crew_.has_come(deadline)) job.cancellation.cancel();
    });
    for (; next_batch_ < batches_.size(); ++next_batch_) {
      const Batch& batch = batches_[next_batch_];
      mark(batch, Status::InProgress);
      const Response response = runner_.engine_.execute(batch.request, caller_, job);
      keep(response);
      if (const Error* error = response.error()) {
        timed_out = error->kind() == ErrorKind::Cancelled && job.cancellation.cancelled();
        if (!timed_out) return without_place(*error);
        return Error(ErrorKind::Cancelled,
                     ck::format("The refresh was stopped at its timeout of {}.", write_duration(timeout_seconds_)));
      }
      mark(batch, Status::Succeeded);
      next_object_ += batch.objects.size();
    }
    return std::nullopt;
  }

  void mark(const Batch& batch, Status status) {
    change([&](Record& record) {
      for (std::size_t i = 0; i < batch.objects.size(); ++i) record.objects[next_object_ + i].status = status;
    });
  }

  void keep(const Response& response) {
    change([&](Record& record) {
      for (std::string& warning : response.warnings()) {
        if (record.warnings.size() == kMostWarnings || std::ranges::contains(record.warnings, warning)) continue;
        record.warnings.push_back(std::move(warning));
      }
      if (record.type != Order::Type::Changes || response.error() != nullptr) return;
      const Rowset& steps = response.rowset();
      for (std::size_t row = 0; row < steps.rows.size(); ++row) {
        const auto text = [&](std::string_view column) { return to_text(steps.at(row, column)); };
        if (text("ACTION") != "Keep") record.steps.push_back({text("ACTION"), text("OBJECT"), text("REASON")});
      }
    });
  }

  Record ended(Status status, std::optional<Message> error) const {
    Record last = record();
    last.end(status, std::move(error), crew_.now());
    return last;
  }

  Record stopped() const {
    if (is_withdrawn_) return ended(Status::Cancelled, Message::of({ErrorKind::Cancelled, "The job was cancelled."}));
    Record last = ended(Status::Failed, interruption());
    last.interrupted = true;
    return last;
  }

  Runner& runner_;
  Crew& crew_;
  const Caller caller_;
  Cancellation cancellation_;
  std::atomic<bool> is_withdrawn_ = false;
  std::optional<Error> doom_;
  std::vector<Batch> batches_;
  std::int64_t retries_ = 0;
  std::int64_t timeout_seconds_ = 0;
  std::size_t next_batch_ = 0;
  std::size_t next_object_ = 0;
  mutable std::mutex mutex_;
  Record record_;
};

Runner::Runner(Engine& engine) : engine_(engine), jobs_(engine.jobs()) {
  for (const auto listing = jobs_.catalog.listing(); const auto& database : listing->databases) {
    jobs_.try_to([&] { recover(*database); });
  }
}

Runner::~Runner() {
  stopping_.cancel();
  jobs_.crew.wake();
  jobs_.crew.wait([&] {
    const std::lock_guard lock(mutex_);
    return runs_.empty();
  });
}

// Jobs take turns, so only the latest can have been left unfinished.
void Runner::recover(const DatabaseState& database) const {
  Ledger& ledger = jobs_.ledger(database);
  for (const Record& summary : ledger.latest(1)) {
    if (summary.has_ended()) return ledger.amend([&](Notes& notes) { note_run(summary, notes); });
    Record record = ledger.find(summary.id).value();
    record.end(Status::Failed, interruption(), jobs_.crew.now());
    record.interrupted = true;
    // Which batches were committed is not on record.
    for (Record::Object& object : record.objects) object.status = Status::Failed;
    conclude(database, record);
  }
}

void Runner::conclude(const DatabaseState& database, const Record& record) const {
  Ledger& ledger = jobs_.ledger(database);
  jobs_.try_to([&] { ledger.save(record); });
  jobs_.try_to([&] { ledger.expire(jobs_.crew.now()); });
  note_end(database, record);
}

void Runner::note_end(const DatabaseState& database, const Record& record) const {
  bool is_owed = false;
  jobs_.try_to([&] { jobs_.ledger(database).amend([&](Notes& notes) { is_owed = note_run(record, notes); }); });
  if (record.status != Status::Failed && record.status != Status::TimedOut) return;
  jobs_.warn(ck::format("A job of database '{}' failed. {}", database.model().label.name, record.error->text));
  if (!is_owed) jobs_.notifier.tell_failure(database, record);
}

std::optional<std::string> Runner::start(std::shared_ptr<const DatabaseState> database, const Order& order,
                                         const Caller& caller, const std::string& schedule) {
  const auto run = std::make_shared<Run>(*this, std::move(database), caller, schedule);
  run->take(order);
  return launch(run);
}

std::optional<std::string> Runner::record_failure(std::shared_ptr<const DatabaseState> database, const Caller& caller,
                                                  const std::string& schedule, const Error& cause) {
  const auto run = std::make_shared<Run>(*this, std::move(database), caller, schedule);
  run->doom(cause);
  return launch(run);
}

std::optional<std::string> Runner::launch(const std::shared_ptr<Run>& run) {
  const std::string folder = folder_name(run->database->model().id);
  if (const std::lock_guard lock(mutex_); !runs_.try_emplace(folder, run).second) return std::nullopt;
  // Whichever way the job ends, or fails to begin, it makes room for the next.
  const std::shared_ptr<void> turn(nullptr, [this, folder, &crew = jobs_.crew](void*) {
    {
      const std::lock_guard lock(mutex_);
      runs_.erase(folder);
    }
    crew.wake();
  });
  run->enter_record();
  jobs_.crew.spawn([this, run, folder, turn] {
    const Record record = run->carry_out();
    const auto now = jobs_.catalog.listing()->find(folder).state;
    conclude(now ? *now : *run->database, record);
  });
  return run->id;
}

std::shared_ptr<Runner::Run> Runner::run_of(const std::string& folder) const {
  const std::lock_guard lock(mutex_);
  const auto found = runs_.find(folder);
  return found != runs_.end() ? found->second : nullptr;
}

std::optional<std::string> Runner::running(const std::string& folder) const {
  const std::shared_ptr<Run> run = run_of(folder);
  return run ? std::optional(run->id) : std::nullopt;
}

bool Runner::cancel(const DatabaseState& database, std::string_view id) {
  const std::shared_ptr<Run> run = run_of(folder_name(database.model().id));
  if (!run || !equals_ignoring_case(run->id, id)) return false;
  run->cancel();
  jobs_.crew.wake();
  return true;
}

// A job shows as running until the next can start, so that one who has seen it end is never told of a conflict.
std::optional<Record> Runner::find(const DatabaseState& database, std::string_view id) const {
  const std::shared_ptr<Run> run = run_of(folder_name(database.model().id));
  if (run && equals_ignoring_case(run->id, id)) return run->record();
  return jobs_.ledger(database).find(id);
}

std::vector<Record> Runner::latest(const DatabaseState& database, std::size_t count) const {
  const std::shared_ptr<Run> run = run_of(folder_name(database.model().id));
  std::vector<Record> records = jobs_.ledger(database).latest(count);
  if (run && !records.empty() && records.front().id == run->id) records.front() = run->record();
  return records;
}

}  // namespace ck::engine::jobs
