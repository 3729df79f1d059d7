#include "model/cube/lower.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/cube/lowering.h"
#include "model/cube/passwords.h"
#include "model/cube/path.h"

namespace ck::assl {
namespace {

constexpr auto kErrorSettings = std::to_array<std::string_view>(
    {"KeyErrorLimit", "KeyErrorLogFile", "KeyErrorAction", "KeyErrorLimitAction", "KeyNotFound", "KeyDuplicate",
     "NullKeyConvertedToUnknown", "NullKeyNotAllowed", "CalculationError"});

star::ErrorPolicy read_errors(const Object& configuration) {
  for (const xml::Element& setting : configuration.element().children) {
    if (std::ranges::contains(kErrorSettings, setting.name)) continue;
    configuration.reject("<{}> is not a setting for errors. Those are {}.", setting.name,
                         join(std::vector<std::string>(kErrorSettings.begin(), kErrorSettings.end()), ", "));
  }
  using Reaction = star::ErrorPolicy::Reaction;
  star::ErrorPolicy policy;
  const auto read = [&](std::string_view property, Reaction& reaction) {
    if (!configuration.has(property)) return;
    reaction =
        static_cast<Reaction>(configuration.choice(property, {"IgnoreError", "ReportAndContinue", "ReportAndStop"}));
  };
  read("KeyNotFound", policy.key_not_found);
  read("KeyDuplicate", policy.key_duplicate);
  read("NullKeyConvertedToUnknown", policy.null_converted_to_unknown);
  read("NullKeyNotAllowed", policy.null_not_allowed);
  // It concerns calculated columns, which a multidimensional database has none of.
  Reaction calculation_error{};
  read("CalculationError", calculation_error);
  policy.log_file = configuration.text("KeyErrorLogFile");
  policy.discard_rows = configuration.choice("KeyErrorAction", {"ConvertToUnknown", "DiscardRecord"}) == 1;
  policy.limit = configuration.integer("KeyErrorLimit", 0, -1);
  policy.stop_at_limit = configuration.choice("KeyErrorLimitAction", {"StopProcessing", "StopLogging"}) == 0;
  return policy;
}

/// Checks the IDs and names of the major objects that are not lowered, so that commands can address each of them.
void check_stored_objects(const Object& object, Kind parent, const Index& roles) {
  for (const KindInfo& kind : kinds()) {
    if (kind.parent != parent || kind.kind == Kind::Partition) continue;
    const std::vector<Object> children = object.items(kind.collection, kind.noun);
    const Index unique(children);
    for (const Object& child : children) {
      if (kind.element.ends_with("Permission")) roles.resolve(child, "RoleID", "role");
      check_stored_objects(child, kind.kind, roles);
    }
  }
}

}  // namespace

star::ErrorPolicy read_error_policy(const xml::Element& configuration) {
  return read_errors(Object(configuration, "the command's ErrorConfiguration"));
}

LoadSettings lower_load_settings(std::initializer_list<const Object*> owners, Gaps& gaps, std::string& unsupported) {
  const Object& object = **owners.begin();
  const auto owner_of = [&](std::string_view property) -> const Object& {
    for (const Object* owner : owners) {
      if (owner->element().child(property) != nullptr) return *owner;
    }
    return object;
  };
  const std::size_t storage = owner_of("StorageMode").choice("StorageMode", {"Molap", "Rolap", "Holap"});
  const auto configuration = owner_of("ErrorConfiguration").part("ErrorConfiguration");
  const std::size_t mode =
      owner_of("ProcessingMode").choice("ProcessingMode", {"Regular", "LazyAggregations", "LazyOptimizations"});
  return {configuration ? read_errors(*configuration) : star::ErrorPolicy(), mode != 0,
          static_cast<star::Storage>(storage), lower_caching(object, gaps, unsupported)};
}

void check_ids(const xml::Element& database) {
  const Object object(database, "database");
  if (object.id().empty()) object.reject("it has no ID and no Name.");
  check_stored_objects(object, Kind::Database, Index(object.items("Roles", "role")));
}

model::Database lower(const xml::Element& database) {
  const Object object(database, "database");
  check_ids(database);
  if (object.choice("StorageEngineUsed", {"Traditional", "InMemory", "Mixed", "TabularMetadata"}) != 0) {
    fail(ErrorKind::Unsupported,
         "The {} has StorageEngineUsed {}, which is not implemented in ASSL. Use Traditional for cubes, InMemory for "
         "levels 1050 to 1103, or TMSL for later tabular models.",
         object.describe(), object.text("StorageEngineUsed"));
  }
  if (!database.child_text("MasterDataSourceID").empty()) {
    fail(ErrorKind::Unsupported, "The {} has a MasterDataSourceID, but remote partitions are not supported.",
         object.describe());
  }
  annotation_flag(database, kAllowRepeatedAdd);

  model::Database result{.id = std::string(object.id()), .label = object.label()};
  result.compatibility_level = static_cast<int>(std::min<std::int64_t>(
      object.integer("CompatibilityLevel", result.compatibility_level, 0), std::numeric_limits<int>::max()));
  result.schema.collation = object.collation(Collation());

  Lowering lowering{database, result, Bindings(object, result.schema)};
  const std::vector<Object> dimensions = object.items("Dimensions", "dimension");
  lowering.dimension_ids = Index(dimensions);
  for (const Object& dimension : dimensions) lower_dimension(dimension, lowering);
  lower_account_types(object, lowering);
  for (const Object& cube : object.items("Cubes", "cube")) {
    lower_cube(cube, lowering);
    lower_finishing(cube, lowering);
  }
  lower_linkages(object, lowering);
  lower_mining(object, lowering);
  lower_mining_links(lowering);
  if (object.has("Assemblies")) lowering.gaps.note("Assemblies", object);
  result.notices = lowering.gaps.notices();
  note_masked_passwords(result);
  return result;
}

}  // namespace ck::assl
