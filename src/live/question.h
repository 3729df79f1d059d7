#pragma once

// What a scan asks of one source, whatever kind of model it is for. The source narrows, joins and adds up; which member
// a value stands for is decided here, by the rules of loading, so no source's collation shows in an answer.

#include <functional>
#include <optional>

#include "data/key_index.h"
#include "live/conversation.h"
#include "scan/tabular/request.h"

namespace ck::live {

using Code = std::uint32_t;
using Codes = std::vector<Code>;
using Function = star::Measure::Function;

/// Some columns, whose values stand for a code.
struct Key {
  std::size_t table = 0;  ///< 0 for `Question::rows`, or else one more than a place in its `joins`.
  std::vector<std::size_t> columns;
  /// It gets the values as the source has them.
  std::function<Codes(std::span<const ColumnView>)> decode;
  Code absent = 0;      ///< Where the join finds no row.
  bool merges = false;  ///< Many values are expected to have one code.
};

/// Keeps the rows whose code passes.
struct Test {
  /// Clean values of a key's one column, none of them text or null: all that pass, or all that do not.
  struct Listed {
    Column values;
    bool pass = true;
  };

  /// `values` are those of the codes from 0. Any other value has the code `other`.
  void list(const ColumnView& values, std::optional<Code> other);
  bool admits(Code code) const { return code < passes.size() && passes[code] != 0; }

  Key key;
  std::vector<std::uint8_t> passes;  ///< By code.
  std::optional<Listed> listed;      ///< Without it, the source is first asked which values it has.
};

/// Leads each row to at most one row of another table, however often that has the key.
struct Join {
  struct Match {
    std::size_t from = 0;
    std::size_t to = 0;
    DataType type = DataType::Integer;  ///< Not text.
    Value for_null;                     ///< What a null is taken for, if anything.
  };

  std::size_t parent = 0;  ///< As `Key::table`.
  Rows rows;
  std::vector<Match> matches;
  bool is_inner = false;  ///< Rows that find none may be left out.
};

/// As `scan::Term`.
struct Number {
  scan::Term::Kind kind = scan::Term::Kind::Column;
  DataType type = DataType::Integer;
  std::size_t table = 0;
  std::size_t column = 0;
  Value constant;
  std::vector<Number> operands;
};

struct Total {
  Function function = Function::Count;
  DataType type = DataType::Integer;  ///< Of the result.
  std::optional<Number> number;       ///< Absent for a count of rows.
  bool null_is_zero = false;          ///< A count is otherwise null where it is zero.
  // Of a distinct count:
  Key values;
  star::Item item;
};

struct Question {
  Rows rows;
  std::vector<Join> joins;
  std::vector<Test> tests;
  std::vector<Key> groups;
  std::vector<Total> totals;

  const Rows& table(std::size_t place) const { return place == 0 ? rows : joins[place - 1].rows; }
};

/// The same key, with what the map makes of its codes.
Key mapped(Key key, std::shared_ptr<const Codes> map);

/// Keeps the rows whose codes for the keys, which are of one table, are one of the tuples. `star::kAll` matches any.
Test test_of_tuples(std::span<const Key> keys, Codes tuples);

/// Gives equal values of a column equal codes. Those that `known` has get its numbers, and others higher ones.
std::function<Codes(std::span<const ColumnView>)> numbering(const star::Item& item, const data::KeyIndex* known);

}  // namespace ck::live
