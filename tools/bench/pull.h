#pragma once

// The least that a client can do with a query: connect, fetch the rows, and count them. This shares no code with
// src/source, so that a slow connector cannot lower the bar.

#include <cstdint>
#include <string>

namespace ck::bench {

/// By binary `COPY`, from a `postgresql://` URL.
std::uint64_t pull_by_copy(const std::string& url, const std::string& sql);
/// By a block cursor of psqlODBC, from an `odbc:` URL. The columns are integers or short text.
std::uint64_t pull_by_odbc(const std::string& url, const std::string& sql);

}  // namespace ck::bench
