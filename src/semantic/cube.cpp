#include "semantic/cube.h"

#include <ranges>

#include "base/error.h"

namespace ck::semantic {
namespace {

std::unique_ptr<const model::Cube> trimmed(const model::Cube& whole, const SecurityView& view) {
  if (view.hidden_measures.empty()) return nullptr;
  auto cube = std::make_unique<model::Cube>(whole);
  for (const auto hidden : std::views::reverse(view.hidden_measures))
    cube->measures.erase(cube->measures.begin() + hidden);
  return cube;
}

}  // namespace

Cube::Cube(std::shared_ptr<const scan::Scanner> scanner, std::size_t index, SecurityView view)
    : scanner_(std::move(scanner)),
      trimmed_(trimmed(scanner_->snapshot().model()->cubes.at(index), view)),
      model_(trimmed_ ? *trimmed_ : scanner_->snapshot().model()->cubes[index]),
      view_(std::move(view)),
      by_role_(schema().roles.size()) {
  hierarchies_.push_back(std::make_unique<Hierarchy>(model_));
  for (const model::CubeDimension& shown : model_.dimensions) {
    auto dimension = std::make_unique<Dimension>(scanner_->snapshot(), shown, dimensions_.size(), view_);
    const auto add = [&](const auto& source) {
      hierarchies_.push_back(std::make_unique<Hierarchy>(HierarchyId(hierarchies_.size()), *dimension, source));
      dimension->hierarchies_.push_back(hierarchies_.back().get());
    };
    for (const model::Hierarchy& user : shown.hierarchies) add(user);
    for (std::size_t attribute = 0; attribute < shown.attributes.size(); ++attribute) {
      if (shown.attributes[attribute].has_hierarchy) add(star::AttributeId(attribute));
    }
    by_role_[shown.role] = dimension.get();
    dimensions_.push_back(std::move(dimension));
  }
}

const Dimension& Cube::dimension(star::RoleId role) const {
  check(role < by_role_.size() && by_role_[role] != nullptr, "the role belongs to the cube");
  return *by_role_[role];
}

const star::Measure& Cube::stored(Node measure) const {
  const model::Measure& shown = model_.measures[measure];
  return schema().facts[shown.fact].measures[shown.stored];
}

void Cube::require_queryable() const {
  if (!model_.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", model_.unsupported);
  if (scanner_->snapshot().state(model_) == data::State::Unprocessed) {
    fail(ErrorKind::Unprocessed, "The cube '{}' is not processed. Process it, then query again.", model_.label.name);
  }
}

}  // namespace ck::semantic
