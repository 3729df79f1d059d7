#include "engine/access/needs.h"

#include <algorithm>
#include <span>

#include "base/text.h"

namespace ck::engine::access {
namespace {

using enum Need;

struct Stated {
  std::string_view name;
  Need need;
};

constexpr Stated kRowsets[] = {
    // About the server itself.
    {"DISCOVER_DATASOURCES", Login},
    {"DISCOVER_ENUMERATORS", Login},
    {"DISCOVER_KEYWORDS", Login},
    {"DISCOVER_LITERALS", Login},
    {"DISCOVER_PROPERTIES", Login},
    {"DISCOVER_SCHEMA_ROWSETS", Login},
    {"DMSCHEMA_MINING_FUNCTIONS", Login},
    {"DMSCHEMA_MINING_SERVICES", Login},
    {"DMSCHEMA_MINING_SERVICE_PARAMETERS", Login},
    {"MDSCHEMA_FUNCTIONS", Login},
    // These keep to the caller's own databases and sessions, and to the definitions that it may read.
    {"DBSCHEMA_CATALOGS", Login},
    {"DISCOVER_COMMANDS", Login},
    {"DISCOVER_SESSIONS", Login},
    {"DISCOVER_XML_METADATA", Login},
    // These keep to the mining objects that the caller may read or process.
    {"DMSCHEMA_MINING_COLUMNS", Login},
    {"DMSCHEMA_MINING_MODELS", Login},
    {"DMSCHEMA_MINING_MODEL_CONTENT", Read},
    {"DMSCHEMA_MINING_STRUCTURES", Login},
    {"DMSCHEMA_MINING_STRUCTURE_COLUMNS", Login},
    // What a query could find out as well.
    {"DBSCHEMA_TABLES", Read},
    {"DISCOVER_CSDL_METADATA", Read},
    {"MDSCHEMA_ACTIONS", Read},
    {"MDSCHEMA_CUBES", Read},
    {"MDSCHEMA_DIMENSIONS", Read},
    {"MDSCHEMA_HIERARCHIES", Read},
    {"MDSCHEMA_KPIS", Read},
    {"MDSCHEMA_LEVELS", Read},
    {"MDSCHEMA_MEASUREGROUPS", Read},
    {"MDSCHEMA_MEASUREGROUP_DIMENSIONS", Read},
    {"MDSCHEMA_MEASURES", Read},
    {"MDSCHEMA_MEMBERS", Read},
    {"MDSCHEMA_PROPERTIES", Read},
    {"MDSCHEMA_SETS", Read},

    {"CUBEKILN_DEFINITION", ReadDefinition},
    {"CUBEKILN_OBJECTS", ProcessPart},
    // Figures and texts that no role filters.
    {"CUBEKILN_HISTORY", Administer},
    {"CUBEKILN_HISTORY_DETAILS", Administer},
    {"CUBEKILN_LOADS", Administer},
    {"CUBEKILN_QUERY_LOG", Administer},
    {"CUBEKILN_SOURCE_CHECKS", Administer},
    {"CUBEKILN_VERSIONS", Administer},
    {"DISCOVER_CALC_DEPENDENCY", Administer},
    {"DISCOVER_DIMENSION_STAT", Administer},
    {"DISCOVER_LOCKS", Administer},
    {"DISCOVER_PARTITION_DIMENSION_STAT", Administer},
    {"DISCOVER_PARTITION_STAT", Administer},
    {"DISCOVER_STORAGE_TABLES", Administer},
    {"DISCOVER_STORAGE_TABLE_COLUMNS", Administer},
    {"DISCOVER_STORAGE_TABLE_COLUMN_SEGMENTS", Administer},
    // The work of all users and all databases.
    {"DISCOVER_CONNECTIONS", ServerAdministrator},
    {"DISCOVER_JOBS", ServerAdministrator},
    {"DISCOVER_MEMORYGRANT", ServerAdministrator},
    {"DISCOVER_MEMORYUSAGE", ServerAdministrator},
    {"DISCOVER_OBJECT_MEMORY_USAGE", ServerAdministrator},
    {"DISCOVER_PERFORMANCE_COUNTERS", ServerAdministrator},
    {"DISCOVER_TRACES", ServerAdministrator},
    {"DISCOVER_TRACE_COLUMNS", ServerAdministrator},
    {"DISCOVER_TRACE_DEFINITION_PROVIDERINFO", ServerAdministrator},
    {"DISCOVER_TRACE_EVENT_CATEGORIES", ServerAdministrator},
    {"DISCOVER_TRANSACTIONS", ServerAdministrator},
};

constexpr Stated kOperations[] = {
    {"refreshChanges", Process},
    {"history", Administer},
    {"rollback", Administer},
    {"setPolicy", Administer},
    {"removePolicy", Administer},
    {"showPolicies", Administer},
    {"freeze", Administer},
    {"thaw", Administer},
    // They evaluate with no role in force.
    {"verify", Administer},
    {"diff", Administer},
    {"addCheck", Administer},
    {"removeCheck", Administer},
    {"listChecks", Administer},
    {"runChecks", Administer},
    {"addSchedule", Administer},
    {"removeSchedule", Administer},
    {"listSchedules", Process},
    {"setWebhook", Administer},
    {"removeWebhook", Administer},
    {"showWebhook", Administer},
    {"testWebhook", Administer},

    {"replicaManifest", ServerAdministrator},
    {"replicaBlocks", ServerAdministrator},
    {"addUser", ServerAdministrator},
    {"alterUser", ServerAdministrator},
    {"removeUser", ServerAdministrator},
    {"listUsers", ServerAdministrator},
    // For oneself.
    {"setPassword", Login},
    {"addToken", Login},
    {"removeToken", Login},
    {"listTokens", Login},
};

/// The others reach the source, show SQL, or overrule the database's guards.
constexpr std::string_view kProcessingArguments[] = {"database",       "objects",     "cube",         "full",
                                                     "last",           "unprocessed", "olderThan",    "effectiveDate",
                                                     "maxParallelism", "restate",     "onlyIfChanged"};

std::optional<Need> find(std::span<const Stated> table, std::string_view name) {
  const auto found =
      std::ranges::find_if(table, [&](const Stated& one) { return equals_ignoring_case(one.name, name); });
  return found != table.end() ? std::optional(found->need) : std::nullopt;
}

}  // namespace

std::optional<Need> need_of_rowset(std::string_view name) {
  return ascii_upper(name).starts_with("TMSCHEMA_") ? Administer : find(kRowsets, name);
}

std::optional<Need> need_of_operation(std::string_view name) { return find(kOperations, name); }

bool is_processing_argument(std::string_view member) {
  return std::ranges::any_of(kProcessingArguments,
                             [&](std::string_view name) { return equals_ignoring_case(name, member); });
}

}  // namespace ck::engine::access
