#include "base/arithmetic.h"
#include "dmx/call.h"
#include "dmx/values.h"

namespace ck::dmx {
namespace {

enum class Until : std::uint8_t { Count, Sum, Percent };

/// How many of the rows, in this order, it takes for their ranks to add up to the target.
std::size_t reaching(std::span<const Value> ranks, std::span<const std::size_t> order, Until until, double target) {
  if (until == Until::Percent) {
    double total = 0;
    for (const std::size_t row : order) total += arithmetic::to_double(ranks[row]);
    target = total * (target / 100);
  }
  std::size_t count = 0;
  for (double sum = 0; count < order.size() && sum < target; ++count) sum += arithmetic::to_double(ranks[order[count]]);
  return count;
}

Term ranked(Call& call, bool descending, Until until) {
  const Term table = call.table(0);
  const auto relation = std::make_shared<const Relation>(relation_of(table, call.scope().collation));
  const Term rank = bind_scalar(call[1], call.scope().within(*relation));
  const std::function<std::size_t()> count = until == Until::Count ? bind_count(call[2], call.scope()) : nullptr;
  const Term target = count ? Term() : call.scalar(2);
  auto get = [=] {
    std::vector<Value> ranks;
    for (std::size_t row = 0, size = relation->open(); row < size; ++row) {
      relation->seek(row);
      ranks.push_back(rank.value());
    }
    std::vector<std::size_t> order = sorted_order(ranks, {descending}, relation->collation);
    order.resize(count ? std::min(count(), order.size())
                       : reaching(ranks, order, until, arithmetic::to_double(target.value())));
    Rows rows;
    for (const std::size_t row : order) {
      relation->seek(row);
      for (const Term& column : relation->columns) rows.cells.push_back(column.get());
    }
    return rows;
  };
  return table_term(table.field.nested, std::move(get));
}

template <Until kUntil>
Term top(Call& call) {
  return ranked(call, true, kUntil);
}

template <Until kUntil>
Term bottom(Call& call) {
  return ranked(call, false, kUntil);
}

Term exists(Call& call) {
  return scalar_term(DataType::Boolean, [get = call.table(0).get] { return !get().rows->cells.empty(); });
}

constexpr auto kFunctions = std::to_array<Function>({
    {"TopCount", "TopCount(table, rank, count)", "So many rows of the highest rank.", 3, 3, top<Until::Count>, true},
    {"TopSum", "TopSum(table, rank, sum)", "The rows of the highest rank, until their ranks reach the sum.", 3, 3,
     top<Until::Sum>, true},
    {"TopPercent", "TopPercent(table, rank, percent)",
     "The rows of the highest rank, until their ranks reach that share of the total.", 3, 3, top<Until::Percent>, true},
    {"BottomCount", "BottomCount(table, rank, count)", "So many rows of the lowest rank.", 3, 3, bottom<Until::Count>,
     true},
    {"BottomSum", "BottomSum(table, rank, sum)", "The rows of the lowest rank, until their ranks reach the sum.", 3, 3,
     bottom<Until::Sum>, true},
    {"BottomPercent", "BottomPercent(table, rank, percent)",
     "The rows of the lowest rank, until their ranks reach that share of the total.", 3, 3, bottom<Until::Percent>,
     true},
    {"Exists", "Exists(table)", "Whether a nested table or a sub-select has a row.", 1, 1, exists},
});

}  // namespace

std::span<const Function> table_functions() { return kFunctions; }

}  // namespace ck::dmx
