#pragma once

// The plans that the functions named Table.* are made of.

#include "source/m/table/table.h"

namespace ck::m {

/// With the numbers of M's constants, as is `JoinKind`.
enum class MissingField : std::uint8_t { Error, Ignore, UseNull };
enum class JoinKind : std::uint8_t {
  Inner,
  LeftOuter,
  RightOuter,
  FullOuter,
  LeftAnti,
  RightAnti,
  LeftSemi,
  RightSemi
};

// row_steps.cpp: steps that stream.

/// A column of `compute`'s result. Without a rule it is the one input, or nulls if there is none.
struct Output {
  /// Gets the inputs of some rows. It runs only if the column is read.
  using Rule = std::function<Cells(const Chunk&)>;

  Field field;
  std::vector<std::size_t> inputs;
  Rule rule;
  /// Set where the rule only gives the input's values this kind, so that they compare as before.
  std::optional<Kind> relabels;
  DataType expects = DataType::Null;  ///< As `Request::Wanted::type`, for the first input of a rule.
};
/// All columns, unchanged.
std::vector<Output> outputs_of(const Table& table);
TablePtr compute(TablePtr input, std::vector<Output> outputs);
/// The cells that `cell` gives for each row. An error stays in its cell.
Cells each_row(const Site& site, std::size_t rows, const std::function<Value(std::size_t)>& cell);
/// The same where a cell depends only on its row of `inputs`, so that rows that repeat can share one.
Cells each_distinct_row(const Site& site, const Chunk& inputs, const std::function<Value(std::size_t)>& cell);
/// A rule that changes each value of its one input. Errors pass through.
Output::Rule each_value(std::function<Value(const Value&)> change);

TablePtr select_columns(const TablePtr& input, std::span<const std::string> names, MissingField missing);

/// Says whether a row of the chunk that it was made for stays.
using RowTest = std::function<bool(std::size_t)>;
/// `test` gets chunks of `columns`. If it is `ordered`, it sees all rows in turn, and each reading has its own copy.
TablePtr keep_rows(TablePtr input, std::vector<std::size_t> columns, std::function<RowTest(const Chunk&)> test,
                   bool ordered = false);
/// `Table.SelectRows`, which has the source test what it can.
TablePtr select_rows(TablePtr input, const Value& condition);

/// Stops reading after `count` rows.
TablePtr slice(const TablePtr& input, std::size_t skipped, std::size_t count = SIZE_MAX);
TablePtr combine(std::vector<TablePtr> inputs, SchemaPtr schema = nullptr);
/// A row for each row of the tables, or each item of the lists, in `column`. With `names`, those columns of the tables
/// replace it, as `fields`.
TablePtr expand(const TablePtr& input, std::size_t column, const std::optional<std::vector<std::string>>& names,
                std::vector<Field> fields);
/// The table's fields with others in place of one.
SchemaPtr replace_field(const Schema& schema, std::size_t column, std::span<const Field> fields);

/// A list of the rows.
Value records_of(const Table& table);

// join.cpp

struct Join {
  TablePtr left;
  std::vector<std::size_t> left_keys;
  TablePtr right;  ///< It is held in memory.
  std::vector<std::size_t> right_keys;
  JoinKind kind = JoinKind::Inner;
};
/// A column of a join's result is that of the left table, or else that of the right, or else nulls.
struct JoinedColumn {
  Field field;
  std::size_t left = kAbsent;
  std::size_t right = kAbsent;
};
TablePtr join_tables(Join how, std::vector<JoinedColumn> columns);
/// The left table with a column that has the matching rows of the right.
TablePtr nested_join(Join how, std::string name);
/// As `expand`, without making the nested tables. Null unless the column is that of a `nested_join`.
TablePtr expand_join(const Table& input, std::size_t column, std::span<const std::string> names,
                     std::span<const Field> fields);

/// The values of a row as one value, for hashing.
Value key_of(const Chunk& keys, std::size_t row);
template <typename T>
using KeyMap = std::unordered_map<Value, T, ValueHash, ValueEqual>;

}  // namespace ck::m
