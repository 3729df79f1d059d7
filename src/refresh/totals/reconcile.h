#pragma once

#include <optional>
#include <span>
#include <vector>

#include "refresh/sources.h"
#include "refresh/totals/remark.h"
#include "source/fingerprint.h"

namespace ck::refresh {

struct Reconciliation {
  std::vector<Remark> remarks;  ///< By part.
  /// Of all rows that the parts' queries return. Where M drops some after they were fingerprinted, it equals no other.
  /// Nothing if a query failed.
  std::optional<source::Fingerprint> returned;
};

/// Compares what parts of one table hold with what their source gives now. It trusts no stamp: the rows of partitions
/// are read and added up, and those of a dimension are fingerprinted.
Reconciliation reconcile(const Subject& subject, std::span<const Part* const> parts, const Sources& sources);

}  // namespace ck::refresh
