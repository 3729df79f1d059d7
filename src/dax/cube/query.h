#pragma once

#include "dax/query.h"

namespace ck::semantic {
class CellEvaluator;
class CubeTables;
}  // namespace ck::semantic

namespace ck::dax {

/// As `Program::query`, for a cube. The tables and the cells are of the same view of it.
std::vector<Answer> query_cube(std::string_view text, const std::map<std::string, Value, std::less<>>& parameters,
                               const Caller& caller, const semantic::CubeTables& tables, semantic::CellEvaluator& cells,
                               const Job& job);

}  // namespace ck::dax
