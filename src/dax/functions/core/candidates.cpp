#include "dax/functions/core/candidates.h"

#include "dax/cube/cube_measures.h"
#include "dax/evaluator.h"
#include "dax/filters.h"
#include "dax/frame.h"
#include "dax/functions/core/scanning.h"

namespace ck::dax::core {
namespace {

using semantic::LaneSets;
using tabular::ColumnId;

constexpr std::uint64_t kMaxCrossJoin = 20'000'000;

/// The columns of one table.
struct Cluster {
  tabular::TableId table;
  std::vector<ColumnId> columns;
  Indices places;  ///< Among all the columns.
  std::optional<LaneSets> tuples;
};

class Finder {
 public:
  Finder(const Batch& batch, std::span<const ColumnId> columns) : batch_(batch), width_(columns.size()) {
    for (std::uint32_t i = 0; i < columns.size(); ++i) {
      const tabular::TableId table = batch.model().columns[columns[i]].table;
      const auto known = std::ranges::find(clusters_, table, &Cluster::table);
      Cluster& cluster = known != clusters_.end() ? *known : clusters_.emplace_back(table);
      cluster.columns.push_back(columns[i]);
      cluster.places.push_back(i);
    }
  }

  Groups all() {
    Groups groups = start();
    for (Cluster& cluster : clusters_) groups = cross(groups, tuples(cluster), cluster.places);
    return groups;
  }

  /// By cluster: whether a group's values in it are those of some row of the source's table.
  std::vector<bool> bound_by(const Source& source) const {
    const auto graph = changed(batch_.filters.graph, source.changes);
    const std::vector<bool> loose = column_flags(batch_.model(), source.loosened.at_most(batch_.model()));
    std::vector<bool> bound;
    for (const Cluster& cluster : clusters_) {
      const bool is_reached = cluster.table == *source.table || (graph->path(*source.table, cluster.table) &&
                                                                 graph->filters(cluster.table, *source.table));
      bound.push_back(is_reached &&
                      std::ranges::none_of(cluster.columns, [&](ColumnId column) { return loose[column]; }));
    }
    return bound;
  }

  semantic::Context context_of(const Source& source) const {
    semantic::Context context = batch_.filters;
    context.graph = changed(context.graph, source.changes);
    context.release(source.loosened.at_most(batch_.model()));
    context.release(source.narrowed.at_most(batch_.model()));
    return context;
  }

  /// What the rows of the source's table have in the `bound` clusters.
  Groups listed(const Source& source, const std::vector<bool>& bound, std::span<const Total> totals) const {
    const semantic::Context context = context_of(source);
    semantic::Reader::Listing listing{.table = *source.table, .with_blank_row = source.with_blank_row};
    Indices places;
    for (std::size_t i = 0; i < clusters_.size(); ++i) {
      if (!bound[i]) continue;
      listing.columns.append_range(clusters_[i].columns);
      places.append_range(clusters_[i].places);
    }
    std::vector<std::optional<Vector>> results;
    const bool has_totals = is_same(context, batch_.filters) && !source.with_blank_row;
    Groups groups =
        cross(start(),
              has_totals ? list_with_totals(batch_, listing, totals, results) : batch_.reader().list(listing, context),
              places);
    if (batch_.lanes() == 1 && places.size() == width_) groups.totals = std::move(results);
    return groups;
  }

  Groups with_rows(const Source& source, std::span<const Total> totals) {
    const std::vector<bool> bound = bound_by(source);
    const bool is_unchanged = is_same(context_of(source), batch_.filters);
    Groups groups = listed(source, bound, totals);
    for (std::size_t i = 0; i < clusters_.size(); ++i) {
      if (bound[i] && !is_unchanged) groups = within(groups, clusters_[i]);
    }
    for (std::size_t i = 0; i < clusters_.size(); ++i) {
      if (!bound[i]) groups = cross(groups, tuples(clusters_[i]), clusters_[i].places);
    }
    return groups;
  }

  Groups none() const { return {{}, std::vector<Indices>(width_)}; }
  Groups start() const { return {sequence(batch_.lanes()), std::vector<Indices>(width_)}; }

 private:
  const LaneSets& tuples(Cluster& cluster) const {
    if (!cluster.tuples) cluster.tuples = batch_.reader().list({cluster.table, cluster.columns, true}, batch_.filters);
    return *cluster.tuples;
  }

  /// Each group with each tuple of its lane, whose members go to these places.
  Groups cross(const Groups& groups, const LaneSets& sets, const Indices& places) const {
    std::uint64_t total = 0;
    for (const std::uint32_t lane : groups.lanes) total += sets.end(sets.set(lane)) - sets.begin(sets.set(lane));
    batch_.reserve(std::min(total, kMaxCrossJoin));
    if (total > kMaxCrossJoin && total > sets.sets->members[0].size()) {
      fail(ErrorKind::Limit,
           "The columns to group by have {} combinations or more, and the limit is {}. Filter them, or "
           "use expressions that are blank where a table has no rows.",
           total, kMaxCrossJoin);
    }
    Indices from;
    Indices tuples;
    from.reserve(total);
    tuples.reserve(total);
    for (std::uint32_t i = 0; i < groups.size(); ++i) {
      const std::uint32_t set = sets.set(groups.lanes[i]);
      for (std::uint32_t tuple = sets.begin(set), end = sets.end(set); tuple < end; ++tuple) tuples.push_back(tuple);
      from.resize(tuples.size(), i);
    }
    Groups result = groups.pick(from);
    for (std::size_t i = 0; i < places.size(); ++i)
      result.members[places[i]] = gather({sets.sets, &sets.sets->members[i]}, tuples);
    return result;
  }

  /// Those whose values in the cluster are among its tuples.
  Groups within(const Groups& groups, Cluster& cluster) const {
    const LaneSets& sets = tuples(cluster);
    const std::size_t count = sets.sets->members[0].size();
    Indices set_of;
    for (std::uint32_t set = 0; set < sets.sets->ends.size(); ++set) set_of.resize(sets.end(set), set);
    for (const std::uint32_t lane : groups.lanes) set_of.push_back(sets.set(lane));
    std::vector<SharedIndices> numbers{share(std::move(set_of))};
    for (std::size_t i = 0; i < cluster.places.size(); ++i) {
      Indices members = sets.sets->members[i];
      members.append_range(groups.members[cluster.places[i]]);
      numbers.push_back(share(std::move(members)));
    }
    const semantic::LaneClasses classes = group(numbers, count + groups.size());
    Indices kept = sequence(groups.size());
    std::erase_if(kept, [&](std::uint32_t i) { return classes.firsts[classes.class_of[count + i]] >= count; });
    return groups.pick(kept);
  }

  const Batch& batch_;
  std::size_t width_;
  std::vector<Cluster> clusters_;
};

Groups unite(Groups one, Groups other) {
  if (one.size() == 0) return other;
  one.totals.clear();
  one.lanes.append_range(other.lanes);
  std::vector<SharedIndices> numbers{share(one.lanes)};
  for (std::size_t i = 0; i < one.members.size(); ++i) {
    if (one.members[i].empty()) continue;
    one.members[i].append_range(other.members[i]);
    numbers.push_back(share(one.members[i]));
  }
  return one.pick(group(numbers, one.size()).firsts);
}

/// Whether `wide` holds wherever `narrow` does.
bool covers(const Source& wide, const Source& narrow) {
  if (wide.table != narrow.table || wide.changes != narrow.changes || (narrow.with_blank_row && !wide.with_blank_row))
    return false;
  Source both = wide;
  both.loosened.add(narrow.loosened);
  both.narrowed.add(narrow.narrowed);
  return both == wide;
}

/// Whether each source binds some cluster. It settles them.
bool is_telling(const Finder& finder, Support& support) {
  if (!support) return false;
  for (Source& source : *support) source.settle(false);
  return std::ranges::all_of(*support, [&](const Source& source) {
    return source.table && source.variable == kNone && std::ranges::contains(finder.bound_by(source), true);
  });
}

template <typename Find>
Groups of_any(const Finder& finder, const std::vector<Source>& sources, Find find) {
  Groups groups = finder.none();
  for (const Source& source : sources) {
    const auto makes_needless = [&](const Source& other) { return other != source && covers(other, source); };
    if (std::ranges::none_of(sources, makes_needless)) groups = unite(std::move(groups), find(source));
  }
  return groups;
}

}  // namespace

Groups Groups::pick(std::span<const std::uint32_t> from) const {
  const auto picked = [&](const Indices& values) {
    return values.empty() ? Indices() : gather({SharedIndices(), &values}, from);
  };
  Groups result{picked(lanes)};
  for (const Indices& column : members) result.members.push_back(picked(column));
  return result;
}

Groups find_groups(const Batch& batch, std::span<const ColumnId> columns, Support support,
                   std::span<const Total> totals) {
  if (CubeMeasures* cube = batch.evaluator().cube) {
    if (std::optional<Groups> found = cube->find_groups(batch, columns, support)) return *std::move(found);
  }
  Finder finder(batch, columns);
  if (!is_telling(finder, support)) return finder.all();
  return of_any(finder, *support, [&](const Source& source) { return finder.with_rows(source, totals); });
}

Groups find_occupied(const Batch& batch, std::span<const ColumnId> columns, Support support,
                     std::span<const Total> totals) {
  const Finder finder(batch, columns);
  if (!is_telling(finder, support)) return finder.start();
  if (support->empty()) return finder.none();
  std::vector<bool> bound = finder.bound_by(support->front());
  for (const Source& source : *support) {
    const std::vector<bool> own = finder.bound_by(source);
    for (std::size_t i = 0; i < bound.size(); ++i) bound[i] = bound[i] && own[i];
  }
  if (!std::ranges::contains(bound, true)) return finder.start();
  return of_any(finder, *support, [&](const Source& source) { return finder.listed(source, bound, totals); });
}

}  // namespace ck::dax::core
