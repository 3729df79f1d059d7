#include "base/text.h"
#include "engine/rowsets/cubes.h"
#include "engine/rowsets/models.h"
#include "mdx/perspective.h"
#include "mdx/prepared_cube.h"
#include "mdx/scope.h"
#include "model/tabular/presentation.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;

constexpr Field kKpiColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"MEASUREGROUP_NAME"},
    {"KPI_NAME"},
    {"KPI_CAPTION"},
    {"KPI_DESCRIPTION"},
    {"KPI_DISPLAY_FOLDER"},
    {"KPI_VALUE"},
    {"KPI_GOAL"},
    {"KPI_STATUS"},
    {"KPI_TREND"},
    {"KPI_STATUS_GRAPHIC"},
    {"KPI_TREND_GRAPHIC"},
    {"KPI_WEIGHT"},
    {"KPI_CURRENT_TIME_MEMBER"},
    {"KPI_PARENT_KPI_NAME"},
    {"ANNOTATIONS"},
    {"SCOPE", Int},
};
constexpr Restriction kKpiRestrictions[] = {
    {"CATALOG_NAME"}, {"SCHEMA_NAME"}, {"CUBE_NAME"}, {"KPI_NAME"}, kCubeSource, {"SCOPE", Int, AnyBit},
};

void add_model_kpis(Answer& answer, const DatabaseState& database) {
  const tmsl::Object tree = tree_of(database);
  const auto shown = shown_model(answer, database);
  const tabular::Labels labels(tree);
  for (const tmsl::Object& table : tmsl::model_of(tree).children("tables")) {
    for (const tmsl::Object& measure : table.children("measures")) {
      const tmsl::Object* kpi = measure.child("kpi");
      const auto id = kpi != nullptr ? shown->find_measure(measure.name()) : std::nullopt;
      if (!id || !lists_measure(answer, shown->measures[*id])) continue;
      const model::Translation translated = texts(answer, labels.of_kpi(measure));
      const auto part = [&](std::string_view suffix) {
        const std::string name = tabular::companion_name(measure.name(), suffix);
        return shown->find_measure(name) ? measure_unique_name(name) : "";
      };
      answer.add({{"MEASUREGROUP_NAME", table.name()},
                  {"KPI_NAME", measure.name()},
                  {"KPI_CAPTION", translated.caption},
                  {"KPI_DESCRIPTION", translated.description},
                  {"KPI_DISPLAY_FOLDER", translated.display_folder},
                  {"KPI_VALUE", measure_unique_name(measure.name())},
                  {"KPI_GOAL", part("Goal")},
                  {"KPI_STATUS", part("Status")},
                  {"KPI_TREND", part("Trend")},
                  {"KPI_STATUS_GRAPHIC", kpi->text("statusGraphic")},
                  {"KPI_TREND_GRAPHIC", kpi->text("trendGraphic")},
                  {"SCOPE", kGlobalScope}});
    }
  }
}

void add_cube_kpis(Answer& answer, const mdx::PreparedCube& cube) {
  for (const auto& [kpi, members, of_session] : cube.kpis()) {
    if (!of_session && !mdx::lists_kpi(answer.perspective(), kpi.label.name)) continue;
    const auto part = [&](mdx::KpiPart which) {
      const mdx::Member member = members[std::to_underlying(which)];
      return member.is_null() ? "" : cube.script().unique_name(member);
    };
    const model::Translation shown = texts(answer, kpi.label);
    answer.add({{"MEASUREGROUP_NAME", kpi.measure_group},
                {"KPI_NAME", kpi.label.name},
                {"KPI_CAPTION", shown.caption},
                {"KPI_DESCRIPTION", shown.description},
                {"KPI_DISPLAY_FOLDER", shown.display_folder},
                {"KPI_VALUE", part(mdx::KpiPart::Value)},
                {"KPI_GOAL", part(mdx::KpiPart::Goal)},
                {"KPI_STATUS", part(mdx::KpiPart::Status)},
                {"KPI_TREND", part(mdx::KpiPart::Trend)},
                {"KPI_STATUS_GRAPHIC", kpi.status_graphic},
                {"KPI_TREND_GRAPHIC", kpi.trend_graphic},
                {"KPI_WEIGHT", part(mdx::KpiPart::Weight)},
                {"KPI_CURRENT_TIME_MEMBER", part(mdx::KpiPart::CurrentTimeMember)},
                {"KPI_PARENT_KPI_NAME", kpi.parent},
                {"SCOPE", scope_number(of_session)}});
  }
}

void list_kpis(Answer& answer) {
  for_each_model(answer, [&](const DatabaseState& database) { add_model_kpis(answer, database); });
  for_each_prepared_cube(answer, [&](const mdx::PreparedCube& cube) { add_cube_kpis(answer, cube); });
}

}  // namespace

const Schema kKpis{"MDSCHEMA_KPIS",
                   "2AE44109-ED3D-4842-B16F-B694D1CB0E3F",
                   "The key performance indicators.",
                   kKpiColumns,
                   kKpiRestrictions,
                   list_kpis};

}  // namespace ck::engine::rowsets
