#include <array>

#include "engine/refresh/cells.h"
#include "engine/refresh/operations.h"
#include "engine/versions/kept.h"
#include "refresh/totals/difference.h"

namespace ck::engine {
namespace {

std::optional<std::uint64_t> version_in(const json::Value& arguments, std::string_view member) {
  const json::Value* value = arguments.find(member);
  if (value == nullptr) return std::nullopt;
  if (value->integer() < 0) value->reject("'{}' is the number of a version", member);
  return value->integer();
}

}  // namespace

Result diff(const Operation& operation) {
  operation.arguments.allow_only({"database", "from", "to"});
  const KeptVersions versions(operation.context.catalog, operation.database()->model().id);
  const std::uint64_t to = version_in(operation.arguments, "to").value_or(versions.current_number());
  const std::optional<std::uint64_t> given = version_in(operation.arguments, "from");
  const std::uint64_t from = given ? *given : versions.before(to);
  const refresh::Subject before = subject_of(*versions.open(from));
  const refresh::Subject after = subject_of(*versions.open(to));

  constexpr std::array kChanges{"Changed", "Created", "Dropped", "Merged", "Loaded", "Cleared"};
  using enum Rowset::Type;
  Rowset rowset{{{"CHANGE"},
                 {"OBJECT"},
                 {"PARTITION"},
                 {"TOTAL"},
                 {"BEFORE", Variant},
                 {"AFTER", Variant},
                 {"DIFFERENCE", Variant},
                 {"DETAIL"},
                 {"FROM_VERSION", Long},
                 {"TO_VERSION", Long}}};
  for (const refresh::Difference& one : refresh::differences(before, after, operation.job())) {
    rowset.rows.push_back({kChanges.at(static_cast<std::size_t>(one.change)), one.table, text_or_null(one.partition),
                           one.total, one.before, one.after, one.difference, text_or_null(one.detail),
                           static_cast<std::int64_t>(from), static_cast<std::int64_t>(to)});
  }
  return {.rowset = std::move(rowset)};
}

}  // namespace ck::engine
