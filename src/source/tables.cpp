#include "source/tables.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "source/folder.h"

namespace ck::source {

std::vector<std::string> row_filters(const sql::Table& table, std::string_view row_number,
                                     std::span<const std::int64_t> firsts) {
  const auto hides = [&](const sql::Field& field) { return equals_ignoring_case(field.name, row_number); };
  if (firsts.size() < 2 || std::ranges::any_of(table.columns, hides)) return {};
  std::vector<std::string> filters;
  filters.reserve(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    filters.push_back(ck::format("{} BETWEEN {} AND {}", row_number, firsts[i],
                                 i + 1 < firsts.size() ? firsts[i + 1] - 1 : INT64_MAX));
  }
  return filters;
}

void keep_columns_of(const std::string& file, const std::vector<std::string>& names, sql::Table& table) {
  std::unordered_set<std::string> present;
  for (const std::string& name : names) present.insert(name_key(name));
  std::erase_if(table.columns, [&](const sql::Field& field) {
    if (present.contains(name_key(field.name))) return false;
    table.remark += ck::format("{}The file '{}' lacks '{}'.", table.remark.empty() ? "" : " ", file, field.name);
    return true;
  });
  if (table.columns.empty())
    fail(ErrorKind::Source, "The file '{}' has no column in common with the table's other files.", file);
}

}  // namespace ck::source
