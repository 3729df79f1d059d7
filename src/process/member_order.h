#pragma once

#include <cstdint>
#include <vector>

#include "data/members.h"

namespace ck::process {

/// The members of an attribute in the order that `rule` gives: its own, or the parent attribute's. Ties go by key.
/// The attributes that it leads to must be in `contents` already.
std::vector<std::uint32_t> member_order(const star::Dimension& dimension, const data::DimensionContents& contents,
                                        star::AttributeId id, const star::Attribute& rule);

}  // namespace ck::process
