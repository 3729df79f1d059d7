#include "process/parent_child.h"

#include <algorithm>

namespace ck::process {
namespace {

using star::kAll;
using star::Member;

constexpr std::uint32_t kMaxDepth = 1000;

bool is_blank(const ColumnView& column, std::size_t row) {
  const Value value = column.value(row);
  return value.is_null() || value == Value("") || (value.is_number() && convert(value, DataType::Double) == Value(0.0));
}

/// A member that is its own ancestor, or that lies deeper than the limit; `kAll` if there is none.
Member find_bottomless(const std::vector<Member>& parents, bool& in_cycle) {
  constexpr std::uint32_t kOnPath = kAll;
  std::vector<std::uint32_t> depths(parents.size());
  std::vector<Member> path;
  for (Member start = 0; start < parents.size(); ++start) {
    Member at = start;
    for (; at != kAll && depths[at] == 0; at = parents[at]) {
      depths[at] = kOnPath;
      path.push_back(at);
    }
    in_cycle = at != kAll && depths[at] == kOnPath;
    if (in_cycle) return at;
    for (std::uint32_t depth = at == kAll ? 0 : depths[at]; !path.empty(); path.pop_back()) {
      depths[path.back()] = ++depth;
      if (depth > kMaxDepth) return path.back();
    }
  }
  return kAll;
}

}  // namespace

std::vector<Member> find_parents(const star::Dimension& dimension, const AttributeRows& rows,
                                 const AttributeBuilder& key, const data::Dimension* extended, KeyErrors& errors) {
  const star::ParentChild& rules = *dimension.parent_child;
  const auto& chosen = key.chosen_rows();
  const std::vector<Member> parent_of_row = key.find(rows.parent);
  std::vector<Member> parents(chosen.size());
  std::vector<bool> settled(chosen.size());
  const std::vector<Member> kept = extended != nullptr ? key.successors(*extended) : std::vector<Member>();
  for (Member earlier = 0; earlier < kept.size(); ++earlier) {
    const Member parent = extended->parents()[earlier];
    parents[kept[earlier]] = parent == kAll ? kAll : kept[parent];
    settled[kept[earlier]] = true;
  }
  for (Member member = 0; member < chosen.size(); ++member) {
    if (settled[member]) continue;
    const std::uint32_t row = chosen[member];
    parents[member] = parent_of_row[row];
    // A null parent means none, even where a member has the null key.
    const bool null = std::ranges::all_of(rows.parent, [&](const ColumnView& column) { return column.is_null(row); });
    if ((parents[member] == member && rules.root_if_self) || (null && rules.root_if_blank)) {
      parents[member] = kAll;
      continue;
    }
    if (parents[member] != kAll || rules.root_if_missing) continue;
    const bool blank =
        std::ranges::all_of(rows.parent, [&](const ColumnView& column) { return is_blank(column, row); });
    if (blank && rules.root_if_blank) continue;
    // A tolerated orphan becomes a root, so that its facts stay in the hierarchy.
    errors.report(
        Fault::NotFound,
        [&] {
          const auto& items = dimension.attributes[rules.attribute].keys;
          return describe(Fault::NotFound, rows.table, items, rows.parent, row, dimension, dimension.key);
        },
        "The member was moved to the top level.");
    ++errors.orphans;
  }
  parents.push_back(kAll);

  bool in_cycle = false;
  if (const Member member = find_bottomless(parents, in_cycle); member != kAll) {
    const std::string name = data::display_text(rows.keys.front().value(chosen[member]));
    const std::string& attribute = dimension.attributes[rules.attribute].name;
    if (in_cycle) {
      fail(ErrorKind::Key,
           "The parent-child attribute '{}' has a cycle: the member with key '{}' in table '{}' is its own ancestor.",
           attribute, name, rows.table);
    }
    fail(ErrorKind::Limit, "The member with key '{}' of the parent-child attribute '{}' lies over {} levels deep.",
         name, attribute, kMaxDepth);
  }
  return parents;
}

}  // namespace ck::process
