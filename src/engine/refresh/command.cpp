// `refreshChanges`: finds what changed in the source, and loads that in one transaction.

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/wording.h"
#include "data/partition.h"
#include "engine/live/reading.h"
#include "engine/refresh/checks.h"
#include "engine/refresh/operations.h"
#include "engine/refresh/policies.h"
#include "engine/refresh/report.h"
#include "refresh/comparison.h"
#include "refresh/control_table.h"
#include "refresh/guards.h"
#include "refresh/polling.h"

namespace ck::engine {
namespace {

using refresh::Choice;
using refresh::Part;
using refresh::Sources;
using refresh::Subject;
using refresh::Table;
using refresh::Verdict;
using Action = Verdict::Action;

/// What is known without asking the source. It has no reason if that must be asked, or if the part is left out.
Verdict first_verdict(const Part& part, const Choice* choice, bool is_recut) {
  using enum Choice::Extent;
  const auto load = [&](std::string reason) { return Verdict{&part, Action::Load, std::move(reason)}; };
  const auto keep = [&](std::string reason) { return Verdict{&part, Action::Keep, std::move(reason)}; };
  const bool is_whole = part.table->kind == Table::Kind::Tabular || (part.report && !part.is_rebound);
  if (part.is_live && !part.is_holap && is_whole) return keep(choice != nullptr ? "its rows stay in the source" : "");
  if (part.is_mined && part.report && !part.is_rebound)
    return keep(choice != nullptr ? "it follows its mining model" : "");
  if (is_recut) return load(part.report ? "its range has changed" : "it is new");
  if (choice == nullptr) return {&part};
  if (part.is_frozen) return keep("frozen");
  if (choice->extent == Leave) return keep(choice->reason);
  if (!part.report) return load("it has no data");
  if (choice->extent == Reload) return load(choice->reason);
  if (part.is_incomplete) return load("its rows lack a column");
  if (choice->extent == Complete) return keep(choice->reason);
  return part.is_rebound ? load("its definition has changed") : Verdict{&part};
}

class Run {
 public:
  Run(const Operation& operation, const refresh::Options& options, Draft& draft)
      : operation_(operation),
        options_(options),
        draft_(draft),
        job_(operation.job()),
        is_plan_(operation.context.dry_run),
        start_(subject_of(draft)),
        layout_(lay_out_partitions(draft, tables_to_lay_out(start_, options), options.today, sources_for(start_))),
        laid_out_(draft.shared_snapshot() != start_.snapshot() ? std::optional(subject_of(draft)) : std::nullopt),
        agenda_{laid_out_ ? *laid_out_ : start_, options},
        sightings_(agenda_.subject) {}

  Rowset run() {
    judge();
    if (!is_plan_) guard();  // Better now than after hours of loading.
    const std::unique_ptr<Loader> loader =
        draft_.is_tabular() ? table_loader(agenda_, draft_, job_)
                            : cube_loader(agenda_, draft_, operation_.context.catalog.options().settings, job_);
    loader->prepare([this](Verdict& verdict, std::string reason) { reload(verdict, std::move(reason)); });
    loader->plan();
    guard();
    if (!is_plan_) {
      tell_decisions();
      loader->load();
      conclude();
    }
    if (options_.script) return script_of(agenda_, layout_.steps, draft_.definition()->tree != nullptr);
    return rowset_of(steps_of(agenda_, layout_.steps));
  }

  std::optional<refresh::ControlTable> take_control_table() { return std::move(control_table_); }

 private:
  Sources sources_for(const Subject& subject) const {
    return {subject.model(), draft_.environment(options_.max_parallel), job_};
  }

  void judge() {
    const Subject& subject = agenda_.subject;
    const Sources sources = sources_for(subject);
    refresh::Selection selection(subject, options_);
    if (!options_.control_table.empty()) control_table_.emplace(subject, options_, sources, is_plan_, selection);
    for (const Table& table : subject.tables()) {
      for (const Part& part : table.parts) {
        if (is_recut(part, start_)) selection.pick(part, {Choice::Extent::Complete});
      }
    }
    agenda_.cubes = selection.cubes();

    std::vector<Verdict> open;
    for (const Table& table : subject.tables()) {
      const std::size_t first = open.size();
      for (const Part& part : table.parts) {
        const Choice* choice = selection.find(part);
        const Verdict& verdict = agenda_.verdicts.emplace_back(first_verdict(part, choice, is_recut(part, start_)));
        if (choice != nullptr && (verdict.action == Action::Load || verdict.reason.empty())) open.push_back(verdict);
      }
      if (table.kind != Table::Kind::Dimension && open.size() > first)
        judge_by_policy(table, std::span(open).subspan(first), options_.today, sources);
    }
    if (options_.only_if_changed) refresh::judge_by_polling(open, sources);
    refresh::compare_with_source(open, sources, sightings_, is_plan_);
    release_named_history(open);
    for (Verdict& verdict : open) agenda_.verdicts_of(*verdict.part->table)[verdict.part->index] = std::move(verdict);
  }

  /// History that is asked for by its name or its period may shrink like any other partition.
  void release_named_history(std::span<Verdict> verdicts) const {
    std::set<const Part*> named;
    for (const std::string& reference : options_.objects) named.insert_range(agenda_.subject.find(reference).parts);
    for (Verdict& verdict : verdicts) {
      const std::optional<refresh::Period>& period = verdict.part->period;
      const bool is_restated = options_.restated && period && period->overlaps(*options_.restated);
      if (is_restated || named.contains(verdict.part)) verdict.is_history = false;
    }
  }

  void reload(Verdict& verdict, std::string reason) {
    const Table& table = *verdict.part->table;
    verdict = {.part = verdict.part,
               .action = Action::Load,
               .reason = std::move(reason),
               .cost = verdict.cost,
               .is_history = verdict.is_history};
    if (!later_sources_)
      later_sources_.emplace(agenda_.subject.model(), draft_.environment(options_.max_parallel), job_);
    judge_by_policy(table, {&verdict, 1}, options_.today, *later_sources_);
    if (is_plan_) refresh::compare_with_source({&verdict, 1}, *later_sources_, sightings_, true);
  }

  void guard() {
    if (options_.allow_data_loss) return;
    std::vector<std::string> losses =
        find_losses({start_, agenda_.subject, layout_.expired_rows, agenda_.verdicts}, sources_for(agenda_.subject));
    losses.append_range(layout_.losses);
    if (losses.empty()) return;
    constexpr std::size_t kShown = 5;
    std::string text = join(std::span(losses).first(std::min(losses.size(), kShown)), " ");
    if (losses.size() > kShown) text += format(" There are {} more such losses.", losses.size() - kShown);
    if (is_plan_)
      return job_.emit({.text = format("Without --allow-data-loss the refresh would be refused. {}", text)});
    tell_decisions();
    fail(ErrorKind::Refused,
         "{} The refresh was refused, and the database keeps its figures. Complete the source, or refresh with "
         "--allow-data-loss if the rows are meant to go.",
         text);
  }

  void tell_decisions() {
    if (std::exchange(has_told_, true)) return;
    for (const refresh::Step& step : steps_of(agenda_, layout_.steps)) {
      if (step.action == "Keep") continue;
      changes_anything_ = true;
      job_.emit({Event::Kind::Decision, step.object, format("{}: {}", step.action, step.reason)});
    }
  }

  /// All that comes between the loads and the commit.
  void conclude() {
    if (options_.only_if_changed) refresh::confirm_polling(agenda_.verdicts, sources_for(agenda_.subject));
    const auto has_bookmark = [](const Verdict& verdict) { return verdict.bookmark.has_value(); };
    if (changes_anything_ || std::ranges::any_of(agenda_.verdicts, has_bookmark)) {
      const Subject loaded = subject_of(draft_);
      for (Verdict& verdict : agenda_.verdicts) note_outcome(verdict, *loaded.part_at(verdict.part->entry));
      guard();
    }
    if (auto entry = sightings_.changed_entry()) draft_.put(std::string(refresh::Sightings::kEntry), *std::move(entry));
    if (!options_.skip_checks) require_checks_pass(draft_.published().state, operation_);
  }

  void note_outcome(Verdict& verdict, const Part& now) {
    if (verdict.action != Action::Keep) verdict.expected_rows = now.rows();
    if (replaces_foreign_rows(verdict)) {
      job_.emit(
          {.text = format("The {} held rows that were merged in or loaded by another query. It now has only those "
                          "of its own.",
                          now.describe())});
    }
    if (now.stored == nullptr || now.stored->loads.empty() || (!verdict.rows && !verdict.bookmark)) return;
    data::Partition partition = *now.stored;
    data::Load& last = partition.loads.back();
    // An append that found no rows has added no load.
    const bool is_new = verdict.action == Action::Load || partition.loads.size() > verdict.part->stored->loads.size();
    if (!is_new && verdict.bookmark.value_or(last.bookmark) == last.bookmark) return;
    if (is_new) last.origin = data::Load::Origin::Own;
    if (verdict.bookmark) last.bookmark = *verdict.bookmark;
    draft_.put(now.entry, partition.to_entry());
  }

  const Operation& operation_;
  const refresh::Options& options_;
  Draft& draft_;
  const Job& job_;
  const bool is_plan_;
  const Subject start_;
  const Layout layout_;
  const std::optional<Subject> laid_out_;  ///< Absent if no policy changed anything.
  Agenda agenda_;
  refresh::Sightings sightings_;
  std::optional<refresh::ControlTable> control_table_;
  std::optional<Sources> later_sources_;
  bool has_told_ = false;
  bool changes_anything_ = false;
};

}  // namespace

std::span<Verdict> Agenda::verdicts_of(const Table& table) {
  const auto table_of = [](const Verdict& verdict) { return verdict.part->table; };
  return std::ranges::equal_range(verdicts, &table, {}, table_of);
}

Result refresh_changes(const Operation& operation) {
  const refresh::Options options = refresh::read_options(operation.arguments);
  if (options.script && !operation.context.dry_run) {
    fail(ErrorKind::Invalid, "Only a plan can be written as a script. Send the property ImpactAnalysis=true.");
  }
  Result result;
  std::optional<refresh::ControlTable> control_table;
  std::optional<Subject> committed;
  process::Environment environment;
  operation.change_database([&](Draft& draft) {
    Run run(operation, options, draft);
    result.rowset = run.run();
    if (!operation.context.dry_run) control_table = run.take_control_table();
    if (!control_table) return;
    committed = subject_of(draft);
    environment = draft.environment(options.max_parallel);
  });
  if (!operation.context.dry_run) forget_live_reads(*operation.database());
  if (!control_table) return result;
  try {
    // Whoever cancels now is too late for the commit, and would only leave the flags half done.
    const Job job{{}, operation.job().listener};
    control_table->reset(*committed, {committed->model(), environment, job});
  } catch (const Error& error) {
    fail(error.kind(), "{} The refresh is committed, but the control table still has its flags.", error.what());
  }
  return result;
}

}  // namespace ck::engine
