// The part of `Space` that moves coordinates.

#include <algorithm>

#include "mdx/batch_columns.h"
#include "mdx/space.h"

namespace ck::mdx {
namespace {

using semantic::Dimension;
using semantic::Hierarchy;
using star::AttributeId;
using Kind = Slot::Kind;

constexpr std::uint32_t kUnset = Column::kUnset;

/// For overwriting, the key of a parent-child dimension counts as determining its parent attribute.
bool is_finer(const Dimension& dimension, AttributeId fine, AttributeId coarse) {
  const star::Dimension& definition = dimension.definition();
  return dimension.determines(fine, coarse) || (fine == definition.key && definition.is_parent(coarse));
}

bool is_zero(const Column& marks) { return marks.uniform() && marks[0] == 0; }

/// Marks the rows that `marks` does, and those at which `members` is set.
Column mark_set(std::size_t rows, const Column& marks, const Column& members) {
  if (members.unset() || (marks.uniform() && marks[0] != 0)) return marks;
  return combine(rows, marks, members,
                 [](std::uint32_t mark, std::uint32_t member) { return mark | std::uint32_t{member != kUnset}; });
}

Column unset_where(std::size_t rows, const Column& column, const Column& marks) {
  if (marks.uniform()) return marks[0] != 0 ? Column() : column;
  return combine(rows, column, marks,
                 [](std::uint32_t number, std::uint32_t mark) { return mark != 0 ? kUnset : number; });
}

Batch with_restrictions(Batch batch, const Column& restrictions) {
  Slot slot{Kind::Restriction};
  while (!batch.get(slot).unset()) ++slot.owner;
  batch.set(slot, restrictions);
  return batch;
}

}  // namespace

/// A move in terms of slots.
struct Space::Located {
  const Hierarchy* hierarchy = nullptr;
  Column moved;  ///< 1 at the rows that move.
  Column calculated;
  std::vector<Column> members;  ///< By `Hierarchy::attributes`; for measures, the stored measure.
};

Moves moves_to(const Set& set, RowSpan rows) {
  Moves moves;
  for (std::size_t position = 0; position < set.columns.size(); ++position) {
    const std::vector<Node>& nodes = set.columns[position];
    moves.push_back({set.hierarchies[position],
                     Column::compute(rows.size(), nodes.size() == 1, [&](std::size_t i) { return nodes[rows[i]]; })});
  }
  return moves;
}

Moves moves_to(const Set& set, std::size_t begin, std::size_t end) {
  Moves moves;
  for (std::size_t position = 0; position < set.columns.size(); ++position) {
    const Node* nodes = set.columns[position].data();
    moves.push_back({set.hierarchies[position], Column(std::vector(nodes + begin, nodes + end))});
  }
  return moves;
}

Moves moves_to(const Tuple& tuple) {
  Moves moves;
  for (const Member& member : tuple) moves.push_back({member.hierarchy, member.node});
  return moves;
}

void Space::settle_defaults() {
  const auto& hierarchies = scope_.cube().hierarchies();
  scope_.default_nodes.clear();
  for (const auto& hierarchy : hierarchies) scope_.default_nodes.push_back(hierarchy->has_all() ? 0 : kNoNode);
  Batch batch = origin();
  for (const auto& hierarchy : hierarchies) {
    const bool has_data = hierarchy->dimension() == nullptr || hierarchy->dimension()->processed();
    if (hierarchy->has_all() || !has_data || !current(batch, hierarchy->id())[0].is_null()) continue;
    const SetPtr top = make_set({hierarchy->id()});
    hierarchy->append(hierarchy->level(0), top->columns.front());
    const SetPtr possible = prune(existing(batch, Sets::of(top))[0], query_constraints);
    if (top->size() == 0) continue;
    scope_.stated_defaults.push_back((possible->size() > 0 ? possible : top)->member(0));
    batch = origin();
  }
  for (const auto& hierarchy : hierarchies)
    scope_.default_nodes[hierarchy->id()] = current(batch, hierarchy->id())[0].node;
}

Batch Space::origin() { return move({}, moves_to(scope_.stated_defaults), Lifts::None); }

Space::Located Space::locate(const Move& move) const {
  const Hierarchy& hierarchy = scope_.hierarchy(move.hierarchy);
  Located located{&hierarchy, 1};
  Column stored = move.nodes;
  const RowSpan nodes = move.nodes.span();
  if (std::ranges::any_of(nodes, [](Node node) { return node >= kFirstCalculated; })) {
    // Beneath a calculated member lies the default member, for its formula to read.
    Node fallback = scope_.default_nodes[move.hierarchy];
    if (fallback >= kFirstCalculated) fallback = hierarchy.has_all() || hierarchy.size() > 0 ? 0 : kNoNode;
    const auto each = [&](auto number) {
      return Column::compute(nodes.size(), nodes.size() == 1, [&](std::size_t i) -> Node { return number(nodes[i]); });
    };
    located.moved = each([](Node node) { return node != kAbsent ? 1 : 0; });
    located.calculated = each([](Node node) { return is_calculated(node) ? node : kUnset; });
    stored = each([&](Node node) {
      return node == kAbsent ? kUnset : is_calculated(scope_.plain(node)) ? fallback : scope_.plain(node);
    });
  }
  if (move.hierarchy == kMeasures) {
    located.members = {stored};
    return located;
  }
  for (std::vector<star::Member>& members : hierarchy.locate(stored.span()))
    located.members.emplace_back(std::move(members));
  return located;
}

// Setting an attribute resets those that determine it. It also resets those that it determines, unless it goes from All
// to All: they then follow from it, or go to All with it.
Column Space::resets(const Batch& before, const Located& located, AttributeId attribute) const {
  const Dimension& owner = *located.hierarchy->dimension();
  const std::vector<AttributeId>& levels = located.hierarchy->attributes();
  if (std::ranges::any_of(levels, [&](AttributeId level) { return is_finer(owner, attribute, level); }))
    return located.moved;

  Column marks = 0;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    // A parent-child member does not stand for its own key, whose attributes it therefore leaves alone.
    if (!owner.determines(levels[i], attribute) || (i > 0 && owner.definition().is_parent(levels[0]))) continue;
    marks = mark_set(before.rows, marks, located.members[i]);
    for (const Batch::Part& part : before.parts) {
      if (is_attribute_of(part, owner) && owner.determines(part.slot.attribute(), levels[i])) {
        marks = mark_set(before.rows, marks, part.column);
      }
    }
  }
  return is_zero(marks) ? marks : combine(before.rows, marks, located.moved, std::bit_and());
}

void Space::overwrite(Batch& batch, std::span<const Located> located, Lifts lifts) {
  const Batch before = batch;
  const std::size_t rows = batch.rows;
  const auto reset = [&](star::Field target) {
    Column marks = 0;
    for (const Located& one : located) {
      const Dimension* owner = one.hierarchy->dimension();
      if (owner == nullptr || owner->model().role != target.role) continue;
      marks = combine(rows, marks, resets(before, one, target.attribute), std::bit_or());
    }
    return marks;
  };

  for (const auto& [slot, column] : before.parts) {
    if (slot.kind == Kind::Attribute) {
      if (const Column marks = reset(field(slot)); !is_zero(marks)) batch.set(slot, unset_where(rows, column, marks));
    } else if (slot.kind == Kind::Calculation) {
      for (const Located& one : located) {
        if (one.hierarchy->id() == HierarchyId(slot.owner)) batch.set(slot, unset_where(rows, column, one.moved));
      }
    } else if (slot.kind == Kind::Restriction && lifts != Lifts::None) {
      std::map<star::Field, Column> marks;
      std::vector<bool> dropped;
      const auto weaken = [&](std::size_t row) {
        const std::uint32_t number = column[row];
        if (number == kUnset || (lifts == Lifts::Slicers && restriction(number).kind == Restriction::Kind::Subselect))
          return number;
        dropped.clear();
        for (const star::Field& target : restriction(number).points.fields) {
          const auto [entry, is_new] = marks.try_emplace(target);
          if (is_new) entry->second = reset(target);
          dropped.push_back(entry->second[row] != 0);
        }
        return without_fields(number, dropped);
      };
      weaken(0);
      const bool uniform =
          column.uniform() && std::ranges::all_of(marks, [](const auto& entry) { return entry.second.uniform(); });
      batch.set(slot, Column::compute(rows, uniform, weaken));
    }
  }
}

Batch Space::move(Batch batch, const Moves& moves, Lifts lifts) {
  std::vector<Located> located;
  for (const Move& one : moves) located.push_back(locate(one));
  overwrite(batch, located, lifts);

  for (const Located& one : located) {
    const Slot calculation = Slot::calculation(one.hierarchy->id());
    if (!one.calculated.unset()) batch.set(calculation, overlay(batch.rows, batch.get(calculation), one.calculated));
    const Dimension* owner = one.hierarchy->dimension();
    if (owner == nullptr) {
      batch.set({Kind::Measure}, overlay(batch.rows, batch.get({Kind::Measure}), one.members.front()));
      continue;
    }
    for (std::size_t i = 0; i < one.members.size(); ++i) {
      if (one.members[i].unset()) continue;
      Slot slot = Slot::attribute_of(*owner, one.hierarchy->attributes()[i]);
      for (;; ++slot.detail) {
        const Column held = batch.get(slot);
        const auto clashes = [](std::uint32_t old, std::uint32_t member) {
          return std::uint32_t{old != kUnset && member != kUnset && old != member};
        };
        if (!held.unset() && !is_zero(combine(batch.rows, held, one.members[i], clashes))) continue;
        batch.set(slot, overlay(batch.rows, held, one.members[i]));
        break;
      }
    }
  }

  for (const Located& one : located) {
    const Dimension* owner = one.hierarchy->dimension();
    if (owner == nullptr) continue;
    restore_defaults(batch, *owner);
    if (std::ranges::count_if(batch.parts, [&](const Batch::Part& part) { return is_attribute_of(part, *owner); }) >
        1) {
      batch.exists = false;
    }
  }
  return batch;
}

// An attribute with no All member must not be summed over, so where a move has reset it, it is at its default again.
void Space::restore_defaults(Batch& batch, const Dimension& moved) const {
  for (const Member& stated : scope_.stated_defaults) {
    const Hierarchy& hierarchy = scope_.hierarchy(stated.hierarchy);
    if (hierarchy.dimension() != &moved || hierarchy.has_all() || !stated.is_stored()) continue;
    const AttributeId attribute = hierarchy.attributes().front();
    const auto related = [&](AttributeId other) {
      return is_finer(moved, other, attribute) || is_finer(moved, attribute, other);
    };
    const auto restricts = [&](std::uint32_t number) {
      return number != kUnset && restriction(number).kind == Restriction::Kind::Slicer &&
             std::ranges::any_of(restriction(number).points.fields, [&](star::Field target) {
               return target.role == moved.model().role && related(target.attribute);
             });
    };
    Column placed = 0;
    for (const Batch::Part& part : batch.parts) {
      if (is_attribute_of(part, moved) && related(part.slot.attribute()))
        placed = mark_set(batch.rows, placed, part.column);
      if (part.slot.kind != Kind::Restriction) continue;
      placed = combine(batch.rows, placed, part.column, [&](std::uint32_t mark, std::uint32_t number) {
        return mark | std::uint32_t{restricts(number)};
      });
    }
    const Slot slot = Slot::attribute_of(moved, attribute);
    const Node top =
        hierarchy.origin() == Hierarchy::Origin::ParentChild ? stated.node : hierarchy.ancestor(stated.node, 0);
    batch.set(slot, overlay(batch.rows, batch.get(slot), unset_where(batch.rows, hierarchy.member(top), placed)));
  }
}

std::uint32_t Space::add_restriction(Restriction added) {
  if (added.points.fields.empty() && added.points.rows > 0) return kUnset;
  added.filter = reader_.add_filter({added.points.fields, added.points.members});
  restrictions_.push_back(std::move(added));
  return restrictions_.size() - 1;
}

std::uint32_t Space::without_fields(std::uint32_t number, const std::vector<bool>& dropped) {
  if (!std::ranges::contains(dropped, true)) return number;
  if (!std::ranges::contains(dropped, false)) return kUnset;
  const auto [entry, is_new] = weakened_.try_emplace({number, dropped});
  if (!is_new) return entry->second;

  const Restriction& whole = restriction(number);
  Restriction rest{whole.kind, whole.hierarchies, {.rows = whole.points.rows}};
  for (std::size_t column = 0; column < dropped.size(); ++column) {
    if (!dropped[column]) rest.points.fields.push_back(whole.points.fields[column]);
  }
  for (std::size_t i = 0; i < whole.points.members.size(); ++i) {
    if (!dropped[i % dropped.size()]) rest.points.members.push_back(whole.points.members[i]);
  }
  std::erase_if(rest.hierarchies, [&](HierarchyId id) {
    const Hierarchy& hierarchy = scope_.hierarchy(id);
    return std::ranges::none_of(hierarchy.attributes(), [&](AttributeId level) {
      return std::ranges::contains(rest.points.fields, hierarchy.dimension()->field(level));
    });
  });
  return entry->second = add_restriction(std::move(rest));
}

Batch Space::confine(Batch batch, const Sets& sets, Restriction::Kind kind, Lifts lifts) {
  std::unordered_map<const Set*, std::uint32_t> numbers;
  std::vector<HierarchyId> hierarchies;
  const Column restrictions = Column::compute(batch.rows, sets.uniform(), [&](std::size_t row) {
    const auto [entry, is_new] = numbers.try_emplace(sets[row].get());
    if (!is_new) return entry->second;
    const Set& set = spell_out(sets[row]);
    for (const HierarchyId id : set.hierarchies) {
      if (!std::ranges::contains(hierarchies, id)) hierarchies.push_back(id);
    }
    return entry->second = add_restriction({kind, set.hierarchies, points(set)});
  });

  if (kind == Restriction::Kind::Slicer) {
    // A set overwrites what its first tuple would.
    std::vector<Located> located;
    for (const HierarchyId id : hierarchies) {
      located.push_back(locate({id, Column::compute(batch.rows, sets.uniform(), [&](std::size_t row) {
                                  const Set& set = *sets[row];
                                  const std::size_t position = set.position_of(id);
                                  return position < set.columns.size() && set.size() > 0 ? set.columns[position][0]
                                                                                         : kAbsent;
                                })}));
    }
    overwrite(batch, located, lifts);
  }
  return with_restrictions(std::move(batch), restrictions);
}

Batch Space::confine(Batch batch, const scan::Filter& filter) {
  const std::size_t rows = filter.fields.empty() ? 0 : filter.members.size() / filter.fields.size();
  return with_restrictions(std::move(batch),
                           add_restriction({Restriction::Kind::Slicer, {}, {filter.fields, filter.members, rows}}));
}

Batch Space::release(Batch batch, std::span<const Dimension* const> dimensions) {
  const auto released = [&](star::Field target) {
    return std::ranges::contains(dimensions, &scope_.cube().dimension(target.role));
  };
  for (const auto& [slot, column] : std::vector(batch.parts)) {
    if (slot.kind == Kind::Attribute && released(field(slot))) batch.set(slot, {});
    if (slot.kind != Kind::Restriction) continue;
    batch.set(slot, Column::compute(batch.rows, column.uniform(), [&](std::size_t row) {
                if (column[row] == kUnset) return kUnset;
                std::vector<bool> dropped;
                for (const star::Field& target : restriction(column[row]).points.fields)
                  dropped.push_back(released(target));
                return without_fields(column[row], dropped);
              }));
  }
  return batch;
}

}  // namespace ck::mdx
