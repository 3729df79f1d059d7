#include "model/cube/deletion.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "model/cube/lower.h"

namespace ck::assl {
namespace {

/// A property by which one object names another, such as `DimensionID`.
struct Reference {
  std::string property;
  std::string_view id;

  bool is_in(const xml::Element& element) const {
    if (element.name == property) return equals_ignoring_case(trim(element.text), id);
    const std::string* attribute = element.attribute(property);
    if (attribute != nullptr && equals_ignoring_case(*attribute, id)) return true;
    return std::ranges::any_of(element.children, [&](const xml::Element& child) { return is_in(child); });
  }
};

/// The innermost major object that holds the reference.
std::optional<Path> user_of(const Reference& reference, const xml::Element& object, const Path& path) {
  if (!reference.is_in(object)) return std::nullopt;
  for (const KindInfo& kind : kinds()) {
    if (kind.parent != path.kind()) continue;
    for (const xml::Element& child : object.items(kind.collection)) {
      if (auto user = user_of(reference, child, path.child(kind.kind, id_of(child)))) return user;
    }
  }
  return path;
}

void reject_if_in_use(const xml::Element& database, const Path& deleted) {
  // Nothing refers to a partition, and a batch may hold thousands.
  if (deleted.kind() == Kind::Database || deleted.kind() == Kind::Partition) return;
  const xml::Element* parent = try_find(database, deleted.parent());
  if (parent == nullptr || try_find(database, deleted) != nullptr) return;
  const Reference reference{ck::format("{}ID", info(deleted.kind()).element), deleted.steps.back().id};
  if (const std::optional<Path> user = user_of(reference, *parent, deleted.parent())) {
    fail(ErrorKind::Invalid, "The {} cannot be deleted, because {} uses it. Alter or delete that in the same Batch.",
         describe_within(deleted), describe_within(*user));
  }
}

}  // namespace

model::Database lower_edited(const xml::Element& database, std::span<const Path> edited) {
  try {
    return lower(database);
  } catch (const Error&) {
    for (const Path& path : edited) reject_if_in_use(database, path);
    throw;
  }
}

}  // namespace ck::assl
