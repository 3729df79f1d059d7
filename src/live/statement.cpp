#include "live/statement.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "live/arithmetic.h"
#include "live/conditions.h"
#include "process/cleaning.h"
#include "scan/accumulator.h"

namespace ck::live {
namespace {

std::string where(std::span<const std::string> conditions) {
  return conditions.empty() ? "" : " WHERE " + join(conditions, " AND ");
}

Value zero_of(DataType type) {
  Column null;
  null.append(Value());
  Column scratch;
  return process::clean(null.view(), {.type = type}, scratch).value(0);
}

scan::Totals totals_of(const ColumnView& values, const Total& total) {
  scan::Totals totals{total.type, values.type != DataType::Double, values.type == DataType::Decimal ? values.scale : 0};
  totals.numbers.resize(values.size);
  for (std::size_t row = 0; row < values.size; ++row) {
    if (values.type == DataType::Double) {
      totals.numbers[row] = {.floating = {values.doubles[row], 0}};
    } else {
      totals.numbers[row].units = values.type == DataType::Decimal ? values.decimals[row] : values.integers[row];
    }
  }
  if (total.null_is_zero || !std::ranges::contains(values.nulls, 1)) return totals;
  for (const std::uint8_t is_null : values.nulls) totals.present.push_back(is_null ^ 1);
  return totals;
}

bool needs_spellings(const Test& test) {
  return !test.listed && std::set(std::from_range, test.key.columns).size() == test.key.columns.size();
}

/// Asks for all at once, since each is mostly a wait. The conversation keeps the answers.
void ask_spellings(const Question& question, const Conversation& conversation) {
  constexpr std::size_t kMostAtOnce = 4;
  std::vector<const Key*> keys;
  for (const Test& test : question.tests) {
    if (needs_spellings(test)) keys.push_back(&test.key);
  }
  if (keys.size() < 2) return;
  parallel_for(keys.size(), std::min(keys.size(), kMostAtOnce), [&](std::size_t, std::size_t k) {
    distinct_rows(question.table(keys[k]->table), keys[k]->columns, conversation);
  });
}

}  // namespace

std::span<const source::Batch> distinct_rows(const Rows& rows, std::span<const std::size_t> columns,
                                             const Conversation& conversation) {
  const Question question{.rows = rows, .groups = {{.columns = {columns.begin(), columns.end()}}}};
  const Statement statement(question, Statement::Form::Open, conversation);
  return conversation.ask(rows, statement.sql(), statement.width());
}

Statement::Statement(const Question& question, Form form, const Conversation& conversation)
    : question_(question), form_(form), speech_(question.rows.relation), tables_(question.joins.size() + 1) {
  tables_.front().is_inner = true;
  for (std::size_t j = 0; j < question.joins.size(); ++j) tables_[j + 1].is_inner = question.joins[j].is_inner;
  for (const Test& test : question.tests) tables_[test.key.table].is_inner |= !test.admits(test.key.absent);
  for (const Key& key : question.groups) members_.push_back(group_by(key));
  ask_spellings(question, conversation);
  for (const Test& test : question.tests) add_test(test, conversation);
  for (const Total& total : question.totals) {
    const bool is_open = total.function == Function::DistinctCount && form == Form::Open;
    if (is_open) members_.push_back(group_by(total.values));
    totals_.push_back(is_open ? std::nullopt : std::optional(add_item(aggregate(total), false)));
  }
  if (form != Form::EachRow && grouped_.empty()) row_count_ = add_item(format("{}(*)", speech_.count()), false);
  if (items_.empty()) add_item("1", false);
  sql_ = select();
}

Operand Statement::column(std::size_t table, std::size_t place) const {
  return {format("t{}.c{}", table, place), question_.table(table).relation.types.at(place)};
}

Operand Statement::use(std::size_t table, std::size_t place) {
  tables_[table].columns.insert(place);
  return column(table, place);
}

std::size_t Statement::add_item(const std::string& sql, bool groups) {
  const std::size_t place = std::ranges::find(items_, sql) - items_.begin();
  if (place < items_.size()) return place;
  items_.push_back(sql);
  if (groups && form_ != Form::EachRow) grouped_.push_back(sql);
  return place;
}

Statement::Reading Statement::group_by(const Key& key) {
  Reading reading{&key};
  for (const std::size_t place : key.columns)
    reading.places.push_back(add_item(speech_.delivered(use(key.table, place)).sql, true));
  if (!tables_[key.table].is_inner && code_of_null(key) != key.absent)
    reading.found = add_item(format("t{}.found", key.table), true);
  return reading;
}

void Statement::add_test(const Test& test, const Conversation& conversation) {
  const Key& key = test.key;
  std::optional<std::string> condition;
  if (test.listed) {
    condition = condition_by_list(test, column(key.table, key.columns.front()), speech_);
  } else if (needs_spellings(test)) {
    std::vector<Operand> columns;
    for (const std::size_t place : key.columns) columns.push_back(speech_.delivered(column(key.table, place)));
    condition = condition_by_spellings(test, columns,
                                       distinct_rows(question_.table(key.table), key.columns, conversation), speech_);
  }
  if (!condition) {
    later_tests_.emplace_back(group_by(key), &test);
  } else if (tables_[key.table].is_inner) {
    tables_[key.table].conditions.push_back(*std::move(condition));
  } else {
    for (const std::size_t place : key.columns) use(key.table, place);
    tables_.front().conditions.push_back(format("({} OR t{}.found IS NULL)", *condition, key.table));
  }
}

std::string Statement::aggregate(const Total& total) {
  const bool each_row = form_ == Form::EachRow;
  if (total.function == Function::DistinctCount) return each_row ? "1" : count_distinct(total);
  if (!total.number) return each_row ? "1" : format("{}(*)", speech_.count());
  const Number& number = *total.number;
  const bool counts_column = total.function == Function::Count && number.kind == scan::Term::Kind::Column;
  Operand value =
      counts_column ? use(number.table, number.column) : spell(number, speech_, std::bind_front(&Statement::use, this));
  if (total.function == Function::Count) {
    if (each_row) return format("CASE WHEN {} IS NULL THEN 0 ELSE 1 END", value.sql);
    const std::string count = format("{}({})", speech_.count(), value.sql);
    return total.null_is_zero ? count : format("NULLIF({}, 0)", count);
  }
  if (total.function == Function::Sum && !each_row) return speech_.sum(value).sql;
  if (total.null_is_zero) {
    const Value zero = zero_of(number.type == DataType::DateTime ? number.type : DataType::Integer);
    value.sql = format("COALESCE({}, {})", value.sql, speech_.literal(zero));
  }
  if (!each_row) value.sql = format("{}({})", total.function == Function::Min ? "MIN" : "MAX", value.sql);
  // What arithmetic gives may have more digits than its type says.
  return value.type.is_temporal() ? speech_.delivered(value).sql : value.sql;
}

std::string Statement::count_distinct(const Total& total) {
  const Operand raw = use(total.values.table, total.values.columns.front());
  const star::Item& item = total.item;
  const bool is_text = item.type == DataType::Text;
  std::string value = is_text ? speech_.folded(raw, item) : speech_.converted(raw, item.type).sql;
  if (is_text)
    doubts_.push_back(add_item(format("MAX(CASE WHEN {} THEN 1 ELSE 0 END)", speech_.is_beyond_ascii(raw)), false));
  if (item.nulls == star::NullProcessing::ZeroOrBlank)
    return format("{}(DISTINCT COALESCE({}, {}))", speech_.count(), value, speech_.literal(zero_of(item.type)));
  return format("{0}(DISTINCT {1}) + CASE WHEN {0}({2}) < {0}(*) THEN 1 ELSE 0 END", speech_.count(), value, raw.sql);
}

// Grouping by the key keeps a key that the source has twice from counting any row twice.
std::string Statement::joined(std::size_t table) {
  const Join& join = question_.joins[table - 1];
  std::vector<std::string> keys;
  std::vector<std::string> items;
  std::vector<std::string> matches;
  for (const Join::Match& match : join.matches) {
    const auto key = [&](const Operand& raw) {
      const std::string sql = speech_.converted(raw, match.type).sql;
      return match.for_null.is_null() ? sql : format("COALESCE({}, {})", sql, speech_.literal(match.for_null));
    };
    matches.push_back(format("{} = t{}.k{}", key(use(join.parent, match.from)), table, keys.size()));
    items.push_back(format("{} AS k{}", key(column(table, match.to)), keys.size()));
    keys.push_back(key(column(table, match.to)));
  }
  const Table& own = tables_[table];
  for (const std::size_t place : own.columns)
    items.push_back(format("{} AS c{}", speech_.any(column(table, place)), place));
  if (!own.is_inner) items.emplace_back("1 AS found");
  return format(" {0}JOIN (SELECT {1} FROM ({2}) t{3}{4} GROUP BY {5}) t{3} ON {6}", own.is_inner ? "" : "LEFT ",
                ck::join(items, ", "), join.rows.relation.sql, table, where(own.conditions), ck::join(keys, ", "),
                ck::join(matches, " AND "));
}

std::string Statement::select() {
  // Engines keep an outer join in its place, so those that drop rows go before it.
  std::vector<bool> narrows{true};
  for (const Join& one : question_.joins) narrows.push_back(tables_[narrows.size()].is_inner && narrows[one.parent]);
  std::string joins;
  std::string outer_joins;
  // From the last, since a join uses columns of earlier ones.
  for (std::size_t table = tables_.size(); table-- > 1;)
    (narrows[table] ? joins : outer_joins).insert(0, joined(table));
  joins += outer_joins;
  std::vector<std::string> items;
  for (const std::string& item : items_) items.push_back(format("{} AS a{}", item, items.size()));
  const source::Relation& rows = question_.rows.relation;
  return format("{}SELECT {} FROM ({}) t0{}{}{}{}{}", rows.with, join(items, ", "), rows.sql, joins,
                where(tables_.front().conditions), grouped_.empty() ? "" : " GROUP BY ", join(grouped_, ", "),
                rows.hints);
}

Codes Statement::Reading::codes(const source::Batch& batch) const {
  std::vector<ColumnView> values;
  for (const std::size_t place : places) values.push_back(batch.columns[place].view());
  Codes decoded = key->decode(values);
  const std::span<const std::uint8_t> is_absent =
      found ? batch.columns[*found].view().nulls : std::span<std::uint8_t>();
  for (std::size_t row = 0; row < is_absent.size(); ++row)
    decoded[row] = is_absent[row] != 0 ? key->absent : decoded[row];
  return decoded;
}

scan::Result Statement::read(const source::Batch& batch) const {
  std::vector<std::uint32_t> rows = scan::sequence(batch.rows);
  if (row_count_ && batch.columns[*row_count_].view().value(0).integer() == 0) rows.clear();
  for (const auto& [reading, test] : later_tests_) {
    const Codes codes = reading.codes(batch);
    std::erase_if(rows, [&](std::uint32_t row) { return !test->admits(codes[row]); });
  }
  scan::Result result{rows.size()};
  for (const Reading& reading : members_) result.members.push_back(scan::pick(reading.codes(batch), rows));
  for (std::size_t t = 0; t < totals_.size(); ++t) {
    const Total& total = question_.totals[t];
    const std::optional<std::size_t> place = totals_[t];
    result.totals.push_back(place ? scan::pick(totals_of(batch.columns[*place].view(), total), rows)
                                  : scan::Totals{total.type});
  }
  return result;
}

bool Statement::is_void() const {
  return std::ranges::any_of(tables_, [](const Table& one) { return std::ranges::contains(one.conditions, kNever); });
}

bool Statement::has_doubt(const source::Batch& batch) const {
  return std::ranges::any_of(
      doubts_, [&](std::size_t place) { return std::ranges::contains(batch.columns[place].integers, 1); });
}

}  // namespace ck::live
