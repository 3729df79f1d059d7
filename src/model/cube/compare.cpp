#include "model/cube/compare.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/cube/object.h"

namespace ck::assl {
namespace {

/// Besides the two that default to each other, those that the server writes.
constexpr auto kNotCompared =
    std::to_array<std::string_view>({"ID", "Name", "CreatedTimestamp", "LastSchemaUpdate", "LastProcessed",
                                     "LastUpdate", "State", "EstimatedSize", "EstimatedRows"});

bool same(const xml::Element& left, const xml::Element& right) {
  const auto same_attribute = [](const xml::Attribute& a, const xml::Attribute& b) {
    return a.name == b.name && a.value == b.value;
  };
  return left.name == right.name && trim(left.text) == trim(right.text) &&
         std::ranges::equal(left.attributes, right.attributes, same_attribute) &&
         std::ranges::equal(left.children, right.children, same);
}

std::vector<const xml::Element*> own_properties(const xml::Element& object, Kind kind) {
  std::vector<const xml::Element*> properties;
  for (const xml::Element& child : object.children) {
    const auto holds = [&](const KindInfo& inner) { return inner.parent == kind && inner.collection == child.name; };
    if (!std::ranges::contains(kNotCompared, child.name) && std::ranges::none_of(kinds(), holds)) {
      properties.push_back(&child);
    }
  }
  std::ranges::stable_sort(properties, {}, &xml::Element::name);
  return properties;
}

void compare(const xml::Element& before, const xml::Element& after, const NamedPath& path,
             std::vector<Difference>& found) {
  using enum Difference::Change;
  if (name_of(before) != name_of(after) ||
      !std::ranges::equal(own_properties(before, path.kind()), own_properties(after, path.kind()),
                          [](const xml::Element* left, const xml::Element* right) { return same(*left, *right); })) {
    found.push_back({Altered, path});
  }
  for (const KindInfo& kind : kinds()) {
    if (kind.parent != path.kind()) continue;
    const Siblings old(before.items(kind.collection));
    const Siblings now(after.items(kind.collection));
    for (const xml::Element& child : after.items(kind.collection)) {
      if (const xml::Element* twin = old.find(id_of(child))) {
        compare(*twin, child, path.child(kind.kind, child), found);
      } else {
        found.push_back({Created, path.child(kind.kind, child)});
      }
    }
    for (const xml::Element& child : before.items(kind.collection)) {
      if (now.find(id_of(child)) == nullptr) found.push_back({Deleted, path.child(kind.kind, child)});
    }
  }
}

}  // namespace

std::vector<Difference> differences(const xml::Element& before, const xml::Element& after) {
  std::vector<Difference> found;
  compare(before, after, NamedPath().child(Kind::Database, after), found);
  return found;
}

}  // namespace ck::assl
