#include "data/tabular/links.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/date.h"
#include "data/tabular/assembly.h"
#include "data/tabular/derived.h"
#include "data/tabular/remote.h"

namespace ck::data {
namespace {

using tabular::ColumnId;
using tabular::Hop;
using tabular::kBlank;
using tabular::kNoMember;

const Table& table_of(const Tables& tables, ColumnId column) {
  return tables.table(tables.model().columns[column].table);
}

/// A value that the type cannot hold exactly becomes null, which matches nothing.
Column converted(const ColumnView& values, Column out) {
  for (std::size_t row = 0; row < values.size; ++row) {
    const Value value = values.value(row);
    const Value result = try_convert(value, out.type).value_or(Value());
    const bool is_rounded = value.is_number() && result.is_number() &&
                            try_convert(result, DataType::Double) != try_convert(value, DataType::Double);
    out.append(is_rounded                           ? Value()
               : result.type() == DataType::Decimal ? result.decimal().rescaled(out.scale)
                                                    : result);
  }
  return out;
}

Column days_of(const ColumnView& values) {
  Column days{values.type};
  days.append(values);
  for (std::int64_t& moment : days.integers) {
    moment -= (moment % kMicrosecondsPerDay + kMicrosecondsPerDay) % kMicrosecondsPerDay;
  }
  return days;
}

bool joins_days(const Tables& tables, const Hop& hop) {
  return tables.model().columns[hop.to].type == DataType::DateTime &&
         tables.model().relationships[hop.relationship].joins_on_date;
}

/// The days of a column's rows.
struct Days {
  Days(const Table& table, ColumnId column) : next(table.member_count(column), kNoMember) {
    const auto live = table.live_members(column);
    DomainBuilder builder(Domain::of(Column{DataType::DateTime}.view(), {}));
    std::vector<Member> day_of(live.size());
    builder.encode(days_of(table.domain(column)->values_of(live).view()).view(), day_of.data());
    domain = builder.finish();
    first.resize(domain->size(), kNoMember);
    for (std::size_t i = 0; i < live.size(); ++i) next[live[i]] = std::exchange(first[day_of[i]], live[i]);
  }

  std::shared_ptr<const Domain> domain;
  std::vector<Member> first;  ///< By day.
  std::vector<Member> next;   ///< By member.
};

/// A blank gives `kNoMember`.
std::vector<Member> translate(const Tables& tables, const Hop& hop, ColumnView values) {
  const Table& target = table_of(tables, hop.to);
  Column own = empty_column(tables.model().columns[hop.to]);
  if (values.type != own.type) values = (own = converted(values, std::move(own))).view();
  std::vector<Member> members(values.size);
  if (joins_days(tables, hop)) {
    const Days days(target, hop.to);
    days.domain->find(days_of(values).view(), members.data());
    for (Member& member : members) member = member == kNoMember ? kNoMember : days.first[member];
  } else {
    target.domain(hop.to)->find(values, members.data());
  }
  std::ranges::replace(members, kBlank, kNoMember);
  return members;
}

bool has_orphans(const Tables& tables, const Hop& hop) {
  const Remote* remote = table_of(tables, hop.from).remote();
  if (remote != nullptr && tables.model().relationships[hop.relationship].assumes_integrity) return false;
  return count_orphans(tables, hop, 1) > 0 || (remote != nullptr && remote->has_orphans(tables, hop));
}

Derived::Key key_of(std::string_view kind, const Tables& tables, const Hop& hop) {
  return {kind, basis_of(tables, {hop}), {hop.relationship, hop.from}};
}

}  // namespace

std::vector<std::shared_ptr<const void>> basis_of(const Tables& tables, const tabular::Path& path) {
  std::vector<std::shared_ptr<const void>> basis{table_of(tables, path.front().from).domain(path.front().from)};
  for (const Hop& hop : path) basis.push_back(table_of(tables, hop.to).shared_from_this());
  return basis;
}

MemberMap translation(const Tables& tables, const Hop& hop) {
  return tables.derived().get<std::vector<Member>>(key_of("translation", tables, hop), [&] {
    std::vector<Member> members = translate(tables, hop, table_of(tables, hop.from).domain(hop.from)->values());
    members[kBlank] = kBlank;
    return members;
  });
}

MemberMap next_of_same_day(const Tables& tables, const Hop& hop) {
  if (!joins_days(tables, hop)) return nullptr;
  const Table& target = table_of(tables, hop.to);
  return tables.derived().get<std::vector<Member>>({"same day", {target.shared_from_this()}, {hop.to}},
                                                   [&] { return Days(target, hop.to).next; });
}

std::vector<Member> rows_for(const Tables& tables, const Hop& hop, const ColumnView& values) {
  const Table& target = table_of(tables, hop.to);
  const auto row_of = tables.derived().get<std::vector<Member>>({"rows", {target.shared_from_this()}, {hop.to}}, [&] {
    const auto keys = target.all_members(hop.to);
    std::vector<Member> rows(target.member_count(hop.to), kBlank);
    for (Member row = 1; row < keys.size(); ++row) rows[keys[row]] = row;
    return rows;
  });
  std::vector<Member> rows = translate(tables, hop, values);
  for (Member& member : rows) member = member == kNoMember ? kBlank : (*row_of)[member];
  return rows;
}

MemberMap link(const Tables& tables, const Hop& hop) {
  table_of(tables, hop.to).require_rows();
  return tables.derived().get<std::vector<Member>>(key_of("link", tables, hop), [&] {
    return rows_for(tables, hop, table_of(tables, hop.from).domain(hop.from)->values());
  });
}

std::vector<Member> follow(const Tables& tables, std::span<const Hop> path, std::span<const Member> rows) {
  std::vector<Member> reached(rows.begin(), rows.end());
  for (const Hop& hop : path) {
    reached = table_of(tables, hop.from).members_at(hop.from, reached);
    const MemberMap row_of = link(tables, hop);
    for (Member& member : reached) member = (*row_of)[member];
  }
  return reached;
}

std::shared_ptr<const Runs> runs_along(const Tables& tables, const tabular::Path& path, ColumnId column) {
  Derived::Key key{"runs", basis_of(tables, path), {column}};
  for (const Hop& hop : path) key.details.append_range(std::array<std::uint64_t, 2>{hop.relationship, hop.from});
  return tables.derived().get<Runs>(key, [&] {
    const std::vector<Member> rows = follow(tables, std::span(path).subspan(1), *link(tables, path.front()));
    const Table& last = table_of(tables, column);
    const auto members = column == last.definition().row_number ? std::span<const Member>() : last.all_members(column);
    Runs runs;
    for (std::uint32_t end = 0; const Member row : rows) runs.extend(++end, members.empty() ? row : members[row]);
    return runs;
  });
}

std::uint64_t count_orphans(const Tables& tables, const Hop& hop, std::span<const Table::Part> parts,
                            std::uint64_t enough) {
  if (parts.empty()) return 0;
  const MemberMap row_of = link(tables, hop);
  const auto orphans = tables.derived().get<std::vector<Member>>(key_of("orphan keys", tables, hop), [&] {
    std::vector<Member> members;
    for (Member member = 0; member < row_of->size(); ++member) {
      if ((*row_of)[member] == kBlank) members.push_back(member);
    }
    return members;
  });
  const Assembly assembly(table_of(tables, hop.from), {hop.from, Assembly::Form::Members}, parts);
  std::uint64_t count = 0;
  std::vector<Member> members;
  for (const store::Segment& segment : assembly.segments()) {
    const store::Bounds bounds = segment.columns.front().low.bounds;
    const auto nearest = std::ranges::lower_bound(*orphans, bounds.min);
    if (nearest == orphans->end() || *nearest > bounds.max) continue;
    members.clear();
    append_members(segment, 0, {.count = segment.rows()}, members);
    for (const Member member : members) count += (*row_of)[member] == kBlank ? 1 : 0;
    if (count >= enough) break;
  }
  return count;
}

std::uint64_t count_orphans(const Tables& tables, const Hop& hop, std::uint64_t enough) {
  const Table& source = table_of(tables, hop.from);
  if (source.rows() == 0) return 0;
  Derived::Key key = key_of("orphans", tables, hop);
  key.basis.push_back(source.shared_from_this());
  key.details.push_back(enough);
  return *tables.derived().get<std::uint64_t>(key, [&] { return count_orphans(tables, hop, source.parts(), enough); });
}

bool has_blank_row(const Tables& tables, tabular::TableId table, const std::function<bool(ColumnId)>& counts) {
  using Kind = tabular::Relationship::Kind;
  const tabular::Model& model = tables.model();
  std::vector<tabular::TableId> reached{table};
  for (std::size_t next = 0; next < reached.size(); ++next) {
    for (std::size_t r = 0; r < model.relationships.size(); ++r) {
      const tabular::Relationship& relationship = model.relationships[r];
      Hop hop{tabular::RelationshipId(r), relationship.from, relationship.to};
      if (relationship.kind == Kind::OneToOne && model.columns[hop.from].table == reached[next]) {
        std::swap(hop.from, hop.to);
      }
      if (relationship.kind == Kind::ManyToMany || model.columns[hop.to].table != reached[next]) continue;
      const tabular::TableId source = model.columns[hop.from].table;
      const bool leads_back = relationship.kind == Kind::OneToOne && std::ranges::contains(reached, source);
      if (leads_back || !counts(hop.from) || !counts(hop.to)) continue;
      if (has_orphans(tables, hop)) return true;
      if (!std::ranges::contains(reached, source)) reached.push_back(source);
    }
  }
  return false;
}

bool has_blank_row(const Tables& tables, tabular::TableId table) {
  return has_blank_row(tables, table, [&](ColumnId column) { return tables.is_readable(column); });
}

}  // namespace ck::data
