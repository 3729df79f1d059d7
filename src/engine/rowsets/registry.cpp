// The list of rowsets, and finding one by name.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/nearest.h"
#include "base/text.h"
#include "engine/rowsets/for_dax.h"
#include "engine/rowsets/operating.h"
#include "engine/rowsets/schema.h"

namespace ck::engine::rowsets {
namespace {

/// Rowsets of Analysis Services that tools and scripts ask for, and that are not served.
constexpr std::string_view kUnserved[] = {
    "DBSCHEMA_COLUMNS",
    "DBSCHEMA_PROVIDER_TYPES",
    "DISCOVER_INSTANCES",
    "DISCOVER_OBJECT_ACTIVITY",
    "DMSCHEMA_MINING_MODEL_CONTENT_PMML",
    "DMSCHEMA_MINING_MODEL_XML",
    "MDSCHEMA_INPUT_DATASOURCES",
    "TMSCHEMA_COLUMN_STORAGES",
    "TMSCHEMA_PARTITION_STORAGES",
    "TMSCHEMA_TABLE_STORAGES",
};

[[noreturn]] void fail_unknown(std::string_view name) {
  if (equals_ignoring_case(name, "DISCOVER_LOCATIONS")) {
    fail(ErrorKind::Unsupported,
         "DISCOVER_LOCATIONS lists the remote partitions of a backup, and those are not supported.");
  }
  std::vector<std::string_view> names(std::begin(kUnserved), std::end(kUnserved));
  for (const Schema* schema : schemas()) names.push_back(schema->name);
  const std::string_view likely = nearest(name, names);
  std::string problem = format("The rowset '{:.200}' is not served", name);
  if (!likely.empty() && !equals_ignoring_case(likely, name)) {
    problem = format("There is no rowset '{:.200}'. The nearest name is {}{}", name, likely,
                     try_find_schema(likely) == nullptr ? ", which is not served" : "");
  }
  fail(ErrorKind::UnknownRowset, "{}. DISCOVER_SCHEMA_ROWSETS lists the rowsets.", problem);
}

}  // namespace

Rowset::Column Field::describe() const {
  Rowset::Column column{std::string(name), type, {item_fields.begin(), item_fields.end()}};
  for (const Field& inner : nested != nullptr ? nested() : std::span<const Field>())
    column.nested.push_back(inner.describe());
  return column;
}

std::span<const Schema* const> schemas() {
  static constexpr std::array kFixed = {
      &kCatalogs,
      &kTables,
      &kCubes,
      &kDimensions,
      &kHierarchies,
      &kLevels,
      &kMeasures,
      &kMemberProperties,
      &kMembers,
      &kFunctions,
      &kActions,
      &kSets,
      &kKpis,
      &kMeasureGroups,
      &kMeasureGroupDimensions,
      &kDataSources,
      &kProperties,
      &kSchemaRowsets,
      &kEnumerators,
      &kKeywords,
      &kLiterals,
      &kXmlMetadata,
      &kCsdlMetadata,
      &kCalcDependency,
      &kSessions,
      &kCommands,
      &kLocks,
      &kPartitionStat,
      &kPartitionDimensionStat,
      &kDimensionStat,
      &kStorageTables,
      &kStorageColumns,
      &kStorageSegments,
      &kObjects,
      &kSourceChecks,
      &kDefinition,
      &kLoads,
      &kQueryLog,
      &kHistory,
      &kHistoryDetails,
      &kVersions,
  };
  static const auto all = [] {
    std::vector<const Schema*> list(kFixed.begin(), kFixed.end());
    for (const std::span<const Schema> group :
         {mining_schemas(), mining_service_schemas(), work_schemas(), resource_schemas(), trace_schemas()}) {
      for (const Schema& schema : group) list.push_back(&schema);
    }
    list.append_range(tabular_schemas());
    return list;
  }();
  return all;
}

const Schema* try_find_schema(std::string_view name) {
  const auto found =
      std::ranges::find_if(schemas(), [&](const Schema* schema) { return equals_ignoring_case(schema->name, name); });
  return found == schemas().end() ? nullptr : *found;
}

const Schema& find_schema(std::string_view name) {
  const Schema* schema = try_find_schema(name);
  if (schema == nullptr) fail_unknown(name);
  return *schema;
}

}  // namespace ck::engine::rowsets
