#pragma once

#include "source/m/connections.h"
#include "source/m/query.h"
#include "source/m/table/table.h"

namespace ck::m {

/// A source's stream on its way into the steps of a table.
struct Feed {
  std::unique_ptr<source::Stream> stream;  ///< Null after the last row.
  bool from_server = false;
  source::Stamp stamp = source::kNoStamp;          ///< The stream's after the last row.
  std::optional<source::Fingerprint> fingerprint;  ///< While it is present, the rows that pass are added to it.
};

/// A table or query of a database. It asks the source for the columns at once.
TablePtr scan(Context& context, Database database, source::Table table);

/// The source's own stream, if the cursor does nothing but pass that on. The cursor is then spent.
std::unique_ptr<source::Stream> take_stream(Cursor& cursor);
/// What such a cursor reads a share of. Null for any other.
std::shared_ptr<const Evaluator::Scan> scan_of(const Cursor& cursor);

/// As `source::Source::concurrency`, for the sources that this thread has opened since it last asked.
std::size_t take_concurrency();

}  // namespace ck::m
