// `cubekiln diff`

#include <memory>

#include "cli/arguments.h"
#include "cli/findings.h"

namespace ck::cli {
namespace {

struct DiffOptions {
  std::string database;
  std::optional<std::int64_t> from;
  std::optional<std::int64_t> to;
};

void diff(Client& client, const DiffOptions& options) {
  json::Value arguments = texts({{"database", options.database}});
  if (options.from) arguments.add("from", json::number(*options.from));
  if (options.to) arguments.add("to", json::number(*options.to));
  const engine::Rowset differences = client.operate("diff", std::move(arguments));
  if (differences.rows.empty()) {
    client.report(ck::format("No total differs between {} and {}.",
                             options.from ? ck::format("version {}", *options.from) : "the previous version",
                             options.to ? ck::format("version {}", *options.to) : "the current one"));
  } else {
    client.report(ck::format("From version {} to version {}:", to_text(differences.at(0, "FROM_VERSION")),
                             to_text(differences.at(0, "TO_VERSION"))));
  }
  print_findings(client, differences,
                 {{"CHANGE", "Change"},
                  {"OBJECT", "Object"},
                  {"PARTITION", "Partition"},
                  {"TOTAL", "Total"},
                  {"BEFORE", "Before"},
                  {"AFTER", "After"},
                  {"DIFFERENCE", "Difference"},
                  {"DETAIL", "Detail"}});
}

}  // namespace

void add_diff(const Command& program) {
  const auto options = std::make_shared<DiffOptions>();
  const Command command = program.command("diff", "Show which totals changed between two versions, and where",
                                          [options](Client& client) { diff(client, *options); });
  command.add_database(options->database);
  command.add("FROM", "A version that `cubekiln history` lists; by default the previous one", options->from);
  command.add("TO", "By default the current one", options->to);
}

}  // namespace ck::cli
