// A cube's tabular shape as entities.

#include <algorithm>

#include "engine/csdl/describe.h"
#include "semantic/tabular/cube_shape.h"

namespace ck::engine::csdl {
namespace {

using semantic::CubeShape;

/// Under the name that DAX knows, which has a number if the cube has its own twice.
model::Label label_of(model::Label label, const std::string& name, bool is_listed) {
  label.name = name;
  label.visible &= is_listed;
  return label;
}

std::string contents_of(const std::string& type) { return type == "Regular" ? "" : type; }

class Describer {
 public:
  Describer(const CubeShape& shape, int locale)
      : shape_(shape), model_(shape.model), locale_(locale), shown_(shape.grains.size()) {
    for (std::size_t column = 0; column < shape.columns.size(); ++column) {
      const std::uint32_t grain = shape.columns[column].grain;
      if (grain != CubeShape::kNoGrain && !shown_[grain]) shown_[grain] = tabular::ColumnId(column);
    }
  }

  Schema run(const model::Label& label) const {
    Schema schema{.label = label, .locale = model_.locale, .collation = model_.collation};
    for (std::size_t table = 0; table < model_.tables.size(); ++table) schema.entities.push_back(entity(table));
    std::vector<Property> measures;
    measures.reserve(model_.measures.size());
    for (std::size_t id = 0; id < model_.measures.size(); ++id) measures.push_back(measure(id));
    for (const CubeShape::Kpi& kpi : shape_.kpis) {
      if (kpi.value) add_kpi(kpi, measures[*kpi.value]);
    }
    for (std::size_t id = 0; id < measures.size(); ++id)
      schema.entities[model_.measures[id].table].properties.push_back(std::move(measures[id]));
    const auto is_visible = [](const Property& property) { return property.label.visible; };
    for (std::size_t table = 0; table < model_.tables.size(); ++table) {
      Entity& home = schema.entities[table];
      if (shape_.tables[table].dimension == nullptr)
        home.label.visible &= std::ranges::any_of(home.properties, is_visible);
    }
    for (const tabular::Relationship& relationship : model_.relationships) {
      schema.associations.push_back({relationship.name,
                                     {model_.table_of(relationship.from).name, "", true},
                                     {model_.table_of(relationship.to).name, model_.columns[relationship.to].name}});
    }
    schema.capabilities = {{"DiscourageCompositeModels", "1"},
                           {"CrossFilteringWithinTable", "Always"},
                           {"GroupByValidation", "Enforced"},
                           {"QueryAggregateUsage", "Discourage"},
                           {"FiveStateKPIRange", "1"}};
    add_capabilities(schema);
    return schema;
  }

 private:
  Entity entity(std::size_t id) const {
    const tabular::Table& table = model_.tables[id];
    const CubeShape::Table& source = shape_.tables[id];
    Entity result{.label = label_of(source.label, table.name, source.is_listed)};
    if (source.dimension == nullptr) return result;
    result.contents = contents_of(source.dimension->model().type);
    for (const tabular::ColumnId column : table.columns) {
      result.properties.push_back(property(column, *source.dimension));
      const CubeShape::Column& own = shape_.columns[column];
      if (own.part == CubeShape::Column::Part::Ordinal && own.attribute == source.dimension->definition().key)
        result.key = {model_.columns[column].name};
    }
    for (std::size_t index = 0; index < table.hierarchies.size(); ++index) {
      const auto& [hierarchy, is_listed] = source.hierarchies[index];
      Hierarchy& shown =
          result.hierarchies.emplace_back(label_of(hierarchy->label(), table.hierarchies[index].name, is_listed));
      for (const semantic::Level& level : hierarchy->levels()) {
        if (level.is_all) continue;
        shown.levels.push_back(
            {level.label, model_.columns[table.hierarchies[index].levels[shown.levels.size()]].name});
      }
    }
    return result;
  }

  Property property(tabular::ColumnId id, const semantic::Dimension& dimension) const {
    const tabular::Column& column = model_.columns[id];
    const CubeShape::Column& source = shape_.columns[id];
    Property result{.label = label_of(source.label, column.name, source.is_listed),
                    .type = column.type,
                    .settings = {{"DefaultAggregateFunction", "None"},
                                 {"AggregateBehavior", source.is_aggregatable ? "" : "DiscourageAcrossGroups"}}};
    for (const tabular::ColumnId key : source.group_by) result.group_by.push_back(model_.columns[key].name);
    if (column.sort_by) result.order_by = {model_.columns[*column.sort_by].name};
    const bool shows_members = id == shown_[source.grain];
    if (shows_members) result.related_to = related_to(source, shape_.tables[column.table]);
    if (shows_members && shape_.grains[source.grain].hierarchy->origin() == semantic::Hierarchy::Origin::ParentChild)
      result.filter_nulls_by = result.group_by;
    if (shows_members || source.label.visible)
      result.settings.emplace_back("Contents", contents_of(dimension.model().attributes[source.attribute].type));
    const semantic::Node first = shape_.grains[source.grain].default_member;
    if (first != semantic::kNoNode) result.default_value = to_text(shape_.value(id, first, locale_));
    return result;
  }

  /// The columns that show the members which this one's members determine.
  Names related_to(const CubeShape::Column& source, const CubeShape::Table& table) const {
    const semantic::Hierarchy& own = *shape_.grains[source.grain].hierarchy;
    const auto& relationships = table.dimension->definition().attributes[source.attribute].relationships;
    Names related;
    for (const std::uint32_t grain : table.grains) {
      const semantic::Hierarchy& other = *shape_.grains[grain].hierarchy;
      if (&other == &own
              ? grain + 1 == source.grain
              : std::ranges::contains(relationships, other.attributes().front(), &star::Attribute::Relationship::to))
        related.push_back(model_.columns[*shown_[grain]].name);
    }
    return related;
  }

  std::string name_of(std::optional<tabular::MeasureId> id) const { return id ? model_.measures[*id].name : ""; }

  Property measure(std::size_t id) const {
    const tabular::Measure& own = model_.measures[id];
    const CubeShape::Measure& source = shape_.measures[id];
    const bool may_vary = own.type != DataType::Null && source.part == CubeShape::Measure::Part::Value;
    return {.label = label_of(source.label, own.name, source.is_listed),
            .type = own.type,
            .is_measure = true,
            .settings = {{"FormatString", own.format_string}, {"ActualType", may_vary ? "Any" : ""}},
            .format_by = name_of(source.format_string),
            .culture_by = name_of(source.culture)};
  }

  /// The measure that is its value stands for it in the field list.
  void add_kpi(const CubeShape::Kpi& kpi, Property& value) const {
    value.captioned_as = kpi.definition.label;
    value.label = label_of(kpi.definition.label, value.label.name, kpi.is_listed);
    value.kpi = {kpi.definition.label,          name_of(kpi.goal),           name_of(kpi.status), name_of(kpi.trend),
                 kpi.definition.status_graphic, kpi.definition.trend_graphic};
  }

  const CubeShape& shape_;
  const tabular::Model& model_;
  int locale_;
  std::vector<std::optional<tabular::ColumnId>> shown_;  ///< By grain: its first column, which shows its members.
};

}  // namespace

Schema describe(const CubeShape& shape, const model::Label& label, int locale) {
  return Describer(shape, locale).run(label);
}

}  // namespace ck::engine::csdl
