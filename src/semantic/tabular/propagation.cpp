#include "semantic/tabular/propagation.h"

#include <algorithm>
#include <set>

#include "data/tabular/dependencies.h"
#include "data/tabular/links.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"
#include "scan/tabular/scanner.h"
#include "semantic/tabular/matching.h"

namespace ck::semantic {
namespace {

using tabular::ColumnId;
using tabular::Member;
using tabular::TableId;

/// Beyond this many, a filter that joins unrelated columns is refused.
constexpr std::size_t kMaxCases = std::size_t{1} << 26;

/// By which way each table's filters reach the one that is read.
struct Ways {
  static constexpr std::size_t kNone = SIZE_MAX;
  static constexpr std::size_t kDirect = SIZE_MAX - 1;

  Ways(const tabular::Graph& graph, TableId table, std::span<const TableId> behind)
      : way_of(graph.model().tables.size(), kNone) {
    const auto claim = [&](ColumnId column, std::size_t way) {
      const TableId next = graph.model().columns[column].table;
      if (way_of[next] != kNone || std::ranges::contains(behind, next)) return false;
      way_of[next] = way;
      reached.push_back(next);
      return true;
    };
    claim(graph.model().tables[table].row_number, kDirect);
    for (std::size_t next = 0; next < reached.size();) {
      for (const tabular::Hop& hop : graph.hops(reached[next++])) claim(hop.to, kDirect);
    }
    for (std::size_t next = 0; next < reached.size();) {
      const TableId from = reached[next++];
      for (const tabular::Hop& hop : graph.hops(from)) claim(hop.to, way_of[from]);
      for (const tabular::Graph::Inflow& inflow : graph.inflows(from)) {
        const bool is_entry = way_of[from] == kDirect;
        if (claim(inflow.source, is_entry ? inflows.size() : way_of[from]) && is_entry) inflows.push_back(inflow);
      }
    }
  }

  std::vector<std::size_t> way_of;  ///< By table: a place in `inflows`, or one of the above.
  std::vector<TableId> reached;
  std::vector<tabular::Graph::Inflow> inflows;
};

class Propagation {
 public:
  Propagation(const Reader& reader, TableId table, const Context& context, std::span<const TableId> behind)
      : reader_(reader),
        model_(reader.model()),
        table_(table),
        context_(context),
        behind_(behind),
        ways_(*context.graph, table, behind) {}

  Propagated run() {
    for (const Filter& filter : context_.filters) {
      std::vector<ColumnId> columns = needed_columns(filter);
      if (!columns.empty()) filters_.push_back({filter.tuples, std::move(columns), filter.graph});
    }
    result_.classes = classes_of(filters_, context_.lanes);
    result_.cases = result_.classes.firsts.size();
    for (Filter& filter : filters_) filter = compacted(filter, result_.classes.firsts);
    for (std::size_t f = 0; f < filters_.size(); ++f) {
      const auto ways_differ = [&](ColumnId column) { return way_of(column) != way_of(filters_[f].columns.front()); };
      if (!filters_[f].tuples.sets->ends.empty() && std::ranges::any_of(filters_[f].columns, ways_differ))
        split_cases(f);
    }
    for (const Filter& filter : filters_) restrict(part_of(filter, Ways::kDirect));
    for (std::size_t way = 0; way < ways_.inflows.size(); ++way) restrict(brought_in(way));
    return std::move(result_);
  }

 private:
  const data::Tables& tables() const { return reader_.scanner().tables(); }
  TableId table_of(ColumnId column) const { return model_.columns[column].table; }
  bool is_row_number(ColumnId column) const { return column == model_.table_of(column).row_number; }
  std::size_t way_of(ColumnId column) const { return ways_.way_of[table_of(column)]; }

  bool is_yet_to_be_calculated(ColumnId column) const {
    const auto calculating = reader_.calculating();
    return calculating && model_.columns[column].kind == tabular::Column::Kind::Calculated &&
           tables().dependencies().position(column) >= tables().dependencies().position(*calculating);
  }

  /// Those that reach the table, less those that the others imply.
  std::vector<ColumnId> needed_columns(const Filter& filter) const {
    std::vector<ColumnId> columns = filter.columns;
    std::erase_if(columns,
                  [&](ColumnId column) { return way_of(column) == Ways::kNone || is_yet_to_be_calculated(column); });
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const ColumnId row = columns[i];
      if (!is_row_number(row)) continue;
      std::erase_if(columns, [&](ColumnId other) {
        if (other == row || table_of(other) == table_of(row)) return other != row;
        const auto path = filter.graph ? filter.graph->path(table_of(row), table_of(other)) : std::nullopt;
        return path && path == context_.graph->path(table_of(row), table_of(other));
      });
      i = std::ranges::find(columns, row) - columns.begin();
    }
    return columns;
  }

  /// What the listed tuples have in a column that the filter restricts.
  std::vector<Member> members_of(const Filter& filter, ColumnId column, std::span<const std::uint32_t> tuples) const {
    const TupleSets& sets = *filter.tuples.sets;
    const std::size_t place = std::ranges::find(sets.columns, column) - sets.columns.begin();
    if (place < sets.columns.size()) return scan::pick(sets.members[place], tuples);
    const tabular::Graph& graph = filter.graph ? *filter.graph : *context_.graph;
    std::optional<std::pair<std::size_t, std::size_t>> nearest;  // The hops from a row number, and its place.
    for (std::size_t c = 0; c < sets.columns.size(); ++c) {
      const auto path =
          is_row_number(sets.columns[c]) ? graph.path(table_of(sets.columns[c]), table_of(column)) : std::nullopt;
      if (path && (!nearest || path->size() < nearest->first)) nearest = {path->size(), c};
    }
    check(nearest.has_value(), "a filter's columns are reached from its tuples");
    return reader_.members_at(table_of(sets.columns[nearest->second]),
                              scan::pick(sets.members[nearest->second], tuples), column, graph);
  }

  /// For these lanes, with just their sets, and with members for just its columns.
  Filter compacted(const Filter& filter, std::span<const std::uint32_t> lanes) const {
    const LaneSets picked = pick(filter.tuples, lanes);
    Indices set_of = picked.set_of ? scan::number_rows({*picked.set_of}, lanes.size()) : Indices();
    const Indices used = picked.set_of ? scan::pick(*picked.set_of, scan::first_rows(set_of)) : Indices{0};
    TupleSets sets{filter.columns};
    Indices tuples;
    bool are_single = true;
    for (const std::uint32_t set : used) {
      for (std::uint32_t t = picked.begin(set), end = picked.end(set); t < end; ++t) tuples.push_back(t);
      sets.ends.push_back(static_cast<std::uint32_t>(tuples.size()));
      are_single = are_single && tuples.size() == sets.ends.size();
    }
    if (are_single) sets.ends.clear();
    for (const ColumnId column : filter.columns) sets.members.push_back(members_of(filter, column, tuples));
    return Filter::on({std::make_shared<const TupleSets>(std::move(sets)),
                       used.size() > 1 ? std::make_shared<const Indices>(std::move(set_of)) : nullptr});
  }

  /// Makes a case of each tuple of a filter, whose columns can then travel apart.
  void split_cases(std::size_t place) {
    const LaneSets split = filters_[place].tuples;
    Indices origins;
    Indices tuples;
    Indices ends;
    for (std::uint32_t old = 0; old < result_.cases; ++old) {
      for (std::uint32_t t = split.begin(split.set(old)); t < split.end(split.set(old)); ++t) tuples.push_back(t);
      origins.resize(tuples.size(), old);
      ends.push_back(static_cast<std::uint32_t>(tuples.size()));
      if (tuples.size() <= kMaxCases) continue;
      fail(ErrorKind::Limit, "A filter that reaches table '{}' by several relationships has over {} combinations.",
           model_.tables[table_].name, kMaxCases);
    }
    for (std::uint32_t& end : result_.case_ends) end = end == 0 ? 0 : ends[end - 1];
    if (result_.case_ends.empty()) result_.case_ends = std::move(ends);
    result_.cases = tuples.size();
    for (Filter& filter : filters_) filter.tuples = pick(filter.tuples, origins);
    filters_[place].tuples = {std::make_shared<const TupleSets>(split.sets->columns, split.sets->members),
                              std::make_shared<const Indices>(std::move(tuples))};
  }

  Filter part_of(Filter filter, std::size_t way) const {
    std::erase_if(filter.columns, [&](ColumnId column) { return way_of(column) != way; });
    return filter;
  }

  /// The filter that the others amount to on the near side of a relationship. It has no columns if there are none.
  Filter brought_in(std::size_t way) const {
    Context beyond = context_;
    beyond.lanes = result_.cases;
    beyond.filters.clear();
    for (const Filter& filter : filters_) {
      if (Filter part = part_of(filter, way); !part.columns.empty()) beyond.filters.push_back(std::move(part));
    }
    if (beyond.filters.empty()) return {};
    const auto [relationship, source, target] = ways_.inflows[way];
    tables().require(relationship);
    std::vector<TableId> behind(behind_.begin(), behind_.end());
    for (const TableId table : ways_.reached) {
      if (ways_.way_of[table] != way) behind.push_back(table);
    }
    const bool by_value = model_.relationships[relationship].kind == tabular::Relationship::Kind::ManyToMany;
    const LaneSets keys = list_tuples(reader_, {table_of(source), {source}, !by_value}, beyond, behind);

    const tabular::Hop hop{relationship, source, target};
    const data::MemberMap map = by_value ? data::translation(tables(), hop) : data::link(tables(), hop);
    const data::MemberMap next = by_value ? data::next_of_same_day(tables(), hop) : nullptr;
    TupleSets sets{{by_value ? target : model_.table_of(target).row_number}, {{}}};
    for (std::uint32_t t = 0; const std::uint32_t end : keys.sets->ends) {
      std::set<Member> days;
      for (; t < end; ++t) {
        Member member = (*map)[keys.sets->members[0][t]];
        if (member == tabular::kNoMember || (next && !days.insert(member).second)) continue;
        for (; member != tabular::kNoMember; member = next ? (*next)[member] : tabular::kNoMember)
          sets.members[0].push_back(member);
      }
      sets.ends.push_back(static_cast<std::uint32_t>(sets.members[0].size()));
    }
    return Filter::on({std::make_shared<const TupleSets>(std::move(sets)), keys.set_of});
  }

  void restrict(const Filter& filter) {
    if (filter.columns.empty()) return;
    const TupleSets& sets = *filter.tuples.sets;
    Restriction& restriction = result_.restrictions.emplace_back();
    for (const ColumnId column : filter.columns) {
      restriction.columns.push_back({context_.graph->path(table_, table_of(column)).value(), column});
      restriction.members.push_back(sets.members[std::ranges::find(sets.columns, column) - sets.columns.begin()]);
    }
    restriction.ends = sets.ends;
    if (restriction.set_count() != 1 && filter.tuples.set_of) restriction.set_of = *filter.tuples.set_of;
  }

  const Reader& reader_;
  const tabular::Model& model_;
  TableId table_;
  const Context& context_;
  std::span<const TableId> behind_;
  Ways ways_;
  std::vector<Filter> filters_;  ///< Their lanes are the cases.
  Propagated result_;
};

}  // namespace

Propagated propagate(const Reader& reader, TableId table, const Context& context, std::span<const TableId> behind) {
  return Propagation(reader, table, context, behind).run();
}

}  // namespace ck::semantic
