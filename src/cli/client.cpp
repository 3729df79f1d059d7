#include "cli/client.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/terminal.h"
#include "engine/unplaced.h"
#include "http/client.h"
#include "model/cube/edit.h"

namespace ck::cli {

bool Client::may_create_database(const engine::Request& request) {
  const auto* command = std::get_if<engine::Command>(&request.body);
  if (command != nullptr) return assl::is_edit(command->element) || command->element.name == "Batch";
  if (const auto* statement = std::get_if<engine::Statement>(&request.body)) return statement->is_command();
  return std::holds_alternative<engine::Deploy>(request.body);
}

engine::Connection& Client::connection(bool may_create_folder) {
  if (!connection_ && remote()) connection_ = http::connect(target_.server, target_.credentials);
  if (!connection_) {
    if (!may_create_folder && !may_create_folder_ && ::access(target_.folder.c_str(), F_OK) != 0) {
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

}  // namespace ck::cli
