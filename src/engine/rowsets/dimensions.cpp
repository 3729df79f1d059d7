// The rowsets of dimensions, hierarchies, levels and their properties.

#include <algorithm>

#include "base/text.h"
#include "engine/rowsets/cubes.h"
#include "engine/rowsets/models.h"
#include "engine/views.h"
#include "mdx/perspective.h"
#include "mdx/prepared_cube.h"
#include "mdx/reference.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;
using semantic::Hierarchy;
using semantic::Level;

constexpr int kKeysAreUnique = 1;

constexpr int kTimeType = 1;
constexpr int kMeasuresType = 2;
constexpr int kOther = 3;

int dimension_type(const Hierarchy& hierarchy) {
  constexpr NamedNumber kTypes[] = {
      {"Time", 1},       {"Quantitative", 5},  {"Accounts", 6},         {"Customers", 7},  {"Products", 8},
      {"Scenario", 9},   {"Utility", 10},      {"Currency", 11},        {"Rates", 12},     {"Channel", 13},
      {"Promotion", 14}, {"Organization", 15}, {"BillOfMaterials", 16}, {"Geography", 17},
  };
  return hierarchy.dimension() == nullptr ? kMeasuresType
                                          : number_of(kTypes, hierarchy.dimension()->model().type, kOther);
}

constexpr Field kDimensionColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    {"DIMENSION_GUID", Uuid},
    {"DIMENSION_CAPTION"},
    {"DIMENSION_ORDINAL", UnsignedInt},
    {"DIMENSION_TYPE", Short},
    {"DIMENSION_CARDINALITY", UnsignedInt},
    {"DEFAULT_HIERARCHY"},
    {"DESCRIPTION"},
    {"IS_VIRTUAL", Boolean},
    {"IS_READWRITE", Boolean},
    {"DIMENSION_UNIQUE_SETTINGS", Int},
    {"DIMENSION_MASTER_NAME"},
    {"DIMENSION_IS_VISIBLE", Boolean},
};
constexpr Restriction kDimensionRestrictions[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    kCubeSource,
    visibility("DIMENSION_VISIBILITY", "DIMENSION_IS_VISIBLE"),
};

/// With the unknown member, even a hidden one, unless a role restricts the dimension.
std::size_t count_keys(const semantic::Dimension& dimension) {
  const star::AttributeId key = dimension.definition().key;
  if (!dimension.restricted()) return dimension.cardinality(key);
  const std::size_t members = dimension.cardinality(key) - (dimension.model().unknown_visible ? 0 : 1);
  std::size_t visible = 0;
  for (star::Member member = 0; member < members; ++member) visible += dimension.visible(key, member) ? 1 : 0;
  return visible;
}

/// The first that is visible, or else the first. Null if none is listed. Analysis Services looks at a cube's attributes
/// from the last.
const Hierarchy* default_hierarchy(const Answer& answer, const semantic::Dimension& dimension, bool of_cube) {
  std::vector<const Hierarchy*> all = dimension.hierarchies();
  std::erase_if(all, [&](const Hierarchy* hierarchy) { return !mdx::lists(answer.perspective(), *hierarchy); });
  const auto is_user = [](const Hierarchy* hierarchy) { return hierarchy->origin() == Hierarchy::Origin::User; };
  if (of_cube) std::reverse(std::ranges::find_if_not(all, is_user), all.end());
  const auto visible = std::ranges::find_if(all, [](const Hierarchy* hierarchy) { return hierarchy->label().visible; });
  if (visible != all.end()) return *visible;
  return all.empty() ? nullptr : all.front();
}

/// A field list must not read every column of a tabular model, so their cardinalities are given as 0.
bool is_counted(const Hierarchy& hierarchy) {
  return hierarchy.dimension() == nullptr || !hierarchy.dimension()->data().is_lazy();
}

/// Analysis Services counts what it stores, and so also the unknown member and the data members that a level hides.
std::size_t cardinality(const Hierarchy& hierarchy, const Level& level) {
  if (level.is_all) return 1;
  if (!is_counted(hierarchy)) return 0;
  std::size_t count = hierarchy.level(level.depth).size();
  if (hierarchy.origin() != Hierarchy::Origin::ParentChild || level.depth == hierarchy.top_depth())
    return count + (hierarchy.hidden_unknown() != semantic::kNoNode ? 1 : 0);
  if (hierarchy.dimension()->model().attributes[hierarchy.attributes().front()].data_members_visible) return count;
  for (std::uint32_t place = 0, end = hierarchy.level(level.depth - 1).size(); place < end; ++place) {
    const semantic::Node parent = hierarchy.at(level.depth - 1, place);
    const semantic::Node own = hierarchy.data_member(parent);
    count += own != parent && own != semantic::kNoNode ? 1 : 0;
  }
  return count;
}

std::size_t cardinality(const Hierarchy& hierarchy) {
  if (!is_counted(hierarchy)) return 0;
  std::size_t count = 0;
  for (const Level& level : hierarchy.levels()) count += cardinality(hierarchy, level);
  return count;
}

bool in_visible_dimension(const Hierarchy& hierarchy) {
  return hierarchy.dimension() == nullptr || is_visible(hierarchy.dimension()->model());
}

struct ShownDimension {
  model::Label label;
  std::string_view master_name;
  std::size_t ordinal = 1;
  int type = kMeasuresType;
  std::uint64_t cardinality = 0;
  std::string default_hierarchy;
};

void add_dimension(Answer& answer, const ShownDimension& dimension) {
  answer.add({{"DIMENSION_NAME", dimension.label.name},
              {"DIMENSION_UNIQUE_NAME", quote(dimension.label.name, '[', ']')},
              {"DIMENSION_CAPTION", texts(answer, dimension.label).caption},
              {"DIMENSION_ORDINAL", dimension.ordinal},
              {"DIMENSION_TYPE", dimension.type},
              {"DIMENSION_CARDINALITY", dimension.cardinality},
              {"DEFAULT_HIERARCHY", optional_text(dimension.default_hierarchy)},
              {"DESCRIPTION", texts(answer, dimension.label).description},
              {"IS_VIRTUAL", false},
              {"IS_READWRITE", false},
              {"DIMENSION_UNIQUE_SETTINGS", kKeysAreUnique},
              {"DIMENSION_MASTER_NAME", dimension.master_name},
              {"DIMENSION_IS_VISIBLE", dimension.label.visible}});
}

void add_model_dimensions(Answer& answer, const DatabaseState& database) {
  const auto model = shown_model(answer, database);
  const auto is_shown = [&](const tabular::Measure& measure) { return lists_measure(answer, measure); };
  const auto measures = static_cast<std::uint64_t>(std::ranges::count_if(model->measures, is_shown));
  add_dimension(answer, {{"Measures"}, "Measures", 1, kMeasuresType, measures, "[Measures]"});
  const auto cube = visible_cube(answer.server(), database, answer.cube);
  for (const auto& dimension : cube->cube().dimensions()) {
    if (!mdx::lists_dimension(answer.perspective(), dimension->model().role)) continue;
    const model::Label& label = dimension->model().label;
    const tabular::TableId table = *model->find_table(label.name);
    const Hierarchy* first = default_hierarchy(answer, *dimension, false);
    add_dimension(answer,
                  {label, label.name, dimension->index() + 2, model->tables[table].is_date_table ? kTimeType : kOther,
                   visible_row_count(answer.server(), database, table), first == nullptr ? "" : first->unique_name()});
  }
}

void list_dimensions(Answer& answer) {
  for_each_model(answer, [&](const DatabaseState& database) { add_model_dimensions(answer, database); });
  for_each_prepared_cube(answer, [&](const mdx::PreparedCube& cube) {
    for (const Hierarchy* hierarchy : allowed_hierarchies(answer, cube)) {
      const semantic::Dimension* dimension = hierarchy->dimension();
      const bool measures = dimension == nullptr;
      if (!measures && hierarchy != default_hierarchy(answer, *dimension, true)) continue;
      model::Label label = measures ? hierarchy->label() : dimension->model().label;
      label.visible = in_visible_dimension(*hierarchy);
      add_dimension(answer, {label, measures ? label.name : dimension->definition().name,
                             measures ? 1 : dimension->index() + 2, dimension_type(*hierarchy),
                             measures ? hierarchy->size() : count_keys(*dimension), hierarchy->unique_name()});
    }
  });
}

constexpr Field kHierarchyColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    {"HIERARCHY_NAME"},
    {"HIERARCHY_UNIQUE_NAME"},
    {"HIERARCHY_GUID", Uuid},
    {"HIERARCHY_CAPTION"},
    {"DIMENSION_TYPE", Short},
    {"HIERARCHY_CARDINALITY", UnsignedInt},
    {"DEFAULT_MEMBER"},
    {"ALL_MEMBER"},
    {"DESCRIPTION"},
    {"STRUCTURE", Short},
    {"IS_VIRTUAL", Boolean},
    {"IS_READWRITE", Boolean},
    {"DIMENSION_UNIQUE_SETTINGS", Int},
    {"DIMENSION_MASTER_UNIQUE_NAME"},
    {"DIMENSION_IS_VISIBLE", Boolean},
    {"HIERARCHY_ORDINAL", UnsignedInt},
    {"DIMENSION_IS_SHARED", Boolean},
    {"HIERARCHY_IS_VISIBLE", Boolean},
    {"HIERARCHY_ORIGIN", UnsignedShort},
    {"HIERARCHY_DISPLAY_FOLDER"},
    {"INSTANCE_SELECTION", UnsignedShort},
    {"GROUPING_BEHAVIOR", UnsignedShort},
    {"STRUCTURE_TYPE"},
};
constexpr Restriction kHierarchyRestrictions[] = {
    {"CATALOG_NAME"},           {"SCHEMA_NAME"},    {"CUBE_NAME"},
    {"DIMENSION_UNIQUE_NAME"},  {"HIERARCHY_NAME"}, {"HIERARCHY_UNIQUE_NAME"},
    origin("HIERARCHY_ORIGIN"), kCubeSource,        visibility("HIERARCHY_VISIBILITY", "HIERARCHY_IS_VISIBLE"),
};

int structure_of(const Hierarchy& hierarchy) {
  constexpr int kBalanced = 0;
  constexpr int kRagged = 1;
  constexpr int kUnbalanced = 2;
  if (hierarchy.origin() == Hierarchy::Origin::ParentChild) return kUnbalanced;
  if (hierarchy.dimension() == nullptr) return kBalanced;
  const auto hides = [](const model::Level& level) { return !level.hide_member_if.empty(); };
  for (const model::Hierarchy& defined : hierarchy.dimension()->model().hierarchies) {
    if (defined.label.name == hierarchy.label().name && std::ranges::any_of(defined.levels, hides)) return kRagged;
  }
  return kBalanced;
}

/// Finds in a database's ASSL what only advises clients, and so is not in its model.
class Advice {
 public:
  explicit Advice(const DatabaseState& database) : database_(database.definition()->assl) {}

  /// Of the hierarchy's attribute. Empty if it has no one attribute, or that does not say.
  std::string_view of(const Hierarchy& hierarchy, std::string_view property) {
    if (hierarchy.dimension() == nullptr || hierarchy.origin() == Hierarchy::Origin::User) return "";
    const star::Dimension& dimension = hierarchy.dimension()->definition();
    if (last_ == nullptr || last_->child_text("ID") != dimension.id)
      last_ = find(database_, "Dimensions", dimension.id);
    if (last_ == nullptr) return "";
    const xml::Element* attribute = find(*last_, "Attributes", dimension.attributes[hierarchy.attributes().front()].id);
    return attribute == nullptr ? "" : attribute->child_text(property);
  }

 private:
  static const xml::Element* find(const xml::Element& parent, std::string_view collection, std::string_view id) {
    const std::vector<xml::Element>& items = parent.items(collection);
    const auto found = std::ranges::find(items, id, [](const xml::Element& item) { return item.child_text("ID"); });
    return found == items.end() ? nullptr : &*found;
  }

  const xml::Element& database_;
  const xml::Element* last_ = nullptr;  ///< A dimension's hierarchies are listed together.
};

void list_hierarchies(Answer& answer) {
  constexpr NamedNumber kSelections[] = {{"DropDown", 1}, {"List", 2}, {"FilteredList", 3}, {"MandatoryFilter", 4}};
  constexpr int kEncourageGrouping = 1;
  constexpr int kDiscourageGrouping = 2;
  const auto add_hierarchies = [&](const DatabaseState& database) {
    const auto view = visible_cube(answer.server(), database, answer.cube);
    const mdx::PreparedCube& cube = *view;
    Advice advice(database);
    const std::vector<mdx::Node> defaults = mdx::default_nodes(cube, answer.perspective(), answer.server().job);
    for (const Hierarchy* hierarchy : allowed_hierarchies(answer, cube)) {
      if (!answer.allows("HIERARCHY_VISIBILITY", is_visible(*hierarchy))) continue;
      const model::Label& label = hierarchy->label();
      const model::Translation shown = texts(answer, label);
      const mdx::Member default_member{hierarchy->id(), defaults[hierarchy->id()]};
      const int selection = number_of(kSelections, advice.of(*hierarchy, "InstanceSelection"), 0);
      const bool discourages = advice.of(*hierarchy, "GroupingBehavior") == "DiscourageGrouping";
      answer.add(
          {{"DIMENSION_UNIQUE_NAME", dimension_unique_name(*hierarchy)},
           {"HIERARCHY_NAME", label.name},
           {"HIERARCHY_UNIQUE_NAME", hierarchy->unique_name()},
           {"HIERARCHY_CAPTION", shown.caption},
           {"DIMENSION_TYPE", dimension_type(*hierarchy)},
           {"HIERARCHY_CARDINALITY", cardinality(*hierarchy)},
           {"DEFAULT_MEMBER", default_member.is_null() ? Value() : cube.property(default_member, "MEMBER_UNIQUE_NAME")},
           {"ALL_MEMBER", hierarchy->has_all() ? Value(hierarchy->unique_name(0)) : Value()},
           {"DESCRIPTION", shown.description},
           {"STRUCTURE", structure_of(*hierarchy)},
           {"IS_VIRTUAL", false},
           {"IS_READWRITE", false},
           {"DIMENSION_UNIQUE_SETTINGS", kKeysAreUnique},
           {"DIMENSION_IS_VISIBLE", in_visible_dimension(*hierarchy)},
           {"HIERARCHY_ORDINAL", std::size_t{hierarchy->id()} + 1},
           {"DIMENSION_IS_SHARED", true},
           {"HIERARCHY_IS_VISIBLE", is_visible(*hierarchy)},
           {"HIERARCHY_ORIGIN", origin_of(*hierarchy)},
           {"HIERARCHY_DISPLAY_FOLDER", shown.display_folder},
           {"INSTANCE_SELECTION", selection == 0 ? Value() : Value(selection)},
           {"GROUPING_BEHAVIOR", discourages ? kDiscourageGrouping : kEncourageGrouping},
           {"STRUCTURE_TYPE", std::ranges::all_of(hierarchy->levels(), &Level::natural) ? "Natural" : "Unnatural"}});
    }
  };
  for_each_cube(answer, [&](const DatabaseState& database, std::size_t) { add_hierarchies(database); });
  for_each_model(answer, add_hierarchies);
}

constexpr Field kLevelColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    {"HIERARCHY_UNIQUE_NAME"},
    {"LEVEL_NAME"},
    {"LEVEL_UNIQUE_NAME"},
    {"LEVEL_GUID", Uuid},
    {"LEVEL_CAPTION"},
    {"LEVEL_NUMBER", UnsignedInt},
    {"LEVEL_CARDINALITY", UnsignedInt},
    {"LEVEL_TYPE", Int},
    {"DESCRIPTION"},
    {"CUSTOM_ROLLUP_SETTINGS", Int},
    {"LEVEL_UNIQUE_SETTINGS", Int},
    {"LEVEL_IS_VISIBLE", Boolean},
    {"LEVEL_ORDERING_PROPERTY"},
    {"LEVEL_DBTYPE", Int},
    {"LEVEL_MASTER_UNIQUE_NAME"},
    {"LEVEL_NAME_SQL_COLUMN_NAME"},
    {"LEVEL_KEY_SQL_COLUMN_NAME"},
    {"LEVEL_UNIQUE_NAME_SQL_COLUMN_NAME"},
    {"LEVEL_ATTRIBUTE_HIERARCHY_NAME"},
    {"LEVEL_KEY_CARDINALITY", UnsignedShort},
    {"LEVEL_ORIGIN", UnsignedShort},
};
constexpr Restriction kLevelRestrictions[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    {"HIERARCHY_UNIQUE_NAME"},
    {"LEVEL_NAME"},
    {"LEVEL_UNIQUE_NAME"},
    origin("LEVEL_ORIGIN"),
    kCubeSource,
    visibility("LEVEL_VISIBILITY", "LEVEL_IS_VISIBLE"),
};

/// By the attribute's type in ASSL.
constexpr NamedNumber kLevelTypes[] = {
    {"Years", 0x14},
    {"HalfYears", 0x24},
    {"Quarters", 0x44},
    {"Months", 0x84},
    {"Weeks", 0x104},
    {"Days", 0x204},
    {"Hours", 0x304},
    {"Minutes", 0x404},
    {"Seconds", 0x804},
    {"UndefinedTime", 0x1004},
    {"OrganizationalUnit", 0x1011},
    {"BOMResource", 0x1012},
    {"Quantitative", 0x1013},
    {"Account", 0x1014},
    {"Scenario", 0x1015},
    {"Utility", 0x1016},
    {"Customers", 0x1021},
    {"CustomerGroup", 0x1022},
    {"CustomerHousehold", 0x1023},
    {"Product", 0x1031},
    {"ProductGroup", 0x1032},
    {"Person", 0x1041},
    {"Company", 0x1042},
    {"CurrencySource", 0x1051},
    {"CurrencyDestination", 0x1052},
    {"Channel", 0x1061},
    {"Representative", 0x1062},
    {"Promotion", 0x1071},
    {"AccountNumber", 0x1082},
    {"AccountType", 0x1083},
    {"Date", 0x10C1},
    {"HalfYearOfYear", 0x1121},
    {"QuarterOfYear", 0x11E2},
    {"WeekOfYear", 0x1297},
    {"Continent", 0x2001},
    {"Region", 0x2002},
    {"Country", 0x2003},
    {"StateOrProvince", 0x2004},
    {"County", 0x2005},
    {"City", 0x2006},
    {"PostalCode", 0x2007},
    {"Point", 0x2008},
};

std::size_t key_count(const star::Attribute& attribute) {
  return attribute.discretization == star::Attribute::Discretization::None ? attribute.keys.size() : 1;
}

void add_level(Answer& answer, const Hierarchy& hierarchy, const Level& level) {
  constexpr int kFourByteInteger = 3;
  constexpr int kCustomRollupColumn = 2;
  int type = level.is_all ? 1 : 0;
  int rollup = 0;
  std::string_view attribute_name;
  std::string_view order = level.label.name;
  std::size_t keys = 1;
  int key_type_number = level.is_all ? kFourByteInteger : ole_db_type(DataType::Text);
  if (has_attribute(hierarchy, level)) {
    const auto& attributes = hierarchy.dimension()->model().attributes;
    const star::AttributeId own =
        hierarchy.origin() == Hierarchy::Origin::ParentChild ? hierarchy.attributes().front() : level.attribute;
    const star::Attribute& keyed = keyed_attribute(hierarchy, level);
    const bool by_other =
        keyed.order == star::Attribute::Order::RelatedKey || keyed.order == star::Attribute::Order::RelatedName;
    type = number_of(kLevelTypes, attributes[own].type, 0);
    attribute_name = attributes[own].label.name;
    order = attributes[by_other ? keyed.order_by : own].label.name;
    keys = key_count(keyed);
    key_type_number = ole_db_type(key_type(keyed, 0));
    if (attributes[own].custom_rollup) rollup = kCustomRollupColumn;
  }
  const bool is_attribute = hierarchy.origin() == Hierarchy::Origin::Attribute && !level.is_all;
  const model::Translation shown = texts(answer, is_attribute ? hierarchy.label() : level.label);
  answer.add({{"DIMENSION_UNIQUE_NAME", dimension_unique_name(hierarchy)},
              {"HIERARCHY_UNIQUE_NAME", hierarchy.unique_name()},
              {"LEVEL_NAME", level.label.name},
              {"LEVEL_UNIQUE_NAME", level.unique_name},
              {"LEVEL_CAPTION", shown.caption},
              {"LEVEL_NUMBER", level.depth},
              {"LEVEL_CARDINALITY", cardinality(hierarchy, level)},
              {"LEVEL_TYPE", type},
              {"DESCRIPTION", shown.description},
              {"CUSTOM_ROLLUP_SETTINGS", rollup},
              {"LEVEL_UNIQUE_SETTINGS", 0},
              {"LEVEL_IS_VISIBLE", is_visible(hierarchy)},
              {"LEVEL_ORDERING_PROPERTY", order},
              {"LEVEL_DBTYPE", keys == 1 ? Value(key_type_number) : Value()},
              {"LEVEL_ATTRIBUTE_HIERARCHY_NAME", optional_text(attribute_name)},
              {"LEVEL_KEY_CARDINALITY", keys},
              {"LEVEL_ORIGIN", origin_of(hierarchy)}});
}

void list_levels(Answer& answer) {
  for_each_cube_or_model(answer, [&](const mdx::PreparedCube& cube) {
    for (const Hierarchy* hierarchy : allowed_hierarchies(answer, cube)) {
      if (!answer.allows("LEVEL_VISIBILITY", is_visible(*hierarchy))) continue;
      for (const Level& level : hierarchy->levels()) {
        if (allows_level(answer, level)) add_level(answer, *hierarchy, level);
      }
    }
  });
}

constexpr Field kPropertyColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"DIMENSION_UNIQUE_NAME"},
    {"HIERARCHY_UNIQUE_NAME"},
    {"LEVEL_UNIQUE_NAME"},
    {"MEMBER_UNIQUE_NAME"},
    {"PROPERTY_TYPE", Short},
    {"PROPERTY_NAME"},
    {"PROPERTY_CAPTION"},
    {"DATA_TYPE", UnsignedShort},
    {"CHARACTER_MAXIMUM_LENGTH", UnsignedInt},
    {"CHARACTER_OCTET_LENGTH", UnsignedInt},
    {"NUMERIC_PRECISION", UnsignedShort},
    {"NUMERIC_SCALE", Short},
    {"DESCRIPTION"},
    {"PROPERTY_CONTENT_TYPE", Short},
    {"SQL_COLUMN_NAME"},
    {"LANGUAGE", UnsignedShort},
    {"PROPERTY_ORIGIN", UnsignedShort},
    {"PROPERTY_ATTRIBUTE_HIERARCHY_NAME"},
    {"PROPERTY_CARDINALITY"},
    {"MIME_TYPE"},
    {"PROPERTY_IS_VISIBLE", Boolean},
};
constexpr Restriction kPropertyRestrictions[] = {
    {"CATALOG_NAME", String, EqualsOrNull},
    {"SCHEMA_NAME"},
    {"CUBE_NAME", String, EqualsOrNull},
    {"DIMENSION_UNIQUE_NAME"},
    {"HIERARCHY_UNIQUE_NAME"},
    {"LEVEL_UNIQUE_NAME"},
    {"MEMBER_UNIQUE_NAME", String, Argument},
    {"PROPERTY_NAME"},
    {"PROPERTY_TYPE", Short, AllBits},
    {"PROPERTY_CONTENT_TYPE", Short},
    origin("PROPERTY_ORIGIN"),
    kCubeSource,
    visibility("PROPERTY_VISIBILITY", "PROPERTY_IS_VISIBLE"),
};

constexpr int kMemberProperty = 1;
constexpr int kCellProperty = 2;
constexpr int kSystemProperty = 4;

DataType value_type(const star::Attribute& attribute) {
  if (attribute.value_column) return attribute.value_column->type;
  // The key is the value only if the member is named by it.
  const auto& name = attribute.name_column;
  const bool named_apart =
      name && (name->column != attribute.keys.front().column || name->table != attribute.keys.front().table);
  return key_count(attribute) == 1 && !named_apart ? key_type(attribute, 0) : DataType::Text;
}

void add_member_properties(Answer& answer, const Hierarchy& hierarchy, const Level& level) {
  const auto add = [&](std::string_view name, DataType type, const model::Attribute* related = nullptr,
                       bool visible = true) {
    const bool intrinsic = related == nullptr;
    answer.add({{"DIMENSION_UNIQUE_NAME", dimension_unique_name(hierarchy)},
                {"HIERARCHY_UNIQUE_NAME", hierarchy.unique_name()},
                {"LEVEL_UNIQUE_NAME", level.unique_name},
                {"PROPERTY_TYPE", kMemberProperty | (intrinsic ? kSystemProperty : 0)},
                {"PROPERTY_NAME", name},
                {"PROPERTY_CAPTION", intrinsic ? std::string(name) : texts(answer, related->label).caption},
                {"DATA_TYPE", ole_db_type(type)},
                {"DESCRIPTION", intrinsic ? Value() : Value(texts(answer, related->label).description)},
                {"PROPERTY_CONTENT_TYPE", intrinsic ? Value() : Value(0)},
                {"PROPERTY_ORIGIN", origin_of(hierarchy)},
                {"PROPERTY_ATTRIBUTE_HIERARCHY_NAME", intrinsic ? Value() : Value(name)},
                {"PROPERTY_CARDINALITY", intrinsic ? Value() : Value("MANY")},
                {"PROPERTY_IS_VISIBLE", visible && is_visible(hierarchy)}});
  };
  if (!has_attribute(hierarchy, level)) return add("MEMBER_VALUE", DataType::Text);
  const star::Attribute& attribute = keyed_attribute(hierarchy, level);
  for (std::size_t key = 0; key < key_count(attribute); ++key) add(format("KEY{}", key), key_type(attribute, key));
  add("MEMBER_VALUE", value_type(attribute));
  const auto& attributes = hierarchy.dimension()->model().attributes;
  const auto& hidden = attributes[&attribute - hierarchy.dimension()->definition().attributes.data()].hidden_properties;
  for (const star::Attribute::Relationship& relationship : attribute.relationships) {
    if (hierarchy.dimension()->definition().attributes[relationship.to].is_companion) continue;
    const model::Attribute& related = attributes[relationship.to];
    add(related.label.name, DataType::Text, &related, !std::ranges::contains(hidden, relationship.to));
  }
}

/// The whole numbers among the cell properties have fixed widths, which OLE DB clients bind by.
constexpr NamedNumber kCellPropertyTypes[] = {
    {"FONT_FLAGS", 3}, {"FONT_SIZE", 18},    {"BACK_COLOR", 19},  {"FORE_COLOR", 19},
    {"LANGUAGE", 19},  {"CELL_ORDINAL", 19}, {"ACTION_TYPE", 19}, {"UPDATEABLE", 19},
};

void list_properties(Answer& answer) {
  for (const mdx::PropertyInfo& property : mdx::cell_properties()) {
    answer.add({{"PROPERTY_TYPE", kCellProperty},
                {"PROPERTY_NAME", property.name},
                {"PROPERTY_CAPTION", property.name},
                {"DATA_TYPE", number_of(kCellPropertyTypes, property.name, ole_db_type(property.type))}});
  }
  if (!answer.allows("PROPERTY_TYPE", kMemberProperty)) return;
  const std::string member_name = to_text(answer.single("MEMBER_UNIQUE_NAME"));
  for_each_cube_or_model(answer, [&](const mdx::PreparedCube& cube) {
    const auto member = member_name.empty() ? std::nullopt : cube.find_member(member_name);
    const Value member_level = member ? cube.property(*member, "LEVEL_UNIQUE_NAME") : Value();
    for (const Hierarchy* hierarchy : allowed_hierarchies(answer, cube)) {
      for (const Level& level : hierarchy->levels()) {
        if (member_name.empty() || member_level == level.unique_name) add_member_properties(answer, *hierarchy, level);
      }
    }
  });
}

}  // namespace

const Schema kDimensions{"MDSCHEMA_DIMENSIONS",      "C8B522D9-5CF3-11CE-ADE5-00AA0044773D",
                         "The dimensions of cubes.", kDimensionColumns,
                         kDimensionRestrictions,     list_dimensions};
const Schema kHierarchies{"MDSCHEMA_HIERARCHIES",           "C8B522DA-5CF3-11CE-ADE5-00AA0044773D",
                          "The hierarchies of dimensions.", kHierarchyColumns,
                          kHierarchyRestrictions,           list_hierarchies};
const Schema kLevels{"MDSCHEMA_LEVELS",
                     "C8B522DB-5CF3-11CE-ADE5-00AA0044773D",
                     "The levels of hierarchies.",
                     kLevelColumns,
                     kLevelRestrictions,
                     list_levels};
const Schema kMemberProperties{"MDSCHEMA_PROPERTIES",
                               "C8B522DD-5CF3-11CE-ADE5-00AA0044773D",
                               "The properties of cells and of members.",
                               kPropertyColumns,
                               kPropertyRestrictions,
                               list_properties};

}  // namespace ck::engine::rowsets
