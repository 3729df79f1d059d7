#pragma once

// The queries that processing sends, for those who check them without loading.

#include <vector>

#include "model/star.h"

namespace ck::process {

struct SourceQuery {
  star::SourceId source;
  source::Query query;
  std::vector<DataType> types;  ///< For each selected column, what the model converts it to.
};

std::vector<SourceQuery> source_queries(const star::Schema& schema, star::DimensionId dimension);
SourceQuery source_query(const star::Schema& schema, star::FactId fact, const star::Partition& partition);

/// How a `data::Load` names these rows: by their query, or else their table.
std::string origin_of(const source::Table& rows);

}  // namespace ck::process
