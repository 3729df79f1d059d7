#include "engine/refresh/annotate.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/tabular/identity.h"

namespace ck::engine {
namespace {

using assl::Kind;
using Text = std::optional<std::string>;

/// `holder` is in `database`.
void set_annotation(tmsl::Object& database, tmsl::Object& holder, std::string_view name, const Text& text) {
  const tmsl::Object* old = holder.find("annotations", name);
  if (!text) {
    if (old == nullptr) return;
    const std::ptrdiff_t position = old - holder.children("annotations").data();
    std::vector<tmsl::Object>& all = holder.edit("annotations");
    all.erase(all.begin() + position);
    if (all.empty()) holder.erase("annotations");
    return;
  }
  tmsl::Object annotation(tmsl::Type::Annotation);
  annotation.set("name", std::string(name));
  annotation.set("value", *text);
  tmsl::Adoption adoption(&database, now_utc().microseconds / 1'000'000);
  adoption.adopt(annotation, old);
  (old != nullptr ? *holder.edit("annotations", name) : holder.add("annotations", annotation)) = annotation;
  adoption.finish(database);
}

tmsl::Object& table_in(tmsl::Object& database, const refresh::Table& table) {
  tmsl::Object* found = database.edit("model").front().edit("tables", table.name);
  check(found != nullptr, "an annotated table is in its draft");
  return *found;
}

xml::Element& table_in(xml::Element& database, const refresh::Table& table) {
  // The element is ours to change, so the cast only undoes the constness of the look-up.
  return const_cast<xml::Element&>(assl::find(database, assl_path(assl::id_of(database), table)));
}

}  // namespace

assl::Path assl_path(std::string_view database_id, const refresh::Table& table) {
  const assl::Path database = database_path(database_id);
  if (table.kind == refresh::Table::Kind::Dimension) return database.child(Kind::Dimension, table.id);
  if (table.cube_id.empty()) fail(ErrorKind::Invalid, "The {} has no measure group.", table.describe());
  return database.child(Kind::Cube, table.cube_id).child(Kind::MeasureGroup, table.id);
}

void annotate_database(Draft& draft, std::string_view name, const Text& text) {
  if (!draft.definition()->tree) return assl::set_annotation(draft.amend_assl(), name, text);
  tmsl::Object& database = draft.amend_tree();
  set_annotation(database, database, name, std::nullopt);
  set_annotation(database, database.edit("model").front(), name, text);
}

void annotate(Draft& draft, const refresh::Table& table, std::string_view name, const Text& text) {
  if (!draft.definition()->tree) return assl::set_annotation(table_in(draft.amend_assl(), table), name, text);
  tmsl::Object& database = draft.amend_tree();
  set_annotation(database, table_in(database, table), name, text);
}

// A part is usually still where its version had it, so annotating thousands searches for none.
void annotate(Draft& draft, const refresh::Part& part, std::string_view name, const Text& text) {
  if (part.table->kind == refresh::Table::Kind::Dimension) return annotate(draft, *part.table, name, text);
  if (draft.definition()->tree) {
    tmsl::Object& database = draft.amend_tree();
    tmsl::Object& table = table_in(database, *part.table);
    std::vector<tmsl::Object>& all = table.edit("partitions");
    const bool is_in_place = part.index < all.size() && all[part.index].name() == part.name;
    tmsl::Object* partition = is_in_place ? &all[part.index] : table.edit("partitions", part.name);
    check(partition != nullptr, "an annotated partition is in its draft");
    return set_annotation(database, *partition, name, text);
  }
  std::vector<xml::Element>& all = assl::collection(table_in(draft.amend_assl(), *part.table), "Partitions").children;
  const auto is_it = [&](const xml::Element& partition) {
    return equals_ignoring_case(assl::id_of(partition), part.id);
  };
  const auto found =
      part.index < all.size() && is_it(all[part.index]) ? all.begin() + part.index : std::ranges::find_if(all, is_it);
  check(found != all.end(), "an annotated partition is in its draft");
  assl::set_annotation(*found, name, text);
}

}  // namespace ck::engine
