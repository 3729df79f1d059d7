// `cubekiln refresh`

#include <array>
#include <memory>

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct RefreshOptions {
  std::string database;
  std::vector<std::string> objects;
  std::string cube;
  bool full = false;
  std::optional<std::int64_t> last;
  std::string restate;
  std::string control_table;
  std::string control_source;
  bool unprocessed = false;
  std::string older_than;
  std::string effective_date;
  std::optional<std::int64_t> max_parallel;
  bool allow_data_loss = false;
  bool skip_checks = false;
  bool plan = false;
  bool script = false;
};

json::Value arguments_of(const RefreshOptions& options) {
  json::Value arguments = json::object();
  const auto text = [&](const char* name, const std::string& value) {
    if (!value.empty()) arguments.add(name, json::string(value));
  };
  const auto flag = [&](const char* name, bool value) {
    if (value) arguments.add(name, json::boolean(true));
  };
  text("database", options.database);
  if (!options.objects.empty()) {
    json::Value& objects = arguments.add("objects", json::array());
    for (const std::string& object : options.objects) objects.children.push_back(json::string(object));
  }
  text("cube", options.cube);
  flag("full", options.full);
  if (options.last) arguments.add("last", json::number(*options.last));
  text("restate", options.restate);
  text("controlTable", options.control_table);
  text("controlSource", options.control_source);
  flag("unprocessed", options.unprocessed);
  text("olderThan", options.older_than);
  text("effectiveDate", options.effective_date);
  if (options.max_parallel) arguments.add("maxParallelism", json::number(*options.max_parallel));
  flag("allowDataLoss", options.allow_data_loss);
  flag("skipChecks", options.skip_checks);
  flag("script", options.script);
  return arguments;
}

/// The rowset of steps, for people.
class Steps {
 public:
  explicit Steps(const engine::Rowset& rowset) : rowset_(rowset) {}

  Table table(bool is_plan) const {
    Table table{{{{"Step"}}, {{"Object"}}, {{"Reason"}}, {{"Rows"}, true}, {{is_plan ? "Expected" : "Now"}, true}}};
    if (is_plan) table.columns.push_back({{"Finding out took"}});
    for (std::size_t row = 0; row < rowset_.rows.size(); ++row) {
      std::vector<Value>& line = table.rows.emplace_back();
      for (const char* column : {"ACTION", "OBJECT", "REASON"}) line.push_back(rowset_.at(row, column));
      for (const char* column : {"ROWS_BEFORE", "ROWS_AFTER"}) {
        const Value& rows = rowset_.at(row, column);
        line.push_back(rows.is_null() ? Value() : Value(with_commas(rows.integer())));
      }
      if (is_plan) line.emplace_back(cost(row, row + 1));
    }
    return table;
  }

  /// "2 queries, 1,200 rows scanned", for the rows from `first` up to `end`. Empty if they cost nothing.
  std::string cost(std::size_t first, std::size_t end) const {
    std::vector<std::string> parts;
    const auto total = [&](std::string_view column) {
      std::int64_t sum = 0;
      for (std::size_t row = first; row < end; ++row) sum += rowset_.at(row, column).integer();
      return sum;
    };
    const std::int64_t queries = total("SOURCE_QUERIES"), scanned = total("ROWS_SCANNED"),
                       read = total("ROWS_TRANSFERRED");
    if (queries > 0) parts.push_back(ck::format("{} {}", with_commas(queries), queries == 1 ? "query" : "queries"));
    if (scanned > read) parts.push_back(count_of(scanned, "row") + " scanned");
    if (read > 0) parts.push_back(count_of(read, "row") + " read");
    return join(parts, ", ");
  }

  bool changes_anything() const {
    for (std::size_t row = 0; row < rowset_.rows.size(); ++row) {
      if (rowset_.at(row, "ACTION") != "Keep") return true;
    }
    return false;
  }

 private:
  const engine::Rowset& rowset_;
};

void refresh(Client& client, const RefreshOptions& options) {
  const Stopwatch stopwatch;
  const engine::Rowset rowset = client.operate("refreshChanges", arguments_of(options), options.plan);
  if (options.script) return print_script(rowset);
  if (client.format() != Format::Table) return print(table_of(rowset), client.format());
  const Steps steps(rowset);
  if (!rowset.rows.empty()) print(steps.table(options.plan), Format::Table);
  if (options.plan) {
    const std::string cost = steps.cost(0, rowset.rows.size());
    say(ck::format("Nothing was changed. Finding out took {}{}.", stopwatch.elapsed(),
                   cost.empty() ? "" : ": " + cost));
  } else if (steps.changes_anything()) {
    say(ck::format("Refreshed database '{}' in {}.", options.database, stopwatch.elapsed()));
  } else {
    say(ck::format("Database '{}' had nothing to load. Finding out took {}.", options.database, stopwatch.elapsed()));
  }
}

void add_choices(const Command& command, RefreshOptions* options) {
  command.add("OBJECT", "Reload only these: a dimension, CUBE[/GROUP[/PARTITION]] or TABLE[/PARTITION]",
              options->objects);
  command.add("--cube", "Only this cube and its dimensions", options->cube).shown_as("NAME");
  command.add("--full", "Reload everything, changed or not", options->full);
  command.add("--last", "Reload the partitions of the last N months, and leave older ones", options->last);
  command
      .add("--restate", "Reload the partitions of a period, such as 2024-03 or 2024-01-15..2024-02", options->restate)
      .shown_as("FROM[..TO]");
  const Argument control =
      command
          .add("--control-table", "Reload the partitions that this table flags, then reset it", options->control_table)
          .shown_as("TABLE");
  command.add("--control-source", "The data source that holds the control table", options->control_source)
      .shown_as("NAME")
      .needs(control);
  command.add("--unprocessed", "Load only what has no data", options->unprocessed);
  command
      .add("--older-than", "Reload only what was loaded longer ago than this, such as 12h or 7d", options->older_than)
      .shown_as("AGE");
  command.add("--effective-date", "The day that counts as today", options->effective_date).shown_as("DATE");
  command.add("--max-parallel", "How many objects are read at once", options->max_parallel);
  command.add("--allow-data-loss", "Commit even if the source has lost many rows", options->allow_data_loss);
  command.add("--skip-checks", "Commit without running the database's checks", options->skip_checks);
}

}  // namespace

void add_refresh(const Command& program) {
  const auto options = std::make_shared<RefreshOptions>();
  const Command command = program.command("refresh", "Reload what changed in the source, and only that",
                                          [options](Client& client) { refresh(client, *options); });
  command.add_database(options->database);
  add_choices(command, options.get());
  const Argument plan = command.add("--plan", "List each step with its reason, and change nothing", options->plan);
  command.add("--script", "Write the plan as XMLA or TMSL", options->script).needs(plan);
}

std::function<json::Value()> add_refresh_options(const Command& command) {
  const auto options = std::make_shared<RefreshOptions>();
  add_choices(command, options.get());
  return [options] { return arguments_of(*options); };
}

}  // namespace ck::cli
