#include "engine/rowsets/models.h"

#include <algorithm>

#include "base/text.h"
#include "engine/rowsets/cubes.h"
#include "engine/views.h"
#include "mdx/perspective.h"
#include "model/perspective.h"
#include "model/tabular/from_assl.h"
#include "model/tabular/presentation.h"

namespace ck::engine::rowsets {

tmsl::Object tree_of(const DatabaseState& database) {
  const Definition& definition = *database.definition();
  return definition.tree ? *definition.tree : tmsl::from_assl(definition.assl);
}

void for_each_model(Answer& answer, const std::function<void(const DatabaseState&)>& visit,
                    std::string_view catalog_column, std::string_view cube_column) {
  if (!answer.allows(kCubeSource.name, 1)) return;
  for (const auto& database : databases_in_view(answer, catalog_column)) {
    if (!database->model().tabular) continue;
    for_each_name(answer, *database, catalog_column, cube_column, [&] { visit(*database); });
  }
}

std::shared_ptr<const DatabaseState> chosen_model(const Answer& answer, std::string_view restriction) {
  const ServerView& server = answer.server();
  const std::string name = to_text(answer.single(restriction));
  std::shared_ptr<const DatabaseState> database;
  if (!name.empty()) {
    database = server.find(name);
    if (!database) fail(ErrorKind::NotFound, "There is no database named '{:.200}'.", name);
  } else {
    database = server.current();
    const auto first = std::ranges::find_if(server.databases, [](const auto& one) { return !!one->model().tabular; });
    if (server.properties.get("Catalog").empty() && first != server.databases.end()) database = *first;
  }
  if (!database->model().tabular) {
    fail(ErrorKind::Invalid, "{} describes tabular databases, and '{}' is multidimensional. Use DISCOVER_XML_METADATA.",
         answer.schema().name, database->model().label.name);
  }
  return database;
}

void refuse_models(const Answer& answer, std::string_view instead) {
  const auto databases = databases_in_view(answer, "CATALOG_NAME");
  std::vector<std::string> names;
  for (const auto& database : databases) {
    if (database->model().tabular) names.push_back(quote(database->model().label.name, '\'', '\''));
  }
  if (names.empty()) return;
  const std::string message = format("{} does not describe tabular databases, such as {}. Use {}.",
                                     answer.schema().name, names.front(), instead);
  if (names.size() == databases.size()) throw Error(ErrorKind::Unsupported, message);
  answer.server().job.emit({.text = message});
}

std::shared_ptr<const tabular::Model> shown_model(const Answer& answer, const DatabaseState& database) {
  return visible_model(answer.server(), database).model;
}

std::vector<bool> listed_tables(const Answer& answer, const tabular::Model& shown) {
  const model::Perspective* perspective = answer.cube.own ? nullptr : answer.perspective();
  std::vector<bool> listed;
  for (std::size_t role = 0; const tabular::Table& table : shown.tables)
    listed.push_back(!table.name.empty() && mdx::lists_dimension(perspective, star::RoleId(role++)));
  return listed;
}

bool lists_measure(const Answer& answer, const tabular::Measure& measure) {
  const model::Perspective* perspective = answer.cube.own ? nullptr : answer.perspective();
  return !measure.name.empty() &&
         (perspective == nullptr || std::ranges::contains(perspective->measures, measure.name));
}

std::vector<model::Label> table_labels(const Answer& answer, const DatabaseState& database) {
  const std::vector<bool> listed = listed_tables(answer, *shown_model(answer, database));
  const tmsl::Object tree = tree_of(database);
  const tabular::Labels all(tree);
  std::vector<model::Label> labels;
  for (std::size_t i = 0; const tmsl::Object& table : tmsl::model_of(tree).children("tables")) {
    if (listed[i++]) labels.push_back(all.of(table));
  }
  return labels;
}

std::string measure_unique_name(std::string_view name) { return "[Measures]." + quote(name, '[', ']'); }

std::uint64_t orphans(const data::Tables& tables, tabular::TableId table,
                      tabular::ColumnId tabular::Relationship::* side) {
  std::uint64_t rows = 0;
  for (std::size_t i = 0; const tabular::Relationship& relationship : tables.model().relationships) {
    const tabular::RelationshipId id(i++);
    const bool counts = tables.model().columns[relationship.*side].table == table;
    if (counts && tables.state(id) == tabular::State::Ready) rows += tables.orphans(id);
  }
  return rows;
}

Value optional_time(std::optional<DateTime> time) { return time ? Value(*time) : Value(); }

}  // namespace ck::engine::rowsets
