#pragma once

// Finds out what a load would read now, without loading.

#include <span>
#include <vector>

#include "refresh/cost.h"
#include "refresh/sources.h"
#include "source/fingerprint.h"

namespace ck::refresh {

/// That a stamp was seen to stand for these rows. It stays true for ever.
struct Sighting {
  source::Stamp stamp = source::kNoStamp;
  source::Fingerprint fingerprint;
  bool operator==(const Sighting&) const = default;
};

struct Question {
  const Part* part = nullptr;
  std::vector<Sighting> known;  ///< If the source gives one of these stamps, no row is looked at.
};

struct Finding {
  /// The fingerprint equals that of the part's `data::Report` exactly when a load would read the same rows again.
  Sighting sighting;
  Cost cost;
};

/// A finding for each question. The sources are asked in parallel, and an error names the part.
std::vector<Finding> survey(std::span<const Question> questions, const Sources& sources);

}  // namespace ck::refresh
