#pragma once

#include "live/cube/links.h"
#include "scan/request.h"

namespace ck::live {

struct Foreign {
  const Links* links;
  std::vector<std::size_t> columns;  ///< Of the facts.
};

/// A request on some partitions that are read together.
struct FactReading {
  const star::Schema& schema;
  const scan::Request& request;  ///< As for `scan::scan_stored`.
  std::span<const Foreign> foreign_keys;
  star::SourceId source;
  bool discards_rows;  ///< Those that have a key error.
  const Conversation& conversation;
  bool* has_orphans;  ///< As for `member_key`.
};

/// Gives a question, which has its rows and totals, the request's groups and filters. Few keys are listed and grouped
/// by; for many, the dimension's table is joined.
Question plan(const Question& question, const FactReading& reading);

}  // namespace ck::live
