#include "engine/dmv/dmv.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "engine/dmv/expression.h"
#include "engine/dmv/functions.h"
#include "engine/rowsets/discover.h"

namespace ck::engine::dmv {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t kMaxColumns = 1000;
constexpr std::size_t kMaxSortKeys = 16;
constexpr std::size_t kMaxAnswerBytes = std::size_t{2} << 30;

bool is_call(const Expression& expression, std::string_view name) {
  return expression.kind == Kind::Call && expression.function->name == name;
}

/// Notes the values that a condition leaves to columns. Null equals 0 and empty text, so those say too little.
void find_equalities(const Expression& condition, const rowsets::Schema& schema, rowsets::Equalities& found) {
  if (is_call(condition, "AND")) {
    for (const Expression& part : condition.operands) find_equalities(part, schema, found);
  }
  if (!is_call(condition, "=") && !is_call(condition, "IN")) return;
  const bool reversed = condition.operands.size() == 2 && condition.operands[1].kind == Kind::Column;
  const Expression& column = condition.operands[reversed ? 1 : 0];
  if (column.kind != Kind::Column || (column.type != DataType::Text && column.type != DataType::Integer)) return;
  std::vector<std::string> values;
  for (const Expression& operand : condition.operands) {
    if (&operand == &column) continue;
    if (operand.kind != Kind::Constant || operand.type != column.type || compare(operand.value, {}) == 0) return;
    values.push_back(to_text(operand.value));
  }
  found.try_emplace(std::string(schema.columns[column.column].name), std::move(values));
}

/// Null comes first. Text is a sort key by now.
int order_of(const Value& left, const Value& right) {
  const auto rank = [](const Value& value) { return value.is_null() ? 0 : value.type() == DataType::Text ? 2 : 1; };
  if (rank(left) != rank(right)) return rank(left) - rank(right);
  return left.type() == DataType::Text ? left.text().compare(right.text()) : compare(left, right);
}

class Select {
 public:
  Select(const Statement& statement, const ServerView& server)
      : statement_(statement),
        server_(server),
        query_(parse(statement.text)),
        schema_(rowsets::find_schema(query_.rowset)) {
    for (Query::Item& item : query_.items) add_item(item);
    if (query_.where) bind(*query_.where, &schema_, statement_);
    if (query_.order.size() > kMaxSortKeys) fail(ErrorKind::Limit, "A DMV query may have {} sort keys.", kMaxSortKeys);
    for (Query::SortKey& key : query_.order) bind_sort_key(key.expression);
    if (query_.top) {
      const auto count = try_convert(constant(*query_.top), DataType::Integer);
      if (!count || count->is_null() || count->integer() < 0) reject(*query_.top, "TOP takes a number of rows");
      limit_ = count->integer();
    }
  }

  Rowset run() && {
    Rowset source = read();
    std::vector<Rowset::Row>& rows = source.rows;
    if (query_.where) std::erase_if(rows, [&](const Rowset::Row& row) { return !is_true(value(*query_.where, row)); });
    if (!query_.order.empty()) sort(rows);
    for (std::size_t i = 0; i < rows.size() && answer_.rows.size() < limit_; ++i) {
      Rowset::Row row;
      row.reserve(items_.size());
      for (const Expression& item : items_) row.push_back(counted(value(item, rows[i])));
      rows[i] = {};
      if (!query_.distinct || is_new(row)) answer_.rows.push_back(std::move(row));
    }
    answer_.lists = std::move(source.lists);
    return std::move(answer_);
  }

 private:
  Value constant(Expression& expression) const {
    bind(expression, nullptr, statement_);
    return expression.value;
  }

  void add_item(Query::Item& item) {
    if (!item.expression) {
      for (const rowsets::Field& field : schema_.columns) {
        Query::Item column{Expression{.kind = Kind::Name, .name = std::string(field.name)}};
        add_item(column);
      }
      return;
    }
    if (items_.size() == kMaxColumns) fail(ErrorKind::Limit, "A DMV query may select {} columns.", kMaxColumns);
    Expression& expression = items_.emplace_back(std::move(*item.expression));
    bind(expression, &schema_, statement_);
    Rowset::Column column{format("Expression{}", items_.size()), rowsets::column_type(expression.type)};
    if (expression.kind == Kind::Column) column = schema_.columns[expression.column].describe();
    if (!item.alias.empty()) column.name = item.alias;
    answer_.columns.push_back(std::move(column));
  }

  /// A key may also be the name or number of a selected column.
  void bind_sort_key(Expression& key) const {
    if (key.kind == Kind::Constant && key.value.type() == DataType::Integer) {
      const auto number = static_cast<std::size_t>(key.value.integer());
      if (number < 1 || number > items_.size()) reject(key, format("no column {} is selected", number));
      key = items_[number - 1];
      return;
    }
    for (std::size_t i = 0; i < items_.size() && (key.kind == Kind::Name || key.kind == Kind::Quoted); ++i) {
      if (!equals_ignoring_case(answer_.columns[i].name, key.name)) continue;
      key = items_[i];
      return;
    }
    bind(key, &schema_, statement_);
  }

  Rowset read() {
    Discover request;
    for (Query::Restriction& restriction : query_.restrictions) {
      request.restrictions[ascii_upper(restriction.name)].push_back(to_text(constant(restriction.value)));
    }
    rowsets::Equalities equalities;
    if (query_.where) find_equalities(*query_.where, schema_, equalities);
    return rowsets::read_view(schema_, request, equalities, server_);
  }

  Value value(const Expression& expression, const Rowset::Row& row) const {
    server_.job.cancellation.poll();
    return evaluate(expression, row);
  }

  Value counted(Value value) {
    bytes_ += sizeof(Value) + (value.type() == DataType::Text ? value.text().size() : 0);
    if (bytes_ > kMaxAnswerBytes) {
      fail(ErrorKind::Limit, "The answer would take over {} bytes. Ask for fewer rows or columns.", kMaxAnswerBytes);
    }
    return value;
  }

  /// Adds the keys to the end of each row.
  void sort(std::vector<Rowset::Row>& rows) {
    for (Rowset::Row& row : rows) {
      row.reserve(row.size() + query_.order.size());
      for (const Query::SortKey& key : query_.order) {
        const Value cell = value(key.expression, row);
        row.push_back(counted(cell.type() == DataType::Text ? Value(Collation().sort_key(cell.text())) : cell));
      }
    }
    std::ranges::stable_sort(rows, [&](const Rowset::Row& a, const Rowset::Row& b) {
      for (std::size_t column = schema_.columns.size(); const Query::SortKey& key : query_.order) {
        if (const int order = order_of(a[column], b[column]); order != 0) return key.descending == (order > 0);
        ++column;
      }
      return false;
    });
  }

  bool is_new(const Rowset::Row& row) {
    std::string key;
    for (const Value& cell : row) {
      const std::string text = Collation().fold(to_text(cell));
      key += cell.is_null() ? "-" : format("{}:{}", text.size(), text);
    }
    return seen_.insert(std::move(key)).second;
  }

  const Statement& statement_;
  const ServerView& server_;
  Query query_;
  const rowsets::Schema& schema_;
  std::vector<Expression> items_;
  std::size_t limit_ = SIZE_MAX;
  std::unordered_set<std::string> seen_;
  std::size_t bytes_ = 0;
  Rowset answer_;
};

}  // namespace

Rowset run(const Statement& statement, const ServerView& server) { return Select(statement, server).run(); }

}  // namespace ck::engine::dmv
