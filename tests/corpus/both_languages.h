#pragma once

#include "corpus/tabular_refresh.h"

namespace ck::corpus {

struct Attribute {
  std::string dimension;
  std::string name;
};

/// Asks seeded random questions in MDX and in DAX, and expects the same figures. No two members of an attribute have
/// the same caption. `CUBEKILN_SEED` picks other questions.
void check_both_languages(const std::string& cube, const std::vector<Attribute>& attributes,
                          const std::vector<std::string>& measures, int questions,
                          const std::function<engine::Response(const std::string&)>& run);

}  // namespace ck::corpus
