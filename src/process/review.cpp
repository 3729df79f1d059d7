#include "process/review.h"

#include <algorithm>
#include <atomic>

#include "data/keys.h"
#include "process/amender.h"
#include "process/index_builder.h"
#include "process/linker.h"

namespace ck::process {
namespace {

std::vector<data::Grain> grains_of_link(const star::Schema& schema, star::FactId fact, std::size_t link) {
  std::vector<data::Grain> grains;
  const std::size_t count = schema.dimension_of(schema.facts[fact].links[link].role).attributes.size();
  grains.reserve(count);
  for (std::size_t a = 0; a < count; ++a) grains.push_back({link, star::AttributeId(a)});
  return grains;
}

/// Whether members that the link leads to, or through, have come, gone or moved.
bool has_changed(const star::Schema& schema, const star::Fact& fact, const star::Link& link,
                 star::AttributeId attribute, const DimensionChanges& changes) {
  const auto found = changes.find(schema.roles[link.role].dimension);
  if (found != changes.end()) {
    const DimensionChange& change = found->second;
    if (!change.added(link.granularity).empty() || change.has_deleted(link.granularity)) return true;
    if (attribute != link.granularity && change.regroups(link.granularity, attribute)) return true;
  }
  return link.kind == star::Link::Kind::Reference &&
         has_changed(schema, fact, *fact.link(link.via.role), link.via.attribute, changes);
}

/// With no rows at hand, the aggregations of a HOLAP partition cannot be amended. Tells whether any was dropped.
bool review_live(const Workshop& workshop, PartitionRef id, const DimensionChanges& changes) {
  const star::Fact& fact = workshop.schema.facts[id.fact];
  const auto is_changed = [&](data::Grain grain) {
    return has_changed(workshop.schema, fact, fact.links[grain.link], grain.attribute, changes);
  };
  bool has_other_rows = false;
  for (std::size_t link = 0; link < fact.links.size() && fact.partitions[id.index].errors.discard_rows; ++link) {
    has_other_rows |=
        fact.links[link].kind != star::Link::Kind::Bridge && is_changed({link, fact.links[link].granularity});
  }
  data::Partition partition = *workshop.snapshot()->partitions(id.fact)[id.index];
  const std::size_t dropped = std::erase_if(partition.aggregations, [&](const data::Aggregation& aggregation) {
    return has_other_rows || std::ranges::any_of(aggregation.grains, is_changed);
  });
  if (dropped > 0) workshop.put(id, partition);
  return dropped > 0;
}

/// The review of one fact table's partitions.
class Review {
 public:
  Review(const Workshop& workshop, star::FactId fact, const data::Snapshot& before, const DimensionChanges& changes,
         std::vector<ChangedCodes> codes)
      : workshop_(workshop), fact_(fact), changed_(std::move(codes)), orphaned_rows_(changed_.size()) {
    regrouped_ = regrouped_grains(workshop.schema, fact,
                                  [&](star::DimensionId id, star::AttributeId from, star::AttributeId to) {
                                    return changes.contains(id) && changes.at(id).regroups(from, to);
                                  });
    const data::Keys& keys = *workshop.snapshot()->keys(fact);
    std::vector<data::Grain> grains = regrouped_;
    for (const ChangedCodes& changed : changed_) {
      changed_filters_.emplace_back(changed.column, keys.code_count(changed.column), changed.codes);
      orphan_filters_.emplace_back(changed.column, keys.code_count(changed.column), changed.orphaned);
      grains.append_range(grains_of_link(workshop.schema, fact, changed.link));
    }
    if (has_work()) amender_.emplace(workshop, fact, before, std::move(grains));
  }

  bool has_work() const { return !regrouped_.empty() || !changed_.empty(); }

  /// Tells whether indexes were dropped. With `mends`, aggregations that are quick to amend are not.
  bool review(PartitionRef id, bool mends) {
    data::Partition partition = *workshop_.snapshot()->partitions(fact_)[id.index];
    const std::vector<data::Grain> relinked = relinked_grains(partition);
    const Indexes regrouped = indexes_using(partition, regrouped_);
    const bool has_doubts = doubt_discards(partition);
    if (regrouped.empty() && relinked.empty() && !has_doubts) return false;
    if (!mends) drop_indexes(regrouped, partition);

    std::vector<data::Grain> changed;
    std::ranges::set_union(regrouped_, relinked, std::back_inserter(changed));
    Indexes outdated = indexes_using(partition, changed);
    amender_.value().amend(partition, outdated.aggregations);
    drop_indexes(outdated, partition);
    std::erase_if(outdated.aggregations, [&](const data::Aggregation& aggregation) {
      return std::ranges::contains(regrouped.aggregations, aggregation.grains, &data::Aggregation::grains);
    });
    std::erase_if(outdated.bitmaps, [&](data::Grain grain) { return std::ranges::contains(regrouped_, grain); });
    build_indexes(workshop_, fact_, std::move(outdated), partition);
    for (data::Load& load : partition.loads) {
      if (relinked.empty()) break;
      const std::uint64_t unknown = CodeFilter::count(flaw_filters(), {&load, 1});
      if (unknown > load.report.unknown_rows || CodeFilter::count(orphan_filters_, {&load, 1}) > 0)
        load.doubt = data::Load::Doubt::MemberDeleted;
      load.report.unknown_rows = unknown;
    }
    workshop_.put(id, partition);
    return !regrouped.empty();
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
  /// The keys of discarded rows have codes too, but nothing says which loads had which. Tells whether it marked any.
  bool doubt_discards(data::Partition& partition) const {
    const auto finds_members = [](const ChangedCodes& changed) {
      return changed.codes.size() > changed.orphaned.size();
    };
    if (std::ranges::none_of(changed_, finds_members)) return false;
    bool has_marked = false;
    for (data::Load& load : partition.loads) {
      if (load.report.discarded_rows == 0 || load.doubt != data::Load::Doubt::None) continue;
      load.doubt = data::Load::Doubt::RowsDiscarded;
      has_marked = true;
    }
    return has_marked;
  }

  /// Of the links on which some of the partition's rows have another member, in order.
  std::vector<data::Grain> relinked_grains(const data::Partition& partition) {
    std::vector<data::Grain> grains;
    for (std::size_t c = 0; c < changed_.size(); ++c) {
      const std::uint64_t orphaned = CodeFilter::count({&orphan_filters_[c], 1}, partition.loads);
      orphaned_rows_[c] += orphaned;
      const bool has_others = changed_[c].codes.size() > changed_[c].orphaned.size();
      if (orphaned > 0 || (has_others && CodeFilter::count({&changed_filters_[c], 1}, partition.loads) > 0)) {
        grains.append_range(grains_of_link(workshop_.schema, fact_, changed_[c].link));
      }
    }
    std::ranges::sort(grains);
    return grains;
  }

  /// For the codes that lead to an unknown member.
  const std::vector<CodeFilter>& flaw_filters() const {
    return flaw_filters_.get(0, [&] {
      const data::Keys& keys = *workshop_.snapshot()->keys(fact_);
      std::vector<CodeFilter> filters;
      for (std::size_t column = 0; column < keys.columns().size(); ++column) {
        std::vector<std::uint16_t> flaws;
        Linker(*workshop_.snapshot(), fact_, column).find_flaws(keys.columns()[column]->read_links(), 0, flaws);
        std::vector<std::uint32_t> codes;
        for (std::uint32_t code = 0; code < flaws.size(); ++code) {
          if (flaws[code] != 0) codes.push_back(code);
        }
        if (!codes.empty()) filters.emplace_back(column, keys.code_count(column), std::move(codes));
      }
      return filters;
    });
  }

  const Workshop& workshop_;
  star::FactId fact_;
  std::vector<data::Grain> regrouped_;
  std::vector<ChangedCodes> changed_;
  std::vector<CodeFilter> changed_filters_;  ///< This and the next two go by `changed_`.
  std::vector<CodeFilter> orphan_filters_;
  std::vector<std::atomic<std::uint64_t>> orphaned_rows_;
  Memo<int, std::vector<CodeFilter>> flaw_filters_;
  std::optional<Amender> amender_;
};

}  // namespace

std::set<PartitionRef> review_partitions(Workshop& workshop, const data::Snapshot& before,
                                         const DimensionChanges& changes, const std::set<PartitionRef>& mended) {
  std::vector<std::vector<ChangedCodes>> changed;
  changed.reserve(workshop.schema.facts.size());
  for (std::size_t f = 0; f < workshop.schema.facts.size(); ++f) {
    changed.push_back(relink(workshop, star::FactId(f), changes));
  }
  workshop.refresh();

  const auto is_live = [&](PartitionRef id) {
    return workshop.schema.facts[id.fact].partitions[id.index].storage != star::Storage::Molap;
  };
  std::map<star::FactId, Review> reviews;
  std::vector<Step> steps;
  for (std::size_t f = 0; f < changed.size(); ++f) {
    const star::FactId fact(f);
    if (!workshop.snapshot()->keys(fact)) continue;
    const Review& review =
        reviews.try_emplace(fact, workshop, fact, before, changes, std::move(changed[f])).first->second;
    for (PartitionRef id{fact}; const auto& partition : workshop.snapshot()->partitions(fact)) {
      if (partition && (is_live(id) || review.has_work()))
        steps.push_back({.action = Step::Action::ReviewIndexes, .partition = id});
      ++id.index;
    }
  }
  std::vector<std::uint8_t> dropped(steps.size());
  workshop.for_each(steps, [&](std::size_t s) {
    const PartitionRef id = steps[s].partition;
    const bool has_lost =
        is_live(id) ? review_live(workshop, id, changes) : reviews.at(id.fact).review(id, mended.contains(id));
    dropped[s] = has_lost ? 1 : 0;
  });
  for (const auto& [fact, review] : reviews) review.warn_of_orphans();

  std::set<PartitionRef> losses;
  for (std::size_t s = 0; s < steps.size(); ++s) {
    if (dropped[s] != 0) losses.insert(steps[s].partition);
  }
  return losses;
}

}  // namespace ck::process
