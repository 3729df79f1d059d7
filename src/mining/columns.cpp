#include "mining/columns.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "base/date.h"

namespace ck::mining {
namespace {

bool is_missing(const ColumnView& column, std::size_t row) {
  return column.is_null(row) || (column.type == DataType::Double && !std::isfinite(column.doubles[row]));
}

/// Equal for equal values of any type but text. Adding zero turns -0 into 0.
std::int64_t word_at(const ColumnView& column, std::size_t row) {
  return column.type == DataType::Double ? std::bit_cast<std::int64_t>(column.doubles[row] + 0.0)
                                         : column.integers[row];
}

/// The rows that are the first to have their value, in the order of the values. It stops after more than `limit`.
std::vector<std::size_t> first_numbers(const ColumnView& column, std::size_t limit) {
  std::vector<std::size_t> rows;
  absl::flat_hash_set<std::int64_t> seen;
  for (std::size_t row = 0; row < column.size && rows.size() <= limit; ++row) {
    if (!is_missing(column, row) && seen.insert(word_at(column, row)).second) rows.push_back(row);
  }
  std::ranges::sort(rows, [&](std::size_t left, std::size_t right) {
    return column.type == DataType::Double ? column.doubles[left] < column.doubles[right]
                                           : column.integers[left] < column.integers[right];
  });
  return rows;
}

std::vector<std::size_t> first_texts(const ColumnView& column, const Collation& collation, std::size_t limit) {
  std::vector<std::pair<std::string, std::size_t>> found;
  absl::flat_hash_set<std::string_view> spellings;
  absl::flat_hash_set<std::string> seen;
  for (std::size_t row = 0; row < column.size && found.size() <= limit; ++row) {
    if (column.is_null(row)) continue;
    const std::string_view text = column.text(row);
    if (spellings.insert(text).second && seen.insert(collation.fold(text)).second) {
      found.emplace_back(collation.sort_key(text), row);
    }
  }
  std::ranges::sort(found);
  std::vector<std::size_t> rows;
  for (const auto& [order, row] : found) rows.push_back(row);
  return rows;
}

}  // namespace

std::vector<std::size_t> value_columns(const Structure& structure, const Model& model,
                                       std::optional<std::size_t> table) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < model.columns.size(); ++column) {
    const StructureColumn& source = source_of(structure, model, column);
    if (model.columns[column].table == table && !source.is_key() && source.content != Content::Table) {
      found.push_back(column);
    }
  }
  return found;
}

std::vector<std::size_t> columns_with(const Structure& structure, const Model& model, std::optional<std::size_t> table,
                                      Content content) {
  std::vector<std::size_t> found;
  for (std::size_t column = 0; column < model.columns.size(); ++column) {
    if (model.columns[column].table == table && source_of(structure, model, column).content == content) {
      found.push_back(column);
    }
  }
  return found;
}

double number_at(const ColumnView& column, std::size_t row) {
  if (column.size == 0 || is_missing(column, row)) return std::numeric_limits<double>::quiet_NaN();
  if (column.type == DataType::Double) return column.doubles[row];
  const auto number = static_cast<double>(column.integers[row]);
  return column.type == DataType::DateTime ? number / kMicrosecondsPerDay : number;
}

Value value_from(double number, DataType type) {
  if (!std::isfinite(number)) return {};
  if (type == DataType::Integer) {
    constexpr double kGreatest = 0x1.fffffffffffffp62;
    return static_cast<std::int64_t>(std::round(std::clamp(number, -kGreatest, kGreatest)));
  }
  if (type == DataType::DateTime) {
    constexpr double kFirstSecond = -62'135'596'800;
    constexpr double kLastSecond = 253'402'300'799;
    const double seconds = std::clamp(std::round(number * 86'400), kFirstSecond, kLastSecond);
    return DateTime{static_cast<std::int64_t>(seconds) * 1'000'000};
  }
  return number;
}

std::string caption_of(const Value& value) {
  if (value.type() == DataType::Double && std::abs(value.real()) >= 1e-3 && std::abs(value.real()) < 1e15) {
    std::string text = ck::format("{:.6f}", value.real());
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text;
  }
  const std::string text = to_text(value);
  const bool is_day = value.type() == DataType::DateTime && value.date_time().microseconds % kMicrosecondsPerDay == 0;
  return is_day ? text.substr(0, text.find('T')) : text;
}

std::optional<std::vector<Value>> distinct_values(const ColumnView& column, const Collation& collation,
                                                  std::size_t limit) {
  const std::vector<std::size_t> rows =
      column.type == DataType::Text ? first_texts(column, collation, limit) : first_numbers(column, limit);
  if (rows.size() > limit) return std::nullopt;
  std::vector<Value> values;
  for (const std::size_t row : rows) values.push_back(column.value(row));
  return values;
}

std::vector<State> states_in(const ColumnView& column, std::span<const Value> states, const Collation& collation) {
  std::vector<State> found(column.size, kMissing);
  if (column.size == 0 || states.empty()) return found;
  check(column.type == states.front().type(), "cases have the types of their structure");
  const auto look_up = [](const auto& index, const auto& key) {
    const auto entry = index.find(key);
    return entry == index.end() ? kMissing : entry->second;
  };
  if (column.type == DataType::Text) {
    absl::flat_hash_map<std::string, State> folded;
    for (State state = 1; const Value& value : states) folded.emplace(collation.fold(value.text()), state++);
    absl::flat_hash_map<std::string_view, State> spellings;
    for (std::size_t row = 0; row < column.size; ++row) {
      if (column.is_null(row)) continue;
      const auto [entry, is_new] = spellings.try_emplace(column.text(row));
      if (is_new) entry->second = look_up(folded, collation.fold(column.text(row)));
      found[row] = entry->second;
    }
    return found;
  }
  Column known{.type = column.type};
  for (const Value& value : states) known.append(value);
  const ColumnView view = known.view();
  absl::flat_hash_map<std::int64_t, State> words;
  for (State row = 0; row < view.size; ++row) words.emplace(word_at(view, row), row + 1);
  for (std::size_t row = 0; row < column.size; ++row) {
    if (!column.is_null(row)) found[row] = look_up(words, word_at(column, row));
  }
  return found;
}

}  // namespace ck::mining
