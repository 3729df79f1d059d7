// Conditions, choices and empty values.

#include "base/arithmetic.h"
#include "mdx/call.h"

namespace ck::mdx::functions {
namespace {

Column truths(const Values& values, std::size_t rows) {
  return Column::compute(rows, values.uniform(), [&](std::size_t row) { return std::uint32_t{is_true(values[row])}; });
}

/// The right side is evaluated only where the left does not decide.
Values short_circuit(Call& call, bool decisive) {
  return split_by<Value>(call.batch(), truths(call.values(0), call.batch().rows),
                         [&](std::uint32_t left, RowSpan, const Batch& part) {
                           if ((left != 0) == decisive) return Values::of(decisive);
                           Values right = call.evaluator.values(*call.expression.arguments[1], part);
                           for (Value& value : right.items) value = is_true(value);
                           return right;
                         });
}

/// By row: which argument gives the result. No condition is evaluated where an earlier one holds.
Column branches(Call& call) {
  const auto& arguments = call.expression.arguments;
  const Batch& batch = call.batch();
  Rows chosen;
  Rows open;
  for (std::uint32_t condition = 0; condition + 1 < arguments.size(); condition += 2) {
    const Values values = call.evaluator.values(*arguments[condition], chosen.empty() ? batch : batch.select(open));
    const Column holds = truths(values, values.items.size());
    if (chosen.empty() && holds.uniform()) {
      if (holds[0] != 0) return condition + 1;
      continue;
    }
    if (chosen.empty()) {
      chosen.assign(batch.rows, arguments.size() - 1);
      open = semantic::all_rows(batch.rows);
    }
    std::size_t still_open = 0;
    for (std::size_t i = 0; i < open.size(); ++i) {
      if (holds[i] != 0) {
        chosen[open[i]] = condition + 1;
      } else {
        open[still_open++] = open[i];
      }
    }
    open.resize(still_open);
    if (open.empty()) break;
  }
  return chosen.empty() ? Column(arguments.size() - 1) : Column(std::move(chosen));
}

template <typename T, Vector<T> (Evaluator::*evaluate)(const Expression&, const Batch&)>
Vector<T> choose(Call& call) {
  return split_by<T>(call.batch(), branches(call), [&](std::uint32_t branch, RowSpan, const Batch& part) {
    return (call.evaluator.*evaluate)(*call.expression.arguments[branch], part);
  });
}

Tuples choose_tuples(Call& call) {
  const std::size_t count = call.batch().rows;
  const Column chosen = branches(call);
  if (chosen.uniform()) return call.tuples(chosen[0]);
  const semantic::Grouping groups(count, 1, [&](std::uint32_t row, std::uint32_t* key) { *key = chosen[row]; });
  const semantic::RowsByGroup rows(groups);
  Tuples result;
  for (std::uint32_t group = 0; group < groups.size(); ++group) {
    Tuples part =
        call.evaluator.tuples(*call.expression.arguments[*groups.keys.tuple(group)], call.batch().select(rows[group]));
    while (result.size() < part.size()) result.push_back({std::vector<Member>(count, {kMeasures, kAbsent})});
    for (std::size_t position = 0; position < part.size(); ++position)
      std::move(part[position]).scatter(rows[group], result[position].items);
  }
  return result;
}

Values is_error(Call& call) {
  const Outcomes outcomes = call.evaluator.isolate(
      call.batch(), [&](const Batch& part) { return call.evaluator.values(*call.expression.arguments[0], part); });
  Values result{std::vector<Value>(call.batch().rows, false)};
  for (const auto& [row, message] : outcomes.errors) result.items[row] = true;
  for (const std::uint32_t row : outcomes.secured) result.items[row] = true;
  return result;
}

Value coalesce(Call& call) {
  for (std::size_t i = 0; i < call.count(); ++i) {
    if (!call.value(i).is_null()) return call.value(i);
  }
  return {};
}

Value divide(Call& call) {
  if (call.number(1) != 0) return arithmetic::divide(call.value(0), call.value(1));
  return call.has(2) ? call.value(2) : Value();
}

using Empty = FunctionRecord::Empty;

constexpr FunctionRecord kFunctions[] = {
    {"value AND value -> value", "Both are true.", +[](Call& call) { return short_circuit(call, false); }},
    {"value OR value -> value", "Either is true.", +[](Call& call) { return short_circuit(call, true); }},
    {"value XOR value -> value", "Exactly one is true.",
     +[](Call& call) { return Value(is_true(call.value(0)) != is_true(call.value(1))); }},
    {"NOT value -> value", "The opposite.", +[](Call& call) { return Value(!is_true(call.value(0))); }},
    {"IIf(value Condition, value Then, value Else) -> value",
     "One of two values, members, tuples or sets, by a condition.", choose<Value, &Evaluator::values>, nullptr,
     Empty::WithBranches},
    {"_Choice(value Parts...) -> value", "", choose<Value, &Evaluator::values>, nullptr, Empty::WithBranches},
    {"_Choice(value Parts...) -> member", "", choose<Member, &Evaluator::members>, nullptr, Empty::WithBranches},
    {"_Choice(value Parts...) -> set", "", choose<SetPtr, &Evaluator::sets>, nullptr, Empty::WithBranches},
    {"_Choice(value Parts...) -> tuple", "", choose_tuples, nullptr, Empty::WithBranches},
    {"IsEmpty(value) -> value", "Whether a value is empty.",
     +[](Call& call) { return Value(call.value(0).is_null()); }},
    {"IsError(value) -> value", "Whether evaluating a value fails.", is_error},
    {"CoalesceEmpty(value Values...) -> value", "The first value that is not empty.", coalesce, nullptr,
     Empty::WithAll},
    {"Divide(value Dividend, value Divisor) -> value", "A quotient, or empty if the divisor is zero.", divide, nullptr,
     Empty::WithFirst},
    {"Divide(value Dividend, value Divisor, value Otherwise) -> value",
     "A quotient, or a given value if the divisor is zero.", divide},
    {"Error([value Message]) -> value", "Fails with a message.",
     +[](Call& call) -> Value {
       fail(ErrorKind::Invalid, "{}", call.has(0) ? call.text(0) : "The formula raised an error.");
     }},
};

}  // namespace

Table logic() { return kFunctions; }

}  // namespace ck::mdx::functions
