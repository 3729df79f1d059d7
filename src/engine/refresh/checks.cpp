#include "engine/refresh/checks.h"

#include <algorithm>

#include "base/text.h"
#include "engine/live/reading.h"
#include "engine/refresh/annotate.h"
#include "engine/refresh/assertion.h"
#include "engine/refresh/operations.h"
#include "refresh/totals/unknown_rows.h"

namespace ck::engine {
namespace {

using refresh::Check;

struct Finding {
  bool passed = false;
  std::string found;
  std::optional<ErrorKind> error;  ///< Set if it could not be evaluated.
};

std::vector<Check> checks_of(const Definition& definition) {
  return refresh::read_checks(refresh::annotations_of(definition.assl, definition.tree.get()));
}

std::vector<const refresh::Table*> tables_of(const Check& wanted, const refresh::Subject& subject) {
  if (wanted.table.empty()) {
    std::vector<const refresh::Table*> tables;
    for (const refresh::Table& table : subject.tables()) tables.push_back(&table);
    return tables;
  }
  refresh::Subject::Named named = subject.find(wanted.table);
  if (named.tables.empty()) fail(ErrorKind::Invalid, "'{}' is a partition. Name its table.", wanted.table);
  return std::move(named.tables);
}

[[noreturn]] void refuse_link(const Check& wanted, const refresh::Subject& subject) {
  std::vector<std::string> names;
  for (const refresh::Table* table : tables_of(wanted, subject)) {
    for (const refresh::Link& link : refresh::links_of(subject, *table)) names.push_back(format("'{}'", link.name));
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  const std::string owner = wanted.table.empty() ? "The database" : format("'{}'", wanted.table);
  if (names.empty()) fail(ErrorKind::NotFound, "{} has no link to a dimension or table, so no row is unknown.", owner);
  fail(ErrorKind::NotFound, "{} has no link '{:.200}'. It has {:.1000}.", owner, wanted.link, join(names, ", "));
}

Finding judge_share(const Check& wanted, const refresh::Subject& subject, const Job& job) {
  std::vector<std::string> excesses;
  std::string worst = "no row is unknown";
  double worst_share = 0;
  bool has_links = false;
  for (const refresh::Table* table : tables_of(wanted, subject)) {
    const std::vector<refresh::Link> links = refresh::links_of(subject, *table, wanted.link);
    has_links = has_links || !links.empty();
    const std::uint64_t unknown = refresh::count_unknown(subject, *table, links, job);
    if (unknown == 0) continue;
    std::vector<std::string> by_link;
    for (const refresh::Link& link : links) {
      const std::uint64_t own = links.size() == 1 ? unknown : refresh::count_unknown(subject, *table, {&link, 1}, job);
      if (own > 0) by_link.push_back(format("{} by '{}'", own, link.name));
    }
    const double share = 100.0 * static_cast<double>(unknown) / static_cast<double>(table->rows());
    const std::string found = format("{:.3g}% of {} is unknown ({} of {} rows: {})", share, table->describe(), unknown,
                                     table->rows(), join(by_link, ", "));
    if (!wanted.max_unknown->admits(unknown, table->rows())) excesses.push_back(found);
    if (share > worst_share) worst = found;
    worst_share = std::max(worst_share, share);
  }
  if (!has_links) refuse_link(wanted, subject);
  if (excesses.empty()) return {true, worst};
  return {false, format("{}, and at most {} may be", join(excesses, ", "), wanted.max_unknown->text())};
}

Finding judge(const Check& wanted, const DatabaseState& database, const refresh::Subject& subject,
              const Operation& operation) {
  const Job& job = operation.job();
  try {
    if (wanted.max_unknown) return judge_share(wanted, subject, job);
    std::optional<std::string> objection;
    read_live(database, operation.context.catalog, job,
              [&](const DatabaseState& live) { objection = refute(wanted, live, subject, job); });
    return {!objection, objection.value_or("the result is true")};
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::Storage) throw;
    return {false, error.what(), error.kind()};
  }
}

Rowset findings_rowset() { return {{{"NAME"}, {"STATUS"}, {"FAILED", Rowset::Type::Boolean}, {"FOUND"}, {"RULE"}}}; }

Rowset::Row row_of(const Check& wanted, const Finding& finding) {
  const char* failure = finding.error ? "Error" : "Failed";
  return {wanted.name, finding.passed ? "Passed" : failure, !finding.passed, finding.found, wanted.rule()};
}

Rowset listing(std::span<const Check> checks) {
  Rowset rowset{{{"NAME"}, {"RULE"}}};
  for (const Check& one : checks) rowset.rows.push_back({one.name, one.rule()});
  return rowset;
}

std::vector<Check>::iterator find_check(std::vector<Check>& checks, std::string_view name) {
  return std::ranges::find_if(checks, [&](const Check& one) { return Collation().equal(one.name, name); });
}

std::vector<Check>::iterator require_check(std::vector<Check>& checks, std::string_view name) {
  const auto found = find_check(checks, name);
  if (found != checks.end()) return found;
  fail(ErrorKind::NotFound, "There is no check '{:.200}'. `cubekiln check list` shows those that there are.", name);
}

void store_checks(Draft& draft, std::span<const Check> checks, const Job& job) {
  annotate_database(draft, refresh::kChecks, refresh::write_checks(checks));
  draft.settle(job);
}

}  // namespace

void require_checks_pass(const std::shared_ptr<const DatabaseState>& candidate, const Operation& operation) {
  const std::vector<Check> checks = checks_of(*candidate->definition());
  if (checks.empty()) return;
  const refresh::Subject subject = subject_of(*candidate);
  std::vector<std::string> failures;
  for (const Check& one : checks) {
    const Finding finding = judge(one, *candidate, subject, operation);
    if (finding.passed) continue;
    failures.push_back(finding.error ? format("The check '{}' could not be evaluated. {}", one.name, finding.found)
                                     : format("The check '{}' failed: {}.", one.name, finding.found));
  }
  if (failures.empty()) return;
  fail(ErrorKind::Refused,
       "{} Database '{}' keeps its old data. Correct the source, or commit all the same with --skip-checks.",
       join(failures, " "), candidate->model().label.name);
}

Result add_check(const Operation& operation) {
  operation.arguments.allow_only({"database", "check", "replace"});
  const Check added = refresh::read_check(operation.arguments.required("check"));
  const json::Value* replace = operation.arguments.find("replace");
  Rowset rowset = findings_rowset();
  operation.change_database([&](Draft& draft) {
    std::vector<Check> checks = checks_of(*draft.definition());
    if (const auto same = find_check(checks, added.name); same == checks.end()) {
      checks.push_back(added);
    } else if (replace != nullptr && replace->boolean()) {
      *same = added;
    } else {
      fail(ErrorKind::Invalid, "There is a check '{}' already. Give another name, or --replace.", same->name);
    }
    const std::shared_ptr<const DatabaseState> state = draft.published().state;
    const Finding finding = judge(added, *state, subject_of(*state), operation);
    if (finding.error && finding.error != ErrorKind::Unprocessed)
      fail(*finding.error, "The check '{}' was not added. {}", added.name, finding.found);
    if (!finding.passed) {
      operation.job().emit({.text = format("The check '{}' {}. A refresh commits only if it passes.", added.name,
                                           finding.error ? "cannot be tried without data" : "does not pass now")});
    }
    rowset.rows.push_back(row_of(added, finding));
    store_checks(draft, checks, operation.job());
  });
  return {.rowset = std::move(rowset)};
}

Result remove_check(const Operation& operation) {
  operation.arguments.allow_only({"database", "name"});
  const std::string& name = operation.arguments.required("name").string();
  std::vector<Check> checks;
  operation.change_database([&](Draft& draft) {
    checks = checks_of(*draft.definition());
    checks.erase(require_check(checks, name));
    store_checks(draft, checks, operation.job());
  });
  return {.rowset = listing(checks)};
}

Result list_checks(const Operation& operation) {
  operation.arguments.allow_only({"database"});
  return {.rowset = listing(checks_of(*operation.database()->definition()))};
}

Result run_checks(const Operation& operation) {
  operation.arguments.allow_only({"database", "name"});
  const std::shared_ptr<const DatabaseState> database = operation.database();
  std::vector<Check> checks = checks_of(*database->definition());
  if (const json::Value* name = operation.arguments.find("name")) checks = {*require_check(checks, name->string())};
  const refresh::Subject subject = subject_of(*database);
  Rowset rowset = findings_rowset();
  for (const Check& one : checks) rowset.rows.push_back(row_of(one, judge(one, *database, subject, operation)));
  return {.rowset = std::move(rowset)};
}

}  // namespace ck::engine
