#include "scan/tabular/hybrid.h"

#include <algorithm>
#include <array>

#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "scan/relation.h"

namespace ck::scan {
namespace {

/// The blank row alone, for a request with no aggregates. It needs no other table, as it refers only to blank rows.
Result blank_row(const TableRequest& request) {
  const auto passes = [](const TableRequest::Filter& filter) {
    const auto first = std::span(filter.members).first(std::min(filter.columns.size(), filter.members.size()));
    return !first.empty() && std::ranges::max(first) == tabular::kBlank;
  };
  const std::size_t rows = std::ranges::all_of(request.filters, passes) ? 1 : 0;
  return {rows, std::vector(request.group_by.size(), std::vector(rows, tabular::kBlank))};
}

}  // namespace

Result scan_hybrid(const data::Tables& tables, const TableRequest& request, const TableRemote& remote,
                   const std::function<Result(const TableRequest&)>& scan_stored) {
  const bool has_stored_rows = tables.table(request.table).rows() > 0;
  if (!has_stored_rows && !request.with_blank_row) return remote.scan(tables, request);

  // A value may be on both sides, so each lists those that are counted.
  TableRequest open = request;
  std::vector<star::Measure::Function> functions;
  for (Aggregate& aggregate : open.aggregates) {
    const bool is_distinct = aggregate.function == Aggregate::Function::DistinctCount;
    functions.push_back(is_distinct ? star::Measure::Function::DistinctCount : combining(aggregate.function));
    if (is_distinct) open.group_by.push_back({std::exchange(aggregate, {}).term.column});
  }
  const std::array parts{remote.scan(tables, open),
                         has_stored_rows || !open.aggregates.empty() ? scan_stored(open) : blank_row(open)};
  return regroup(concatenate(parts), request.group_by.size(), functions);
}

}  // namespace ck::scan
