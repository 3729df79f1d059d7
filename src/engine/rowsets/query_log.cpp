// CUBEKILN_QUERY_LOG: what queries have needed of each measure group or table.

#include "scan/query_log.h"

#include "engine/design/group.h"
#include "engine/design/table.h"
#include "engine/rowsets/groups.h"
#include "scan/scanner.h"
#include "scan/tabular/log.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr Field kColumns[] = {
    {"DATABASE_NAME"}, {"CUBE_NAME"},       {"MEASURE_GROUP_NAME"},  {"DATASET"},
    {"ATTRIBUTES"},    {"FREQUENCY", Long}, {"DURATION_MS", Double}, {"LAST_ASKED", Type::DateTime},
};
constexpr Restriction kRestrictions[] = {{"DATABASE_NAME"}, {"CUBE_NAME"}, {"MEASURE_GROUP_NAME"}};

void add_grain(Answer& answer, std::string_view dataset, std::string_view attributes,
               const scan::QueryLog::Usage& usage) {
  answer.add({{"DATASET", dataset},
              {"ATTRIBUTES", attributes},
              {"FREQUENCY", usage.count},
              {"DURATION_MS", Value(static_cast<double>(usage.microseconds) / 1000)},
              {"LAST_ASKED", usage.last_asked}});
}

void list_grains(Answer& answer) {
  for_each_group(answer, [&](const DatabaseState& database, star::FactId fact) {
    const model::Database& model = database.model();
    const assl::Path path{{{assl::Kind::Database, model.id},
                           {assl::Kind::Cube, model.schema.facts[fact].cube_id},
                           {assl::Kind::MeasureGroup, model.schema.facts[fact].id}}};
    const design::Group group(database.definition()->assl, model, path);
    const scan::QueryLog* log = database.scanner()->query_log().get();
    if (log == nullptr) return;
    for (const auto& [fields, usage] : log->entries(model.schema, fact)) {
      add_grain(answer, group.to_dataset(fields), group.describe(fields), usage);
    }
  });
  for_each_table(answer, [&](const DatabaseState& database, tabular::TableId table) {
    const scan::QueryLog* log = database.scanner()->query_log().get();
    if (log == nullptr) return;
    for (const scan::LoggedGrain& grain : scan::logged_grains(*log, *database.model().tabular, table)) {
      const std::string columns = design::describe(*database.model().tabular, grain.columns);
      add_grain(answer, columns, columns, grain.usage);
    }
  });
}

}  // namespace

const Schema kQueryLog{"CUBEKILN_QUERY_LOG",
                       "7B0E3C52-9A41-4F6D-8C27-5D1E64B8A911",
                       "The attributes that queries have needed of each measure group or table, and how often.",
                       kColumns,
                       kRestrictions,
                       list_grains};

}  // namespace ck::engine::rowsets
