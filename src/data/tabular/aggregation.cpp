#include "data/tabular/aggregation.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "data/tabular/derived.h"
#include "data/tabular/links.h"
#include "data/tabular/standing.h"

namespace ck::data {
namespace {

using tabular::ColumnId;
using tabular::Model;

AggregationShape shape_of(const Model& model, const tabular::Graph& graph, tabular::TableId table,
                          const tabular::Aggregation& wanted) {
  std::map<ColumnId, AggregationShape::Grain> grains;
  for (const ColumnId column : wanted.group_by) {
    const auto path = graph.path(table, model.columns[column].table);
    check(path.has_value(), "an aggregation groups by related columns");
    const ColumnId own = path->empty() ? column : path->front().from;
    grains.try_emplace(own, own).first->second.related.push_back({*path, column});
  }
  AggregationShape shape{wanted.name, table};
  store::RecordWriter record;
  record.add(model.tables[table].id);
  for (auto& [own, grain] : grains) {
    if (std::ranges::contains(grain.related, own, &AggregationShape::Related::column)) grain.related.clear();
    record.add(model.columns[own].storage).add(grain.related.size());
    for (const auto& [path, column] : grain.related) {
      for (const tabular::Hop& hop : path) record.add(model.relationships[hop.relationship].id);
      record.add(model.columns[column].storage);
    }
    shape.grains.push_back(std::move(grain));
  }
  shape.sums = wanted.sums;
  for (const ColumnId column : shape.sums) record.add(model.columns[column].storage);
  shape.checksum = checksum_of(record);
  return shape;
}

/// Calls `visit(begin, end, members)` for each stretch of codes in which none of the maps changes.
template <typename Visit>
void for_each_stretch(std::span<const Runs* const> maps, Visit visit) {
  std::vector<std::size_t> runs(maps.size());
  std::vector<Member> members(maps.size());
  for (std::uint32_t begin = 0, end = 0;; begin = end) {
    end = UINT32_MAX;
    for (std::size_t m = 0; m < maps.size(); ++m) {
      if (begin >= maps[m]->code_count()) return;
      if (maps[m]->ends[runs[m]] <= begin) ++runs[m];
      end = std::min(end, maps[m]->ends[runs[m]]);
      members[m] = maps[m]->members[runs[m]];
    }
    visit(begin, end, members);
  }
}

}  // namespace

std::vector<AggregationShape> shapes_of(const Model& model, tabular::TableId table) {
  std::vector<AggregationShape> shapes;
  if (model.tables[table].aggregations.empty()) return shapes;
  const tabular::Graph graph(model);
  for (const tabular::Aggregation& wanted : model.tables[table].aggregations) {
    AggregationShape shape = shape_of(model, graph, table, wanted);
    if (!std::ranges::contains(shapes, shape.checksum, &AggregationShape::checksum)) shapes.push_back(std::move(shape));
  }
  return shapes;
}

std::uint64_t checksum_of(const Aggregation& built) { return built.grains.front().link; }

const Aggregation* find_built(const Partition& partition, const AggregationShape& shape) {
  const Grain grain{shape.checksum};
  return partition.aggregation({&grain, 1});
}

Aggregation AggregationShape::empty(const Model& model) const {
  Aggregation built{name, {data::Grain{checksum}}};
  for (const Grain& grain : grains) built.key_columns.push_back(model.columns[grain.column].storage);
  for (const ColumnId column : sums) built.key_columns.push_back(sums_of(model.columns[column].storage));
  built.key_columns.push_back(kRowCounts);
  return built;
}

std::optional<Ledger::Record> AggregationShape::record(const Tables& tables) const {
  store::RecordWriter own;
  store::RecordWriter others;
  bool is_ready = true;
  const auto add = [&](ColumnId column, store::RecordWriter& record) {
    is_ready = is_ready && tables.is_readable(column);
    record.add(tables.model().columns[column].storage).add(generation_of(tables, column));
  };
  for (const ColumnId column : sums) add(column, own);
  for (const Grain& grain : grains) {
    add(grain.column, own);
    for (const auto& [path, column] : grain.related) {
      for (const tabular::Hop& hop : path) {
        is_ready = is_ready && tables.state(hop.relationship) == tabular::State::Ready;
        if (!is_ready) return {};
        others.add(Checked::of(tables.model(), hop.relationship).record(tables).stamp);
        others.add(tables.table(tables.model().columns[hop.to].table).stamp());
      }
      add(column, others);
    }
  }
  return is_ready ? std::optional(Ledger::Record{checksum_of(own), checksum_of(others)}) : std::nullopt;
}

bool AggregationShape::is_current(const Tables& tables) const {
  const Ledger::Record* known = tables.ledger().find({Ledger::Subject::Aggregation, checksum});
  const auto now = known != nullptr ? record(tables) : std::nullopt;
  return now && now->stamp == known->stamp && now->generation == known->generation;
}

std::shared_ptr<const Runs> stand_ins(const Tables& tables, const AggregationShape& shape, std::size_t grain) {
  std::vector<std::shared_ptr<const Runs>> held;
  std::vector<const Runs*> maps;
  for (const auto& [path, column] : shape.grains[grain].related) {
    maps.push_back(held.emplace_back(runs_along(tables, path, column)).get());
  }
  return tables.derived().get<Runs>({"stand-ins", {held.begin(), held.end()}}, [&] {
    Runs runs;
    std::map<std::vector<Member>, Member> firsts;
    for_each_stretch(maps, [&](std::uint32_t begin, std::uint32_t end, const std::vector<Member>& members) {
      runs.extend(end, firsts.try_emplace(members, begin).first->second);
    });
    return runs;
  });
}

std::optional<std::vector<Member>> determined(const Runs& fine, const Runs& coarse) {
  std::vector<Member> by_member(fine.members.empty() ? 0 : std::ranges::max(fine.members) + std::size_t{1},
                                tabular::kNoMember);
  bool holds = true;
  const std::array<const Runs*, 2> maps{&fine, &coarse};
  for_each_stretch(maps, [&](std::uint32_t, std::uint32_t, const std::vector<Member>& members) {
    Member& known = by_member[members[0]];
    if (known == tabular::kNoMember) known = members[1];
    holds = holds && known == members[1];
  });
  return holds ? std::optional(std::move(by_member)) : std::nullopt;
}

}  // namespace ck::data
