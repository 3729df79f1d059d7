#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/rowset.h"

namespace ck::engine::rowsets {

class Answer;

using Type = Rowset::Type;

struct Field {
  std::string_view name;
  Type type = Type::String;
  std::span<const std::string_view> item_fields;  ///< Of a list.
  std::span<const Field> (*nested)() = nullptr;   ///< Of a table.

  Rowset::Column describe() const;
};

struct Restriction {
  /// Null passes every test but `Equals`.
  enum class Test : std::uint8_t {
    Equals,        ///< An empty text also matches null.
    EqualsOrNull,  ///< For a column where null stands for every value.
    AnyBit,        ///< The value shares a bit with the mask.
    AllBits,       ///< The mask has every bit of the value.
    Visibility,    ///< In the mask, 1 selects what is visible and 2 what is hidden.
    AtLeast,
    Argument,  ///< Not a test of rows: it tells the producer what to do.
  };

  std::string_view name;
  Type type = Type::String;
  Test test = Test::Equals;
  std::int64_t default_mask = 0;  ///< Applies when the request has none. 0 means no default.
  /// The column to test, where that is not `name`. If there is no such column, the producer asks `Answer::allows`.
  std::string_view column;
};

/// All that is known of one schema rowset. Columns and restrictions are in the order of Analysis Services, because
/// clients read both by position.
struct Schema {
  std::string_view name;
  std::string_view guid;
  std::string_view description;
  std::span<const Field> columns;
  std::span<const Restriction> restrictions;
  void (*produce)(Answer&) = nullptr;  ///< Null for a rowset that has no rows.
};

/// Every rowset.
std::span<const Schema* const> schemas();
/// By name, whatever its case. Fails on an unknown one, and names the nearest.
const Schema& find_schema(std::string_view name);
const Schema* try_find_schema(std::string_view name);

extern const Schema kCatalogs, kTables, kCubes, kMeasureGroups, kMeasureGroupDimensions, kKpis, kActions;
extern const Schema kDimensions, kHierarchies, kLevels, kMemberProperties, kMembers, kMeasures, kSets, kFunctions;
extern const Schema kDataSources, kProperties, kSchemaRowsets, kEnumerators, kKeywords, kLiterals, kSessions;
extern const Schema kCommands, kLocks, kXmlMetadata, kPartitionStat, kPartitionDimensionStat, kDimensionStat;
extern const Schema kStorageTables, kStorageColumns, kStorageSegments;
extern const Schema kHistory, kHistoryDetails, kVersions;
extern const Schema kObjects, kLoads, kQueryLog, kSourceChecks, kDefinition;
std::span<const Schema> mining_schemas();
std::span<const Schema> mining_service_schemas();
/// The `TMSCHEMA` rowsets, which last as long as the program.
std::vector<const Schema*> tabular_schemas();

}  // namespace ck::engine::rowsets
