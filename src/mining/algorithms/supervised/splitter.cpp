#include "mining/algorithms/supervised/splitter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <ranges>

namespace ck::mining::supervised {
namespace {

constexpr std::size_t kBins = 255;
constexpr std::size_t kMostOrders = 8;
/// Neighbouring thresholds split much alike, so picking one costs only this part of the logarithm of their number.
constexpr double kThresholdPrice = 0.4;
/// What the uniform Dirichlet prior weighs.
constexpr double kPriorCases = 4;

std::vector<Coder> coders_of(const Problem& problem) {
  std::vector<Coder> coders;
  for (const std::size_t input : problem.inputs) coders.push_back(problem.coder(input, kBins));
  return coders;
}

std::vector<std::uint32_t> offsets_of(const std::vector<Coder>& coders) {
  std::vector<std::uint32_t> offsets{0};
  for (const Coder& coder : coders) offsets.push_back(offsets.back() + coder.size());
  return offsets;
}

}  // namespace

/// Puts the bins of each input in some orders, and tries every cut of each.
class Splitter::Search {
 public:
  Search(const Splitter& splitter, const TreeNode& node, std::span<const std::uint32_t> cases)
      : splitter_(splitter),
        node_(node),
        width_(splitter.width_),
        count_(static_cast<double>(cases.size())),
        histogram_(splitter.histogram(node, cases)),
        totals_(splitter.is_regression_ ? std::vector<double>{count_, 0} : node.counts),
        left_(width_) {
    if (splitter.is_regression_) return;
    for (Code code = 0; code < width_; ++code) {
      if (totals_[code] > 0) classes_.push_back(code);
    }
    std::ranges::stable_sort(classes_, std::greater(), [&](Code code) { return totals_[code]; });
    unsplit_ = merit(0);
  }

  std::optional<Choice> run() {
    for (input_ = 0; input_ < splitter_.coders_.size(); ++input_) {
      count_bins();
      if (order_.size() < 2) continue;
      if (splitter_.problem_.training.attributes[splitter_.problem_.inputs[input_]].is_continuous()) {
        try_thresholds();
      } else {
        try_sets();
      }
    }
    return std::move(best_);
  }

 private:
  double* bin(Code code) { return &histogram_[(splitter_.offsets_[input_] + code) * width_]; }

  /// Lists the bins that have cases. The missing one gets what the others leave, since nested rows have no entry for
  /// it.
  void count_bins() {
    sizes_.resize(splitter_.coders_[input_].size());
    order_.clear();
    double* missing = bin(0);
    std::ranges::copy(totals_, missing);
    sizes_[0] = count_;
    for (Code code = 1; code < sizes_.size(); ++code) {
      const double* sums = bin(code);
      sizes_[code] = splitter_.is_regression_ ? sums[0] : std::accumulate(sums, sums + width_, 0.0);
      if (sizes_[code] == 0) continue;
      order_.push_back(code);
      sizes_[0] -= sizes_[code];
      for (std::size_t i = 0; i < width_; ++i) missing[i] -= sums[i];
    }
    if (sizes_[0] > 0) order_.insert(order_.begin(), 0);
  }

  void try_thresholds() {
    const double price = kThresholdPrice * std::log(static_cast<double>(order_.size() - 1));
    try_cuts(price, 0);
    if (order_.front() != 0) return;
    std::ranges::rotate(order_, order_.begin() + 1);
    try_cuts(price, 1);
  }

  /// Ordering by the mean, or by the share of one of two classes, is sure to include the best set.
  void try_sets() {
    const double price = static_cast<double>(order_.size() - 2) * std::numbers::ln2;
    const std::size_t orders = classes_.size() <= 2 || order_.size() == 2 ? 1 : std::min(classes_.size(), kMostOrders);
    for (std::size_t i = 0; i < orders; ++i) {
      const std::size_t column = splitter_.is_regression_ ? 1 : classes_[i];
      std::ranges::sort(order_, {}, [&](Code code) { return std::pair(bin(code)[column] / sizes_[code], code); });
      try_cuts(price, 0);
    }
  }

  /// It leaves out so many of the last cuts.
  void try_cuts(double price, std::size_t skipped) {
    std::ranges::fill(left_, 0);
    double size = 0;
    double top = -std::numeric_limits<double>::infinity();
    std::size_t cut = 0;
    for (std::size_t i = 0; i + 1 + skipped < order_.size(); ++i) {
      const double* sums = bin(order_[i]);
      for (std::size_t k = 0; k < width_; ++k) left_[k] += sums[k];
      size += sizes_[order_[i]];
      if (size < splitter_.least_support_) continue;
      if (count_ - size < splitter_.least_support_) break;
      if (const double found = merit(size); found > top) {
        top = found;
        cut = i + 1;
      }
    }
    if (cut == 0) return;
    const double gain = gain_of(top) - price - splitter_.parameters_ * std::log(count_) / 2;
    if (!best_ || gain > best_->gain) best_ = Choice{input_, side_of(cut), sizes_[0] > 0, gain};
  }

  /// Ranks the cut that has `left_` and so many cases on one side.
  double merit(double size) const {
    if (splitter_.is_regression_) return left_[1] * left_[1] * count_ / (size * (count_ - size));
    double score = -splitter_.whole_(size) - splitter_.whole_(count_ - size);
    for (const Code code : classes_)
      score += splitter_.part_(left_[code]) + splitter_.part_(totals_[code] - left_[code]);
    return score;
  }

  double gain_of(double merit) const {
    if (!splitter_.is_regression_) return merit - unsplit_;
    return -count_ / 2 * std::log(std::max(1 - merit / (node_.variance * count_), 1e-12));
  }

  std::vector<Code> side_of(std::size_t cut) const {
    const auto middle = order_.begin() + static_cast<std::ptrdiff_t>(cut);
    std::vector<Code> codes(order_.begin(), middle);
    if (splitter_.problem_.training.attributes[splitter_.problem_.inputs[input_]].is_continuous()) {
      // Empty bins between the sides are shared out.
      if (codes.back() != 0) {
        for (Code code = codes.back() + 1, end = (code + *middle + 1) / 2; code < end; ++code) codes.push_back(code);
      }
    } else if (cut * 2 > order_.size() || (cut * 2 == order_.size() && std::ranges::contains(codes, 0))) {
      codes.assign(middle, order_.end());
    }
    std::ranges::sort(codes);
    return codes;
  }

  const Splitter& splitter_;
  const TreeNode& node_;
  std::size_t width_;
  double count_;
  std::vector<double> histogram_;
  std::vector<double> totals_;
  std::vector<double> left_;
  std::vector<Code> classes_;  ///< Those that occur, the commonest first.
  double unsplit_ = 0;
  std::size_t input_ = 0;
  std::vector<double> sizes_;
  std::vector<Code> order_;
  std::optional<Choice> best_;
};

Splitter::Terms::Terms(double prior, std::size_t cases) : prior_(prior) {
  for (std::size_t count = 0; count <= std::min<std::size_t>(cases, 1 << 15); ++count) {
    table_.push_back(compute(static_cast<double>(count)));
  }
}

double Splitter::Terms::compute(double count) const {
  if (prior_ == 0) return count == 0 ? 0 : count * std::log(count);
  int sign = 0;
  return lgamma_r(count + prior_, &sign) - lgamma_r(prior_, &sign);
}

Splitter::Splitter(const Problem& problem)
    : problem_(problem),
      is_regression_(problem.is_regression()),
      width_(problem.summary().size()),
      least_support_(problem.training.number("MINIMUM_SUPPORT")),
      coders_(coders_of(problem)),
      offsets_(offsets_of(coders_)),
      bins_(problem, [&](std::size_t input, std::size_t at) { return offsets_[input] + coders_[input].at(at); }) {
  const std::size_t count = problem.census.count;
  if (least_support_ < 1) least_support_ = std::max(1.0, least_support_ * static_cast<double>(count));
  if (is_regression_) {
    deviations_ = problem.deviations();
    parameters_ = 1;
    return;
  }
  codes_ = problem.coder(problem.target).all(count);
  const auto classes = static_cast<double>(problem.summary().seen().size());
  const double method = problem.training.number("SCORE_METHOD");
  const double prior = method == 1 ? 0 : method == 3 ? 1 : kPriorCases / classes;
  if (method == 1) parameters_ = classes - 1;
  part_ = Terms(prior, count);
  whole_ = Terms(prior * classes, count);
}

TreeNode Splitter::describe(std::span<const std::uint32_t> cases) const {
  TreeNode node{.counts = std::vector<double>(width_)};
  if (!is_regression_) {
    for (const std::uint32_t index : cases) ++node.counts[codes_[index]];
    return node;
  }
  const auto count = static_cast<double>(cases.size());
  const double origin = deviations_[cases.front()];
  double sum = 0;
  double squares = 0;
  for (const std::uint32_t index : cases) {
    sum += deviations_[index] - origin;
    squares += (deviations_[index] - origin) * (deviations_[index] - origin);
  }
  node.counts.back() = count;
  node.mean = problem_.summary().mean + (origin + sum / count);
  node.variance = std::max(0.0, (squares - sum * sum / count) / count);
  return node;
}

std::vector<double> Splitter::histogram(const TreeNode& node, std::span<const std::uint32_t> cases) const {
  const double centre = node.mean - problem_.summary().mean;
  const auto add = [&](std::span<const std::uint32_t> some, std::span<double> sums) {
    for (std::size_t i = 0; i < some.size(); ++i) {
      if (i + 8 < some.size()) __builtin_prefetch(bins_[some[i + 8]].data());
      if (is_regression_) {
        const double deviation = deviations_[some[i]] - centre;
        for (const std::uint32_t bin : bins_[some[i]]) {
          ++sums[bin * 2];
          sums[bin * 2 + 1] += deviation;
        }
      } else {
        const Code code = codes_[some[i]];
        for (const std::uint32_t bin : bins_[some[i]]) ++sums[bin * width_ + code];
      }
    }
  };
  return sum_over<double>(cases, 1 << 14, offsets_.back() * width_, problem_.training.job, add);
}

std::optional<Splitter::Choice> Splitter::choose(const TreeNode& node, std::span<const std::uint32_t> cases) const {
  const auto count = static_cast<double>(cases.size());
  const bool is_pure = is_regression_ ? node.variance == 0 : std::ranges::contains(node.counts, count);
  if (is_pure || count < 2 * least_support_) return std::nullopt;
  return Search(*this, node, cases).run();
}

Split Splitter::split_of(const Choice& choice) const {
  Split split{.attribute = problem_.inputs[choice.input], .codes = choice.codes, .saw_missing = choice.saw_missing};
  if (problem_.training.attributes[split.attribute].is_continuous()) {
    const Code last = choice.codes.back();
    split.threshold =
        last == 0 ? -std::numeric_limits<double>::infinity() : coders_[choice.input].thresholds()[last - 1];
    std::erase_if(split.codes, [](Code code) { return code != 0; });
  }
  return split;
}

std::size_t Splitter::partition(const Choice& choice, std::span<std::uint32_t> cases) const {
  const std::uint32_t offset = offsets_[choice.input];
  std::vector<std::uint8_t> is_first(coders_[choice.input].size());
  for (const Code code : choice.codes) is_first[code] = 1;
  const bool is_sparse = problem_.training.data.values[problem_.inputs[choice.input]].is_sparse;
  const auto code_of = [&](std::span<const std::uint32_t> row) -> Code {
    if (!is_sparse) return row[choice.input] - offset;
    const auto found = std::ranges::lower_bound(row, offset);
    return found != row.end() && *found - offset < is_first.size() ? *found - offset : 0;
  };
  std::vector<std::uint32_t> others(cases.size());
  std::size_t firsts = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const std::uint32_t index = cases[i];
    cases[firsts] = others[i - firsts] = index;
    firsts += is_first[code_of(bins_[index])];
  }
  std::copy_n(others.begin(), cases.size() - firsts, cases.subspan(firsts).begin());
  return firsts;
}

}  // namespace ck::mining::supervised
