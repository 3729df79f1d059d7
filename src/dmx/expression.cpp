// Binds the operators, and hands all else on.

#include "base/arithmetic.h"
#include "base/polling.h"
#include "base/text_functions.h"
#include "dmx/call.h"
#include "dmx/names.h"
#include "dmx/scope.h"
#include "dmx/select.h"
#include "dmx/values.h"

namespace ck::dmx {
namespace {

using Kind = Expression::Kind;
using Operation = Value (*)(const Value&, const Value&);

Term constant(const Value& value) {
  return scalar_term(value.type(), [value] { return value; });
}

Term bind_parameter(const Expression& expression, const Context& context) {
  std::vector<std::string_view> names;
  if (context.parameters != nullptr) {
    for (const auto& [name, value] : *context.parameters) {
      names.push_back(std::string_view(name).substr(name.starts_with('@') ? 1 : 0));
      if (same_name(names.back(), expression.words[0])) return constant(value);
    }
  }
  unknown("no value is given for the parameter", {expression.words[0], expression.position}, names);
}

std::vector<Term> bind_operands(const Expression& expression, const Scope& scope) {
  std::vector<Term> operands;
  for (const Expression& operand : expression.operands) operands.push_back(bind_scalar(operand, scope));
  return operands;
}

Value add_or_join(const Value& left, const Value& right) {
  if (left.type() != DataType::Text || right.type() != DataType::Text) return arithmetic::add(left, right);
  if (left.text().size() + right.text().size() > vba::kMaxTextBytes)
    fail(ErrorKind::Limit, "The operator + would make a text of more than {} bytes.", vba::kMaxTextBytes);
  return left.text() + right.text();
}

Operation operation_of(std::string_view symbol) {
  if (symbol == "+") return add_or_join;
  if (symbol == "-") return arithmetic::subtract;
  return symbol == "*" ? arithmetic::multiply : arithmetic::divide;
}

/// Integers may outgrow their type, so theirs is left open.
DataType result_type(std::string_view symbol, DataType left, DataType right) {
  const auto is_number = [](DataType type) { return type == DataType::Integer || type == DataType::Double; };
  if (symbol == "/") return DataType::Double;
  if (symbol == "+" && left == DataType::Text && right == DataType::Text) return DataType::Text;
  const bool has_double = left == DataType::Double || right == DataType::Double;
  return has_double && is_number(left) && is_number(right) ? DataType::Double : DataType::Null;
}

Term bind_arithmetic(const Expression& expression, const Scope& scope) {
  std::vector<Term> operands = bind_operands(expression, scope);
  if (expression.words[0] == "+" && operands[1].field.is_undeclared) refuse_undeclared(operands[0].field, "+");
  std::vector<Operation> operations;
  DataType type = operands[0].field.type;
  for (const std::string& symbol : expression.words) {
    operations.push_back(operation_of(symbol));
    type = result_type(symbol, type, operands[operations.size()].field.type);
  }
  return scalar_term(type, [operands = std::move(operands), operations] {
    pace(operands.size());
    Value result = operands[0].value();
    for (std::size_t i = 0; i < operations.size(); ++i) {
      const Value next = operands[i + 1].value();
      if (result.is_null() || next.is_null()) return Value();
      result = operations[i](result, next);
    }
    return result;
  });
}

Term bind_comparison(const Expression& expression, const Scope& scope) {
  const std::string& symbol = expression.words[0];
  const bool below = symbol.contains('<');
  const bool equal = symbol.contains('=');
  const bool above = symbol.contains('>');
  std::vector<Term> operands = bind_operands(expression, scope);
  if (below != above && operands[1].field.is_undeclared) refuse_undeclared(operands[0].field, symbol);
  return scalar_term(DataType::Boolean, [=, operands = std::move(operands), collation = scope.collation] {
    const Value left = operands[0].value();
    const Value right = operands[1].value();
    if (left.is_null() || right.is_null()) return Value();
    if (below == above) return Value(equal_values(left, right, collation) == equal);
    const int sign = compare_values(left, right, collation);
    return Value(sign < 0 ? below : sign > 0 ? above : equal);
  });
}

/// `decisive` is the value of one operand that settles the whole.
Term bind_logic(const Expression& expression, const Scope& scope, bool decisive) {
  return scalar_term(DataType::Boolean, [decisive, operands = bind_operands(expression, scope)] {
    pace(operands.size());
    bool is_unknown = false;
    for (const Term& operand : operands) {
      const std::optional<bool> truth = truth_of(operand.value());
      if (truth == decisive) return Value(decisive);
      is_unknown = is_unknown || !truth;
    }
    return is_unknown ? Value() : Value(!decisive);
  });
}

Term bind_unary(const Expression& expression, const Scope& scope, DataType type, Value (*apply)(const Value&)) {
  return scalar_term(type,
                     [apply, get = bind_scalar(expression.operands[0], scope).get] { return apply(get().value); });
}

Value opposite(const Value& value) {
  const std::optional<bool> truth = truth_of(value);
  return truth ? Value(!*truth) : Value();
}

Term bind_negation(const Expression& expression, const Scope& scope) {
  const Expression& operand = expression.operands[0];
  if (operand.kind == Kind::Literal && operand.value.is_number()) return constant(arithmetic::negate(operand.value));
  return bind_unary(expression, scope, DataType::Null, arithmetic::negate);
}

}  // namespace

Term bind_term(const Expression& expression, const Scope& scope) {
  pace();
  switch (expression.kind) {
    case Kind::Literal: return constant(expression.value);
    case Kind::Path: return scope.column(expression.words, expression.position);
    case Kind::Star: refuse(ErrorKind::Syntax, expression.position, "'*' can only stand by itself after SELECT");
    case Kind::Parameter: return bind_parameter(expression, scope.context);
    case Kind::Call: return bind_call(expression, scope);
    case Kind::Arithmetic: return bind_arithmetic(expression, scope);
    case Kind::Comparison: return bind_comparison(expression, scope);
    case Kind::And: return bind_logic(expression, scope, false);
    case Kind::Or: return bind_logic(expression, scope, true);
    case Kind::Not: return bind_unary(expression, scope, DataType::Boolean, opposite);
    case Kind::IsNull:
      return bind_unary(expression, scope, DataType::Boolean,
                        [](const Value& value) { return Value(value.is_null()); });
    case Kind::Negation: return bind_negation(expression, scope);
    case Kind::Select: return table_of(bind_select(*expression.select, scope), scope.context.max_cells);
  }
  std::unreachable();
}

Term bind_scalar(const Expression& expression, const Scope& scope) {
  Term term = bind_term(expression, scope);
  if (term.field.is_table())
    refuse(ErrorKind::Invalid, expression.position,
           "this is a table, where one value is needed. EXISTS can test its rows");
  return term;
}

Term bind_table(const Expression& expression, const Scope& scope) {
  Term term = bind_term(expression, scope);
  if (!term.field.is_table())
    refuse(ErrorKind::Invalid, expression.position, "this is one value, where a nested table is needed");
  return term;
}

std::function<bool()> bind_condition(const Expression& expression, const Scope& scope) {
  Term term = bind_scalar(expression, scope);
  if (term.field.type == DataType::Text || term.field.type == DataType::DateTime)
    refuse(ErrorKind::Invalid, expression.position, "this is not a condition. Compare it with something");
  return [get = std::move(term.get)] { return truth_of(get().value).value_or(false); };
}

std::function<std::size_t()> bind_count(const Expression& expression, const Scope& scope) {
  return [get = bind_scalar(expression, scope).get, position = expression.position] {
    const Value value = get().value;
    const std::optional<Value> count = try_convert(value, DataType::Integer);
    if (!count || count->is_null() || count->integer() < 0 || !equal_values(*count, value, {}))
      refuse(ErrorKind::Invalid, position, format("a whole number from 0 up is needed here, not '{}'", to_text(value)));
    return static_cast<std::size_t>(count->integer());
  };
}

}  // namespace ck::dmx
