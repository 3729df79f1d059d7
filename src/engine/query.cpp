#include "engine/query.h"

#include "base/lexer.h"
#include "base/locale.h"
#include "base/text.h"
#include "engine/dmv/dmv.h"
#include "engine/rowsets/discover.h"
#include "mdx/query.h"

namespace ck::engine {
namespace {

std::size_t find_cube(const model::Database& database, std::string_view name) {
  std::vector<std::string> names;
  for (const model::Cube& cube : database.cubes) {
    if (database.schema.collation.equal(cube.label.name, name)) return names.size();
    names.push_back(quote(cube.label.name, '[', ']'));
  }
  fail(ErrorKind::NotFound, "The database '{}' has no cube [{:.200}]. Its cubes are: {}.", database.label.name, name,
       names.empty() ? "none" : join(names, ", "));
}

/// Deals with a statement that is not an MDX query. False if it is meant to be one.
bool handle_other_statement(std::string_view text, const ServerView& server) {
  const auto refuse = [](std::string_view language) {
    fail(ErrorKind::Unsupported, "{} is not supported. The server takes MDX, DMV queries and XML commands.", language);
  };
  if (trim(text).starts_with('{') && trim(trim(text).substr(1)).starts_with('"')) refuse("TMSL");
  TokenStream tokens(text, "MDX");
  if (tokens.at("{") && tokens.peek(1).kind == Token::Kind::Double) refuse("TMSL");
  if (tokens.at("EVALUATE") || tokens.at("DEFINE")) refuse("DAX");
  for (const std::string_view word : {"INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE"}) {
    if (!tokens.at(word) || (word == "UPDATE" && tokens.at("CUBE", 1))) continue;
    fail(ErrorKind::Invalid,
         "SQL {} cannot change the data of a cube. Change the rows in the data source, then send Process.", word);
  }
  // Excel sends this to see new data, which here every query does anyway.
  if (tokens.accept("REFRESH")) {
    tokens.expect("CUBE");
    if (tokens.at_end()) tokens.expected("the name of a cube");
    find_cube(server.current()->model(), tokens.next().text);
    tokens.accept(";");
    if (!tokens.at_end()) tokens.expected("the end of the statement");
  }
  return tokens.at_end();
}

Rowset to_rowset(mdx::FlatResult flat) {
  Rowset rowset{.rows = std::move(flat.rows)};
  for (auto& [name, type] : flat.columns) rowset.columns.push_back({std::move(name), rowsets::column_type(type)});
  return rowset;
}

model::MissingMembers missing_members(std::string_view mode) {
  if (equals_ignoring_case(mode, "Ignore")) return model::MissingMembers::Ignore;
  return equals_ignoring_case(mode, "Error") ? model::MissingMembers::Error : model::MissingMembers::Default;
}

}  // namespace

Result run_query(const Statement& statement, const ServerView& server) {
  std::optional<mdx::Query> query;
  try {
    query.emplace(statement.text);
  } catch (const Error&) {
    // Looking only now keeps a second reading of the text off the path of every good query.
    if (dmv::is_meant(statement.text)) return {.rowset = dmv::run(statement, server)};
    if (handle_other_statement(statement.text, server)) return {};
    throw;
  }
  const Properties& properties = server.properties;
  const mdx::QueryOptions options{
      .parameters = {statement.parameters.begin(), statement.parameters.end()},
      .missing_members = missing_members(properties.get("MdxMissingMemberMode")),
      .locale = static_cast<int>(
          read_number(properties.get("LocaleIdentifier"), "LocaleIdentifier", Locale::kEnglishUnitedStates)),
      .user_name = server.caller.user};
  const auto database = server.current();
  const auto cube = database->cube(find_cube(database->model(), query->cube()), server.job);
  if (equals_ignoring_case(properties.get("Format"), "Tabular")) {
    return {.rowset = to_rowset(mdx::execute_flat(*cube, *query, options, server.job))};
  }
  return {.cellset = std::make_shared<const mdx::CellSet>(mdx::execute(*cube, *query, options, server.job))};
}

}  // namespace ck::engine
