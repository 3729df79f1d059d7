#pragma once

// What the rowsets that describe tabular models have in common.

#include <functional>

#include "data/tabular/tables.h"
#include "engine/rowsets/answer.h"
#include "model/tabular/object.h"

namespace ck::engine::rowsets {

/// The definition of a tabular database. At levels 1050 to 1103 it is made from the ASSL on each call.
tmsl::Object tree_of(const DatabaseState& database);
inline const data::Tables& tables_of(const DatabaseState& database) { return *database.snapshot().tables(); }

/// As `for_each_cube`, for the one cube that each tabular model appears as, whether or not it has data.
void for_each_model(Answer& answer, const std::function<void(const DatabaseState&)>& visit,
                    std::string_view catalog_column = "CATALOG_NAME", std::string_view cube_column = "CUBE_NAME");
/// For a rowset of one tabular database: that which the restriction or `Catalog` names, or else the first.
std::shared_ptr<const DatabaseState> chosen_model(const Answer& answer, std::string_view restriction);
/// For a rowset that describes only cubes. Fails if it is asked about tabular models alone, and warns if among others.
void refuse_models(const Answer& answer, std::string_view instead);

/// As the caller may see it: a table, column or measure that their roles hide has no name.
std::shared_ptr<const tabular::Model> shown_model(const Answer& answer, const DatabaseState& database);
/// By table: whether the caller may see it, and the perspective has it.
std::vector<bool> listed_tables(const Answer& answer, const tabular::Model& shown);
bool lists_measure(const Answer& answer, const tabular::Measure& measure);
/// Of those tables.
std::vector<model::Label> table_labels(const Answer& answer, const DatabaseState& database);
/// `[Measures].[Total]`
std::string measure_unique_name(std::string_view name);

/// The rows without a match, over the relationships whose `side` is in the table. It may read all of their keys.
std::uint64_t orphans(const data::Tables& tables, tabular::TableId table,
                      tabular::ColumnId tabular::Relationship::* side);

/// Null for nothing.
Value optional_time(std::optional<DateTime> time);

}  // namespace ck::engine::rowsets
