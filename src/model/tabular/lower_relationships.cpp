#include <algorithm>
#include <map>

#include "model/tabular/lowering.h"

namespace ck::tmsl {
namespace {

using tabular::ColumnId;
using tabular::Relationship;
using tabular::TableId;

ColumnId end_of(const Place& place, std::string_view table, std::string_view column, const tabular::Model& model) {
  if (!place.object.has(column)) place.reject("it lacks '{}'.", column);
  const auto found = model.find_column(*model.find_table(place.object.text(table)), place.object.text(column));
  if (found) return *found;
  place.reject("'{}' is '{}', which its table does not list among its columns.", column, place.object.text(column));
}

void check_types(const Place& place, const Relationship& relationship, const tabular::Model& model) {
  const tabular::Column& from = model.columns[relationship.from];
  const tabular::Column& to = model.columns[relationship.to];
  for (const ColumnId id : {relationship.from, relationship.to}) {
    if (model.columns[id].type == DataType::Null && !model.columns[id].is_type_inferred) {
      place.reject("{} is binary.", model.full_name(id));
    }
  }
  const auto is_number = [](DataType type) { return type >= DataType::Integer && type <= DataType::Decimal; };
  if (from.is_type_inferred || to.is_type_inferred || from.type == to.type) return;
  if (is_number(from.type) && is_number(to.type)) return;
  place.reject("{} is of type {} and {} is of type {}, so their values cannot match.",
               model.full_name(relationship.from), to_string(from.type), model.full_name(relationship.to),
               to_string(to.type));
}

Relationship lower_relationship(const Place& place, const tabular::Model& model) {
  const Object& object = place.object;
  Relationship relationship{.id = object.id(),
                            .name = std::string(object.name()),
                            .from = end_of(place, "fromTable", "fromColumn", model),
                            .to = end_of(place, "toTable", "toColumn", model),
                            .is_active = object.flag("isActive"),
                            .filters_both_ways = object.text("crossFilteringBehavior") == "bothDirections",
                            .joins_on_date = object.text("joinOnDateBehavior") == "datePartOnly",
                            .assumes_integrity = object.flag("relyOnReferentialIntegrity")};
  const bool from_one = object.text("fromCardinality") == "one";
  const bool to_many = object.text("toCardinality") == "many";
  if (from_one && to_many) {
    std::swap(relationship.from, relationship.to);
  } else if (from_one) {
    relationship.kind = Relationship::Kind::OneToOne;
    relationship.filters_both_ways = true;
  } else if (to_many) {
    relationship.kind = Relationship::Kind::ManyToMany;
  }
  if (model.columns[relationship.from].table == model.columns[relationship.to].table) {
    place.reject("both its ends are in table '{}'.", model.table_of(relationship.from).name);
  }
  for (const ColumnId end : {relationship.from, relationship.to}) {
    if (model.table_of(end).calculation_group) place.reject("'{}' is a calculation group.", model.table_of(end).name);
  }
  check_types(place, relationship, model);
  return relationship;
}

/// Two ways by which filters get from one table to another, or one that leads back to it.
struct Ambiguity {
  std::size_t relationship = 0;  ///< The last of the second way.
  std::string ways;
};

/// Ways that run from a many side to a one side do not count: they yield to the others.
std::optional<Ambiguity> find_ambiguity(const tabular::Model& model) {
  struct Link {
    std::size_t relationship;
    TableId table;
  };
  std::vector<std::vector<Link>> links(model.tables.size());
  for (std::size_t r = 0; r < model.relationships.size(); ++r) {
    const Relationship& one = model.relationships[r];
    if (!one.is_active) continue;
    const TableId from = model.columns[one.from].table;
    const TableId to = model.columns[one.to].table;
    links[to].push_back({r, from});
    if (one.kind == Relationship::Kind::OneToOne) links[from].push_back({r, to});
  }
  // For each table reached: by which relationship, and from where.
  std::vector<std::optional<Link>> arrivals(links.size());
  for (std::size_t start = 0; start < links.size(); ++start) {
    arrivals[start] = Link{model.relationships.size(), TableId(start)};
    const auto way_to = [&](TableId table) {
      std::string way = ck::format("'{}'", model.tables[table].name);
      while (table != TableId(start)) {
        table = arrivals[table]->table;
        way = ck::format("'{}' > {}", model.tables[table].name, way);
      }
      return way;
    };
    std::vector<TableId> queue{TableId(start)};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const TableId table = queue[next];
      for (const Link& link : links[table]) {
        if (link.relationship == arrivals[table]->relationship) continue;
        if (!arrivals[link.table]) {
          arrivals[link.table] = Link{link.relationship, table};
          queue.push_back(link.table);
          continue;
        }
        const std::string second = ck::format("{} > '{}'", way_to(table), model.tables[link.table].name);
        return Ambiguity{link.relationship,
                         link.table == TableId(start) ? second : way_to(link.table) + " and " + second};
      }
    }
    for (const TableId table : queue) arrivals[table].reset();
  }
  return {};
}

}  // namespace

void lower_relationships(const Object& definition, tabular::Model& model) {
  const std::span<const Object> objects = definition.children("relationships");
  std::map<std::pair<ColumnId, ColumnId>, std::string_view> joined;
  for (const Object& object : objects) {
    const Relationship& relationship = model.relationships.emplace_back(lower_relationship({object}, model));
    const auto [other, is_new] = joined.emplace(std::minmax(relationship.from, relationship.to), object.name());
    if (!is_new) Place{object}.reject("relationship '{}' joins the same columns.", other->second);
  }
  if (const auto ambiguity = find_ambiguity(model)) {
    Place{objects[ambiguity->relationship]}.reject(
        "it makes the paths between tables ambiguous: {}. Make one of the relationships inactive.", ambiguity->ways);
  }
}

}  // namespace ck::tmsl
