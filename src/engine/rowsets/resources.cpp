// The rowsets of what the server uses: its memory, and its counters.

#include <algorithm>

#include "base/memory.h"
#include "base/text.h"
#include "engine/monitor/metrics.h"
#include "engine/rowsets/model_status.h"
#include "engine/rowsets/models.h"
#include "engine/rowsets/operating.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;

constexpr Field kUsageColumns[] = {
    {"MemoryID", UnsignedLong},
    {"MemoryName"},
    {"SPID", UnsignedInt},
    {"CreationTime", Type::DateTime},
    {"BaseObjectType", UnsignedInt},
    {"MemoryUsed", UnsignedLong},
    {"MemoryAllocated", UnsignedLong},
    {"MemoryAllocBase", UnsignedLong},
    {"MemoryAllocFromAlloc", UnsignedLong},
    {"ElementCount", UnsignedInt},
    {"Shrinkable", Boolean},
    {"ObjectParentPath"},
    {"ObjectID"},
};
constexpr Restriction kUsageRestrictions[] = {{"SPID", UnsignedInt},
                                              {"MemoryUsed", UnsignedLong, AtLeast},
                                              {"BaseObjectType", UnsignedInt},
                                              {"Shrinkable", Boolean}};

std::string path_of(const DatabaseState& database) {
  return ck::format("{}.Databases.{}", kServerName, database.model().id);
}

/// The heap: each database's cache, and all the rest.
void list_usage(Answer& answer) {
  std::size_t id = 0;
  const auto add = [&](std::string_view path, std::string_view name, std::size_t bytes, bool shrinkable) {
    answer.add({{"MemoryID", ++id},
                {"MemoryName", name},
                {"SPID", 0},
                {"MemoryUsed", bytes},
                {"MemoryAllocated", bytes},
                {"Shrinkable", shrinkable},
                {"ObjectParentPath", path},
                {"ObjectID", name}});
  };
  std::size_t rest = memory::used();
  for (const auto& database : answer.server().databases) {
    const std::size_t bytes = cache_bytes(*database);
    rest -= std::min(rest, bytes);
    add(path_of(*database), "Cache", bytes, true);
  }
  add(kServerName, "Heap", rest, false);
}

constexpr Field kObjectColumns[] = {
    {"OBJECT_PARENT_PATH"},
    {"OBJECT_ID"},
    {"OBJECT_MEMORY_SHRINKABLE", Long},
    {"OBJECT_MEMORY_NONSHRINKABLE", Long},
    {"OBJECT_VERSION", Int},
    {"OBJECT_DATA_VERSION", Int},
    {"OBJECT_TYPE_ID", Int},
    {"OBJECT_TIME_CREATED", Type::DateTime},
};
constexpr Restriction kObjectRestrictions[] = {{"OBJECT_PARENT_PATH"}, {"OBJECT_ID"}};

/// Stored data is mapped, so the system may drop any of it from memory. An object has what its parts do not.
void add_object(Answer& answer, const std::string& parent, std::string_view id, std::uint64_t bytes) {
  answer.add({{"OBJECT_PARENT_PATH", parent},
              {"OBJECT_ID", id},
              {"OBJECT_MEMORY_SHRINKABLE", bytes},
              {"OBJECT_MEMORY_NONSHRINKABLE", 0}});
}

template <typename Whole>
std::uint64_t own_bytes(const Whole& whole) {
  std::uint64_t bytes = whole.report ? whole.report->bytes : 0;
  for (const Whole& part : whole.children) bytes -= std::min(bytes, part.report ? part.report->bytes : 0);
  return bytes;
}

void add_parts(Answer& answer, const std::string& path, const Status& whole) {
  for (const Status& part : whole.children) {
    const std::string parent = ck::format("{}.{}", path, assl::info(part.kind).collection);
    add_object(answer, parent, part.id, own_bytes(part));
    add_parts(answer, ck::format("{}.{}", parent, part.id), part);
  }
}

void add_tables(Answer& answer, const std::string& path, const data::Tables& tables) {
  const Condition whole = condition_of(tables);
  for (std::size_t t = 0; t < whole.children.size(); ++t) {
    const tabular::Table& table = tables.model().tables[t];
    add_object(answer, path + ".Tables", table.name, own_bytes(whole.children[t]));
    for (std::size_t p = 0; p < table.partitions.size(); ++p) {
      add_object(answer, ck::format("{}.Tables.{}.Partitions", path, table.name), table.partitions[p].name,
                 own_bytes(whole.children[t].children[p]));
    }
  }
}

void list_objects(Answer& answer) {
  for (const auto& database : answer.server().databases) {
    const std::string path = path_of(*database);
    add_object(answer, path, "Cache", cache_bytes(*database));
    if (database->model().tabular) {
      add_tables(answer, path, tables_of(*database));
    } else {
      add_parts(answer, path, database_status(database->snapshot()));
    }
  }
}

constexpr Field kGrantColumns[] = {
    {"MEMORY_ID", Long},
    {"SPID", Int},
    {"CreationTime", Type::DateTime},
    {"LastRequestTime", Type::DateTime},
    {"MemoryUsed", Int},
    {"MemoryGranted", Int},
    {"Blocked", Boolean},
};
constexpr Restriction kGrantRestrictions[] = {{"SPID", Int}};

constexpr Field kCounterColumns[] = {{"PERF_COUNTER_NAME"}, {"PERF_COUNTER_VALUE", Double}};
constexpr Restriction kCounterRestrictions[] = {{"PERF_COUNTER_NAME"}};

void list_counters(Answer& answer) {
  for (const Value& name : answer.given("PERF_COUNTER_NAME")) {
    if (!to_text(name).contains('\\')) continue;
    fail(ErrorKind::NotFound,
         "There is no Windows counter '{:.200}'. Leave PERF_COUNTER_NAME out to list this server's.", to_text(name));
  }
  for (const Metric& metric : measure(answer.server())) {
    for (const auto& [series, value] : metric.samples) {
      answer.add({{"PERF_COUNTER_NAME", series}, {"PERF_COUNTER_VALUE", Value(value)}});
    }
  }
}

constexpr Schema kSchemas[] = {
    {"DISCOVER_MEMORYUSAGE", "A07CCD21-8148-11D0-87BB-00C04FC33942", "The caches, and the rest of the heap.",
     kUsageColumns, kUsageRestrictions, list_usage},
    {"DISCOVER_OBJECT_MEMORY_USAGE", "A07CCD37-8148-11D0-87BB-00C04FC33942",
     "The memory that each object takes once all of it is read.", kObjectColumns, kObjectRestrictions, list_objects},
    {"DISCOVER_MEMORYGRANT", "A07CCD23-8148-11D0-87BB-00C04FC33942", "Always empty: work reserves no memory ahead.",
     kGrantColumns, kGrantRestrictions},
    {"DISCOVER_PERFORMANCE_COUNTERS", "A07CCD2E-8148-11D0-87BB-00C04FC33942", "The figures of /metrics.",
     kCounterColumns, kCounterRestrictions, list_counters},
};

}  // namespace

std::span<const Schema> resource_schemas() { return kSchemas; }

}  // namespace ck::engine::rowsets
