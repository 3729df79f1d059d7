// The rowsets of databases, cubes and measure groups. They read only the model, so they are quick: Excel asks for the
// cubes between any two queries.

#include <algorithm>

#include "base/text.h"
#include "engine/rowsets/cubes.h"
#include "engine/rowsets/models.h"
#include "engine/rowsets/status.h"
#include "mdx/perspective.h"
#include "model/perspective.h"
#include "model/tabular/presentation.h"
#include "store/store.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;

constexpr Field kCatalogColumns[] = {
    {"CATALOG_NAME"},
    {"DESCRIPTION"},
    {"ROLES"},
    {"DATE_MODIFIED", Type::DateTime},
    {"COMPATIBILITY_LEVEL", Int},
    {"TYPE", Int},
    {"VERSION", Long},
    {"DATABASE_ID"},
    {"DATE_QUERIED", Type::DateTime},
    {"CURRENTLY_USED", Boolean},
    {"POPULARITY", Double},
    {"WEIGHTEDPOPULARITY", Double},
    {"CLIENTCACHEREFRESHPOLICY", UnsignedInt},
};
constexpr Restriction kCatalogRestrictions[] = {{"CATALOG_NAME"}};

void list_catalogs(Answer& answer) {
  for (const auto& database : answer.server().databases) {
    const model::Database& model = database->model();
    const store::Version& version = *database->snapshot().version();
    const access::Rights& rights = answer.server().rights;
    const std::string roles =
        rights.has(access::Need::Administer, *database) ? "*" : join(rights.role_names(*database), ",");
    answer.add({{"CATALOG_NAME", model.label.name},
                {"DESCRIPTION", texts(answer, model.label).description},
                {"ROLES", roles},
                {"DATE_MODIFIED", version.committed_at},
                {"COMPATIBILITY_LEVEL", model.compatibility_level},
                {"TYPE", 0},
                {"VERSION", version.number},
                {"DATABASE_ID", model.id}});
  }
}

constexpr Field kTableColumns[] = {
    {"TABLE_CATALOG"},
    {"TABLE_SCHEMA"},
    {"TABLE_NAME"},
    {"TABLE_TYPE"},
    {"TABLE_GUID", Uuid},
    {"DESCRIPTION"},
    {"TABLE_PROPID", UnsignedInt},
    {"DATE_CREATED", Type::DateTime},
    {"DATE_MODIFIED", Type::DateTime},
    {"TABLE_OLAP_TYPE"},
};
constexpr Restriction kTableRestrictions[] = {
    {"TABLE_CATALOG"}, {"TABLE_SCHEMA"}, {"TABLE_NAME"}, {"TABLE_TYPE"}, {"TABLE_OLAP_TYPE"}};

void list_tables(Answer& answer) {
  const auto add = [&](const DatabaseState& database, const model::Label& label, bool is_dimension) {
    answer.add({{"TABLE_NAME", is_dimension ? "$" + label.name : label.name},
                {"TABLE_TYPE", is_dimension ? "TABLE" : "SYSTEM TABLE"},
                {"DESCRIPTION", texts(answer, label).description},
                {"DATE_CREATED", database.definition()->created_at},
                {"DATE_MODIFIED", database.definition()->updated_at},
                {"TABLE_OLAP_TYPE", is_dimension ? "CUBE_DIMENSION" : "MEASURE_GROUP"}});
  };
  const auto visit_cube = [&](const DatabaseState& database, std::size_t index) {
    const model::Cube& cube = database.model().cubes[index];
    for (const model::CubeDimension& dimension : cube.dimensions) {
      if (mdx::lists_dimension(answer.perspective(), dimension.role)) add(database, dimension.label, true);
    }
    for (const model::MeasureGroup& group : cube.measure_groups) {
      if (mdx::lists_group(answer.perspective(), group.fact)) add(database, group.label, false);
    }
  };
  const auto visit_model = [&](const DatabaseState& database) {
    const std::vector<model::Label> tables = table_labels(answer, database);
    for (const bool is_dimension : {true, false}) {
      for (const model::Label& table : tables) add(database, table, is_dimension);
    }
  };
  for_each_cube(answer, visit_cube, "TABLE_CATALOG", "TABLE_SCHEMA");
  for_each_model(answer, visit_model, "TABLE_CATALOG", "TABLE_SCHEMA");

  const auto databases = databases_in_view(answer, "TABLE_CATALOG");
  for (const Schema* schema : schemas()) {
    answer.add({{"TABLE_CATALOG", databases.size() == 1 ? Value(databases[0]->model().label.name) : Value()},
                {"TABLE_SCHEMA", "$SYSTEM"},
                {"TABLE_NAME", schema->name},
                {"TABLE_TYPE", "SCHEMA"},
                {"TABLE_GUID", schema->guid},
                {"DESCRIPTION", schema->description},
                {"TABLE_OLAP_TYPE", "SCHEMA"}});
  }
}

constexpr Field kCubeColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"CUBE_TYPE"},
    {"CUBE_GUID", Uuid},
    {"CREATED_ON", Type::DateTime},
    {"LAST_SCHEMA_UPDATE", Type::DateTime},
    {"SCHEMA_UPDATED_BY"},
    {"LAST_DATA_UPDATE", Type::DateTime},
    {"DATA_UPDATED_BY"},
    {"DESCRIPTION"},
    {"IS_DRILLTHROUGH_ENABLED", Boolean},
    {"IS_LINKABLE", Boolean},
    {"IS_WRITE_ENABLED", Boolean},
    {"IS_SQL_ENABLED", Boolean},
    {"CUBE_CAPTION"},
    {"BASE_CUBE_NAME"},
    {"CUBE_SOURCE", UnsignedShort},
    {"PREFERRED_QUERY_PATTERNS", UnsignedShort},
};
constexpr Restriction kCubeRestrictions[] = {
    {"CATALOG_NAME"}, {"SCHEMA_NAME"}, {"CUBE_NAME"}, kCubeSource, {"BASE_CUBE_NAME"}};

void list_cubes(Answer& answer) {
  constexpr int kCube = 1;
  constexpr int kDimension = 2;
  const auto add = [&](const DatabaseState& database, const model::Label& label, int source,
                       std::optional<ck::DateTime> updated, bool drills = false, std::string_view base = "") {
    const model::Translation shown = texts(answer, label);
    answer.add({{"CUBE_NAME", label.name},
                {"CUBE_TYPE", source == kCube ? "CUBE" : "DIMENSION"},
                {"CREATED_ON", database.definition()->created_at},
                {"LAST_SCHEMA_UPDATE", database.definition()->updated_at},
                {"LAST_DATA_UPDATE", optional_time(updated)},
                {"DESCRIPTION", shown.description},
                {"IS_DRILLTHROUGH_ENABLED", drills},
                {"IS_LINKABLE", false},
                {"IS_WRITE_ENABLED", false},
                {"IS_SQL_ENABLED", false},
                {"CUBE_CAPTION", shown.caption},
                {"BASE_CUBE_NAME", optional_text(base)},
                {"CUBE_SOURCE", source},
                {"PREFERRED_QUERY_PATTERNS", 0}});
  };
  for_each_cube(answer, [&](const DatabaseState& database, std::size_t index) {
    const model::Cube& cube = database.model().cubes[index];
    const bool is_whole = answer.perspective() == nullptr;
    add(database, is_whole ? cube.label : answer.perspective()->label, kCube,
        last_data_update(database.snapshot(), cube),
        answer.server().rights.for_drillthrough(database, index).has_value(),
        is_whole ? std::string_view() : cube.label.name);
  });
  for_each_model(answer, [&](const DatabaseState& database) {
    // Excel asks between any two queries, so the tree is not made for this.
    const auto& tree = database.definition()->tree;
    const std::string& name = database.model().tabular->name;
    const bool is_whole = answer.perspective() == nullptr;
    const model::Label label = !is_whole ? answer.perspective()->label
                               : tree    ? tabular::Labels::of_model(*tree)
                                         : model::Label{name};
    add(database, label, kCube, tables_of(database).refreshed_at(), true, is_whole ? std::string_view() : name);
  });
  if (!answer.allows(kCubeSource.name, kDimension)) return;
  for (const auto& database : databases_in_view(answer, "CATALOG_NAME")) {
    // They would name the dimensions of cubes, and the tables, that a role hides.
    if (!answer.server().rights.has(access::Need::Administer, *database)) continue;
    answer.share({{"CATALOG_NAME", database->model().label.name}}, Collation());
    for (std::size_t i = 0; const star::Dimension& dimension : database->model().schema.dimensions) {
      const auto report = database->snapshot().report(star::DimensionId(i++));
      if (report) add(*database, {"$" + dimension.name}, kDimension, report->processed_at);
    }
    if (!database->model().tabular) continue;
    for (std::size_t i = 0; const tabular::Table& table : database->model().tabular->tables) {
      add(*database, {"$" + table.name}, kDimension, tables_of(*database).refreshed_at(tabular::TableId(i++)));
    }
  }
}

constexpr Field kGroupColumns[] = {
    {"CATALOG_NAME"},         {"SCHEMA_NAME"}, {"CUBE_NAME"},
    {"MEASUREGROUP_NAME"},    {"DESCRIPTION"}, {"IS_WRITE_ENABLED", Boolean},
    {"MEASUREGROUP_CAPTION"},
};
constexpr Restriction kGroupRestrictions[] = {{"CATALOG_NAME"}, {"SCHEMA_NAME"}, {"CUBE_NAME"}, {"MEASUREGROUP_NAME"}};

void list_groups(Answer& answer) {
  const auto add = [&](const model::Label& label) {
    answer.add({{"MEASUREGROUP_NAME", label.name},
                {"DESCRIPTION", texts(answer, label).description},
                {"IS_WRITE_ENABLED", false},
                {"MEASUREGROUP_CAPTION", texts(answer, label).caption}});
  };
  for_each_cube(answer, [&](const DatabaseState& database, std::size_t index) {
    for (const model::MeasureGroup& group : database.model().cubes[index].measure_groups) {
      if (mdx::lists_group(answer.perspective(), group.fact)) add(group.label);
    }
  });
  for_each_model(answer,
                 [&](const DatabaseState& database) { std::ranges::for_each(table_labels(answer, database), add); });
}

constexpr std::string_view kPathFields[] = {"MeasureGroupDimension"};
constexpr Field kLinkColumns[] = {
    {"CATALOG_NAME"},
    {"SCHEMA_NAME"},
    {"CUBE_NAME"},
    {"MEASUREGROUP_NAME"},
    {"MEASUREGROUP_CARDINALITY"},
    {"DIMENSION_UNIQUE_NAME"},
    {"DIMENSION_CARDINALITY"},
    {"DIMENSION_IS_VISIBLE", Boolean},
    {"DIMENSION_IS_FACT_DIMENSION", Boolean},
    {"DIMENSION_PATH", List, kPathFields},
    {"DIMENSION_GRANULARITY"},
};
constexpr Restriction kLinkRestrictions[] = {
    {"CATALOG_NAME"},      {"SCHEMA_NAME"},           {"CUBE_NAME"},
    {"MEASUREGROUP_NAME"}, {"DIMENSION_UNIQUE_NAME"}, visibility("DIMENSION_VISIBILITY", "DIMENSION_IS_VISIBLE"),
};

/// From a reference dimension to the one that the facts name.
std::vector<Rowset::Row> reference_path(const star::Schema& schema, const star::Fact& fact, const star::Link* link) {
  std::vector<Rowset::Row> path = {{schema.roles[link->role].name}};
  while (link->kind == star::Link::Kind::Reference) {
    link = fact.link(link->via.role);
    path.push_back({schema.roles[link->role].name});
  }
  return path;
}

/// A table is a measure group, whose dimensions are the tables that filter it.
void add_model_links(Answer& answer, const tabular::Model& model) {
  const tabular::Graph graph(model);
  const std::vector<bool> listed = listed_tables(answer, model);
  for (std::size_t g = 0; g < model.tables.size(); ++g) {
    if (!listed[g] || !answer.allows("MEASUREGROUP_NAME", model.tables[g].name)) continue;
    const std::vector<tabular::TableId> expansion = graph.expansion(tabular::TableId(g));
    for (std::size_t d = 0; d < model.tables.size(); ++d) {
      if (!listed[d]) continue;
      const bool direct = std::ranges::contains(expansion, tabular::TableId(d));
      if (!direct && !graph.filters(tabular::TableId(d), tabular::TableId(g))) continue;
      answer.add({{"MEASUREGROUP_NAME", model.tables[g].name},
                  {"MEASUREGROUP_CARDINALITY", direct ? "ONE" : "MANY"},
                  {"DIMENSION_UNIQUE_NAME", quote(model.tables[d].name, '[', ']')},
                  {"DIMENSION_CARDINALITY", d == g ? "ONE" : "MANY"},
                  {"DIMENSION_IS_VISIBLE", !model.tables[d].is_hidden},
                  {"DIMENSION_IS_FACT_DIMENSION", d == g}});
    }
  }
}

void list_links(Answer& answer) {
  for_each_model(answer,
                 [&](const DatabaseState& database) { add_model_links(answer, *shown_model(answer, database)); });
  for_each_cube(answer, [&](const DatabaseState& database, std::size_t index) {
    const star::Schema& schema = database.model().schema;
    const model::Cube& cube = database.model().cubes[index];
    for (const model::MeasureGroup& group : cube.measure_groups) {
      if (!mdx::lists_group(answer.perspective(), group.fact)) continue;
      const star::Fact& fact = schema.facts[group.fact];
      for (const model::CubeDimension& dimension : cube.dimensions) {
        const star::Link* link = fact.link(dimension.role);
        if (link == nullptr || !mdx::lists_dimension(answer.perspective(), dimension.role)) continue;
        const bool bridged = link->kind == star::Link::Kind::Bridge;
        const bool reference = link->kind == star::Link::Kind::Reference;
        const star::AttributeId granularity = bridged ? schema.dimension_of(link->role).key : link->granularity;
        const std::string name = quote(dimension.label.name, '[', ']');
        answer.add(
            {{"MEASUREGROUP_NAME", group.label.name},
             {"MEASUREGROUP_CARDINALITY", bridged ? "MANY" : "ONE"},
             {"DIMENSION_UNIQUE_NAME", name},
             {"DIMENSION_CARDINALITY", "MANY"},
             {"DIMENSION_IS_VISIBLE", is_visible(dimension)},
             {"DIMENSION_IS_FACT_DIMENSION", std::ranges::contains(group.fact_dimensions, link->role)},
             {"DIMENSION_PATH", reference ? answer.list(reference_path(schema, fact, link)) : Value()},
             {"DIMENSION_GRANULARITY", name + "." + quote(dimension.attributes[granularity].label.name, '[', ']')}});
      }
    }
  });
}

}  // namespace

const Schema kCatalogs{"DBSCHEMA_CATALOGS",  "C8B52211-5CF3-11CE-ADE5-00AA0044773D",
                       "The databases.",     kCatalogColumns,
                       kCatalogRestrictions, list_catalogs};
const Schema kTables{"DBSCHEMA_TABLES",
                     "C8B52229-5CF3-11CE-ADE5-00AA0044773D",
                     "The dimensions and measure groups of cubes, as tables, and the views of $System.",
                     kTableColumns,
                     kTableRestrictions,
                     list_tables};
const Schema kCubes{"MDSCHEMA_CUBES",
                    "C8B522D8-5CF3-11CE-ADE5-00AA0044773D",
                    "The cubes, perspectives and dimensions that have data, and tabular models.",
                    kCubeColumns,
                    kCubeRestrictions,
                    list_cubes};
const Schema kMeasureGroups{"MDSCHEMA_MEASUREGROUPS", "E1625EBF-FA96-42FD-BEA6-DB90ADAFD96B",
                            "The measure groups.",    kGroupColumns,
                            kGroupRestrictions,       list_groups};
const Schema kMeasureGroupDimensions{"MDSCHEMA_MEASUREGROUP_DIMENSIONS",
                                     "A07CCD33-8148-11D0-87BB-00C04FC33942",
                                     "How each measure group reaches its dimensions.",
                                     kLinkColumns,
                                     kLinkRestrictions,
                                     list_links};

}  // namespace ck::engine::rowsets
