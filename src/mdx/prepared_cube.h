#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "mdx/member.h"
#include "mdx/query.h"
#include "model/kpi.h"
#include "semantic/cube.h"
#include "semantic/measure_evaluator.h"
#include "semantic/role_evaluation.h"

namespace ck::semantic {
class GroupedCube;
}

namespace ck::mdx {

class Binder;
class PreparedCube;
class Scope;
namespace syntax {
struct Statement;
}  // namespace syntax

/// What the schema rowsets show of a member or set of the script, with its `model::CalculationProperty` applied.
struct ScriptObject {
  model::Label label;
  std::string caption;
  std::string expression;
  std::string measure_group;
  bool of_session = false;
  // For a member:
  Member member;
  std::string format_string;  ///< Empty unless it is a constant.
  // For a set:
  std::vector<HierarchyId> hierarchies;  ///< Empty if only evaluation would tell.
  bool dynamic = false;
};

/// A KPI that the caller may use.
struct ScriptKpi {
  model::Kpi definition;
  /// The members of its value, goal, status, trend, weight and current time. Null where it has none.
  std::array<Member, 6> members;
  bool of_session = false;
};

/// What roles add to a cube's script, beside the `semantic::SecurityView` of its members.
struct ScriptSecurity {
  struct Cells {
    std::string role;
    std::string condition;
    bool is_contingent = false;
  };
  std::shared_ptr<const PreparedCube> whole;                  ///< As an administrator sees it.
  std::vector<std::string> denied_measures;                   ///< The names of calculated ones.
  std::vector<std::pair<HierarchyId, std::string>> defaults;  ///< Unique names, after a hierarchy of their dimension.
  std::optional<std::vector<Cells>> cells;                    ///< Nothing if all cells may be read.
};

/// A cube with its script bound and its default members found. Keep one per snapshot and security view.
/// A cube that is unprocessed, or whose script cannot run, can still be prepared and described; querying it fails.
/// Safe for any number of threads.
class PreparedCube final : public semantic::MeasureEvaluator {
 public:
  /// Under roles, the members and sets of the script that need what is hidden are left out.
  /// `caller` says who asks.
  PreparedCube(std::shared_ptr<const semantic::Cube> cube, const Job& job, QueryOptions caller = {},
               std::optional<ScriptSecurity> security = {});
  /// With what a session has defined on top. See mdx/session.h.
  PreparedCube(std::shared_ptr<const PreparedCube> base,
               std::vector<std::shared_ptr<const syntax::Statement>> statements, const QueryOptions& options,
               const Job& job);
  ~PreparedCube() override;

  const semantic::Cube& cube() const { return *cube_; }
  const std::shared_ptr<const semantic::Cube>& shared_cube() const { return cube_; }
  const Scope& script() const { return *script_; }
  /// What the script reads besides the data. Its scopes and default members hold only for that caller and time.
  semantic::Premises premises() const { return premises_; }
  /// The same script and roles, on this cube with groups.
  std::shared_ptr<const PreparedCube> grouped(const std::shared_ptr<const semantic::GroupedCube>& groups,
                                              const Job& job) const;
  /// Fails with the reason why queries are refused, if there is one.
  void require_queryable() const;

  const std::vector<ScriptObject>& calculated_members() const { return calculated_members_; }
  const std::vector<ScriptObject>& named_sets() const { return named_sets_; }
  const std::vector<ScriptKpi>& kpis() const { return kpis_; }
  /// The member that a query would mean by this name, unique or not. Nothing if there is none, or if it is no name.
  std::optional<Member> find_member(std::string_view name) const;
  /// Also for a calculated member. Null at the top.
  Member parent(Member member) const;
  /// An intrinsic property such as `MEMBER_CAPTION` or `KEY0`, or a related attribute. Null if the member lacks it.
  Value property(Member member, std::string_view name) const;

  std::vector<Value> evaluate(std::string_view measure, const scan::Filter& cells,
                              const std::vector<scan::Filter>& filters, const Job& job) const override;

 private:
  using Statements = std::vector<const syntax::Statement*>;

  /// Runs the statements of the script or a session.
  void run(const Statements& statements, Binder& binder, const Job& job);
  void define(const Statements& statements, Binder& binder, const Job& job);
  void find_kpi_members(Binder& binder, const Job& job);
  void write_rules(const Statements& statements, Binder& binder, const Job& job);

  std::shared_ptr<const semantic::Cube> cube_;
  QueryOptions caller_;
  std::optional<ScriptSecurity> security_;  ///< Subcubes are in terms of the hierarchies of its whole cube.
  semantic::Premises premises_;
  std::shared_ptr<const PreparedCube> base_;  ///< Of a session's.
  std::vector<std::shared_ptr<const syntax::Statement>> session_;
  std::unique_ptr<Scope> script_;
  std::optional<Error> refusal_;
  std::vector<ScriptObject> calculated_members_;
  std::vector<ScriptObject> named_sets_;
  std::vector<ScriptKpi> kpis_;
};

/// For `deploy`: a sentence for each statement of the cube's script that is not implemented or does not parse, and for
/// each function that it calls in vain. It needs no data.
std::vector<std::string> script_notices(const model::Cube& cube);

}  // namespace ck::mdx
