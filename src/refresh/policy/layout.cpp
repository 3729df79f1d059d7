#include "refresh/policy/layout.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <functional>
#include "base/text.h"
#include "base/wording.h"
#include "data/partition.h"
#include "model/cube/annotations.h"
#include "model/tabular/passwords.h"
#include "model/tabular/policies.h"
#include "refresh/guards.h"
#include "refresh/policy/range.h"
#include "refresh/policy/rows.h"
#include "refresh/policy/tiling.h"
#include "refresh/policy/watch.h"

namespace ck::refresh::policy {
namespace {

using Kind = Change::Kind;

constexpr const char* kCatchAll = "Other";

/// A partition that covers a period and stays.
struct Slot {
  const Part* part = nullptr;
  Span span;
  bool is_outdated = false;  ///< It reads other rows than the policy now gives it.
};

bool reads(const Part& part, const Origin& rows, const model::Database& model) {
  const Origin own = origin_of(model, part);
  return own.is_m == rows.is_m && (own.is_m || own.source == rows.source) &&
         trim(own.rows.query) == trim(rows.rows.query);
}

/// For questions about what an old partition was read from, which the source may no longer have.
void unless_gone(const std::function<void()>& ask) {
  try {
    ask();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Source && error.kind() != ErrorKind::NotFound) throw;
  }
}

class Planner {
 public:
  Planner(const Table& table, const Policy& policy, Day today, const Sources& sources, Care care)
      : table_(table), policy_(policy), today_(today), sources_(sources), care_(care), tiling_(policy, today) {}

  Plan run() && {
    find_rows();
    sort_partitions();
    find_new_periods();
    merge_old_periods();
    note_total_expiry();
    settle_live_partition();
    if (!policy_.is_rolling) {
      for (const Span span : tiling_.fillers(covered())) create(span, "it lies between periods that have rows");
      settle_catch_all();
    }
    if (created_.size() + slots_.size() > kMostPartitions && !created_.empty()) {
      fail(ErrorKind::Limit,
           "The policy of {} calls for {} partitions, and a table may have {}. Use longer periods, or merge or drop "
           "the old ones.",
           table_.describe(), with_commas(std::ssize(created_) + std::ssize(slots_)), with_commas(kMostPartitions));
    }
    for (const auto& [span, reason] : created_) plan_.changes.push_back({Kind::Create, {}, cut_for(span), reason});
    std::ranges::stable_sort(plan_.changes, {}, &Change::kind);
    return std::move(plan_);
  }

 private:
  void find_rows() {
    if (table_.kind == Table::Kind::Tabular) {
      const std::string& unsupported = sources_.model.tabular->tables[table_.index].unsupported;
      if (!unsupported.empty()) throw Error(ErrorKind::Unsupported, unsupported);
    }
    if (policy_.is_rolling) {
      if (expression_.emplace(*sources_.model.tabular->section, policy_.query).uses_start() && expression_->uses_end())
        return;
      fail(ErrorKind::Invalid,
           "The sourceExpression of the refreshPolicy of {} does not filter by RangeStart and RangeEnd, so each "
           "partition would load the same rows.",
           table_.describe());
    }
    SharedRows rows = shared_rows(table_, policy_, sources_, plan_.cost);
    const std::string* recorded = table_.annotations.find(assl::kRows);
    if (recorded == nullptr || *recorded != rows.annotation) plan_.rows_annotation = std::move(rows.annotation);
    dates_.emplace(table_, std::move(rows.origin), policy_.column, sources_).require_ordered("the date of a policy");
  }

  Cut cut_for(Span span) const {
    Cut cut{format("{:08}", key_of(span.from)), policy_.name_of(span), span};
    if (policy_.is_rolling) {
      cut.rows = {{}, true, {.query = expression_->over(moment_of(span.from), moment_of(span.to))}};
    } else {
      cut.rows = dates_->where(dates_->within(span));
      cut.range = Range{policy_.column, *policy_.by, span}.write();
    }
    return cut;
  }

  void drop(const Part& part, std::string reason) {
    plan_.changes.push_back({Kind::Drop, {&part}, {}, std::move(reason)});
  }

  /// Drops a partition whose rows others will read.
  void replace(const Part& part, std::string reason) {
    drop(part, std::move(reason));
    note_loss(part, origin_of(sources_.model, part));
  }

  /// Among many, the loss of one partition's history would not show in the table's total.
  void note_loss(const Part& part, const Origin& rows) {
    const std::optional<Span> span = part.period ? span_of(*part.period) : std::nullopt;
    if (care_ != Care::AskSource || part.stored == nullptr || (span && tiling_.horizon.expired.contains(*span))) return;
    std::uint64_t held = 0;
    for (const data::Load& load : part.stored->loads)
      held += load.origin == data::Load::Origin::Own ? load.report.rows : 0;
    const std::optional<Bookmark> bookmark = bookmark_of(part, sources_.model);
    const bool is_history = (span && span->to <= policy_.window_start(today_).value_or(INT32_MIN)) ||
                            (bookmark && (bookmark->is_closed || bookmark->gone > 0));
    if (held <= (is_history ? 0 : kToleratedLoss)) return;
    std::uint64_t left = 0;
    unless_gone([&] { left = Relation(table_, rows, sources_).count("", plan_.cost); });
    if (left >= held || !(is_history || is_too_much(held - left, held))) return;
    plan_.losses.push_back(format("The policy reads the rows of {} again, and the source has only {} of its {}.",
                                  part.describe(), with_commas(static_cast<std::int64_t>(left)),
                                  count_of(held, "row")));
  }

  /// Sorts them into slots, the catch-all, and those that go.
  void sort_partitions() {
    std::vector<const Part*> hand_made;
    const Part* cut = nullptr;
    for (const Part& part : table_.parts) {
      const std::optional<Range> range = policy_.is_rolling ? std::nullopt : range_of(part);
      const std::optional<Span> span = part.period ? span_of(*part.period) : std::nullopt;
      const bool is_ours = policy_.is_rolling ? part.is_policy_range && span : range.has_value();
      if (part.is_live && !policy_.is_rolling) {
        fail(ErrorKind::Conflict,
             "The rows of {} stay in the source, and a policy with 'by' stores every row. Remove the policy, or store "
             "the partition.",
             part.describe());
      }
      if (part.is_live) continue;
      if (part.is_frozen) {
        add_frozen(part, range, is_ours, span);
      } else if (!is_ours) {
        hand_made.push_back(&part);
      } else if (cut = &part; range && !range->span && catch_all_ == nullptr) {
        catch_all_ = &part;
      } else if (!span || (range && !equals_ignoring_case(range->column, policy_.column))) {
        replace(part, span ? "the policy goes by another column" : "another partition holds its rows");
      } else {
        add_slot(part, *span, range);
      }
    }
    if (!hand_made.empty() && cut != nullptr && !policy_.is_rolling) {
      fail(ErrorKind::Conflict,
           "The {} is none of those that the policy made, which hold all rows between them. Delete it, or freeze it to "
           "have it hold the period that it is named after.",
           hand_made.front()->describe());
    }
    replace_hand_made(hand_made);
    drop_overlaps();
    choose_pattern();
  }

  void add_slot(const Part& part, Span span, const std::optional<Range>& range) {
    const Horizon& horizon = tiling_.horizon;
    if (horizon.expired.contains(span)) {
      plan_.expired_rows += part.rows();
      return drop(part, "it has expired");
    }
    if (policy_.is_rolling && span.from >= horizon.dated.to) return drop(part, "it lies after the policy's last day");
    // Merged periods stay whole when only the date is set back, unless they must then be reloaded anyway.
    const bool may_split = range ? range->by != *policy_.by : span.to > horizon.merge;
    if (may_split && !tiling_.tile_of(std::max(span.from, horizon.dated.from)).contains(span))
      return replace(part, "the policy has shorter periods");
    slots_.push_back({&part, span, range && !reads(part, *cut_for(span).rows, sources_.model)});
    if (slots_.back().is_outdated) note_loss(part, *cut_for(span).rows);
  }

  void add_frozen(const Part& part, const std::optional<Range>& range, bool is_ours, const std::optional<Span>& span) {
    const auto refuse = [&](std::string_view problem) {
      fail(ErrorKind::Conflict, "The {} is frozen, and the policy could not keep clear of its rows: {}",
           part.describe(), problem);
    };
    if (range && !range->span) refuse("it is the catch-all, which changes with each new period. Thaw it.");
    if (range && !equals_ignoring_case(range->column, policy_.column))
      refuse(format("its period is one of the column '{}'. Thaw it, or keep to that column.", range->column));
    if (!is_ours && policy_.is_rolling) refuse("its source is not a policyRange of whole days. Thaw it.");
    if (!span) refuse("its name does not end in the year, month or day that it holds. Rename it, or thaw it.");
    slots_.push_back({&part, *span});
    if (is_ours) return;
    if (const std::string problem = doubt_about_name(part, *span); !problem.empty()) refuse(problem);
    plan_.changes.push_back({Kind::Alter,
                             {&part},
                             {part.id, part.name, span, std::nullopt, Range{policy_.column, *policy_.by, span}.write()},
                             "it is frozen, and is taken to hold the period that it is named after"});
  }

  /// Why a hand-made partition cannot stand for the period in its name. Empty if it can.
  std::string doubt_about_name(const Part& part, Span span) {
    std::uint64_t own = 0;
    std::uint64_t strays = 0;
    unless_gone([&] {
      const Filter rows(table_, origin_of(sources_.model, part), policy_.column, sources_);
      strays = rows.count(rows.outside({&span, 1}), plan_.cost);
      own = rows.count("", plan_.cost);
    });
    if (strays > 0) {
      return format("its query gives {} outside the period in its name. Correct the query, or thaw it.",
                    count_of(strays, "row"));
    }
    const std::uint64_t all = dates_->count(dates_->within(span), plan_.cost);
    if (all <= std::max(own, part.rows())) return "";
    return format("the period in its name has {}, and it holds only {}. Correct its query, or thaw it.",
                  count_of(all, "row"), with_commas(static_cast<std::int64_t>(std::max(own, part.rows()))));
  }

  void replace_hand_made(std::span<const Part* const> parts) {
    std::uint64_t rows = 0;
    for (const Part* part : parts) {
      replace(*part, "the policy's partitions replace it");
      rows += part->rows();
    }
    if (rows == 0 || tiling_.horizon.expired.empty()) return;
    std::uint64_t expired = 0;
    if (dates_) {
      expired = dates_->count(dates_->within(tiling_.horizon.expired), plan_.cost);
    } else {
      const Span before{shifted(0, Grain::Year, -70), tiling_.horizon.expired.to};
      if (!before.empty() && care_ == Care::AskSource)
        expired = Relation(table_, *cut_for(before).rows, sources_).count("", plan_.cost);
    }
    plan_.expired_rows += std::min(rows, expired);
  }

  void drop_overlaps() {
    std::vector<Span> frozen;
    for (const Slot& slot : slots_) frozen.push_back(slot.part->is_frozen ? slot.span : Span());
    frozen = united(std::move(frozen));
    std::ranges::stable_sort(slots_, {}, &Slot::span);
    Day reached = INT32_MIN;
    for (const Slot& slot : std::exchange(slots_, {})) {
      if (slot.part->is_frozen || (slot.span.from >= reached && without(slot.span, frozen) == std::vector{slot.span})) {
        reached = std::max(reached, slots_.emplace_back(slot).span.to);
      } else {
        replace(*slot.part, "another partition overlaps it");
      }
    }
  }

  /// The newest, which is the likeliest to have been given an aggregation design.
  void choose_pattern() {
    const auto rank = [&](const Part& part) {
      const bool has_design = table_.kind == Table::Kind::MeasureGroup &&
                              sources_.model.schema.facts[table_.index].partitions[part.index].design;
      return std::tuple(!part.is_live, !part.is_frozen, has_design,
                        part.period ? part.period->from.microseconds : INT64_MIN, part.index);
    };
    const auto best = std::ranges::max_element(table_.parts, {}, rank);
    if (best != table_.parts.end() && !best->is_live) plan_.pattern = &*best;
  }

  std::vector<Span> covered() const {
    std::vector<Span> spans = merged_;
    for (const Slot& slot : slots_) spans.push_back(slot.span);
    for (const auto& [span, reason] : created_) spans.push_back(span);
    return united(std::move(spans));
  }

  void create(Span span, const char* reason) { created_.emplace(span, reason); }

  /// Only the days that no partition covers are asked for, so a source that has nothing new reads next to nothing.
  void find_new_periods() {
    for (const Span gap : without(tiling_.horizon.dated, covered())) {
      std::vector<Span> wanted{gap};
      if (dates_) {
        wanted.clear();
        for (const Day day : dates_->days(gap, plan_.cost)) {
          const Span tile = tiling_.tile_of(day);
          wanted.push_back({std::max(tile.from, gap.from), std::min(tile.to, gap.to)});
        }
      }
      for (const Span run : united(std::move(wanted))) {
        for (const Span span : tiling_.cut(run))
          create(span, dates_ ? "the source has rows for it" : "it lies in the policy's window");
      }
    }
    if (!created_.empty() || (dates_ && catch_all_ == nullptr)) reread_foreign_rows();
  }

  /// Rows that a command merged or added to a partition may be those of a period that now gets its own.
  void reread_foreign_rows() {
    const Day window = policy_.window_start(today_).value_or(INT32_MIN);
    std::erase_if(slots_, [&](const Slot& slot) {
      const Part& part = *slot.part;
      if (part.stored == nullptr) return false;
      const auto has = [&](data::Load::Origin origin) {
        return std::ranges::contains(part.stored->loads, origin, &data::Load::origin);
      };
      const bool is_merged = has(data::Load::Origin::Merged);
      if (part.is_frozen && is_merged) refuse_merged_periods(part);
      // Rows that were added to history may exist nowhere else.
      if (part.is_frozen || !(is_merged || (has(data::Load::Origin::Overridden) && slot.span.to > window)))
        return false;
      replace(part, "it holds rows that were merged in or loaded by another query");
      for (const Span span : tiling_.cut({std::max(slot.span.from, tiling_.horizon.dated.from), slot.span.to}))
        create(span, "its rows are read again");
      return true;
    });
  }

  void refuse_merged_periods(const Part& frozen) const {
    std::set<std::string_view> queries;
    for (const data::Load& load : frozen.stored->loads) queries.insert(load.query);
    const auto refuse = [&](const std::string& name) {
      fail(ErrorKind::Conflict,
           "The {} is frozen, and holds the rows of partition '{}', which was merged into it. The policy would load "
           "them a second time. Thaw it for one refresh.",
           frozen.describe(), name);
    };
    if (catch_all_ == nullptr && range_of(frozen)) refuse(kCatchAll);
    for (const auto& [span, reason] : created_) {
      const Cut cut = cut_for(span);
      std::string text = cut.rows->rows.query;
      if (cut.rows->is_m) text = tmsl::Masker(sources_.model.tabular->section).shown_m(text);
      // The origin of a load of M goes on after its text.
      const auto found = queries.lower_bound(text);
      if (found != queries.end() && found->starts_with(text)) refuse(cut.name);
    }
  }

  /// That nothing is left is more likely a wrong date than a table's end.
  void note_total_expiry() {
    const auto has_rows = [](const Slot& slot) { return slot.part->rows() > 0; };
    if (care_ != Care::AskSource || plan_.expired_rows == 0 || std::ranges::any_of(slots_, has_rows)) return;
    if (Relation(table_, *cut_for(tiling_.horizon.dated).rows, sources_).count("", plan_.cost) > 0) return;
    plan_.losses.push_back(format("On {} all the dated rows of {} would expire.", to_iso(today_), table_.describe()));
  }

  void merge_old_periods() {
    std::vector<Tiling::Slot> all;
    for (const Slot& slot : slots_) all.push_back({slot.span, slot.part->is_frozen});
    // A period that is yet to be loaded is merged by the next refresh, so that its neighbours are not read again.
    for (const auto& [span, reason] : created_) all.push_back({span, true});
    std::ranges::stable_sort(all, {}, &Tiling::Slot::span);
    std::set<const Part*> gone;
    for (const Tiling::Merge& merge : tiling_.merges(all)) {
      const auto first = std::ranges::lower_bound(slots_, all[merge.first].span, {}, &Slot::span);
      const std::span<const Slot> group(first, merge.end - merge.first);
      if (!plan_merge(merge.span, group)) continue;
      merged_.push_back(merge.span);
      for (const Slot& slot : group) gone.insert(slot.part);
    }
    for (const Slot& slot : slots_) {
      if (!slot.is_outdated || gone.contains(slot.part)) continue;
      Cut cut = cut_for(slot.span);
      cut.name = slot.part->name;
      plan_.changes.push_back(
          {Kind::Alter, {slot.part}, std::move(cut), "its query is not the one that the policy gives"});
    }
  }

  bool plan_merge(Span span, std::span<const Slot> group) {
    // History that merged with a period in the window would be examined again, and its source may have been purged.
    const Day window = policy_.window_start(today_).value_or(INT32_MIN);
    if (span.from < window && window < span.to) return false;
    Change change{Kind::Merge,
                  {},
                  cut_for(span),
                  format("its query widens to the whole {}", to_string(grain_of(span).value())),
                  true};
    for (const Slot& slot : group) {
      const Part& part = *change.parts.emplace_back(slot.part);
      if (part.report.has_value() != group.front().part->report.has_value()) return false;
      change.follows &= part.report && !part.is_rebound && !slot.is_outdated;
    }
    if (change.follows) {
      // Once merged, a period that has changed would be reloaded with all the others, and its losses hidden among them.
      const auto bookmarks = care_ == Care::AskSource
                                 ? bookmarks_if_current(policy_, change.parts, today_, sources_, plan_.cost)
                                 : std::optional(std::vector<Bookmark>(1));
      if (!bookmarks) return false;
      if (policy_.look_back || policy_.method != Policy::Method::Fingerprint) {
        change.bookmark = combined(*bookmarks);
        change.bookmark->is_closed = span.to <= window;
      }
    }
    plan_.changes.push_back(std::move(change));
    return true;
  }

  /// It begins where the stored ones end, and has no end of its own.
  void settle_live_partition() {
    constexpr Day kLastDay = 2'932'896;  // 31 December 9999.
    const std::vector<Span> stored = covered();
    const Span span{std::max(tiling_.horizon.dated.to, stored.empty() ? INT32_MIN : stored.back().to), kLastDay};
    bool is_wanted = policy_.is_hybrid;
    for (const Part& part : table_.parts) {
      if (!part.is_live) continue;
      const bool fits = part.is_policy_range && part.period && span_of(*part.period) == span;
      if (!fits || !std::exchange(is_wanted, false)) drop(part, "the policy reads other rows live, or none");
    }
    if (!is_wanted) return;
    Cut cut = cut_for(span);
    cut.name = policy_.name_of({span.from, span.from + 1}) + "-onward";
    cut.is_live = true;
    plan_.changes.push_back({Kind::Create, {}, std::move(cut), "it reads the later rows live"});
  }

  /// It takes all that the others leave, so the partitions are complete between refreshes too, whatever loads them.
  void settle_catch_all() {
    const auto left_out = [&](Span expired) {
      std::vector<Span> spans = covered();
      spans.push_back(expired);
      return united(std::move(spans));
    };
    const std::vector<Span> spans = left_out(tiling_.horizon.expired);
    Cut cut{kCatchAll, kCatchAll, std::nullopt, dates_->where(dates_->outside(spans)),
            Range{policy_.column, *policy_.by, std::nullopt, tiling_.horizon.expired}.write()};
    if (catch_all_ == nullptr) {
      plan_.changes.push_back(
          {Kind::Create, {}, std::move(cut), "it takes the rows with no date, or one out of range"});
      return;
    }
    const bool is_same = reads(*catch_all_, *cut.rows, sources_.model);
    if (is_same && left_out(range_of(*catch_all_)->expired) == spans) return;
    if (const auto bookmark = bookmark_of(*catch_all_, sources_.model); !is_same && bookmark && bookmark->gone > 0) {
      plan_.losses.push_back(
          format("The {} is reloaded to make room for other periods, and the source has lost {} of it.",
                 catch_all_->describe(), count_of(bookmark->gone, "row")));
    }
    cut.name = catch_all_->name;
    plan_.changes.push_back(
        {Kind::Alter, {catch_all_}, std::move(cut), "it leaves out the periods of the others, and expired ones"});
  }

  const Table& table_;
  const Policy& policy_;
  Day today_;
  const Sources& sources_;
  Care care_;
  Tiling tiling_;
  std::optional<Filter> dates_;                       ///< All rows, unless the policy is rolling.
  std::optional<tmsl::RangedExpression> expression_;  ///< If it is.
  std::vector<Slot> slots_;                           ///< In order.
  const Part* catch_all_ = nullptr;
  std::map<Span, const char*> created_;  ///< With their reasons.
  std::vector<Span> merged_;
  Plan plan_;
};

}  // namespace

Plan plan_layout(const Table& table, const Policy& policy, Day today, const Sources& sources, Care care) {
  return policy.by ? Planner(table, policy, today, sources, care).run() : Plan();
}

std::optional<Origin> rows_in_layout(const Table& table, const Sources& sources) {
  std::vector<Span> spans;
  std::optional<Range> catch_all;
  std::optional<Range> any;
  for (const Part& part : table.parts) {
    const std::optional<Range> range = range_of(part);
    if (range) (range->span ? any : catch_all) = range;
    if ((range || part.is_policy_range) && part.period) spans.push_back(span_of(*part.period).value_or(Span()));
  }
  spans = united(std::move(spans));
  if (table.refresh_policy) {
    if (spans.empty()) return std::nullopt;
    const tmsl::RangedExpression rows(*sources.model.tabular->section, table.refresh_policy->text("sourceExpression"));
    return Origin{{}, true, {.query = rows.over(moment_of(spans.front().from), moment_of(spans.back().to))}};
  }
  const std::optional<Origin> all = any || catch_all ? recorded_rows(table, sources) : std::nullopt;
  if (!all) return std::nullopt;
  const Filter dates(table, *all, (catch_all ? catch_all : any)->column, sources);
  return dates.where(dates.outside(without(catch_all ? catch_all->expired : Span(), spans)));
}

}  // namespace ck::refresh::policy
