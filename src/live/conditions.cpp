#include "live/conditions.h"

#include <algorithm>
#include <map>

#include "base/date.h"
#include "base/text.h"

namespace ck::live {
namespace {

constexpr std::size_t kMostValues = 10'000;
constexpr std::size_t kMostAlternatives = 500;
constexpr std::size_t kShortestRange = 8;
/// Each range costs every row two comparisons, and a list costs one look-up.
constexpr std::size_t kFewRanges = 4;

std::string any_of(std::span<const std::string> alternatives) {
  if (alternatives.empty()) return std::string(kNever);
  return alternatives.size() == 1 ? alternatives.front() : format("({})", join(alternatives, " OR "));
}

std::string among(const std::string& value, std::span<const std::string> literals) {
  return literals.size() == 1 ? format("{} = {}", value, literals.front())
                              : format("{} IN ({})", value, join(literals, ", "));
}

/// For whole numbers or moments. `step` is the distance at which no other value can lie between two, or 0.
std::optional<std::string> among_ordered(const std::string& value, Column listed, std::int64_t step,
                                         const Speech& speech) {
  std::vector<std::int64_t>& numbers = listed.integers;
  std::ranges::sort(numbers);
  const ColumnView view = listed.view();
  const auto between = [&](std::size_t first, std::size_t last) {
    return format("{} BETWEEN {} AND {}", value, speech.literal(view.value(first)), speech.literal(view.value(last)));
  };
  std::vector<std::pair<std::size_t, std::size_t>> runs;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (i == 0 || Int128{numbers[i]} - numbers[i - 1] != step) runs.emplace_back(i, i);
    runs.back().second = i;
  }
  if (runs.size() == 1 && numbers.size() > 1) return between(0, numbers.size() - 1);
  const bool uses_ranges = runs.size() <= kFewRanges || numbers.size() > kMostValues;
  std::vector<std::string> alternatives;
  std::vector<std::string> literals;
  for (const auto [first, last] : runs) {
    if (uses_ranges && last - first + 1 >= kShortestRange) {
      alternatives.push_back(between(first, last));
    } else {
      for (std::size_t i = first; i <= last; ++i) literals.push_back(speech.literal(view.value(i)));
    }
    if (literals.size() > kMostValues || alternatives.size() > kMostAlternatives) return {};
  }
  if (!literals.empty()) alternatives.push_back(among(value, literals));
  if (numbers.size() < kShortestRange) return any_of(alternatives);
  // The bounds let a source pass over whole files.
  return format("({} AND {})", between(0, numbers.size() - 1), any_of(alternatives));
}

std::optional<std::string> among_listed(const Operand& value, const Column& listed, const Speech& speech) {
  const ColumnView view = listed.view();
  if (!speech.can_spell(view.value(0), value.type)) return {};
  if (view.type == DataType::Integer) return among_ordered(value.sql, listed, 1, speech);
  if (view.type == DataType::DateTime) {
    const auto is_day = [](std::int64_t moment) { return moment % kMicrosecondsPerDay == 0; };
    const bool are_days = value.type.is(sql::Type::Kind::Date) && std::ranges::all_of(view.integers, is_day);
    return among_ordered(value.sql, listed, are_days ? kMicrosecondsPerDay : 0, speech);
  }
  if (view.size > kMostValues) return {};
  std::vector<std::string> literals;
  for (std::size_t row = 0; row < view.size; ++row) {
    if (!speech.can_spell(view.value(row), value.type)) return {};
    literals.push_back(speech.literal(view.value(row)));
  }
  return among(value.sql, literals);
}

}  // namespace

Code code_of_null(const Key& key) {
  Column null;
  null.append(Value());
  return key.decode(std::vector(key.columns.size(), null.view())).front();
}

std::optional<std::string> condition_by_list(const Test& test, const Operand& raw, const Speech& speech) {
  const auto& [values, pass] = test.listed.value();
  std::vector<std::string> alternatives;
  if (values.size() > 0) {
    const auto inside = among_listed(speech.converted(raw, values.type), values, speech);
    if (!inside) return {};
    alternatives.push_back(pass ? *inside : format("NOT ({})", *inside));
  } else if (!pass) {
    alternatives.push_back(raw.sql + " IS NOT NULL");
  }
  if (test.admits(code_of_null(test.key))) alternatives.push_back(raw.sql + " IS NULL");
  return any_of(alternatives);
}

std::optional<std::string> condition_by_spellings(const Test& test, std::span<const Operand> columns,
                                                  std::span<const source::Batch> spellings, const Speech& speech) {
  std::map<std::string, std::vector<std::string>> last_values;  // By the conditions on the other columns.
  std::vector<std::string> alternatives;
  std::size_t count = 0;
  for (const source::Batch& batch : spellings) {
    const std::vector<ColumnView> views = data::views_of(batch.columns);
    const Codes codes = test.key.decode(views);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (!test.admits(codes[row])) continue;
      std::string others;
      for (std::size_t c = 0; c < columns.size(); ++c) {
        const Value value = views[c].value(row);
        if (!value.is_null() && !speech.can_spell(value, columns[c].type)) return {};
        if (c + 1 < columns.size()) {
          others += format("{} {} AND ", columns[c].sql, value.is_null() ? "IS NULL" : "= " + speech.literal(value));
        } else if (value.is_null()) {
          alternatives.push_back(format("({}{} IS NULL)", others, columns[c].sql));
        } else {
          last_values[others].push_back(speech.literal(value));
        }
      }
      if (++count > kMostValues || alternatives.size() + last_values.size() > kMostAlternatives) return {};
    }
  }
  for (auto& [others, literals] : last_values) {
    std::ranges::sort(literals);
    alternatives.push_back(format("({}{})", others, among(columns.back().sql, literals)));
  }
  std::ranges::sort(alternatives);
  return any_of(alternatives);
}

}  // namespace ck::live
