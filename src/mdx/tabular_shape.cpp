#include "mdx/tabular_shape.h"

#include <algorithm>
#include <unordered_set>

#include "mdx/perspective.h"
#include "mdx/prepared_cube.h"
#include "mdx/scope.h"
#include "model/perspective.h"

namespace ck::mdx {
namespace {

using semantic::CubeShape;
using semantic::Dimension;
using semantic::Hierarchy;
using star::AttributeId;
using tabular::ColumnId;
using tabular::TableId;
using Part = CubeShape::Column::Part;

bool is_discretized(const star::Attribute& attribute) {
  return attribute.discretization != star::Attribute::Discretization::None;
}

/// Whether a member's name is just its one key.
bool is_named_by_key(const star::Attribute& attribute) {
  if (attribute.keys.size() != 1 || is_discretized(attribute)) return false;
  const star::Item& key = attribute.keys.front();
  return !attribute.name_column || (key.type == DataType::Text && attribute.name_column->table == key.table &&
                                    attribute.name_column->column == key.column);
}

const Hierarchy* hierarchy_of(const Dimension& dimension, AttributeId attribute) {
  for (const Hierarchy* hierarchy : dimension.hierarchies()) {
    if (hierarchy->origin() != Hierarchy::Origin::User && hierarchy->attributes().front() == attribute)
      return hierarchy;
  }
  return nullptr;
}

class Builder {
 public:
  Builder(const PreparedCube& cube, const model::Perspective* perspective, const Job& job)
      : prepared_(cube), perspective_(perspective), defaults_(default_nodes(cube, perspective, job)) {
    shape_.cube = cube.shared_cube();
    model().name = perspective != nullptr ? perspective->label.name : cube.cube().model().label.name;
    model().collation = cube.cube().model().collation;
    model().merges_value_filters = false;
  }

  CubeShape build() && {
    const semantic::Cube& cube = prepared_.cube();
    for (const auto& dimension : cube.dimensions()) add_dimension(*dimension);
    for (const model::MeasureGroup& group : cube.model().measure_groups) add_group(group);
    for (const ScriptObject& object : prepared_.calculated_members()) {
      if (object.member.hierarchy != kMeasures) continue;
      add_measure(object.member.node, object.label, home_named(object.measure_group), object.format_string);
    }
    for (const tabular::Measure& measure : model().measures) measure_names_.insert(Collation().fold(measure.name));
    for (const ScriptKpi& kpi : prepared_.kpis()) add_kpi(kpi);
    for (std::size_t index = 0, count = shape_.measures.size(); index < count; ++index)
      add_companions(tabular::MeasureId(index));
    return std::move(shape_);
  }

 private:
  tabular::Model& model() { return shape_.model; }

  TableId add_table(CubeShape::Table table) {
    std::string name = table.label.name;
    for (int number = 2; model().find_table(name); ++number) name = format("{} {}", table.label.name, number);
    const TableId id(model().tables.size());
    model().tables.push_back({.name = name, .is_hidden = !table.label.visible});
    shape_.tables.push_back(std::move(table));
    model().tables[id].row_number = add_nameless(id, tabular::Column::Kind::RowNumber);
    return id;
  }

  ColumnId add_nameless(TableId table, tabular::Column::Kind kind) {
    model().columns.push_back({.table = table, .kind = kind, .type = DataType::Integer, .is_hidden = true});
    shape_.columns.push_back({.is_listed = false});
    return ColumnId(model().columns.size() - 1);
  }

  ColumnId add_column(TableId table, CubeShape::Column column, DataType type) {
    std::string name = column.label.name;
    for (int number = 2; model().find_column(table, name); ++number) name = format("{} {}", column.label.name, number);
    const ColumnId id(model().columns.size());
    model().columns.push_back({.name = name, .table = table, .type = type, .is_hidden = !column.label.visible});
    model().tables[table].columns.push_back(id);
    shape_.columns.push_back(std::move(column));
    return id;
  }

  /// A hidden column that goes with the one that shows the members.
  ColumnId add_beside(ColumnId shown, std::string_view suffix, Part part, DataType type, std::uint32_t key = 0) {
    CubeShape::Column column = shape_.columns[shown];
    column.part = part;
    column.key = key;
    column.label = {.name = format("{}.{}", model().columns[shown].name, suffix), .visible = false};
    return add_column(model().columns[shown].table, std::move(column), type);
  }

  /// Puts such a column in the field list, wherever the one that shows the members is.
  void show_beside(ColumnId shown, ColumnId beside, std::vector<ColumnId> keys) {
    CubeShape::Column& column = shape_.columns[beside];
    column.label.visible = shape_.columns[shown].label.visible;
    column.label.display_folder = shape_.columns[shown].label.display_folder;
    column.group_by = std::move(keys);
    model().columns[beside].is_hidden = !column.label.visible;
  }

  /// Clients get those that can stand beside every row of the table without changing its other columns' meaning.
  std::vector<CubeShape::Calculated> calculated_rows(const Hierarchy& hierarchy) const {
    std::vector<CubeShape::Calculated> rows;
    const Dimension& dimension = *hierarchy.dimension();
    if (hierarchy.origin() != Hierarchy::Origin::Attribute || !dimension.processed()) return rows;
    const Scope& scope = prepared_.script();
    for (const ScriptObject& object : prepared_.calculated_members()) {
      if (object.member.hierarchy == hierarchy.id() && object.label.visible &&
          scope.depth(object.member) == hierarchy.top_depth())
        rows.push_back({object.member.node, object.caption, scope.unique_name(object.member)});
    }
    const AttributeId attribute = hierarchy.attributes().front();
    const bool fits = attribute == dimension.definition().key
                          ? dimension.hierarchies().size() == 1 + dimension.model().hierarchies.size()
                          : dimension.data().unknown(attribute) == 1;
    if (!fits) rows.clear();
    return rows;
  }

  /// Returns the column that shows the members.
  ColumnId add_grain(TableId table, const Hierarchy& hierarchy, std::uint32_t depth, model::Label label) {
    const Dimension& dimension = *hierarchy.dimension();
    const AttributeId attribute = hierarchy.attributes().front();
    const bool is_level = hierarchy.origin() == Hierarchy::Origin::ParentChild;
    const star::Attribute& source = dimension.definition().attributes[hierarchy.attributes().back()];
    CubeShape::Grain grain{&hierarchy, depth, {}, calculated_rows(hierarchy)};
    const Node first = defaults_[hierarchy.id()];
    if (is_calculated(first) ? std::ranges::contains(grain.calculated, first, &CubeShape::Calculated::node)
                             : first != kNoNode && !hierarchy.is_all(first) && hierarchy.depth(first) == depth)
      grain.default_member = first;

    const bool is_plain = !is_level && is_named_by_key(source) && grain.calculated.empty() &&
                          dimension.model().attributes[attribute].member_captions.empty();
    const DataType type = is_plain ? source.keys.front().type : DataType::Text;
    const auto number = static_cast<std::uint32_t>(shape_.grains.size());
    const ColumnId shown = add_column(table,
                                      {.part = type == DataType::Text ? Part::Name : Part::Key,
                                       .grain = number,
                                       .attribute = attribute,
                                       .label = std::move(label),
                                       .is_listed = lists(perspective_, hierarchy),
                                       .is_aggregatable = depth > 0},
                                      type);
    std::vector<ColumnId> keys;
    for (std::uint32_t key = 0; key < (is_discretized(source) ? 1 : source.keys.size()); ++key) {
      const DataType own = is_discretized(source) ? DataType::Integer : source.keys[key].type;
      keys.push_back(add_beside(shown, format("Key{}", key), Part::Key, own, key));
    }
    const ColumnId unique_name = add_beside(shown, "UniqueName", Part::UniqueName, DataType::Text);
    if (source.value_column && source.value_column->type != DataType::Null) {
      const ColumnId value = add_beside(shown, "Value", Part::Value, source.value_column->type);
      show_beside(shown, value, keys);
      const ColumnId synonym = add_beside(shown, "MemberValue", Part::Value, source.value_column->type);
      for (const ColumnId id : {value, synonym})
        model().columns[id].is_unique = attribute == dimension.definition().key;
    }
    grain.ordinal = add_beside(shown, "Ordinal", Part::Ordinal, DataType::Integer);
    model().columns[shown].is_unique = is_plain && attribute == dimension.definition().key;
    if (!is_plain) shape_.columns[shown].group_by = grain.calculated.empty() ? keys : std::vector{unique_name};
    const bool is_in_order =
        source.order == (type == DataType::Text ? star::Attribute::Order::Name : star::Attribute::Order::Key);
    if (is_level || !is_in_order || !grain.calculated.empty()) model().columns[shown].sort_by = grain.ordinal;
    shape_.grains.push_back(std::move(grain));
    shape_.tables[table].grains.push_back(number);
    return shown;
  }

  void add_hierarchy(TableId table, const Hierarchy& source, std::vector<ColumnId> levels) {
    model().tables[table].hierarchies.push_back({.name = source.label().name, .levels = std::move(levels)});
    shape_.tables[table].hierarchies.push_back({&source, lists(perspective_, source)});
  }

  void add_levels(TableId table, const Hierarchy& hierarchy) {
    std::vector<ColumnId> levels;
    for (const semantic::Level& level : hierarchy.levels()) {
      if (!level.is_all)
        levels.push_back(add_grain(table, hierarchy, level.depth, {.name = level.label.name, .visible = false}));
    }
    if (!levels.empty()) add_hierarchy(table, hierarchy, std::move(levels));
  }

  /// An attribute with no hierarchy describes the members of the coarsest one that determines it.
  std::optional<ColumnId> add_property(TableId table, const Dimension& dimension, AttributeId attribute) {
    std::optional<std::uint32_t> owner;
    const auto attribute_of = [&](std::uint32_t grain) { return shape_.grains[grain].hierarchy->attributes().front(); };
    for (const std::uint32_t grain : shape_.tables[table].grains) {
      if (dimension.determines(attribute_of(grain), attribute) &&
          (!owner || dimension.determines(attribute_of(*owner), attribute_of(grain))))
        owner = grain;
    }
    const star::Attribute& source = dimension.definition().attributes[attribute];
    const DataType type = is_named_by_key(source) ? source.keys.front().type : DataType::Text;
    if (!owner || type == DataType::Null) return {};
    model::Label label = dimension.model().attributes[attribute].label;
    label.visible = false;
    return add_column(table,
                      {.part = type == DataType::Text ? Part::Name : Part::Key,
                       .grain = *owner,
                       .attribute = attribute,
                       .label = std::move(label),
                       .is_listed = lists(perspective_, *shape_.grains[*owner].hierarchy)},
                      type);
  }

  void add_dimension(const Dimension& dimension) {
    const model::CubeDimension& shown = dimension.model();
    const star::Dimension& definition = dimension.definition();
    const TableId table = add_table(
        {.dimension = &dimension, .label = shown.label, .is_listed = lists_dimension(perspective_, shown.role)});
    model().tables[table].is_date_table = shown.type == "Time";

    std::vector<std::optional<ColumnId>> columns(definition.declared());
    for (std::size_t index = 0; index < columns.size(); ++index) {
      const Hierarchy* own = hierarchy_of(dimension, AttributeId(index));
      if (own == nullptr || own->origin() == Hierarchy::Origin::ParentChild) continue;
      model::Label label = own->label();
      label.visible = label.visible && !(definition.parent_child && AttributeId(index) == definition.key);
      columns[index] = add_grain(table, *own, own->top_depth(), std::move(label));
    }
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (!shown.attributes[index].has_hierarchy) columns[index] = add_property(table, dimension, AttributeId(index));
    }
    for (const Hierarchy* hierarchy : dimension.hierarchies()) {
      if (hierarchy->origin() == Hierarchy::Origin::ParentChild) add_levels(table, *hierarchy);
      const auto has_column = [&](AttributeId level) { return level < columns.size() && columns[level].has_value(); };
      if (hierarchy->origin() != Hierarchy::Origin::User || !std::ranges::all_of(hierarchy->attributes(), has_column))
        continue;
      std::vector<ColumnId> levels;
      for (const AttributeId level : hierarchy->attributes()) levels.push_back(*columns[level]);
      add_hierarchy(table, *hierarchy, std::move(levels));
    }
  }

  void add_relationship(TableId from, const star::Link& link) {
    const Dimension& dimension = prepared_.cube().dimension(link.role);
    const bool is_bridge = link.kind == star::Link::Kind::Bridge;
    const Hierarchy* granularity = hierarchy_of(dimension, is_bridge ? dimension.definition().key : link.granularity);
    const auto grain = std::ranges::find(shape_.grains, granularity, &CubeShape::Grain::hierarchy);
    if (grain == shape_.grains.end()) return;
    const ColumnId key = add_nameless(from, tabular::Column::Kind::Data);
    model().relationships.push_back({.name = format("{} {}", model().tables[from].name, dimension.model().label.name),
                                     .from = key,
                                     .to = grain->ordinal});
  }

  void add_group(const model::MeasureGroup& group) {
    const semantic::Cube& cube = prepared_.cube();
    const TableId table =
        add_table({.group = &group, .label = group.label, .is_listed = lists_group(perspective_, group.fact)});
    for (const star::Link& link : cube.schema().facts[group.fact].links) add_relationship(table, link);
    for (Node node = 0; node < cube.model().measures.size(); ++node) {
      const model::Measure& measure = cube.model().measures[node];
      if (measure.fact != group.fact) continue;
      add_measure(node, measure.label, table, measure.format_string);
      const bool divides = measure.expression || measure.aggregation == model::Aggregation::AverageOfChildren;
      if (!divides) model().measures.back().type = cube.stored(node).type;
    }
  }

  /// The table of that measure group, or else the one named Measures.
  TableId home_named(std::string_view group) {
    for (std::size_t index = 0; index < shape_.tables.size(); ++index) {
      const CubeShape::Table& table = shape_.tables[index];
      if (table.group != nullptr && prepared_.script().same_name(table.label.name, group)) return TableId(index);
    }
    if (!other_measures_) other_measures_ = add_table({.label = {"Measures"}});
    return *other_measures_;
  }

  /// A later one of the same name, such as a session's, takes the place of the earlier.
  void add_measure(Node node, model::Label label, TableId table, std::string format_string) {
    const std::size_t place = model().find_measure(label.name).value_or(tabular::MeasureId(shape_.measures.size()));
    model().measures.resize(std::max(place + 1, model().measures.size()));
    shape_.measures.resize(model().measures.size());
    model().measures[place] = {
        .name = label.name, .table = table, .format_string = std::move(format_string), .is_hidden = !label.visible};
    shape_.measures[place] = {node, std::move(label), lists(perspective_, prepared_.script(), {kMeasures, node})};
  }

  std::optional<tabular::MeasureId> measure_of(Member member) const {
    const auto found = std::ranges::find(shape_.measures, member.node, &CubeShape::Measure::node);
    if (member.hierarchy != kMeasures || found == shape_.measures.end()) return {};
    return tabular::MeasureId(found - shape_.measures.begin());
  }

  /// A hidden measure that reads the cells of another. Nothing if the name is taken.
  std::optional<tabular::MeasureId> add_copy(tabular::MeasureId original, const std::string& name, TableId table) {
    if (!measure_names_.insert(Collation().fold(name)).second) return {};
    tabular::Measure copy = model().measures[original];
    copy.name = name;
    copy.table = table;
    copy.is_hidden = true;
    model().measures.push_back(std::move(copy));
    shape_.measures.push_back({shape_.measures[original].node, {.name = name, .visible = false}});
    return tabular::MeasureId(shape_.measures.size() - 1);
  }

  /// The names are those of Analysis Services, which saved reports hold.
  void add_kpi(const ScriptKpi& source) {
    const std::optional<tabular::MeasureId> value = measure_of(source.members[0]);
    if (!value) return;
    const std::string& name = source.definition.label.name;
    const std::string& group = source.definition.measure_group;
    const TableId home = group.empty() ? model().measures[*value].table : home_named(group);
    const auto part = [&](Member member, std::string_view suffix) {
      const std::optional<tabular::MeasureId> found = measure_of(member);
      if (!found || model().measures[*found].table == home) return found;
      const std::string own_name = format("{} {}", name, suffix);
      if (model().measures[*found].name != own_name) return add_copy(*found, own_name, home);
      model().measures[*found].table = home;
      return found;
    };
    shape_.kpis.push_back({source.definition, lists_kpi(perspective_, name),
                           add_copy(*value, format("___{} Value", name), home), part(source.members[1], "Goal"),
                           part(source.members[2], "Status"), part(source.members[3], "Trend")});
  }

  void add_companions(tabular::MeasureId measure) {
    const auto add = [&](std::string_view suffix, CubeShape::Measure::Part part) {
      const tabular::Measure& original = model().measures[measure];
      const auto added = add_copy(measure, format("{}.{}", original.name, suffix), original.table);
      if (!added) return added;
      model().measures.back().type = DataType::Text;
      model().measures.back().format_string.clear();
      shape_.measures.back().part = part;
      return added;
    };
    const auto format_string = add("FormatString", CubeShape::Measure::Part::FormatString);
    const auto culture = add("ApplyCulture", CubeShape::Measure::Part::Culture);
    shape_.measures[measure].format_string = format_string;
    shape_.measures[measure].culture = culture;
  }

  const PreparedCube& prepared_;
  const model::Perspective* perspective_;
  std::vector<Node> defaults_;
  CubeShape shape_;
  std::optional<TableId> other_measures_;
  std::unordered_set<std::string> measure_names_;  ///< Folded. Filled once the cube's own are all there.
};

}  // namespace

CubeShape tabular_shape(const PreparedCube& cube, const model::Perspective* perspective, const Job& job) {
  return Builder(cube, perspective, job).build();
}

}  // namespace ck::mdx
