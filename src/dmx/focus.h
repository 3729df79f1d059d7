#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "dmx/term.h"
#include "mining/trained.h"

namespace ck::dmx {

/// The case, node or series at which a query stands, and what the model says about it. Functions read this.
class Focus {
 public:
  enum class Kind : std::uint8_t { Content, States, ModelCases, StructureCases, Filter, Prediction, Series };

  Focus(Kind kind, const mining::Structure& structure, const Job& job)
      : kind_(kind), structure_(structure), job_(job) {}
  Focus(Kind kind, std::shared_ptr<const mining::Trained> trained, const Job& job);

  Kind kind() const { return kind_; }
  const mining::Structure& structure() const { return structure_; }
  /// Unless it is about a structure.
  const mining::Trained& trained() const { return *trained_; }
  const mining::Model& model() const { return trained_->model(); }
  const mining::StructureColumn& source_of(std::size_t model_column) const;
  /// The first one of a model's column. Null if it has none.
  const mining::Attribute* attribute_of(std::size_t model_column) const;

  const mining::Cases& cases() const { return cases_; }
  void set_cases(mining::Cases cases);
  std::size_t index() const { return index_; }
  void seek(std::size_t index) { index_ = index; }

  mining::Predictor& predictor();
  // These two are worked out once for a case.
  const std::vector<mining::Outcome>& histogram(std::size_t attribute);
  const std::vector<mining::Membership>& clusters();

  const std::vector<mining::Node>& nodes();
  /// Fails if the content has no node of that unique name.
  std::size_t node_named(std::string_view name);
  /// Whether it is that node or lies below it.
  bool is_within(std::size_t node, std::size_t ancestor);

 private:
  template <typename Item>
  struct Kept {
    std::size_t index = SIZE_MAX;
    std::vector<Item> items;
  };

  Kind kind_;
  const mining::Structure& structure_;
  const Job& job_;
  std::shared_ptr<const mining::Trained> trained_;
  mining::Cases cases_;
  std::size_t index_ = 0;
  std::unique_ptr<mining::Predictor> predictor_;
  std::map<std::size_t, Kept<mining::Outcome>> histograms_;
  Kept<mining::Membership> clusters_;
  const std::vector<mining::Node>* nodes_ = nullptr;
  std::map<std::string_view, std::size_t> node_names_;
};

/// With no columns yet. It has a row for each of the focus's cases, or else `count` of them.
Relation relation_at(const std::shared_ptr<Focus>& focus, std::optional<std::size_t> count = {});

/// A column of the focus's case, from `Structure::columns`.
Term structure_term(const std::shared_ptr<Focus>& focus, std::size_t column);
/// Likewise from `Model::columns`. A nested table also has the structure's columns, for `StructureColumn`.
Term model_term(const std::shared_ptr<Focus>& focus, std::size_t column);

}  // namespace ck::dmx
