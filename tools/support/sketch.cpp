#include "support/sketch.h"

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "engine/request.h"
#include "support/assl.h"
#include "support/commands.h"
#include "support/duck.h"

namespace ck::tools {
namespace assl {
namespace {

void set_path(xml::Element& parent, std::span<const std::string> path, const std::string& text) {
  if (path.empty()) {
    parent.text = text;
  } else if (xml::Element* keys = parent.child("KeyColumns"); keys != nullptr && path[0] == "KeyColumn") {
    for (xml::Element& key : keys->children) set_path(key, path.subspan(1), text);
  } else {
    if (parent.child(path[0]) == nullptr) parent.children.push_back(element(path[0]));
    set_path(*parent.child(path[0]), path.subspan(1), text);
  }
}

}  // namespace

xml::Element element(std::string_view name, std::string_view text) {
  return {.space = std::string(engine::kCommandSpace), .name = std::string(name), .text = std::string(text)};
}

xml::Element element(std::string_view name, std::vector<xml::Element> children) {
  xml::Element result = element(name);
  result.children = std::move(children);
  return result;
}

xml::Element typed(std::string_view type, xml::Element element) {
  element.attributes.push_back({std::string(xml::kSchemaInstance), "xsi", "type", std::string(type)});
  return element;
}

xml::Element object(std::string_view kind, std::string_view id, std::vector<xml::Element> children) {
  children.insert(children.begin(), {element("ID", id), element("Name", id)});
  return element(kind, std::move(children));
}

std::string with_namespaces(std::string_view text) {
  std::string whole(trim(text));
  if (!whole.substr(0, whole.find('>')).contains("xmlns")) {
    whole.insert(std::min(whole.find_first_of(" \n/>"), whole.size()),
                 format(R"( xmlns="{}" xmlns:xsi="{}")", engine::kCommandSpace, xml::kSchemaInstance));
  }
  return whole;
}

xml::Element parse(std::string_view text) { return xml::parse(with_namespaces(text)); }

std::string source_id(const Statement& root) {
  const auto sources = root.all("source");
  return sources.empty() || sources[0]->words.empty() ? "Source" : sources[0]->name();
}

void set(xml::Element& parent, std::string_view path, const std::string& text) {
  set_path(parent, split(path, '.'), text);
}

xml::Element finished(const Statement& statement, xml::Element element) {
  std::erase_if(element.children,
                [](const xml::Element& child) { return child.children.empty() && child.text.empty(); });
  for (const Word& setting : statement.settings) {
    if (setting.name[0] < 'a') set(element, setting.name, setting.value);
  }
  for (const Statement* child : statement.all("xml")) element.children.push_back(parse(child->text));
  return element;
}

}  // namespace assl

namespace {

constexpr Rule kGrammar[] = {
    {"*", "xml"},
    {"", "database source table query relation dimension cube role"},
    {"role", "allow deny default cells"},
    {"table", "calculation key="},
    {"query", "key="},
    {"dimension", "attribute relate hierarchy"},
    {"attribute", "name= value="},
    {"hierarchy", "level"},
    {"cube", "dimension group script"},
    {"group", "measure link fact reference many mined partition aggregation"},
    {"link", "at="},
    {"reference", "via= at="},
    {"many", "via="},
    {"mined", "via="},
};

}  // namespace

void Sketch::merge(std::string_view text) { merge_sketch(text, kGrammar, root_); }

std::string Sketch::database_id() const {
  const Statement& database = root_.single("database");
  return database.words.empty() ? "Test" : database.name();
}

std::string Sketch::database_name() const {
  const std::string name = root_.single("database").option("Name");
  return name.empty() ? database_id() : name;
}

std::string Sketch::source_id() const { return assl::source_id(root_); }

std::string Sketch::first_cube_name() const {
  if (root_.all("cube").empty()) root_.refuse("there is no cube");
  const Statement& cube = root_.single("cube");
  return cube.option("Name").empty() ? cube.name() : cube.option("Name");
}

xml::Element Sketch::assl() const {
  using namespace assl;
  xml::Element source = object("DataSource", source_id());
  set(source, "ConnectionString", "Provider=SQLNCLI11.1;Data Source=source.invalid;Initial Catalog=Warehouse");
  xml::Element database = object("Database", database_id());
  const auto list = [&](std::string_view name) -> auto& {
    return database.children.emplace_back(element(name)).children;
  };
  list("DataSources").push_back(typed("RelationalDataSource", finished(root_.single("source"), source)));
  list("DataSourceViews").push_back(view(root_));
  auto& dimensions = list("Dimensions");
  for (const Statement* statement : root_.all("dimension")) dimensions.push_back(dimension(root_, *statement));
  auto& cubes = list("Cubes");
  for (const Statement* statement : root_.all("cube")) cubes.push_back(cube(root_, *statement));
  add_roles(root_, database);
  return finished(root_.single("database"), std::move(database));
}

void Sketch::add_roles_to(xml::Element& database) const { assl::add_roles(root_, database); }

xml::Element Sketch::view_with_query(const std::string& dimension, const std::string& sql) const {
  Statement root = root_;
  const std::string& table = root_.find("dimension", dimension).word(1);
  for (Statement& statement : root.children) {
    if ((statement.keyword != "table" && statement.keyword != "query") || statement.name() != table) continue;
    statement.keyword = "query";
    statement.text = sql;
  }
  return assl::view(root);
}

std::string declare_tables(Duck& duck) {
  const Rows tables = duck.query(R"(
    SELECT table_name, string_agg('"' || replace(column_name, '"', '""') || ':' || CASE
        WHEN data_type = 'BOOLEAN' THEN 'bool'  WHEN data_type = 'UTINYINT' THEN 'byte'
        WHEN data_type = 'SMALLINT' THEN 'short'  WHEN data_type = 'INTEGER' THEN 'int'
        WHEN data_type LIKE '%INT%' THEN 'long'  WHEN data_type LIKE 'DECIMAL%' THEN 'decimal'
        WHEN data_type IN ('FLOAT', 'DOUBLE') THEN lower(data_type)  WHEN data_type = 'BLOB' THEN 'binary'
        WHEN data_type = 'DATE' OR data_type LIKE 'TIMESTAMP%' THEN 'date'  ELSE 'text' END || '"',
      ' ' ORDER BY column_index)
    FROM duckdb_columns() WHERE NOT internal AND database_name = current_database() GROUP BY 1 ORDER BY 1)");
  std::string text;
  for (const auto& table : tables) text += format("table {} {}\n", quote(table[0].text(), '"', '"'), table[1].text());
  return text;
}

xml::Element process_command(const std::string& database, std::string_view words) {
  return assl::parse(CommandWriter{.database = database}.process(words));
}

}  // namespace ck::tools
