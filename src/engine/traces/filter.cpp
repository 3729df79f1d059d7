#include "engine/traces/filter.h"

#include <algorithm>

#include "base/collation.h"
#include "base/date.h"
#include "base/text.h"
#include "base/xml_access.h"
#include "engine/command_syntax.h"
#include "engine/request.h"

namespace ck::engine::traces {
namespace {

/// `%` stands for any text.
bool is_like(std::string_view text, std::string_view pattern) {
  std::size_t mark = pattern.find('%');
  if (mark == std::string_view::npos) return text == pattern;
  if (!text.starts_with(pattern.substr(0, mark))) return false;
  text.remove_prefix(mark);
  pattern.remove_prefix(mark + 1);
  while ((mark = pattern.find('%')) != std::string_view::npos) {
    const std::size_t found = text.find(pattern.substr(0, mark));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + mark);
    pattern.remove_prefix(mark + 1);
  }
  return text.ends_with(pattern);
}

std::int64_t number_of(const Value& value) {
  return value.type() == DataType::DateTime ? value.date_time().microseconds : value.integer();
}

}  // namespace

Column read_column(const xml::Element& id) {
  const std::optional<Column> column = find_column(read_number(trim(id.text), "ColumnID", -1));
  if (column) return *column;
  fail(ErrorKind::Invalid,
       "The ColumnID at line {} is '{:.100}', which is no column. DISCOVER_TRACE_COLUMNS lists them.", id.line,
       trim(id.text));
}

DateTime read_time(const xml::Element& element) {
  constexpr std::size_t kOffsetLength = std::string_view("+01:00").size();
  std::string_view text = trim(element.text);
  std::int64_t ahead = 0;
  if (const std::size_t sign = text.find_last_of("+-"); text.contains('T') && sign + kOffsetLength == text.size()) {
    if (const auto offset = parse_iso(ck::format("1970-01-01T{}", text.substr(sign + 1)))) {
      ahead = text[sign] == '+' ? offset->microseconds : -offset->microseconds;
      text = text.substr(0, sign);
    }
  }
  if (const std::optional<DateTime> time = parse_iso(text)) return {time->microseconds - ahead};
  fail(ErrorKind::Invalid, "The {} at line {} is '{:.100}', but it must be a time such as 2030-01-31T18:00:00Z.",
       element.name, element.line, trim(element.text));
}

Filter Filter::read(const xml::Element& filter) {
  if (filter.children.size() > 1 || !trim(filter.text).empty()) {
    fail(ErrorKind::Invalid, "The Filter at line {} must hold one element. Join several with And or Or.", filter.line);
  }
  std::size_t count = 0;
  return filter.children.empty() ? Filter() : read_condition(filter.children.front(), count);
}

Filter Filter::read_condition(const xml::Element& element, std::size_t& count) {
  constexpr std::string_view kNames[] = {
      "And", "Or", "Not", "Equal", "NotEqual", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Like", "NotLike"};
  const auto* name = std::ranges::find(kNames, element.name);
  if (name == std::end(kNames)) {
    refuse_child(element, "a Filter, which takes " + join(std::vector<std::string>(kNames, std::end(kNames)), ", "));
  }
  if (++count > kMaxConditions) fail(ErrorKind::Limit, "A trace's filter may have {} conditions.", kMaxConditions);
  Filter filter;
  filter.test_ = static_cast<Test>(name - kNames);
  if (filter.test_ <= Test::Not) {
    for (const xml::Element& part : element.children) filter.parts_.push_back(read_condition(part, count));
    if (filter.test_ == Test::Not ? filter.parts_.size() == 1 : !filter.parts_.empty()) return filter;
    fail(ErrorKind::Invalid, "{} at line {} must hold {}.", element.name, element.line,
         filter.test_ == Test::Not ? "one condition" : "some conditions");
  }
  allow_children(element, {"ColumnID", "Value"});
  filter.column_ = read_column(required_child(element, "ColumnID"));
  const xml::Element& value = required_child(element, "Value");
  const ColumnInfo& column = info(filter.column_);
  if (value.text.size() > kMaxValueBytes) {
    fail(ErrorKind::Limit, "The Value at line {} is longer than {} bytes.", value.line, kMaxValueBytes);
  }
  if (column.type == Rowset::Type::String || filter.test_ >= Test::Like) {
    filter.value_ = Collation().fold(value.text);
  } else if (column.type == Rowset::Type::DateTime) {
    filter.value_ = read_time(value);
  } else {
    filter.value_ = read_number(trim(value.text), ck::format("Value for {} at line {}", column.name, value.line));
  }
  return filter;
}

Filter Filter::equal(Column column, std::string_view text) {
  Filter filter;
  filter.test_ = Test::Equal;
  filter.column_ = column;
  filter.value_ = Collation().fold(text);
  return filter;
}

std::optional<bool> Filter::judge(const Record& record) const {
  if (test_ > Test::Not) {
    if ((info(record.event()).columns & set_of(column_)) == 0) return std::nullopt;
    return holds_for(record[column_]);
  }
  std::optional<bool> verdict;
  for (const Filter& part : parts_) {
    const std::optional<bool> holds = part.judge(record);
    if (!holds) continue;
    if (test_ == Test::Not) return !*holds;
    if (*holds == (test_ == Test::Or)) return holds;
    verdict = holds;
  }
  return verdict;
}

bool Filter::holds_for(const Value& value) const {
  const bool is_text = value_.type() == DataType::Text;
  if (!is_text && value.is_null()) return test_ == Test::NotEqual;
  const std::string text = is_text ? Collation().fold(to_text(value)) : "";
  if (test_ >= Test::Like) return is_like(text, value_.text()) == (test_ == Test::Like);
  const std::strong_ordering order = is_text ? text <=> value_.text() : number_of(value) <=> number_of(value_);
  switch (test_) {
    case Test::Equal: return order == 0;
    case Test::NotEqual: return order != 0;
    case Test::Less: return order < 0;
    case Test::LessOrEqual: return order <= 0;
    case Test::Greater: return order > 0;
    default: return order >= 0;
  }
}

}  // namespace ck::engine::traces
