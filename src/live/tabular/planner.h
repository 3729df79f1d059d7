#pragma once

#include "live/tabular/sources.h"

namespace ck::live {

/// The request as a question for each of the table's rows. Tables in the same source are joined there; for any other
/// the foreign key is listed or grouped by. Throws `data::Unread` for a table whose rows that needs.
std::vector<Question> plan(const TableSources& sources, const data::Tables& tables, const scan::TableRequest& request,
                           std::span<const Rows> rows);

}  // namespace ck::live
