// CUBEKILN_HISTORY, CUBEKILN_HISTORY_DETAILS and CUBEKILN_VERSIONS, and the operation `history`, which gives them too.

#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/history/history.h"
#include "engine/rowsets/answer.h"
#include "engine/versions/operations.h"
#include "store/kept.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using history::Run;
using history::Target;

constexpr Field kRunColumns[] = {
    {"RUN_ID", Long},
    {"DATABASE_NAME"},
    {"USER_NAME"},
    {"VIA"},
    {"APPLICATION"},
    {"REQUEST_ID"},
    {"COMMAND"},
    {"START_TIME", Type::DateTime},
    {"END_TIME", Type::DateTime},
    {"DURATION_MS", Double},
    {"OUTCOME"},
    {"ERROR"},
    {"VERSION", Long},
    {"IS_KEPT", Boolean},
    {"STEPS", Long},
    {"WARNINGS", Long},
};
constexpr Field kDetailColumns[] = {
    {"RUN_ID", Long},        {"KIND"}, {"OBJECT"}, {"TEXT"}, {"ROWS", Long}, {"START_TIME", Type::DateTime},
    {"DURATION_MS", Double},
};
constexpr Field kVersionColumns[] = {
    {"DATABASE_NAME"}, {"VERSION", Long}, {"COMMIT_TIME", Type::DateTime}, {"IS_CURRENT", Boolean}, {"RUN_ID", Long},
    {"USER_NAME"},     {"COMMAND"},
};
constexpr Restriction kRunRestrictions[] = {
    {"DATABASE_NAME"}, {"RUN_ID", Long}, {"LAST", Long, Restriction::Test::Argument}};
constexpr Restriction kVersionRestrictions[] = {{"DATABASE_NAME"}};

Value number(std::uint64_t value) { return static_cast<std::int64_t>(value); }
Value time_or_null(const std::optional<ck::DateTime>& time) { return time ? Value(*time) : Value(); }

Value milliseconds(const std::optional<ck::DateTime>& start, const std::optional<ck::DateTime>& end) {
  return start && end ? Value(static_cast<double>(end->microseconds - start->microseconds) / 1000) : Value();
}

std::vector<store::Kept::Mark> marks_of(const ServerView& server, const std::string& database_id) {
  const auto kept = server.catalog->listing()->find(folder_name(database_id)).kept;
  return kept ? kept->all() : std::vector<store::Kept::Mark>();
}

bool has_made(const Target& target, const store::Kept::Mark& mark) {
  return target.version == mark.number && target.committed_at == mark.committed_at;
}

/// The runs that a request may see, and asks for.
class Runs {
 public:
  explicit Runs(const Answer& answer) : answer_(answer), server_(answer.server()) {
    for (const auto& database : server_.databases) databases_[ascii_lower(database->model().id)] = database.get();
  }

  /// Today's, so that a database's runs stay together when it is renamed.
  std::string name_of(const Target& target) const {
    const DatabaseState* database = find(target);
    return database != nullptr ? database->model().label.name : target.name;
  }

  std::vector<Run> read(bool with_details) const {
    history::Selection selection{[this](const Run& run) { return is_wanted(run); }};
    selection.with_details = with_details;
    if (const Value last = answer_.single("LAST"); !last.is_null()) {
      if (last.integer() < 1) fail(ErrorKind::Invalid, "The number of runs must be 1 or more, not {}.", last.integer());
      selection.limit = last.integer();
    }
    return server_.catalog->history().runs(selection);
  }

  /// A run's error and steps may be about any of its databases. An earlier database with the same ID was another's.
  bool is_visible(const Run& run) const {
    return server_.rights.is_server_administrator() || std::ranges::all_of(run.targets, [&](const Target& target) {
             const DatabaseState* database = find(target);
             return database != nullptr &&
                    (!run.ended_at || run.ended_at->microseconds >= database->definition()->created_at.microseconds);
           });
  }

 private:
  const DatabaseState* find(const Target& target) const {
    const auto found = databases_.find(ascii_lower(target.id));
    return found != databases_.end() ? found->second : nullptr;
  }

  bool is_wanted(const Run& run) const {
    server_.job.cancellation.poll();
    const auto is_asked_for = [&](const Target& target) { return answer_.allows("DATABASE_NAME", name_of(target)); };
    return answer_.allows("RUN_ID", number(run.id)) && std::ranges::any_of(run.targets, is_asked_for) &&
           is_visible(run);
  }

  const Answer& answer_;
  const ServerView& server_;
  std::map<std::string, const DatabaseState*> databases_;
};

void list_runs(Answer& answer) {
  const Runs runs(answer);
  std::map<std::string, std::vector<store::Kept::Mark>> marks;
  for (const Run& run : runs.read(false)) {
    for (const Target& target : run.targets) {
      const auto [kept, is_new] = marks.try_emplace(target.id);
      if (is_new) kept->second = marks_of(answer.server(), target.id);
      const bool is_kept = std::ranges::any_of(kept->second, std::bind_front(has_made, target));
      const bool is_running = run.outcome == history::Outcome::Running;
      answer.add({{"RUN_ID", run.id},
                  {"DATABASE_NAME", optional_text(runs.name_of(target))},
                  {"USER_NAME", run.user},
                  {"VIA", run.via},
                  {"APPLICATION", optional_text(run.application)},
                  {"REQUEST_ID", optional_text(run.request_id)},
                  {"COMMAND", run.command},
                  {"START_TIME", Value(run.started_at)},
                  {"END_TIME", time_or_null(run.ended_at)},
                  {"DURATION_MS", milliseconds(run.started_at, is_running ? now_utc() : run.ended_at)},
                  {"OUTCOME", history::name_of(run.outcome)},
                  {"ERROR", optional_text(run.error)},
                  {"VERSION", target.version != 0 ? number(target.version) : Value()},
                  {"IS_KEPT", target.version != 0 ? Value(is_kept) : Value()},
                  {"STEPS", run.step_count},
                  {"WARNINGS", run.warning_count}});
    }
  }
}

void list_details(Answer& answer) {
  for (const Run& run : Runs(answer).read(true)) {
    for (const history::Step& step : run.steps) {
      answer.add({{"RUN_ID", run.id},
                  {"KIND", "Step"},
                  {"OBJECT", step.object},
                  {"TEXT", optional_text(step.reason)},
                  {"ROWS", step.ended_at || step.rows > 0 ? number(step.rows) : Value()},
                  {"START_TIME", time_or_null(step.started_at)},
                  {"DURATION_MS", milliseconds(step.started_at, step.ended_at)}});
    }
    for (const std::string& text : run.warnings) answer.add({{"RUN_ID", run.id}, {"KIND", "Warning"}, {"TEXT", text}});
  }
}

void list_versions(Answer& answer) {
  const Runs visible(answer);
  for (const auto& database : answer.server().databases) {
    const model::Database& model = database->model();
    if (!answer.allows("DATABASE_NAME", model.label.name)) continue;
    const std::vector<store::Kept::Mark> marks = marks_of(answer.server(), model.id);
    const auto is_maker = [&](const Run& run, const store::Kept::Mark& mark) {
      return std::ranges::any_of(run.targets,
                                 [&](const Target& one) { return one.id == model.id && has_made(one, mark); });
    };
    const auto made_any = [&](const Run& run) {
      return std::ranges::any_of(marks, [&](const auto& mark) { return is_maker(run, mark); });
    };
    const std::vector<Run> runs = answer.server().catalog->history().runs({made_any, marks.size()});
    for (auto mark = marks.rbegin(); mark != marks.rend(); ++mark) {
      const auto run = std::ranges::find_if(runs, [&](const Run& one) { return is_maker(one, *mark); });
      const bool is_known = run != runs.end() && visible.is_visible(*run);
      answer.add({{"DATABASE_NAME", model.label.name},
                  {"VERSION", mark->number},
                  {"COMMIT_TIME", Value(mark->committed_at)},
                  {"IS_CURRENT", mark == marks.rbegin()},
                  {"RUN_ID", is_known ? number(run->id) : Value()},
                  {"USER_NAME", is_known ? Value(run->user) : Value()},
                  {"COMMAND", is_known ? Value(run->command) : Value()}});
    }
  }
}

}  // namespace

const Schema kHistory{"CUBEKILN_HISTORY",
                      "7B0E3C52-9A41-4F6D-8C27-5D1E64B8A921",
                      "The runs that processed or changed a database, or tried to, the newest first.",
                      kRunColumns,
                      kRunRestrictions,
                      list_runs};
const Schema kHistoryDetails{"CUBEKILN_HISTORY_DETAILS",
                             "7B0E3C52-9A41-4F6D-8C27-5D1E64B8A922",
                             "The steps and warnings of those runs.",
                             kDetailColumns,
                             kRunRestrictions,
                             list_details};
const Schema kVersions{"CUBEKILN_VERSIONS",
                       "7B0E3C52-9A41-4F6D-8C27-5D1E64B8A923",
                       "The current version of each database, and those that are kept for a rollback.",
                       kVersionColumns,
                       kVersionRestrictions,
                       list_versions};

}  // namespace ck::engine::rowsets

namespace ck::engine {

Result list_history(const Operation& operation) {
  const json::Value& arguments = operation.arguments;
  arguments.allow_only({"database", "show", "run", "last"});
  const json::Value* show = arguments.find("show");
  constexpr std::array kSchemas = {&rowsets::kHistory, &rowsets::kHistoryDetails, &rowsets::kVersions};
  const rowsets::Schema* schema = kSchemas.at(show != nullptr ? show->choice({"runs", "details", "versions"}) : 0);
  Discover request{std::string(schema->name)};
  for (const auto& [member, restriction] : {std::pair("run", "RUN_ID"), {"last", "LAST"}}) {
    const json::Value* given = arguments.find(member);
    if (given != nullptr && schema == &rowsets::kVersions) given->reject("'{}' does not apply to versions.", member);
    if (given != nullptr) request.restrictions[restriction] = {std::to_string(given->integer())};
  }
  const json::Value* database = arguments.find("database");
  if (database == nullptr) return {.rowset = rowsets::discover(request, operation.server)};
  std::vector<std::string>& names = request.restrictions["DATABASE_NAME"];
  try {
    names = {operation.database()->model().label.name};
  } catch (const Error&) {
    // One that was deleted, or is damaged, still has a history.
    names = {database->string()};
    if (Rowset rowset = rowsets::discover(request, operation.server); !rowset.rows.empty()) return {std::move(rowset)};
    throw;
  }
  return {.rowset = rowsets::discover(request, operation.server)};
}

}  // namespace ck::engine
