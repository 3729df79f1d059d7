#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mining/content.h"
#include "mining/prediction.h"

namespace ck::mining {

class Learned;

/// A model after training. Immutable, and safe for any number of threads.
class Trained {
 public:
  /// From all of the cases. Equal cases give equal bytes, on any number of cores. It fails as `check_model` does, and
  /// if there are no cases.
  static std::string train(const Structure& structure, const Model& model, const Cases& cases, const Job& job);

  /// From the bytes of `train`. The definition may differ in names from that of the training, and must outlive this.
  Trained(const Structure& structure, const Model& model, std::string_view bytes);
  ~Trained();

  const Structure& structure() const { return structure_; }
  const Model& model() const { return model_; }
  const std::vector<Attribute>& attributes() const { return attributes_; }
  /// Made on first use.
  const std::vector<Node>& content() const;
  /// What the outcome stands for, in its column's type: a state, a bucket's middle, a nested row's key. Null if
  /// missing.
  Value value_of(const Outcome& outcome) const;

  /// It keeps what it needs of the cases, and must not outlive this.
  std::unique_ptr<Predictor> predictor(const Cases& cases, const Job& job) const;

  /// Empty unless it is a time series model. In the order of their keys, then of their columns.
  const std::vector<Series>& series() const;
  /// Steps `first` to `last` after the end of the series, counted from 1.
  std::vector<Forecast> forecast(std::size_t series, std::size_t first, std::size_t last) const;

 private:
  struct Lazy;

  const Structure& structure_;
  const Model& model_;
  std::vector<Attribute> attributes_;
  std::unique_ptr<const Learned> learned_;
  std::unique_ptr<Lazy> lazy_;
};

}  // namespace ck::mining
