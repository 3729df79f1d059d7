#pragma once

#include <cstdlib>
#include <string>

namespace ck::test {

/// Lets a longer run choose the seeds of a property test.
inline unsigned from_environment(const char* name, unsigned otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<unsigned>(std::stoul(text)) : otherwise;
}

}  // namespace ck::test
