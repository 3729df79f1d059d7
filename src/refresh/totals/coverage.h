#pragma once

// Whether the queries of a table's partitions together return each row of the underlying table exactly once.

#include <optional>
#include <vector>

#include "refresh/sources.h"
#include "refresh/totals/remark.h"
#include "source/fingerprint.h"

namespace ck::refresh {

/// Rows are told apart by the columns that a load reads, and counted, so the table may hold identical ones.
/// `returned` is the sum of the fingerprints of the partitions' queries. Where it equals that of the underlying rows,
/// nothing more is read. `policy_rows` are those that a policy keeps, if the table has one.
std::vector<Remark> check_coverage(const Table& table, const std::optional<Origin>& policy_rows,
                                   source::Fingerprint returned, const Sources& sources);

}  // namespace ck::refresh
