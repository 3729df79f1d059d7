#include "cli/commands.h"

#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "cli/inventory.h"
#include "cli/terminal.h"
#include "mdx/cell_set.h"
#include "model/cube/load.h"
#include "model/tabular/bim.h"
#include "model/tabular/load.h"
#include "source/source.h"
#include "xmla/request.h"

namespace ck::cli {
namespace {

std::string text_to_run(const ExecOptions& options) {
  if (options.text) return *options.text;
  if (options.file == "-") return read_input();
  // Management Studio may save any script as UTF-16. XML says so itself, and its reader must see that.
  std::string text = tmsl::read_text_file(options.file);
  return trim(text).starts_with('<') ? read_file(options.file) : text;
}

/// Returns the database's name.
std::string load_model(const DeployOptions& options, engine::Deploy& deployment) {
  if (!tmsl::is_tabular_path(options.model)) {
    deployment.database = assl::load(options.model);
    if (!options.database.empty()) assl::rename(deployment.database, options.database);
    return std::string(assl::name_of(deployment.database));
  }
  tmsl::Object database = tmsl::load(options.model);
  if (!options.database.empty()) tmsl::rename(database, options.database);
  deployment.bim = json::write(tmsl::to_json(database), false);
  return std::string(database.name());
}

void print_result(const engine::Result& result, Format format) {
  if (result.cellset) print(pivot_of(*result.cellset, format), format);
  if (!result.rowset) return;
  const engine::Rowset& rowset = *result.rowset;
  if (format == Format::Table && rowset.columns.size() == 1 && rowset.columns[0].type == engine::Rowset::Type::Xml) {
    for (const engine::Rowset::Row& row : rowset.rows) print(to_text(row[0]) + "\n");
  } else {
    print(table_of(rowset), format);
  }
}

/// What keeps a processed object from being up to date with its definition.
std::string arrears(const Inventory& inventory, const Inventory::Item& item) {
  std::vector<std::string> notes;
  const auto count = [&](std::string_view column) {
    const Value& value = inventory.at(item, column);
    return value.is_null() ? 0 : value.integer();
  };
  if (const std::int64_t rebound = count("REBOUND")) {
    const bool itself = item.is_dimension() || item.path.kind() == assl::Kind::Partition ||
                        item.path.kind() == assl::Kind::MiningStructure;
    notes.push_back(itself ? "rebound" : with_commas(rebound) + " rebound");
  }
  if (const std::int64_t missing = count("MISSING_AGGREGATIONS")) {
    notes.push_back(ck::format("{} aggregation{} missing", with_commas(missing), missing == 1 ? "" : "s"));
  }
  if (count("MISSING_INDEXES") > 0) notes.emplace_back("indexes missing");
  return join(notes, ", ");
}

Table status_table(const Inventory& inventory) {
  Table table{{{{"Object"}},
               {{"Kind"}},
               {{"State"}},
               {{"Rows"}, true},
               {{"Size"}, true},
               {{"Processed (UTC)"}},
               {{"Discarded"}, true},
               {{"Unknown"}, true},
               {{"Duplicates"}, true},
               {{"Notes"}}}};
  for (const Inventory::Item& item : inventory.items()) {
    const auto number = [&](std::string_view column, std::string (*show)(std::int64_t)) {
      const Value& value = inventory.at(item, column);
      return value.is_null() ? Value() : Value(show(value.integer()));
    };
    std::string time = to_text(inventory.at(item, "LAST_PROCESSED")).substr(0, 19);
    std::ranges::replace(time, 'T', ' ');
    table.rows.push_back({std::string(2 * (item.names.size() - 1), ' ') + item.names.back(), word_for(item),
                          inventory.at(item, "STATE"), number("ROWS", with_commas), number("BYTES", size_text), time,
                          number("DISCARDED_ROWS", with_commas), number("UNKNOWN_ROWS", with_commas),
                          number("DUPLICATE_KEYS", with_commas), arrears(inventory, item)});
  }
  return table;
}

}  // namespace

void deploy(Client& client, const DeployOptions& options) {
  const Stopwatch stopwatch;
  engine::Deploy deployment{.sources = options.sources, .allow_data_loss = options.allow_data_loss};
  const std::string name = load_model(options, deployment);
  for (auto& [key, url] : deployment.sources) {
    std::string path = source::local_path(url);
    if (path.empty()) continue;
    if (!client.remote() && ::access(path.c_str(), F_OK) != 0) {
      tell(ck::format("Warning: The source '{}' does not exist, so processing will fail until it does.", path));
    }
    url = std::move(path);
  }
  engine::Request request{.body = std::move(deployment)};
  if (options.plan) return client.plan(std::move(request));
  client.send(request).checked();
  client.report(ck::format("Deployed database '{}' in {}.", name, stopwatch.elapsed()));
  if (client.format() != Format::Table) status(client, name);
}

void exec(Client& client, const ExecOptions& options) {
  engine::Request request = xmla::request_from_text(text_to_run(options));
  if (!options.database.empty()) request.properties.set("Catalog", options.database);
  if (client.format() != Format::Table && std::holds_alternative<engine::Statement>(request.body)) {
    request.properties.set("Format", "Tabular");
  }
  if (options.plan) {
    const auto* statement = std::get_if<engine::Statement>(&request.body);
    if (statement != nullptr ? !statement->is_command() : !std::holds_alternative<engine::Command>(request.body)) {
      fail(ErrorKind::Invalid, "--plan is for commands such as Process, Alter or refresh. A query changes nothing.");
    }
    return client.plan(std::move(request));
  }
  const Stopwatch stopwatch;
  const engine::Response response = client.send(request);
  std::vector<std::string> errors;
  bool answered = false;
  for (const engine::Result& result : response.results) {
    if (answered && result.rowset && client.format() != Format::Json) print("\n");
    print_result(result, client.format());
    answered |= result.rowset || result.cellset;
    if (result.error) errors.emplace_back(result.error->what());
    if (result.cellset && !result.cellset->errors.empty()) {
      errors.push_back(ck::format("{} of the cells failed. The first: {}", result.cellset->errors.size(),
                                  result.cellset->errors.begin()->second));
    }
  }
  if (!errors.empty()) fail(ErrorKind::Invalid, "{}", join(errors, "\nError: "));
  if (!answered) client.report(ck::format("Done in {}.", stopwatch.elapsed()));
}

void status(Client& client, const std::string& database) {
  const Inventory inventory(client, database);
  if (client.format() != Format::Table) {
    print(inventory.table(inventory.items()), client.format());
  } else if (inventory.items().empty()) {
    say("No database is deployed.");
  } else {
    print(status_table(inventory), Format::Table);
  }
  for (const Inventory::Item& item : inventory.items()) {
    if (const Value& error = inventory.at(item, "ERROR"); !error.is_null()) tell("Warning: " + to_text(error));
  }
}

}  // namespace ck::cli
