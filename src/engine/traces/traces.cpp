#include "engine/traces/traces.h"

#include <unistd.h>

#include "base/date.h"
#include "base/files.h"
#include "base/text.h"
#include "engine/data_folder.h"
#include "engine/request.h"
#include "engine/response.h"

namespace ck::engine::traces {
namespace {

// In the data folder.
constexpr const char* kTracesFile = "/traces.xml";
constexpr const char* kTraceLogs = "/traces";  ///< Under the logs.

void require_future(const Trace& trace) {
  if (!trace.has_stopped()) return;
  fail(ErrorKind::Invalid, "The trace's StopTime, {}Z, has passed. It is now {}Z.", to_iso(*trace.stop_time),
       to_iso(now_utc()));
}

}  // namespace

Traces::Traces(const std::string& data_folder, LogFile::Listener listener)
    : file_(data_folder + kTracesFile),
      log_folder_(data_folder + kLogsFolder + kTraceLogs),
      listener_(std::move(listener)) {
  if (::access(file_.c_str(), F_OK) != 0) return;
  // No fault of a trace may keep the databases from opening.
  const auto attempt = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception&) {
      if (listener_)
        listener_({.text = ck::format("{} A trace in '{}' was not started.", current_error().what(), file_)});
    }
  };
  xml::Element kept;
  attempt([&] { kept = xml::parse(read_file(file_)); });
  for (const xml::Element& element : kept.children) {
    attempt([&] {
      if (Trace trace = read_trace(element); !trace.has_stopped()) start(std::move(trace), false);
    });
  }
}

void Traces::put(Trace trace, bool may_create, bool may_replace) {
  require_future(trace);
  const std::lock_guard lock(mutex_);
  std::erase_if(running_, [](const auto& entry) { return entry.second.trace->has_stopped(); });
  if (!may_create) existing(trace.id);
  const auto found = running_.find(ascii_lower(trace.id));
  const Trace* old = found != running_.end() ? found->second.trace.get() : nullptr;
  if (old != nullptr && !may_replace) {
    fail(ErrorKind::Conflict, "A trace with the ID '{:.200}' exists. Delete it, or set AllowOverwrite.", trace.id);
  }
  if (old == nullptr && running_.size() >= kMaxTraces) {
    fail(ErrorKind::Limit, "The server has {} traces, which is its limit. DISCOVER_TRACES lists them.", kMaxTraces);
  }
  if (!trace.log.file.empty()) {
    for (const auto& [key, other] : running_) {
      if (other.trace.get() == old || other.trace->log.file != trace.log.file) continue;
      fail(ErrorKind::Conflict, "The trace '{:.200}' already writes to '{}'.", other.trace->id, trace.log.file);
    }
    LogFile::prepare(log_folder_, trace);
  }
  if (trace.restarts || (old != nullptr && old->restarts)) save(trace.id, &trace);
  const bool empties_log = !trace.log.appends && (old == nullptr || old->log.file != trace.log.file);
  stop(trace.id);
  start(std::move(trace), empties_log);
}

void Traces::remove(std::string_view id) {
  const std::lock_guard lock(mutex_);
  // A client that set a StopTime still deletes its trace afterwards.
  const auto found = running_.find(ascii_lower(id));
  if ((found != running_.end() ? found->second.trace : existing(id))->restarts) save(id, nullptr);
  stop(id);
}

std::shared_ptr<const Trace> Traces::find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  return existing(id);
}

std::vector<std::shared_ptr<const Trace>> Traces::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<const Trace>> traces;
  for (const auto& [key, running] : running_) {
    if (!running.trace->has_stopped()) traces.push_back(running.trace);
  }
  return traces;
}

std::unique_ptr<Feed> Traces::subscribe(std::string_view id, std::string subscription) {
  const std::lock_guard lock(mutex_);
  return attach(existing(id), std::move(subscription));
}

std::unique_ptr<Feed> Traces::subscribe(Trace trace, std::string subscription) {
  require_future(trace);
  trace.id.clear();
  const std::lock_guard lock(mutex_);
  return attach(std::make_shared<const Trace>(std::move(trace)), std::move(subscription));
}

const std::shared_ptr<const Trace>& Traces::existing(std::string_view id) const {
  const auto found = running_.find(ascii_lower(id));
  if (found != running_.end() && !found->second.trace->has_stopped()) return found->second.trace;
  fail(ErrorKind::NotFound, "There is no trace with the ID '{:.200}'. DISCOVER_TRACES lists them.", id);
}

std::unique_ptr<Feed> Traces::attach(std::shared_ptr<const Trace> trace, std::string subscription) {
  if (hub_.feeds() >= kMaxFeeds) {
    fail(ErrorKind::Limit, "Traces have {} subscribers and log files, which is the limit.", kMaxFeeds);
  }
  return std::make_unique<Feed>(hub_, std::move(trace), std::move(subscription));
}

void Traces::start(Trace trace, bool empties_log) {
  const auto shared = std::make_shared<const Trace>(std::move(trace));
  auto log =
      shared->log.file.empty() ? nullptr : std::make_unique<LogFile>(hub_, log_folder_, shared, empties_log, listener_);
  running_[ascii_lower(shared->id)] = {shared, std::move(log)};
}

void Traces::stop(std::string_view id) {
  hub_.close([&](const Feed& feed) { return equals_ignoring_case(feed.trace().id, id); });
  running_.erase(ascii_lower(id));
}

void Traces::save(std::string_view id, const Trace* replacement) const {
  xml::Element kept{.space = std::string(kCommandSpace), .name = "Traces"};
  for (const auto& [key, running] : running_) {
    if (running.trace->restarts && !equals_ignoring_case(key, id)) kept.children.push_back(running.trace->element);
  }
  if (replacement != nullptr && replacement->restarts) kept.children.push_back(replacement->element);
  write_private_file(file_, xml::to_string(kept, true));
}

}  // namespace ck::engine::traces
