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

/// The data source with this name or ID, or with neither the only one. Fails if there is no such thing.
star::SourceId source_named(const star::Schema& schema, std::string_view name);

/// How a `data::Load` names these rows: by their query, or else their table.
std::string origin_of(const source::Table& rows);

}  // namespace ck::process
