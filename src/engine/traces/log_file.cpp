#include "engine/traces/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/date.h"
#include "base/descriptor.h"
#include "engine/response.h"
#include "model/tabular/json.h"
#include "store/file_system.h"

namespace ck::engine::traces {
namespace {

constexpr int kAppending = O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW;

std::string line_of(const Record& record, Set kept) {
  json::Value line = json::object();
  line.add("Event", json::string(std::string(info(record.event()).name)));
  for (std::size_t i = 0; i < kColumnCount; ++i) {
    const Value& value = record.values[i];
    if (value.is_null() || (kept & set_of(i)) == 0) continue;
    const char* zone = value.type() == DataType::DateTime ? "Z" : "";
    line.add(std::string(columns()[i].name),
             value.is_number() ? json::number(value.integer()) : json::string(to_text(value) + zone));
  }
  return json::write(line, false) + '\n';
}

}  // namespace

std::size_t LogFile::prepare(const std::string& folder, const Trace& trace, bool empties) {
  store::local_file_system().make_folder(folder);
  const Descriptor file(folder + "/" + trace.log.file, kAppending | (empties ? O_TRUNC : 0));
  return ::lseek(file.number(), 0, SEEK_END);
}

LogFile::LogFile(Hub& hub, const std::string& folder, const std::shared_ptr<const Trace>& trace, bool empties,
                 Listener listener)
    : trace_(trace), path_(folder + "/" + trace->log.file), size_(prepare(folder, *trace, empties)) {
  // The feed is attached before the command is answered, and detached as soon as the log ends.
  auto attached = std::make_unique<Feed>(hub, trace);
  thread_ = std::jthread(
      [this, attached = std::move(attached), listener = std::move(listener)](const std::stop_token& stop) mutable {
        const std::unique_ptr<Feed> feed = std::move(attached);
        const std::stop_callback closing(stop, [&] { feed->close(); });
        try {
          while (const std::optional<Feed::Records> records = feed->take()) write(*records);
        } catch (const std::exception&) {
          if (listener)
            listener({.text = ck::format("{} The log of trace '{}' has ended.", current_error().what(), trace_->id)});
        }
      });
}

void LogFile::write(const Feed::Records& records) {
  const std::size_t limit = static_cast<std::size_t>(trace_->log.megabytes) << 20;
  std::string lines;
  const auto flush = [&] {
    if (!lines.empty()) Descriptor(path_, kAppending).write(lines.data(), lines.size());
    lines.clear();
  };
  for (const auto& record : records) {
    const std::string line = line_of(*record, trace_->columns_of(record->event()));
    if (limit > 0 && size_ > 0 && size_ + line.size() > limit) {
      flush();
      roll_over();
    }
    lines += line;
    size_ += line.size();
  }
  flush();
}

void LogFile::roll_over() {
  if (!trace_->log.rolls_over) {
    fail(ErrorKind::Limit, "'{}' has reached its LogFileSize of {} MB, and LogFileRollover is not set.", path_,
         trace_->log.megabytes);
  }
  std::string full;
  do {
    full = ck::format("{}.{}", path_, ++rollovers_);
  } while (::access(full.c_str(), F_OK) == 0);
  store::local_file_system().rename(path_, full);
  size_ = 0;
}

}  // namespace ck::engine::traces
