#pragma once

#include "model/star.h"

namespace ck::process {

/// Whether any number of rows with no member go to the unknown one, which is also where an update leaves them.
inline bool takes_orphans(const star::ErrorPolicy& errors) {
  using enum star::ErrorPolicy::Reaction;
  const bool has_no_limit = errors.limit < 0 || !errors.stop_at_limit;
  return !errors.discard_rows &&
         (errors.key_not_found == Ignore || (errors.key_not_found == ReportAndContinue && has_no_limit));
}

}  // namespace ck::process
