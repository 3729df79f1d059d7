#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "engine/refresh/cells.h"
#include "engine/refresh/operations.h"
#include "engine/refresh/policies.h"
#include "engine/source_environment.h"
#include "refresh/policy/policy.h"
#include "refresh/totals/coverage.h"
#include "refresh/totals/reconcile.h"

namespace ck::engine {
namespace {

using refresh::Remark;

/// The objects that were asked for.
class Scope {
 public:
  Scope(const refresh::Subject& subject, const json::Value* objects) {
    if (objects == nullptr) return;
    is_everything_ = objects->items().empty();
    for (const json::Value& object : objects->items()) {
      const refresh::Subject::Named named = subject.find(object.string());
      tables_.insert_range(named.tables);
      parts_.insert_range(named.parts);
    }
  }

  bool has_whole(const refresh::Table& table) const { return is_everything_ || tables_.contains(&table); }

  std::vector<const refresh::Part*> parts_of(const refresh::Table& table) const {
    std::vector<const refresh::Part*> parts;
    for (const refresh::Part& part : table.parts) {
      if (is_everything_ || parts_.contains(&part)) parts.push_back(&part);
    }
    return parts;
  }

 private:
  bool is_everything_ = true;
  std::set<const refresh::Table*> tables_;
  std::set<const refresh::Part*> parts_;
};

/// Without the hint, a refresh would find nothing to do while verifying went on failing.
void hint_at_policy(const refresh::Table& table, std::span<Remark> remarks) {
  const auto needs_load = [](const Remark& one) { return one.status == Remark::Status::Stale && one.is_failure(); };
  if (std::ranges::none_of(remarks, needs_load)) return;
  const auto policy = refresh::policy::policy_of(table);
  if (!policy || (!policy->look_back && policy->method == refresh::policy::Policy::Method::Fingerprint)) return;
  for (Remark& remark : remarks) {
    if (needs_load(remark)) remark.detail += "; if its policy misses this, name it to refresh";
  }
}

Rowset rowset_of(std::span<const Remark> remarks) {
  constexpr std::array kStatuses{"OK", "Stale", "Unprocessed", "Overlap", "Gap", "Unchecked", "Error"};
  using enum Rowset::Type;
  Rowset rowset{{{"STATUS"},
                 {"OBJECT"},
                 {"FAILED", Boolean},
                 {"STORED_ROWS", Long},
                 {"SOURCE_ROWS", Long},
                 {"AFFECTED_ROWS", Long},
                 {"PARTITIONS"},
                 {"DETAIL"},
                 {"EXAMPLE"}}};
  for (const Remark& remark : remarks) {
    rowset.rows.push_back({kStatuses.at(static_cast<std::size_t>(remark.status)), remark.object, remark.is_failure(),
                           count_or_null(remark.stored_rows), count_or_null(remark.source_rows),
                           count_or_null(remark.affected_rows), text_or_null(join(remark.partitions, ", ")),
                           text_or_null(remark.detail), text_or_null(remark.example)});
  }
  return rowset;
}

}  // namespace

Result verify(const Operation& operation) {
  const json::Value& arguments = operation.arguments;
  arguments.allow_only({"database", "objects", "skipCoverage", "maxParallelism"});
  const std::shared_ptr<const DatabaseState> database = operation.database();
  const refresh::Subject subject = subject_of(*database);
  const Scope scope(subject, arguments.find("objects"));
  const json::Value* skip = arguments.find("skipCoverage");
  const bool checks_coverage = skip == nullptr || !skip->boolean();
  process::Environment environment = source_environment(operation.context.catalog.options(), *database->definition());
  if (const json::Value* most = arguments.find("maxParallelism")) {
    if (most->integer() < 1) most->reject("'maxParallelism' must be at least 1");
    environment.max_parallel = most->integer();
  }
  const refresh::Sources sources(subject.model(), std::move(environment), operation.job());

  std::vector<Remark> remarks;
  for (const refresh::Table& table : subject.tables()) {
    refresh::Reconciliation found = refresh::reconcile(subject, scope.parts_of(table), sources);
    hint_at_policy(table, found.remarks);
    remarks.append_range(found.remarks);
    if (!checks_coverage || !scope.has_whole(table) || table.kind == refresh::Table::Kind::Dimension) continue;
    if (found.returned) {
      remarks.append_range(refresh::check_coverage(table, rows_under_policy(table, sources), *found.returned, sources));
    } else if (table.parts.size() > 1) {
      remarks.push_back(
          {Remark::Status::Unchecked, table.path(), "coverage was not checked: a partition cannot be read"});
    }
  }
  return {.rowset = rowset_of(remarks)};
}

}  // namespace ck::engine
