#include "engine/access/servers.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engine/database_state.h"
#include "model/tabular/json.h"
#include "model/tabular/object.h"
#include "source/database/address.h"

namespace ck::engine::access {
namespace {

class Collector {
 public:
  std::vector<std::string> collect(const Definition& definition) && {
    for (const auto& [id, url] : definition.redirections) add_location({.url = url});
    for (const xml::Element& source : definition.assl.items("DataSources")) {
      add_connection(source.child_text("ConnectionString"), source.child_text("ManagedProvider"));
    }
    if (definition.tree) add_model(tmsl::model_of(*definition.tree));
    servers_.erase("");
    return {servers_.begin(), servers_.end()};
  }

 private:
  void add_location(const source::Location& location) { servers_.insert(ascii_lower(source::server_of(location))); }

  void add_connection(std::string_view text, std::string_view provider) {
    add_location({.url = std::string(text), .properties = {.managed_provider = std::string(provider)}});
  }

  /// A server as M takes it: its name, or the settings of ODBC.
  void add_argument(std::string_view text) {
    if (text.contains('=')) return add_location({.url = format("odbc:{}", text)});
    servers_.insert(ascii_lower(text));
    add_location({.url = "Data Source=" + quote(text, '"', '"')});
  }

  void add_literal_at(std::string_view code) {
    code = trim(code);
    if (code.starts_with('"')) add_argument(code.substr(1, code.find('"', 1) - 1));
  }

  /// A server that is computed is not found, and so needs `--allow-host`.
  void add_code(std::string_view code) {
    add_literal_at(code);  // A parameter.
    for (const std::string_view call : {".Database(", ".Databases(", "Odbc.DataSource(", "Odbc.Query("}) {
      for (std::size_t at = 0; (at = code.find(call, at)) != std::string_view::npos;) {
        add_literal_at(code.substr(at += call.size()));
      }
    }
  }

  void add_details(const json::Value& value) {
    const auto is = [&](std::string_view name) { return equals_ignoring_case(value.name, name); };
    if (!value.text.empty() && (is("server") || is("dsn") || is("options"))) add_argument(value.text);
    for (const json::Value& child : value.children) add_details(child);
  }

  void add_model(const tmsl::Object& model) {
    for (const tmsl::Object& source : model.children("dataSources")) {
      add_connection(source.text("connectionString"), source.text("provider"));
      const std::string_view details = source.text("connectionDetails");
      if (json::is_json(details)) add_details(json::parse_own(details));
    }
    for (const tmsl::Object& expression : model.children("expressions")) add_code(expression.text("expression"));
    for (const tmsl::Object& table : model.children("tables")) {
      if (const tmsl::Object* policy = table.child("refreshPolicy")) add_code(policy->text("sourceExpression"));
      for (const tmsl::Object& partition : table.children("partitions")) {
        if (const tmsl::Object* source = partition.child("source")) add_code(source->text("expression"));
      }
    }
  }

  std::set<std::string> servers_;
};

}  // namespace

std::vector<std::string> servers_named_in(const Definition& definition) { return Collector().collect(definition); }

std::optional<std::vector<std::string>> approved_after(const Definition* before, const Definition& after,
                                                       bool delegated) {
  if (before == nullptr) return delegated ? std::optional(std::vector<std::string>()) : std::nullopt;
  if (!before->approved_servers) return delegated ? std::optional(servers_named_in(*before)) : std::nullopt;
  std::vector<std::string> approved = *before->approved_servers;
  if (delegated) return approved;
  // What was there already may have been put there by the other.
  const std::vector<std::string> old = servers_named_in(*before);
  for (const std::string& server : servers_named_in(after)) {
    if (!std::ranges::binary_search(old, server) && !std::ranges::contains(approved, server))
      approved.push_back(server);
  }
  return approved;
}

}  // namespace ck::engine::access
