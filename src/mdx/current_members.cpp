// The part of `Space` that reads coordinates.

#include <algorithm>

#include "mdx/batch_columns.h"
#include "mdx/limits.h"
#include "mdx/space.h"

namespace ck::mdx {
namespace {

using semantic::Dimension;
using semantic::Hierarchy;
using star::AttributeId;
using Kind = Slot::Kind;

constexpr std::uint32_t kUnset = Column::kUnset;

}  // namespace

Members Space::current(const Batch& batch, HierarchyId id) const {
  const Hierarchy& hierarchy = scope_.hierarchy(id);
  const std::vector<AttributeId>& levels = hierarchy.attributes();
  const Column calculated = batch.get(Slot::calculation(id));
  const Column measure = id == kMeasures ? batch.get({Kind::Measure}) : Column();
  bool uniform = calculated.uniform() && measure.uniform();

  struct Source {
    std::size_t level;
    const Column* column;
    semantic::MemberMap map;
  };
  std::vector<Source> sources;
  std::vector<const Column*> restrictions;
  for (const Batch::Part& part : batch.parts) {
    if (id == kMeasures) break;
    if (part.slot.kind == Kind::Restriction) restrictions.push_back(&part.column);
    for (std::size_t level = 0; level < levels.size() && is_attribute_of(part, *hierarchy.dimension()); ++level) {
      if (!hierarchy.dimension()->determines(part.slot.attribute(), levels[level])) continue;
      sources.push_back({level, &part.column, hierarchy.dimension()->map(part.slot.attribute(), levels[level])});
      uniform = uniform && part.column.uniform();
    }
  }
  uniform = uniform && std::ranges::all_of(restrictions, &Column::uniform);

  std::vector<star::Member> members(levels.size());
  const auto node_at = [&](std::size_t row) -> Node {
    if (calculated[row] != kUnset) return calculated[row] | kFirstCalculated;
    if (id == kMeasures) return measure[row];
    std::ranges::fill(members, star::kAll);
    for (const auto& [level, column, map] : sources) {
      if ((*column)[row] != kUnset) members[level] = map((*column)[row]);
    }
    const Node node = hierarchy.node_at(members);
    if (node != kNoNode && !hierarchy.is_all(node)) return node;
    for (const Column* column : restrictions) {
      const Restriction* set = (*column)[row] == kUnset ? nullptr : &restriction((*column)[row]);
      if (set == nullptr || set->kind != Restriction::Kind::Slicer || !std::ranges::contains(set->hierarchies, id))
        continue;
      fail(ErrorKind::Invalid,
           "{} has no current member, because the WHERE clause holds a set of its members. Use EXISTING.",
           hierarchy.unique_name());
    }
    return node != kNoNode ? node : scope_.default_nodes[id];
  };
  Members result;
  result.items.resize(uniform ? 1 : batch.rows);
  for (std::size_t row = 0; row < result.items.size(); ++row) result.items[row] = {id, node_at(row)};
  return result;
}

semantic::Points Space::attribute_points(const Batch& batch,
                                         const std::function<bool(const Batch::Part&)>& wanted) const {
  semantic::Points result;
  std::vector<const Column*> columns;
  for (const Batch::Part& part : batch.parts) {
    if (part.slot.kind != Kind::Attribute || !wanted(part)) continue;
    result.fields.push_back(field(part.slot));
    columns.push_back(&part.column);
  }
  result.rows = std::ranges::all_of(columns, &Column::uniform) ? 1 : batch.rows;
  result.members.reserve(result.rows * columns.size());
  for (std::size_t row = 0; row < result.rows; ++row) {
    for (const Column* column : columns) result.members.push_back((*column)[row]);
  }
  return result;
}

semantic::Points Space::points_in(const Batch& batch, const Dimension& owner) const {
  return attribute_points(batch, [&](const Batch::Part& part) { return is_attribute_of(part, owner); });
}

Column Space::members_of(const Batch& batch, const Dimension& owner, AttributeId attribute) const {
  Column found;
  for (const auto& [slot, column] : batch.parts) {
    if (slot.kind != Kind::Attribute || slot.owner != owner.index() || !owner.determines(slot.attribute(), attribute))
      continue;
    const semantic::MemberMap map = dimension(slot).map(slot.attribute(), attribute);
    found = slot.attribute() == attribute
                ? overlay(batch.rows, found, column)
                : combine(batch.rows, found, column, [&](std::uint32_t old, std::uint32_t member) {
                    return member != kUnset ? map(member) : old;
                  });
  }
  return found;
}

semantic::Cells Space::cells_at(const Batch& batch, std::size_t row) const {
  semantic::Cells cells{.measure = kNoNode};
  for (const auto& [slot, column] : batch.parts) {
    if (column[row] == kUnset) continue;
    if (slot.kind == Kind::Measure) cells.measure = column[row];
    if (slot.kind == Kind::Restriction) cells.filters.push_back(restriction(column[row]).filter);
    if (slot.kind != Kind::Attribute) continue;
    cells.fields.push_back(field(slot));
    cells.members.push_back(column.span());
  }
  return cells;
}

void Space::require_visible(const Batch& batch, std::span<const HierarchyId> hierarchies,
                            std::string_view formula) const {
  for (const HierarchyId id : hierarchies) {
    const Dimension* owner = scope_.hierarchy(id).dimension();
    if (owner == nullptr || !owner->restricted()) continue;
    for (const auto& [slot, column] : batch.parts) {
      const auto is_hidden = [&](star::Member member) {
        return member != kUnset && !owner->visible(slot.attribute(), member);
      };
      if (slot.kind != Kind::Attribute || slot.owner != owner->index() ||
          std::ranges::none_of(column.span(), is_hidden))
        continue;
      fail(ErrorKind::Invalid,
           "This total needs {} at members of {} that your roles hide. VisualTotals on the role would leave them out.",
           formula, owner->unique_name());
    }
  }
}

Rows Space::existing_rows(const Batch& batch) {
  const semantic::Points crowded = attribute_points(batch, [&](const Batch::Part& part) {
    return std::ranges::count_if(
               batch.parts, [&](const Batch::Part& other) { return is_attribute_of(other, dimension(part.slot)); }) > 1;
  });
  Rows rows = existence_.existing(crowded);
  return rows.size() == crowded.rows ? semantic::all_rows(batch.rows) : rows;
}

Sets Space::existing(const Batch& batch, const Sets& sets) {
  const auto is_slicer = [&](std::uint32_t number) {
    return number != kUnset && restriction(number).kind == Restriction::Kind::Slicer;
  };
  const semantic::Points members = attribute_points(batch, [](const Batch::Part&) { return true; });
  const auto restricts = [&](const Batch::Part& part) {
    return part.slot.kind == Kind::Restriction && std::ranges::any_of(part.column.span(), [&](std::uint32_t number) {
             return is_slicer(number) && touches(*sets[0], restriction(number).points);
           });
  };
  Sets result;
  // One join serves all rows, where a search for each would go through the whole set again and again.
  if (members.rows > 1 && sets.uniform() && !sets[0]->is_lazy() && touches(*sets[0], members) &&
      std::ranges::none_of(batch.parts, restricts)) {
    std::vector<Rows> kept(batch.rows);
    for (const auto& [row, tuple] : existence_.join(members, points(*sets[0]), 4 * kMaxSetSize))
      kept[row].push_back(tuple);
    for (const Rows& rows : kept) result.items.push_back(sets[0]->select(rows));
    return result;
  }
  for (std::size_t row = 0; row < batch.rows; ++row) {
    const std::size_t own = members.rows > 1 ? row : 0;
    std::vector<semantic::Points> constraints{{members.fields, {members.row(own), members.row(own + 1)}, 1}};
    for (const auto& [slot, column] : batch.parts) {
      if (slot.kind == Kind::Restriction && is_slicer(column[row]))
        constraints.push_back(restriction(column[row]).points);
    }
    result.items.push_back(prune(sets[row], constraints));
  }
  return result;
}

}  // namespace ck::mdx
