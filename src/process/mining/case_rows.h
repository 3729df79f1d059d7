#pragma once

// The rows from which a structure's cases are put together, whatever they come from.

#include <functional>
#include <optional>
#include <vector>

#include "model/mining.h"
#include "process/source_queries.h"
#include "process/workshop.h"
#include "source/changes/tally.h"

namespace ck::process {

/// The columns that are read for the cases, or for one nested table. The lists have positions in `items`.
struct CaseTable {
  std::optional<std::size_t> table;  ///< In `Structure::columns`.
  std::string name;                  ///< For messages.
  std::vector<star::Item> items;
  std::vector<std::pair<std::size_t, std::size_t>> values;  ///< A structure column, and the item that fills it.
  std::vector<std::size_t> key;
  std::vector<std::size_t> foreign_key;  ///< Of a nested table. A row belongs to the case that has its values
  std::vector<std::size_t> case_key;     ///< in these items of the cases.
  std::vector<std::size_t> member;       ///< Of the cases of a cube: their members' keys.

  std::vector<Column> columns;  ///< By item, once they are read.

  std::size_t add(star::Item item);
};

struct CaseQuery {
  CaseTable table;
  SourceQuery asked;
  std::vector<std::size_t> places;  ///< By item: its column of the query.
};

/// For a structure that is bound to a view, or else fed: the query of the cases, then those of nested tables.
/// A feed's queries name their columns by position, so the source is asked what those are.
std::vector<CaseQuery> case_queries(const star::Schema& schema, const mining::Structure& structure,
                                    const mining::Feed* feed,
                                    const std::function<source::Source&(star::SourceId)>& connect, const Job& job);

struct CaseRows {
  std::vector<CaseTable> tables;  ///< That of the cases comes first.
  source::Tally tally;
};

CaseRows read_source_rows(const Workshop& workshop, const Step& step);
CaseRows read_cube_rows(const Workshop& workshop, const mining::Structure& structure);
/// Stands for all that a structure reads of its cube, as `CaseRows::tally` does.
source::Fingerprint cube_fingerprint(const data::Snapshot& snapshot, const mining::Structure& structure);

}  // namespace ck::process
