#include "cli/export.h"

#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "model/tabular/bim.h"
#include "model/tabular/tmdl.h"

namespace ck::cli {
namespace {

namespace fs = std::filesystem;

void write_new(const fs::path& path, std::string_view text) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  write_private_file(path, text);
}

engine::Rowset definition_named(Client& client, const std::string& name) {
  const engine::Discover discover{"CUBEKILN_DEFINITION", {{"DATABASE_NAME", {name}}}};
  return client.send({.body = discover}).rowset();
}

}  // namespace

std::string definition_of(Client& client, const Inventory::Item& item) {
  return to_text(definition_named(client, item.names.front()).at(0, "DEFINITION"));
}

void export_database(Client& client, const std::string& database, const std::string& path) {
  // The inventory needs the right to process, which one who may read the definition can lack.
  const auto item = [&] { return Inventory(client, database).items().front(); };
  engine::Rowset found = definition_named(client, database);
  if (found.rows.empty()) found = definition_named(client, item().names.front());
  const std::string name = to_text(found.at(0, "DATABASE_NAME"));
  const std::string text = to_text(found.at(0, "DEFINITION"));
  const bool takes_tmsl = to_text(found.at(0, "LANGUAGE")) == "TMSL";
  if (path == "-") return print(text + "\n");

  const std::string extension = ascii_lower(fs::path(path).extension().string());
  const bool is_json = extension == ".bim" || extension == ".json";
  const bool is_xml = extension == ".asdatabase" || extension == ".xmla" || extension == ".xml";
  if (takes_tmsl ? is_xml || extension == ".tmdl" : !is_xml && !(extension == ".bim" && item().is_tabular)) {
    fail(ErrorKind::Invalid, "The database '{}' is written as {}, which '{}' does not name.", name,
         takes_tmsl ? "a .bim file or a folder of TMDL" : "an .asdatabase file", path);
  }
  const bool is_folder = !is_json && !is_xml;
  // Files that were left from another model would become a part of this one.
  if (fs::exists(path) && !(is_folder && fs::is_directory(path) && fs::is_empty(path))) {
    fail(ErrorKind::Invalid, "'{}' exists. Remove it, or name a new file or an empty folder.", path);
  }
  if (is_folder) {
    for (const tmsl::TmdlFile& file : tmsl::write_tmdl(tmsl::read_object(json::parse(text), tmsl::Type::Database)))
      write_new(fs::path(path) / file.path, file.text);
  } else {
    write_new(path, text + "\n");
  }
  client.report(ck::format("Wrote database '{}' to {}.", name, path));
}

}  // namespace ck::cli
