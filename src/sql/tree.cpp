#include "sql/tree.h"

#include <algorithm>

namespace ck::sql {

Expression literal(Value value, const Type& type) { return {.type = type, .value = std::move(value)}; }

Expression column(std::string table, std::string name) {
  return {.kind = Expression::Kind::Column, .name = std::move(name), .qualifier = {std::move(table)}};
}

Expression conversion(Expression operand, const Type& type) {
  Expression result{.kind = Expression::Kind::Convert, .type = type, .height = operand.height + 1};
  result.operands.push_back(std::move(operand));
  return result;
}

bool same(const Expression& left, const Expression& right) {
  return left.kind == right.kind && left.name == right.name && left.type == right.type && left.value == right.value &&
         left.qualifier == right.qualifier && left.query == right.query && left.window == right.window &&
         left.style == right.style && left.distinct == right.distinct && left.tolerant == right.tolerant &&
         std::ranges::equal(left.operands, right.operands, same);
}

const Source* divisible_table(const Query& query) {
  if (!query.row_wise || query.from.size() != 1) return nullptr;
  const Source& source = query.from.front();
  if (source.kind == Source::Kind::Derived) return divisible_table(*source.query);
  return source.kind == Source::Kind::Table ? &source : nullptr;
}

}  // namespace ck::sql
