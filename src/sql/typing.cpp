#include "sql/typing.h"

#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/error.h"
#include "base/spelled_date.h"
#include "base/text.h"
#include "sql/functions.h"

namespace ck::sql {
namespace {

using Kind = Expression::Kind;
using TypeKind = Type::Kind;
using Operands = std::vector<Expression*>;

bool convertible(const Type& from, const Type& to) {
  if (from.is(TypeKind::Null) || from.kind == to.kind) return true;
  if (from.is(TypeKind::Binary) || to.is(TypeKind::Binary) || to.is(TypeKind::Other)) return false;
  if (from.is(TypeKind::Text) || to.is(TypeKind::Text)) return true;
  if (from.is(TypeKind::Other)) return false;
  if (from.is_temporal() != to.is_temporal()) return from.is(TypeKind::DateTime) || to.is(TypeKind::DateTime);
  return !(from.is(TypeKind::Time) && to.is(TypeKind::Date)) && !(from.is(TypeKind::Date) && to.is(TypeKind::Time));
}

std::optional<Value> converted_literal(const Value& value, const Type& type) {
  if (value.is_null()) return value;
  if (value.type() != DataType::Text) return std::nullopt;
  const std::string_view text = trim(value.text());
  if (type.is(TypeKind::Integer) && !text.contains('.')) {
    const auto number = Decimal::parse(text);
    // Whatever has fewer digits than the type allows is in its range, tinyint's sign aside.
    if (number && number->units >= 0 && number->units < power_of_ten(type.size - 1)) {
      return static_cast<std::int64_t>(number->units);
    }
  }
  if (type.is_temporal() && !type.is(TypeKind::Time)) {
    const auto moment = parse_spelled_date(text, DateOrder::MonthFirst);
    if (moment && (!type.is(TypeKind::Date) || moment->microseconds % kMicrosecondsPerDay == 0)) return *moment;
  }
  return std::nullopt;
}

/// Whether the conversion's style changes nothing, as in what the query designer writes:
/// `CONVERT(datetime, '2024-01-31 00:00:00', 102)`.
bool is_styled_in_vain(const Expression& node) {
  const Value& value = node.operands.front().value;
  if (!node.type.is_temporal() || value.type() != DataType::Text) return false;
  const bool year_first =
      std::ranges::contains(std::array{20, 21, 23, 25, 102, 111, 112, 120, 121, 126, 127}, node.style);
  return year_first && value.text().find_first_not_of("0123456789") >= 4;
}

void type_conversion(Expression& node) {
  const Expression& operand = node.operands.front();
  if (!convertible(operand.type, node.type)) {
    fail(ErrorKind::Invalid, "The SQL converts {} to {}, which T-SQL does not allow or which cannot be translated.",
         to_string(operand.type), to_string(node.type));
  }
  if (!operand.is(Kind::Literal) || (node.style && !is_styled_in_vain(node))) return;
  if (auto value = converted_literal(operand.value, node.type)) node = literal(std::move(*value), node.type);
}

/// Whether every source compares the two as T-SQL does, without a conversion that would hide a column from pruning.
bool comparable(const Type& left, const Type& right) {
  const auto dated = [](const Type& type) { return type.is_temporal() && !type.is(TypeKind::Time); };
  return left.kind == right.kind || (left.is_exact() && right.is_exact()) || (dated(left) && dated(right));
}

Type common_of(const Operands& operands, Type type = {}) {
  for (const Expression* operand : operands) type = common_type(type, operand->type);
  return type;
}

Operands all_of(Expression& node) {
  Operands operands;
  for (Expression& operand : node.operands) operands.push_back(&operand);
  return operands;
}

void make_comparable(const Operands& operands, Query* query = nullptr) {
  Type type = common_of(operands, query != nullptr ? query->columns.front().type : Type{});
  // Whole numbers of all widths compare alike, and a source's narrow column must not narrow the other side.
  if (type.is(TypeKind::Integer)) type = kBigInt;
  for (Expression* operand : operands) {
    if (!comparable(operand->type, type)) coerce(*operand, type);
  }
  if (query != nullptr && !comparable(query->columns.front().type, type)) coerce(*query, 0, type);
}

void type_case(Expression& node) {
  const bool simple = node.is(Kind::SimpleCase);
  Operands tests;
  Operands results = {&node.operands.back()};
  if (simple) tests.push_back(&node.operands.front());
  for (std::size_t i = simple ? 1 : 0; i + 1 < node.operands.size(); i += 2) {
    tests.push_back(&node.operands[i]);
    results.push_back(&node.operands[i + 1]);
  }
  for (const Expression* test : tests) (simple ? require_value : require_condition)(*test);
  for (const Expression* result : results) require_value(*result);
  if (simple) make_comparable(tests);
  node.type = common_of(results);
  for (Expression* result : results) coerce(*result, node.type);
}

/// Beside a decimal, an integer literal counts with only the digits that it has.
Type operand_type(const Expression& operand, const Type& common) {
  if (!common.is(TypeKind::Decimal) || operand.value.type() != DataType::Integer) return operand.type;
  const std::int64_t value = operand.value.integer();
  return decimal(static_cast<int>(std::to_string(value).size()) - (value < 0 ? 1 : 0), 0);
}

void type_arithmetic(Expression& node) {
  Expression& left = node.operands[0];
  Expression& right = node.operands[1];
  const char operation = node.name.front();
  const bool bitwise = operation == '&' || operation == '|' || operation == '^';
  Type common = common_type(left.type, right.type);
  if (common.is(TypeKind::Null)) common = kInt;
  if (common.is(TypeKind::Text) && left.type.undeclared && right.type.undeclared) {
    fail(ErrorKind::Invalid,
         "The SQL applies {} to '{}' and '{}', whose types the model does not declare. Add their table to the data "
         "source view, or CAST them.",
         operation, left.name, right.name);
  }
  const bool valid = bitwise ? common.is(TypeKind::Integer) || common.is(TypeKind::Bit)
                             : common.is_exact() || (common.is_approximate() && operation != '%') ||
                                   (common.is(TypeKind::Text) && operation == '+') ||
                                   (common.is(TypeKind::DateTime) && (operation == '+' || operation == '-'));
  if (!valid) {
    fail(ErrorKind::Invalid, "The SQL operator {} does not apply to {} and {}.", operation, to_string(left.type),
         to_string(right.type));
  }
  for (Expression& operand : node.operands) {
    if (operand.type.kind != common.kind && !(operand.type.is_exact() && common.is_exact())) coerce(operand, common);
  }
  node.type = common.is(TypeKind::Text)
                  ? kText
                  : arithmetic_type(operation, operand_type(left, common), operand_type(right, common));
}

void type_prefix(Expression& node) {
  const Expression& operand = node.operands.front();
  const bool negates = node.name == "-";
  node.type = operand.type.is(TypeKind::Null) ? kInt : operand.type;
  if (negates ? !node.type.is_number() : !node.type.is(TypeKind::Integer) && !node.type.is(TypeKind::Bit)) {
    fail(ErrorKind::Invalid, "The SQL operator {} does not apply to {}.", node.name, to_string(node.type));
  }
  if (!negates) return;
  if (node.type == kTinyInt) node.type = kSmallInt;
  if (operand.value.type() == DataType::Integer) node = literal(-operand.value.integer(), node.type);
}

void check_call(const Expression& node) {
  const Function& function = *node.function;
  const std::size_t most = function.parameters.size();
  const std::size_t least = most - function.optional;
  if (node.operands.size() < least || (node.operands.size() > most && !function.repeats)) {
    const std::string wanted = function.repeats ? format("{} or more", least)
                               : least == most  ? std::to_string(most)
                                                : format("{} to {}", least, most);
    fail(ErrorKind::Invalid, "The SQL function {} takes {} argument{}, not {}.", function.name, wanted,
         wanted == "1" ? "" : "s", node.operands.size());
  }
  if (function.role == (node.window ? Function::Role::Scalar : Function::Role::Window)) {
    fail(ErrorKind::Invalid, "The SQL function {} takes {} OVER clause.", function.name, node.window ? "no" : "an");
  }
  if (node.distinct && function.role != Function::Role::Aggregate) {
    fail(ErrorKind::Invalid, "The SQL function {} does not take DISTINCT.", function.name);
  }
}

void type_call(Expression& node) {
  using enum Function::Parameter;
  check_call(node);
  const Function& function = *node.function;
  Operands like_result;
  Operands compared;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    Expression& argument = node.operands[i];
    switch (function.parameters[std::min(i, function.parameters.size() - 1)]) {
      case Text: coerce(argument, kText); break;
      case Integer: coerce(argument, kBigInt); break;
      case Float: coerce(argument, kFloat); break;
      case Number: coerce(argument, argument.type.is_number() ? argument.type : kFloat); break;
      case Moment: coerce(argument, argument.type.is_temporal() ? argument.type : kDateTime); break;
      case Result: like_result.push_back(&argument); break;
      case Common: compared.push_back(&argument); break;
      case Any:
      case Part: break;
    }
  }
  const Type type = function.result(node.operands);
  for (Expression* argument : like_result) coerce(*argument, type);
  make_comparable(compared);
  // `NULLIF` compares in the common type, yet gives the type of its first argument.
  node.type = compared.empty() ? type : compared.front()->type;
  if (function.constant != nullptr) node = literal(function.constant(), type);
  if (!type.is(TypeKind::Null)) coerce(node, type);
}

const Type& sole_column(const Query& query) {
  if (query.columns.size() != 1) {
    fail(ErrorKind::Invalid, "A SQL subquery that stands for values has {} columns, not one.", query.columns.size());
  }
  return query.columns.front().type;
}

}  // namespace

void require_value(const Expression& node) {
  if (node.type.is(TypeKind::Condition)) {
    fail(ErrorKind::Invalid, "The SQL has a condition where T-SQL needs a value. Write it with CASE or IIF.");
  }
}

void require_condition(const Expression& node) {
  if (!node.type.is(TypeKind::Condition)) {
    fail(ErrorKind::Invalid, "The SQL has a value{} where T-SQL needs a condition. Compare it with something.",
         node.is(Kind::Column) ? format(", '{}',", node.name) : "");
  }
}

void coerce(Expression& value, const Type& type) {
  if (value.type == type) return;
  const bool holds_all =
      type.is(TypeKind::Text) ? type.size == 0 : type.is(TypeKind::Integer) && type.size > value.type.size;
  if (value.type.kind == type.kind && holds_all && (type.is(TypeKind::Text) || value.is(Kind::Literal))) return;
  const Type target = type;  // `type` may be part of `value`.
  value = conversion(std::move(value), target);
  type_conversion(value);
}

void coerce(Query& query, std::size_t column, const Type& type) {
  if (query.columns[column].type == type) return;
  const bool plain = query.kind == Query::Kind::UnionAll || (query.kind == Query::Kind::Select && !query.distinct);
  if (!plain || !query.order.empty()) {
    // Duplicates and order are settled in the old type.
    Query outer{.columns = query.columns};
    for (const Field& field : outer.columns) {
      outer.items.push_back({sql::column("d", field.name)});
      outer.items.back().value.type = field.type;
    }
    outer.from.push_back(
        {.kind = Source::Kind::Derived, .query = std::make_shared<Query>(std::move(query)), .label = "d"});
    query = std::move(outer);
  }
  for (Query& operand : query.operands) coerce(operand, column, type);
  if (query.kind == Query::Kind::Select) coerce(query.items[column].value, type);
  query.columns[column].type = type;
}

void assign_type(Expression& node) {
  if (node.is(Kind::Case) || node.is(Kind::SimpleCase)) return type_case(node);
  const bool connective = node.is(Kind::Not) || node.is(Kind::And) || node.is(Kind::Or);
  for (const Expression& operand : node.operands) (connective ? require_condition : require_value)(operand);
  if (node.kind >= Kind::Compare) node.type = kCondition;
  switch (node.kind) {
    case Kind::Star: fail(ErrorKind::Invalid, "The SQL has * where one value is needed.");
    case Kind::Call: return type_call(node);
    case Kind::Convert: return type_conversion(node);
    case Kind::Arithmetic: return type_arithmetic(node);
    case Kind::Prefix: return type_prefix(node);
    case Kind::Subquery: node.type = sole_column(*node.query); return;
    case Kind::Compare:
    case Kind::Between:
    case Kind::In:
      if (node.query) sole_column(*node.query);
      return make_comparable(all_of(node), node.query.get());
    case Kind::Like:
      for (Expression& operand : node.operands) coerce(operand, kText);
      return;
    default: return;
  }
}

}  // namespace ck::sql
