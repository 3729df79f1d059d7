#pragma once

#include "process/attribute_builder.h"

namespace ck::process {

/// Each key member's parent, as `data::Dimension::parents` gives them. Fails on a cycle. The members of
/// `extended`, which may be null, keep the parents that they have there.
std::vector<star::Member> find_parents(const star::Dimension& dimension, const AttributeRows& rows,
                                       const AttributeBuilder& key, const data::Dimension* extended, KeyErrors& errors);

}  // namespace ck::process
