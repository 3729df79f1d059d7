#pragma once

#include <map>

#include "mdx/workspace.h"

namespace ck::mdx {

/// Ends a formula that reads a cell which the caller may not. `Evaluator::isolate` then secures the formula's own cell.
class SecuredCell : public Error {
 public:
  SecuredCell() : Error(ErrorKind::Denied, kMessage) {}
  static constexpr const char* kMessage = "Read access to a cell is denied by the cell security of your roles.";
};

/// The cell security of one query. Roles' conditions, and the formulas that they vouch for, are evaluated apart from
/// the query, so that its definitions can neither stand in for their names nor run with their rights.
class CellGuard {
 public:
  /// Each allows more than the one before.
  enum Access : std::uint32_t {
    None,
    Contingent,  ///< A stored cell may be read, and a calculated one if all that it reads may.
    Read,
  };

  explicit CellGuard(Evaluator& query);

  /// By row, for cells that are stored or at which a calculation of the script is foremost.
  Column access(const Batch& batch);
  /// The cells, whose access is `Read`, whatever their formulas read.
  Values vouched(const Batch& batch);
  /// Follows `Evaluator::set_context`.
  void set_context(const Batch& one_row);

 private:
  /// What the conditions say of the members themselves.
  Column test(Batch cells);
  /// The least access to any tuple that the restrictions leave of each cell.
  Column test_within(const Batch& cells);
  Column test_tuples(const Batch& cells, const semantic::Points& tuples);
  bool matters(std::uint32_t restriction) const;
  /// The same coordinates in `formulas_`, without the query's calculated members.
  Batch carried_over(const Batch& batch);

  Evaluator& query_;
  const Scope& script_;
  QueryOptions options_;
  Workspace conditions_;
  Workspace formulas_;
  semantic::Existence existence_;
  std::map<std::uint32_t, std::uint32_t> restrictions_;  ///< From the query's numbers to those of `formulas_`.
};

}  // namespace ck::mdx
