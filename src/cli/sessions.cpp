// `cubekiln sessions` and `cubekiln cancel`

#include <algorithm>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/cube/path.h"

namespace ck::cli {

void sessions(Client& client) {
  const engine::Response response = client.send({.body = engine::Discover{"DISCOVER_SESSIONS"}});
  const engine::Rowset& rowset = response.rowset();
  if (client.format() != Format::Table) return print(table_of(rowset), client.format());
  if (rowset.rows.empty()) return say("No session is open.");

  constexpr std::size_t kCommandWidth = 70;
  Table table{{{{"SPID"}, true}, {{"User"}}, {{"Database"}}, {{"State"}}, {{"For"}, true}, {{"Last command"}}}};
  for (std::size_t row = 0; row < rowset.rows.size(); ++row) {
    const auto at = [&](std::string_view column) { return rowset.at(row, ck::format("SESSION_{}", column)); };
    const bool running = at("STATUS").integer() != 0;
    const Value milliseconds = at(running ? "LAST_COMMAND_ELAPSED_TIME_MS" : "IDLE_TIME_MS");
    table.rows.push_back(
        {at("SPID"), at("USER_NAME"), at("CURRENT_DATABASE"), running ? "running" : "idle",
         milliseconds.is_null() ? "" : duration_text(static_cast<double>(milliseconds.integer()) / 1000),
         ck::format("{:.{}}", to_text(at("LAST_COMMAND")), kCommandWidth)});
  }
  print(table, Format::Table);
}

void cancel(Client& client, const std::string& session) {
  const bool is_spid = std::ranges::all_of(session, [](char c) { return c >= '0' && c <= '9'; });
  xml::Element command{.space = std::string(assl::kSpace), .name = "Cancel"};
  assl::set_property(command, is_spid ? "SPID" : "SessionID", session);
  client.send({.body = engine::Command{std::move(command)}}).checked();
  client.report(ck::format("Cancelled session {}.", session));
}

}  // namespace ck::cli
