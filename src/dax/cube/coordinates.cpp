#include "dax/cube/coordinates.h"

#include <algorithm>

#include "dax/filters.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"

namespace ck::dax {
namespace {

using semantic::Coordinates;
using semantic::CubeShape;
using semantic::Filter;
using semantic::LaneSets;
using semantic::Node;
using tabular::ColumnId;
using tabular::TableId;

constexpr std::size_t kMaxTuples = 50'000'000;

void guard_tuples(std::size_t count) {
  if (count <= kMaxTuples) return;
  fail(ErrorKind::Limit, "The filters of a cube's measure have over {} combinations of members in all.", kMaxTuples);
}

/// Gives each tuple of a filter a lane of its own, so that its columns can be followed into their tables one by one.
/// `owners` has what each lane came from.
void split_lanes(std::size_t place, semantic::Context& context, Indices& owners) {
  const LaneSets split = context.filters[place].tuples;
  Indices origins;
  Indices tuples;
  for (std::uint32_t lane = 0; lane < context.lanes; ++lane) {
    for (std::uint32_t t = split.begin(split.set(lane)); t < split.end(split.set(lane)); ++t) tuples.push_back(t);
    origins.resize(tuples.size(), lane);
    guard_tuples(tuples.size());
  }
  context = context.pick(origins);
  context.filters[place].tuples = {
      std::make_shared<const semantic::TupleSets>(split.sets->columns, split.sets->members), share(std::move(tuples))};
  owners = scan::pick(owners, origins);
}

/// Tuples of members, each of one lane. Lanes are in order.
struct Tuples {
  Indices lanes;
  std::vector<std::vector<Node>> nodes;

  void keep(const Indices& kept) {
    lanes = scan::pick(lanes, kept);
    for (std::vector<Node>& column : nodes) column = scan::pick(column, kept);
  }

  /// Each with each tuple of its lane's set. `nodes_of` has a table for each of their columns.
  void cross(const LaneSets& sets, std::span<const std::span<const Node>> nodes_of) {
    Indices from;
    Indices places;
    for (std::uint32_t i = 0; i < lanes.size(); ++i) {
      const std::uint32_t set = sets.set(lanes[i]);
      for (std::uint32_t t = sets.begin(set); t < sets.end(set); ++t) places.push_back(t);
      from.resize(places.size(), i);
      guard_tuples(places.size());
    }
    keep(from);
    for (std::size_t column = 0; column < nodes_of.size(); ++column) {
      std::vector<Node>& added = nodes.emplace_back();
      for (const std::uint32_t place : places) added.push_back(nodes_of[column][sets.sets->members[column][place]]);
    }
  }

  void drop_nameless() {
    Indices kept = sequence(lanes.size());
    std::erase_if(kept, [&](std::uint32_t i) {
      return std::ranges::any_of(nodes, [&](const auto& column) { return column[i] == semantic::kNoNode; });
    });
    if (kept.size() < lanes.size()) keep(kept);
  }

  void drop_repeated() {
    scan::MemberColumns columns(nodes.begin(), nodes.end());
    columns.emplace_back(lanes);
    keep(scan::first_rows(scan::number_rows(columns, lanes.size())));
  }
};

bool intersect(const SortedSet<TableId>& one, const SortedSet<TableId>& other) {
  return std::ranges::any_of(one, [&](TableId table) { return other.contains(table); });
}

}  // namespace

/// Filters that become one part of the coordinates.
struct Locator::Cluster {
  std::vector<Filter> filters;
  Grains grains;
  bool is_whole = false;
};

TableId Locator::table_of(std::uint32_t grain) const {
  return shape_.model.columns[shape_.grains[grain].ordinal].table;
}

Locator::TableSet Locator::tables_of(const Grains& grains) const {
  TableSet tables;
  for (const std::uint32_t grain : grains) tables.insert(table_of(grain));
  return tables;
}

void Locator::add(std::uint32_t grain, Grains& grains) const {
  std::uint32_t deepest = grain;
  grains.erase_if([&](std::uint32_t other) {
    if (hierarchy_of(other) != hierarchy_of(grain)) return false;
    if (shape_.grains[other].depth > shape_.grains[deepest].depth) deepest = other;
    return true;
  });
  grains.insert(deepest);
}

Locator::Grains Locator::grains_of(std::span<const ColumnId> columns) const {
  Grains grains;
  for (const ColumnId column : columns) {
    if (shape_.columns[column].grain != CubeShape::kNoGrain) {
      add(shape_.columns[column].grain, grains);
      continue;
    }
    for (const std::uint32_t grain : shape_.tables[shape_.model.columns[column].table].grains) add(grain, grains);
  }
  const auto is_key = [&](std::uint32_t grain) {
    const semantic::Hierarchy& hierarchy = *shape_.grains[grain].hierarchy;
    return hierarchy.attributes().front() == hierarchy.dimension()->definition().key;
  };
  TableSet keyed;
  for (const std::uint32_t grain : grains) {
    if (is_key(grain)) keyed.insert(table_of(grain));
  }
  grains.erase_if([&](std::uint32_t grain) {
    return keyed.contains(table_of(grain)) && !is_key(grain) && shape_.grains[grain].calculated.empty();
  });
  return grains;
}

bool Locator::needs_formulas(std::uint32_t grain) const {
  return !shape_.grains[grain].calculated.empty() || cells_.has_operators(hierarchy_of(grain));
}

// Filters on one hierarchy go together, as a name and its keys must. One on several hierarchies stays apart, so that it
// is the same set for all the groups within it. In the `whole` tables, and those that filters tie to them, all go
// together.
std::vector<Locator::Cluster> Locator::clusters(const semantic::Context& context, TableSet whole) const {
  std::vector<Cluster> pending;
  for (const Filter& filter : context.filters) {
    const Grains grains = grains_of(filter.columns);
    if (grains.empty()) continue;
    if (grains.size() > 1 && std::ranges::any_of(grains, [&](std::uint32_t grain) { return needs_formulas(grain); }))
      whole.insert_all(tables_of(grains));
    pending.push_back({{filter}, grains});
  }
  for (std::size_t before = 0; before != whole.size();) {
    before = whole.size();
    for (const Cluster& cluster : pending) {
      if (const TableSet own = tables_of(cluster.grains); intersect(own, whole)) whole.insert_all(own);
    }
  }
  std::vector<Cluster> found;
  for (Cluster& next : pending) {
    next.is_whole = intersect(tables_of(next.grains), whole);
    const Cluster alone = next;
    std::erase_if(found, [&](const Cluster& other) {
      const bool joins = alone.is_whole
                             ? intersect(tables_of(alone.grains), tables_of(other.grains))
                             : alone.grains.size() == 1 && other.grains.size() == 1 &&
                                   hierarchy_of(*alone.grains.begin()) == hierarchy_of(*other.grains.begin());
      if (!joins) return false;
      next.filters.append_range(other.filters);
      for (const std::uint32_t grain : other.grains) add(grain, next.grains);
      return true;
    });
    found.push_back(std::move(next));
  }
  return found;
}

Coordinates::Part Locator::part_of(const Cluster& cluster, semantic::Context context) const {
  context.filters = cluster.filters;
  semantic::LaneClasses classes = semantic::classes_of(context.filters, context.lanes);
  context = context.pick(classes.firsts);
  Indices owners = sequence(context.lanes);
  bool is_split = false;
  for (std::size_t place = 0; place < context.filters.size(); ++place) {
    const Filter& filter = context.filters[place];
    if (filter.tuples.sets->ends.empty() || tables_of(grains_of(filter.columns)).size() == 1) continue;
    split_lanes(place, context, owners);
    is_split = true;
  }

  Coordinates::Part part{.set_of = std::move(classes.class_of), .is_whole = cluster.is_whole};
  Tuples tuples{sequence(context.lanes)};
  for (const TableId table : tables_of(cluster.grains)) {
    semantic::Reader::Listing listing{.table = table, .with_blank_row = true};
    std::vector<std::span<const Node>> nodes_of;
    for (const std::uint32_t grain : cluster.grains) {
      if (table_of(grain) != table) continue;
      listing.columns.push_back(shape_.grains[grain].ordinal);
      nodes_of.push_back(tables_.nodes(grain));
      part.sets.hierarchies.push_back(hierarchy_of(grain));
    }
    tuples.cross(reader_.list(listing, context), nodes_of);
  }
  tuples.lanes = scan::pick(owners, tuples.lanes);
  tuples.drop_nameless();
  if (is_split) tuples.drop_repeated();

  part.sets.nodes = std::move(tuples.nodes);
  part.sets.ends.resize(classes.firsts.size());
  for (const std::uint32_t set : tuples.lanes) ++part.sets.ends[set];
  for (std::size_t set = 1; set < part.sets.ends.size(); ++set) part.sets.ends[set] += part.sets.ends[set - 1];
  return part;
}

// Sets that differ from lane to lane would each cost a scan, unless they can be added up from their tuples.
bool Locator::needs_whole(const Cluster& cluster, const semantic::NodeSets& sets) const {
  std::size_t large = 0;
  for (std::uint32_t set = 0; set < sets.ends.size(); ++set) large += sets.size(set) > 1 ? 1 : 0;
  if (cluster.is_whole || large == 0) return false;
  if (large > 1 || std::ranges::contains(cluster.filters, kGroupingTag, &Filter::tag)) return true;
  const auto has_calculated = [](const std::vector<Node>& nodes) {
    return std::ranges::any_of(nodes, [](Node node) { return node >= semantic::kMaxNodes; });
  };
  return std::ranges::any_of(sets.nodes, has_calculated) ||
         std::ranges::any_of(sets.hierarchies, [&](semantic::HierarchyId id) { return cells_.has_operators(id); });
}

std::vector<Locator::Located> Locator::locate(const semantic::Context& context) const {
  Coordinates apart{context.lanes};
  std::vector<bool> is_deferred(context.lanes);
  TableSet whole;
  for (const Cluster& cluster : clusters(context, {})) {
    const Coordinates::Part& part = apart.parts.emplace_back(part_of(cluster, context));
    if (!needs_whole(cluster, part.sets)) continue;
    whole.insert_all(tables_of(cluster.grains));
    for (std::size_t lane = 0; lane < context.lanes; ++lane) {
      if (part.sets.size(part.set_of[lane]) > 1) is_deferred[lane] = true;
    }
  }
  if (whole.empty()) return {{sequence(context.lanes), std::move(apart)}};

  std::vector<Located> located(2);
  for (std::uint32_t lane = 0; lane < context.lanes; ++lane) located[is_deferred[lane] ? 1 : 0].lanes.push_back(lane);
  for (Coordinates::Part& part : apart.parts) part.set_of = scan::pick(part.set_of, located[0].lanes);
  located[0].cells = {located[0].lanes.size(), std::move(apart.parts)};
  const semantic::Context deferred = context.pick(located[1].lanes);
  located[1].cells.cells = deferred.lanes;
  for (const Cluster& cluster : clusters(deferred, whole)) located[1].cells.parts.push_back(part_of(cluster, deferred));
  std::erase_if(located, [](const Located& some) { return some.lanes.empty(); });
  return located;
}

}  // namespace ck::dax
