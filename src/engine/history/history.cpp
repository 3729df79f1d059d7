#include "engine/history/history.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engine/history/recorder.h"
#include "store/record.h"

namespace ck::engine::history {
namespace {

constexpr std::size_t kFileBytes = std::size_t{1} << 20;

bool has_processed(const Run& run) { return run.processes && run.outcome == Outcome::Succeeded; }

}  // namespace

History::History(const std::string& folder)
    : runs_(folder, "runs", {16, kFileBytes}), rejections_(folder, "rejections", {2, kFileBytes}) {}

std::vector<Run> History::runs(const Selection& selection) {
  std::vector<Run> found;
  std::set<std::uint64_t> seen;
  const auto is_wanted = [&](const Run& run) {
    return seen.insert(run.id).second && (!selection.wanted || selection.wanted(run));
  };
  std::vector<Run> running;
  std::uint64_t last_id = 0;  // One that starts from here on must not pass for interrupted.
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [job, recorder] : recorders_) running.push_back(recorder->so_far());
    read_last_id();
    last_id = *last_id_;
  }
  for (Run& run : running) {
    if (run.id != 0 && is_wanted(run)) found.push_back(std::move(run));
  }
  for (const Journal* journal : {&runs_, &rejections_}) {
    std::size_t taken = 0;
    journal->read([&](std::string_view bytes) {
      store::RecordReader record(bytes);
      record.number();
      Run run;
      run.read_head(record);
      // The record of a run's end comes after that of its start, and so is met first.
      if (run.outcome == Outcome::Running) run.outcome = Outcome::Interrupted;
      if (run.id > last_id || !is_wanted(run)) return true;
      if (selection.with_details) run.read_details(record);
      found.push_back(std::move(run));
      return ++taken < selection.limit;
    });
  }
  std::ranges::sort(found, std::greater(), &Run::id);
  found.resize(std::min(found.size(), selection.limit));
  return found;
}

std::optional<DateTime> History::last_processed(const std::string& database_id) {
  const std::string key = ascii_lower(database_id);
  if (const std::scoped_lock lock(mutex_); last_processed_.contains(key)) return last_processed_[key];
  const auto is_it = [&](const Target& target) { return equals_ignoring_case(target.id, key); };
  const std::vector<Run> last =
      runs({.wanted = [&](const Run& run) { return has_processed(run) && std::ranges::any_of(run.targets, is_it); },
            .limit = 1});
  const std::scoped_lock lock(mutex_);
  return last_processed_.try_emplace(key, last.empty() ? std::nullopt : last.front().ended_at).first->second;
}

Recorder* History::recorder_of(const Job& job) {
  const std::scoped_lock lock(mutex_);
  const auto found = recorders_.find(&job);
  return found != recorders_.end() ? found->second : nullptr;
}

void History::note_change(const Job& job, const DatabaseState& database) {
  if (Recorder* recorder = recorder_of(job)) recorder->note(database, false);
}

void History::note_commit(const Job& job, const DatabaseState& database) {
  if (Recorder* recorder = recorder_of(job)) recorder->note(database, true);
}

void History::read_last_id() {
  if (last_id_) return;
  std::uint64_t last = 0;
  for (const Journal* journal : {&runs_, &rejections_}) {
    journal->read([&](std::string_view bytes) {
      last = std::max(last, store::RecordReader(bytes).number());
      return false;
    });
  }
  last_id_ = last;
}

std::uint64_t History::next_id() {
  const std::scoped_lock lock(mutex_);
  read_last_id();
  return ++*last_id_;
}

void History::save(const Run& run, bool is_rejected) {
  // Runs end in any order, so each record begins with the highest ID so far, and the last one tells where to go on.
  const std::scoped_lock lock(mutex_);
  store::RecordWriter record;
  run.write(record.add(last_id_.value()));
  (is_rejected ? rejections_ : runs_).append(record.bytes);
}

void History::announce(const Run& run, const Caller& caller, const Error* error) {
  if (const std::scoped_lock lock(mutex_); has_processed(run)) {
    for (const Target& target : run.targets) last_processed_[ascii_lower(target.id)] = run.ended_at;
  }
  if (listener_) listener_(run, caller, error);
}

}  // namespace ck::engine::history
