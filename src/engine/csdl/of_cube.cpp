// A cube's tabular shape as entities.

#include "engine/csdl/describe.h"
#include "model/tabular/presentation.h"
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
  Describer(const CubeShape& shape, int locale) : shape_(shape), model_(shape.model), locale_(locale) {}

  Schema run(const model::Label& label) const {
    Schema schema{.label = label, .locale = model_.locale, .collation = model_.collation};
    for (std::size_t table = 0; table < model_.tables.size(); ++table) schema.entities.push_back(entity(table));
    for (std::size_t measure = 0; measure < model_.measures.size(); ++measure)
      add_measure(measure, schema.entities[model_.measures[measure].table]);
    for (const CubeShape::Kpi& kpi : shape_.kpis) add_kpi(kpi, schema);
    for (const tabular::Relationship& relationship : model_.relationships) {
      schema.associations.push_back({relationship.name,
                                     {model_.table_of(relationship.from).name, "", true},
                                     {model_.table_of(relationship.to).name, model_.columns[relationship.to].name}});
    }
    schema.capabilities = {{"DiscourageCompositeModels", "1"},
                           {"QueryAggregateUsage", "Discourage"},
                           {"CrossFilteringWithinTable", "Never"},
                           {"GroupByValidation", "Enforced"}};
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
    if (source.label.visible)
      result.settings.emplace_back("Contents", contents_of(dimension.model().attributes[source.attribute].type));
    const semantic::Node first = shape_.grains[source.grain].default_member;
    if (first != semantic::kNoNode) result.default_value = to_text(shape_.value(id, first, locale_));
    return result;
  }

  /// Formats can differ from cell to cell, so each measure has a companion that gives them.
  void add_measure(std::size_t id, Entity& home) const {
    const tabular::Measure& measure = model_.measures[id];
    const CubeShape::Measure& source = shape_.measures[id];
    const std::string companion = tabular::companion_name(measure.name, "FormatString");
    const bool is_free = !model_.find_measure(companion);
    home.properties.push_back({.label = label_of(source.label, measure.name, source.is_listed),
                               .type = measure.type,
                               .is_measure = true,
                               .settings = {{"FormatString", measure.format_string},
                                            {"ActualType", measure.type == DataType::Null ? "" : "Any"}},
                               .format_by = is_free ? companion : ""});
    if (is_free)
      home.properties.push_back(
          {.label = {.name = companion, .visible = false}, .type = DataType::Text, .is_measure = true});
  }

  /// It goes with the measure that is its value, and its other parts must be in the same entity.
  void add_kpi(const CubeShape::Kpi& kpi, Schema& schema) const {
    if (!kpi.value || !kpi.is_listed) return;
    const auto name_of = [&](std::optional<tabular::MeasureId> part) {
      return part ? model_.measures[*part].name : "";
    };
    for (Property& value : schema.entities[model_.measures[*kpi.value].table].properties) {
      if (!value.is_measure || value.label.name != name_of(kpi.value) || value.kpi) continue;
      value.label.visible = true;
      value.kpi = {kpi.definition.label,          name_of(kpi.goal),           name_of(kpi.status), name_of(kpi.trend),
                   kpi.definition.status_graphic, kpi.definition.trend_graphic};
    }
  }

  const CubeShape& shape_;
  const tabular::Model& model_;
  int locale_;
};

}  // namespace

Schema describe(const CubeShape& shape, const model::Label& label, int locale) {
  return Describer(shape, locale).run(label);
}

}  // namespace ck::engine::csdl
