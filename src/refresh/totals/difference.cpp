#include "refresh/totals/difference.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "base/arithmetic.h"
#include "base/text.h"
#include "base/wording.h"
#include "data/partition.h"
#include "refresh/totals/member_changes.h"
#include "refresh/totals/quantity.h"
#include "refresh/totals/total.h"
#include "store/file.h"
#include "store/version.h"

namespace ck::refresh {
namespace {

using Change = Difference::Change;
using Function = Quantity::Function;

Value number(std::uint64_t count) { return static_cast<std::int64_t>(count); }

/// One table in one version. `table` is null if that has none.
struct Side {
  const Subject& subject;
  const Table* table;

  std::span<const Part> parts() const { return table != nullptr ? table->parts : std::span<const Part>(); }
  std::uint64_t rows() const { return table != nullptr ? table->rows() : 0; }
};

/// Of something that may be absent or unprocessed on either side.
Change change_of(const Part* before, const Part* after) {
  if (before == nullptr) return Change::Created;
  if (after == nullptr) return Change::Dropped;
  if (!before->report) return Change::Loaded;
  return after->report ? Change::Changed : Change::Cleared;
}

/// Files never change, so the same blocks hold the same rows.
std::vector<std::pair<std::uint64_t, std::size_t>> blocks_of(const Part& part) {
  std::vector<std::pair<std::uint64_t, std::size_t>> blocks;
  for (const data::Load& load : part.stored->loads) {
    for (const data::Piece& piece : load.pieces) blocks.emplace_back(piece.table.file->number(), piece.table.block);
  }
  return blocks;
}

bool share_rows(const Part& before, const Part& after) {
  if (before.stored == nullptr || after.stored == nullptr) return before.stored == after.stored;
  return blocks_of(before) == blocks_of(after);
}

void compare_dimensions(const Side& before, const Side& after, const Job& job, std::vector<Difference>& out) {
  const auto part_of = [](const Side& side) { return side.table != nullptr ? &side.table->parts.front() : nullptr; };
  const auto data_of = [](const Side& side) {
    return side.table != nullptr ? side.subject.snapshot()->dimension(star::DimensionId(side.table->index)).get()
                                 : nullptr;
  };
  const data::Dimension* old = data_of(before);
  const data::Dimension* now = data_of(after);
  if (old != nullptr && now != nullptr && old->entry()->bytes == now->entry()->bytes) return;
  for (const MemberChanges& changes : member_changes(old, now, job)) {
    std::vector<std::string> details;
    for (const auto& [count, word] : {std::pair(changes.added, "added"), std::pair(changes.removed, "removed"),
                                      std::pair(changes.renamed, "renamed"), std::pair(changes.moved, "moved")}) {
      if (count > 0) details.push_back(format("{} {}", with_commas(static_cast<std::int64_t>(count)), word));
    }
    out.push_back({change_of(part_of(before), part_of(after)), (after.table != nullptr ? after : before).table->path(),
                   "", format("Members of {}", changes.attribute), old != nullptr ? number(changes.before) : Value(),
                   now != nullptr ? number(changes.after) : Value(),
                   arithmetic::subtract(number(changes.after), number(changes.before)), join(details, ", ")});
  }
}

/// Finds the partition that took the rows of one that is gone.
class Heirs {
 public:
  explicit Heirs(std::span<const Part> parts) {
    for (const Part& part : parts) {
      if (part.period) by_start_.emplace(part.period->from.microseconds, &part);
      if (part.stored == nullptr) continue;
      for (const data::Load& load : part.stored->loads) by_load_.emplace(identity_of(load), &part);
    }
  }

  /// Null if there is none.
  const Part* of(const Part& gone) const {
    if (gone.stored != nullptr && !gone.stored->loads.empty()) {
      if (const auto found = by_load_.find(identity_of(gone.stored->loads.front())); found != by_load_.end())
        return found->second;
    }
    // The merged partition may have been reloaded since.
    const auto later = gone.period ? by_start_.upper_bound(gone.period->from.microseconds) : by_start_.begin();
    if (later == by_start_.begin()) return nullptr;
    const Part* heir = std::prev(later)->second;
    const bool holds_it = heir->period->to.microseconds >= gone.period->to.microseconds && heir->period != gone.period;
    return holds_it ? heir : nullptr;
  }

 private:
  using Identity = std::tuple<std::int64_t, std::uint64_t, std::string_view>;
  static Identity identity_of(const data::Load& load) {
    return {load.report.processed_at.microseconds, load.report.rows, load.query};
  }

  std::map<Identity, const Part*> by_load_;
  std::map<std::int64_t, const Part*> by_start_;
};

class TableComparison {
 public:
  TableComparison(const Side& before, const Side& after, const Job& job)
      : before_(before), after_(after), job_(job), path_((after.table != nullptr ? after : before).table->path()) {
    match_quantities();
  }

  void append_to(std::vector<Difference>& out) {
    std::map<std::string_view, const Part*> by_name;
    for (const Part& part : before_.parts()) {
      if (after_.subject.part_at(part.entry) == nullptr) by_name.emplace(part.name, &part);
    }
    for (const Part& part : after_.parts()) {
      const Part* old = before_.subject.part_at(part.entry);
      if (old == nullptr) {
        if (const auto namesake = by_name.extract(part.name)) old = namesake.mapped();
      }
      if (old == nullptr || !share_rows(*old, part)) {
        compare(old, &part, nullptr);
      } else if (part.rows() > 0) {
        has_shared_rows_ = true;
      }
    }
    const Heirs heirs(by_name.empty() ? std::span<const Part>() : after_.parts());
    for (const Part& part : before_.parts()) {
      if (by_name.contains(part.name)) compare(&part, nullptr, heirs.of(part));
    }
    append_totals(out);
    out.append_range(lines_);
  }

 private:
  /// A quantity in both versions, and its totals over the partitions that differ.
  struct Matched {
    std::optional<Quantity> old;
    std::optional<Quantity> now;
    Total before;
    Total after;

    const Quantity& either() const { return now ? *now : *old; }
  };

  void match_quantities() {
    const auto add = [&](std::optional<Quantity> old, std::optional<Quantity> now) {
      const Total none((now ? now : old)->function);
      quantities_.push_back({std::move(old), std::move(now), none, none});
    };
    std::vector<Quantity> olds;
    if (before_.table != nullptr) olds = quantities_of(before_.subject, *before_.table);
    if (after_.table == nullptr) {
      for (const Quantity& old : olds) add(old, std::nullopt);
      return;
    }
    for (const Quantity& now : quantities_of(after_.subject, *after_.table)) {
      auto old = std::ranges::find(olds, now.id, &Quantity::id);
      if (old == olds.end()) old = std::ranges::find(olds, now.name, &Quantity::name);
      if (old != olds.end() && old->function == now.function) add(*old, now);
      if (before_.table == nullptr) add(std::nullopt, now);
    }
  }

  Value total_of(const Side& side, const Part* part, const std::optional<Quantity>& quantity) const {
    return part != nullptr && part->stored != nullptr ? stored_total(side.subject, *part, *quantity, job_) : Value();
  }

  /// Only sums have differences that add up.
  static Value difference_of(Function function, const Value& before, const Value& after) {
    const bool subtracts = function == Function::Sum || (before.is_number() && after.is_number());
    return subtracts ? arithmetic::subtract(after, before) : Value();
  }

  /// A policy merges into its first partition, and renames that.
  static std::string remark_on(const Part* old, const Part* now, const Part* heir) {
    if (heir != nullptr) return format("into '{}'", heir->name);
    return old != nullptr && now != nullptr && old->name != now->name ? format("was '{}'", old->name) : "";
  }

  void compare(const Part* old, const Part* now, const Part* heir) {
    const Change change = heir != nullptr ? Change::Merged : change_of(old, now);
    const std::string& name = (now != nullptr ? now : old)->name;
    const auto rows_of = [](const Part* part) {
      return part != nullptr && part->report ? number(part->rows()) : Value();
    };
    const std::size_t first = lines_.size();
    const Difference rows{change,
                          path_,
                          name,
                          "Rows",
                          rows_of(old),
                          rows_of(now),
                          arithmetic::subtract(rows_of(now), rows_of(old)),
                          remark_on(old, now, heir)};
    if (change != Change::Changed || rows.before != rows.after) lines_.push_back(rows);
    for (Matched& quantity : quantities_) {
      const Value before = total_of(before_, old, quantity.old);
      const Value after = total_of(after_, now, quantity.now);
      const Function function = quantity.either().function;
      if (function != Function::DistinctCount) {
        quantity.before.add(before);
        quantity.after.add(after);
      }
      if (is_same_total(before, after)) continue;
      lines_.push_back(
          {change, path_, name, quantity.either().name, before, after, difference_of(function, before, after)});
    }
    if (lines_.size() > first || old->report->fingerprint == now->report->fingerprint) return;
    lines_.push_back(rows);
    lines_.back().detail = "other rows with the same totals";
  }

  void append_totals(std::vector<Difference>& out) const {
    const bool is_in_both = before_.table != nullptr && after_.table != nullptr;
    // The lines of an only partition are the table's.
    if (is_in_both && before_.parts().size() == 1 && after_.parts().size() == 1 &&
        before_.parts().front().name == after_.parts().front().name)
      return;
    const Change change = is_in_both ? Change::Changed : after_.table != nullptr ? Change::Created : Change::Dropped;
    const Value old = before_.table != nullptr ? number(before_.rows()) : Value();
    const Value now = after_.table != nullptr ? number(after_.rows()) : Value();
    if (old != now) out.push_back({change, path_, "", "Rows", old, now, arithmetic::subtract(now, old)});
    for (const Matched& quantity : quantities_) {
      const Function function = quantity.either().function;
      if (quantity.after.agrees_with(quantity.before.value()) || (has_shared_rows_ && function != Function::Sum))
        continue;
      Difference line{change, path_, "", quantity.either().name, quantity.before.value(), quantity.after.value()};
      line.difference = difference_of(function, line.before, line.after);
      if (has_shared_rows_) line.before = line.after = {};
      out.push_back(std::move(line));
    }
  }

  const Side& before_;
  const Side& after_;
  const Job& job_;
  std::string path_;
  std::vector<Matched> quantities_;
  std::vector<Difference> lines_;  ///< Of the partitions.
  bool has_shared_rows_ = false;
};

/// The entries of a tabular table's partitions outlast a change of its name.
const Table* earlier_form(const Table& table, const Subject& before) {
  for (const Part& part : table.parts) {
    if (const Part* old = before.part_at(part.entry)) return old->table;
  }
  return before.twin_of(table);
}

}  // namespace

std::vector<Difference> differences(const Subject& before, const Subject& after, const Job& job) {
  std::vector<Difference> all;
  const auto compare = [&](const Table* old, const Table* now) {
    const Side earlier{before, old};
    const Side later{after, now};
    if ((now != nullptr ? now : old)->kind == Table::Kind::Dimension)
      return compare_dimensions(earlier, later, job, all);
    TableComparison(earlier, later, job).append_to(all);
  };
  std::set<const Table*> matched;
  for (const Table& table : after.tables()) {
    const Table* old = earlier_form(table, before);
    compare(matched.insert(old).second ? old : nullptr, &table);
  }
  for (const Table& table : before.tables()) {
    if (!matched.contains(&table)) compare(&table, nullptr);
  }
  return all;
}

}  // namespace ck::refresh
