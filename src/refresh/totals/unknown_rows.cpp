#include "refresh/totals/unknown_rows.h"

#include <algorithm>
#include <atomic>

#include "base/parallel.h"
#include "data/keys.h"
#include "data/tabular/assembly.h"
#include "data/tabular/links.h"

namespace ck::refresh {
namespace {

/// The codes of one column that lead to no real member.
struct Orphans {
  std::size_t column = 0;
  std::vector<std::uint32_t> before{0};  ///< For each code, and for the end: how many lower codes are orphans.

  void add(bool is_orphan) { before.push_back(before.back() + (is_orphan ? 1 : 0)); }
  bool any_within(std::int64_t low, std::int64_t high) const { return before[high + 1] != before[low]; }
};

std::uint64_t count_rows(std::span<const store::Segment> segments, std::span<const Orphans> columns, const Job& job) {
  std::atomic<std::uint64_t> count = 0;
  parallel_for(segments.size(), [&](std::size_t, std::size_t s) {
    job.cancellation.poll();
    const store::Segment& segment = segments[s];
    std::vector<std::uint8_t> marks;
    std::vector<std::uint32_t> codes;
    for (const Orphans& orphans : columns) {
      const store::Bounds bounds = segment.columns[orphans.column].low.bounds;
      if (!orphans.any_within(bounds.min, bounds.max)) continue;
      marks.resize(segment.rows());
      codes.clear();
      data::append_members(segment, orphans.column, {.count = segment.rows()}, codes);
      for (std::size_t row = 0; row < codes.size(); ++row) marks[row] |= orphans.any_within(codes[row], codes[row]);
    }
    count += std::ranges::count(marks, 1);
  });
  return count;
}

std::uint64_t count_in_cube(const data::Snapshot& snapshot, const Table& table, std::span<const Link> links,
                            const Job& job) {
  const star::FactId fact(table.index);
  const data::Keys& keys = *snapshot.keys(fact);
  std::vector<Orphans> columns;
  for (const Link& one : links) {
    const star::Link& link = snapshot.schema().facts[fact].links[one.index];
    const star::Member unknown =
        snapshot.dimension(snapshot.schema().roles[link.role].dimension)->unknown(link.granularity);
    const data::Runs& runs = keys.runs(one.index, link.granularity);
    Orphans& orphans = columns.emplace_back(*keys.layout().link_columns[one.index]);
    for (std::size_t run = 0; run < runs.ends.size(); ++run) {
      while (orphans.before.size() <= runs.ends[run]) orphans.add(runs.members[run] == unknown);
    }
  }
  std::vector<store::Segment> segments;
  for (const Part& part : table.parts) {
    if (part.stored != nullptr) segments.append_range(data::segments_of(part.stored->loads));
  }
  return count_rows(segments, columns, job);
}

std::uint64_t count_in_table(const data::Tables& tables, const Table& table, std::span<const Link> links,
                             const Job& job) {
  std::vector<data::Assembly::Want> wants;
  std::vector<Orphans> columns;
  for (const Link& one : links) {
    const tabular::RelationshipId id(one.index);
    const tabular::Relationship& relationship = tables.model().relationships[id];
    tables.require(relationship.from);
    tables.require(relationship.to);
    const data::MemberMap rows = data::link(tables, {id, relationship.from, relationship.to});
    Orphans& orphans = columns.emplace_back(wants.size());
    for (const tabular::Member row : *rows) orphans.add(row == tabular::kBlank);
    wants.push_back({relationship.from, data::Assembly::Form::Members});
  }
  const data::Table& stored = tables.table(tabular::TableId(table.index));
  data::Assembly assembly(stored, wants);
  for (const data::Table::Part& part : stored.parts()) assembly.add(part);
  assembly.finish();
  return count_rows(assembly.segments(), columns, job);
}

std::vector<Link> all_links(const model::Database& database, const Table& table) {
  std::vector<Link> links;
  if (table.kind == Table::Kind::MeasureGroup) {
    const star::Schema& schema = database.schema;
    const std::vector<star::Link>& own = schema.facts[table.index].links;
    for (std::size_t l = 0; l < own.size(); ++l) {
      if (own[l].kind != star::Link::Kind::Bridge)
        links.push_back({l, schema.roles[own[l].role].name, schema.dimension_of(own[l].role).name});
    }
  } else if (table.kind == Table::Kind::Tabular) {
    const tabular::Model& model = *database.tabular;
    for (std::size_t r = 0; r < model.relationships.size(); ++r) {
      const tabular::Relationship& relationship = model.relationships[r];
      const tabular::Column& from = model.columns[relationship.from];
      if (from.table == tabular::TableId(table.index) && relationship.kind != tabular::Relationship::Kind::ManyToMany)
        links.push_back({r, from.name, model.table_of(relationship.to).name});
    }
  }
  return links;
}

}  // namespace

std::vector<Link> links_of(const Subject& subject, const Table& table, std::string_view name) {
  std::vector<Link> links = all_links(subject.model(), table);
  if (name.empty()) return links;
  const auto is_it = [&](const std::string& other) { return Collation().equal(other, name); };
  const auto field = std::ranges::any_of(links, is_it, &Link::name) ? &Link::name : &Link::target;
  std::erase_if(links, [&](const Link& link) { return !is_it(link.*field); });
  return links;
}

std::uint64_t count_unknown(const Subject& subject, const Table& table, std::span<const Link> links, const Job& job) {
  if (links.empty() || table.rows() == 0) return 0;
  const data::Snapshot& snapshot = *subject.snapshot();
  return snapshot.tables() ? count_in_table(*snapshot.tables(), table, links, job)
                           : count_in_cube(snapshot, table, links, job);
}

}  // namespace ck::refresh
