#include "cli/commands.h"
#include "cli/inventory.h"
#include "cli/terminal.h"

namespace ck::cli {

void check_sources(Client& client, const std::string& database) {
  const Inventory inventory(client, database);
  const engine::Response response = client.send(
      {.body = engine::Discover{"CUBEKILN_SOURCE_CHECKS", {{"DATABASE_NAME", {inventory.items().front().names[0]}}}}});
  const engine::Rowset& findings = response.rowset();
  Table table{{{{"Object"}}, {{"Kind"}}, {{"Result"}}, {{"Details"}}}};
  std::int64_t failures = 0;
  for (std::size_t row = 0; row < findings.rows.size(); ++row) {
    failures += findings.at(row, "RESULT") == "Failed" ? 1 : 0;
    table.rows.push_back({findings.at(row, "OBJECT_NAME"), findings.at(row, "OBJECT_TYPE"), findings.at(row, "RESULT"),
                          findings.at(row, "MESSAGE")});
  }
  print(client.format() == Format::Table ? table : table_of(findings), client.format());
  if (failures > 0) fail(ErrorKind::Source, "{} of the checks failed.", with_commas(failures));
}

}  // namespace ck::cli
