#include "engine/refresh/recut.h"

#include <algorithm>

#include "data/partition.h"
#include "data/tabular/entries.h"
#include "engine/operations.h"
#include "engine/refresh/partition_editor.h"
#include "model/cube/annotations.h"

namespace ck::engine {
namespace {

using refresh::Part;
using refresh::Step;
using refresh::Table;
using refresh::policy::Change;
using Kind = Change::Kind;

std::span<const Part* const> sources_of(const Change& merge) { return std::span(merge.parts).subspan(1); }

/// `editor` makes the changes, and may be null.
std::vector<Step> steps_of(const Recut& recut, PartitionEditor* editor) {
  const auto& [table, plan] = recut;
  std::vector<Step> steps;
  const auto add = [&](Step step, const auto& edit) {
    if (editor != nullptr) step.command = edit();
    steps.push_back(std::move(step));
  };
  if (plan.rows_annotation) {
    add({"Alter", table->describe(), "it notes the rows that its partitions share"},
        [&] { return editor->annotate_table(assl::kRows, *plan.rows_annotation); });
  }
  for (const Change& change : plan.changes) {
    const std::string made = format("partition '{}' of {}", change.cut.name, table->describe());
    if (change.kind == Kind::Create) {
      add({"Create", made, change.reason}, [&] { return editor->create(change.cut, plan.pattern); });
      continue;
    }
    const Part& part = *change.parts.front();
    if (change.kind == Kind::Drop) {
      add({"Drop", part.describe(), change.reason, part.rows(), 0}, [&] { return editor->drop(part); });
      continue;
    }
    if (change.parts.size() > 1) {
      std::uint64_t rows = 0;
      for (const Part* one : change.parts) rows += one->rows();
      add({"Merge", describe(change.parts), format("they make up '{}', which is old enough", change.cut.name), rows,
           rows},
          [&] { return editor->merge(part, sources_of(change)); });
    }
    add({"Alter", made, change.reason}, [&] { return editor->alter(part, change.cut); });
  }
  if (!steps.empty()) steps.front().cost = plan.cost;
  return steps;
}

void move_rows(const Change& merge, Draft& draft, const Job& job) {
  const Part& target = *merge.parts.front();
  if (!target.report || merge.parts.size() == 1) return;
  if (target.table->kind == Table::Kind::MeasureGroup) {
    std::vector<process::PartitionRef> sources;
    for (const Part* source : sources_of(merge)) sources.push_back(source->in_cube());
    draft.merge(target.in_cube(), sources, job);
  } else {
    std::vector<std::size_t> sources;
    for (const Part* source : sources_of(merge)) sources.push_back(source->index);
    draft.merge(target.in_table(), sources, job);
  }
}

/// The merged partition's query has widened to give just the rows that it holds, so they stay its own.
void vouch_for_rows(const Change& merge, const refresh::Subject& subject, Draft& draft) {
  const Part& part = *subject.part_at(merge.parts.front()->entry);
  if (part.stored == nullptr) return;
  data::Partition partition = *part.stored;
  auto load = partition.loads.begin();
  for (const Part* source : merge.parts) {
    for (const data::Load& own : source->stored->loads) {
      check(load != partition.loads.end(), "a merge keeps all loads");
      load->bookmark.clear();
      load++->origin = own.origin;
    }
  }
  const model::Database& model = subject.model();
  if (merge.follows && model.tabular) {
    partition.signature =
        data::signature(*model.tabular, model.tabular->tables[part.table->index].partitions[part.index]);
  } else if (merge.follows) {
    partition.signature = subject.snapshot()->signature(part.in_cube().fact, part.index);
  }
  if (merge.bookmark) partition.loads.back().bookmark = merge.bookmark->write(part.entry, origin_of(model, part));
  draft.put(part.entry, partition.to_entry());
}

}  // namespace

std::vector<Step> steps_of(const Recut& recut) { return steps_of(recut, nullptr); }

std::vector<Step> recut(Draft& draft, std::span<const Recut> recuts, const Job& job) {
  // Rows move first, while all partitions are still where their plans found them.
  std::vector<const Change*> merges;
  for (const Recut& one : recuts) {
    for (const Change& change : one.plan.changes) {
      if (change.kind == Kind::Merge) move_rows(*merges.emplace_back(&change), draft, job);
    }
  }
  std::vector<Step> steps;
  for (const Recut& one : recuts) {
    if (one.plan.changes.empty() && !one.plan.rows_annotation) continue;
    steps.append_range(steps_of(one, partition_editor(draft, *one.table).get()));
  }
  draft.settle(job);
  if (merges.empty()) return steps;
  const refresh::Subject subject = subject_of(draft);
  for (const Change* merge : merges) vouch_for_rows(*merge, subject, draft);
  return steps;
}

}  // namespace ck::engine
