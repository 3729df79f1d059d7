#include "mdx/properties.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "mdx/reference.h"
#include "semantic/captions.h"

namespace ck::mdx {
namespace {

using semantic::Hierarchy;

const Hierarchy& owner(const Scope& scope, Member member) { return scope.hierarchy(member.hierarchy); }

Value member_type(const Scope& scope, Member member) {
  enum : std::uint8_t { kRegular = 1, kAll, kMeasure, kFormula };
  member = scope.plain(member);
  if (!member.is_stored()) return int{kFormula};
  return int{member.hierarchy == kMeasures ? kMeasure : owner(scope, member).is_all(member.node) ? kAll : kRegular};
}

std::vector<Value> key_of(const Scope& scope, Member member) {
  member = scope.plain(member);
  if (!member.is_stored() || member.hierarchy == kMeasures) return {};
  return owner(scope, member).is_all(member.node) ? std::vector{Value(0)} : owner(scope, member).key(member.node);
}

Value member_key(const Scope& scope, Member member) {
  const std::vector<Value> key = key_of(scope, member);
  return key.size() == 1 ? key.front() : Value();
}

Value member_value(const Scope& scope, Member member) {
  member = scope.plain(member);
  return member.is_stored() ? owner(scope, member).value(member.node) : Value(scope.name(member));
}

Value dimension_name(const Scope& scope, Member member) {
  const semantic::Dimension* dimension = owner(scope, member).dimension();
  return dimension != nullptr ? dimension->unique_name() : owner(scope, member).unique_name();
}

Value description(const Scope& scope, Member member) {
  if (!member.is_stored()) return scope.calculation(member.node).constant("DESCRIPTION");
  return member.hierarchy == kMeasures ? Value(scope.cube().model().measures[member.node].label.description) : Value();
}

Value parent_name(const Kin& kin, Member member) {
  const Member above = kin.parent(member);
  return above.is_null() ? Value() : Value(kin.scope().unique_name(above));
}

Value parent_level(const Kin& kin, Member member) {
  const Member above = kin.parent(member);
  return above.is_null() ? 0 : std::int64_t{kin.scope().depth(above)};
}

Value skipped_levels(const Kin& kin, Member member) {
  const Member above = kin.parent(member);
  return std::int64_t{kin.scope().depth(member) - (above.is_null() ? 0 : kin.scope().depth(above) + 1)};
}

Value is_placeholder(const Scope& scope, Member member) { return Kin(scope, true).hides(scope.plain(member)); }

Value attribute_value(const Scope& scope, Member member, star::AttributeId attribute, bool typed, int locale) {
  member = scope.plain(member);
  const Hierarchy& hierarchy = owner(scope, member);
  if (!member.is_stored() || hierarchy.is_all(member.node)) return {};
  const semantic::Dimension& dimension = *hierarchy.dimension();
  const star::Dimension& definition = dimension.definition();
  const bool parent_child = hierarchy.origin() == Hierarchy::Origin::ParentChild;
  const star::AttributeId own = parent_child ? definition.key : scope.level(member).attribute;
  star::Member related = hierarchy.member(member.node);
  if (definition.is_parent(attribute) && own == definition.key) {
    related = dimension.data().parents()[related];
    attribute = definition.key;
  } else if (dimension.determines(own, attribute)) {
    // An ancestor of what the caller may see is shown, but its other attributes are not.
    if (!dimension.visible(own, related)) return {};
    related = dimension.map(own, attribute)(related);
  } else {
    return {};
  }
  if (related == star::kAll) return {};
  const std::vector<Value> key = typed ? dimension.data().key(attribute, related) : std::vector<Value>();
  const bool named_by_key = key.size() == 1 && !definition.attributes[attribute].name_column &&
                            definition.attributes[attribute].discretization == star::Attribute::Discretization::None;
  return named_by_key ? key.front() : Value(semantic::caption(dimension, attribute, related, locale));
}

/// The text that a companion of the member's attribute holds for it.
template <std::optional<star::AttributeId> model::Attribute::* companion>
Value companion_text(const Scope& scope, Member member) {
  member = scope.plain(member);
  const Hierarchy& hierarchy = owner(scope, member);
  if (!member.is_stored() || member.hierarchy == kMeasures || hierarchy.is_all(member.node) ||
      hierarchy.is_unknown(member.node) || hierarchy.is_data_member(member.node))
    return {};
  const auto attribute = hierarchy.dimension()->model().attributes[scope.level(member).attribute].*companion;
  // Formulas may name what the roles hide.
  if (!attribute || (companion != &model::Attribute::unary_operator && scope.cube().view().of_roles)) return {};
  const Value text = attribute_value(scope, member, *attribute, false, 0);
  return text == Value("") ? Value() : text;
}

Value is_data_member(const Scope& scope, Member member) {
  return member.is_stored() && owner(scope, member).is_data_member(member.node);
}
Value name_of(const Scope& scope, Member member) { return scope.name(member); }
Value caption_of(const Kin& kin, Member member) { return kin.caption(member); }
Value unique_name_of(const Scope& scope, Member member) { return scope.unique_name(member); }
Value level_number(const Scope& scope, Member member) { return std::int64_t{scope.depth(member)}; }
Value ordinal(const Scope&, Member member) { return member.is_stored() ? std::int64_t{member.node} : 0; }
Value nothing(const Scope&, Member) { return {}; }

struct Intrinsic {
  PropertyInfo info;
  Value (*read)(const Scope&, Member);
  Value (*read_kin)(const Kin&, Member) = nullptr;  ///< In place of `read`, where the request matters.
};

constexpr auto kIntrinsics = std::to_array<Intrinsic>({
    {{"CATALOG_NAME", DataType::Text},
     [](const Scope& scope, Member) { return Value(scope.cube().scanner().snapshot().model()->label.name); }},
    {{"SCHEMA_NAME", DataType::Text}, nothing},
    {{"CUBE_NAME", DataType::Text}, [](const Scope& scope, Member) { return Value(scope.cube().model().label.name); }},
    {{"DIMENSION_UNIQUE_NAME", DataType::Text}, dimension_name},
    {{"HIERARCHY_UNIQUE_NAME", DataType::Text},
     [](const Scope& scope, Member member) { return Value(owner(scope, member).unique_name()); }},
    {{"LEVEL_UNIQUE_NAME", DataType::Text},
     [](const Scope& scope, Member member) { return Value(scope.level(member).unique_name); }},
    {{"LEVEL_NUMBER", DataType::Integer}, level_number},
    {{"MEMBER_ORDINAL", DataType::Integer}, ordinal},
    {{"MEMBER_NAME", DataType::Text}, name_of},
    {{"MEMBER_UNIQUE_NAME", DataType::Text}, unique_name_of},
    {{"MEMBER_TYPE", DataType::Integer}, member_type},
    {{"MEMBER_GUID", DataType::Text}, nothing},
    {{"MEMBER_CAPTION", DataType::Text}, nullptr, caption_of},
    {{"CHILDREN_CARDINALITY", DataType::Integer},
     nullptr,
     [](const Kin& kin, Member member) { return Value(std::int64_t{kin.child_count(kin.scope().plain(member))}); }},
    {{"PARENT_LEVEL", DataType::Integer}, nullptr, parent_level},
    {{"PARENT_UNIQUE_NAME", DataType::Text}, nullptr, parent_name},
    {{"PARENT_COUNT", DataType::Integer},
     nullptr,
     [](const Kin& kin, Member member) { return Value(kin.parent(member).is_null() ? 0 : 1); }},
    {{"DESCRIPTION", DataType::Text}, description},
    {{"EXPRESSION", DataType::Text},
     [](const Scope& scope, Member member) {
       return member.is_stored() ? Value() : Value(scope.calculation(member.node).text);
     }},
    {{"MEMBER_KEY", DataType::Null}, member_key},
    {{"IS_PLACEHOLDERMEMBER", DataType::Boolean}, is_placeholder},
    {{"IS_DATAMEMBER", DataType::Boolean}, is_data_member},
    {{"MEMBER_VALUE", DataType::Null}, member_value},
    {{"UNARY_OPERATOR", DataType::Text}, companion_text<&model::Attribute::unary_operator>},
    {{"CUSTOM_ROLLUP", DataType::Text}, companion_text<&model::Attribute::custom_rollup>},
    {{"CUSTOM_ROLLUP_PROPERTIES", DataType::Text}, companion_text<&model::Attribute::custom_rollup_properties>},
    {{"SKIPPED_LEVELS", DataType::Integer}, nullptr, skipped_levels},
});

/// Shorter names, which an attribute of the same name hides.
constexpr auto kShortNames = std::to_array<Intrinsic>({
    {{"NAME", DataType::Text}, name_of},
    {{"CAPTION", DataType::Text}, nullptr, caption_of},
    {{"UNIQUE_NAME", DataType::Text}, unique_name_of},
    {{"KEY", DataType::Null}, member_key},
    {{"ID", DataType::Integer}, ordinal},
});

const Intrinsic* find_in(std::span<const Intrinsic> table, std::string_view name) {
  const auto found =
      std::ranges::find_if(table, [&](const Intrinsic& entry) { return equals_ignoring_case(entry.info.name, name); });
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

std::optional<MemberProperty> MemberProperty::find(const Scope& scope, HierarchyId hierarchy, std::string_view name) {
  MemberProperty property;
  const Intrinsic* intrinsic = find_in(kIntrinsics, name);
  const semantic::Dimension* dimension = scope.hierarchy(hierarchy).dimension();
  for (std::size_t index = 0; dimension != nullptr && index < dimension->model().attributes.size(); ++index) {
    if (dimension->definition().attributes[index].is_companion) continue;
    const std::string& attribute_name = dimension->model().attributes[index].label.name;
    if (!scope.same_name(attribute_name, name) || (intrinsic != nullptr && intrinsic->read != description)) continue;
    property.name_ = attribute_name;
    property.attribute_ = star::AttributeId(index);
    return property;
  }
  if (intrinsic == nullptr) intrinsic = find_in(kShortNames, name);
  if (intrinsic != nullptr) {
    property.name_ = intrinsic->info.name;
    property.type_ = intrinsic->info.type;
    property.intrinsic_ = intrinsic->read;
    property.of_kin_ = intrinsic->read_kin;
    return property;
  }
  const bool is_key = name.size() > 3 && name.size() < 7 && equals_ignoring_case(name.substr(0, 3), "KEY") &&
                      name.find_first_not_of("0123456789", 3) == std::string_view::npos;
  if (!is_key) return {};
  property.name_ = ascii_upper(name);
  property.type_ = DataType::Null;
  property.key_column_ = std::stoul(std::string(name.substr(3)));
  return property;
}

Value MemberProperty::read(const Kin& kin, Member member, bool typed) const {
  if (member.is_null()) return {};
  const Scope& scope = kin.scope();
  if (of_kin_ != nullptr) return of_kin_(kin, member);
  if (intrinsic_ != nullptr) return intrinsic_(scope, member);
  if (attribute_) return attribute_value(scope, member, *attribute_, typed, kin.locale());
  const std::vector<Value> key = key_of(scope, member);
  return *key_column_ < key.size() ? key[*key_column_] : Value();
}

}  // namespace ck::mdx
