#pragma once

#include <memory>
#include <span>

#include "source/source.h"

namespace ck::source {

/// For streams that each drop their own repeated rows. Their fingerprints then add up to that of the distinct rows of
/// all, however those were divided. The last stream to end accounts for them.
void fingerprint_as_set(std::span<std::unique_ptr<Stream>> streams);

}  // namespace ck::source
