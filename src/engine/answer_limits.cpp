#include "engine/answer_limits.h"

#include <algorithm>

#include "mdx/cell_set.h"

namespace ck::engine {

void require_within(const QueryLimits& limits, const Response& response) {
  std::size_t rows = 0;
  std::size_t cells = 0;
  for (const Result& result : response.results) {
    if (result.rowset) {
      rows += result.rowset->rows.size();
      cells += result.rowset->rows.size() * result.rowset->columns.size();
    } else if (result.cellset) {
      for (const mdx::CellSet::Axis& axis : result.cellset->axes) rows = std::max(rows, axis.size);
      cells += result.cellset->ordinals.size();
    }
  }
  const auto require = [](std::size_t count, std::size_t limit, std::string_view unit) {
    if (count <= limit) return;
    fail(ErrorKind::Limit,
         "The answer has {0} {1}, and the limit is {2}. Ask for less, or raise the server's --max-{1}.", count, unit,
         limit);
  };
  require(rows, limits.rows, "rows");
  require(cells, limits.cells, "cells");
}

}  // namespace ck::engine
