#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/parallel.h"
#include "mining/algorithms/supervised/problem.h"

namespace ck::mining::supervised {

/// A problem's inputs case by case: an entry for each, in order, except those of nested rows that the case lacks.
template <typename Entry>
class Rows {
 public:
  /// `entry(input, position)` is given a position in `Problem::inputs`, and one in that attribute's `Values`.
  Rows(const Problem& problem, const auto& entry) : blocks_((problem.census.count + kBlock - 1) / kBlock) {
    parallel_for(blocks_.size(), [&](std::size_t, std::size_t index) {
      problem.training.job.cancellation.poll();
      Block& block = blocks_[index];
      block.starts.resize(kBlock + 2);
      visit(problem, index, [&](std::size_t row, std::size_t, std::size_t) { ++block.starts[row + 2]; });
      for (std::size_t row = 2; row < block.starts.size(); ++row) block.starts[row] += block.starts[row - 1];
      block.entries.resize(block.starts.back());
      visit(problem, index, [&](std::size_t row, std::size_t input, std::size_t position) {
        block.entries[block.starts[row + 1]++] = entry(input, position);
      });
    });
  }

  std::span<const Entry> operator[](std::size_t index) const {
    const Block& block = blocks_[index / kBlock];
    return {block.entries.data() + block.starts[index % kBlock],
            block.entries.data() + block.starts[index % kBlock + 1]};
  }

 private:
  static constexpr std::size_t kBlock = 1024;
  struct Block {
    std::vector<std::uint32_t> starts;
    std::vector<Entry> entries;
  };

  static void visit(const Problem& problem, std::size_t block, const auto& visitor) {
    const std::size_t begin = block * kBlock;
    const std::size_t end = std::min(begin + kBlock, problem.census.count);
    for (std::size_t input = 0; input < problem.inputs.size(); ++input) {
      const Values& values = problem.training.data.values[problem.inputs[input]];
      if (!values.is_sparse) {
        for (std::size_t index = begin; index < end; ++index) visitor(index - begin, input, index);
        continue;
      }
      for (auto at = std::ranges::lower_bound(values.cases, begin); at != values.cases.end() && *at < end; ++at) {
        visitor(*at - begin, input, static_cast<std::size_t>(at - values.cases.begin()));
      }
    }
  }

  std::vector<Block> blocks_;
};

/// Adds up `size` numbers over the cases, on all cores. `add(some, sums)` adds those of some cases to `sums`.
/// The order of the additions does not depend on the number of cores.
template <typename Number>
std::vector<Number> sum_over(std::span<const std::uint32_t> cases, std::size_t least_chunk, std::size_t size,
                             const Job& job, const auto& add) {
  const std::size_t most_chunks = std::clamp<std::size_t>((std::size_t{1} << 23) / (size + 1), 1, 32);
  const std::size_t chunks = std::clamp<std::size_t>(cases.size() / least_chunk, 1, most_chunks);
  std::vector<std::vector<Number>> sums(chunks);
  parallel_for(chunks, [&](std::size_t, std::size_t chunk) {
    sums[chunk].resize(size);
    const std::size_t end = cases.size() * (chunk + 1) / chunks;
    for (std::size_t begin = cases.size() * chunk / chunks; begin < end; begin += least_chunk) {
      job.cancellation.poll();
      add(cases.subspan(begin, std::min(least_chunk, end - begin)), std::span(sums[chunk]));
    }
  });
  for (std::size_t chunk = 1; chunk < chunks; ++chunk) {
    for (std::size_t i = 0; i < size; ++i) sums.front()[i] += sums[chunk][i];
  }
  return std::move(sums.front());
}

}  // namespace ck::mining::supervised
