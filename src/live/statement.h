#pragma once

#include <set>

#include "live/question.h"
#include "live/speech.h"
#include "scan/request.h"

namespace ck::live {

/// All distinct rows of some columns.
std::span<const source::Batch> distinct_rows(const Rows& rows, std::span<const std::size_t> columns,
                                             const Conversation& conversation);

/// A question as one `SELECT`, and how to read what comes back.
class Statement {
 public:
  enum class Form : std::uint8_t {
    Closed,   ///< The source counts distinct values.
    Open,     ///< Each distinct count adds a last member column with its codes, and has no numbers.
    EachRow,  ///< Nothing is grouped, and the totals are what each row adds to them.
  };

  /// It may ask for the values of columns that are tested. The question outlives it.
  Statement(const Question& question, Form form, const Conversation& conversation);

  const std::string& sql() const { return sql_; }
  std::size_t width() const { return items_.size(); }
  /// Whether some test is left to `read`, so that it groups more finely than the question.
  bool tests_later() const { return !later_tests_.empty(); }
  /// Whether it is known to give no rows.
  bool is_void() const;

  /// A member column for each of the question's groups. A group may come more than once.
  scan::Result read(const source::Batch& batch) const;
  /// Whether a distinct count met text that the source may not compare as the model does.
  bool has_doubt(const source::Batch& batch) const;

 private:
  /// Where the columns of a key are in the select list.
  struct Reading {
    const Key* key;
    std::vector<std::size_t> places;
    std::optional<std::size_t> found;  ///< Of what is null where its join finds no row.

    Codes codes(const source::Batch& batch) const;
  };
  struct Table {
    bool is_inner = false;
    std::set<std::size_t> columns;  ///< That are used outside it.
    std::vector<std::string> conditions;
  };

  Operand column(std::size_t table, std::size_t place) const;
  Operand use(std::size_t table, std::size_t place);
  std::size_t add_item(const std::string& sql, bool groups);
  Reading group_by(const Key& key);
  void add_test(const Test& test, const Conversation& conversation);
  std::string aggregate(const Total& total);
  std::string count_distinct(const Total& total);
  std::string joined(std::size_t table);
  std::string select();

  const Question& question_;
  Form form_;
  Speech speech_;
  std::vector<Table> tables_;
  std::vector<std::string> items_;
  std::vector<std::string> grouped_;
  std::vector<Reading> members_;
  std::vector<std::pair<Reading, const Test*>> later_tests_;
  std::vector<std::optional<std::size_t>> totals_;  ///< Places; none for a distinct count that is open.
  std::vector<std::size_t> doubts_;
  std::optional<std::size_t> row_count_;  ///< Without groups there is always a row, even for none.
  std::string sql_;
};

}  // namespace ck::live
