#pragma once

#include <span>

#include "base/xml.h"
#include "model/cube/path.h"
#include "model/model.h"

namespace ck::assl {

/// As `lower`, after edits that may have deleted these objects. If one is gone but still in use, the error says so and
/// names its user. Only the outcome counts, so a batch may delete in any order.
model::Database lower_edited(const xml::Element& database, std::span<const Path> edited);

}  // namespace ck::assl
