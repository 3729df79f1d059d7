// The `DMSCHEMA` rowsets that describe a database's mining structures and models.

#include <algorithm>
#include <array>

#include "base/text.h"
#include "data/mining.h"
#include "dmx/query.h"
#include "engine/objects.h"
#include "engine/rowsets/answer.h"
#include "mining/algorithm.h"
#include "model/roles.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using mining::Content;
using Test = Restriction::Test;

template <std::size_t... Sizes>
constexpr auto joined(const std::array<Field, Sizes>&... parts) {
  std::array<Field, (Sizes + ...)> all;
  auto next = all.begin();
  ((next = std::ranges::copy(parts, next).out), ...);
  return all;
}

constexpr auto kModelName = std::to_array<Field>({{"MODEL_CATALOG"}, {"MODEL_SCHEMA"}, {"MODEL_NAME"}});
constexpr auto kStructureName = std::to_array<Field>({{"STRUCTURE_CATALOG"}, {"STRUCTURE_SCHEMA"}, {"STRUCTURE_NAME"}});
constexpr auto kColumn = std::to_array<Field>({{"COLUMN_NAME"},
                                               {"COLUMN_GUID", Uuid},
                                               {"COLUMN_PROPID", UnsignedInt},
                                               {"ORDINAL_POSITION", UnsignedInt},
                                               {"COLUMN_HAS_DEFAULT", Boolean},
                                               {"COLUMN_DEFAULT"},
                                               {"COLUMN_FLAGS", UnsignedInt},
                                               {"IS_NULLABLE", Boolean},
                                               {"DATA_TYPE", UnsignedShort},
                                               {"TYPE_GUID", Uuid},
                                               {"CHARACTER_MAXIMUM_LENGTH", UnsignedInt},
                                               {"CHARACTER_OCTET_LENGTH", UnsignedInt},
                                               {"NUMERIC_PRECISION", UnsignedShort},
                                               {"NUMERIC_SCALE", Short},
                                               {"DATETIME_PRECISION", UnsignedInt},
                                               {"CHARACTER_SET_CATALOG"},
                                               {"CHARACTER_SET_SCHEMA"},
                                               {"CHARACTER_SET_NAME"},
                                               {"COLLATION_CATALOG"},
                                               {"COLLATION_SCHEMA"},
                                               {"COLLATION_NAME"},
                                               {"DOMAIN_CATALOG"},
                                               {"DOMAIN_SCHEMA"},
                                               {"DOMAIN_NAME"},
                                               {"DESCRIPTION"},
                                               {"DISTRIBUTION_FLAG"},
                                               {"CONTENT_TYPE"},
                                               {"MODELING_FLAG"},
                                               {"IS_RELATED_TO_KEY", Boolean},
                                               {"RELATED_ATTRIBUTE"}});

constexpr auto kModels = joined(kModelName, std::to_array<Field>({{"MODEL_TYPE"},
                                                                  {"MODEL_GUID", Uuid},
                                                                  {"DESCRIPTION"},
                                                                  {"MODEL_PROPID", UnsignedInt},
                                                                  {"DATE_CREATED", Type::DateTime},
                                                                  {"DATE_MODIFIED", Type::DateTime},
                                                                  {"SERVICE_TYPE_ID", UnsignedInt},
                                                                  {"SERVICE_NAME"},
                                                                  {"CREATION_STATEMENT"},
                                                                  {"PREDICTION_ENTITY"},
                                                                  {"IS_POPULATED", Boolean},
                                                                  {"MINING_PARAMETERS"},
                                                                  {"MINING_STRUCTURE"},
                                                                  {"LAST_PROCESSED", Type::DateTime},
                                                                  {"MSOLAP_IS_DRILLTHROUGH_ENABLED", Boolean},
                                                                  {"FILTER"},
                                                                  {"TRAINING_SET_SIZE", UnsignedLong}}));
constexpr Restriction kModelRestrictions[] = {{"MODEL_CATALOG"},   {"MODEL_SCHEMA"}, {"MODEL_NAME"},
                                              {"MODEL_TYPE"},      {"SERVICE_NAME"}, {"SERVICE_TYPE_ID", UnsignedInt},
                                              {"MINING_STRUCTURE"}};

constexpr auto kStructures = joined(kStructureName, std::to_array<Field>({{"STRUCTURE_GUID", Uuid},
                                                                          {"DESCRIPTION"},
                                                                          {"STRUCTURE_PROPID", UnsignedInt},
                                                                          {"DATE_CREATED", Type::DateTime},
                                                                          {"DATE_MODIFIED", Type::DateTime},
                                                                          {"CREATION_STATEMENT"},
                                                                          {"IS_POPULATED", Boolean},
                                                                          {"LAST_PROCESSED", Type::DateTime},
                                                                          {"HOLDOUT_MAXPERCENT", UnsignedShort},
                                                                          {"HOLDOUT_MAXCASES", UnsignedLong},
                                                                          {"HOLDOUT_SEED", UnsignedLong},
                                                                          {"HOLDOUT_ACTUAL_SIZE", UnsignedLong}}));
constexpr Restriction kStructureRestrictions[] = {{"STRUCTURE_CATALOG"}, {"STRUCTURE_SCHEMA"}, {"STRUCTURE_NAME"}};

constexpr auto kModelColumns = joined(kModelName, kColumn,
                                      std::to_array<Field>({{"IS_INPUT", Boolean},
                                                            {"IS_PREDICTABLE", Boolean},
                                                            {"CONTAINING_COLUMN"},
                                                            {"PREDICTION_SCALAR_FUNCTIONS"},
                                                            {"PREDICTION_TABLE_FUNCTIONS"},
                                                            {"IS_POPULATED", Boolean},
                                                            {"PREDICTION_SCORE", Double},
                                                            {"SOURCE_COLUMN"},
                                                            {"FILTER"}}));
constexpr Restriction kModelColumnRestrictions[] = {
    {"MODEL_CATALOG"}, {"MODEL_SCHEMA"}, {"MODEL_NAME"}, {"COLUMN_NAME"}};

constexpr auto kStructureColumns =
    joined(kStructureName, kColumn, std::to_array<Field>({{"CONTAINING_COLUMN"}, {"IS_POPULATED", Boolean}}));
constexpr Restriction kStructureColumnRestrictions[] = {
    {"STRUCTURE_CATALOG"}, {"STRUCTURE_SCHEMA"}, {"STRUCTURE_NAME"}, {"COLUMN_NAME"}};

std::span<const Field> distribution() {
  static constexpr Field kFields[] = {{"ATTRIBUTE_NAME"},      {"ATTRIBUTE_VALUE", Variant}, {"SUPPORT", Double},
                                      {"PROBABILITY", Double}, {"VARIANCE", Double},         {"VALUETYPE", Int}};
  return kFields;
}
constexpr auto kContent = joined(kModelName, std::to_array<Field>({{"ATTRIBUTE_NAME"},
                                                                   {"NODE_NAME"},
                                                                   {"NODE_UNIQUE_NAME"},
                                                                   {"NODE_TYPE", Int},
                                                                   {"NODE_GUID", Uuid},
                                                                   {"NODE_CAPTION"},
                                                                   {"CHILDREN_CARDINALITY", UnsignedInt},
                                                                   {"PARENT_UNIQUE_NAME"},
                                                                   {"NODE_DESCRIPTION"},
                                                                   {"NODE_RULE"},
                                                                   {"MARGINAL_RULE"},
                                                                   {"NODE_PROBABILITY", Double},
                                                                   {"MARGINAL_PROBABILITY", Double},
                                                                   {"NODE_DISTRIBUTION", Table, {}, distribution},
                                                                   {"NODE_SUPPORT", Double},
                                                                   {"MSOLAP_MODEL_COLUMN"},
                                                                   {"MSOLAP_NODE_SCORE", Double},
                                                                   {"MSOLAP_NODE_SHORT_CAPTION"}}));
constexpr Restriction kContentRestrictions[] = {{"MODEL_CATALOG"},  {"MODEL_SCHEMA"},
                                                {"MODEL_NAME"},     {"ATTRIBUTE_NAME"},
                                                {"NODE_NAME"},      {"NODE_UNIQUE_NAME", String, Test::Argument},
                                                {"NODE_TYPE", Int}, {"NODE_GUID"},
                                                {"NODE_CAPTION"},   {"TREE_OPERATION", UnsignedInt, Test::Argument}};

struct Visit {
  const DatabaseState& database;
  const mining::Structure& structure;
  star::MiningModelRef id;

  const mining::Model& model() const { return structure.models[id.index]; }
  const data::Mining& stored() const { return *database.snapshot().mining(); }
};

bool is_listed(const Answer& answer, const DatabaseState& database, const assl::Path& object) {
  const access::Rights& rights = answer.server().rights;
  return rights.may_use(database, object, &model::Permission::read) || rights.may_process(database, object);
}

/// Of the databases that the restriction names, or else of the current one, or else of all.
void for_all_structures(const Answer& answer, std::string_view catalog, const std::function<void(Visit)>& visit) {
  const std::string_view current = answer.given(catalog).empty() ? answer.server().properties.get("Catalog") : "";
  for (const auto& database : answer.server().databases) {
    const std::string& name = database->model().label.name;
    if (!answer.allows(catalog, name) || !(current.empty() || Collation().equal(current, name))) continue;
    for (std::size_t s = 0; const mining::Structure& structure : mining::structures_of(database->model()))
      visit({*database, structure, {s++}});
  }
}

void for_each_structure(Answer& answer, const std::function<void(const Visit&)>& visit) {
  for_all_structures(answer, "STRUCTURE_CATALOG", [&](const Visit& at) {
    const assl::Path path = at.database.definition()->objects->structure_path(at.id.structure);
    if (!answer.allows("STRUCTURE_NAME", at.structure.name) || !is_listed(answer, at.database, path)) return;
    answer.share({{"STRUCTURE_CATALOG", at.database.model().label.name}, {"STRUCTURE_NAME", at.structure.name}},
                 Collation());
    visit(at);
  });
}

void for_each_model(Answer& answer, const std::function<void(const Visit&)>& visit) {
  for_all_structures(answer, "MODEL_CATALOG", [&](Visit at) {
    for (; at.id.index < at.structure.models.size(); ++at.id.index) {
      if (!answer.allows("MODEL_NAME", at.model().name) ||
          !is_listed(answer, at.database, at.database.definition()->objects->path(at.id)))
        continue;
      answer.share({{"MODEL_CATALOG", at.database.model().label.name}, {"MODEL_NAME", at.model().name}}, Collation());
      visit(at);
    }
  });
}

bool is_predicted(const mining::ModelColumn& column) {
  return column.usage == mining::Usage::Predict || column.usage == mining::Usage::PredictOnly;
}

void list_models(Answer& answer) {
  for_each_model(answer, [&](const Visit& at) {
    const mining::Model& model = at.model();
    const auto& stored = at.stored().model(at.id);
    const auto algorithm = std::ranges::find_if(
        mining::algorithms(), [&](const auto& one) { return equals_ignoring_case(one.name, model.algorithm); });
    std::vector<std::string> predicted;
    for (const mining::ModelColumn& column : model.columns) {
      if (is_predicted(column)) predicted.push_back(column.name);
    }
    std::vector<std::string> parameters;
    parameters.reserve(model.parameters.size());
    for (const auto& [name, value] : model.parameters) parameters.push_back(format("{}={}", name, value));
    answer.add({{"DESCRIPTION", model.description},
                {"DATE_CREATED", at.database.definition()->created_at},
                {"DATE_MODIFIED", at.database.definition()->updated_at},
                {"SERVICE_TYPE_ID", algorithm != mining::algorithms().end() ? algorithm->service_type : 0},
                {"SERVICE_NAME", model.algorithm},
                {"PREDICTION_ENTITY", join(predicted, ",")},
                {"IS_POPULATED", stored != nullptr},
                {"MINING_PARAMETERS", join(parameters, ",")},
                {"MINING_STRUCTURE", at.structure.name},
                {"LAST_PROCESSED", stored ? Value(stored->report.processed_at) : Value()},
                {"MSOLAP_IS_DRILLTHROUGH_ENABLED", model.allows_drillthrough},
                {"FILTER", model.filter},
                {"TRAINING_SET_SIZE", stored ? stored->report.rows : 0}});
  });
}

void list_structures(Answer& answer) {
  for_each_structure(answer, [&](const Visit& at) {
    const auto& stored = at.stored().structure(at.id.structure);
    answer.add({{"DESCRIPTION", at.structure.description},
                {"DATE_CREATED", at.database.definition()->created_at},
                {"DATE_MODIFIED", at.database.definition()->updated_at},
                {"IS_POPULATED", stored != nullptr},
                {"LAST_PROCESSED", stored ? Value(stored->report.processed_at) : Value()},
                {"HOLDOUT_MAXPERCENT", at.structure.holdout_percent},
                {"HOLDOUT_MAXCASES", at.structure.holdout_cases},
                {"HOLDOUT_SEED", at.structure.holdout_seed},
                {"HOLDOUT_ACTUAL_SIZE", stored ? Value(static_cast<std::int64_t>(stored->held_out)) : Value()}});
  });
}

/// OLE DB's number.
int type_number(const mining::StructureColumn& column) {
  if (column.content == Content::Table) return 136;
  switch (column.type) {
    case DataType::Integer: return 20;
    case DataType::Double: return 5;
    case DataType::DateTime: return 7;
    case DataType::Boolean: return 11;
    default: return 130;
  }
}

Value content_type(const mining::StructureColumn& column) {
  return column.content == Content::Table ? Value() : Value(ascii_upper(to_string(column.content)));
}

void list_structure_columns(Answer& answer) {
  for_each_structure(answer, [&](const Visit& at) {
    for (int position = 0; const mining::StructureColumn& column : at.structure.columns) {
      answer.add({{"COLUMN_NAME", column.name},
                  {"ORDINAL_POSITION", ++position},
                  {"COLUMN_HAS_DEFAULT", false},
                  {"IS_NULLABLE", !column.not_null && !column.is_key()},
                  {"DATA_TYPE", type_number(column)},
                  {"DESCRIPTION", column.description},
                  {"DISTRIBUTION_FLAG", optional_text(ascii_upper(column.distribution))},
                  {"CONTENT_TYPE", content_type(column)},
                  {"MODELING_FLAG", column.not_null ? "NOT NULL" : ""},
                  {"IS_RELATED_TO_KEY", false},
                  {"CONTAINING_COLUMN", column.table ? Value(at.structure.columns[*column.table].name) : Value()},
                  {"IS_POPULATED", at.stored().structure(at.id.structure) != nullptr}});
    }
  });
}

void list_model_columns(Answer& answer) {
  for_each_model(answer, [&](const Visit& at) {
    for (int position = 0; const mining::ModelColumn& column : at.model().columns) {
      const mining::StructureColumn& source = at.structure.columns[column.source];
      std::vector<std::string> flags;
      if (column.existence_only) flags.emplace_back("MODEL_EXISTENCE_ONLY");
      if (column.regressor) flags.emplace_back("REGRESSOR");
      answer.add({{"COLUMN_NAME", column.name},
                  {"ORDINAL_POSITION", ++position},
                  {"COLUMN_HAS_DEFAULT", false},
                  {"IS_NULLABLE", !source.not_null && !source.is_key()},
                  {"DATA_TYPE", type_number(source)},
                  {"DESCRIPTION", column.description},
                  {"DISTRIBUTION_FLAG", optional_text(ascii_upper(source.distribution))},
                  {"CONTENT_TYPE", content_type(source)},
                  {"MODELING_FLAG", join(flags, ",")},
                  {"IS_RELATED_TO_KEY", false},
                  {"IS_INPUT", column.usage != mining::Usage::PredictOnly},
                  {"IS_PREDICTABLE", is_predicted(column)},
                  {"CONTAINING_COLUMN", column.table ? Value(at.model().columns[*column.table].name) : Value()},
                  {"IS_POPULATED", at.stored().model(at.id) != nullptr},
                  {"SOURCE_COLUMN", source.name},
                  {"FILTER", column.filter}});
    }
  });
}

/// By node: whether it stands to one that the request names as `TREE_OPERATION` asks.
std::vector<bool> chosen_nodes(const Answer& answer, std::span<const mining::Node> nodes) {
  enum Bit : std::uint8_t { Children = 1, Siblings = 2, Parent = 4, Self = 8, Descendants = 16, Ancestors = 32 };
  const std::span<const Value> names = answer.given("NODE_UNIQUE_NAME");
  const Value operation = answer.single("TREE_OPERATION");
  const std::int64_t mask = operation.is_null() ? std::int64_t{Self} : operation.integer();
  std::vector<bool> chosen(nodes.size(), names.empty());
  for (const Value& name : names) {
    const std::size_t named = std::ranges::find(nodes, to_text(name), &mining::Node::name) - nodes.begin();
    if (named == nodes.size()) continue;
    std::vector<bool> is_below(nodes.size());
    for (std::size_t n = 0; n < nodes.size(); ++n) {
      const std::optional<std::size_t> parent = nodes[n].parent;
      is_below[n] = parent && (*parent == named || is_below[*parent]);
      const int bits = (parent == named ? Children : 0) | (n != named && parent == nodes[named].parent ? Siblings : 0) |
                       (nodes[named].parent == n ? Parent : 0) | (n == named ? Self : 0) |
                       (is_below[n] ? Descendants : 0);
      if ((bits & mask) != 0) chosen[n] = true;
    }
    for (auto above = nodes[named].parent; above && (mask & Ancestors) != 0; above = nodes[*above].parent)
      chosen[*above] = true;
  }
  return chosen;
}

void list_content(Answer& answer) {
  for_each_model(answer, [&](const Visit& at) {
    const auto& stored = at.stored().model(at.id);
    const assl::Path path = at.database.definition()->objects->path(at.id);
    if (!stored || !answer.server().rights.may_use(at.database, path, &model::Permission::browse)) return;
    dmx::Answer content = dmx::content_of(stored->trained(), at.database.model().label.name, false);
    const std::vector<bool> chosen = chosen_nodes(answer, stored->trained().content());
    const std::size_t nested = std::ranges::find(kContent, Table, &Field::type) - kContent.begin();
    for (std::size_t n = 0; n < chosen.size(); ++n) {
      if (!chosen[n]) continue;
      Value& cell = content.rows[n][nested];
      if (!cell.is_null()) cell = answer.list(std::move(content.tables[cell.integer()]));
      answer.add_row(std::move(content.rows[n]));
    }
  });
}

}  // namespace

std::span<const Schema> mining_schemas() {
  static constexpr Schema kAll[] = {
      {"DMSCHEMA_MINING_MODELS", "3ADD8A77-D8B9-11D2-8D2A-00E029154FDE",
       "The mining models, and whether they are trained.", kModels, kModelRestrictions, list_models},
      {"DMSCHEMA_MINING_COLUMNS", "3ADD8A78-D8B9-11D2-8D2A-00E029154FDE", "The columns of mining models.",
       kModelColumns, kModelColumnRestrictions, list_model_columns},
      {"DMSCHEMA_MINING_MODEL_CONTENT", "3ADD8A76-D8B9-11D2-8D2A-00E029154FDE",
       "What mining models have learnt, as a tree of nodes.", kContent, kContentRestrictions, list_content},
      {"DMSCHEMA_MINING_STRUCTURES", "883269F3-0CAD-462F-B6F5-E88A72418C4B",
       "The mining structures, and whether they are loaded.", kStructures, kStructureRestrictions, list_structures},
      {"DMSCHEMA_MINING_STRUCTURE_COLUMNS", "9952E836-BFBF-4D1F-8535-9B67DBD9DDFE", "The columns of mining structures.",
       kStructureColumns, kStructureColumnRestrictions, list_structure_columns},
  };
  return kAll;
}

}  // namespace ck::engine::rowsets
