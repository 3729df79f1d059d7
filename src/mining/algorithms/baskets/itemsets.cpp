#include "mining/algorithms/baskets/itemsets.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/parallel.h"

namespace ck::mining::baskets {
namespace {

/// What follows an itemset in a basket that has it, and how many baskets are the same.
struct Rest {
  const Item* next = nullptr;
  std::uint32_t size = 0;
  std::uint32_t weight = 0;
};

std::vector<Rest> distinct_baskets(const CaseLists<Item>& baskets) {
  std::vector<Rest> distinct;
  absl::flat_hash_map<std::string_view, std::size_t> positions;
  for (std::size_t index = 0; index < baskets.size(); ++index) {
    const std::span<const Item> basket = baskets[index];
    if (basket.empty()) continue;
    const std::string_view bytes(reinterpret_cast<const char*>(basket.data()), basket.size_bytes());
    const auto [entry, is_new] = positions.try_emplace(bytes, distinct.size());
    if (is_new) distinct.emplace_back(basket.data(), static_cast<std::uint32_t>(basket.size()));
    ++distinct[entry->second].weight;
  }
  return distinct;
}

/// Depth first. One pass over the baskets of an itemset counts all of its extensions, and another hands each its own
/// baskets.
class Miner {
 public:
  struct Branch {
    Item item = 0;
    std::vector<Rest> rests;
  };

  Miner(const Search& search, std::atomic<std::size_t>& total, const Cancellation& cancellation)
      : search_(search), total_(total), cancellation_(cancellation), tally_(search.item_count) {}

  /// Notes the frequent extensions of the itemset, and returns those that may be extended in turn.
  std::vector<Branch> extend(std::span<const Rest> rests) {
    cancellation_.poll();
    std::vector<Item> seen;
    for (const Rest& rest : rests) {
      for (const Item item : std::span(rest.next, rest.size)) {
        if (tally_[item] == 0) seen.push_back(item);
        tally_[item] += rest.weight;
      }
    }
    const bool goes_on = path_.size() + 1 != search_.largest_size;
    std::vector<Branch> branches;
    for (const Item item : seen) {
      const std::size_t support = std::exchange(tally_[item], 0);
      if (support < search_.least_support) continue;
      note(item, support);
      if (!goes_on) continue;
      branches.emplace_back(item).rests.reserve(std::min(support, rests.size()));
      tally_[item] = static_cast<std::uint32_t>(branches.size());
    }
    if (branches.empty()) return {};
    for (const Rest& rest : rests) {
      for (std::uint32_t i = 1; i < rest.size; ++i) {
        const std::uint32_t branch = tally_[rest.next[i - 1]];
        if (branch != 0) branches[branch - 1].rests.emplace_back(rest.next + i, rest.size - i, rest.weight);
      }
    }
    for (const Branch& branch : branches) tally_[branch.item] = 0;
    return branches;
  }

  void descend(const Branch& branch) {
    if (total_ > search_.most_itemsets) return;
    path_.push_back(branch.item);
    for (const Branch& next : extend(branch.rests)) descend(next);
    path_.pop_back();
  }

  std::vector<Itemset> found;

 private:
  void note(Item item, std::size_t support) {
    Itemset& itemset = found.emplace_back(path_, support);
    itemset.items.push_back(item);
    ++total_;
    // All its subsets are frequent too, so a long itemset settles the matter.
    if (std::cmp_greater(itemset.items.size(), std::bit_width(search_.most_itemsets))) total_ += search_.most_itemsets;
  }

  const Search& search_;
  std::atomic<std::size_t>& total_;
  const Cancellation& cancellation_;
  std::vector<std::uint32_t> tally_;  ///< By item: first its support, then its branch from 1. Zero between calls.
  std::vector<Item> path_;
};

}  // namespace

std::optional<std::vector<Itemset>> frequent_itemsets(const CaseLists<Item>& baskets, const Search& search,
                                                      const Cancellation& cancellation) {
  std::atomic<std::size_t> total = 0;
  std::vector<Miner> miners(worker_count(), Miner(search, total, cancellation));
  const std::vector<Miner::Branch> branches = miners.front().extend(distinct_baskets(baskets));
  parallel_for(branches.size(),
               [&](std::size_t worker, std::size_t index) { miners[worker].descend(branches[index]); });
  if (total > search.most_itemsets) return std::nullopt;
  std::vector<Itemset> all;
  for (Miner& miner : miners) std::ranges::move(miner.found, std::back_inserter(all));
  std::ranges::sort(all, [](const Itemset& left, const Itemset& right) {
    return left.items.size() != right.items.size() ? left.items.size() < right.items.size() : left.items < right.items;
  });
  return all;
}

}  // namespace ck::mining::baskets
