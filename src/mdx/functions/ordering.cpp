// Functions that sort sets, and those that take the top or bottom of a sorted one.

#include <algorithm>
#include <limits>

#include "base/arithmetic.h"
#include "base/polling.h"
#include "mdx/functions/sorting.h"
#include "mdx/limits.h"

namespace ck::mdx::functions {

Rows sorted_rows(const Scope& scope, std::span<const Value> values, bool descending, std::size_t limit) {
  struct Entry {
    double number;
    std::uint32_t row;
  };
  std::vector<Entry> entries(values.size());
  std::vector<std::string> texts;
  for (std::uint32_t row = 0; row < values.size(); ++row) {
    pace();
    const bool is_text = values[row].type() == DataType::Text;
    entries[row] = {is_text ? std::numeric_limits<double>::quiet_NaN() : arithmetic::to_double(values[row]), row};
    if (!is_text) continue;
    texts.resize(values.size());
    texts[row] = scope.cube().model().collation.sort_key(values[row].text());
  }
  // Doubles decide nearly always; the values themselves are consulted only for ties.
  const auto finer = [&](const Entry& left, const Entry& right) {
    if (const int order = arithmetic::compare(left.number, right.number); order != 0) return order;
    const Value& a = values[left.row];
    const Value& b = values[right.row];
    if (a.type() == DataType::Text || b.type() == DataType::Text) return texts[left.row].compare(texts[right.row]);
    return a.is_null() || b.is_null() ? int{b.is_null()} - int{a.is_null()} : arithmetic::compare(a, b);
  };
  const auto before = [&](const Entry& left, const Entry& right) {
    pace();
    const int order = left.number < right.number ? -1 : left.number > right.number ? 1 : finer(left, right);
    return order == 0 ? left.row < right.row : (order > 0) == descending;
  };
  if (limit < entries.size() / 8) {
    std::partial_sort(entries.begin(), entries.begin() + limit, entries.end(), before);
  } else {
    std::sort(entries.begin(), entries.end(), before);
  }
  Rows rows(std::min(limit, entries.size()));
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = entries[i].row;
  return rows;
}

namespace {

/// Sorts the last hierarchy's members among their siblings, each after its parent. The others stay in hierarchy order.
Rows order_in_hierarchy(Call& call, bool descending) {
  const Set& set = call.set(0);
  Space& space = call.space();
  const std::size_t last = set.columns.size() - 1;

  // Every tuple, with its last member at each of its ancestors from the top down.
  SetPtr paths = make_set(set.hierarchies);
  Rows starts{0};
  for (std::size_t row = 0; row < set.size(); ++row) {
    pace();
    std::vector<Node>& nodes = paths->columns[last];
    for (Member member = set.member(row, last); !member.is_null(); member = call.kin().parent(member))
      nodes.push_back(member.node);
    std::reverse(nodes.begin() + starts.back(), nodes.end());
    for (std::size_t position = 0; position < last; ++position)
      paths->columns[position].resize(nodes.size(), set.columns[position][row]);
    starts.push_back(nodes.size());
  }
  const SetPtr distinct = space.distinct(paths);
  const Rows in_order = space.hierarchy_order(*distinct);

  // An All member has no siblings to be sorted among, so its value is not needed.
  Rows needed = in_order;
  std::erase_if(needed, [&](std::uint32_t row) {
    pace();
    return call.hierarchy_of(distinct->member(row, last)).is_all(distinct->columns[last][row]);
  });
  Rows ranks(distinct->size());
  std::uint32_t rank = 0;
  for (const std::uint32_t place : sorted_rows(call.scope(), call.each(distinct->select(needed), 1), descending))
    ranks[needed[place]] = ++rank;

  Rows prefixes(distinct->size());
  for (std::size_t i = 1; i < in_order.size(); ++i) {
    pace();
    const auto differs = [&](const std::vector<Node>& nodes) { return nodes[in_order[i]] != nodes[in_order[i - 1]]; };
    prefixes[in_order[i]] =
        prefixes[in_order[i - 1]] + (std::ranges::any_of(std::span(distinct->columns).first(last), differs) ? 1 : 0);
  }
  std::vector<std::uint64_t> keys;
  for (const std::uint32_t number : space.index(paths).group_of)
    keys.push_back(std::uint64_t{prefixes[number]} << 32 | ranks[number]);

  Rows rows = semantic::all_rows(set.size());
  const auto key = [&](std::uint32_t row) {
    return std::span(keys).subspan(starts[row], starts[row + 1] - starts[row]);
  };
  std::ranges::stable_sort(rows, [&](std::uint32_t left, std::uint32_t right) {
    pace();
    return std::ranges::lexicographical_compare(key(left), key(right));
  });
  return rows;
}

SetPtr order(Call& call) {
  if (call.set(0).size() == 0) return call.lazy_set(0);
  const bool descending = call.flag("DESC") || call.flag("BDESC");
  if (!call.flag("BASC") && !call.flag("BDESC")) return call.set(0).select(order_in_hierarchy(call, descending));
  return call.set(0).select(sorted_rows(call.scope(), call.each(1), descending));
}

SetPtr hierarchize(Call& call) {
  Space& space = call.space();
  // A cross join of sorted sets is sorted, provided that none repeats a tuple.
  std::vector<SetPtr> factors = factors_of(call.lazy_set(0));
  if (factors.size() > 1 &&
      std::ranges::any_of(factors, [&](const SetPtr& factor) { return space.distinct(factor) != factor; })) {
    factors = {call.lazy_set(0)};
  }
  for (SetPtr& factor : factors)
    factor = factor->select(space.hierarchy_order(space.spell_out(factor), call.flag("POST")));
  return factors.size() == 1 ? factors.front() : space.cross(factors);
}

/// The first of a set of several batches are among the first of each, so not all values are held at once.
Rows first_by_batch(Call& call, bool top, std::size_t count) {
  const Set& set = call.set(0);
  Rows rows;
  std::vector<Value> values;
  for (std::size_t begin = 0; begin < set.size(); begin += kBatchRows) {
    Batch batch = call.evaluator.iterate(call.here(), set, call.expression.arguments[0], begin,
                                         std::min(set.size(), begin + kBatchRows));
    batch.prunes = false;
    Values found = call.evaluator.values(*call.expression.arguments[2], batch);
    if (found.uniform()) found.items.resize(batch.rows, Value(found[0]));
    for (const std::uint32_t row : sorted_rows(call.scope(), found.items, top, count)) {
      rows.push_back(begin + row);
      values.push_back(std::move(found.items[row]));
    }
  }
  Rows first = sorted_rows(call.scope(), values, top, count);
  for (std::uint32_t& row : first) row = rows[row];
  return first;
}

SetPtr by_count(Call& call, bool top) {
  const Set& set = call.set(0);
  const std::size_t count = std::min<std::size_t>(std::max<std::int64_t>(call.integer(1), 0), set.size());
  if (call.has(2) && set.size() > kBatchRows && count < kBatchRows / 8)
    return set.select(first_by_batch(call, top, count));
  if (call.has(2)) return set.select(sorted_rows(call.scope(), call.each(2), top, count));
  Rows rows = semantic::all_rows(count);
  for (std::uint32_t& row : rows) row = top ? row : set.size() - 1 - row;
  return set.select(rows);
}

/// The fewest tuples whose values reach a sum, or a percentage of the sum of all.
SetPtr by_sum(Call& call, bool top, bool percent) {
  const std::vector<Value> values = call.each(2);
  Rows rows = sorted_rows(call.scope(), values, top);
  double total = 0;
  for (const std::uint32_t row : rows) total += arithmetic::to_double(values[row]);
  const double target = percent ? total * (call.number(1) / 100) : call.number(1);
  std::size_t count = 0;
  for (double sum = 0; count < rows.size() && sum < target; ++count) sum += arithmetic::to_double(values[rows[count]]);
  rows.resize(count);
  return call.set(0).select(rows);
}

constexpr FunctionRecord kFunctions[] = {
    {"Order(set, each Key, [ASC|DESC|BASC|BDESC]) -> set",
     "A set sorted within its hierarchy, or with BASC and BDESC across it.", order},
    {"Hierarchize(set, [POST|PRE]) -> set",
     "A set in the order of its hierarchies. POST puts parents after their children.", hierarchize},
    {"TopCount(set, value Count, [each Key]) -> set", "That many tuples with the highest values.",
     +[](Call& call) { return by_count(call, true); }},
    {"BottomCount(set, value Count, [each Key]) -> set", "That many tuples with the lowest values.",
     +[](Call& call) { return by_count(call, false); }},
    {"TopSum(set, value Sum, each Key) -> set", "The highest tuples, until their values reach a sum.",
     +[](Call& call) { return by_sum(call, true, false); }},
    {"BottomSum(set, value Sum, each Key) -> set", "The lowest tuples, until their values reach a sum.",
     +[](Call& call) { return by_sum(call, false, false); }},
    {"TopPercent(set, value Percentage, each Key) -> set",
     "The highest tuples, until their values reach a share of the total.",
     +[](Call& call) { return by_sum(call, true, true); }},
    {"BottomPercent(set, value Percentage, each Key) -> set",
     "The lowest tuples, until their values reach a share of the total.",
     +[](Call& call) { return by_sum(call, false, true); }},
};

}  // namespace

Table ordering() { return kFunctions; }

}  // namespace ck::mdx::functions
