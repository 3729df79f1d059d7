#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/tabular/graph.h"
#include "scan/request.h"

namespace ck::scan {

/// A column as the rows of one table reach it.
struct Reach {
  tabular::Path path;  ///< Empty for the table's own.
  tabular::ColumnId column;
  auto operator<=>(const Reach&) const = default;
};

/// Arithmetic on one row, by DAX's rules for blanks. It is evaluated inside the scan.
struct Term {
  enum class Kind : std::uint8_t { Column, Constant, Add, Subtract, Multiply, Divide };
  Kind kind = Kind::Column;
  /// Integer, Decimal (currency) or Double; a column may also be a DateTime. Operands are converted to it, but a
  /// product or quotient that is currency is rounded only at the end. A quotient is never an integer.
  DataType type = DataType::Integer;
  Reach column;
  Value constant;  ///< A number.
  std::vector<Term> operands;
  bool operator==(const Term&) const = default;
};

struct Aggregate {
  enum class Function : std::uint8_t {
    CountRows,
    Count,          ///< Of the rows where the term is not blank. A lone column may be of any type.
    DistinctCount,  ///< Of a lone column of the table itself, of any type. The blank counts.
    Sum,
    Min,
    Max,
  };
  Function function = Function::CountRows;
  Term term;
  bool operator==(const Aggregate&) const = default;
};

/// How the totals of several groups make one.
inline star::Measure::Function combining(Aggregate::Function function) {
  if (function == Aggregate::Function::Min) return star::Measure::Function::Min;
  return function == Aggregate::Function::Max ? star::Measure::Function::Max : star::Measure::Function::Sum;
}

/// The one question that is asked of a tabular table.
struct TableRequest {
  /// Keeps the rows that have one of the tuples. Its columns are all reached by the same first hop, or it has only one.
  struct Filter {
    std::vector<Reach> columns;
    std::vector<tabular::Member> members;  ///< Tuples one after another, sorted and distinct.
    bool operator==(const Filter&) const = default;
  };
  struct Grouping {
    Reach column;
    /// Sorted. Groups with other members are not needed, and may or may not come. Null if all are needed.
    std::shared_ptr<const std::vector<tabular::Member>> wanted;
    /// By member: one that the asker need not tell it from, and under which its rows may come. The last is that of all
    /// later members too. Null if each stands for itself.
    std::shared_ptr<const std::vector<tabular::Member>> stand_ins;

    tabular::Member stand_in(tabular::Member member) const {
      return stand_ins ? (*stand_ins)[std::min<std::size_t>(member, stand_ins->size() - 1)] : member;
    }
  };

  tabular::TableId table;
  std::vector<Grouping> group_by;
  std::vector<Filter> filters;
  std::vector<Aggregate> aggregates;  ///< May be empty, to learn which groups have rows.
  bool with_blank_row = false;        ///< It counts as a row, if the table has one.
};

}  // namespace ck::scan
