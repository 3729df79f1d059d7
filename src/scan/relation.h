#pragma once

#include <map>
#include <span>

#include "data/snapshot.h"
#include "scan/group_table.h"
#include "scan/request.h"

namespace ck::scan {

/// The rows of an earlier result, being filtered, joined and grouped again. A row that a join has multiplied still
/// counts once in any group, which is the rule for many-to-many dimensions and for parent-child hierarchies alike.
class Relation {
 public:
  /// The member of a field that an outer join did not find.
  static constexpr star::Member kNone = star::kAll - 1;

  /// `result` answers `request` and outlives this. Its distinct counts can be regrouped only if it has their codes.
  Relation(const star::Schema& schema, const Request& request, const Result& result);

  const std::vector<star::Member>& column(star::Field field) const { return columns_.at(field); }
  /// Adds a field that `map` leads to from one that is here.
  void derive(star::Field field, star::Field from, std::span<const star::Member> map);
  void keep(const Filter& filter);
  /// `table` holds the members of the inputs, then those of the outputs.
  void join(std::span<const star::Field> inputs, std::span<const star::Field> outputs, const Result& table, bool outer);
  Result group(std::span<const star::Field> fields, std::span<const star::MeasureId> measures) const;

 private:
  MemberColumns columns(std::span<const star::Field> fields) const;
  void take(std::span<const std::uint32_t> rows);

  const star::Fact& fact_;
  const Request& request_;
  const Result& result_;
  std::vector<std::uint32_t> origins_;  ///< Each row's row in the result, ascending.
  std::map<star::Field, std::vector<star::Member>> columns_;
};

/// The rows of several results of one request, one after another.
Result concatenate(std::span<const Result> results);

/// Joins the rows that agree in the first `width` member columns, with a function for each of the totals. Each distinct
/// count takes its codes from one of the further columns.
Result regroup(const Result& parts, std::size_t width, std::span<const star::Measure::Function> functions);

}  // namespace ck::scan
