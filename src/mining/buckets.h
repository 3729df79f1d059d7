#pragma once

#include <vector>

#include "model/mining.h"

namespace ck::mining {

inline constexpr int kMaxBuckets = 1000;

/// As `Attribute::edges`, of finite numbers. There are fewer buckets than asked for only if there are fewer distinct
/// numbers. 0 asks for five.
std::vector<double> bucket_edges(std::vector<double> numbers, Discretization method, int buckets);

}  // namespace ck::mining
