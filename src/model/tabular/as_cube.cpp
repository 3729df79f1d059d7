#include "model/tabular/as_cube.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/text.h"
#include "model/kpi.h"
#include "model/perspective.h"
#include "model/tabular/presentation.h"

namespace ck::tabular {
namespace {

using star::AttributeId;
using tmsl::Object;

std::string bracketed(std::string_view name) { return quote(name, '[', ']'); }
std::string measure_reference(std::string_view name) { return "[Measures]." + bracketed(name); }

class Builder {
 public:
  Builder(const Model& model, const Object& database) : model_(model), database_(database) {
    cube_.id = model.name;
    cube_.label = labels_.of(tmsl::model_of(database));
    cube_.collation = schema_.collation = model.collation;
    for (const Measure& measure : model.measures) taken_.insert(tmsl::fold_name(measure.name));
  }

  AsCube build() && {
    for (std::size_t t = 0; t < tables_.size(); ++t) {
      if (!model_.tables[t].name.empty()) add_dimension(model_.tables[t], tables_[t]);
      for (const Object& measure : tables_[t].children("measures")) definitions_[measure.name()] = &measure;
    }
    for (const Measure& measure : model_.measures) {
      if (!measure.name.empty()) add_measure(measure);
    }
    add_formats();
    for (const model::CubeDimension& dimension : cube_.dimensions) add_measure_group(dimension.label);
    add_default();
    if (!kpis_.empty()) cube_.kpis = std::make_shared<const std::vector<model::Kpi>>(std::move(kpis_));
    std::vector<model::Perspective> perspectives;
    for (const Object& one : tmsl::model_of(database_).children("perspectives")) perspectives.push_back(part_of(one));
    if (!perspectives.empty())
      cube_.perspectives = std::make_shared<const std::vector<model::Perspective>>(std::move(perspectives));
    return std::move(result_);
  }

 private:
  void add_dimension(const Table& table, const Object& definition) {
    const star::RoleId role(schema_.roles.size());
    schema_.roles.push_back({table.name, table.name, star::DimensionId(schema_.dimensions.size())});
    star::Dimension& stored = schema_.dimensions.emplace_back(table.name, table.name);
    model::CubeDimension& shown =
        cube_.dimensions.emplace_back(labels_.of(definition), role, table.is_date_table ? "Time" : "Regular");
    const std::vector<ColumnId>& columns = table.columns;
    const auto attribute_of = [&](ColumnId id) {
      return AttributeId(std::ranges::find(columns, id) - columns.begin());
    };

    star::Attribute key{.name = "RowNumber", .keys = {{.type = DataType::Integer}}};
    for (const ColumnId id : columns) {
      const Column& column = model_.columns[id];
      const Object* defined = definition.find("columns", column.name);
      const bool is_available =
          column.type != DataType::Null && (defined == nullptr || defined->flag("isAvailableInMdx"));
      shown.attributes.push_back({labels_.of(column.name, column.is_hidden, defined), is_available});
      star::Attribute& attribute = stored.attributes.emplace_back(column.name, column.name);
      attribute.keys.push_back({.type = column.type, .collation = model_.collation});
      attribute.order = star::Attribute::Order::Key;
      // The order of a column that roles hide would tell of its values.
      if (column.sort_by && std::ranges::contains(columns, *column.sort_by)) {
        attribute.order = star::Attribute::Order::RelatedKey;
        attribute.order_by = attribute_of(*column.sort_by);
      }
      key.relationships.push_back({attribute_of(id)});
    }
    stored.key = AttributeId(columns.size());
    shown.attributes.push_back({labels_.of(key.name, true, nullptr), false});
    stored.attributes.push_back(std::move(key));
    result_.columns.emplace_back(columns).push_back(table.row_number);

    for (const Hierarchy& hierarchy : table.hierarchies) {
      if (!std::ranges::all_of(hierarchy.levels, [&](ColumnId id) { return std::ranges::contains(columns, id); }))
        continue;
      const Object& defined = *definition.find("hierarchies", hierarchy.name);
      model::Hierarchy& user = shown.hierarchies.emplace_back(labels_.of(defined));
      for (const Object* level : levels_in_order(defined)) {
        const bool hides_blanks = !user.levels.empty() && defined.text("hideMembers") == "hideBlankMembers";
        user.levels.push_back(
            {labels_.of(*level), attribute_of(hierarchy.levels[user.levels.size()]), hides_blanks ? "NoName" : ""});
      }
    }
  }

  model::Measure& add(model::Label label, std::optional<TableId> table, std::string formula, DataType type) {
    const star::FactId fact(schema_.facts.size());
    schema_.facts.push_back(
        {.name = table ? model_.tables[*table].name : "",
         .measures = {{.name = label.name, .function = star::Measure::Function::DistinctCount, .type = type}}});
    result_.formulas.push_back({std::move(formula), table});
    return cube_.measures.emplace_back(std::move(label), fact, star::MeasureId(0));
  }

  /// Its name gives way to a measure of the model.
  model::Measure& add_hidden(std::string name, std::optional<TableId> table, std::string formula, DataType type) {
    while (!taken_.insert(tmsl::fold_name(name)).second) name += '_';
    return add(labels_.of(name, true, nullptr), table, std::move(formula), type);
  }

  void add_measure(const Measure& measure) {
    const Object* defined = definitions_[measure.name];
    const model::Label label = labels_.of(measure.name, measure.is_hidden, defined);
    add(label, measure.table, bracketed(measure.name), measure.type).format_string = measure.format_string;
    result_.formulas.back().measure = MeasureId(&measure - model_.measures.data());
    if (defined == nullptr) return;

    const Object* kpi = defined->child("kpi");
    if (kpi == nullptr) return;
    const auto part = [&](std::string_view suffix) {
      const std::string name = companion_name(measure.name, suffix);
      return model_.find_measure(name) ? measure_reference(name) : "";
    };
    kpis_.push_back({.label = labels_.of_kpi(*defined),
                     .measure_group = model_.tables[measure.table].name,
                     .value = measure_reference(measure.name),
                     .goal = part("Goal"),
                     .status = part("Status"),
                     .trend = part("Trend"),
                     .status_graphic = std::string(kpi->text("statusGraphic")),
                     .trend_graphic = std::string(kpi->text("trendGraphic"))});
  }

  /// A format that varies by cell is the value of the companion that DAX has for each measure.
  void add_formats() {
    const bool all_vary = items_set_formats(model_);
    for (std::size_t place = 0; const Measure& measure : model_.measures) {
      if (measure.name.empty()) continue;
      const std::size_t own = place++;
      if (!all_vary && measure.format_expression.empty()) continue;
      const std::string name = companion_name(measure.name, "FormatString");
      const std::string reference =
          measure_reference(add_hidden(name, measure.table, bracketed(name), DataType::Text).label.name);
      cube_.measures[own].cell_properties.emplace_back("FORMAT_STRING", reference);
    }
  }

  void add_measure_group(const model::Label& table) {
    const std::string rows = ck::format("COUNTROWS({})", quote(table.name, '\'', '\''));
    cube_.measure_groups.push_back(
        {table, add_hidden("_Count " + table.name, model_.find_table(table.name), rows, DataType::Integer).fact});
  }

  void add_default() {
    const std::string placeholder =
        add_hidden(std::string(placeholder_measure(database_)), {}, "1", DataType::Integer).label.name;
    const auto stated = model_.find_measure(tmsl::model_of(database_).text("defaultMeasure.measure"));
    cube_.default_measure = measure_reference(stated ? model_.measures[*stated].name : placeholder);
  }

  model::Perspective part_of(const Object& definition) const {
    const Selection selection(&definition);
    model::Perspective perspective{labels_.of(definition)};
    for (std::size_t i = 0; i < cube_.dimensions.size(); ++i) {
      const model::CubeDimension& dimension = cube_.dimensions[i];
      const std::string& table = dimension.label.name;
      if (!selection.has(table)) continue;
      perspective.measure_groups.push_back(cube_.measure_groups[i].fact);
      std::vector<std::string>& names = perspective.dimensions.emplace_back(dimension.role).hierarchies;
      for (const model::Attribute& attribute : dimension.attributes) {
        if (selection.has(table, "columns", attribute.label.name)) names.push_back(attribute.label.name);
      }
      for (const model::Hierarchy& hierarchy : dimension.hierarchies) {
        if (selection.has(table, "hierarchies", hierarchy.label.name)) names.push_back(hierarchy.label.name);
      }
    }
    for (const Measure& measure : model_.measures) {
      if (measure.name.empty() || !selection.has(model_.tables[measure.table].name, "measures", measure.name)) continue;
      perspective.kpis.push_back(measure.name);
      perspective.measures.push_back(measure.name);
      for (const char* part : {"Goal", "Status", "Trend"})
        perspective.measures.push_back(companion_name(measure.name, part));
    }
    perspective.measures.push_back(cube_.measures.back().label.name);  // The placeholder.
    return perspective;
  }

  const Model& model_;
  const Object& database_;
  std::span<const Object> tables_ = tmsl::model_of(database_).children("tables");
  Labels labels_{database_};
  AsCube result_;
  model::Cube& cube_ = result_.cube;
  star::Schema& schema_ = result_.schema;
  std::unordered_map<std::string_view, const Object*> definitions_;  ///< Of measures.
  std::unordered_set<std::string> taken_;                            ///< The folded names of measures.
  std::vector<model::Kpi> kpis_;
};

}  // namespace

AsCube as_cube(const Model& shown, const Object& database) { return Builder(shown, database).build(); }

std::string_view placeholder_measure(const Object& database) {
  return database.has("asslId") ? "__No measures defined" : "__Default measure";
}

}  // namespace ck::tabular
