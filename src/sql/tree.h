#pragma once

// The SQL tree. A reader builds it as the text was written; `bind` then gives it types and makes every implicit
// conversion a node; a printer spells the bound tree for one source. Fields that binding fills say so.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/value.h"
#include "sql/type.h"

namespace ck::sql {

struct Function;
struct Query;
struct Window;

struct Expression {
  enum class Kind : std::uint8_t {
    Literal,     ///< `value`
    Column,      ///< `qualifier` and `name`. Once bound, the qualifier is the label of its `Source`.
    Star,        ///< `qualifier.*`
    Call,        ///< Of the function `name`.
    Convert,     ///< The operand as `type`, in `style`.
    Arithmetic,  ///< `name` is one of `+ - * / % & | ^`, on two operands.
    Prefix,      ///< `name` is `-` or `~`.
    Case,        ///< Pairs of condition and result, then the `ELSE` result.
    SimpleCase,  ///< The subject, pairs of value and result, then the `ELSE` result.
    Subquery,    ///< The one value of `query`.
    Grouped,     ///< Bound: one of the spellings of a `GROUP BY` text that compare as equal.
    Compare,     ///< `name` is one of `= <> < <= > >=`.
    Between,
    In,    ///< The first operand is among the others, or else in `query`.
    Like,  ///< Text, pattern and optional escape character.
    IsNull,
    Exists,
    Not,
    And,  ///< Of any number of operands, as is `Or`.
    Or,
  };

  Kind kind = Kind::Literal;
  std::string name;
  std::vector<Expression> operands;
  Type type;  ///< Bound, except for literals and conversions.
  Value value;
  std::vector<std::string> qualifier;
  std::shared_ptr<Query> query;
  std::shared_ptr<Window> window;
  const Function* function = nullptr;
  std::optional<int> style;
  bool distinct = false;  ///< Of an aggregate's argument.
  bool tolerant = false;  ///< A conversion that gives NULL where it fails.
  int height = 1;         ///< Readers limit it, so that code may recurse over the tree.

  bool is(Kind other) const { return kind == other; }
};

Expression literal(Value value, const Type& type);
Expression column(std::string table, std::string name);
Expression conversion(Expression operand, const Type& type);
/// Whether two bound expressions compute the same.
bool same(const Expression& left, const Expression& right);

/// Nulls come before all values.
struct Order {
  Expression key;
  bool descending = false;
};

struct Window {
  std::vector<Expression> partition;
  std::vector<Order> order;
  std::string frame;  ///< In standard SQL; empty for the default.
};

/// Limits, both included, outside which no row of a table matters to the query.
struct Range {
  std::size_t column = 0;  ///< In `Table::columns`: whole numbers, or dates as microseconds.
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
  bool is_hole = false;  ///< It is the rows inside the limits that do not matter. Those with a null may.
};

/// A table of the source, as its connector describes it.
class Table {
 public:
  virtual ~Table() = default;
  /// What stands for it in a `FROM` clause. It may leave out rows that are outside any of the ranges.
  virtual std::string scan(std::span<const Range> ranges) const = 0;

  std::vector<Field> columns;
  std::string remark;  ///< Ends the message about a column that it lacks.
};

/// A table that the same SQL always stands for.
class FixedTable final : public Table {
 public:
  FixedTable(std::string relation, std::vector<Field> fields) : relation_(std::move(relation)) {
    columns = std::move(fields);
  }
  std::string scan(std::span<const Range> /*ranges*/) const override { return relation_; }

 private:
  std::string relation_;
};

/// An entry of a `FROM` clause, and how it joins those before it.
struct Source {
  enum class Kind : std::uint8_t {
    Table,
    Derived,  ///< `query`
    Group,    ///< Joins in parentheses.
    Common,   ///< Bound: a table of a `WITH` clause, whose label is then in `name`.
  };
  enum class Join : std::uint8_t { Cross, Inner, Left, Right, Full, CrossApply, OuterApply };

  Kind kind = Kind::Table;
  std::string schema;
  std::string name;
  std::string alias;
  std::shared_ptr<Query> query;
  std::vector<Source> group;
  Join join = Join::Cross;
  std::optional<Expression> on;
  std::shared_ptr<const Table> table;  ///< Bound, unless it is given.
  std::string label;                   ///< Bound: an alias that no other source in scope has.
  std::vector<Range> ranges;           ///< Bound.
};

struct CommonTable {
  std::string name;
  std::shared_ptr<Query> query;
  std::string label;  ///< Bound.
};

struct Item {
  Expression value;
  std::string alias;
};

struct Query {
  enum class Kind : std::uint8_t { Select, UnionAll, Union, Except, Intersect };
  /// The qualifier by which a bound `order` names the result's own columns, where it cannot see those of `from`.
  static constexpr std::string_view kResult = "q";

  Kind kind = Kind::Select;
  std::vector<CommonTable> with;
  std::vector<Query> operands;  ///< Of all kinds but `Select`; two or more.
  bool distinct = false;
  std::vector<Item> items;
  std::vector<Source> from;
  std::optional<Expression> where;
  std::vector<Expression> group;
  std::optional<Expression> having;
  std::vector<Order> order;
  std::optional<Expression> limit;
  std::optional<Expression> offset;
  std::vector<std::string> column_names;  ///< If given, they replace those of the items.
  int height = 1;

  std::vector<Field> columns;  ///< Bound. No two have the same name.
  bool row_wise = false;       ///< Bound: each row of `from` gives at most one row, whatever the others hold.
  bool recursive = false;      ///< Bound: the query of a `CommonTable` that reads itself.
};

/// The table whose parts can stand in for it one by one, if the bound query only filters and computes its rows.
const Source* divisible_table(const Query& query);

}  // namespace ck::sql
