// Functions that keep some tuples of their arguments.

#include <algorithm>
#include <map>
#include <ranges>

#include "base/arithmetic.h"
#include "base/polling.h"
#include "mdx/functions/arguments.h"
#include "mdx/functions/binding.h"
#include "mdx/grid.h"
#include "mdx/limits.h"

namespace ck::mdx::functions {
namespace {

template <typename Test>
SetPtr keep_if(const Set& set, Test test) {
  Rows rows;
  for (std::uint32_t row = 0; row < set.size(); ++row) {
    pace();
    if (test(row)) rows.push_back(row);
  }
  return set.select(rows);
}

SetPtr unless_all(Call& call, const SetPtr& set) { return call.flag("ALL") ? set : call.space().distinct(set); }

SetPtr unite(Call& call) {
  const SetPtr result = make_set();
  for (std::size_t i = 0; i < call.count(); ++i) call.space().append(call.set(i), *result);
  return unless_all(call, result);
}

SetPtr except(Call& call) {
  const Set& left = call.set(0);
  call.space().require_alike(left.hierarchies, call.set(1).hierarchies);
  return unless_all(call, keep_if(left, [&](std::uint32_t row) {
                      return call.space().find(call.lazy_set(1), left, row) == kNoNode;
                    }));
}

/// A visual total on either side survives.
SetPtr intersect(Call& call) {
  const Set& left = call.set(0);
  const Set& right = call.set(1);
  call.space().require_alike(left.hierarchies, right.hierarchies);
  const SetPtr result = make_set(left.hierarchies);
  for (std::size_t row = 0; row < left.size(); ++row) {
    pace();
    const std::uint32_t match = call.space().find(call.lazy_set(1), left, row);
    for (std::size_t position = 0; position < left.columns.size() && match != kNoNode; ++position) {
      const Node own = left.columns[position][row];
      result->columns[position].push_back(is_calculated(own) ? own : right.columns[position][match]);
    }
  }
  return unless_all(call, result);
}

std::size_t count(Call& call, std::size_t index, std::int64_t if_omitted) {
  return std::max<std::int64_t>(call.integer(index, if_omitted), 0);
}

SetPtr tail(Call& call) {
  const Set& set = call.set(0);
  return set.slice(set.size() - std::min(set.size(), count(call, 1, 1)), set.size());
}

/// Whether auto-exists could drop a combination of the factors' tuples.
bool has_related_factors(const Scope& scope, const Set& set) {
  std::map<const semantic::Dimension*, std::size_t> owners;
  for (std::size_t factor = 0; factor < set.factors.size(); ++factor) {
    for (const HierarchyId id : set.factors[factor]->hierarchies) {
      if (owners.try_emplace(scope.hierarchy(id).dimension(), factor).first->second != factor) return true;
    }
  }
  return false;
}

/// These rows of the first argument. Of a cross join it makes no others, as Power BI previews one of many dimensions.
SetPtr slice(Call& call, std::size_t begin, std::size_t end) {
  const SetPtr& set = call.lazy_set(0);
  if (!set->is_lazy() || has_related_factors(call.scope(), *set)) return call.set(0).slice(begin, end);
  if (set->size_bound() < static_cast<double>(end)) end = static_cast<std::size_t>(set->size_bound());
  begin = std::min(begin, end);
  guard_set_size(static_cast<double>(end - begin));
  SetPtr result = make_set();
  std::size_t stride = 1;  // How long the factor stays at one tuple. Past `end` it makes no difference.
  for (const SetPtr& factor : set->factors | std::views::reverse) {
    Rows rows(end - begin);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = (begin + i) / stride % factor->size();
    result = zip(factor->select(rows), result);
    stride = std::min(stride * factor->size(), end + 1);
  }
  return result;
}

SetPtr subset(Call& call) {
  const std::size_t begin = count(call, 1, 0);
  return slice(call, begin, call.integer(1) < 0 ? 0 : begin + count(call, 2, INT32_MAX));
}

SetPtr filter(Call& call) {
  const std::vector<Value> holds = call.each(1);
  return keep_if(call.set(0), [&](std::uint32_t row) { return is_true(holds[row]); });
}

/// The measure that must have a value for a condition to hold, as in `NOT IsEmpty(m)` and `m > 100`; or null.
const Expression* measure_needed_by(const Expression& condition) {
  const Expression* cell = nullptr;
  if (condition.calls("NOT") && condition.arguments[0]->calls("IsEmpty")) cell = condition.arguments[0]->arguments[0];
  if (condition.calls(">") && condition.arguments[1]->value.is_number() &&
      arithmetic::compare(condition.arguments[1]->value, 0) >= 0) {
    cell = condition.arguments[0];
  }
  const Expression* member = cell != nullptr && cell->calls("_Cell") ? cell->arguments[0] : nullptr;
  return member != nullptr && member->is_constant() && member->hierarchies == std::vector{kMeasures} ? member : nullptr;
}

/// Such a condition lets `NonEmpty` thin a cross join before it is spelled out.
void bind_filter(Binder& binder, Expression& call) {
  const Expression* set = call.arguments[0];
  const Expression* measure = measure_needed_by(*call.arguments[1]);
  if (measure == nullptr || set->function == nullptr || set->hierarchies.size() < 2 ||
      std::ranges::contains(set->hierarchies, kMeasures))
    return;
  call.arguments[0] = binder.call("NonEmpty", syntax::Form::Function, {set, measure}, call.position);
}

/// The tuples of `set` whose cell with some tuple of `with`, which may be null, is not empty.
SetPtr non_empty(Call& call, const Batch& one_row, const SetPtr& set, const SetPtr& with) {
  Grid grid{{call.evaluator, one_row, {}, one_row.prunes ? Space::Lifts::Slicers : Space::Lifts::All}, {set}};
  if (with) grid.axes.push_back(with);
  for (std::size_t axis = 0; axis < grid.axes.size(); ++axis) grid.thin(axis);
  for (const SetPtr& axis : grid.axes) call.space().spell_out(axis);
  std::vector<bool> found(grid.axes.front()->size());
  grid.visit([&](Ordinals ordinals, const Batch& batch) {
    const Values values = call.evaluator.readable_cells(batch);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (!values[row].is_null()) found[ordinals[row] % found.size()] = true;
    }
    return std::ranges::contains(found, false);
  });
  return keep_if(*grid.axes.front(), [&](std::uint32_t row) { return found[row]; });
}

/// Where the function is taken at many coordinates, as inside `Generate`, sets of moderate size go through together.
Sets non_empty_sets(Call& call, const Batch& batch) {
  const Sets& sets = call.sets(0);
  const Sets withs = call.has(1) ? call.sets(1) : Sets::of(nullptr);
  double cells = 0;
  for (std::size_t row = 0; row < batch.rows; ++row)
    cells += sets[row]->size_bound() * (withs[row] ? withs[row]->size_bound() : 1);
  Sets result;
  if (batch.rows == 1 || cells > 8 * kBatchRows || call.evaluator.secures_cells()) {
    for (; call.row < batch.rows; ++call.row)
      result.items.push_back(non_empty(call, batch.row(call.row), sets[call.row], withs[call.row]));
    return result;
  }

  Sets grids;
  for (std::size_t row = 0; row < (sets.uniform() && withs.uniform() ? 1 : batch.rows); ++row) {
    const Set& set = call.space().spell_out(sets[row]);
    grids.items.push_back(withs[row] ? product(set, call.space().spell_out(withs[row])) : sets[row]);
  }
  call.evaluator.each(batch, grids, nullptr, nullptr, [&](std::uint32_t row, std::vector<Value>& values) {
    const std::size_t width = withs[row] ? withs[row]->size() : 1;
    result.items.push_back(keep_if(*sets[row], [&](std::uint32_t tuple) {
      return !std::ranges::all_of(std::span(values).subspan(tuple * width, width), &Value::is_null);
    }));
  });
  return result;
}

/// Each dimension that a row has moved away from the default members is put back where the query's slicer has it.
Batch at_slicer(Call& call) {
  const Batch origin = call.space().origin();
  const Batch& slicer = call.evaluator.context();
  const Batch& given = call.batch();
  std::map<std::uint32_t, std::vector<bool>> moved;  // By dimension and row.
  for (const auto& [slot, column] : given.parts) {
    if (slot.kind != Slot::Kind::Attribute) continue;
    std::vector<bool>& rows = moved.try_emplace(slot.owner, given.rows).first->second;
    const std::uint32_t usual = origin.get(slot)[0];
    for (std::size_t row = 0; row < given.rows; ++row)
      rows[row] = rows[row] || (column[row] != Column::kUnset && column[row] != usual);
  }
  Batch result = given;
  for (const Batch* source : {&given, &slicer}) {
    for (const Batch::Part& part : source->parts) {
      if (part.slot.kind != Slot::Kind::Attribute || !moved.contains(part.slot.owner)) continue;
      const std::vector<bool>& rows = moved.at(part.slot.owner);
      const Column own = given.get(part.slot);
      const std::uint32_t sliced = slicer.get(part.slot)[0];
      result.set(part.slot,
                 Column::compute(given.rows, false, [&](std::size_t row) { return rows[row] ? sliced : own[row]; }));
    }
  }
  result.exists = given.exists && slicer.exists;
  return result;
}

void bind_non_empty(Binder& binder, Expression& call) {
  read_cells(binder, call);
  if (const Expression* with = call.argument(1)) call.dependencies = call.dependencies.after_setting(with->hierarchies);
}

SetPtr exists(Call& call) {
  const Set& with = call.set(1);
  if (with.size() == 0) return make_set(call.lazy_set(0)->hierarchies);
  return call.space().prune(call.lazy_set(0), std::vector{call.space().points(with)});
}

SetPtr exists_in_group(Call& call) {
  const std::vector<Node> measures = measures_of_group(call, 2);
  if (measures.empty()) call.refuse(format("found no measure group '{}'.", call.text(2)));
  std::vector<SetPtr> with{make_set(kMeasures, {measures.front()})};
  if (call.has(1)) with.push_back(call.lazy_set(1));
  return non_empty(call, call.here(), call.lazy_set(0), call.space().cross(with));
}

void bind_existing(Binder&, Expression& call) {
  call.dependencies = {.on_cell = call.hierarchies.empty(), .existing = call.hierarchies};
}

SetPtr strip_calculated(Call& call) {
  const Set& set = call.set(0);
  return keep_if(set, [&](std::uint32_t row) {
    return std::ranges::none_of(
        set.columns, [&](const std::vector<Node>& nodes) { return is_calculated(call.scope().plain(nodes[row])); });
  });
}

constexpr FunctionRecord kFunctions[] = {
    {"Union(set Sets..., [ALL|DISTINCT]) -> set", "The tuples of all the sets, each once unless ALL.", unite},
    {"set + set -> set", "Union.", unite},
    {"Except(set, filter Unwanted, [ALL]) -> set", "The tuples of a set that another lacks.", except},
    {"set - filter -> set", "Except.", except},
    {"Intersect(set, filter Other, [ALL]) -> set", "The tuples of a set that another has too.", intersect},
    {"Distinct(set) -> set", "A set without its repeated tuples.",
     +[](Call& call) { return call.space().distinct(call.lazy_set(0)); }},
    {"Head(set, [value Count]) -> set", "The first tuples of a set.",
     +[](Call& call) { return slice(call, 0, count(call, 1, 1)); }},
    {"Tail(set, [value Count]) -> set", "The last tuples of a set.", tail},
    {"Subset(set, value Start, [value Count]) -> set", "The tuples of a set from a position on, counted from 0.",
     subset},
    {"Filter(set, each Condition) -> set", "The tuples at which a condition holds.", filter, bind_filter},
    {"NonEmpty(set, [filter With]) -> set", "The tuples whose cell, with some tuple of a second set, is not empty.",
     +[](Call& call) { return non_empty_sets(call, call.batch()); }, bind_non_empty},
    {"_NonEmptyAtSlicer(set, [filter With]) -> set", "",
     +[](Call& call) { return non_empty_sets(call, at_slicer(call)); }, bind_non_empty},
    {"Exists(set, filter With) -> set", "The tuples that exist with some tuple of a second set.", exists},
    {"Exists(set, [filter With], value MeasureGroup) -> set",
     "The tuples that have facts in a measure group with some tuple of a second set.", exists_in_group, read_cells},
    {"EXISTING set -> set", "The tuples that exist with the current members.",
     +[](Call& call) { return call.space().existing(call.batch(), call.sets(0)); }, bind_existing},
    {"StripCalculatedMembers(set) -> set", "The tuples that hold no calculated member.", strip_calculated},
    {"Unorder(set) -> set", "A set in any order.", +[](Call& call) { return call.lazy_set(0); }},
};

}  // namespace

Table set_selection() { return kFunctions; }

}  // namespace ck::mdx::functions
