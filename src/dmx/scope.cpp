#include "dmx/scope.h"

#include "base/text.h"
#include "dmx/names.h"

namespace ck::dmx {

Scope Scope::within(const Relation& relation) const {
  return {context, this, relation.columns, relation.focus ? relation.focus : focus, relation.collation};
}

Scope::Found Scope::find(std::span<const std::string> path) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const Term& column : scope->columns) {
      if (column.field.access != Field::Access::Withheld && same_name(column.field.name, path.back()) &&
          has_qualifiers(column, path.first(path.size() - 1))) {
        return {&column, scope};
      }
    }
  }
  return {};
}

const Term& Scope::column(std::span<const std::string> path, Position position) const {
  if (const Term* found = find(path).column) return *found;
  std::vector<std::string> paths;
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const Term& column : scope->columns) {
      if (column.field.access == Field::Access::Withheld) continue;
      paths.push_back(column.field.name);
      for (const std::string& qualifier : column.qualifiers) paths.push_back(qualifier + "." + column.field.name);
    }
  }
  unknown("there is no column", {join(path, "."), position}, std::vector<std::string_view>(paths.begin(), paths.end()));
}

bool has_qualifiers(const Term& column, std::span<const std::string> qualifiers) {
  for (const std::string& own : column.qualifiers) {
    if (!qualifiers.empty() && same_name(own, qualifiers.front())) qualifiers = qualifiers.subspan(1);
  }
  return qualifiers.empty();
}

void qualify(std::span<Term> columns, std::string_view qualifier) {
  if (qualifier.empty()) return;
  for (Term& column : columns) column.qualifiers.emplace(column.qualifiers.begin(), qualifier);
}

}  // namespace ck::dmx
