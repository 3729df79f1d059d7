#pragma once

// What an algorithm is given, and what it gives back.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "mining/algorithm.h"
#include "mining/archive.h"
#include "mining/content.h"
#include "mining/prediction.h"

namespace ck::mining {

/// A model as it is now defined, with the attributes that training found.
struct Subject {
  const Structure& structure;
  const Model& model;
  std::span<const Attribute> attributes;
};

struct Training : Subject {
  const Cases& cases;  ///< There is at least one.
  const Dataset& data;
  const Job& job;

  /// A parameter as the model sets it, or its default. It is within its range.
  double number(std::string_view parameter) const;
  std::string text(std::string_view parameter) const;
};

class Learned {
 public:
  virtual ~Learned() = default;

  /// For `Algorithm::load`. It calls attributes and columns by position, never by name.
  virtual void save(Saver& saver) const = 0;
  virtual std::vector<Node> content(const Subject& subject) const = 0;
  /// This and what the subject refers to outlive the predictor.
  virtual std::unique_ptr<Predictor> predictor(const Subject& subject, Dataset data) const = 0;

  // As in `Trained`.
  virtual const std::vector<Series>& series() const;
  virtual std::vector<Forecast> forecast(std::size_t series, std::size_t first, std::size_t last) const;
};

}  // namespace ck::mining
