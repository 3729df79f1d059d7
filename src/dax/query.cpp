#include "dax/query.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "dax/binder.h"
#include "dax/convert.h"
#include "dax/evaluator.h"
#include "dax/functions/core/scanning.h"
#include "dax/statements.h"
#include "dax/table_columns.h"
#include "dax/user_functions.h"
#include "scan/accumulator.h"

namespace ck::dax {
namespace {

constexpr std::uint64_t kMaxAnswerValues = 50'000'000;

struct Statement {
  ExpressionPtr table;
  Scope rows;
  std::vector<ExpressionPtr> order_by;
  std::vector<ExpressionPtr> start_at;
};

Statement bind(const Library& library, Definitions& definitions, const QuerySyntax::Statement& syntax) {
  Binder binder(library, {.definitions = &definitions});
  Statement statement{binder.table(syntax.table)};
  Call call(binder, syntax.table);
  statement.rows = call.rows(statement.table->heading);
  for (const QuerySyntax::Order& order : syntax.order_by)
    statement.order_by.push_back(call.scalar(order.expression, statement.rows));
  for (const Syntax& value : syntax.start_at) statement.start_at.push_back(call.scalar(value));
  return statement;
}

/// The rows from that of `START AT` on, in order.
Indices order_rows(const Batch& batch, const Statement& statement, const QuerySyntax::Statement& syntax,
                   const Tables& table) {
  const Iteration each(batch, statement.rows, table, statement.order_by);
  std::vector<std::vector<std::uint64_t>> keys;
  std::vector<std::uint64_t> start;
  for (std::size_t i = 0; i < statement.order_by.size(); ++i) {
    Vector values = each.values(*statement.order_by[i]);
    const bool has_start = i < statement.start_at.size();
    if (has_start) {
      // A parameter arrives as text.
      Vector first = batch.values(*statement.start_at[i]);
      if (first.type() == DataType::Text) first = converted(first, values.type(), batch.model().locale);
      values = concatenate(std::array{values, first});
    }
    std::vector<std::uint64_t>& own = keys.emplace_back(sort_keys(values, batch.reader()));
    if (syntax.order_by[i].is_descending) {
      for (std::uint64_t& key : own) key = ~key;
    }
    if (!has_start) continue;
    start.push_back(own.back());
    own.pop_back();
  }
  Indices order = sorted_order(keys, table.rows());
  const auto is_before_start = [&](std::uint32_t row) {
    for (std::size_t i = 0; i < start.size(); ++i) {
      if (keys[i][row] != start[i]) return keys[i][row] < start[i];
    }
    return false;
  };
  order.erase(order.begin(), std::ranges::partition_point(order, is_before_start));
  return order;
}

/// The table of a batch of one lane, as its only set.
Tables only_table(const Batch& batch, const Expression& expression) {
  Tables table = batch.tables(expression);
  if (table.sets() == 1) return table;
  const Indices rows = scan::sequence(table.size(table.set(0)), table.begin(table.set(0)));
  return {pick(table.columns, rows), {static_cast<std::uint32_t>(rows.size())}};
}

Answer answer(const Batch& batch, const Statement& statement, const QuerySyntax::Statement& syntax) {
  const Tables table = only_table(batch, *statement.table);
  const Heading& heading = statement.table->heading;
  if (std::uint64_t{table.rows()} * heading.size() > kMaxAnswerValues) {
    fail(ErrorKind::Limit, "The result has {} rows of {} columns, and the limit is {} values.", table.rows(),
         heading.size(), kMaxAnswerValues);
  }
  const Indices order =
      statement.order_by.empty() ? sequence(table.rows()) : order_rows(batch, statement, syntax, table);
  Answer result;
  std::vector<Vector> columns;
  for (std::size_t i = 0; i < heading.size(); ++i) {
    const Vector& values = columns.emplace_back(table.columns[i].values(batch.reader()));
    const auto fits = [&](std::uint32_t row) { return values.is_blank(row) || values[row].type() == heading[i].type; };
    const bool is_typed = values.type() == heading[i].type || std::ranges::all_of(order, fits);
    result.columns.emplace_back(heading[i].full_name(), is_typed ? heading[i].type : DataType::Null);
  }
  result.rows.reserve(order.size());
  for (const std::uint32_t place : order) {
    std::vector<Value>& row = result.rows.emplace_back();
    row.reserve(columns.size());
    for (const Vector& column : columns) row.push_back(column[place]);
  }
  return result;
}

Column stored(const Vector& values, const Library& library, tabular::ColumnId id) {
  const DataType type = library.model().columns[id].type;
  Column column{.type = type == DataType::Null ? DataType::Text : type,
                .scale = type == DataType::Decimal ? Decimal::kCurrencyScale : 0};
  Vector flat;
  try {
    flat = converted(values, column.type, library.model().locale).flat();
  } catch (const Error& error) {
    fail(error.kind(), "{} It is a value of {}, whose type is {}.", error.what(), library.describe(id),
         to_string(column.type));
  }
  if (flat.type() == column.type) {
    column.append(flat.entries().view);
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) column.append(Value());
  }
  return column;
}

}  // namespace

bool is_query(std::string_view text) {
  const auto is_keyword = [](std::string_view word) {
    return equals_ignoring_case(word, "EVALUATE") || equals_ignoring_case(word, "DEFINE");
  };
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  for (text = trim(text); !text.empty() && !is_letter(text[0]); text = trim(text)) {
    const bool is_line = text.starts_with("--") || text.starts_with("//");
    const std::size_t end = is_line ? text.find_first_of("\r\n") : text.starts_with("/*") ? text.find("*/", 2) : 0;
    if (end == std::string_view::npos || (end == 0 && (text[0] & 0x80) == 0)) return false;
    text.remove_prefix(end + (end == 0 || is_line ? 1 : 2));
  }
  return is_keyword({text.begin(), std::ranges::find_if_not(text, is_letter)});
}

struct Program::State {
  explicit State(std::shared_ptr<const tabular::Model> of) : model(std::move(of)), library(*model) {}

  std::shared_ptr<const tabular::Model> model;
  Library library;
};

Program::Program(std::shared_ptr<const tabular::Model> model) : state_(std::make_unique<State>(std::move(model))) {}

Program::~Program() = default;

const Library& Program::library() const { return state_->library; }

std::vector<Answer> Program::query(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                                   const Caller& caller, const scan::TableScanner& scanner, const Job& job) const {
  Evaluator evaluator(state_->library, scanner, job);
  return answer_query(text, parameters, caller, evaluator);
}

std::vector<Answer> answer_query(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                                 const Caller& caller, Evaluator& evaluator) {
  QuerySyntax syntax = parse_query(text);
  inline_functions(syntax, evaluator.library().model());
  Definitions definitions(evaluator.library(), syntax.definitions, parameters);
  definitions.rowsets = caller.rowsets;
  definitions.bind_all();
  std::vector<Statement> statements;
  for (const QuerySyntax::Statement& statement : syntax.statements)
    statements.push_back(bind(evaluator.library(), definitions, statement));
  evaluator.caller = &caller;
  if (caller.rows != nullptr) evaluator.secure(*caller.rows);
  const Batch batch = definitions.around(evaluator.root());
  std::vector<Answer> answers;
  for (std::size_t i = 0; i < statements.size(); ++i)
    answers.push_back(answer(batch, statements[i], syntax.statements[i]));
  return answers;
}

Column Program::column(tabular::ColumnId column, tabular::Member first, std::uint32_t count,
                       const scan::TableScanner& scanner, const Job& job) const {
  const Bound& bound = state_->library.column(column);
  Evaluator evaluator(state_->library, scanner, job, column);
  const SharedIndices rows = share(scan::sequence(count, first));
  return stored(values_at_rows(evaluator.root(), *bound.expression, bound.row, rows), state_->library, column);
}

std::optional<scan::Term> Program::term(tabular::ColumnId column) const {
  const Bound& bound = state_->library.column(column);
  const std::optional<core::RowTerm> found = core::RowTerm::of(bound.expression, bound.row);
  const bool is_whole = found && found->unknowns.empty() && found->term.type == state_->model->columns[column].type;
  return is_whole ? std::optional(found->term) : std::nullopt;
}

std::vector<Column> Program::table(tabular::TableId table, const scan::TableScanner& scanner, const Job& job) const {
  const Expression& expression = *state_->library.table(table).expression;
  Evaluator evaluator(state_->library, scanner, job);
  const Tables rows = only_table(evaluator.root(), expression);
  std::vector<Column> columns;
  for (const auto& [column, field] : match_columns(*state_->model, table, expression.heading)) {
    columns.push_back(
        stored(field ? rows.columns[*field].values(evaluator.reader()) : Vector::constant({}, rows.rows()),
               state_->library, column));
  }
  return columns;
}

}  // namespace ck::dax
