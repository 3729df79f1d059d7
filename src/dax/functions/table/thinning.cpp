#include "dax/functions/table/thinning.h"

#include <algorithm>

#include "dax/evaluator.h"
#include "dax/library.h"
#include "dax/measures.h"

namespace ck::dax {
namespace {

/// The table that must have rows under the filters after context transition, or else the expression is blank.
std::optional<tabular::TableId> needed_table(const Batch& batch, const Traits& traits) {
  if (!traits.transits || !traits.reads.empty() || traits.reads_selections || !traits.support ||
      traits.support->empty() || items_may_apply(batch, traits))
    return {};
  const std::optional<tabular::TableId> table = traits.support->front().table;
  const auto is_of_table = [&](const Source& source) {
    return source.table == table && source.is_plain() && !source.with_blank_row && source.variable == kNone;
  };
  return std::ranges::all_of(*traits.support, is_of_table) ? table : std::nullopt;
}

}  // namespace

Tables rows_with_data(const Batch& batch, const Expression& table, const Expression& scalar) {
  // About how many rows a scan reads in the time that one lane takes.
  constexpr std::uint64_t kRowsPerLane = 16;
  Tables all = batch.tables(table);
  if (batch.lanes() == 1 || table.heading.size() != 1) return all;
  const Field& field = table.heading[0];
  const tabular::Graph& graph = *batch.filters.graph;
  const std::optional<tabular::TableId> facts = needed_table(batch, *scalar.traits);
  if (!facts || !field.lineage || field.is_in_row || graph != batch.evaluator().library().graph()) return all;
  const tabular::TableId own = batch.model().columns[*field.lineage].table;
  if (own == *facts || !graph.path(*facts, own) || batch.model().tables[own].calculation_group) return all;

  std::uint64_t pairs = 0;
  for (std::size_t lane = 0; lane < batch.lanes(); ++lane) pairs += all.size(all.set(lane));
  if (pairs * kRowsPerLane < batch.reader().expected_rows(*facts)) return all;
  return batch.transited().filtered(table.heading, all).list(*facts, {&*field.lineage, 1}, false);
}

}  // namespace ck::dax
