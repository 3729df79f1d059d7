#pragma once

// Writes the SQL or M that narrows some rows by one column, in forms that sources can prune files and use indexes by.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "refresh/cost.h"
#include "refresh/policy/calendar.h"
#include "refresh/sources.h"
#include "source/fingerprint.h"

namespace ck::refresh::policy {

/// Some rows of a table, in the language that they are defined in. The table and the sources outlive it.
class Relation {
 public:
  Relation(const Table& table, Origin origin, const Sources& sources);

  /// Those that meet the condition, or with none all.
  Origin where(const std::string& condition) const;
  std::uint64_t count(const std::string& condition, Cost& cost) const;

 protected:
  bool is_transact() const;
  std::string identifier(const std::string& name) const;
  Origin select(const std::string& items, const std::string& condition) const;
  /// Of SQL: the one row of these aggregates.
  std::vector<Value> aggregate(std::span<const std::string> items, const std::string& condition, Cost& cost) const;
  std::vector<source::Heading> headings() const;
  /// Of a measure group's fact table. Null for a tabular table.
  const source::Table* declared() const;

  const Table& table_;
  Origin origin_;
  const Sources& sources_;
  std::string qualifier_;

 private:
  void name_table();
  std::string calculations() const;

  std::string with_;
  std::string from_;
  std::string hints_;
  std::string items_;
};

/// How many rows lie where, beside a watermark.
struct Census {
  std::uint64_t below = 0;
  std::uint64_t at = 0;
  std::uint64_t unmarked = 0;
  std::uint64_t above = 0;
  Value highest;
};

class Filter : public Relation {
 public:
  /// Asks the source for the column's type, and fails if there is no such column.
  Filter(const Table& table, Origin origin, const std::string& column, const Sources& sources);

  /// Fails unless the column holds whole numbers, dates or datetimes. `use` is what it is to be: "a watermark".
  void require_ordered(std::string_view use) const;

  // Conditions. Whole numbers are taken for days as in 20240131.
  std::string within(Span span) const;
  /// Null, or in none of the united spans.
  std::string outside(std::span<const Span> spans) const;
  /// Null, or not above the mark. No value is below a null mark.
  std::string up_to(const Value& mark) const;
  std::string between(const Value& after, const Value& last) const;
  std::string is_known() const;

  /// Those of the span that have a row, in order.
  std::vector<Day> days(Span span, Cost& cost) const;
  Census census(const Value& mark, Cost& cost) const;
  /// Of the column alone.
  source::Fingerprint fingerprint(Cost& cost) const;

 private:
  enum class Kind : std::uint8_t { Number, Date, DateTime, PreciseDateTime, Other };

  void find_in_sql(DataType expected);
  void find_in_m(DataType expected);
  std::string literal(const Value& value) const;
  std::string compare(std::string_view sign, const Value& value) const;
  std::string compare_mark(bool above, const Value& mark) const;
  std::string joined(std::span<const std::string> conditions, bool all) const;
  std::string is_null() const;
  Value bound(Day day) const;
  DataType value_type() const;
  Sources::Rows open(const std::string& item, const std::string& condition, bool distinct) const;
  void for_each_value(Sources::Rows rows, Cost& cost, const std::function<void(const Value&)>& visit) const;

  std::string column_;
  std::string text_;  ///< How a condition writes it.
  Kind kind_ = Kind::Other;
  std::string type_name_;
};

/// Puts the marks of one column in order, null first.
std::int64_t rank_of(const Value& mark);
/// A day as SQL of this dialect writes it.
std::string day_literal(Day day, sql::Dialect dialect);

}  // namespace ck::refresh::policy
