#include "engine/tabular/policy_refresh.h"

#include <algorithm>

#include <set>
#include "base/date.h"
#include "base/text.h"
#include "base/time_zone.h"
#include "base/wording.h"
#include "data/partition.h"
#include "engine/operations.h"
#include "engine/refresh/recut.h"
#include "model/tabular/policies.h"
#include "refresh/policy/watch.h"

namespace ck::engine {
namespace {

namespace policy = refresh::policy;
using refresh::Part;
using refresh::Subject;
using refresh::Table;
using refresh::Verdict;

std::uint64_t last_serial(const Part& part) {
  return part.stored != nullptr && !part.stored->loads.empty() ? part.stored->loads.back().serial : 0;
}

}  // namespace

std::set<std::size_t> tables_with_policy(const Refresh& command, const tmsl::Object& database) {
  std::set<std::size_t> found;
  const std::span<const tmsl::Object> tables = tmsl::model_of(database).children("tables");
  for (std::size_t t = 0; t < tables.size() && command.applies_policy; ++t) {
    const tmsl::Object& table = tables[t];
    if (table.child("refreshPolicy") == nullptr) continue;
    const bool is_excluded = table.flag("excludeFromModelRefresh") &&
                             std::ranges::any_of(table.children("partitions"), tmsl::is_policy_range);
    const auto names_it = [&](const Reference& object) {
      if (object.path.table.empty()) return !is_excluded;
      return object.path.partition.empty() && tmsl::fold_name(object.path.table) == tmsl::fold_name(table.name());
    };
    if (std::ranges::any_of(command.objects, names_it)) found.insert(t);
  }
  return found;
}

PolicyRefresh::PolicyRefresh(const Refresh& command, Draft& draft, std::size_t max_parallel,
                             std::vector<Impact>* impacts, const Job& job)
    : draft_(draft),
      max_parallel_(max_parallel),
      impacts_(impacts),
      job_(job),
      today_(command.effective_date.value_or(to_local(now_utc()))),
      tables_(tables_with_policy(command, *draft.definition()->tree)) {
  const Subject before = subject_of(draft);
  lay_out(before);
  const Subject now = subject_of(draft);
  for (const Table& table : now.tables()) {
    if (tables_.contains(table.index)) choose(table, before, now);
  }
}

void PolicyRefresh::lay_out(const Subject& subject) {
  const refresh::Sources sources(subject.model(), draft_.environment(max_parallel_), job_);
  std::vector<Recut> recuts;
  for (const Table& table : subject.tables()) {
    if (!tables_.contains(table.index)) continue;
    recuts.emplace_back(&table, plan_layout(table, policy::policy_of(table).value(), policy::day_of(today_), sources,
                                            policy::Care::TrustPartitions));
  }
  for (const refresh::Step& step : recut(draft_, recuts, job_)) {
    job_.emit({Event::Kind::Decision, step.object, format("{}: {}", step.action, step.reason)});
    // Settling the draft has listed what is dropped.
    if (impacts_ != nullptr && step.action != "Drop")
      impacts_->push_back({database_path(subject.model().id), true, format("{} {}", step.action, step.object)});
  }
}

void PolicyRefresh::choose(const Table& table, const Subject& before, const Subject& now) {
  const policy::Policy own = policy::policy_of(table).value();
  const DateTime window = policy::moment_of(own.window_start(policy::day_of(today_)).value());
  std::vector<Verdict> verdicts;
  std::vector<std::string> wanting;
  for (const Part& part : table.parts) {
    if (part.is_live) continue;
    const bool is_history =
        part.period->to.microseconds <= window.microseconds && before.part_at(part.entry) != nullptr;
    const bool is_whole = part.report && !part.is_rebound && !part.is_incomplete;
    if (is_history || part.is_frozen) {
      spared_.insert(part.in_table());
      if (!is_whole && !part.is_frozen) wanting.push_back(quote(part.name, '\'', '\''));
    } else {
      verdicts.push_back({&part, is_whole ? Verdict::Action::Keep : Verdict::Action::Load});
    }
  }
  if (!wanting.empty()) {
    job_.emit(
        {.text = format("The refreshPolicy of {} reloads no history, so {} with no data, or with that of an older "
                        "definition, stayed so: {}. Refresh them by name, or with \"applyRefreshPolicy\": false.",
                        table.describe(), count_of(wanting.size(), "partition"), some_of(wanting))});
  }
  if (impacts_ != nullptr) return;
  policy::judge(own, verdicts, policy::day_of(today_), {now.model(), draft_.environment(max_parallel_), job_});
  for (Verdict& verdict : verdicts) {
    if (verdict.action == Verdict::Action::Keep && !verdict.reason.empty()) {
      spared_.insert(verdict.part->in_table());
    } else if (verdict.bookmark) {
      pending_[verdict.part->entry] = {*std::move(verdict.bookmark), last_serial(*verdict.part)};
    }
  }
}

void PolicyRefresh::conclude() {
  const Subject loaded = subject_of(draft_);
  for (const auto& [entry, pending] : pending_) {
    const Part& part = *loaded.part_at(entry);
    // The type automatic may have left it as it was, and an override may have read other rows.
    if (last_serial(part) == pending.serial || part.stored->loads.back().origin != data::Load::Origin::Own) continue;
    data::Partition partition = *part.stored;
    partition.loads.back().bookmark = pending.bookmark;
    draft_.put(entry, partition.to_entry());
  }
  lay_out(subject_of(draft_));
}

}  // namespace ck::engine
