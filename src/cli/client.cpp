#include "cli/client.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/text.h"
#include "cli/terminal.h"
#include "engine/data_folder.h"
#include "engine/unplaced.h"
#include "http/client.h"

namespace ck::cli {
namespace {

bool brings_database(const xml::Element& command) {
  if (command.name == "Batch" || command.name == "Parallel")
    return std::ranges::any_of(command.children, brings_database);
  const xml::Element* definition = command.child("ObjectDefinition");
  return command.name == "Synchronize" || (definition != nullptr && definition->child("Database") != nullptr);
}

/// A first user counts too.
bool holds_new_database(const json::Value& value) {
  const auto is = [&](std::string_view name) { return equals_ignoring_case(value.name, name); };
  if (is("synchronize") || is("addUser")) return true;
  if (!is("create") && !is("createOrReplace")) return std::ranges::any_of(value.children, holds_new_database);
  return value.kind == json::Value::Kind::Object && value.find("database") != nullptr;
}

/// One that has only something to restore or attach is a data folder too.
bool is_data_folder(const std::string& folder) {
  return std::ranges::any_of(
      std::array{engine::kLockFile, engine::kDatabasesFolder, engine::kBackupsFolder, engine::kDetachedFolder},
      // Any other failure is for the engine to explain.
      [&](const char* part) { return ::access((folder + part).c_str(), F_OK) == 0 || errno != ENOENT; });
}

}  // namespace

bool Client::may_create_database(const engine::Request& request) {
  if (const auto* command = std::get_if<engine::Command>(&request.body)) return brings_database(command->element);
  const auto* statement = std::get_if<engine::Statement>(&request.body);
  if (statement == nullptr) return std::holds_alternative<engine::Deploy>(request.body);
  if (!statement->is_command()) return false;
  try {
    return json::is_json(statement->text) ? holds_new_database(json::parse(statement->text))
                                          : brings_database(xml::parse(statement->text));
  } catch (const Error&) {
    return false;
  }
}

engine::Connection& Client::connection(bool may_create_folder) {
  if (!connection_ && remote()) connection_ = http::connect(target_.server, target_.credentials);
  if (!connection_) {
    if (!may_create_folder && !may_create_folder_ && !is_data_folder(target_.folder)) {
      fail(ErrorKind::NotFound, "There is no data folder at '{}'. Name one with --data, or deploy a model first.",
           target_.folder);
    }
    connection_ = http::connect_to_folder({.folder = target_.folder,
                                           .background_listener = tell_if_warning,
                                           .allowed_hosts = target_.allowed_hosts,
                                           .connect = http::connect_to_peer});
  }
  return *connection_;
}

engine::Response Client::subscribe(const engine::Request& request, engine::RowSink& sink) {
  return connection(false).subscribe(request, {Cancellation(&interruption())}, sink);
}

engine::Response Client::send(const engine::Request& request, bool may_create_folder) {
  engine::Connection& open = connection(may_create_folder);
  engine::Response response;
  {
    Progress progress;
    const Job job{Cancellation(&interruption()), [&](const Event& event) { progress.hear(event); }};
    response = open.execute(request, job);
  }
  for (const std::string& warning : response.warnings()) tell("Warning: " + warning);
  return response;
}

void Client::plan(engine::Request request) {
  request.properties.set("ImpactAnalysis", "true");
  const engine::Response response = send(request);
  const engine::Rowset& impacts = response.rowset();
  // The commands of engine/operations.h may answer a plan in a form of their own.
  const auto has = [&](std::string_view name) {
    return std::ranges::contains(impacts.columns, name, &engine::Rowset::Column::name);
  };
  if (has("SCRIPT")) return print_script(impacts);
  if (!has("Impact")) {
    print(table_of(impacts), format_);
    return report("Nothing was changed.");
  }
  // Most of what a deployment changes has no state to show.
  const bool states = format_ != Format::Table || !std::holds_alternative<engine::Deploy>(request.body);
  Table steps;
  if (states) steps.columns.push_back({{"Impact"}});
  steps.columns.push_back({{"Description"}});
  for (std::size_t row = 0; row < impacts.rows.size(); ++row) {
    std::vector<Value>& step = steps.rows.emplace_back();
    for (const Table::Column& column : steps.columns) step.push_back(impacts.at(row, column.title[0]));
  }
  if (!steps.rows.empty() || format_ != Format::Table) print(steps, format_);
  report(steps.rows.empty() ? "No data would be loaded or dropped. Nothing was changed." : "Nothing was changed.");
}

engine::Rowset Client::operate(std::string name, json::Value arguments, bool is_plan) {
  json::Value command = json::object();
  command.add(std::move(name), std::move(arguments));
  engine::Request request{.body = engine::Statement{json::write(command, false)}};
  if (is_plan) request.properties.set("ImpactAnalysis", "true");
  try {
    return send(request, false).rowset();
  } catch (const Error& error) {
    throw engine::without_place(error);
  }
}

void Client::report(std::string_view line) const {
  if (format_ == Format::Table) say(line);
}

void print_script(const engine::Rowset& plan) {
  for (const engine::Rowset::Row& row : plan.rows) print(to_text(row[0]) + "\n");
  if (plan.rows.empty()) tell("There is nothing to do.");
}

}  // namespace ck::cli
