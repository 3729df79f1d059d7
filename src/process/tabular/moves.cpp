#include "process/tabular/moves.h"

#include <algorithm>
#include <map>

#include "data/tabular/tables.h"
#include "process/tabular/summary.h"
#include "scan/accumulator.h"
#include "scan/tabular/aggregated.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::process {
namespace {

using data::Assembly;
using tabular::ColumnId;
using tabular::Member;
using Form = Assembly::Form;

/// A stand-in is the first key of its group.
Move::Groups groups_of(const data::Runs& stand_ins) {
  Move::Groups groups;
  groups.after.reserve(stand_ins.code_count());
  for (std::size_t run = 0; run < stand_ins.ends.size(); ++run) {
    const Member first = stand_ins.members[run];
    const bool is_new = first == groups.after.size();
    const auto group = is_new ? static_cast<std::uint32_t>(groups.stand_ins.size()) : groups.after[first];
    if (is_new) groups.stand_ins.push_back(first);
    groups.after.resize(stand_ins.ends[run], group);
  }
  return groups;
}

/// For each old group, the new one of over half of its keys, or else of any.
std::vector<std::uint32_t> successors(const Move::Groups& old, const Move::Groups& now) {
  std::vector<std::uint32_t> leaders(old.stand_ins.size());
  std::vector<std::int64_t> leads(leaders.size());
  for (Member key = 0; key < old.after.size(); ++key) {
    const std::uint32_t group = old.after[key];
    if (leads[group] == 0) leaders[group] = now.after[key];
    leads[group] += leaders[group] == now.after[key] ? 1 : -1;
  }
  return leaders;
}

std::vector<Assembly::Want> wants_of(const data::AggregationShape& shape, Form sums) {
  std::vector<Assembly::Want> wants;
  for (const auto& grain : shape.grains) wants.push_back({grain.column, Form::Members});
  for (const ColumnId column : shape.sums) wants.push_back({column, sums});
  return wants;
}

void fill(Assembly& assembly, std::span<const data::Table::Part> parts) {
  for (const data::Table::Part& part : parts) assembly.add(part);
  assembly.finish();
}

}  // namespace

Move::Move(const data::Tables& before, const data::Tables& now, const data::AggregationShape& aggregation,
           std::span<const std::size_t> regrouped)
    : shape(&aggregation), groups(shape->grains.size()), moved(groups.size()) {
  for (std::size_t g = 0; g < groups.size(); ++g) {
    if (shape->grains[g].related.empty()) continue;
    Groups& own = groups[g] = groups_of(*data::stand_ins(now, *shape, g));
    if (!std::ranges::contains(regrouped, g)) continue;
    const Groups old = groups_of(*data::stand_ins(before, *shape, g));
    own.before = scan::pick(successors(old, own), old.after);
    own.before.append_range(std::span(own.after).subspan(old.after.size()));
    for (Member key = 0; key < own.after.size(); ++key) {
      if (own.before[key] != own.after[key]) moved[g].push_back(key);
    }
  }
}

TableAmender::TableAmender(const Workshop& workshop, const data::Tables& tables, std::vector<const Move*> moves)
    : workshop_(workshop), tables_(tables), moves_(std::move(moves)) {
  std::map<ColumnId, std::vector<Member>> keys;
  for (const Move* move : moves_) {
    for (const Assembly::Want& want : wants_of(*move->shape, Form::Stored)) {
      if (!std::ranges::contains(wants_, want)) wants_.push_back(want);
    }
    for (std::size_t g = 0; g < move->moved.size(); ++g) {
      if (!move->moved[g].empty()) keys[move->shape->grains[g].column].append_range(move->moved[g]);
    }
  }
  for (auto& [column, moved] : keys) {
    std::ranges::sort(moved);
    filters_.emplace_back(place_of(column, Form::Members),
                          tables.table(moves_.front()->shape->table).member_count(column), std::move(moved));
  }
}

std::size_t TableAmender::place_of(ColumnId column, Form form) const {
  return std::ranges::find(wants_, Assembly::Want{column, form}) - wants_.begin();
}

std::optional<SumTable> TableAmender::amended(const Move& move, const data::Aggregation& built,
                                              std::span<const store::Segment> segments, const MovedRows& moved) const {
  const data::AggregationShape& shape = *move.shape;
  const data::Table& table = tables_.table(shape.table);
  std::vector<MovedRows::Sum> sums;
  for (const ColumnId column : shape.sums) {
    const std::size_t place = place_of(column, Form::Stored);
    const auto scale = MovedRows::scale_of(segments, place);
    if (!scale || table.dictionary(column)) return {};
    sums.push_back({place, *scale});
  }
  sums.emplace_back();
  std::vector<MovedRows::Key> keys;
  for (std::size_t g = 0; g < shape.grains.size(); ++g) {
    const auto& [stand_ins, after, before] = move.groups[g];
    keys.push_back({place_of(shape.grains[g].column, Form::Members), before.empty() ? after : before, after, true});
  }
  std::vector<Assembly::Want> wants = wants_of(shape, Form::Sums);
  wants.push_back({{}, Form::RowCounts});
  const scan::Aggregated stored(shape, std::vector{&built});
  Assembly assembly(table, wants);
  fill(assembly, stored.parts());
  return moved.amend(assembly.segments(), keys, sums);
}

void TableAmender::amend(data::Partition& partition, std::span<const data::Table::Part> rows) const {
  if (moves_.empty() || partition.aggregations.empty() || rows.empty()) return;
  const std::size_t segment_rows = workshop_.environment.settings.segment_rows;
  const data::Table& table = tables_.table(moves_.front()->shape->table);
  Assembly assembly(table, wants_);
  fill(assembly, rows);
  const auto moved = MovedRows::read(filters_, assembly.segments(), std::vector(wants_.size(), true), segment_rows);

  std::unique_ptr<store::FileWriter> writer;
  for (const Move* move : moves_) {
    const data::AggregationShape& shape = *move->shape;
    const auto is_it = [&](const data::Aggregation& one) { return data::checksum_of(one) == shape.checksum; };
    const auto built = std::ranges::find_if(partition.aggregations, is_it);
    if (built == partition.aggregations.end()) continue;
    workshop_.job.cancellation.poll();
    const auto sums = moved ? amended(*move, *built, assembly.segments(), *moved) : std::nullopt;
    if (!sums) {
      partition.aggregations.erase(built);
      continue;
    }
    if (!writer) writer = workshop_.transaction.create_file();
    const auto write_keys = [&](std::size_t g, std::span<const std::uint32_t> keys, store::TableWriter& out) {
      const std::vector<Member>& stand_ins = move->groups[g].stand_ins;
      write_members(table, shape.grains[g].column, stand_ins.empty() ? keys : scan::pick(stand_ins, keys), out);
    };
    const auto [block, count] = sums->write(shape.sums.size(), segment_rows, *writer, write_keys);
    built->parts = {{{nullptr, block, built->key_columns.size()}, count}};
  }
  const auto file = writer ? writer->finish() : nullptr;
  for (data::Aggregation& built : partition.aggregations) {
    if (!built.parts.empty() && !built.parts.front().table.file) built.parts.front().table.file = file;
  }
}

}  // namespace ck::process
