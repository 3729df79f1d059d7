#pragma once

#include <string>

#include "model/cube/path.h"

namespace ck::engine {

/// What a command would do to one object.
struct Impact {
  assl::Path object;
  bool processed = false;  ///< The object's state afterwards.
  std::string description;
};

}  // namespace ck::engine
