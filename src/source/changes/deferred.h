#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "source/source.h"

namespace ck::source {

/// So many streams, which share out in order those that `open` gives. It is called when one of them is first read.
std::vector<std::unique_ptr<Stream>> defer(std::size_t count,
                                           std::function<std::vector<std::unique_ptr<Stream>>()> open);

}  // namespace ck::source
