#include "refresh/totals/member_changes.h"

#include <algorithm>
#include <map>

#include "data/entries.h"

namespace ck::refresh {
namespace {

using star::AttributeId;
using star::Member;

std::optional<AttributeId> find_attribute(const data::Dimension* dimension, const std::string& id) {
  if (dimension == nullptr) return std::nullopt;
  const std::vector<star::Attribute>& attributes = dimension->definition().attributes;
  const auto found = std::ranges::find(attributes, id, &star::Attribute::id);
  return found == attributes.end() ? std::nullopt : std::optional(AttributeId(found - attributes.begin()));
}

/// Of two versions with the same attributes in the same places.
class Matching {
 public:
  Matching(const data::Dimension& before, const data::Dimension& after) : before_(before), after_(after) {}

  void count(AttributeId attribute, MemberChanges& changes) {
    const star::Dimension& definition = after_.definition();
    const std::vector<Member>& successors = successors_of(attribute);
    std::vector<std::uint8_t> moved(changes.before);
    for (const star::Attribute::Relationship& relationship : definition.attributes[attribute].relationships) {
      mark_moves(successors, before_.related(attribute, relationship.to), after_.related(attribute, relationship.to),
                 successors_of(relationship.to), moved);
    }
    if (definition.parent_child && attribute == definition.key)
      mark_moves(successors, before_.parents(), after_.parents(), successors, moved);
    for (Member member = 0; member < changes.before; ++member) {
      if (successors[member] == star::kAll) {
        ++changes.removed;
      } else if (before_.name(attribute, member) != after_.name(attribute, successors[member])) {
        ++changes.renamed;
      }
    }
    changes.moved = std::ranges::count(moved, 1);
    changes.added = changes.after + changes.removed - changes.before;
  }

 private:
  /// For each old member, the unknown one included: the new one with its key, or `star::kAll`.
  const std::vector<Member>& successors_of(AttributeId attribute) {
    const auto [found, is_new] = successors_.try_emplace(attribute);
    std::vector<Member>& members = found->second;
    if (!is_new) return members;
    if (before_.unknown(attribute) > 0) members = after_.find_all(attribute, before_.key_columns(attribute));
    std::ranges::replace(members, after_.unknown(attribute), star::kAll);
    members.push_back(after_.unknown(attribute));
    return members;
  }

  /// A target of `star::kAll` is the parent of a root.
  static void mark_moves(std::span<const Member> successors, std::span<const Member> old_targets,
                         std::span<const Member> new_targets, std::span<const Member> targets_successors,
                         std::span<std::uint8_t> moved) {
    for (Member member = 0; member < moved.size(); ++member) {
      if (successors[member] == star::kAll) continue;
      const Member was = old_targets[member];
      const Member is = new_targets[successors[member]];
      if (was == star::kAll || is == star::kAll ? was != is : targets_successors[was] != is) moved[member] = 1;
    }
  }

  const data::Dimension& before_;
  const data::Dimension& after_;
  std::map<AttributeId, std::vector<Member>> successors_;
};

}  // namespace

std::vector<MemberChanges> member_changes(const data::Dimension* before, const data::Dimension* after, const Job& job) {
  std::vector<MemberChanges> all;
  if (before == nullptr && after == nullptr) return all;
  std::optional<Matching> matching;
  if (before != nullptr && after != nullptr && before->signature().structure == after->signature().structure)
    matching.emplace(*before, *after);
  const star::Dimension& definition = (after != nullptr ? after : before)->definition();
  for (std::size_t a = 0; a < definition.attributes.size(); ++a) {
    job.cancellation.poll();
    const AttributeId id(a);
    // A dimension that comes or goes whole needs only one line.
    if (definition.is_parent(id) || ((before == nullptr || after == nullptr) && id != definition.key)) continue;
    MemberChanges changes{definition.attributes[id].name};
    if (const auto old = find_attribute(before, definition.attributes[id].id)) changes.before = before->unknown(*old);
    if (after != nullptr) changes.after = after->unknown(id);
    if (matching) matching->count(id, changes);
    if (changes.before != changes.after || changes.removed + changes.renamed + changes.moved > 0)
      all.push_back(std::move(changes));
  }
  return all;
}

}  // namespace ck::refresh
