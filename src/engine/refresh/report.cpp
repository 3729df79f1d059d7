#include "engine/refresh/report.h"

#include <algorithm>
#include <array>
#include <utility>

namespace ck::engine {
namespace {

using refresh::Step;
using refresh::Verdict;

void add_kept(std::span<const Verdict> verdicts, std::vector<Step>& steps) {
  std::vector<Step> kept;
  std::map<std::string_view, std::size_t> places;
  for (const Verdict& verdict : verdicts) {
    if (verdict.action != Verdict::Action::Keep || verdict.reason.empty()) continue;
    const auto [place, is_new] = places.try_emplace(verdict.reason, kept.size());
    Step& step = is_new ? kept.emplace_back(Step{"Keep", "", verdict.reason, 0}) : kept[place->second];
    step.parts.push_back(verdict.part);
    step.rows_after = *step.rows_before += verdict.part->rows();
    step.cost += verdict.cost;
  }
  for (Step& step : kept) step.object = describe(step.parts);
  steps.append_range(kept);
}

}  // namespace

Step step_of(const Verdict& verdict) {
  constexpr std::array kActions = {"Keep", "Load", "Append", "Update"};
  const refresh::Part& part = *verdict.part;
  return {kActions[std::to_underlying(verdict.action)],
          part.describe(),
          verdict.reason,
          part.report ? std::optional(part.rows()) : std::nullopt,
          verdict.expected_rows,
          verdict.cost};
}

std::vector<Step> steps_of(Agenda& agenda, std::vector<Step> layout) {
  std::vector<Step> steps = std::move(layout);
  for (const refresh::Table& table : agenda.subject.tables()) {
    for (const Verdict& verdict : agenda.verdicts_of(table)) {
      if (verdict.action != Verdict::Action::Keep) steps.push_back(step_of(verdict));
    }
    add_kept(agenda.verdicts_of(table), steps);
  }
  steps.append_range(agenda.closing_steps);
  return steps;
}

Rowset rowset_of(std::span<const Step> steps) {
  using enum Rowset::Type;
  Rowset rowset{{{"ACTION"},
                 {"OBJECT"},
                 {"REASON"},
                 {"ROWS_BEFORE", Long},
                 {"ROWS_AFTER", Long},
                 {"SOURCE_QUERIES", Long},
                 {"ROWS_SCANNED", Long},
                 {"ROWS_TRANSFERRED", Long},
                 {"SURVEY_MS", Double}}};
  const auto number = [](std::optional<std::uint64_t> count) {
    return count ? Value(static_cast<std::int64_t>(*count)) : Value();
  };
  for (const Step& step : steps) {
    rowset.rows.push_back({step.action, step.object, step.reason, number(step.rows_before), number(step.rows_after),
                           number(step.cost.queries), number(step.cost.rows_scanned),
                           number(step.cost.rows_transferred), static_cast<double>(step.cost.microseconds) / 1000});
  }
  return rowset;
}

}  // namespace ck::engine
