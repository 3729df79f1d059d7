// `cubekiln schedule`

#include <memory>

#include "base/date.h"
#include "cli/arguments.h"
#include "cli/findings.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct ScheduleOptions {
  std::string database;
  std::string name;
  std::string cron;
  std::string time_zone;
  std::optional<std::int64_t> retries;
  std::string timeout;
  std::string ready_query;
  std::string ready_source;
  std::string ready_every;
  std::string ready_within;
  bool replace = false;
  std::function<json::Value()> refresh;
};

void show(const Client& client, engine::Rowset schedules) {
  for (const char* name : {"NEXT_RUN", "LAST_RUN"}) {
    for (engine::Rowset::Row& row : schedules.rows) {
      Value& time = row[schedules.column(name)];
      if (client.format() == Format::Table && !time.is_null())
        time = to_iso(time.date_time()).replace(10, 1, " ").substr(0, 16);
    }
  }
  print_findings(client, schedules,
                 {{"NAME", "Schedule"},
                  {"CRON", "Cron"},
                  {"TIME_ZONE", "Time zone"},
                  {"STATE", "State"},
                  {"NEXT_RUN", "Next run"},
                  {"LAST_RUN", "Last run"},
                  {"LAST_STATUS", "Outcome"}});
  for (std::size_t row = 0; row < schedules.rows.size(); ++row) {
    if (const Value& error = schedules.at(row, "LAST_ERROR"); !error.is_null()) {
      client.report(ck::format("The last run of '{}': {}", to_text(schedules.at(row, "NAME")), to_text(error)));
    }
  }
}

void add(Client& client, const ScheduleOptions& options) {
  json::Value schedule = texts({{"name", options.name},
                                {"cron", options.cron},
                                {"timeZone", options.time_zone},
                                {"timeout", options.timeout},
                                {"readyQuery", options.ready_query},
                                {"readySource", options.ready_source},
                                {"readyEvery", options.ready_every},
                                {"readyWithin", options.ready_within}});
  if (options.retries) schedule.add("retries", json::number(*options.retries));
  if (json::Value refresh = options.refresh(); !refresh.children.empty()) schedule.add("options", std::move(refresh));
  json::Value arguments = texts({{"database", options.database}});
  arguments.add("schedule", std::move(schedule));
  arguments.add("replace", json::boolean(options.replace));
  show(client, client.operate("addSchedule", std::move(arguments)));
  if (!client.remote()) client.report("Schedules run while `cubekiln serve` has the data folder.");
}

void remove(Client& client, const ScheduleOptions& options) {
  const engine::Rowset rest =
      client.operate("removeSchedule", texts({{"database", options.database}, {"name", options.name}}));
  if (client.format() != Format::Table) show(client, rest);
  client.report(ck::format("Removed the schedule '{}'.", options.name));
}

void list(Client& client, const ScheduleOptions& options) {
  const engine::Rowset schedules = client.operate("listSchedules", texts({{"database", options.database}}));
  show(client, schedules);
  if (schedules.rows.empty()) {
    client.report(ck::format("Database '{}' has no schedules. `cubekiln schedule add` makes one.", options.database));
  }
}

}  // namespace

void add_schedule(const Command& program) {
  const auto options = std::make_shared<ScheduleOptions>();
  const Command group = program.group("schedule", "Have the server refresh a database at set times");

  const Command adding = group.database_command("add", "Add a schedule", options, add);
  adding.add("NAME", "What messages call it", options->name).required();
  adding.add("--cron", "Minute, hour, day, month and weekday, such as '30 2 * * mon-fri'", options->cron)
      .shown_as("LINE")
      .required();
  adding.add("--time-zone", "Such as Europe/Berlin. The default is the server's", options->time_zone).shown_as("ZONE");
  adding.add("--retries", "Further attempts after a failure that may pass. The default is 3", options->retries);
  adding.add("--timeout", "Of each attempt. The default is 5h", options->timeout).shown_as("TIME");
  const Argument ready =
      adding.add("--ready-query", "Wait until this SQL gives true or a number other than 0", options->ready_query)
          .shown_as("SQL");
  adding.add("--ready-source", "The data source to ask, if there are several", options->ready_source)
      .shown_as("NAME")
      .needs(ready);
  adding.add("--ready-every", "How often to ask. The default is 1m", options->ready_every)
      .shown_as("TIME")
      .needs(ready);
  adding.add("--ready-within", "When to give up. The default is 1h", options->ready_within)
      .shown_as("TIME")
      .needs(ready);
  adding.add("--replace", "Replace the schedule with this name, if there is one", options->replace);
  options->refresh = add_refresh_options(adding);

  group.database_command("list", "List the schedules, with their next and last runs", options, list);
  group.database_command("remove", "Remove a schedule", options, remove)
      .add("NAME", "Its name", options->name)
      .required();
}

}  // namespace ck::cli
