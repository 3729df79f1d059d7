#include <algorithm>

#include "base/text.h"
#include "model/cube/lower_presentation.h"
#include "model/cube/lowering.h"

namespace ck::assl {
namespace {

/// A cube can hide or disable what its dimension shows, but not the reverse.
void apply_overrides(const Object& role, const DimensionFacts& facts, model::CubeDimension& shown) {
  for (const Object& object : role.items("Attributes")) {
    model::Attribute& attribute =
        shown.attributes[facts.attributes.resolve(object, "AttributeID", "attribute of the dimension")];
    attribute.label.visible &= object.flag("AttributeHierarchyVisible", true);
    attribute.has_hierarchy &= object.flag("AttributeHierarchyEnabled", true);
  }
  for (const Object& object : role.items("Hierarchies")) {
    model::Hierarchy& hierarchy =
        shown.hierarchies[facts.hierarchies.resolve(object, "HierarchyID", "hierarchy of the dimension")];
    hierarchy.label.visible &= object.flag("Visible", true);
    if (!object.flag("Enabled", true)) hierarchy.levels.clear();
  }
  std::erase_if(shown.hierarchies, [&](const model::Hierarchy& hierarchy) {
    return hierarchy.levels.empty() || std::ranges::any_of(hierarchy.levels, [&](const model::Level& level) {
             return !shown.attributes[level.attribute].has_hierarchy;
           });
  });
}

std::vector<star::AttributeId> unindexed(const Object& role, const DimensionFacts& facts,
                                         const model::CubeDimension& shown) {
  std::vector<bool> not_optimized = facts.not_optimized;
  for (const Object& object : role.items("Attributes")) {
    if (is_not_optimized(object)) not_optimized[*facts.attributes.find(object.text("AttributeID"))] = true;
  }
  std::vector<star::AttributeId> attributes;
  for (std::size_t id = 0; id < not_optimized.size(); ++id) {
    if (not_optimized[id] || !shown.attributes[id].has_hierarchy) attributes.emplace_back(id);
  }
  return attributes;
}

void add_role(const Object& object, model::Cube& cube, Lowering& lowering) {
  if (equals_ignoring_case(object.name(), "Measures")) object.reject("the name is reserved for the measures.");
  const star::DimensionId dimension(lowering.dimension_ids.resolve(object, "DimensionID", "dimension of the database"));
  std::vector<star::Role>& roles = lowering.database.schema.roles;
  const DimensionFacts& facts = lowering.dimensions[dimension];
  model::CubeDimension& shown = cube.dimensions.emplace_back(facts.shown);
  shown.role = star::RoleId(roles.size());
  shown.label = object.label();
  if (shown.label.description.empty()) shown.label.description = facts.shown.label.description;
  // Under another name, as Date is when it serves as Ship Date, the dimension's own captions would mislead.
  if (shown.label.translations.empty() && shown.label.name == facts.shown.label.name)
    shown.label.translations = facts.shown.label.translations;
  shown.unique_names_by_path = object.choice("MemberUniqueNameStyle", {"Native", "NamePath"}) == 1;
  if (object.choice("HierarchyUniqueNameStyle", {"IncludeDimensionName", "ExcludeDimensionName"}) == 1) {
    lowering.gaps.note("Unique names without the dimension's name", object);
  }
  apply_overrides(object, facts, shown);
  roles.push_back({std::string(object.id()), std::string(object.name()), dimension, unindexed(object, facts, shown)});
}

void read_script(const Object& object, model::Cube& cube) {
  const std::vector<Object> scripts = object.items("MdxScripts", "MDX script");
  // Making a script the default takes that from the others, so the latest wins.
  const auto script = std::find_if(scripts.rbegin(), scripts.rend(),
                                   [](const Object& candidate) { return candidate.flag("DefaultScript", true); });
  if (script == scripts.rend()) return;
  std::vector<std::string> commands;
  for (const Object& command : script->items("Commands")) {
    if (command.has("Text")) commands.push_back(command.element().child("Text")->text);
  }
  // A command may lack its last semicolon, and may end in a comment.
  cube.script = join(commands, "\n;\n");
  for (const Object& property : script->items("CalculationProperties")) {
    cube.calculation_properties.push_back({std::string(property.required("CalculationReference")), property.label(),
                                           std::string(property.text("AssociatedMeasureGroupID"))});
  }
}

/// The feature, if any, by which a group's rows are outside the database.
std::string_view foreign_origin(const Object& group) {
  return group.has("Source") && !is_linked(group) ? "Linked measure groups of other databases" : "";
}

void add_measure_groups(const std::vector<Object>& groups, CubeScope& scope, Lowering& lowering) {
  std::vector<star::Fact>& facts = lowering.database.schema.facts;
  Names measure_names;
  for (const Object& group : groups) {
    const star::FactId id(facts.size());
    star::Fact& fact =
        facts.emplace_back(star::Fact{scope.cube.id, std::string(group.id()), std::string(group.name())});
    scope.cube.measure_groups.push_back({group.label(), id, group.flag("IgnoreUnrelatedDimensions", true)});
    for (const Object& measure : group.items("Measures", "measure")) measure_names.add(measure);
    const std::string_view origin = foreign_origin(group);
    if (!origin.empty()) lowering.gaps.refuse_processing(origin, group, fact.unsupported);
    if (is_linked(group)) {
      fact.linkage = std::make_shared<const star::Linkage>();  // Until all cubes are there.
      fact.unsupported = ck::format("The {} is linked, so it has no rows of its own.", group.describe());
    }
    lower_measures(group, scope, lowering, id);
    if (!origin.empty()) refuse_group_queries(origin, group, scope, lowering, id);
  }
  // Links come second, as a bridge may be a later group.
  for (std::size_t index = 0; index < groups.size(); ++index) {
    if (foreign_origin(groups[index]).empty()) {
      lower_links(groups[index], scope, lowering, star::FactId(scope.first_fact + index));
    }
  }
  for (std::size_t index = 0; index < groups.size(); ++index) {
    check_bridges(groups[index], scope, lowering, star::FactId(scope.first_fact + index));
    lower_partitions(groups[index], scope, lowering, star::FactId(scope.first_fact + index));
  }
}

}  // namespace

void refuse_group_queries(std::string_view feature, const Object& group, CubeScope& scope, Lowering& lowering,
                          star::FactId id) {
  std::string message;
  lowering.gaps.refuse_queries(feature, group, message);
  for (model::Measure& measure : scope.cube.measures) {
    if (measure.fact == id && measure.unsupported.empty()) measure.unsupported = message;
  }
}

void lower_cube(const Object& object, Lowering& lowering) {
  const star::Schema& schema = lowering.database.schema;
  model::Cube& cube = lowering.database.cubes.emplace_back();
  cube.id = object.id();
  cube.label = object.label();
  cube.collation = object.collation(schema.collation);
  cube.default_measure = object.text("DefaultMeasure");
  cube.ignores_script_errors = object.choice("ScriptErrorHandlingMode", {"IgnoreNone", "IgnoreAll"}) == 1;

  const std::vector<Object> roles = object.items("Dimensions", "dimension");
  const std::vector<Object> groups = object.items("MeasureGroups", "measure group");
  if (groups.size() > kMaxMeasureGroups) {
    fail(ErrorKind::Limit, "The {} has {} measure groups, and the limit is {}.", object.describe(), groups.size(),
         kMaxMeasureGroups);
  }
  CubeScope scope{object, cube, Index(roles), schema.roles.size(), Index(groups), schema.facts.size()};
  for (const Object& role : roles) add_role(role, cube, lowering);
  read_script(object, cube);
  add_measure_groups(groups, scope, lowering);
  lower_presentation(scope, lowering);
  for (model::CalculationProperty& property : cube.calculation_properties) {
    const auto group = scope.group_ids.find(property.measure_group);
    property.measure_group = group ? groups[*group].name() : "";
  }
}

}  // namespace ck::assl
