#pragma once

#include <functional>
#include <span>

#include "refresh/sources.h"

namespace ck::refresh {

/// Gives each stream of the queries to `read`, with the position of its query, on as many threads as a load would use.
/// Each is destroyed when that returns.
void for_each_stream(std::span<Sources::Rows> queries, const Sources& sources,
                     const std::function<void(std::size_t query, source::Stream& stream)>& read);

/// Whether the error is a fact about one table or query, as opposed to a reason to give up altogether.
bool concerns_one_query(const Error& error);

}  // namespace ck::refresh
