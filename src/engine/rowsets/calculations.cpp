// The rowsets of what queries compute with: measures, named sets and keywords.

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "engine/rowsets/cubes.h"
#include "engine/rowsets/models.h"
#include "engine/views.h"
#include "mdx/perspective.h"
#include "mdx/prepared_cube.h"
#include "mdx/reference.h"
#include "model/tabular/as_cube.h"
#include "model/tabular/presentation.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;

constexpr Field kMeasureColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"MEASURE_NAME"},
    {"MEASURE_UNIQUE_NAME"},
    {"MEASURE_CAPTION"},
    {"MEASURE_GUID", Uuid},
    {"MEASURE_AGGREGATOR", Int},
    {"DATA_TYPE", UnsignedShort},
    {"NUMERIC_PRECISION", UnsignedShort},
    {"NUMERIC_SCALE", Short},
    {"MEASURE_UNITS"},
    {"DESCRIPTION"},
    {"EXPRESSION"},
    {"MEASURE_IS_VISIBLE", Boolean},
    {"LEVELS_LIST"},
    {"MEASURE_NAME_SQL_COLUMN_NAME"},
    {"MEASURE_UNQUALIFIED_CAPTION"},
    {"MEASUREGROUP_NAME"},
    {"MEASURE_DISPLAY_FOLDER"},
    {"DEFAULT_FORMAT_STRING"},
};
constexpr Restriction kMeasureRestrictions[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"MEASURE_NAME"},
    {"MEASURE_UNIQUE_NAME"},
    {"MEASUREGROUP_NAME"},
    kCubeSource,
    visibility("MEASURE_VISIBILITY", "MEASURE_IS_VISIBLE"),
};

constexpr NamedNumber kAggregators[] = {
    {"Sum", 1},
    {"Count", 2},
    {"Min", 3},
    {"Max", 4},
    {"DistinctCount", 8},
    {"None", 9},
    {"AverageOfChildren", 10},
    {"FirstChild", 11},
    {"LastChild", 12},
    {"FirstNonEmpty", 13},
    {"LastNonEmpty", 14},
    {"ByAccount", 15},
};
constexpr int kCalculated = 127;

int precision(DataType type) {
  if (type == DataType::Integer || type == DataType::Decimal) return 19;
  return type == DataType::Double ? 16 : UINT16_MAX;
}

model::Translation texts(const Answer& answer, const mdx::ScriptObject& object) {
  model::Label label = object.label;
  label.name = object.caption;
  return rowsets::texts(answer, label);
}

void add_measure(Answer& answer, const mdx::ScriptObject& measure, const Value& unique_name, int aggregator,
                 DataType type) {
  const model::Translation shown = texts(answer, measure);
  answer.add({{"MEASURE_NAME", measure.label.name},
              {"MEASURE_UNIQUE_NAME", unique_name},
              {"MEASURE_CAPTION", shown.caption},
              {"MEASURE_AGGREGATOR", aggregator},
              {"DATA_TYPE", ole_db_type(type)},
              {"NUMERIC_PRECISION", precision(type)},
              {"NUMERIC_SCALE", type == DataType::Decimal ? ck::Decimal::kCurrencyScale : -1},
              {"DESCRIPTION", shown.description},
              {"EXPRESSION", optional_text(measure.expression)},
              {"MEASURE_IS_VISIBLE", measure.label.visible},
              {"MEASURE_NAME_SQL_COLUMN_NAME", measure.label.name},
              {"MEASURE_UNQUALIFIED_CAPTION", shown.caption},
              {"MEASUREGROUP_NAME", optional_text(measure.measure_group)},
              {"MEASURE_DISPLAY_FOLDER", shown.display_folder},
              {"DEFAULT_FORMAT_STRING", optional_text(measure.format_string)}});
}

void add_model_measures(Answer& answer, const DatabaseState& database) {
  constexpr int kUnknownAggregator = 0;
  const VisibleModel visible = visible_model(answer.server(), database);
  const tabular::Model& model = *visible.model;
  const tmsl::Object tree = tree_of(database);
  std::unordered_map<std::string_view, const tmsl::Object*> definitions;
  for (const tmsl::Object& table : tmsl::model_of(tree).children("tables")) {
    for (const tmsl::Object& measure : table.children("measures")) definitions[measure.name()] = &measure;
  }
  const tabular::Labels labels(tree);
  for (const tabular::Measure& measure : model.measures) {
    if (!answer.allows("MEASURE_NAME", measure.name) || !lists_measure(answer, measure)) continue;
    const mdx::ScriptObject shown{.label = labels.of(measure.name, measure.is_hidden, definitions[measure.name]),
                                  .caption = measure.name,
                                  .expression = visible.is_restricted ? "" : measure.expression,
                                  .measure_group = model.tables[measure.table].name,
                                  .format_string = measure.format_string};
    add_measure(answer, shown, measure_unique_name(measure.name), kUnknownAggregator, measure.type);
  }
  const std::string placeholder(tabular::placeholder_measure(tree));
  add_measure(answer, {{placeholder, "", "", false}, placeholder, "1"}, measure_unique_name(placeholder), kCalculated,
              DataType::Null);
}

void list_measures(Answer& answer) {
  for_each_model(answer, [&](const DatabaseState& database) { add_model_measures(answer, database); });
  for_each_prepared_cube(answer, [&](const mdx::PreparedCube& cube) {
    const auto unique_name = [&](const mdx::ScriptObject& one) {
      return cube.property(one.member, "MEMBER_UNIQUE_NAME");
    };
    const std::vector<model::Measure>& measures = cube.cube().model().measures;
    for (mdx::Node node = 0; node < measures.size(); ++node) {
      if (!mdx::lists(answer.perspective(), cube.script(), {mdx::kMeasures, node})) continue;
      const model::Measure& measure = measures[node];
      const mdx::ScriptObject shown{.label = measure.label,
                                    .caption = measure.label.name,
                                    .measure_group = cube.cube().schema().facts[measure.fact].name,
                                    .member = {mdx::kMeasures, node},
                                    .format_string = measure.format_string};
      add_measure(answer, shown, unique_name(shown), number_of(kAggregators, measure.aggregate_function, 0),
                  cube.cube().stored(node).type);
    }
    for (const mdx::ScriptObject& object : cube.calculated_members()) {
      if (object.member.hierarchy == mdx::kMeasures && mdx::lists(answer.perspective(), cube.script(), object.member))
        add_measure(answer, object, unique_name(object), kCalculated, DataType::Null);
    }
  });
}

constexpr Field kSetColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"SET_NAME"},
    {"SCOPE", Int},
    {"DESCRIPTION"},
    {"EXPRESSION"},
    {"DIMENSIONS"},
    {"SET_CAPTION"},
    {"SET_DISPLAY_FOLDER"},
    {"SET_EVALUATION_CONTEXT", Int},
};
constexpr Restriction kSetRestrictions[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"SET_NAME"},
    {"SCOPE", Int, AnyBit},
    {.name = "HIERARCHY_UNIQUE_NAME", .column = "DIMENSIONS"},
    kCubeSource,
    {"SET_EVALUATION_CONTEXT", Int, AnyBit},
};

void list_sets(Answer& answer) {
  constexpr int kStatic = 1;
  constexpr int kDynamic = 2;
  for_each_model(answer, [&](const DatabaseState& database) {
    const tmsl::Object tree = tree_of(database);
    const auto has_sets = [](const tmsl::Object& table) { return !table.children("sets").empty(); };
    if (std::ranges::any_of(tmsl::model_of(tree).children("tables"), has_sets)) refuse_models(answer, "TMSCHEMA_SETS");
  });
  for_each_prepared_cube(answer, [&](const mdx::PreparedCube& cube) {
    for (const mdx::ScriptObject& set : cube.named_sets()) {
      if (!set.label.visible) continue;
      if (!set.of_session && !mdx::lists_set(answer.perspective(), cube.script(), set.label.name)) continue;
      const model::Translation shown = texts(answer, set);
      std::vector<std::string> hierarchies;
      hierarchies.reserve(set.hierarchies.size());
      for (const mdx::HierarchyId id : set.hierarchies) hierarchies.push_back(cube.cube().hierarchy(id).unique_name());
      answer.add({{"SET_NAME", set.label.name},
                  {"SCOPE", scope_number(set.of_session)},
                  {"DESCRIPTION", shown.description},
                  {"EXPRESSION", set.expression},
                  {"DIMENSIONS", join(hierarchies, ",")},
                  {"SET_CAPTION", shown.caption},
                  {"SET_DISPLAY_FOLDER", shown.display_folder},
                  {"SET_EVALUATION_CONTEXT", set.dynamic ? kDynamic : kStatic}});
    }
  });
}

constexpr Field kKeywordColumns[] = {{"Keyword"}};
constexpr Restriction kKeywordRestrictions[] = {{"Keyword"}};

void list_keywords(Answer& answer) {
  for (const std::string_view word : mdx::reserved_words()) answer.add({{"Keyword", ascii_upper(word)}});
}

}  // namespace

const Schema kMeasures{"MDSCHEMA_MEASURES",
                       "C8B522DC-5CF3-11CE-ADE5-00AA0044773D",
                       "The stored and calculated measures.",
                       kMeasureColumns,
                       kMeasureRestrictions,
                       list_measures};
const Schema kSets{"MDSCHEMA_SETS",
                   "A07CCD0B-8148-11D0-87BB-00C04FC33942",
                   "The named sets of cubes' scripts.",
                   kSetColumns,
                   kSetRestrictions,
                   list_sets};
const Schema kKeywords{"DISCOVER_KEYWORDS",          "1426C443-4CDD-4A40-8F45-572FAB9BBAA1",
                       "The reserved words of MDX.", kKeywordColumns,
                       kKeywordRestrictions,         list_keywords};

}  // namespace ck::engine::rowsets
