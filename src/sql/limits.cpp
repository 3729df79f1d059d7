#include "sql/limits.h"

#include <algorithm>

namespace ck::sql {

using Kind = Expression::Kind;

std::optional<Limits> limits_of(const Expression& condition) {
  const std::vector<Expression>& operands = condition.operands;
  if (condition.is(Kind::And)) {
    std::optional<Limits> all;
    for (const Expression& operand : operands) {
      const std::optional<Limits> one = limits_of(operand);
      if (!one || (all && !same(*all->subject, *one->subject))) return std::nullopt;
      const Range before = all ? all->range : Range();
      all = {one->subject,
             {.low = std::max(before.low, one->range.low), .high = std::min(before.high, one->range.high)}};
    }
    return all;
  }
  const bool compares = condition.is(Kind::Compare) && condition.name != "<>";
  if (!compares && !condition.is(Kind::Between) && !(condition.is(Kind::In) && !condition.query)) return std::nullopt;
  const bool mirrored = compares && operands[1].is(Kind::Column);
  const Expression& subject = operands[mirrored ? 1 : 0];
  if (!subject.is(Kind::Column) || subject.type.is(Type::Kind::Decimal) || subject.type.is(Type::Kind::Money))
    return std::nullopt;
  Range range{.low = INT64_MAX, .high = INT64_MIN};
  for (const Expression& operand : operands) {
    if (&operand == &subject) continue;
    const DataType type = operand.value.type();
    if (type != DataType::Integer && type != DataType::DateTime) return std::nullopt;
    const std::int64_t limit =
        type == DataType::Integer ? operand.value.integer() : operand.value.date_time().microseconds;
    range = {.low = std::min(range.low, limit), .high = std::max(range.high, limit)};
  }
  if (compares && condition.name != "=") {
    const int step = condition.name.size() == 1 ? 1 : 0;
    range =
        (condition.name.front() == '<') != mirrored ? Range{.high = range.high - step} : Range{.low = range.low + step};
  }
  return Limits{&subject, range};
}

std::vector<Limits> holes_in(const Expression& condition) {
  std::vector<Limits> alternatives;
  const Expression* subject = nullptr;
  for (const Expression& operand : condition.operands) {
    const std::optional<Limits> one = limits_of(operand);
    const Expression* own = one ? one->subject : operand.is(Kind::IsNull) ? operand.operands.data() : nullptr;
    if (own == nullptr || (subject != nullptr && !same(*subject, *own))) return {};
    subject = own;
    if (one) alternatives.push_back(*one);
  }
  std::ranges::sort(alternatives, {}, [](const Limits& one) { return one.range.low; });
  std::vector<Limits> holes;
  std::int64_t reached = INT64_MIN;
  for (const auto& [column, range] : alternatives) {
    if (range.low > reached) holes.push_back({column, {.low = reached + 1, .high = range.low - 1, .is_hole = true}});
    reached = std::max(reached, range.high);
  }
  return holes;
}

void note_range(Source& source, Range range) {
  source.ranges.push_back(range);
  if (source.kind != Source::Kind::Derived || !source.query->row_wise) return;
  // In an outer join, rows that were left out would come back as nulls, which a hole lets pass.
  if (range.is_hole && source.query->from.size() > 1) return;
  const Expression& item = source.query->items[range.column].value;
  for (Source& inner : source.query->from) {
    if (!item.is(Kind::Column) || inner.label != item.qualifier.front() || (!inner.table && !inner.query)) continue;
    const std::vector<Field>& columns = inner.table ? inner.table->columns : inner.query->columns;
    range.column = std::ranges::find(columns, item.name, &Field::name) - columns.begin();
    if (range.column < columns.size()) note_range(inner, range);
  }
}

}  // namespace ck::sql
