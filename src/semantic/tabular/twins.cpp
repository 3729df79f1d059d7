#include "semantic/tabular/twins.h"

#include <algorithm>
#include <bit>

#include "base/parallel.h"
#include "base/scramble.h"
#include "data/tabular/derived.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "scan/accumulator.h"
#include "scan/group_table.h"

namespace ck::semantic {
namespace {

using tabular::ColumnId;
using tabular::Member;

bool has_unique_column(const data::Tables& tables, tabular::TableId table) {
  const tabular::Model& model = tables.model();
  for (std::size_t r = 0; r < model.relationships.size(); ++r) {
    const tabular::Relationship& relationship = model.relationships[r];
    const bool is_one_side = relationship.kind != tabular::Relationship::Kind::ManyToMany &&
                             model.columns[relationship.to].table == table &&
                             model.columns[relationship.to].kind == tabular::Column::Kind::Data;
    if (is_one_side && tables.state(tabular::RelationshipId(r)) == tabular::State::Ready) return true;
  }
  return std::ranges::any_of(model.tables[table].columns, [&](ColumnId id) {
    const tabular::Column& column = model.columns[id];
    return column.kind == tabular::Column::Kind::Data && (column.is_key || column.is_unique) &&
           tables.hierarchy_state(id) == tabular::State::Ready;
  });
}

/// Numbers for the values of a column in these rows, equal where those are.
Indices numbered(const data::Table& table, ColumnId column, std::span<const Member> rows) {
  if (table.dictionary(column)) return table.members_at(column, rows);
  const Column values = table.values_at(column, rows);
  const ColumnView view = values.view();
  Indices numbers(rows.size());
  data::KeyIndex(std::vector<star::Item>(1)).add({&view, 1}, numbers.data());
  return numbers;
}

/// Equal for equal rows. It leaves out doubles and decimals, whose equal values can differ in their bits.
std::vector<std::uint32_t> row_hashes(const data::Tables& tables, const data::Table& table) {
  constexpr std::size_t kStretch = 1 << 14;
  std::vector<ColumnId> columns = table.definition().columns;
  std::erase_if(columns, [&](ColumnId column) {
    return tables.model().columns[column].kind != tabular::Column::Kind::Data ||
           tables.state(column) != tabular::State::Ready;
  });
  std::vector<std::uint32_t> hashes(table.rows());
  parallel_for((hashes.size() + kStretch - 1) / kStretch, [&](std::size_t, std::size_t stretch) {
    const std::span own = std::span(hashes).subspan(stretch * kStretch);
    const std::vector<Member> rows = scan::sequence(std::min(kStretch, own.size()), stretch * kStretch + 1);
    const auto mix = [&](const auto& numbers) {
      for (std::size_t i = 0; i < numbers.size(); ++i) {
        own[i] = static_cast<std::uint32_t>(
            scramble((std::uint64_t{own[i]} << 32) + static_cast<std::uint64_t>(numbers[i])));
      }
    };
    for (const ColumnId column : columns) {
      const DataType type = tables.model().columns[column].type;
      if (table.dictionary(column)) {
        mix(table.members_at(column, rows));
      } else if (type == DataType::Integer || type == DataType::DateTime) {
        mix(table.values_at(column, rows).integers);
      }
    }
  });
  return hashes;
}

/// All rows that have twins, and few others.
std::vector<Member> likely_twins(const data::Tables& tables, const data::Table& table) {
  constexpr std::size_t kSlotsPerRow = 16;
  const std::vector<std::uint32_t> hashes = row_hashes(tables, table);
  const std::size_t slots = std::min(std::bit_ceil(hashes.size() * kSlotsPerRow), std::size_t{1} << 32);
  std::vector<bool> seen(slots), repeated(slots);
  for (const std::uint32_t hash : hashes) (seen[hash & (slots - 1)] ? repeated : seen)[hash & (slots - 1)] = true;
  std::vector<Member> rows;
  for (Member row = 0; row < hashes.size(); ++row) {
    if (repeated[hashes[row] & (slots - 1)]) rows.push_back(row + 1);
  }
  return rows;
}

/// The rows that have twins, in order, and their families.
struct Twins {
  std::vector<Member> rows;
  Indices family_of;
  std::vector<std::vector<Member>> families;
};

// Column by column, rows are split into ever smaller families, and those left alone drop out.
Twins find_twins(const data::Tables& tables, const data::Table& table) {
  Twins twins{likely_twins(tables, table)};
  twins.family_of.resize(twins.rows.size());
  for (const ColumnId column : table.definition().columns) {
    if (tables.model().columns[column].kind != tabular::Column::Kind::Data || twins.rows.empty()) continue;
    tables.require(column);
    const Indices numbers = numbered(table, column, twins.rows);
    const Indices split = scan::number_rows({twins.family_of, numbers}, twins.rows.size());
    Indices sizes(twins.rows.size());
    for (const std::uint32_t family : split) ++sizes[family];
    Indices kept;
    for (std::uint32_t i = 0; i < split.size(); ++i) {
      if (sizes[split[i]] > 1) kept.push_back(i);
    }
    twins = {scan::pick(twins.rows, kept), scan::pick(split, kept)};
  }
  twins.family_of = scan::number_rows({twins.family_of}, twins.rows.size());
  for (std::size_t i = 0; i < twins.rows.size(); ++i) {
    if (twins.family_of[i] == twins.families.size()) twins.families.emplace_back();
    twins.families[twins.family_of[i]].push_back(twins.rows[i]);
  }
  return twins;
}

}  // namespace

LaneSets with_twins(const data::Tables& tables, tabular::TableId id, std::vector<Member> rows) {
  const data::Table& table = tables.table(id);
  table.require_rows();
  const auto twins = has_unique_column(tables, id)
                         ? std::make_shared<const Twins>()
                         : tables.derived().get<Twins>({"twins", {table.shared_from_this()}},
                                                       [&] { return find_twins(tables, table); });
  const auto family_of = [&](Member row) -> const std::vector<Member>* {
    const auto found = std::ranges::lower_bound(twins->rows, row);
    if (found == twins->rows.end() || *found != row) return nullptr;
    return &twins->families[twins->family_of[found - twins->rows.begin()]];
  };
  for (Member& row : rows) {
    if (const auto* family = family_of(row)) row = family->front();
  }
  Indices set_of = scan::number_rows({rows}, rows.size());
  TupleSets sets{{table.definition().row_number}, {{}}};
  for (const std::uint32_t first : scan::first_rows(set_of)) {
    const auto* family = family_of(rows[first]);
    sets.members[0].append_range(family != nullptr ? std::span(*family) : std::span<const Member>(&rows[first], 1));
    sets.ends.push_back(static_cast<std::uint32_t>(sets.members[0].size()));
  }
  if (sets.ends.size() == sets.members[0].size()) sets.ends.clear();
  return {std::make_shared<const TupleSets>(std::move(sets)), std::make_shared<const Indices>(std::move(set_of))};
}

}  // namespace ck::semantic
