#include "mining/trained.h"

#include <algorithm>
#include <mutex>

#include "mining/columns.h"
#include "mining/learned.h"

namespace ck::mining {

struct Trained::Lazy {
  std::mutex mutex;
  std::vector<Node> content;  ///< Empty until it is made.
};

std::string Trained::train(const Structure& structure, const Model& model, const Cases& cases, const Job& job) {
  check_model(structure, model);
  if (cases.count == 0) {
    fail(ErrorKind::Invalid,
         "The mining model '{}' has no cases to train on. Check that the source of the structure '{}' has rows, and "
         "that "
         "the holdout and the model's filter leave some.",
         model.name, structure.name);
  }
  const Algorithm& algorithm = algorithm_named(model.algorithm);
  std::vector<Attribute> attributes;
  Dataset data{.count = cases.count};
  if (!std::ranges::contains(algorithm.inputs, Content::KeyTime)) {
    attributes = find_attributes(structure, model, cases, job);
    data = encode(structure, model, attributes, cases, job);
  }
  Saver saver;
  saver(attributes);
  algorithm.train({{structure, model, attributes}, cases, data, job})->save(saver);
  return std::move(saver).finish();
}

Trained::Trained(const Structure& structure, const Model& model, std::string_view bytes)
    : structure_(structure), model_(model), lazy_(std::make_unique<Lazy>()) {
  Loader loader(bytes);
  loader(attributes_);
  name_attributes(model, attributes_);
  learned_ = algorithm_named(model.algorithm).load(loader);
}

Trained::~Trained() = default;

const std::vector<Node>& Trained::content() const {
  const std::scoped_lock lock(lazy_->mutex);
  if (lazy_->content.empty()) lazy_->content = learned_->content({structure_, model_, attributes_});
  return lazy_->content;
}

Value Trained::value_of(const Outcome& outcome) const {
  const Attribute& attribute = attributes_[outcome.attribute];
  const StructureColumn& source = source_of(structure_, model_, attribute.column);
  if (attribute.is_continuous()) return value_from(outcome.number, source.type);
  if (outcome.state == kMissing) return {};
  return source.content == Content::Table ? attribute.key : attribute.states[outcome.state - 1];
}

std::unique_ptr<Predictor> Trained::predictor(const Cases& cases, const Job& job) const {
  return learned_->predictor({structure_, model_, attributes_}, encode(structure_, model_, attributes_, cases, job));
}

const std::vector<Series>& Trained::series() const { return learned_->series(); }

std::vector<Forecast> Trained::forecast(std::size_t series, std::size_t first, std::size_t last) const {
  return learned_->forecast(series, first, last);
}

}  // namespace ck::mining
