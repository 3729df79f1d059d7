#include "engine/refresh/policies.h"

#include "engine/refresh/recut.h"
#include "refresh/policy/watch.h"

namespace ck::engine {

namespace policy = refresh::policy;

Layout lay_out_partitions(Draft& draft, std::span<const refresh::Table* const> tables, DateTime today,
                          const refresh::Sources& sources) {
  Layout layout;
  std::vector<Recut> recuts;
  for (const refresh::Table* table : tables) {
    const std::optional<policy::Policy> own = policy::policy_of(*table);
    if (!own) continue;
    recuts.emplace_back(table, plan_layout(*table, *own, policy::day_of(today), sources, policy::Care::AskSource));
    layout.expired_rows[table->path()] = recuts.back().plan.expired_rows;
    layout.losses.append_range(recuts.back().plan.losses);
  }
  layout.steps = recut(draft, recuts, sources.job);
  return layout;
}

std::optional<refresh::Origin> rows_under_policy(const refresh::Table& table, const refresh::Sources& sources) {
  return policy::rows_in_layout(table, sources);
}

void judge_by_policy(const refresh::Table& table, std::span<refresh::Verdict> verdicts, DateTime today,
                     const refresh::Sources& sources) {
  if (const auto own = policy::policy_of(table)) policy::judge(*own, verdicts, policy::day_of(today), sources);
}

}  // namespace ck::engine
