#include "process/review.h"

#include <algorithm>
#include <atomic>

#include "data/keys.h"
#include "process/index_builder.h"
#include "process/linker.h"

namespace ck::process {
namespace {

/// Some codes of one key column.
class CodeFilter {
 public:
  CodeFilter(std::size_t column, std::uint32_t code_count, std::span<const std::uint32_t> codes)
      : column_(column), codes_(codes), bitmap_(code_count / 64 + 1) {
    for (const std::uint32_t code : codes) bitmap_[code / 64] |= std::uint64_t{1} << code % 64;
  }

  /// Appends the segment's rows that have one of the codes.
  void find(const store::Segment& segment, std::vector<std::uint32_t>& rows) const {
    const store::Array& array = segment.columns[column_].low;
    const auto next = std::ranges::lower_bound(codes_, array.bounds.min);
    if (next == codes_.end() || *next > array.bounds.max) return;
    const std::size_t first = rows.size();
    rows.resize(first + segment.rows() + store::kSlack);
    rows.resize(first + store::keep_rows(segment.open(array), {.count = segment.rows()}, bitmap_.data(), &rows[first]));
  }

 private:
  std::size_t column_;
  std::span<const std::uint32_t> codes_;
  std::vector<std::uint64_t> bitmap_;
};

/// The rows that at least one of the filters finds.
std::uint64_t count_rows(std::span<const data::Load> loads, std::span<const CodeFilter> filters) {
  std::vector<store::Segment> segments;
  for (const data::Load& load : loads) {
    for (const data::Piece& piece : load.pieces) piece.table.append_segments(segments);
  }
  std::uint64_t count = 0;
  std::vector<std::uint32_t> rows;
  for (const store::Segment& segment : segments) {
    rows.clear();
    for (const CodeFilter& filter : filters) filter.find(segment, rows);
    if (filters.size() > 1) std::ranges::sort(rows);
    count += rows.size() - std::ranges::unique(rows).size();
  }
  return count;
}

/// The review of one fact table's partitions.
class Review {
 public:
  Review(const Workshop& workshop, star::FactId fact, const DimensionChanges& changes, std::vector<ChangedCodes> codes)
      : workshop_(workshop), fact_(fact), changed_(std::move(codes)), orphaned_rows_(changed_.size()) {
    regrouped_ = regrouped_grains(workshop.schema, fact,
                                  [&](star::DimensionId id, star::AttributeId from, star::AttributeId to) {
                                    return changes.contains(id) && changes.at(id).regroups(from, to);
                                  });
    const data::Keys& keys = *workshop.snapshot()->keys(fact);
    for (const ChangedCodes& changed : changed_) {
      changed_filters_.emplace_back(changed.column, keys.code_count(changed.column), changed.codes);
      orphan_filters_.emplace_back(changed.column, keys.code_count(changed.column), changed.orphaned);
    }
    if (!changed_.empty()) find_flawed_codes(keys);
  }

  bool has_work() const { return !regrouped_.empty() || !changed_.empty(); }

  /// Tells whether indexes were dropped.
  bool review(PartitionRef id) {
    data::Partition partition = *workshop_.snapshot()->partitions(fact_)[id.index];
    const Indexes dropped = indexes_using(partition, regrouped_);
    drop_indexes(dropped, partition);

    std::vector<data::Grain> relinked;
    for (std::size_t c = 0; c < changed_.size(); ++c) {
      const std::uint64_t orphaned = count_rows(partition.loads, {&orphan_filters_[c], 1});
      orphaned_rows_[c] += orphaned;
      const bool has_others = changed_[c].codes.size() > changed_[c].orphaned.size();
      if (orphaned == 0 && (!has_others || count_rows(partition.loads, {&changed_filters_[c], 1}) == 0)) continue;
      const star::Link& link = workshop_.schema.facts[fact_].links[changed_[c].link];
      for (std::size_t a = 0; a < workshop_.schema.dimension_of(link.role).attributes.size(); ++a) {
        relinked.push_back({changed_[c].link, star::AttributeId(a)});
      }
    }
    if (!relinked.empty()) {
      std::ranges::sort(relinked);
      Indexes outdated = indexes_using(partition, relinked);
      drop_indexes(outdated, partition);
      build_indexes(workshop_, fact_, std::move(outdated), partition);
      for (data::Load& load : partition.loads) load.report.unknown_rows = count_rows({&load, 1}, flaw_filters_);
    }
    if (!dropped.empty() || !relinked.empty()) workshop_.put(id, partition);
    return !dropped.empty();
  }

  void warn_of_orphans() const {
    const star::Fact& fact = workshop_.schema.facts[fact_];
    for (std::size_t c = 0; c < changed_.size(); ++c) {
      if (orphaned_rows_[c] == 0) continue;
      workshop_.job.emit({Event::Kind::Warning, fact.name,
                          format("{} rows of measure group '{}' belong to members that were deleted from dimension "
                                 "'{}'. They now count under its unknown member.",
                                 orphaned_rows_[c].load(), fact.name,
                                 workshop_.schema.roles[fact.links[changed_[c].link].role].name)});
    }
  }

 private:
  void find_flawed_codes(const data::Keys& keys) {
    flawed_.resize(keys.columns().size());
    for (std::size_t column = 0; column < flawed_.size(); ++column) {
      std::vector<std::uint16_t> flaws;
      Linker(*workshop_.snapshot(), fact_, column).find_flaws(keys.columns()[column]->read_links(), 0, flaws);
      for (std::uint32_t code = 0; code < flaws.size(); ++code) {
        if (flaws[code] != 0) flawed_[column].push_back(code);
      }
      if (!flawed_[column].empty()) flaw_filters_.emplace_back(column, keys.code_count(column), flawed_[column]);
    }
  }

  const Workshop& workshop_;
  star::FactId fact_;
  std::vector<data::Grain> regrouped_;
  std::vector<ChangedCodes> changed_;
  std::vector<CodeFilter> changed_filters_;  ///< This and the next two go by `changed_`.
  std::vector<CodeFilter> orphan_filters_;
  std::vector<std::atomic<std::uint64_t>> orphaned_rows_;
  std::vector<std::vector<std::uint32_t>> flawed_;  ///< By key column: the codes that lead to an unknown member.
  std::vector<CodeFilter> flaw_filters_;
};

}  // namespace

std::set<PartitionRef> review_partitions(Workshop& workshop, const DimensionChanges& changes) {
  std::vector<std::vector<ChangedCodes>> changed;
  changed.reserve(workshop.schema.facts.size());
  for (std::size_t f = 0; f < workshop.schema.facts.size(); ++f) {
    changed.push_back(relink(workshop, star::FactId(f), changes));
  }
  workshop.refresh();

  std::map<star::FactId, Review> reviews;
  std::vector<Step> steps;
  for (std::size_t f = 0; f < changed.size(); ++f) {
    const star::FactId fact(f);
    if (!workshop.snapshot()->keys(fact)) continue;
    if (!reviews.try_emplace(fact, workshop, fact, changes, std::move(changed[f])).first->second.has_work()) continue;
    for (PartitionRef id{fact}; const auto& partition : workshop.snapshot()->partitions(fact)) {
      if (partition) steps.push_back({.action = Step::Action::ReviewIndexes, .partition = id});
      ++id.index;
    }
  }
  std::vector<std::uint8_t> dropped(steps.size());
  workshop.for_each(steps, [&](std::size_t s) {
    dropped[s] = reviews.at(steps[s].partition.fact).review(steps[s].partition) ? 1 : 0;
  });
  for (const auto& [fact, review] : reviews) review.warn_of_orphans();

  std::set<PartitionRef> losses;
  for (std::size_t s = 0; s < steps.size(); ++s) {
    if (dropped[s] != 0) losses.insert(steps[s].partition);
  }
  return losses;
}

}  // namespace ck::process
