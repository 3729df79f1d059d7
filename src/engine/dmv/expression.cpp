#include "engine/dmv/expression.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engine/dmv/functions.h"
#include "engine/rowsets/discover.h"

namespace ck::engine::dmv {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t kMaxTextBytes = std::size_t{1} << 20;

void make_constant(Expression& expression, Value value) {
  expression.kind = Kind::Constant;
  expression.type = value.is_null() ? expression.type : value.type();
  expression.value = std::move(value);
  expression.operands.clear();
}

bool is_constant(const Expression& expression) { return expression.kind == Kind::Constant; }

/// Of a function whose type follows from its arguments.
DataType derived_type(const Expression& call) {
  using enum DataType;
  const bool chooses = call.function->apply == nullptr;
  const DataType left = call.operands[chooses ? 1 : 0].type;
  const DataType right = call.operands.back().type;
  if (chooses) {
    if (is_constant(call.operands[1]) && left == Null) return right;
    return left == right || (is_constant(call.operands[2]) && right == Null) ? left : Null;
  }
  if (call.name == "+" && (left == Text || right == Text)) return Text;
  if (left == Null || right == Null) return Null;
  if (call.name == "+" && (left == DateTime) != (right == DateTime)) return DateTime;
  if (call.name == "-" && left == DateTime && right != DateTime) return DateTime;
  return left == Integer && right == Integer ? Integer : Double;
}

/// Text that is compared with a number or date must be one, whatever the rows hold.
void read_compared_text(Expression& text, const Expression& other) {
  if (!is_constant(text) || text.value.type() != DataType::Text) return;
  auto value = text.value.text().empty() ? Value() : read_as(text.value.text(), other.type);
  if (!value) {
    reject(text,
           format("'{:.100}' cannot be compared with a value of type {}", text.value.text(), to_string(other.type)));
  }
  make_constant(text, std::move(*value));
}

class Binder {
 public:
  Binder(const rowsets::Schema* schema, const Statement& statement) : schema_(schema), statement_(statement) {}

  void bind(Expression& expression) const {
    switch (expression.kind) {
      case Kind::Constant: expression.type = expression.value.type(); break;
      case Kind::Parameter: bind_parameter(expression); break;
      case Kind::Call: bind_call(expression); break;
      default: bind_name(expression);
    }
  }

 private:
  void bind_parameter(Expression& parameter) const {
    for (const auto& [name, value] : statement_.parameters) {
      if (equals_ignoring_case(std::string_view(name).substr(name.starts_with('@') ? 1 : 0), parameter.name)) {
        return make_constant(parameter, value);
      }
    }
    reject(parameter, format("the request has no parameter @{:.100}", parameter.name));
  }

  void bind_name(Expression& name) const {
    std::vector<std::string> names;
    for (const rowsets::Field& field : schema_ != nullptr ? schema_->columns : std::span<const rowsets::Field>()) {
      if (equals_ignoring_case(field.name, name.name)) {
        name.kind = Kind::Column;
        name.column = names.size();
        name.type = rowsets::data_type(field.type);
        return;
      }
      names.emplace_back(field.name);
    }
    if (name.kind == Kind::Quoted) return make_constant(name, name.name);
    if (schema_ == nullptr) reject(name, format("expected a value, found '{:.100}'. Put text in quotes", name.name));
    reject(name, format("{} has no column '{:.100}'. It has {}", schema_->name, name.name, join(names, ", ")));
  }

  static const Function& find_function(const Expression& call) {
    std::vector<std::string> names;
    for (const Function& function : functions()) {
      if (equals_ignoring_case(function.name, call.name)) return function;
    }
    // Operators are spelled in capitals or symbols.
    for (const Function& function : functions()) {
      if (function.name != ascii_upper(function.name)) names.emplace_back(function.name);
    }
    reject(call, format("there is no function '{:.100}'. There are {}", call.name, join(names, ", ")));
  }

  void bind_call(Expression& call) const {
    const Function& function = find_function(call);
    call.function = &function;
    std::vector<Expression>& operands = call.operands;
    if (operands.size() < function.least || operands.size() > function.most) {
      reject(call, format("{} has too {} arguments", function.name, operands.size() < function.least ? "few" : "many"));
    }
    for (Expression& operand : operands) {
      bind(operand);
      if (operand.kind == Kind::Column && schema_->columns[operand.column].type >= Rowset::Type::List) {
        reject(operand, format("{} holds a list, so it can only be selected", operand.name));
      }
    }
    for (std::size_t i = 1; function.compares && i < operands.size(); ++i) {
      if (operands[0].type != DataType::Text) read_compared_text(operands[i], operands[0]);
      if (operands.size() == 2 && operands[1].type != DataType::Text) read_compared_text(operands[0], operands[1]);
    }
    call.type = function.type != DataType::Null ? function.type : derived_type(call);
    if (std::ranges::all_of(operands, is_constant)) make_constant(call, evaluate(call, {}));
  }

  const rowsets::Schema* schema_;
  const Statement& statement_;
};

Value evaluate_as_needed(const Expression& call, std::span<const Value> row) {
  const auto holds = [&](const Expression& operand) { return is_true(evaluate(operand, row)); };
  if (call.function->name == "AND") return std::ranges::all_of(call.operands, holds);
  if (call.function->name == "OR") return std::ranges::any_of(call.operands, holds);
  return evaluate(call.operands[holds(call.operands[0]) ? 1 : 2], row);
}

}  // namespace

void bind(Expression& expression, const rowsets::Schema* schema, const Statement& statement) {
  Binder(schema, statement).bind(expression);
}

Value evaluate(const Expression& expression, std::span<const Value> row) {
  if (expression.kind == Kind::Constant) return expression.value;
  if (expression.kind == Kind::Column) return row[expression.column];
  if (expression.function->apply == nullptr) return evaluate_as_needed(expression, row);
  std::vector<Value> arguments;
  arguments.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) arguments.push_back(evaluate(operand, row));
  Value value = expression.function->apply(arguments);
  if (value.type() == DataType::Text && value.text().size() > kMaxTextBytes) {
    fail(ErrorKind::Limit, "In a DMV query, {} may give at most {} bytes of text.", expression.name, kMaxTextBytes);
  }
  if (expression.type == DataType::Null || value.type() == expression.type) return value;
  // Arithmetic on a missing date gives a number.
  return expression.type == DataType::DateTime ? Value() : convert(value, expression.type);
}

void reject(const Expression& expression, std::string_view problem) {
  fail(ErrorKind::Invalid, "{} error at line {}, column {}: {}.", kLanguage, expression.position.line,
       expression.position.column, problem);
}

}  // namespace ck::engine::dmv
