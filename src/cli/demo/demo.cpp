#include <unistd.h>

#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/demo/warehouse.h"
#include "cli/inventory.h"
#include "cli/serve.h"
#include "cli/terminal.h"
#include "engine/engine.h"

namespace ck::cli {
namespace {

namespace fs = std::filesystem;

constexpr unsigned char kModel[] = {
#embed "Demo.asdatabase"
};
constexpr unsigned char kTabularModel[] = {
#embed "Tabular.bim"
};
constexpr const char* kDatabase = "Demo";
constexpr const char* kTabularDatabase = "Tabular";
constexpr const char* kQuery =
    "SELECT [Date].[Year].[Year] * {[Measures].[Sales], [Measures].[Margin]} ON COLUMNS,\n"
    "       DrilldownLevel([Product].[Category].[All]) ON ROWS\n"
    "FROM [Retail]";
constexpr const char* kLateQuery =
    "SELECT [Date].[Year].[Year] ON COLUMNS, [Store].[Country].Members ON ROWS FROM [Retail] WHERE [Measures].[Sales]";
constexpr const char* kDaxQuery =
    "EVALUATE SUMMARIZECOLUMNS('Date'[Year], \"Revenue\", ROUND([Revenue], 0), \"Growth\", FORMAT([Growth], "
    "\"0.0%\"))\n"
    "ORDER BY 'Date'[Year]";

/// A database of the demo's name is the demo's own only if its model file is there too.
void refuse_others_database(std::string_view name, const fs::path& folder, const fs::path& model) {
  if (fs::exists(model)) return;
  Client client({.folder = folder}, Format::Table);
  const Inventory inventory(client, "");
  for (const Inventory::Item& item : inventory.items()) {
    if (equals_ignoring_case(item.names[0], name) || equals_ignoring_case(item.path.steps[0].id, name)) {
      fail(ErrorKind::Invalid, "'{}' already has a database named '{}'. Run the demo in another folder, with --data.",
           folder.string(), name);
    }
  }
}

/// Files that exist are left as they are, so the reader may change them and run the demo again. The late ones go, to
/// arrive once more.
void write_sample(const std::vector<CsvFile>& files, const fs::path& warehouse, const fs::path& model) {
  fs::create_directories(warehouse);
  if (!fs::exists(model)) write_private_file(model, std::string(std::begin(kModel), std::end(kModel)));
  bool wrote = false;
  for (const CsvFile& file : files) {
    const fs::path path = warehouse / file.name;
    if (file.late) fs::remove(path);
    if (file.late || fs::exists(path)) continue;
    fs::create_directories(path.parent_path());
    write_private_file(path, file.text);
    wrote = true;
  }
  say(ck::format("{} retail warehouse in {}.", wrote ? "Generated a" : "Using the", warehouse.string()));
}

/// Runs the program's own commands on one data folder, and shows each as it would be typed.
class Shell {
 public:
  explicit Shell(fs::path folder) : folder_(std::move(folder)) {}

  void run(std::vector<std::string> words) const {
    say(ck::format("\n$ cubekiln {}", join(words, " ")));
    words.insert(words.end(), {"--data", folder_});
    run_command(words);
  }

  void ask(const char* query, const char* database) const {
    say(ck::format("\n{}\n", query));
    Client client({.folder = folder_}, Format::Table);
    const Stopwatch stopwatch;
    exec(client, {.text = query, .database = database});
    say(ck::format("\nAnswered in {}.", stopwatch.elapsed()));
  }

  /// On a later run the source is whatever the reader has made of it, however little.
  void load(const char* database, const fs::path& model, const fs::path& warehouse, bool is_first_run) const {
    run({"deploy", model, "--source", warehouse});
    std::vector<std::string> refresh{"refresh", database};
    if (!is_first_run) refresh.emplace_back("--allow-data-loss");
    run(std::move(refresh));
  }

 private:
  fs::path folder_;
};

void build_and_query(const fs::path& folder) {
  const fs::path model = folder / "demo" / "Demo.asdatabase";
  const fs::path tabular_model = folder / "demo" / "Tabular.bim";
  const fs::path warehouse = folder / "demo" / "warehouse";
  // The engine makes the data folder, with the rights that it needs, unless a server already has it.
  engine::Engine::try_open({.folder = folder}).reset();
  refuse_others_database(kDatabase, folder, model);
  refuse_others_database(kTabularDatabase, folder, tabular_model);
  const bool is_first_run = !fs::exists(model);
  const std::vector<CsvFile> files = retail_warehouse();
  write_sample(files, warehouse, model);

  const Shell shell(folder);
  shell.load(kDatabase, model, warehouse, is_first_run);
  shell.ask(kQuery, kDatabase);

  say("\nOvernight the source changes: a store opens in Austria, the last day's sales arrive, and an order of 2022 is "
      "returned.\nNobody tells the server.");
  for (const CsvFile& file : files) {
    if (file.late) write_private_file(warehouse / file.name, file.text);
  }
  shell.run({"refresh", kDatabase, "--plan"});
  shell.run({"refresh", kDatabase});
  shell.run({"verify", kDatabase});
  shell.ask(kLateQuery, kDatabase);

  say("\nThe same rows as a tabular model, in DAX:");
  if (!fs::exists(tabular_model))
    write_private_file(tabular_model, std::string(std::begin(kTabularModel), std::end(kTabularModel)));
  shell.load(kTabularDatabase, tabular_model, warehouse, is_first_run);
  shell.ask(kDaxQuery, kTabularDatabase);
}

}  // namespace

void demo(const ServeOptions& options) {
  build_and_query(options.folder);
  if (!engine::Engine::try_open({.folder = options.folder})) {
    say("The server that is running on this data folder now has the databases too.");
  } else if (::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0) {
    serve(options);
  } else {
    say(ck::format("To serve them over XMLA, run: {} serve --data '{}'", program_invocation_name, options.folder));
  }
}

}  // namespace ck::cli
