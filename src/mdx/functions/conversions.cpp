// Between members, tuples, sets, values and text.

#include <algorithm>

#include "base/characters.h"
#include "base/polling.h"
#include "base/text.h"
#include "mdx/functions/binding.h"
#include "mdx/names.h"

namespace ck::mdx::functions {

void concatenate_hierarchies(Binder&, Expression& call) {
  call.hierarchies.clear();
  if (std::ranges::any_of(call.arguments, [](const Expression* part) { return part->hierarchies.empty(); })) return;
  for (const Expression* part : call.arguments)
    call.hierarchies.insert(call.hierarchies.end(), part->hierarchies.begin(), part->hierarchies.end());
}

void take_second_hierarchies(Binder&, Expression& call) { call.hierarchies = call.arguments[1]->hierarchies; }

void read_cells(Binder&, Expression& call) {
  call.dependencies = {.on_cell = true, .overwritten = call.arguments[0]->hierarchies};
}

namespace {

SetPtr braces(Call& call) {
  if (call.count() == 1 && call.expression.arguments[0]->type == Type::Set) return call.lazy_set(0);
  SetPtr result = make_set();
  std::vector<HierarchyId> hierarchies;
  bool has_tuples = false;
  for (std::size_t i = 0; i < call.count(); ++i) {
    if (call.expression.arguments[i]->type == Type::Set) {
      call.space().append(call.set(i), *result);
      continue;
    }
    const Tuple tuple = call.tuple(i);
    if (tuple.empty() || std::ranges::any_of(tuple, &Member::is_null)) continue;
    hierarchies.clear();
    for (const Member& member : tuple) hierarchies.push_back(member.hierarchy);
    if (result->hierarchies != hierarchies) call.space().append(*make_set(hierarchies), *result);
    for (std::size_t position = 0; position < tuple.size(); ++position)
      result->columns[position].push_back(tuple[position].node);
    has_tuples = has_tuples || tuple.size() > 1;
  }
  if (result->hierarchies.empty()) return make_set(call.expression.hierarchies);
  call.space().require_distinct(result->hierarchies);
  return has_tuples ? call.space().keep_existing(result) : result;
}

Tuples tuple(Call& call) {
  Tuples all;
  for (std::size_t i = 0; i < call.count(); ++i) all.insert(all.end(), call.tuples(i).begin(), call.tuples(i).end());
  return all;
}

void bind_tuple(Binder& binder, Expression& call) {
  concatenate_hierarchies(binder, call);
  for (const HierarchyId id : call.hierarchies) {
    if (std::ranges::count(call.hierarchies, id) == 1) continue;
    fail_at(
        ErrorKind::Invalid, call.position,
        format("the hierarchy {} is used more than once in this tuple.", binder.scope().hierarchy(id).unique_name()));
  }
}

Values cell(Call& call) {
  return call.evaluator.at(call.batch(), call.tuples(0),
                           [&](RowSpan, const Batch& moved) { return call.evaluator.cells(moved); });
}

Member only_member(Call& call) {
  const Tuple members = call.tuple(0);
  if (members.size() > 1)
    fail_at(ErrorKind::Invalid, call.expression.position, "a member is needed here, but this is a tuple of several.");
  return members.empty() ? Member() : members.front();
}

/// Gathers one tuple per row into columns.
template <typename TupleOfRow>
Tuples by_row(Call& call, TupleOfRow tuple_of_row) {
  Tuples columns;
  const Tuple first = tuple_of_row();
  const std::size_t rows = call.varies() ? call.batch().rows : 1;
  for (call.row = 0; call.row < rows; ++call.row) {
    pace();
    const Tuple members = call.row == 0 ? first : tuple_of_row();
    while (columns.size() < members.size()) columns.push_back({std::vector<Member>(rows, {kMeasures, kAbsent})});
    for (std::size_t position = 0; position < members.size(); ++position)
      columns[position].items[call.row] = members[position];
  }
  return columns;
}

Tuple null_tuple(const Set& set) {
  Tuple nulls;
  for (const HierarchyId id : set.hierarchies) nulls.push_back({id});
  return nulls.empty() ? Tuple{Member()} : nulls;
}

/// Texts name the members of the tuple; a number is its place.
Tuple set_item(Call& call) {
  const Set& set = call.set(0);
  std::int64_t row = -1;
  if (call.value(1).type() != DataType::Text) {
    row = call.integer(1);
  } else if (set.size() > 0) {
    if (call.count() - 1 != set.hierarchies.size()) call.refuse("needs a name for each hierarchy of the set.");
    for (std::size_t candidate = set.size(); candidate-- > 0;) {
      pace();
      bool matches = true;
      for (std::size_t position = 0; position < set.hierarchies.size() && matches; ++position) {
        const Member member = set.member(candidate, position);
        const std::string sought = call.text(position + 1);
        matches = call.scope().same_name(call.scope().name(member), sought) ||
                  call.scope().same_name(call.scope().unique_name(member), sought);
      }
      if (matches) row = static_cast<std::int64_t>(candidate);
    }
  }
  return row >= 0 && static_cast<std::size_t>(row) < set.size() ? set.tuple(row) : null_tuple(set);
}

Member tuple_item(Call& call) {
  const Tuple members = call.tuple(0);
  const std::int64_t position = call.integer(1);
  const bool inside = position >= 0 && static_cast<std::size_t>(position) < members.size();
  if (!inside) return {};
  return std::ranges::any_of(members, &Member::is_null) ? Member{members[position].hierarchy} : members[position];
}

void bind_tuple_item(Binder&, Expression& call) {
  const Expression& index = *call.arguments[1];
  const auto known = std::exchange(call.hierarchies, {});
  if (!index.is_constant() || index.value.type() != DataType::Integer) return;
  if (static_cast<std::size_t>(index.value.integer()) < known.size()) call.hierarchies = {known[index.value.integer()]};
}

void bind_current(Binder&, Expression& call) {
  const Expression& set = *call.arguments[0];
  if (set.function != nullptr)
    fail_at(ErrorKind::Invalid, call.position, format("{} needs a named set or an alias.", call.function->name));
  // The set itself is not evaluated, so what it depends on does not count.
  call.named_set = set.named_set;
  call.dependencies.iterated = {set.named_set};
  call.arguments = {nullptr};
}

Column iteration_ordinals(Call& call) {
  Column ordinals = call.batch().get({Slot::Kind::Ordinal, call.expression.named_set->id});
  if (ordinals.unset())
    call.refuse(format("is used outside an iteration over the set '{}'.", call.expression.named_set->name));
  return ordinals;
}

Tuples current_tuple(Call& call) {
  iteration_ordinals(call);
  Tuples current;
  for (const auto& [slot, column] : call.batch().parts) {
    if (slot.kind != Slot::Kind::Iteration || slot.owner != call.expression.named_set->id) continue;
    Members& members = current.emplace_back();
    for (const Node node : column.span()) members.items.push_back({HierarchyId(slot.detail), node});
  }
  return current;
}

const Expression& from_text(Call& call) {
  call.evaluator.job().cancellation.poll();
  return *call.evaluator.binder().bind_text(call.text(0), call.expression.type, call.flag("CONSTRAINED"));
}

/// A constant text is bound now, which tells its hierarchies. If that fails, it fails again in the cells that need it.
void bind_from_text(Binder& binder, Expression& call) {
  const Expression& text = *call.arguments[0];
  call.dependencies.on_cell = true;
  if (!text.is_constant() || text.value.type() != DataType::Text) return;
  try {
    call = *binder.bind_text(text.value.text(), call.type, !call.flags.empty());
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Limit) throw;
  }
}

std::string tuple_text(const Scope& scope, const Tuple& members) {
  if (std::ranges::any_of(members, &Member::is_null)) return "";
  std::vector<std::string> names;
  for (const Member& member : members) names.push_back(scope.unique_name(member));
  return names.size() == 1 ? names.front() : "(" + join(names, ",") + ")";
}

Value set_text(Call& call) {
  const Set& set = call.set(0);
  std::string text = "{";
  for (std::size_t row = 0; row < set.size(); ++row) {
    pace();
    text += (row > 0 ? "," : "") + tuple_text(call.scope(), set.tuple(row));
    require_text_fits(static_cast<double>(text.size()));
  }
  return text + "}";
}

void bind_name_to_set(Binder& binder, Expression& call) {
  call = *binder.convert(binder.call("StrToMember", syntax::Form::Function, call.arguments, call.position), Type::Set);
}

using Empty = FunctionRecord::Empty;

constexpr FunctionRecord kFunctions[] = {
    {"_Braces([tuples Items...]) -> set", "", braces},
    {"_Tuple(tuple Parts...) -> tuple", "", tuple, bind_tuple},
    {"_Cell(tuple) -> value", "", cell, read_cells, Empty::WithCell},
    {"_OnlyMember(tuple) -> member", "", only_member},
    {"tuple.Value -> value", "The value of the cell at a member or tuple.", cell, read_cells, Empty::WithCell},
    {"tuple.Item(value Index) -> member", "The member at a position of a tuple, from 0.", tuple_item, bind_tuple_item},
    {"set.Item(value Index...) -> tuple", "The tuple at a position of a set, from 0, or the one with these names.",
     +[](Call& call) { return by_row(call, [&] { return set_item(call); }); }},
    {"set.Current -> tuple", "The tuple that an iteration over a named set has reached.", current_tuple, bind_current},
    {"set.CurrentOrdinal -> value", "How many tuples an iteration over a named set has reached, from 1.",
     +[](Call& call) { return Value(std::int64_t{iteration_ordinals(call)[call.row]} + 1); }, bind_current},
    {"StrToMember(value Text, [CONSTRAINED]) -> member", "The member that an MDX text gives.",
     +[](Call& call) { return call.evaluator.members(from_text(call), call.here())[0]; }, bind_from_text},
    {"Members(value Text) -> member", "The member that a text names.",
     +[](Call& call) { return call.evaluator.members(from_text(call), call.here())[0]; }, bind_from_text},
    {"StrToTuple(value Text, [CONSTRAINED]) -> tuple", "The tuple that an MDX text gives.",
     +[](Call& call) {
       return by_row(call, [&] {
         Tuple members;
         for (const Members& position : call.evaluator.tuples(from_text(call), call.here()))
           members.push_back(position[0]);
         return members;
       });
     },
     bind_from_text},
    {"StrToSet(value Text, [CONSTRAINED]) -> set", "The set that an MDX text gives.",
     +[](Call& call) { return call.evaluator.sets(from_text(call), call.here())[0]; }, bind_from_text},
    {"NameToSet(value Name) -> set", "The member that a text names, as a set.", braces, bind_name_to_set},
    {"StrToValue(value Text, [CONSTRAINED]) -> value", "The value that an MDX text gives.",
     +[](Call& call) { return call.evaluator.values(from_text(call), call.here())[0]; }, bind_from_text},
    {"MemberToStr(member) -> value", "A member as MDX text.",
     +[](Call& call) { return Value(tuple_text(call.scope(), {call.member(0)})); }},
    {"TupleToStr(tuple) -> value", "A tuple as MDX text.",
     +[](Call& call) { return Value(tuple_text(call.scope(), call.tuple(0))); }},
    {"SetToStr(set) -> value", "A set as MDX text.", set_text},
};

}  // namespace

Table conversions() { return kFunctions; }

}  // namespace ck::mdx::functions
