#pragma once

// What the steps of `lower` share. Each step has a source file of its own.

#include <string>
#include <string_view>
#include <vector>

#include "model/cube/bindings.h"
#include "model/cube/gaps.h"
#include "model/cube/object.h"
#include "model/mining.h"
#include "model/model.h"

namespace ck::assl {

// Chains of attributes and of measure groups are followed by recursion.
inline constexpr std::size_t kMaxAttributes = 2000;
inline constexpr std::size_t kMaxMeasureGroups = 1000;

/// What cubes need of a lowered dimension, beyond its part of the star schema.
struct DimensionFacts {
  Index attributes;
  Index hierarchies;
  model::CubeDimension shown;       ///< Before a cube's overrides.
  std::vector<bool> not_optimized;  ///< By `star::AttributeId`.
};

/// How a measure group reaches a mining dimension. It waits for the mining structures, which wait for the cubes.
struct MiningLink {
  star::FactId fact;
  star::RoleId role;
  star::RoleId case_role;
};

struct Lowering {
  const xml::Element& definition;
  model::Database& database;
  Bindings bindings;
  Gaps gaps;
  Index dimension_ids;
  std::vector<DimensionFacts> dimensions;  ///< By `star::DimensionId`.
  std::string_view unsupported_accounts;   ///< The feature, if any, for which `ByAccount` measures are refused.
  std::vector<MiningLink> mining_links;
};

/// The cube whose measure groups are being lowered. Its roles and its fact tables are consecutive in the schema.
struct CubeScope {
  const Object& object;
  model::Cube& cube;
  Index role_ids;
  std::size_t first_role = 0;
  Index group_ids;
  std::size_t first_fact = 0;

  star::RoleId role(const Object& referrer, std::string_view property = "CubeDimensionID") const {
    return star::RoleId(first_role + role_ids.resolve(referrer, property, "dimension of the cube"));
  }
};

struct LoadSettings {
  star::ErrorPolicy errors;
  bool lazy = false;
  star::Storage storage = star::Storage::Molap;
  std::shared_ptr<const star::Caching> caching;
};

/// The settings that decide how a dimension or partition is loaded. `owners` are the object and then those that it
/// inherits from. What is not implemented sets `unsupported`.
LoadSettings lower_load_settings(std::initializer_list<const Object*> owners, Gaps& gaps, std::string& unsupported);
/// The `ProactiveCaching` of an object. Null if it has none that does anything.
std::shared_ptr<const star::Caching> lower_caching(const Object& object, Gaps& gaps, std::string& unsupported);

/// Whether an attribute of a dimension, or of a cube's dimension, asks for no index.
bool is_not_optimized(const Object& attribute);

struct MeasureFunction {
  std::string_view name;
  star::Measure::Function stored = star::Measure::Function::Sum;
  model::Aggregation aggregation = model::Aggregation::AsStored;
};
MeasureFunction read_measure_function(const Object& object, std::string_view property);

void lower_account_types(const Object& database, Lowering& lowering);
void lower_dimension(const Object& dimension, Lowering& lowering);
void lower_cube(const Object& object, Lowering& lowering);
/// Follows `lower_cube`, and settles the measures that queries must finish.
void lower_finishing(const Object& cube, Lowering& lowering);

// The parts of a measure group, in the order in which they must run. A group whose data is not its own has no links.
void lower_measures(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id);
void lower_links(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id);
/// Runs once all the cube's groups have their links.
void check_bridges(const Object& group, CubeScope& scope, Lowering& lowering, star::FactId id);
void lower_partitions(const Object& group, const CubeScope& scope, Lowering& lowering, star::FactId id);

/// Whether a measure group is linked to one of the same database.
bool is_linked(const Object& group);
// These follow all cubes.
void lower_linkages(const Object& database, Lowering& lowering);
void lower_mining(const Object& database, Lowering& lowering);
mining::Model lower_mining_model(const Object& object, const mining::Structure& structure);
/// Fails if the column has a flag that is not known.
bool has_modeling_flag(const Object& column, std::string_view flag);
/// The one that a dimension's `MiningModelID` names.
star::MiningModelRef find_mining_model(const Object& dimension, const xml::Element& database);
void lower_mining_links(Lowering& lowering);

/// The attribute of the role's dimension that a property names.
star::AttributeId resolve_attribute(const Object& referrer, std::string_view property, star::RoleId role,
                                    const Lowering& lowering);
/// Refuses queries on every measure of a group.
void refuse_group_queries(std::string_view feature, const Object& group, CubeScope& scope, Lowering& lowering,
                          star::FactId id);

}  // namespace ck::assl
