// `cubekiln policy`

#include <algorithm>
#include <array>
#include <memory>

#include "cli/arguments.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

constexpr std::size_t kMostStepsShown = 40;

struct Setting {
  const char* member;
  const char* option;
  const char* word;
  const char* description;
};

constexpr auto kSettings = std::to_array<Setting>({
    {"by", "--by", "PERIOD", "A partition for each day, month, quarter or year"},
    {"column", "--column", "NAME", "The source column that holds the date, as a date, a datetime or 20240131"},
    {"mergeAfter", "--merge-after", "AGE", "Merge the periods older than this, such as \"3 months\""},
    {"mergeInto", "--merge-into", "PERIOD", "The longest period that a merge makes. The default is year"},
    {"keep", "--keep", "AGE", "Drop the periods older than this, such as \"5 years\""},
    {"from", "--from", "DATE", "The first day that gets a partition. The default is 1971-01-01"},
    {"ahead", "--ahead", "AGE", "How far after today partitions are made. The default is \"1 year\""},
    {"query", "--query", "TEXT", "The SQL or M for all rows, where the partitions do not tell"},
    {"dataSource", "--data-source", "NAME", "The data source that --query is for"},
    {"lookBack", "--look-back", "AGE", "Look for no changes to periods older than this"},
    {"poll", "--poll", "TEXT", "Reload a partition when the answer to this SQL or M changes"},
    {"rowVersion", "--row-version", "NAME", "Find changes by this column, which each insert and update sets anew"},
    {"watermark", "--watermark", "NAME", "Append the rows that are higher in this column than any before"},
});

struct PolicyOptions {
  std::string database;
  std::string object;
  std::vector<std::string> objects;
  std::array<std::string, kSettings.size()> settings;
  std::string effective_date;
  bool plan = false;

  json::Value arguments() const {
    json::Value all = json::object();
    all.add("database", json::string(database));
    if (!object.empty()) all.add("object", json::string(object));
    if (!effective_date.empty()) all.add("effectiveDate", json::string(effective_date));
    if (objects.empty()) return all;
    json::Value& list = all.add("objects", json::array());
    for (const std::string& one : objects) list.children.push_back(json::string(one));
    return all;
  }
};

Table with_headings(const engine::Rowset& rowset, std::span<const char* const> headings) {
  Table table;
  for (const char* heading : headings) table.columns.push_back({{heading}});
  for (const engine::Rowset::Row& row : rowset.rows)
    table.rows.emplace_back(row.begin(), row.begin() + std::ssize(headings));
  return table;
}

void set(Client& client, const PolicyOptions& options) {
  json::Value policy = json::object();
  for (std::size_t s = 0; s < kSettings.size(); ++s) {
    if (!options.settings[s].empty()) policy.add(kSettings[s].member, json::string(options.settings[s]));
  }
  if (policy.children.empty()) wrong_usage("--by", "give it, or --look-back, --poll, --row-version or --watermark");
  json::Value arguments = options.arguments();
  arguments.add("policy", std::move(policy));
  engine::Rowset rowset = client.operate("setPolicy", std::move(arguments), options.plan);
  if (client.format() != Format::Table) return print(table_of(rowset), client.format());
  const auto text = [&](const char* column) { return to_text(rowset.at(0, column)); };
  say(ck::format("The policy of {} {}: {}.", text("OBJECT"), options.plan ? "would be" : "is now", text("REASON")));
  rowset.rows.erase(rowset.rows.begin());
  if (!rowset.rows.empty()) {
    say(ck::format("Its partitions share these rows: {}", text("REASON")));
    rowset.rows.erase(rowset.rows.begin());
  }
  if (rowset.rows.empty()) return say("The next refresh leaves the partitions as they are defined.");
  say("The next refresh takes these steps, and loads the partitions that they make:");
  const std::size_t steps = rowset.rows.size();
  rowset.rows.resize(std::min(steps, kMostStepsShown));
  print(with_headings(rowset, std::array{"Step", "Object", "Reason"}), Format::Table);
  if (steps > kMostStepsShown) say(ck::format("There are {} more, which --format csv lists.", steps - kMostStepsShown));
}

void show(Client& client, const PolicyOptions& options) {
  const engine::Rowset rowset = client.operate("showPolicies", options.arguments());
  if (client.format() != Format::Table) return print(table_of(rowset), client.format());
  if (rowset.rows.empty()) return say("There is no policy, and nothing is frozen.");
  print(with_headings(rowset, std::array{"Object", "Setting", "Effect"}), Format::Table);
}

/// For the operations whose answer is what they did.
Command::Action reporting(const char* operation, const char* done, const std::shared_ptr<PolicyOptions>& options) {
  return [=](Client& client) {
    const engine::Rowset rowset = client.operate(operation, options->arguments());
    if (client.format() != Format::Table) return print(table_of(rowset), client.format());
    for (const engine::Rowset::Row& row : rowset.rows)
      say(ck::format("{} {}: {}.", done, to_text(row[1]), to_text(row[2])));
    if (rowset.rows.empty()) say("Nothing had to change.");
  };
}

}  // namespace

void add_policy(const Command& program) {
  const auto options = std::make_shared<PolicyOptions>();
  const Command group = program.group("policy", "Have refreshes manage partitions, and find changes in large sources");
  const auto command = [&](const char* name, const char* description, const Command::Action& action) {
    const Command added = group.command(name, description, action);
    added.add_database(options->database);
    return added;
  };
  const char* table = "A table, or CUBE/GROUP";

  const Command setter = command("set", "Set the whole policy of a table, and list what the next refresh does about it",
                                 [options](Client& client) { set(client, *options); });
  setter.add("OBJECT", table, options->object).required();
  for (std::size_t s = 0; s < kSettings.size(); ++s)
    setter.add(kSettings[s].option, kSettings[s].description, options->settings[s]).shown_as(kSettings[s].word);
  setter.add("--effective-date", "The day that counts as today in that list", options->effective_date).shown_as("DATE");
  setter.add("--plan", "Check the policy and list its steps, but do not set it", options->plan);

  command("show", "List the policies and what is frozen", [options](Client& client) {
    show(client, *options);
  }).add("OBJECT", table, options->object);
  command("remove", "Remove a table's policy, and keep its partitions",
          reporting("removePolicy", "Removed the policy of", options))
      .add("OBJECT", table, options->object)
      .required();
  const char* parts = "A dimension, CUBE/GROUP[/PARTITION] or TABLE[/PARTITION]";
  command("freeze", "Keep refreshes away from partitions or dimensions", reporting("freeze", "Froze", options))
      .add("OBJECT", parts, options->objects)
      .required();
  command("thaw", "Undo a freeze", reporting("thaw", "Thawed", options))
      .add("OBJECT", parts, options->objects)
      .required();
}

}  // namespace ck::cli
