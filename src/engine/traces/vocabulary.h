#pragma once

// The events and columns of traces, with the numbers that Analysis Services gives them.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "engine/rowset.h"

namespace ck::engine::traces {

/// The position of a column in `columns()`. Clients use its `id`.
enum class Column : std::uint8_t {
  EventClass,
  EventSubclass,
  CurrentTime,
  StartTime,
  EndTime,
  Duration,
  CPUTime,
  JobID,
  SessionType,
  ProgressTotal,
  IntegerData,
  ObjectID,
  ObjectType,
  ObjectName,
  ObjectPath,
  ObjectReference,
  Severity,
  Success,
  Error,
  ConnectionID,
  DatabaseName,
  NTUserName,
  NTDomainName,
  ClientHostName,
  ClientProcessID,
  ApplicationName,
  SessionID,
  NTCanonicalUserName,
  SPID,
  TextData,
  ServerName,
  RequestParameters,
  RequestProperties,
  ActivityID,
  RequestID,
  Identity,
};
inline constexpr std::size_t kColumnCount = static_cast<std::size_t>(Column::Identity) + 1;

struct ColumnInfo {
  int id;
  std::string_view name;
  Rowset::Type type = Rowset::Type::String;
};
std::span<const ColumnInfo> columns();
inline const ColumnInfo& info(Column column) { return columns()[static_cast<std::size_t>(column)]; }
std::optional<Column> find_column(std::int64_t id);

/// Those that this server raises.
enum class EventClass : std::uint8_t {
  ProgressBegin = 5,
  ProgressEnd = 6,
  ProgressCurrent = 7,
  ProgressError = 8,
  QueryBegin = 9,
  QueryEnd = 10,
  QuerySubcube = 11,
  CommandBegin = 15,
  CommandEnd = 16,
  Error = 17,
  DiscoverBegin = 36,
  DiscoverEnd = 38,
  Notification = 39,
  FromAggregation = 60,
  FromCache = 61,
};

/// A set of columns, or of event classes.
using Set = std::uint64_t;
template <typename... Members>
constexpr Set set_of(Members... members) {
  return ((Set{1} << static_cast<unsigned>(members)) | ...);
}

struct Subclass {
  int id;
  std::string_view name;
};

struct EventInfo {
  EventClass id;
  std::string_view name;
  std::string_view category;
  Set columns;  ///< Those that it can have a value in.
  std::span<const Subclass> subclasses;

  /// Null if none has this name.
  Value subclass(std::string_view subclass_name) const;
  std::string_view subclass_name(const Value& subclass_id) const;
};
/// Those of a category are together.
std::span<const EventInfo> events();
/// Null for one that this server does not raise.
const EventInfo* find_event(std::int64_t id);
inline const EventInfo& info(EventClass id) { return *find_event(static_cast<int>(id)); }
/// Whether Analysis Services has such an event.
bool is_event(std::int64_t id);

/// One event.
struct Record {
  std::array<Value, kColumnCount> values;

  Value& operator[](Column column) { return values[static_cast<std::size_t>(column)]; }
  const Value& operator[](Column column) const { return values[static_cast<std::size_t>(column)]; }
  EventClass event() const { return static_cast<EventClass>((*this)[Column::EventClass].integer()); }
};

/// One that happens now.
Record new_record(EventClass event);

}  // namespace ck::engine::traces
