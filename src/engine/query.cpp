#include "engine/query.h"

#include <utility>

#include "base/lexer.h"
#include "base/text.h"
#include "dax/cube/query.h"
#include "engine/compatibility.h"
#include "engine/cube_names.h"
#include "engine/dmv/dmv.h"
#include "engine/live/reading.h"
#include "engine/mining/queries.h"
#include "engine/rowsets/discover.h"
#include "engine/rowsets/info.h"
#include "engine/session_cubes.h"
#include "engine/views.h"
#include "mdx/drillthrough.h"
#include "mdx/outside_cells.h"
#include "mdx/session.h"
#include "store/version.h"

namespace ck::engine {
namespace {

/// Deals with a statement that is not an MDX query. False if it is meant to be one.
bool handle_other_statement(std::string_view text, const ServerView& server) {
  TokenStream tokens(text, "MDX");
  const bool is_transaction = tokens.at("BEGIN") || tokens.at("COMMIT") || tokens.at("ROLLBACK");
  if (is_transaction || (tokens.at("UPDATE") && tokens.at("CUBE", 1))) {
    fail(ErrorKind::Unsupported,
         "Writeback is not supported, so neither is the MDX statement {} {}. Change the rows in the data source, then "
         "process.",
         ascii_upper(tokens.peek().text), is_transaction ? "TRANSACTION" : "CUBE");
  }
  for (const std::string_view word : {"INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE"}) {
    if (!tokens.at(word)) continue;
    fail(ErrorKind::Invalid,
         "SQL {} cannot change the data of a cube or table. Change the rows in the data source, then send Process or "
         "refresh.",
         word);
  }
  if (mdx::SessionStatement::is_meant(text)) {
    read_live(server, [&](const ServerView& view) { server.session_cubes->run(view, text); });
    return true;
  }
  // Excel sends this to see what was processed since, which here every query does anyway.
  if (tokens.accept("REFRESH")) {
    tokens.expect("CUBE");
    if (tokens.at_end()) tokens.expected("the name of a cube");
    find_cube(server, *server.current(), tokens.next().text);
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

template <typename Enum>
Enum choice(const Properties& properties, std::string_view name, Enum last) {
  return static_cast<Enum>(numbered_choice(properties, name, std::to_underlying(last)));
}

/// What `work` gives on the databases as queries read them.
template <typename Work>
auto live(const ServerView& server, Work work) {
  std::optional<decltype(work(server))> result;
  read_live(server, [&](const ServerView& view) { result.emplace(work(view)); });
  return *std::move(result);
}

std::vector<dax::Answer> ask_model(const Statement& statement, const ServerView& server, const DatabaseState& database,
                                   const dax::Caller& asker) {
  const VisibleModel visible = visible_model(server, database);
  const auto rows = visible_rows(server, database);
  dax::Caller caller = asker;
  caller.rows = rows.get();
  return visible.program->query(statement.text, statement.parameters, caller, *database.table_scanner(), server.job);
}

std::vector<dax::Answer> ask_cube(const Statement& statement, const ServerView& server, const DatabaseState& database,
                                  const dax::Caller& caller) {
  const NamedCube named = find_cube(server, database, "");
  if (named.own) fail(ErrorKind::Unsupported, "DAX cannot query a session cube. Query it with MDX.");
  mdx::QueryOptions options = mdx_options(server, database, nullptr);
  options.perspective = named.perspective.get();
  const auto cube = visible_cube(server, database, named);
  const auto cells = mdx::outside_cells(*cube, options, server.job);
  return dax::query_cube(statement.text, statement.parameters, caller, *cube_tables(server, database, cube), *cells,
                         server.job);
}

std::vector<Result> run_dax(const Statement& statement, const ServerView& server) {
  const rowsets::Info info(server);
  const dax::Caller caller{server.rights.user(), std::string(server.properties.get("CustomData")),
                           locale_of(server.properties), nullptr, &info};
  std::vector<Result> results;
  const auto ask = [&](const ServerView& view) {
    const auto database = view.current();
    return (database->model().tabular ? ask_model : ask_cube)(statement, view, *database, caller);
  };
  for (dax::Answer& answer : live(server, ask)) results.push_back({.rowset = to_rowset(std::move(answer))});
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

Rowset run_drillthrough(const mdx::Drillthrough& drillthrough, const Statement& statement, const ServerView& server) {
  const auto database = server.current();
  const NamedCube named = find_cube(server, *database, drillthrough.select.cube());
  // In a tabular model, whoever may read a table may read its rows.
  const auto rights =
      database->model().tabular ? server.rights : server.rights.for_drillthrough(*database, named.index);
  if (!rights) {
    fail(ErrorKind::Denied,
         "DRILLTHROUGH needs the permission Drillthrough (ReadSourceData) on the cube '{}', which the user '{}' lacks.",
         drillthrough.select.cube(), server.rights.user());
  }
  ServerView narrowed = server;
  narrowed.rights = *rights;
  mdx::QueryOptions options = mdx_options(server, *database, &statement);
  options.perspective = named.perspective.get();
  return to_rowset(mdx::execute(*visible_cube(narrowed, *database, named), drillthrough, options, server.job));
}

Result run_mdx(const mdx::Query& query, const Statement& statement, const ServerView& server) {
  const auto database = server.current();
  const NamedCube named = find_cube(server, *database, query.cube());
  mdx::QueryOptions options = mdx_options(server, *database, &statement);
  options.perspective = named.perspective.get();
  const auto cube = visible_cube(server, *database, named);
  if (equals_ignoring_case(server.properties.get("Format"), "Tabular")) {
    return {.rowset = to_rowset(mdx::execute_flat(*cube, query, options, server.job))};
  }
  auto cells = std::make_shared<mdx::CellSet>(mdx::execute(*cube, query, options, server.job));
  cells->data_updated_at = database->snapshot().version()->committed_at;
  cells->schema_updated_at = database->definition()->updated_at;
  return {.cellset = std::move(cells)};
}

Result run_other(const Statement& statement, const ServerView& server) {
  std::optional<mdx::Query> query;
  try {
    query.emplace(statement.text);
  } catch (const Error&) {
    // Looking only now keeps a second reading of the text off the path of every good query.
    if (std::optional<Rowset> rows = run_mining_query(statement, server)) return {.rowset = std::move(rows)};
    if (dmv::is_meant(statement.text)) return {.rowset = dmv::run(statement, server)};
    if (const auto drillthrough = mdx::Drillthrough::parse(statement.text))
      return {.rowset =
                  live(server, std::bind_front(run_drillthrough, std::cref(*drillthrough), std::cref(statement)))};
    if (handle_other_statement(statement.text, server)) return {};
    if (is_meant_as_dax(statement.text, server)) {
      fail(ErrorKind::Syntax,
           "A DAX query begins with EVALUATE or DEFINE. Write EVALUATE before a table, and EVALUATE {{ ... }} around a "
           "single value.");
    }
    throw;
  }
  return live(server, std::bind_front(run_mdx, std::cref(*query), std::cref(statement)));
}

}  // namespace

mdx::QueryOptions mdx_options(const ServerView& server, const DatabaseState& database, const Statement* statement) {
  const Properties& properties = server.properties;
  mdx::QueryOptions options{.missing_members = missing_members(properties.get("MdxMissingMemberMode")),
                            .locale = locale_of(properties),
                            .user_name = server.rights.user(),
                            .custom_data = std::string(properties.get("CustomData")),
                            .tells_causes = server.rights.viewer(database).tells_causes,
                            .secured_cells = choice(properties, "SecuredCellValue", mdx::SecuredCellValue::Secured),
                            .hides_placeholders = hides_placeholders(properties),
                            .subqueries = choice(properties, "DbpropMsmdSubqueries", mdx::Subqueries::WithAncestors),
                            .find_cube = [&server, &database](std::string_view name) {
                              return visible_cube(server, database, find_cube(server, database, name));
                            }};
  if (statement != nullptr) options.parameters.assign(statement->parameters.begin(), statement->parameters.end());
  return options;
}

std::vector<Result> run_query(const Statement& statement, const ServerView& server) {
  if (dax::is_query(statement.text)) return run_dax(statement, server);
  std::vector<Result> results;
  results.push_back(run_other(statement, server));
  return results;
}

}  // namespace ck::engine
