#pragma once

#include "engine/request.h"
#include "engine/response.h"
#include "engine/rowsets/schema.h"
#include "engine/server_view.h"

namespace ck::engine::rowsets {

/// Answers a `Discover` request. An unknown rowset or restriction is an error.
Rowset discover(const Discover& request, const ServerView& server);

/// Answers a `Batch` of `Discover` elements from one version of each database.
Response discover_all(const xml::Element& batch, const ServerView& server);

/// By column, the values outside of which a query wants no row.
using Equalities = std::map<std::string, std::vector<std::string>, std::less<>>;

/// The rows that a DMV query sees. Unlike `Discover`, it hides nothing by default, and has just the schema's columns.
/// Rows that fail the equalities may be left out, but the equalities bring in no row.
Rowset read_view(const Schema& schema, const Discover& request, const Equalities& equalities, const ServerView& server);

/// The type of a column of such values. `Null` gives a variant.
Rowset::Type column_type(DataType type);
/// That of the values in such a column.
DataType data_type(Rowset::Type type);

}  // namespace ck::engine::rowsets
