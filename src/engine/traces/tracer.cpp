#include "engine/traces/tracer.h"

#include <algorithm>
#include <utility>

#include "base/date.h"
#include "base/memory.h"
#include "base/utf8.h"
#include "engine/error_codes.h"
#include "engine/server_view.h"
#include "source/passwords.h"

namespace ck::engine::traces {
namespace {

constexpr std::size_t kMaxTextBytes = std::size_t{256} << 10;
constexpr int kWarning = 2;
constexpr int kFailure = 3;

/// Events name their object in words: "partition 'P' of measure group 'G'".
void set_step(Record& record, std::string_view subclass, std::string_view object) {
  struct Form {
    std::string_view opening;
    std::string_view closing;
    int type;
  };
  constexpr Form kForms[] = {{"partition '", "' of measure group '", 100021},
                             {"partition '", "' of table '", 802015},
                             {"dimension '", "'", 100006},
                             {"cube '", "'", 100010},
                             {"table '", "'", 802012},
                             {"calculated table '", "'", 802012}};
  record[Column::EventSubclass] = info(record.event()).subclass(subclass);
  if (object.empty()) return;
  record[Column::ObjectPath] = record[Column::ObjectName] = clipped(object);
  for (const auto& [opening, closing, type] : kForms) {
    const std::size_t end = object.rfind(closing);
    if (!object.starts_with(opening) || end == std::string_view::npos || end < opening.size()) continue;
    record[Column::ObjectName] = clipped(object.substr(opening.size(), end - opening.size()));
    record[Column::ObjectType] = type;
    return;
  }
}

void set_error(Record& record, const Error* error) {
  record[Column::Severity] = error != nullptr ? kFailure : 0;
  record[Column::Success] = error != nullptr ? 0 : 1;
  if (error != nullptr) record[Column::Error] = static_cast<std::int32_t>(error_code(error->kind()));
}

}  // namespace

std::string clipped(std::string_view text) { return valid_utf8(text.substr(0, kMaxTextBytes)); }

std::string masked(std::string_view text) { return clipped(source::without_passwords(text)); }

void set_outcome(Record& record, std::optional<DateTime> start, const Error* error) {
  const DateTime now = record[Column::CurrentTime].date_time();
  record[Column::StartTime] = start ? Value(*start) : Value();
  record[Column::EndTime] = now;
  if (start) record[Column::Duration] = std::max<std::int64_t>(now.microseconds - start->microseconds, 0) / 1000;
  set_error(record, error);
}

Record Tracer::stamped(EventClass event) const {
  const auto text = [](const std::string& value) { return value.empty() ? Value() : Value(clipped(value)); };
  Record record = new_record(event);
  record[Column::ConnectionID] = record[Column::SPID] = origin_.spid;
  record[Column::SessionID] = text(origin_.session_id);
  record[Column::NTUserName] = record[Column::NTCanonicalUserName] = text(origin_.user);
  record[Column::ClientHostName] = text(origin_.host);
  record[Column::ApplicationName] = text(origin_.application);
  const Value process = try_convert(text(origin_.process_id), DataType::Integer).value_or(Value());
  if (!process.is_null() && std::in_range<std::int32_t>(process.integer())) record[Column::ClientProcessID] = process;
  record[Column::DatabaseName] = text(origin_.database);
  record[Column::ServerName] = kServerName;
  return record;
}

void Tracer::raise_scan(const Event& event, std::string_view subclass, const std::string& text) {
  const auto fill = [&](Record& record) {
    record[Column::ObjectPath] = record[Column::ObjectName] = event.object;
    record[Column::IntegerData] = static_cast<std::int64_t>(event.rows);
    record[Column::TextData] = text;
  };
  if (event.kind == Event::Kind::ScanAggregation) raise(EventClass::FromAggregation, fill);
  if (event.kind == Event::Kind::CacheHit) {
    raise(EventClass::FromCache, [&](Record& record) {
      fill(record);
      record[Column::EventSubclass] = info(EventClass::FromCache).subclasses.front().id;
    });
  }
  raise(EventClass::QuerySubcube, [&](Record& record) {
    fill(record);
    record[Column::EventSubclass] = info(EventClass::QuerySubcube).subclass(subclass);
  });
}

void Tracer::translate(const Event& event) {
  // No work may fail because it is watched.
  const memory::Scope unlimited = memory::must_finish();
  const auto step = [&](std::string_view subclass, const std::string& text) {
    return [&event, subclass, text](Record& record) {
      set_step(record, subclass, event.object);
      record[Column::TextData] = masked(text);
    };
  };
  switch (event.kind) {
    case Event::Kind::StepBegin: {
      {
        const std::lock_guard lock(mutex_);
        begun_.emplace(event.object, now_utc());
      }
      return raise(EventClass::ProgressBegin, step("Process", ck::format("Processing {}.", event.object)));
    }
    case Event::Kind::StepEnd: {
      std::optional<DateTime> start;
      {
        const std::lock_guard lock(mutex_);
        if (const auto begun = begun_.extract(event.object)) start = begun.mapped();
      }
      return raise(EventClass::ProgressEnd, [&](Record& record) {
        step("Process", ck::format("Processed {}.", event.object))(record);
        set_outcome(record, start, nullptr);
        record[Column::IntegerData] = record[Column::ProgressTotal] = static_cast<std::int64_t>(event.rows);
      });
    }
    case Event::Kind::SourceQuery:
      // Most traces keep only the ends. Rows are processed as they arrive, so the time is that of the step.
      raise(EventClass::ProgressBegin, step("ExecuteSQL", event.text));
      return raise(EventClass::ProgressEnd, step("ExecuteSQL", event.text));
    case Event::Kind::Decision:
      return raise(EventClass::ProgressCurrent,
                   step("Build Processing Schedule", ck::format("{}: {}", event.object, event.text)));
    case Event::Kind::ScanFacts: return raise_scan(event, "Non-cache data", ck::format("Facts of '{}'", event.object));
    case Event::Kind::ScanAggregation:
      return raise_scan(event, "Non-cache data", ck::format("Aggregation '{}' of '{}'", event.text, event.object));
    case Event::Kind::CacheHit: return raise_scan(event, "Cache data", ck::format("Cache of '{}'", event.object));
    case Event::Kind::Warning:
      return raise(event.key_error ? EventClass::ProgressError : EventClass::Notification, [&](Record& record) {
        if (event.key_error) set_step(record, "Process", event.object);
        record[Column::Severity] = kWarning;
        record[Column::TextData] = masked(event.text);
      });
  }
}

void Tracer::fail(const Error& error) {
  const std::lock_guard lock(mutex_);
  for (const auto& [object, start] : std::exchange(begun_, {})) {
    raise(EventClass::ProgressError, [&](Record& record) {
      set_step(record, "Process", object);
      set_outcome(record, start, &error);
      record[Column::TextData] = clipped(ck::format("Processing {} did not finish.", object));
    });
  }
  raise(EventClass::Error, [&](Record& record) {
    set_error(record, &error);
    record[Column::TextData] = masked(error.what());
  });
}

}  // namespace ck::engine::traces
