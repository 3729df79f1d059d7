#include "engine/query.h"

#include <utility>

#include "base/lexer.h"
#include "base/text.h"
#include "dax/query.h"
#include "engine/dmv/dmv.h"
#include "engine/rowsets/discover.h"
#include "engine/views.h"
#include "mdx/query.h"

namespace ck::engine {
namespace {

/// One that the caller may not read does not exist.
std::size_t find_cube(const DatabaseState& state, std::string_view name, const access::Rights& rights) {
  const model::Database& database = state.model();
  if (database.tabular) {
    fail(ErrorKind::Unsupported, "MDX is not supported yet on a tabular database, which '{}' is. Query it with DAX.",
         database.label.name);
  }
  std::vector<std::string> names;
  for (std::size_t index = 0; index < database.cubes.size(); ++index) {
    const model::Cube& cube = database.cubes[index];
    if (!rights.may_read(state, index)) continue;
    if (database.schema.collation.equal(cube.label.name, name)) return index;
    names.push_back(quote(cube.label.name, '[', ']'));
  }
  fail(ErrorKind::NotFound, "The database '{}' has no cube [{:.200}]. Its cubes are: {}.", database.label.name, name,
       names.empty() ? "none" : join(names, ", "));
}

/// Deals with a statement that is not an MDX query. False if it is meant to be one.
bool handle_other_statement(std::string_view text, const ServerView& server) {
  TokenStream tokens(text, "MDX");
  for (const std::string_view word : {"INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE"}) {
    if (!tokens.at(word) || (word == "UPDATE" && tokens.at("CUBE", 1))) continue;
    fail(ErrorKind::Invalid,
         "SQL {} cannot change the data of a cube or table. Change the rows in the data source, then send Process or "
         "refresh.",
         word);
  }
  // Excel sends this to see new data, which here every query does anyway.
  if (tokens.accept("REFRESH")) {
    tokens.expect("CUBE");
    if (tokens.at_end()) tokens.expected("the name of a cube");
    find_cube(*server.current(), tokens.next().text, server.rights);
    tokens.accept(";");
    if (!tokens.at_end()) tokens.expected("the end of the statement");
  }
  return tokens.at_end();
}

/// `Flat` has `rows`, and `columns` of a name and a type.
template <typename Flat>
Rowset to_rowset(Flat flat) {
  Rowset rowset{.rows = std::move(flat.rows)};
  for (auto& [name, type] : flat.columns) rowset.columns.push_back({std::move(name), rowsets::column_type(type)});
  return rowset;
}

model::MissingMembers missing_members(std::string_view mode) {
  if (equals_ignoring_case(mode, "Ignore")) return model::MissingMembers::Ignore;
  return equals_ignoring_case(mode, "Error") ? model::MissingMembers::Error : model::MissingMembers::Default;
}

mdx::SecuredCellValue secured_cell_value(const Properties& properties) {
  const std::int64_t number = read_number(properties.get("SecuredCellValue"), "SecuredCellValue");
  if (number < 0 || number > std::to_underlying(mdx::SecuredCellValue::Secured))
    fail(ErrorKind::Invalid, "SecuredCellValue is {}, but it must be from 0 to 5.", number);
  return static_cast<mdx::SecuredCellValue>(number);
}

std::vector<Result> run_dax(const Statement& statement, const ServerView& server) {
  const auto database = server.current();
  if (!database->model().tabular) {
    fail(ErrorKind::Unsupported,
         "DAX is not supported yet on a multidimensional database, which '{}' is. Query it with MDX.",
         database->model().label.name);
  }
  const VisibleModel visible = visible_model(server, *database);
  const auto rows = visible_rows(server, *database);
  const dax::Caller caller{server.rights.user(), std::string(server.properties.get("CustomData")),
                           locale_of(server.properties), rows.get()};
  std::vector<Result> results;
  for (dax::Answer& answer :
       visible.program->query(statement.text, statement.parameters, caller, *database->table_scanner(), server.job)) {
    results.push_back({.rowset = to_rowset(std::move(answer))});
  }
  check(!results.empty(), "a DAX query has an answer");
  return results;
}

/// For text that is not MDX: whether it was sent to a tabular database, and does not begin as MDX does.
bool is_meant_as_dax(std::string_view text, const ServerView& server) {
  try {
    if (!server.current()->model().tabular) return false;
    const TokenStream tokens(text, "DAX");
    return !tokens.at("SELECT") && !tokens.at("WITH");
  } catch (const Error&) {
    return false;  // The first error says more.
  }
}

Result run_other(const Statement& statement, const ServerView& server) {
  std::optional<mdx::Query> query;
  try {
    query.emplace(statement.text);
  } catch (const Error&) {
    // Looking only now keeps a second reading of the text off the path of every good query.
    if (dmv::is_meant(statement.text)) return {.rowset = dmv::run(statement, server)};
    if (handle_other_statement(statement.text, server)) return {};
    if (is_meant_as_dax(statement.text, server)) {
      fail(ErrorKind::Syntax,
           "A DAX query begins with EVALUATE or DEFINE. Write EVALUATE before a table, and EVALUATE {{ ... }} around a "
           "single value.");
    }
    throw;
  }
  const Properties& properties = server.properties;
  const auto database = server.current();
  const mdx::QueryOptions options{.parameters = {statement.parameters.begin(), statement.parameters.end()},
                                  .missing_members = missing_members(properties.get("MdxMissingMemberMode")),
                                  .locale = locale_of(properties),
                                  .user_name = server.rights.user(),
                                  .custom_data = std::string(properties.get("CustomData")),
                                  .tells_causes = server.rights.viewer(*database).tells_causes,
                                  .secured_cells = secured_cell_value(properties)};
  const auto cube = visible_cube(server, *database, find_cube(*database, query->cube(), server.rights));
  if (equals_ignoring_case(properties.get("Format"), "Tabular")) {
    return {.rowset = to_rowset(mdx::execute_flat(*cube, *query, options, server.job))};
  }
  return {.cellset = std::make_shared<const mdx::CellSet>(mdx::execute(*cube, *query, options, server.job))};
}

}  // namespace

std::vector<Result> run_query(const Statement& statement, const ServerView& server) {
  if (dax::is_query(statement.text)) return run_dax(statement, server);
  std::vector<Result> results;
  results.push_back(run_other(statement, server));
  return results;
}

}  // namespace ck::engine
