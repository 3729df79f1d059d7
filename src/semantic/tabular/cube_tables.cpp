#include "semantic/tabular/cube_tables.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/polling.h"
#include "data/tabular/domain.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"
#include "scan/remote.h"
#include "semantic/reach.h"
#include "semantic/tuple_index.h"

namespace ck::semantic {

using tabular::ColumnId;
using tabular::TableId;

/// By row, from the blank one on.
struct CubeTables::TableRows {
  std::vector<star::Member> keys;
  /// By grain that has any: the calculated member, or `kNoNode` for the stored one.
  std::map<std::uint32_t, std::vector<Node>> calculated;
};

/// The members of a grain that rows have are numbered from 0, which is that of the blank row.
struct CubeTables::GrainRows {
  Rows number_of;           ///< By row.
  std::vector<Node> nodes;  ///< By number.
};

struct CubeTables::Coding {
  std::shared_ptr<const data::Domain> domain;
  std::vector<Member> members;  ///< By number in the grain.
  std::vector<Node> nodes;      ///< By member, for an ordinal column.
};

/// The sets of rows that are alike in some grains. `kNoGrain` among them stands for the row number.
struct CubeTables::Combinations {
  TableId table;
  std::vector<std::uint32_t> grains;
  Rows first_rows;
  Rows sizes;
};

namespace {

Node node_of_key(const CubeShape::Grain& grain, const MemberMap& map, star::Member key) {
  const Hierarchy& hierarchy = *grain.hierarchy;
  const star::Member member = map(key);
  if (!hierarchy.dimension()->visible(hierarchy.attributes().front(), member)) return hierarchy.hidden_unknown();
  const Node own = hierarchy.node_of(grain.depth, member);
  if (hierarchy.origin() != Hierarchy::Origin::ParentChild) return own;
  return hierarchy.depth(own) >= grain.depth ? hierarchy.ancestor(own, grain.depth) : hierarchy.data_member(own);
}

bool has_unknown_facts(const Cube& cube, const Dimension& dimension, star::FactId fact, const Job& job) {
  const star::Link* link = cube.schema().facts[fact].link(dimension.model().role);
  if (link == nullptr || link->kind == star::Link::Kind::Bridge) return false;
  scan::Request request{fact, {}, visual_totals(cube, fact)};
  request.filters.push_back({{dimension.field(link->granularity)}, {dimension.data().unknown(link->granularity)}});
  try {
    // What it would warn of concerns only those who read the measure group.
    return cube.scanner().run(request, scan::telling_only_sql(job))->rows > 0;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Unprocessed && error.kind() != ErrorKind::Unsupported) throw;
    return false;
  }
}

scan::Totals counts(std::size_t groups, const Rows& group_of, const Rows& addends) {
  scan::Totals totals{.numbers = std::vector<scan::Totals::Number>(groups)};
  for (std::size_t i = 0; i < group_of.size(); ++i) totals.numbers[group_of[i]].units += addends[i];
  return totals;
}

}  // namespace

CubeTables::CubeTables(CubeShape shape, int locale) : shape_(std::move(shape)), locale_(locale) {}

CubeTables::~CubeTables() = default;

const Dimension& CubeTables::dimension_of(TableId table) const {
  if (shape_.tables[table].dimension == nullptr) {
    fail(
        ErrorKind::Unsupported,
        "The table '{}' holds measures of a cube, and has no rows that DAX can read. Use its measures, or DRILLTHROUGH "
        "in MDX.",
        model().tables[table].name);
  }
  return *shape_.tables[table].dimension;
}

const CubeTables::TableRows& CubeTables::rows_of(TableId table) const {
  return table_rows_.get(table, [&] {
    const Dimension& dimension = dimension_of(table);
    const star::AttributeId key = dimension.definition().key;
    const star::Member unknown = dimension.data().unknown(key);
    TableRows rows{{unknown}};
    for (star::Member member = 0; member <= unknown; ++member) {
      if (dimension.visible(key, member)) rows.keys.push_back(member);
    }
    for (const std::uint32_t number : shape_.tables[table].grains) {
      const CubeShape::Grain& grain = shape_.grains[number];
      if (grain.calculated.empty()) continue;
      // A calculated member of the key is one more row. One of another attribute goes with each row.
      const Rows copied =
          grain.hierarchy->attributes().front() == key ? Rows{0} : scan::sequence(rows.keys.size() - 1, 1);
      std::vector<Node> own(rows.keys.size(), kNoNode);
      for (const CubeShape::Calculated& calculated : grain.calculated) {
        rows.keys.append_range(scan::pick(rows.keys, copied));
        for (auto& [other, nodes] : rows.calculated) nodes.append_range(scan::pick(nodes, copied));
        own.resize(rows.keys.size(), calculated.node);
      }
      rows.calculated[number] = std::move(own);
    }
    return rows;
  });
}

const CubeTables::GrainRows& CubeTables::rows_of_grain(std::uint32_t grain) const {
  return grain_rows_.get(grain, [&] {
    const CubeShape::Grain& source = shape_.grains[grain];
    const Dimension& dimension = *source.hierarchy->dimension();
    const TableRows& rows = rows_of(model().columns[source.ordinal].table);
    const auto calculated = rows.calculated.find(grain);
    const MemberMap map = dimension.map(dimension.definition().key, source.hierarchy->attributes().back());
    std::vector<Node> nodes{source.hierarchy->hidden_unknown()};
    for (std::size_t row = 1; row < rows.keys.size(); ++row) {
      pace();
      const bool is_stored = calculated == rows.calculated.end() || calculated->second[row] == kNoNode;
      nodes.push_back(is_stored ? node_of_key(source, map, rows.keys[row]) : calculated->second[row]);
    }
    GrainRows found{scan::number_rows({nodes}, nodes.size())};
    found.nodes = scan::pick(nodes, scan::first_rows(found.number_of));
    return found;
  });
}

const CubeTables::Coding& CubeTables::coding(ColumnId column) const {
  return codings_.get(column, [&] {
    const std::vector<Node>& nodes = rows_of_grain(shape_.columns[column].grain).nodes;
    Column values = data::empty_column(model().columns[column]);
    data::DomainBuilder builder(data::Domain::of(values.view(), model().collation));
    for (const Node node : nodes) {
      pace();
      values.append(shape_.value(column, node, locale_));
    }
    Coding made{.members = std::vector<Member>(nodes.size())};
    builder.encode(values.view(), made.members.data());
    made.domain = builder.finish();
    if (shape_.columns[column].part != CubeShape::Column::Part::Ordinal) return made;
    made.nodes.resize(made.domain->size());
    for (std::size_t number = 0; number < nodes.size(); ++number) made.nodes[made.members[number]] = nodes[number];
    return made;
  });
}

const data::Domain& CubeTables::domain(ColumnId column) const { return *coding(column).domain; }

std::span<const Node> CubeTables::nodes(std::uint32_t grain) const {
  return coding(shape_.grains[grain].ordinal).nodes;
}

std::vector<tabular::Member> CubeTables::members_at(ColumnId column, std::span<const Member> rows) const {
  const std::uint32_t grain = shape_.columns[column].grain;
  if (grain == CubeShape::kNoGrain) return {rows.begin(), rows.end()};
  return scan::pick(coding(column).members, scan::pick(rows_of_grain(grain).number_of, rows));
}

std::uint32_t CubeTables::row_count(TableId table) const { return rows_of(table).keys.size() - 1; }

bool CubeTables::has_blank_row(TableId table, const Job& job) const {
  return blank_rows_.get(table, [&] {
    const Dimension& dimension = dimension_of(table);
    if (dimension.model().unknown_visible || dimension.restricted()) return false;
    return std::ranges::any_of(shape_.cube->model().measure_groups, [&](const model::MeasureGroup& group) {
      return has_unknown_facts(*shape_.cube, dimension, group.fact, job);
    });
  });
}

std::shared_ptr<const CubeTables::Combinations> CubeTables::combinations(const scan::TableRequest& request) const {
  constexpr std::size_t kMostKept = 64;
  std::vector<std::uint32_t> grains;
  const auto need = [&](const scan::Reach& column) { grains.push_back(shape_.columns[column.column].grain); };
  for (const auto& grouping : request.group_by) need(grouping.column);
  for (const auto& filter : request.filters) std::ranges::for_each(filter.columns, need);
  for (const scan::Aggregate& aggregate : request.aggregates) {
    if (aggregate.function == scan::Aggregate::Function::DistinctCount) need(aggregate.term.column);
  }
  std::ranges::sort(grains);
  grains.erase(std::ranges::unique(grains).begin(), grains.end());
  if (std::ranges::contains(grains, CubeShape::kNoGrain)) grains = {CubeShape::kNoGrain};
  {
    const std::scoped_lock lock(mutex_);
    const auto known = std::ranges::find_if(
        combinations_, [&](const auto& one) { return one->table == request.table && one->grains == grains; });
    if (known != combinations_.end()) {
      combinations_.splice(combinations_.begin(), combinations_, known);
      return combinations_.front();
    }
  }

  const std::uint32_t count = row_count(request.table);
  const bool lists_rows = std::ranges::contains(grains, CubeShape::kNoGrain);
  scan::MemberColumns columns;
  for (const std::uint32_t grain : lists_rows ? std::vector<std::uint32_t>() : grains)
    columns.push_back(std::span(rows_of_grain(grain).number_of).subspan(1));
  const Rows numbers = lists_rows ? scan::sequence(count) : scan::number_rows(columns, count);
  auto made = std::make_shared<Combinations>(request.table, std::move(grains), scan::first_rows(numbers));
  for (std::uint32_t& row : made->first_rows) ++row;
  made->sizes.resize(made->first_rows.size());
  for (const std::uint32_t number : numbers) ++made->sizes[number];

  const std::scoped_lock lock(mutex_);
  if (combinations_.size() == kMostKept) combinations_.pop_back();
  return combinations_.emplace_front(std::move(made));
}

std::shared_ptr<const scan::Result> CubeTables::run(const scan::TableRequest& request, const Job& job) const {
  job.cancellation.poll();
  const auto alike = combinations(request);
  Rows rows = alike->first_rows;
  Rows sizes = alike->sizes;
  if (request.with_blank_row && has_blank_row(request.table, job)) {
    rows.push_back(tabular::kBlank);
    sizes.push_back(1);
  }
  for (const scan::TableRequest::Filter& filter : request.filters) {
    check(filter.columns.size() == 1, "a filter on a table's own columns has only one");
    const std::vector<Member> members = members_at(filter.columns[0].column, rows);
    Rows kept = scan::sequence(rows.size());
    std::erase_if(kept, [&](std::uint32_t i) { return !std::ranges::binary_search(filter.members, members[i]); });
    rows = scan::pick(rows, kept);
    sizes = scan::pick(sizes, kept);
  }

  std::vector<std::vector<Member>> columns;
  for (const auto& grouping : request.group_by) columns.push_back(members_at(grouping.column.column, rows));
  const Rows group_of = scan::number_rows({columns.begin(), columns.end()}, rows.size());
  const Rows firsts = scan::first_rows(group_of);
  scan::Result result{firsts.size()};
  for (const std::vector<Member>& members : columns) result.members.push_back(scan::pick(members, firsts));
  for (const scan::Aggregate& aggregate : request.aggregates) {
    if (aggregate.function == scan::Aggregate::Function::CountRows) {
      result.totals.push_back(counts(result.rows, group_of, sizes));
      continue;
    }
    check(aggregate.function == scan::Aggregate::Function::DistinctCount, "only counts are asked of a dimension");
    const std::vector<Member> members = members_at(aggregate.term.column.column, rows);
    const Rows distinct = scan::first_rows(scan::number_rows({group_of, members}, rows.size()));
    result.totals.push_back(counts(result.rows, scan::pick(group_of, distinct), Rows(distinct.size(), 1)));
  }
  return std::make_shared<const scan::Result>(std::move(result));
}

}  // namespace ck::semantic
