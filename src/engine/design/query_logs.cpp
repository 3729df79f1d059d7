#include "engine/design/query_logs.h"

#include "base/error.h"
#include "scan/query_log.h"
#include "store/blocks.h"

namespace ck::engine::design {
namespace {

/// False if the work failed.
template <typename Work>
bool attempt(Work work) {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

QueryLogs::QueryLogs(store::FileSystem& file_system, std::string folder)
    : file_system_(file_system), folder_(std::move(folder)) {}

QueryLogs::~QueryLogs() {
  for (const auto& [name, log] : logs_) {
    if (!log->changed()) continue;
    attempt([&] {
      const std::string path = format("{}/{}", folder_, name);
      file_system_.remove(path);
      store::BlockWriter file(file_system_.create(path));
      file.add(store::as_bytes(log->to_bytes()));
      file.finish();
    });
  }
}

std::shared_ptr<scan::QueryLog> QueryLogs::of(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<scan::QueryLog>& log = logs_[name];
  if (log) return log;
  log = std::make_shared<scan::QueryLog>();
  attempt(
      [&] { log->read(store::as_text(store::BlockReader(file_system_, format("{}/{}", folder_, name)).block(0))); });
  return log;
}

void QueryLogs::forget(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  logs_.erase(name);
  attempt([&] { file_system_.remove(format("{}/{}", folder_, name)); });
}

}  // namespace ck::engine::design
