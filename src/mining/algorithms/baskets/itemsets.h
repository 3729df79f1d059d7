#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "base/cancellation.h"
#include "mining/algorithms/case_lists.h"

namespace ck::mining::baskets {

using Item = std::uint32_t;

struct Itemset {
  std::vector<Item> items;  ///< Ascending.
  std::size_t support = 0;

  auto members(this auto& self) { return std::tie(self.items, self.support); }
};

struct Search {
  std::size_t item_count = 0;
  std::size_t least_support = 1;
  std::size_t largest_size = 0;  ///< 0 for any.
  std::size_t most_itemsets = 0;
};

/// Every set of items that enough baskets have, by size and then by items. Nothing if there are too many.
/// Each basket is ascending. It is fastest if rare items have low numbers.
std::optional<std::vector<Itemset>> frequent_itemsets(const CaseLists<Item>& baskets, const Search& search,
                                                      const Cancellation& cancellation);

}  // namespace ck::mining::baskets
