// `cubekiln verify`

#include <memory>

#include "base/wording.h"
#include "cli/arguments.h"
#include "cli/findings.h"
#include "cli/terminal.h"

namespace ck::cli {
namespace {

struct VerifyOptions {
  std::string database;
  std::vector<std::string> objects;
  bool skip_coverage = false;
  std::optional<std::int64_t> max_parallel;
};

json::Value arguments_of(const VerifyOptions& options) {
  json::Value arguments = texts({{"database", options.database}});
  json::Value& objects = arguments.add("objects", json::array());
  for (const std::string& object : options.objects) objects.children.push_back(json::string(object));
  arguments.add("skipCoverage", json::boolean(options.skip_coverage));
  if (options.max_parallel) arguments.add("maxParallelism", json::number(*options.max_parallel));
  return arguments;
}

/// How many lines of each kind there are.
struct Summary {
  std::size_t reloadable = 0;
  std::size_t miscovered = 0;
  std::size_t excused = 0;
  std::size_t unchecked = 0;

  explicit Summary(const engine::Rowset& remarks) {
    for (std::size_t row = 0; row < remarks.rows.size(); ++row) {
      const Value& status = remarks.at(row, "STATUS");
      if (remarks.at(row, "FAILED") == Value(true)) {
        reloadable += status == "Stale" || status == "Unprocessed" ? 1 : 0;
        miscovered += status == "Overlap" || status == "Gap" ? 1 : 0;
      } else if (status != "OK") {
        ++(status == "Unchecked" ? unchecked : excused);
      }
    }
  }

  std::string advice() const {
    return std::string(reloadable > 0 ? " `cubekiln refresh` loads what is stale or unprocessed." : "") +
           (miscovered > 0 ? " Overlaps and gaps come from the partitions' queries." : "");
  }

  std::string reservations() const {
    return (excused > 0 ? ck::format(", but for {} that a refresh would leave", count_of(excused, "difference")) : "") +
           (unchecked > 0 ? ck::format("; {} could not be made", count_of(unchecked, "check")) : "");
  }
};

void verify(Client& client, const VerifyOptions& options) {
  const Stopwatch stopwatch;
  const engine::Rowset remarks = client.operate("verify", arguments_of(options));
  print_findings(client, remarks,
                 {{"STATUS", "Status"},
                  {"OBJECT", "Object"},
                  {"STORED_ROWS", "Stored"},
                  {"SOURCE_ROWS", "Source"},
                  {"DETAIL", "Detail"}});
  for (std::size_t row = 0; row < remarks.rows.size(); ++row) {
    const auto text = [&](std::string_view column) { return to_text(remarks.at(row, column)); };
    if (text("EXAMPLE").empty()) continue;
    const std::string place = text("STATUS") == "Gap" ? "no partition" : text("PARTITIONS");
    client.report(ck::format("A row of {} in {:.200}: {}", text("OBJECT"), place, text("EXAMPLE")));
  }
  const Summary summary(remarks);
  if (const std::size_t failed = count_failed(remarks); failed > 0) {
    fail(ErrorKind::Refused, "Database '{}' does not agree with its source: {}.{}", options.database,
         count_of(failed, "problem"), summary.advice());
  }
  client.report(ck::format("{} '{}' agrees with its source{}. Verifying took {}.",
                           options.objects.empty() ? "Database" : "That part of database", options.database,
                           summary.reservations(), stopwatch.elapsed()));
}

}  // namespace

void add_verify(const Command& program) {
  const auto options = std::make_shared<VerifyOptions>();
  const Command command = program.command("verify", "Compare counts and sums with the source; find overlaps and gaps",
                                          [options](Client& client) { verify(client, *options); });
  command.add_database(options->database);
  command.add("OBJECT", "Only these: a dimension, CUBE[/GROUP[/PARTITION]] or TABLE[/PARTITION]", options->objects);
  command.add("--skip-coverage", "Do not look for overlaps and gaps", options->skip_coverage);
  command.add("--max-parallel", "How many queries are read at once", options->max_parallel);
}

}  // namespace ck::cli
