#include "semantic/tabular/cube_shape.h"

#include <algorithm>

#include "semantic/captions.h"

namespace ck::semantic {
namespace {

using Part = CubeShape::Column::Part;

bool is_property(const CubeShape::Grain& grain, const CubeShape::Column& column) {
  return column.attribute != grain.hierarchy->attributes().front();
}

Value of_calculated(const CubeShape::Grain& grain, const CubeShape::Column& column, Node member) {
  if (is_property(grain, column)) return {};
  const auto found = std::ranges::find(grain.calculated, member, &CubeShape::Calculated::node);
  switch (column.part) {
    case Part::Name: return found->caption;
    case Part::UniqueName: return found->unique_name;
    case Part::Ordinal: return std::int64_t{grain.hierarchy->size()} + 1 + (found - grain.calculated.begin());
    default: return {};
  }
}

Value of_property(const Hierarchy& owner, const CubeShape::Column& column, Node node, int locale) {
  const Dimension& dimension = *owner.dimension();
  const star::Member member = dimension.map(owner.attributes().front(), column.attribute)(owner.member(node));
  if (!dimension.visible(column.attribute, member)) return {};
  if (column.part == Part::Name) return caption(dimension, column.attribute, member, locale);
  return dimension.data().key(column.attribute, member)[column.key];
}

Value of_stored(const Cube& cube, const CubeShape::Grain& grain, const CubeShape::Column& column, Node member,
                int locale) {
  const Hierarchy& hierarchy = *grain.hierarchy;
  if (member == hierarchy.hidden_unknown()) return {};
  if (column.part == Part::Ordinal) return std::int64_t{member};
  if (member >= hierarchy.size() || hierarchy.depth(member) != grain.depth) return {};
  if (is_property(grain, column)) return of_property(hierarchy, column, member, locale);
  switch (column.part) {
    case Part::Name: return caption(cube, hierarchy, member, locale);
    case Part::Key: return hierarchy.key(member)[column.key];
    case Part::UniqueName: return hierarchy.unique_name(member);
    default: return hierarchy.is_unknown(member) ? Value() : hierarchy.value(member);
  }
}

}  // namespace

Value CubeShape::value(tabular::ColumnId column, Node member, int locale) const {
  if (member == kNoNode) return {};
  const Column& source = columns[column];
  const Grain& grain = grains[source.grain];
  const Value found =
      member >= kMaxNodes ? of_calculated(grain, source, member) : of_stored(*cube, grain, source, member, locale);
  Value typed = convert(found, model.columns[column].type);
  return typed.type() == DataType::Decimal ? typed.decimal().rescaled(Decimal::kCurrencyScale) : typed;
}

}  // namespace ck::semantic
