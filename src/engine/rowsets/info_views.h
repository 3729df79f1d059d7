#pragma once

// INFO.VIEW.TABLES and its relatives: TMSCHEMA rowsets, joined so that names stand in place of IDs and numbers.

#include <functional>

#include "dax/query.h"
#include "engine/rowset.h"

namespace ck::engine::rowsets {

/// `view` is the function's name.
std::vector<dax::Answer::Column> view_columns(std::string_view view);
std::vector<Rowset::Row> view_rows(std::string_view view, const std::function<Rowset(std::string_view rowset)>& read);

}  // namespace ck::engine::rowsets
