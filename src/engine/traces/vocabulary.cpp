#include "engine/traces/vocabulary.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"

namespace ck::engine::traces {
namespace {

using Type = Rowset::Type;

constexpr ColumnInfo kColumns[] = {
    {0, "EventClass", Type::Int},
    {1, "EventSubclass", Type::Int},
    {2, "CurrentTime", Type::DateTime},
    {3, "StartTime", Type::DateTime},
    {4, "EndTime", Type::DateTime},
    {5, "Duration", Type::Long},
    {6, "CPUTime", Type::Long},
    {7, "JobID", Type::Int},
    {8, "SessionType"},
    {9, "ProgressTotal", Type::Long},
    {10, "IntegerData", Type::Long},
    {11, "ObjectID"},
    {12, "ObjectType", Type::Int},
    {13, "ObjectName"},
    {14, "ObjectPath"},
    {15, "ObjectReference"},
    {22, "Severity", Type::Int},
    {23, "Success", Type::Int},
    {24, "Error", Type::Int},
    {25, "ConnectionID", Type::Int},
    {28, "DatabaseName"},
    {32, "NTUserName"},
    {33, "NTDomainName"},
    {35, "ClientHostName"},
    {36, "ClientProcessID", Type::Int},
    {37, "ApplicationName"},
    {39, "SessionID"},
    {40, "NTCanonicalUserName"},
    {41, "SPID", Type::Int},
    {42, "TextData"},
    {43, "ServerName"},
    {44, "RequestParameters"},
    {45, "RequestProperties"},
    {46, "ActivityID"},
    {47, "RequestID"},
    {55, "Identity"},
};
static_assert(std::size(kColumns) == kColumnCount);

constexpr Subclass kSteps[] = {{1, "Process"}, {25, "ExecuteSQL"}, {40, "Build Processing Schedule"}};
constexpr Subclass kLanguages[] = {{0, "MDX"}, {1, "DMX"}, {2, "SQL"}, {3, "DAX"}};
constexpr Subclass kScans[] = {{1, "Cache data"}, {2, "Non-cache data"}};
constexpr Subclass kCaches[] = {{1, "Get data from measure group cache"}};
constexpr Subclass kCommands[] = {
    {0, "Create"},
    {1, "Alter"},
    {2, "Delete"},
    {3, "Process"},
    {4, "DesignAggregations"},
    {8, "Backup"},
    {9, "Restore"},
    {10, "MergePartitions"},
    {11, "Subscribe"},
    {12, "Batch"},
    {13, "BeginTransaction"},
    {14, "CommitTransaction"},
    {15, "RollbackTransaction"},
    {17, "Cancel"},
    {18, "Synchronize"},
    {20, "Attach"},
    {21, "Detach"},
    {38, "JSON"},
    {10000, "Other"},
};
constexpr Subclass kRowsets[] = {
    {0, "DBSCHEMA_CATALOGS"},
    {1, "DBSCHEMA_TABLES"},
    {4, "MDSCHEMA_CUBES"},
    {5, "MDSCHEMA_DIMENSIONS"},
    {6, "MDSCHEMA_HIERARCHIES"},
    {7, "MDSCHEMA_LEVELS"},
    {8, "MDSCHEMA_MEASURES"},
    {9, "MDSCHEMA_PROPERTIES"},
    {10, "MDSCHEMA_MEMBERS"},
    {11, "MDSCHEMA_FUNCTIONS"},
    {12, "MDSCHEMA_ACTIONS"},
    {13, "MDSCHEMA_SETS"},
    {15, "MDSCHEMA_KPIS"},
    {16, "MDSCHEMA_MEASUREGROUPS"},
    {25, "DISCOVER_DATASOURCES"},
    {26, "DISCOVER_PROPERTIES"},
    {27, "DISCOVER_SCHEMA_ROWSETS"},
    {28, "DISCOVER_ENUMERATORS"},
    {29, "DISCOVER_KEYWORDS"},
    {30, "DISCOVER_LITERALS"},
    {31, "DISCOVER_XML_METADATA"},
    {32, "DISCOVER_TRACES"},
    {41, "DISCOVER_PARTITION_DIMENSION_STAT"},
    {42, "DISCOVER_PARTITION_STAT"},
    {43, "DISCOVER_DIMENSION_STAT"},
    {44, "MDSCHEMA_MEASUREGROUP_DIMENSIONS"},
    {50, "DISCOVER_STORAGE_TABLES"},
    {51, "DISCOVER_STORAGE_TABLE_COLUMNS"},
    {52, "DISCOVER_STORAGE_TABLE_COLUMN_SEGMENTS"},
    {56, "TMSCHEMA_MODEL"},
    {57, "TMSCHEMA_DATA_SOURCES"},
    {58, "TMSCHEMA_TABLES"},
    {59, "TMSCHEMA_COLUMNS"},
    {61, "TMSCHEMA_PARTITIONS"},
    {62, "TMSCHEMA_RELATIONSHIPS"},
    {63, "TMSCHEMA_MEASURES"},
    {64, "TMSCHEMA_HIERARCHIES"},
    {65, "TMSCHEMA_LEVELS"},
};

constexpr Set kAny =
    set_of(Column::EventClass, Column::CurrentTime, Column::StartTime, Column::ConnectionID, Column::DatabaseName,
           Column::NTUserName, Column::ClientHostName, Column::ClientProcessID, Column::ApplicationName,
           Column::SessionID, Column::NTCanonicalUserName, Column::SPID, Column::TextData, Column::ServerName);
constexpr Set kBegin = kAny | set_of(Column::EventSubclass, Column::RequestProperties);
constexpr Set kOutcome = set_of(Column::EndTime, Column::Duration, Column::Severity, Column::Success);
constexpr Set kEnd = kBegin | kOutcome | set_of(Column::CPUTime, Column::IntegerData, Column::Error);
constexpr Set kStep = kAny | set_of(Column::EventSubclass, Column::ObjectType, Column::ObjectName, Column::ObjectPath);
constexpr Set kScan = kAny | set_of(Column::ObjectName, Column::ObjectPath, Column::IntegerData);

constexpr EventInfo kEvents[] = {
    {EventClass::CommandBegin, "Command Begin", "Command Events", kBegin, kCommands},
    {EventClass::CommandEnd, "Command End", "Command Events", kEnd, kCommands},
    {EventClass::QueryBegin, "Query Begin", "Queries Events", kBegin | set_of(Column::RequestParameters), kLanguages},
    {EventClass::QueryEnd, "Query End", "Queries Events", kEnd | set_of(Column::RequestParameters), kLanguages},
    {EventClass::DiscoverBegin, "Discover Begin", "Discover Events", kBegin, kRowsets},
    {EventClass::DiscoverEnd, "Discover End", "Discover Events", kEnd, kRowsets},
    {EventClass::ProgressBegin, "Progress Report Begin", "Progress Reports", kStep, kSteps},
    {EventClass::ProgressEnd, "Progress Report End", "Progress Reports",
     kStep | kOutcome | set_of(Column::ProgressTotal, Column::IntegerData), kSteps},
    {EventClass::ProgressCurrent, "Progress Report Current", "Progress Reports", kStep, kSteps},
    {EventClass::ProgressError, "Progress Report Error", "Progress Reports", kStep | kOutcome | set_of(Column::Error),
     kSteps},
    {EventClass::QuerySubcube, "Query Subcube", "Query Processing", kScan | set_of(Column::EventSubclass), kScans},
    {EventClass::FromAggregation, "Get Data From Aggregation", "Query Processing", kScan},
    {EventClass::FromCache, "Get Data From Cache", "Query Processing", kScan | set_of(Column::EventSubclass), kCaches},
    {EventClass::Error, "Error", "Errors and Warnings",
     kAny | set_of(Column::Severity, Column::Success, Column::Error)},
    {EventClass::Notification, "Notification", "Notification Events",
     kAny | set_of(Column::Severity, Column::IntegerData)},
};

}  // namespace

std::span<const ColumnInfo> columns() { return kColumns; }

std::optional<Column> find_column(std::int64_t id) {
  const auto* found = std::ranges::find(kColumns, id, &ColumnInfo::id);
  return found != std::end(kColumns) ? std::optional(static_cast<Column>(found - kColumns)) : std::nullopt;
}

Value EventInfo::subclass(std::string_view subclass_name) const {
  for (const Subclass& subclass : subclasses) {
    if (equals_ignoring_case(subclass.name, subclass_name)) return subclass.id;
  }
  return {};
}

std::string_view EventInfo::subclass_name(const Value& subclass_id) const {
  for (const Subclass& subclass : subclasses) {
    if (subclass_id == Value(subclass.id)) return subclass.name;
  }
  return {};
}

std::span<const EventInfo> events() { return kEvents; }

const EventInfo* find_event(std::int64_t id) {
  const auto* found = std::ranges::find(kEvents, id, [](const EventInfo& event) { return static_cast<int>(event.id); });
  return found != std::end(kEvents) ? found : nullptr;
}

bool is_event(std::int64_t id) {
  // From 110 on, each release adds some.
  constexpr std::pair<int, int> kRanges[] = {{1, 2},   {4, 12},  {15, 19}, {33, 36}, {38, 43},
                                             {50, 54}, {60, 61}, {70, 85}, {90, 99}, {110, 150}};
  return std::ranges::any_of(kRanges, [&](auto range) { return id >= range.first && id <= range.second; });
}

Record new_record(EventClass event) {
  Record record;
  record[Column::EventClass] = static_cast<int>(event);
  record[Column::CurrentTime] = record[Column::StartTime] = now_utc();
  return record;
}

}  // namespace ck::engine::traces
