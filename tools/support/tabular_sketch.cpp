#include "support/tabular_sketch.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace ck::tools {
namespace {

using Json = nlohmann::ordered_json;

constexpr Rule kGrammar[] = {
    {"*", "annotation json"},         {"", "database model source structured expression table group relationship role"},
    {"role", "filter hide"},          {"table", "column measure partition hierarchy aggregation columns= date="},
    {"group", "item column measure"}, {"column", "from="},
    {"aggregation", "sum="},
};
constexpr Rule kSourceGrammar[] = {{"", "table"}};

constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
    {"bool", "boolean"},  {"byte", "int64"},   {"short", "int64"},   {"int", "int64"},
    {"long", "int64"},    {"float", "double"}, {"double", "double"}, {"decimal", "decimal"},
    {"date", "dateTime"}, {"text", "string"},  {"binary", "binary"},
};

const std::string& source_table(const Statement& table) { return table.words.back(); }

std::string source_column(const Statement& column) {
  return column.option("from").empty() ? column.name() : column.option("from");
}

/// The source table's columns, each with its type for a value.
std::vector<Word> declared_columns(const Statement& source, const Statement& table) {
  std::vector<Word> columns;
  for (const Statement& declared : source.children) {
    if (!equals_ignoring_case(declared.name(), source_table(table))) continue;
    for (const std::string& word : std::span(declared.words).subspan(1))
      columns.push_back({word.substr(0, word.rfind(':')), word.substr(word.rfind(':') + 1)});
  }
  return columns;
}

/// Gives a new table its columns: first those of the source, in their order, and then the rest.
void add_columns(Statement& table, const std::vector<Word>& declared) {
  std::vector<std::string> names;
  for (const Word& column : declared) names.push_back(column.name);
  if (std::ranges::contains(table.settings, "columns", &Word::name)) names = split(table.option("columns"), ',');
  std::erase(names, "");
  auto next = table.children.begin();
  for (const std::string& name : names) {
    const auto own = std::ranges::find_if(next, table.children.end(), [&](const Statement& child) {
      return child.keyword == "column" &&
             (equals_ignoring_case(child.name(), name) || equals_ignoring_case(source_column(child), name));
    });
    if (own == table.children.end()) {
      next = table.children.insert(next, {.keyword = "column", .words = {name}});
    } else {
      std::rotate(next, own, own + 1);
    }
    ++next;
  }
}

void complete(Statement& table, const Statement& source) {
  const std::vector<Word> declared = declared_columns(source, table);
  if (table.option("completed").empty()) {
    add_columns(table, declared);
    table.settings.push_back({"completed", "true"});
  }
  for (Statement& column : table.children) {
    if (column.keyword != "column" || !column.text.empty() || !column.option("type").empty()) continue;
    const auto found = std::ranges::find_if(
        declared, [&](const Word& other) { return equals_ignoring_case(other.name, source_column(column)); });
    if (found == declared.end()) column.refuse("the source has no such column, so it needs a type");
    column.settings.push_back({"type", found->value});
  }
}

Json typed_value(const Word& setting) {
  const Json parsed = Json::parse(setting.value, nullptr, false);
  const bool is_text = setting.quoted || setting.name == "FormatString" || setting.name == "Name";
  return !is_text && (parsed.is_boolean() || parsed.is_number_integer()) ? parsed : Json(setting.value);
}

/// The object with the statement's `Name=Value` settings, annotations and `json` members.
Json finished(const Statement& statement, Json object) {
  for (const Word& setting : statement.settings) {
    if (setting.name[0] >= 'a' || (setting.value.empty() && !setting.quoted)) continue;
    Json* member = &object;
    for (const std::string& part : split(setting.name, '.'))
      member = &(*member)[ascii_lower(part.substr(0, 1)) + part.substr(1)];
    *member = typed_value(setting);
  }
  for (const Statement* annotation : statement.all("annotation"))
    object["annotations"].push_back({{"name", annotation->name()}, {"value", annotation->text}});
  for (const Statement* members : statement.all("json")) object.merge_patch(Json::parse(members->text));
  return object;
}

Json named(const Statement& statement) { return {{"name", statement.name()}}; }

Json with_expression(const Statement& statement) {
  return {{"name", statement.name()}, {"expression", statement.text}};
}

Json role(const Statement& statement) {
  Json role = {{"name", statement.name()}, {"modelPermission", "read"}};
  for (const std::string& member : std::span(statement.words).subspan(1))
    role["members"].push_back({{"memberName", member}});
  std::map<std::string, Json> tables;
  for (const Statement* filter : statement.all("filter")) tables[filter->name()]["filterExpression"] = filter->text;
  for (const Statement* hidden : statement.all("hide")) {
    const std::vector<std::string> path = split(hidden->name(), '.');
    if (path.size() == 1) {
      tables[path[0]]["metadataPermission"] = "none";
    } else {
      tables[path[0]]["columnPermissions"].push_back({{"name", path[1]}, {"metadataPermission", "none"}});
    }
  }
  for (auto& [name, permission] : tables) {
    permission["name"] = name;
    role["tablePermissions"].push_back(permission);
  }
  return finished(statement, std::move(role));
}

Json column(const Statement& table, const Statement& statement) {
  Json column = named(statement);
  if (!statement.text.empty()) {
    column.update({{"type", "calculated"}, {"expression", statement.text}});
  } else if (!table.text.empty()) {
    const std::string from = source_column(statement);
    column.update(
        {{"type", "calculatedTableColumn"}, {"sourceColumn", from.ends_with(']') ? from : quote(from, '[', ']')}});
  } else {
    column["sourceColumn"] = source_column(statement);
  }
  const std::string type = statement.option("type");
  if (const auto* known = std::ranges::find(kTypes, type, [](auto pair) { return pair.first; });
      known != std::end(kTypes)) {
    column["dataType"] = known->second;
  } else if (type.empty()) {
    column["isDataTypeInferred"] = true;
  } else {
    statement.refuse(ck::format("there is no type '{}'", type));
  }
  if (table.option("date") == statement.name()) column["isKey"] = true;
  return finished(statement, std::move(column));
}

Json partition(const Statement& table, const Statement& statement, const std::string& provider) {
  const std::string kind = statement.words.size() > 1 ? statement.word(1) : "query";
  std::string text = statement.text;
  Json source{{"type", kind}};
  if (!table.text.empty()) {
    source = {{"type", "calculated"}, {"expression", table.text}};
  } else if (kind == "m") {
    if (text.empty()) {
      text = ck::format(R"(Sql.Database("source.invalid", "Warehouse"){{[Schema = "dbo", Item = {}]}}[Data])",
                        quote(source_table(table), '"', '"'));
    }
    source["expression"] = text;
  } else {
    if (kind != "query") statement.refuse("a partition is 'query' or 'm'");
    if (text.empty()) text = "SELECT * FROM " + quote(source_table(table), '[', ']');
    source.update({{"query", text}, {"dataSource", provider}});
  }
  return finished(statement, {{"name", statement.name()}, {"source", source}});
}

Json hierarchy(const Statement& statement) {
  Json hierarchy = named(statement);
  for (std::size_t i = 1; i < statement.words.size(); ++i)
    hierarchy["levels"].push_back({{"name", statement.word(i)}, {"ordinal", i - 1}, {"column", statement.word(i)}});
  return finished(statement, std::move(hierarchy));
}

/// The parts of `TABLE.COLUMN`. A column alone is of `table`.
std::pair<std::string, std::string> column_path(const std::string& word, const std::string& table = "") {
  const std::size_t dot = word.find('.');
  return {dot == std::string::npos ? table : word.substr(0, dot), word.substr(dot + 1)};
}

Json aggregation(const Statement& table, const Statement& statement) {
  Json aggregation{{"name", statement.name()}, {"groupBy", Json::array()}};
  for (const std::string& word : std::span(statement.words).subspan(1)) {
    const auto [owner, column] = column_path(word, table.name());
    aggregation["groupBy"].push_back(quote(owner, '\'', '\'') + quote(column, '[', ']'));
  }
  if (!statement.option("sum").empty()) aggregation["sum"] = split(statement.option("sum"), ',');
  return aggregation;
}

void add_members(const Statement& statement, Json& table) {
  for (const Statement* child : statement.all("column")) table["columns"].push_back(column(statement, *child));
  for (const Statement* child : statement.all("measure"))
    table["measures"].push_back(finished(*child, with_expression(*child)));
}

Json table(const Statement& statement, const std::string& provider) {
  Json table = named(statement), aggregations;
  if (!statement.option("date").empty()) table["dataCategory"] = "Time";
  add_members(statement, table);
  for (const Statement* child : statement.all("partition"))
    table["partitions"].push_back(partition(statement, *child, provider));
  if (!table.contains("partitions"))
    table["partitions"].push_back(partition(statement, {.words = {statement.name()}}, provider));
  for (const Statement* child : statement.all("hierarchy")) table["hierarchies"].push_back(hierarchy(*child));
  for (const Statement* child : statement.all("aggregation")) aggregations.push_back(aggregation(statement, *child));
  if (!aggregations.empty())
    table["annotations"].push_back({{"name", "Cubekiln.Aggregations"}, {"value", aggregations.dump()}});
  return finished(statement, std::move(table));
}

Json calculation_group(const Statement& statement) {
  Json group = Json::object(), table = named(statement);
  for (int ordinal = 0; const Statement* item : statement.all("item")) {
    Json json = with_expression(*item);
    json["ordinal"] = ordinal++;
    group["calculationItems"].push_back(finished(*item, std::move(json)));
  }
  table["calculationGroup"] = finished(statement, std::move(group));
  table["columns"].push_back({{"name", statement.words.size() > 1 ? statement.word(1) : "Name"},
                              {"dataType", "string"},
                              {"sourceColumn", "Name"},
                              {"sortByColumn", "Ordinal"}});
  table["columns"].push_back({{"name", "Ordinal"}, {"dataType", "int64"}, {"sourceColumn", "Ordinal"}});
  add_members(statement, table);
  table["partitions"].push_back({{"name", statement.name()}, {"source", {{"type", "calculationGroup"}}}});
  return table;
}

Json relationship(const Statement& statement) {
  const auto [from_table, from_column] = column_path(statement.word(0));
  const auto [to_table, to_column] = column_path(statement.word(1));
  Json relationship{{"name", statement.word(0) + " to " + statement.word(1)},
                    {"fromTable", from_table},
                    {"fromColumn", from_column},
                    {"toTable", to_table},
                    {"toColumn", to_column}};
  for (const std::string& flag : std::span(statement.words).subspan(2)) {
    if (flag == "inactive") {
      relationship["isActive"] = false;
    } else if (flag == "many") {
      relationship["toCardinality"] = "many";
    } else if (flag == "both" || flag == "one") {
      relationship["crossFilteringBehavior"] = "bothDirections";
      if (flag == "one") relationship["fromCardinality"] = "one";
    } else {
      statement.refuse("the flags are inactive, both, many and one");
    }
  }
  return finished(statement, std::move(relationship));
}

Json structured_source(const Statement& statement) {
  Json source{{"type", "structured"}, {"name", statement.name()}};
  if (statement.option("ConnectionDetails.Protocol").empty()) {
    source["connectionDetails"] = {{"protocol", "tds"},
                                   {"address", {{"server", "source.invalid"}, {"database", "Warehouse"}}}};
  }
  return finished(statement, std::move(source));
}

std::string provider_name(const Statement& root) {
  if (!root.single("source").words.empty()) return root.single("source").name();
  const auto takes_it = [](const Statement& other) { return !other.words.empty() && other.name() == "Source"; };
  return std::ranges::any_of(root.children, takes_it) ? "Provider" : "Source";
}

}  // namespace

void TabularSketch::merge(std::string_view text, std::string_view source_tables) {
  Statement source;
  merge_sketch(source_tables, kSourceGrammar, source);
  merge_sketch(text, kGrammar, root_);
  for (Statement& statement : root_.children) {
    if (statement.keyword == "table" && statement.text.empty()) complete(statement, source);
  }
}

std::string TabularSketch::database_name() const {
  const Statement& database = root_.single("database");
  return database.words.empty() ? "Test" : database.name();
}

std::string TabularSketch::json() const {
  const std::string provider = provider_name(root_);
  Json model{{"culture", "en-US"}};
  model["dataSources"].push_back(
      finished(root_.single("source"),
               {{"name", provider},
                {"connectionString", "Provider=SQLNCLI11.1;Data Source=source.invalid;Initial Catalog=Warehouse"}}));
  for (const Statement& statement : root_.children) {
    if (statement.keyword == "structured") {
      model["dataSources"].push_back(structured_source(statement));
    } else if (statement.keyword == "expression") {
      model["expressions"].push_back(
          finished(statement, {{"name", statement.name()}, {"kind", "m"}, {"expression", statement.text}}));
    } else if (statement.keyword == "table") {
      model["tables"].push_back(table(statement, provider));
    } else if (statement.keyword == "group") {
      model["discourageImplicitMeasures"] = true;
      model["tables"].push_back(calculation_group(statement));
    } else if (statement.keyword == "relationship") {
      model["relationships"].push_back(relationship(statement));
    } else if (statement.keyword == "role") {
      model["roles"].push_back(role(statement));
    }
  }
  model = finished(root_, finished(root_.single("model"), std::move(model)));
  return finished(root_.single("database"), {{"name", database_name()}, {"compatibilityLevel", 1600}, {"model", model}})
      .dump(2);
}

std::string json_text(std::string_view text) { return Json(text).dump(); }

}  // namespace ck::tools
