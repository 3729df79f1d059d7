// A tabular model as entities.

#include <algorithm>
#include <map>

#include "base/text.h"
#include "engine/csdl/describe.h"
#include "model/tabular/presentation.h"

namespace ck::engine::csdl {
namespace {

using tmsl::Object;

/// `distinctCount` as `DistinctCount`. Empty for the default.
std::string choice(const Object& object, std::string_view property) {
  const std::string_view text = object.text(property);
  return text == "default" ? "" : ascii_upper(text.substr(0, 1)) + std::string(text.substr(1));
}

std::pair<std::string_view, std::string> lineage(const Object& object) {
  return {"LineageTag", std::string(object.text("lineageTag"))};
}

std::string flag(const Object& object, std::string_view property) { return object.flag(property) ? "true" : ""; }

/// Only those that Power BI reads, for field parameters. Others may hold anything, and are for administrators.
std::vector<ExtendedProperty> extended(const Object& column) {
  const Object* found = column.find("extendedProperties", "ParameterMetadata");
  if (found == nullptr) return {};
  return {{std::string(found->name()), found->text("type") == "json", std::string(found->text("value"))}};
}

class Describer {
 public:
  Describer(const tabular::Model& model, const Object& database, const Object* perspective)
      : model_(model),
        definition_(tmsl::model_of(database)),
        labels_(database),
        selection_(perspective),
        schema_{.label = labels_.of(perspective != nullptr ? *perspective : definition_),
                .locale = model.locale,
                .collation = model.collation} {
    for (const tabular::Measure& measure : model.measures) {
      if (!measure.name.empty()) measures_[measure.table].push_back(&measure);
    }
  }

  Schema run() && {
    for (std::size_t table = 0; table < model_.tables.size(); ++table) {
      if (!model_.tables[table].name.empty()) add_table(tabular::TableId(table));
    }
    for (const tabular::Relationship& relationship : model_.relationships) add_relationship(relationship);
    schema_.capabilities = {
        {"DiscourageCompositeModels", definition_.flag("discourageCompositeModels") ? "1" : ""},
        {"QueryAggregateUsage", definition_.flag("discourageImplicitMeasures") ? "Discourage" : ""}};
    add_capabilities(schema_);
    return std::move(schema_);
  }

 private:
  void add_table(tabular::TableId id) {
    const tabular::Table& table = model_.tables[id];
    const Object& defined = definition_.children("tables")[id];
    Entity& entity = schema_.entities.emplace_back();
    entity.label = labels_.of(table.name, table.is_hidden || !selection_.has(table.name), &defined);
    entity.contents = table.is_date_table ? "Time" : defined.text("dataCategory");
    entity.settings = {{"Private", flag(defined, "isPrivate")},
                       {"ShowAsVariationsOnly", flag(defined, "showAsVariationsOnly")},
                       lineage(defined)};
    if (const std::string& name = model_.columns[table.row_number].name; !name.empty()) entity.row_number = name;

    std::multimap<std::int64_t, std::string> details;
    for (const tabular::ColumnId place : table.columns) {
      const tabular::Column& column = model_.columns[place];
      if (column.formula.flaw) continue;
      const Object* found = defined.find("columns", column.name);
      const Object& own = found != nullptr ? *found : plain_column_;
      entity.properties.push_back(describe_column(column, own));
      if (column.is_key) entity.key = {column.name};
      if (own.flag("isDefaultLabel")) entity.display_key = {column.name};
      if (own.flag("isDefaultImage")) entity.default_image = {column.name};
      if (const std::int64_t position = own.integer("tableDetailPosition"); position >= 0)
        details.emplace(position, column.name);
    }
    for (const auto& [position, name] : details) entity.default_details.push_back(name);
    for (const tabular::Measure* measure : measures_[id]) {
      if (!measure->flaw) add_measure(*measure, defined.find("measures", measure->name), entity);
    }
    for (const Object& hierarchy : defined.children("hierarchies")) add_hierarchy(hierarchy, entity);
  }

  Property describe_column(const tabular::Column& column, const Object& defined) const {
    const bool is_listed = selection_.has(model_.tables[column.table].name, "columns", column.name);
    Property property{.label = labels_.of(column.name, column.is_hidden || !is_listed, &defined),
                      .type = column.type,
                      .is_nullable = column.is_nullable,
                      .settings = {{"Alignment", choice(defined, "alignment")},
                                   {"FormatString", column.format_string},
                                   {"Contents", std::string(defined.text("dataCategory"))},
                                   {"DefaultAggregateFunction", choice(defined, "summarizeBy")},
                                   {"GroupingBehavior", defined.flag("keepUniqueRows") ? "GroupOnEntityKey" : ""},
                                   lineage(defined)},
                      .extended = extended(defined)};
    if (column.sort_by) property.order_by = {model_.columns[*column.sort_by].name};
    if (const Object* related = defined.child("relatedColumnDetails")) {
      for (const Object& other : related->children("groupByColumns")) property.group_by.emplace_back(other.name());
    }
    for (const Object& variation : defined.children("variations")) {
      const Object* way = definition_.find("relationships", variation.text("relationship"));
      if (way == nullptr) continue;
      property.variations.push_back({std::string(variation.name()), variation.flag("isDefault"),
                                     std::string(way->name()),
                                     std::string(variation.text("defaultHierarchy.hierarchy")),
                                     std::string(variation.text("defaultColumn.column"))});
    }
    return property;
  }

  /// `defined` is null for a part of a KPI.
  void add_measure(const tabular::Measure& measure, const Object* defined, Entity& entity) const {
    const bool is_listed = selection_.has(entity.label.name, "measures", measure.name);
    Property property{.label = labels_.of(measure.name, measure.is_hidden || !is_listed, defined),
                      .type = measure.type,
                      .is_measure = true,
                      .settings = {{"FormatString", measure.format_string}}};
    if (has_items_ && measure.type != DataType::Null) property.settings.emplace_back("ActualType", "Any");
    if (defined != nullptr) {
      property.settings.emplace_back("Contents", defined->text("dataCategory"));
      property.settings.push_back(lineage(*defined));
    }
    const auto part = [&](std::string_view name) { return tabular::companion_name(measure.name, name); };
    if (const Object* kpi = defined != nullptr ? defined->child("kpi") : nullptr) {
      property.kpi = {labels_.of_kpi(*defined),
                      part("Goal"),
                      part("Status"),
                      part("Trend"),
                      std::string(kpi->text("statusGraphic")),
                      std::string(kpi->text("trendGraphic"))};
    }
    const std::string companion = part("FormatString");
    const bool varies = (items_set_formats_ || !measure.format_expression.empty()) && !model_.find_measure(companion);
    if (varies) property.format_by = companion;
    entity.properties.push_back(std::move(property));
    if (varies)
      entity.properties.push_back(
          {.label = labels_.of(companion, true, nullptr), .type = DataType::Text, .is_measure = true});
  }

  void add_hierarchy(const Object& defined, Entity& entity) const {
    Hierarchy& hierarchy = entity.hierarchies.emplace_back(labels_.of(defined), Settings{lineage(defined)});
    hierarchy.label.visible &= selection_.has(entity.label.name, "hierarchies", defined.name());
    for (const Object* level : tabular::levels_in_order(defined)) {
      const bool hides_blanks = !hierarchy.levels.empty() && defined.text("hideMembers") == "hideBlankMembers";
      hierarchy.levels.push_back(
          {labels_.of(*level), std::string(level->text("column")), {lineage(*level)}, hides_blanks ? "NoName" : ""});
    }
  }

  void add_relationship(const tabular::Relationship& relationship) {
    using Kind = tabular::Relationship::Kind;
    const auto end = [&](tabular::ColumnId column, bool is_many) {
      return Association::End{model_.table_of(column).name, model_.columns[column].name, is_many};
    };
    schema_.associations.push_back({relationship.name, end(relationship.from, relationship.kind != Kind::OneToOne),
                                    end(relationship.to, relationship.kind == Kind::ManyToMany), relationship.is_active,
                                    relationship.filters_both_ways});
  }

  const tabular::Model& model_;
  const Object& definition_;
  tabular::Labels labels_;
  tabular::Selection selection_;
  Schema schema_;
  std::vector<std::vector<const tabular::Measure*>> measures_{model_.tables.size()};  ///< By table.
  Object plain_column_{tmsl::Type::Column};
  bool items_set_formats_ = tabular::items_set_formats(model_);
  /// A calculation item can give a measure any type.
  bool has_items_ = std::ranges::any_of(model_.tables, [](const auto& table) { return !!table.calculation_group; });
};

}  // namespace

Schema describe(const tabular::Model& shown, const Object& database, const Object* perspective) {
  return Describer(shown, database, perspective).run();
}

}  // namespace ck::engine::csdl
