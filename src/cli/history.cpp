// `cubekiln history` and `cubekiln rollback`

#include <memory>

#include "base/date.h"
#include "base/wording.h"
#include "cli/arguments.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

constexpr std::int64_t kDefaultRuns = 20;

struct HistoryOptions {
  std::string database;
  std::optional<std::int64_t> last;
  std::optional<std::int64_t> run;
  bool versions = false;
};

struct RollbackOptions {
  std::string database;
  std::optional<std::int64_t> version;
  bool plan = false;
};

/// One row of a rowset, for people.
struct Line {
  const engine::Rowset& rowset;
  std::size_t row;

  const Value& operator[](std::string_view column) const { return rowset.at(row, column); }
  std::string text(std::string_view column) const { return to_text((*this)[column]); }
  std::string count(std::string_view column) const {
    return (*this)[column].is_null() ? "" : with_commas((*this)[column].integer());
  }
  /// To the second.
  std::string time(std::string_view column) const {
    const std::string iso = to_iso((*this)[column].date_time());
    return ck::format("{:.10} {:.8}", iso, iso.substr(11));
  }
  std::string duration() const {
    return (*this)["DURATION_MS"].is_null() ? "" : duration_text((*this)["DURATION_MS"].real() / 1000);
  }
  std::string version() const { return text("VERSION") + ((*this)["IS_KEPT"] == Value(true) ? " (kept)" : ""); }
  std::string who() const {
    const std::string application = text("APPLICATION");
    return application.empty() ? text("USER_NAME") : ck::format("{} ({:.30})", text("USER_NAME"), application);
  }
};

engine::Rowset ask(Client& client, const HistoryOptions& options, const char* show) {
  json::Value arguments = json::object();
  if (!options.database.empty()) arguments.add("database", json::string(options.database));
  arguments.add("show", json::string(show));
  if (options.run) {
    arguments.add("run", json::number(*options.run));
  } else if (!options.versions) {
    arguments.add("last", json::number(options.last.value_or(kDefaultRuns)));
  }
  return client.operate("history", std::move(arguments));
}

void print_runs(const engine::Rowset& runs) {
  if (runs.rows.empty()) return say("Nothing has run yet.");
  Table table{{{{"Run"}, true},
               {{"Started (UTC)"}},
               {{"Database"}},
               {{"Who"}},
               {{"Command"}},
               {{"Outcome"}},
               {{"Took"}, true},
               {{"Version"}},
               {{"Warnings"}, true}}};
  for (Line run{runs, 0}; run.row < runs.rows.size(); ++run.row) {
    table.rows.push_back({run.text("RUN_ID"), run.time("START_TIME"), run["DATABASE_NAME"], run.who(),
                          ck::format("{:.50}", run.text("COMMAND")), run["OUTCOME"], run.duration(), run.version(),
                          run["WARNINGS"].integer() > 0 ? run.count("WARNINGS") : ""});
  }
  print(table, Format::Table);
}

void print_run(const engine::Rowset& runs, const engine::Rowset& details) {
  print_runs(runs);
  Table steps{{{{"Object"}}, {{"Reason"}}, {{"Rows"}, true}, {{"Took"}, true}}};
  std::vector<std::string> notes;
  for (Line line{details, 0}; line.row < details.rows.size(); ++line.row) {
    if (line["KIND"] == "Warning") {
      notes.push_back("Warning: " + line.text("TEXT"));
    } else {
      steps.rows.push_back({line["OBJECT"], line["TEXT"], line.count("ROWS"), line.duration()});
    }
  }
  const Line run{runs, 0};
  const std::int64_t unlisted = run["STEPS"].integer() + run["WARNINGS"].integer() - std::ssize(details.rows);
  if (unlisted > 0) notes.push_back(ck::format("{} more steps and warnings were only counted.", with_commas(unlisted)));
  if (!run["ERROR"].is_null()) notes.push_back("Error: " + run.text("ERROR"));
  if (!steps.rows.empty()) {
    say("");
    print(steps, Format::Table);
  }
  if (!notes.empty()) say("");
  for (const std::string& note : notes) say(note);
}

void print_versions(const engine::Rowset& versions) {
  Table table{{{{"Database"}}, {{"Version"}}, {{"Committed (UTC)"}}, {{"Run"}, true}, {{"Who"}}, {{"Command"}}}};
  for (Line line{versions, 0}; line.row < versions.rows.size(); ++line.row) {
    table.rows.push_back({line["DATABASE_NAME"],
                          line.text("VERSION") + (line["IS_CURRENT"] == Value(true) ? " (current)" : ""),
                          line.time("COMMIT_TIME"), line.text("RUN_ID"), line["USER_NAME"], line["COMMAND"]});
  }
  print(table, Format::Table);
}

void history(Client& client, const HistoryOptions& options) {
  const engine::Rowset rowset = ask(client, options, options.versions ? "versions" : "runs");
  if (options.run && rowset.rows.empty()) fail(ErrorKind::NotFound, "The history has no run {}.", *options.run);
  if (client.format() != Format::Table) {
    return print(table_of(options.run ? ask(client, options, "details") : rowset), client.format());
  }
  if (options.run) return print_run(rowset, ask(client, options, "details"));
  options.versions ? print_versions(rowset) : print_runs(rowset);
}

void rollback(Client& client, const RollbackOptions& options) {
  json::Value arguments = json::object();
  arguments.add("database", json::string(options.database));
  if (options.version) arguments.add("version", json::number(*options.version));
  const engine::Rowset changes = client.operate("rollback", std::move(arguments), options.plan);
  if (client.format() != Format::Table) return print(table_of(changes), client.format());

  Table table{{{{"Step"}}, {{"Object"}}, {{"Rows"}, true}, {{"Then"}, true}}};
  for (Line line{changes, 1}; line.row < changes.rows.size(); ++line.row) {
    table.rows.push_back({line["ACTION"], line["OBJECT"], line.count("ROWS_BEFORE"), line.count("ROWS_AFTER")});
  }
  if (!table.rows.empty()) print(table, Format::Table);
  const Line whole{changes, 0};
  const std::string from = whole.text("FROM_VERSION"), to = whole.text("TO_VERSION");
  if (options.plan) return say(ck::format("This would return from version {} to {}. Nothing was changed.", from, to));
  say(ck::format("Returned {} to version {}, as the new version {}.", whole.text("OBJECT"), to,
                 whole.text("NEW_VERSION")));
  say(ck::format("Another rollback undoes this one, and returns to {}. To go further back, name a version.", from));
}

}  // namespace

void add_history(const Command& program) {
  const auto options = std::make_shared<HistoryOptions>();
  const Command command = program.command("history", "List the runs that processed or changed databases",
                                          [options](Client& client) { history(client, *options); });
  command.add("DATABASE", "Only those of this one", options->database);
  const Argument last = command.add("--last", "How many runs to list; 20 by default", options->last);
  const Argument run = command.add("--run", "Show one run's steps, warnings and error", options->run).excludes(last);
  command.add("--versions", "List the kept versions instead", options->versions).excludes(last).excludes(run);
}

void add_rollback(const Command& program) {
  const auto options = std::make_shared<RollbackOptions>();
  const Command command = program.command("rollback", "Return a database to a kept version, as a new version",
                                          [options](Client& client) { rollback(client, *options); });
  command.add_database(options->database);
  command.add("VERSION", "By default the one before the current, so a second rollback undoes the first",
              options->version);
  command.add("--plan", "List what would change, and change nothing", options->plan);
}

}  // namespace ck::cli
