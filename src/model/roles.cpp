#include "model/roles.h"

#include <algorithm>

#include "base/text.h"
#include "model/cube/object.h"
#include "model/tabular/object.h"

namespace ck::model {
namespace {

using assl::Object;

/// `read` fills in the role's permissions.
template <typename Read>
Role completed(const Role& named, Read read) {
  Role role = named;
  try {
    read(role);
  } catch (const Error& error) {
    role = named;
    role.unreadable = error.what();
  }
  role.restricts_data = std::ranges::any_of(role.cube_rules, &CubeRules::restricts) ||
                        !role.table_rules.filters.empty() || role.table_rules.hides_objects();
  return role;
}

bool allows(const Object& permission, std::string_view property) {
  return permission.choice(property, {"None", "Allowed"}) == 1;
}

Permission permission_of(const Object& object) {
  const bool read = allows(object, "Read");
  return {.process = object.flag("Process", false),
          .read = read,
          .read_definition = object.choice("ReadDefinition", {"None", "Basic", "Allowed"}) == 2,
          .drillthrough = read && allows(object, "ReadSourceData")};
}

/// A misspelt restriction must not pass for none.
void expect_only(const Object& object, std::initializer_list<std::string_view> known) {
  static constexpr std::string_view kCommon[] = {
      "ID",    "Name",           "Description",     "Annotations", "RoleID", "Process", "Read", "CreatedTimestamp",
      "Write", "ReadDefinition", "LastSchemaUpdate"};
  const std::vector<xml::Element>& children = object.element().children;
  for (const xml::Element& child : children) {
    if (!std::ranges::contains(known, child.name) && !std::ranges::contains(kCommon, child.name)) {
      object.reject("<{}> is not known in a {}.", child.name, object.element().name);
    }
    if (&child != object.element().child(child.name)) object.reject("<{}> is given twice.", child.name);
  }
}

/// Reads the permissions that one role has throughout an ASSL database.
class AsslReader {
 public:
  AsslReader(const Object& database, const Database& model, Role& role)
      : database_(database), model_(model), role_(role), dimensions_(database.items("Dimensions", "dimension")) {}

  void run() {
    if (const auto permission = own(database_, "DatabasePermissions")) {
      role_.database = permission_of(*permission);
      role_.administer = permission->flag("Administer", false);
    }
    inherited_.resize(dimensions_.size());
    for (std::size_t d = 0; d < dimensions_.size(); ++d) read_dimension(d);
    const std::vector<Object> cubes = database_.items("Cubes", "cube");
    for (std::size_t c = 0; c < cubes.size(); ++c) read_cube(cubes[c], c);
    read_mining();
    if (!model_.tabular) return;
    // Its one cube is all that there is to read.
    role_.database.read &= std::ranges::any_of(role_.cubes, [](const auto& cube) { return cube.second.read; });
    if (!role_.table_rules.filters.empty()) role_.table_rules.flows.resize(model_.tabular->relationships.size());
  }

 private:
  std::optional<Object> own(const Object& owner, std::string_view collection) const {
    std::optional<Object> found;
    for (const Object& permission : owner.items(collection, "permission")) {
      if (!equals_ignoring_case(permission.text("RoleID"), role_.id)) continue;
      if (found) permission.reject("the role has another permission on the same object.");
      found = permission;
    }
    return found;
  }

  static MemberRule rule_of(const Object& object, star::AttributeId attribute) {
    expect_only(object, {"AttributeID", "AllowedSet", "DeniedSet", "DefaultMember", "VisualTotals"});
    return {attribute, std::string(object.text("AllowedSet")), std::string(object.text("DeniedSet")),
            std::string(object.text("DefaultMember")), std::string(object.text("VisualTotals"))};
  }

  std::vector<Object> attribute_permissions(const Object& permission) const {
    if (permission.has("Read") && !allows(permission, "Read")) {
      permission.reject("Read is None, but a whole dimension cannot be denied. Give an attribute an empty AllowedSet.");
    }
    std::vector<Object> items = permission.items("AttributePermissions");
    if (model_.tabular && !items.empty()) permission.reject("a tabular model has no AttributePermissions.");
    return items;
  }

  /// Each replaces the rule that its attribute has so far.
  void add_rules(const Object& permission, std::size_t dimension, std::vector<MemberRule>& rules) const {
    const assl::Index attributes(dimensions_[dimension].items("Attributes", "attribute"));
    std::vector<star::AttributeId> seen;
    for (const Object& object : attribute_permissions(permission)) {
      const star::AttributeId attribute(attributes.resolve(object, "AttributeID", "attribute of the dimension"));
      if (std::ranges::contains(seen, attribute)) object.reject("'{}' comes twice.", object.text("AttributeID"));
      seen.push_back(attribute);
      MemberRule rule = rule_of(object, attribute);
      // The designer leaves an empty one behind for each attribute that was merely looked at.
      if (!rule.restricts() && rule.default_member.empty()) continue;
      std::erase_if(rules, [&](const MemberRule& old) { return old.attribute == attribute; });
      rules.push_back(std::move(rule));
    }
  }

  void read_dimension(std::size_t index) {
    const auto permission = own(dimensions_[index], "DimensionPermissions");
    if (!permission) return;
    expect_only(*permission, {"AttributePermissions", "AllowedRowsExpression"});
    role_.dimensions[ascii_lower(dimensions_[index].id())] = permission_of(*permission);
    add_rules(*permission, index, inherited_[index]);
    if (!permission->has("AllowedRowsExpression")) return;
    if (!model_.tabular) permission->reject("only a tabular model has an AllowedRowsExpression.");
    role_.table_rules.filters.emplace_back(tabular::TableId(index),
                                           std::string(permission->text("AllowedRowsExpression")));
  }

  void read_mining() {
    const auto read = [](const Object& object) {
      expect_only(object, {"AllowDrillThrough", "AllowBrowsing"});
      Permission permission = permission_of(object);
      permission.drillthrough = permission.read && object.flag("AllowDrillThrough", false);
      permission.browse = permission.read && object.flag("AllowBrowsing", true);
      return permission;
    };
    for (const Object& source : database_.items("DataSources", "data source")) {
      if (const auto permission = own(source, "DataSourcePermissions")) {
        role_.data_sources[ascii_lower(source.id())].read = allows(*permission, "Read");
      }
    }
    for (const Object& structure : database_.items("MiningStructures", "mining structure")) {
      const std::string id = ascii_lower(structure.id());
      if (const auto permission = own(structure, "MiningStructurePermissions"))
        role_.mining_structures[id] = read(*permission);
      for (const Object& model : structure.items("MiningModels", "mining model")) {
        if (const auto permission = own(model, "MiningModelPermissions"))
          role_.mining_models[id][ascii_lower(model.id())] = read(*permission);
      }
    }
  }

  void read_cube(const Object& cube, std::size_t index) {
    const auto permission = own(cube, "CubePermissions");
    if (!permission) return;
    expect_only(*permission, {"ReadSourceData", "DimensionPermissions", "CellPermissions"});
    const bool read = (role_.cubes[ascii_lower(cube.id())] = permission_of(*permission)).read;
    if (model_.tabular) {
      if (permission->has("CellPermissions")) permission->reject("a tabular model has no CellPermissions.");
      for (const Object& use : permission->items("DimensionPermissions")) attribute_permissions(use);
    } else if (read) {
      CubeRules& rules = role_.cube_rules[index];
      rules.read = true;
      read_members(*permission, cube, model_.cubes[index], rules);
      read_cells(*permission, rules);
    }
  }

  void read_members(const Object& permission, const Object& cube, const Cube& lowered, CubeRules& rules) const {
    const auto source_of = [&](std::size_t use) { return model_.schema.roles[lowered.dimensions[use].role].dimension; };
    for (std::size_t use = 0; use < lowered.dimensions.size(); ++use)
      rules.dimensions.push_back(inherited_[source_of(use)]);
    const assl::Index uses(cube.items("Dimensions", "dimension"));
    std::vector<std::string> seen;
    for (const Object& object : permission.items("DimensionPermissions")) {
      expect_only(object, {"CubeDimensionID", "AttributePermissions"});
      const std::string id = ascii_lower(object.required("CubeDimensionID"));
      if (std::ranges::contains(seen, id)) object.reject("'{}' comes twice.", object.text("CubeDimensionID"));
      seen.push_back(id);
      if (id != "measures" || uses.find(id)) {
        const std::size_t use = uses.resolve(object, "CubeDimensionID", "dimension of the cube");
        add_rules(object, source_of(use), rules.dimensions[use]);
        continue;
      }
      const std::vector<Object> items = attribute_permissions(object);
      if (items.size() > 1) object.reject("the measures have one AttributePermission.");
      if (!items.empty()) rules.measures = rule_of(items.front(), {});
    }
  }

  static void read_cells(const Object& permission, CubeRules& rules) {
    for (const Object& cells : permission.items("CellPermissions")) {
      expect_only(cells, {"Access", "Expression"});
      rules.secures_cells = true;
      const bool is_contingent = cells.choice("Access", {"Read", "ReadContingent", "ReadWrite"}) == 1;
      if (!cells.has("Expression")) continue;
      (is_contingent ? rules.contingent_cells : rules.readable_cells).emplace_back(cells.text("Expression"));
    }
  }

  const Object& database_;
  const Database& model_;
  Role& role_;
  std::vector<Object> dimensions_;
  std::vector<std::vector<MemberRule>> inherited_;  ///< By dimension of the database.
};

std::vector<TableRules::Flow> flows_of(const tmsl::Object& definition) {
  using enum TableRules::Flow;
  std::vector<TableRules::Flow> flows;
  for (const tmsl::Object& relationship : definition.children("relationships")) {
    const std::string_view behavior = relationship.text("securityFilteringBehavior");
    flows.push_back(behavior == "none" ? None : behavior == "bothDirections" ? Both : OneWay);
  }
  return flows;
}

void read_table_permission(const tmsl::Object& permission, const tabular::Model& model, TableRules& rules) {
  const auto table = model.find_table(permission.name());
  if (!table) fail(ErrorKind::Invalid, "It has a permission on '{}', which is no table.", permission.name());
  if (const std::string_view filter = trim(permission.text("filterExpression")); !filter.empty()) {
    rules.filters.emplace_back(*table, std::string(filter));
  }
  if (permission.text("metadataPermission") == "none") rules.hidden_tables.push_back(*table);
  for (const tmsl::Object& column : permission.children("columnPermissions")) {
    if (column.text("metadataPermission") != "none") continue;
    const auto id = model.find_column(*table, column.name());
    if (!id) fail(ErrorKind::Invalid, "It hides '{}', which is no column of '{}'.", column.name(), permission.name());
    rules.hidden_columns.push_back(*id);
  }
}

}  // namespace

bool CubeRules::restricts() const {
  return secures_cells || measures.restricts() || !measures.default_member.empty() ||
         std::ranges::any_of(dimensions, [](const std::vector<MemberRule>& rules) { return !rules.empty(); });
}

Roles read_roles(const xml::Element& database, const Database& model) {
  const Object root(database, "database");
  Roles roles;
  for (const Object& object : root.items("Roles", "role")) {
    Role named{std::string(object.id()), std::string(object.name())};
    for (const Object& member : object.items("Members")) {
      if (member.has("Name")) named.members.emplace_back(member.text("Name"));
    }
    named.cube_rules.resize(model.cubes.size());
    roles.push_back(completed(named, [&](Role& role) { AsslReader(root, model, role).run(); }));
  }
  return roles;
}

Roles read_roles(const tmsl::Object& database, const Database& model) {
  const tmsl::Object& definition = tmsl::model_of(database);
  Roles roles;
  for (const tmsl::Object& object : definition.children("roles")) {
    Role named{std::string(object.name()), std::string(object.name())};
    for (const tmsl::Object& member : object.children("members")) named.members.emplace_back(member.text("memberName"));
    roles.push_back(completed(named, [&](Role& role) {
      const std::string_view permission = object.text("modelPermission");
      role.administer = permission == "administrator";
      role.database.read = role.database.drillthrough = permission == "read" || permission == "readRefresh";
      role.database.process = permission == "refresh" || permission == "readRefresh";
      if (!role.database.read) return;
      for (const tmsl::Object& table : object.children("tablePermissions"))
        read_table_permission(table, *model.tabular, role.table_rules);
      if (!role.table_rules.filters.empty()) role.table_rules.flows = flows_of(definition);
    }));
  }
  return roles;
}

}  // namespace ck::model
