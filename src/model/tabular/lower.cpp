#include "model/tabular/lower.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "base/unicode.h"
#include "model/cube/annotations.h"
#include "model/cube/passwords.h"
#include "model/tabular/declared_tables.h"
#include "model/tabular/lowering.h"
#include "model/tabular/presentation.h"

namespace ck::tmsl {
namespace {

constexpr int kFirstJsonLevel = 1200;

/// The objects that are kept and have no effect. Empty for others.
std::string_view idle_feature(const Place& place) {
  switch (place.object.type()) {
    case Type::RefreshPolicy: return place.object.text("mode") == "hybrid" ? "Hybrid refresh policies" : "";
    case Type::AlternateOf: return "Aggregation tables (alternateOf)";
    case Type::Set: return "Named sets";
    case Type::Calendar: return "Calendars";
    case Type::Column:
      return equals_ignoring_case(place.object.text("expressionContext"), "userContext") ? "User contexts" : "";
    case Type::DataSource: return place.object.has("contextExpression") ? "Context expressions" : "";
    case Type::FormatStringDefinition:
      return place.outer->object.type() == Type::CalculationExpression ? "Formats of selection expressions" : "";
    case Type::Model:
      if (place.object.text("selectionExpressionBehavior") == "visual") return "Visual selection behaviours";
      return place.object.has("hasMdxScript") ? "MDX script commands other than CREATE MEASURE" : "";
    default: return "";
  }
}

/// Notes what has no effect, and finds what needs the highest compatibility level.
class Survey {
 public:
  explicit Survey(assl::Gaps& gaps) : gaps_(gaps) {}

  void visit(const Place& place) {
    const TypeInfo& type = info(place.object.type());
    if (const std::string_view feature = idle_feature(place); !feature.empty()) gaps_.note(feature, place);
    if (type.level > level) raise(type.level, place.describe());
    for (const Property& property : type.properties) {
      const std::span<const Object> children = place.object.children(property);
      if (property.level > level && (place.object.given(property) != nullptr || !children.empty())) {
        raise(property.level, ck::format("'{}' of {}", property.name, place.describe()));
      }
      for (const Object& child : children) visit({child, &place});
    }
  }

  int level = kFirstJsonLevel;
  std::string cause;

 private:
  void raise(int needed, std::string what) {
    level = needed;
    cause = std::move(what);
  }

  assl::Gaps& gaps_;
};

void lower_language(const Object& database, tabular::Model& model, m::Section& section) {
  const Object& definition = model_of(database);
  const Place place{definition};
  const std::string_view collation = (definition.has("collation") ? definition : database).text("collation");
  try {
    if (!collation.empty()) model.collation = Collation::named(collation);
  } catch (const Error& error) {
    place.fail_with(error.kind(), error.what());
  }
  for (const std::string_view property : {"culture", "sourceQueryCulture"}) {
    const std::string_view culture = definition.text(property);
    if (culture.empty()) continue;
    const std::optional<int> locale = locale_of_culture(culture);
    if (!locale) place.reject("'{}' is '{}', but it must name a culture, such as en-US.", property, culture);
    if (property == "culture") model.locale = *locale;
    section.culture = culture;
  }
  model.merges_value_filters = place.object.text("valueFilterBehavior") != "independent";
  section.collation = model.collation;
}

/// Checks that measures' names differ in the whole model, and adds those by which queries read KPIs.
void complete_measures(const Object& definition, tabular::Model& model) {
  std::unordered_map<std::string, tabular::TableId> homes;
  for (const tabular::Measure& measure : model.measures) {
    const auto [other, is_new] = homes.emplace(fold_name(measure.name), measure.table);
    if (is_new) continue;
    fail(ErrorKind::Invalid, "In measure '{}' of table '{}': a measure of table '{}' has the same name.", measure.name,
         model.tables[measure.table].name, model.tables[other->second].name);
  }
  constexpr std::pair<std::string_view, std::string_view> kParts[] = {
      {"Goal", "targetExpression"}, {"Status", "statusExpression"}, {"Trend", "trendExpression"}};
  const std::span<const Object> tables = definition.children("tables");
  for (std::size_t t = 0; t < tables.size(); ++t) {
    for (const Object& measure : tables[t].children("measures")) {
      const Object* kpi = measure.child("kpi");
      for (std::size_t p = 0; kpi != nullptr && p < std::size(kParts); ++p) {
        std::string name = tabular::companion_name(measure.name(), kParts[p].first);
        const std::string_view expression = kpi->text(kParts[p].second);
        if (trim(expression).empty() || homes.contains(fold_name(name))) continue;
        model.measures.push_back({.id = kpi->id() + p,
                                  .name = std::move(name),
                                  .table = tabular::TableId(t),
                                  .expression = std::string(expression),
                                  .format_string = std::string(p == 0 ? kpi->text("targetFormatString") : ""),
                                  .is_hidden = true});
      }
    }
  }
}

tabular::Model lower_model(const Object& database, assl::Gaps& gaps) {
  const Object& definition = model_of(database);
  tabular::Model model{.name = std::string(definition.name())};
  const auto section = std::make_shared<m::Section>();
  model.section = section;
  lower_language(database, model, *section);
  for (const Object& source : definition.children("dataSources")) {
    if (source.text("type") == "structured") {
      section->sources.push_back(lower_structured_source({source}, definition));
    } else {
      if (source.has("connectionDetails"))
        Place{source}.reject("it has connectionDetails, so its type must be structured.");
      model.sources.push_back(lower_provider_source(source));
    }
  }
  for (const Object& function : definition.children("functions"))
    model.functions.emplace_back(std::string(function.name()), std::string(function.text("expression")));
  for (const Object& shared : definition.children("expressions")) {
    if (std::ranges::contains(section->sources, shared.name(), &m::DataSource::name)) {
      Place{shared}.reject("a data source has the same name.");
    }
    section->expressions.push_back({std::string(shared.name()), std::string(shared.text("expression"))});
  }
  const std::span<const Object> tables = definition.children("tables");
  for (const Object& table : tables) lower_table({table}, definition, model, gaps);
  share_tables(definition, model, *section);
  lower_policy_ranges(definition, *section, model);
  complete_measures(definition, model);
  lower_relationships(definition, model);
  for (std::size_t t = 0; t < tables.size(); ++t) lower_aggregations({tables[t]}, tabular::TableId(t), model);
  return model;
}

}  // namespace

Lowered lower(const Object& database) {
  const Place place{database};
  if (trim(database.name()).empty()) place.reject("it has no name.");
  const int level = static_cast<int>(database.integer("compatibilityLevel"));
  if (level < kFirstJsonLevel && !database.has("asslId")) {
    place.reject("compatibilityLevel is {}, but JSON and TMDL define models of level 1200 and up.", level);
  }
  check_structure(database);
  annotation_flag(database, assl::kAllowRepeatedAdd);

  assl::Gaps gaps;
  Lowered lowered{.model = lower_model(database, gaps)};
  Survey survey(gaps);
  survey.visit(place);

  model::Database& result = lowered.database;
  result.id = database_id(database);
  result.label = {std::string(database.name()), std::string(database.text("description")), "",
                  database.flag("visible")};
  result.compatibility_level = level;
  result.schema.collation = lowered.model.collation;
  result.schema.sources = lowered.model.sources;
  result.schema.tables = tabular::declared_tables(lowered.model);
  result.notices = gaps.notices();
  if (survey.level > std::max(level, kFirstJsonLevel)) {
    result.notices.push_back(ck::format("The compatibility level is {}, but Analysis Services needs {} for {}.", level,
                                        survey.level, survey.cause));
  }
  assl::note_masked_passwords(result);
  return lowered;
}

}  // namespace ck::tmsl
