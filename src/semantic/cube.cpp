#include "semantic/cube.h"

#include <ranges>

#include "base/error.h"
#include "scan/remote.h"
#include "semantic/cube_source.h"

namespace ck::semantic {
namespace {

std::unique_ptr<const model::Cube> trimmed(const model::Cube& whole, const SecurityView& view) {
  if (view.hidden_measures.empty()) return nullptr;
  auto cube = std::make_unique<model::Cube>(whole);
  for (const auto hidden : std::views::reverse(view.hidden_measures))
    cube->measures.erase(cube->measures.begin() + hidden);
  return cube;
}

std::shared_ptr<const MemberSource> members_in(const scan::Scanner& scanner, star::DimensionId id) {
  const auto& stored = scanner.snapshot().dimension(id);
  if (!stored || scanner.remote() == nullptr || !scanner.remote()->is_unread(id)) return members_of(stored);
  return unread_members(scanner.snapshot().schema(), id);
}

}  // namespace

Cube::Cube(std::shared_ptr<const scan::Scanner> scanner, std::size_t index, SecurityView view)
    : scanner_(std::move(scanner)),
      schema_(scanner_->snapshot().schema()),
      trimmed_(trimmed(scanner_->snapshot().model()->cubes.at(index), view)),
      model_(trimmed_ ? *trimmed_ : scanner_->snapshot().model()->cubes[index]),
      view_(std::move(view)) {
  add_dimensions();
}

Cube::Cube(std::shared_ptr<const scan::Scanner> scanner, std::shared_ptr<const CubeSource> source, SecurityView view)
    : scanner_(std::move(scanner)),
      source_(std::move(source)),
      schema_(source_->schema()),
      model_(source_->model()),
      view_(std::move(view)) {
  add_dimensions();
}

void Cube::add_dimensions() {
  by_role_.resize(schema_.roles.size());
  hierarchies_.push_back(std::make_unique<Hierarchy>(model_));
  for (const model::CubeDimension& shown : model_.dimensions) {
    auto members = source_ ? source_->members(shown.role) : members_in(*scanner_, schema_.roles[shown.role].dimension);
    auto dimension = std::make_unique<Dimension>(schema_.dimension_of(shown.role), std::move(members), shown,
                                                 dimensions_.size(), view_);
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
  if (!source_ && scanner_->snapshot().state(model_) == data::State::Unprocessed) {
    fail(ErrorKind::Unprocessed, "The cube '{}' is not processed. Process it, then query again.", model_.label.name);
  }
}

}  // namespace ck::semantic
