#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "mining/algorithms/supervised/rows.h"
#include "mining/algorithms/supervised/tree.h"

namespace ck::mining::supervised {

/// Finds and makes the splits of one tree, from histograms of binned inputs. Threads may share it.
class Splitter {
 public:
  struct Choice {
    std::size_t input = 0;    ///< In `Problem::inputs`.
    std::vector<Code> codes;  ///< Those on one side.
    bool saw_missing = false;
    double gain = 0;  ///< In the logarithm of a probability, less the price of having picked it among many.
  };

  explicit Splitter(const Problem& problem);

  /// A leaf for the cases.
  TreeNode describe(std::span<const std::uint32_t> cases) const;
  /// The best, however poor, that leaves enough cases on both sides.
  std::optional<Choice> choose(const TreeNode& node, std::span<const std::uint32_t> cases) const;
  Split split_of(const Choice& choice) const;
  /// Moves the cases of the first child to the front, keeping their order, and counts them.
  std::size_t partition(const Choice& choice, std::span<std::uint32_t> cases) const;

 private:
  class Search;

  /// The score of a leaf is the sum of `term(count, prior)` over its classes, less that of all of them together.
  class Terms {
   public:
    Terms() = default;
    /// A prior of 0 gives the terms of entropy.
    Terms(double prior, std::size_t cases);
    double operator()(double count) const {
      const auto index = static_cast<std::size_t>(static_cast<std::int64_t>(count));
      return index < table_.size() ? table_[index] : compute(count);
    }

   private:
    double compute(double count) const;

    double prior_ = 0;
    std::vector<double> table_;
  };

  std::vector<double> histogram(const TreeNode& node, std::span<const std::uint32_t> cases) const;

  const Problem& problem_;
  bool is_regression_;
  std::size_t width_;  ///< Of a bin: a count for each class, or a count and a sum.
  double least_support_;
  std::vector<Coder> coders_;
  std::vector<std::uint32_t> offsets_;  ///< Each input's first bin, and the end of the last.
  Rows<std::uint32_t> bins_;
  std::vector<Code> codes_;         ///< Of the target, by case;
  std::vector<double> deviations_;  ///< or else these.
  double parameters_ = 0;           ///< How many a split adds, if the score does not charge for them itself.
  Terms part_;
  Terms whole_;
};

}  // namespace ck::mining::supervised
