// `cubekiln check`

#include <memory>

#include "cli/arguments.h"
#include "cli/findings.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct CheckOptions {
  std::string database;
  std::string name;
  std::string max_unknown;
  std::string table;
  std::string link;
  std::string assertion;
  std::string cube;
  bool replace = false;
};

void show(const Client& client, const engine::Rowset& findings) {
  print_findings(client, findings, {{"NAME", "Check"}, {"STATUS", "Status"}, {"FOUND", "Found"}});
}

void add(Client& client, const CheckOptions& options) {
  if (options.max_unknown.empty() && options.assertion.empty())
    wrong_usage("check add", "give --max-unknown or --assert");
  json::Value arguments = texts({{"database", options.database}});
  arguments.add("check", texts({{"name", options.name},
                                {"maxUnknown", options.max_unknown},
                                {"table", options.table},
                                {"link", options.link},
                                {"assert", options.assertion},
                                {"cube", options.cube}}));
  arguments.add("replace", json::boolean(options.replace));
  show(client, client.operate("addCheck", std::move(arguments)));
  client.report(ck::format("Every refresh of database '{}' now has to pass this check.", options.database));
}

void remove(Client& client, const CheckOptions& options) {
  const engine::Rowset rest =
      client.operate("removeCheck", texts({{"database", options.database}, {"name", options.name}}));
  if (client.format() != Format::Table) print(table_of(rest), client.format());
  client.report(ck::format("Removed the check '{}'.", options.name));
}

void report_none(const Client& client, const CheckOptions& options) {
  client.report(ck::format("Database '{}' has no checks. `cubekiln check add` makes one.", options.database));
}

void list(Client& client, const CheckOptions& options) {
  const engine::Rowset checks = client.operate("listChecks", texts({{"database", options.database}}));
  print_findings(client, checks, {{"NAME", "Check"}, {"RULE", "Rule"}});
  if (checks.rows.empty()) report_none(client, options);
}

void run(Client& client, const CheckOptions& options) {
  const engine::Rowset findings =
      client.operate("runChecks", texts({{"database", options.database}, {"name", options.name}}));
  show(client, findings);
  if (findings.rows.empty()) report_none(client, options);
  if (const std::size_t failed = count_failed(findings); failed > 0)
    fail(ErrorKind::Refused, "{} of {} checks did not pass.", failed, findings.rows.size());
}

}  // namespace

void add_check(const Command& program) {
  const auto options = std::make_shared<CheckOptions>();
  const Command group = program.group("check", "Keep checks that a refresh must pass before it commits");

  const Command adding = group.database_command("add", "Add a check, and try it on the present data", options, add);
  adding.add("NAME", "What messages call it", options->name).required();
  const Argument share =
      adding
          .add("--max-unknown", "The most rows that may be on Unknown or the blank row, such as 0.5%",
               options->max_unknown)
          .shown_as("SHARE");
  adding.add("--table", "Count only in this cube, measure group or table", options->table)
      .shown_as("NAME")
      .needs(share);
  adding.add("--link", "Count only by this dimension, key column or related table", options->link)
      .shown_as("NAME")
      .needs(share);
  const Argument assertion =
      adding.add("--assert", "An MDX or DAX expression or query that must be true", options->assertion)
          .shown_as("TEXT")
          .excludes(share);
  adding.add("--cube", "The cube of an MDX expression", options->cube).shown_as("NAME").needs(assertion);
  adding.add("--replace", "Replace the check with this name, if there is one", options->replace);

  group.database_command("list", "List the checks", options, list);
  group.database_command("remove", "Remove a check", options, remove).add("NAME", "Its name", options->name).required();
  group.database_command("run", "Run the checks on the present data", options, run)
      .add("NAME", "Only this one", options->name);
}

}  // namespace ck::cli
