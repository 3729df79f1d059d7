#include "process/dimension_change.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "data/key_index.h"

namespace ck::process {
namespace {

using star::AttributeId;
using star::kAll;
using star::Member;

/// The new members that succeed none. The last successor is the unknown member, which is numbered last.
std::vector<Member> newcomers(std::span<const Member> successors) {
  std::vector<Member> members;
  if (successors.size() - std::ranges::count(successors, kAll) > successors.back()) return members;
  std::vector<std::uint8_t> taken(successors.back() + std::size_t{1});
  for (const Member member : successors) {
    if (member != kAll) taken[member] = 1;
  }
  for (Member member = 0; member < taken.size(); ++member) {
    if (taken[member] == 0) members.push_back(member);
  }
  return members;
}

}  // namespace

std::vector<Member> assign_ids(std::span<const Member> earlier_by_id, std::span<const Member> successors) {
  const std::vector<Member> added = newcomers(successors);
  auto next = added.begin();
  std::vector<Member> by_id;
  by_id.reserve(std::max(earlier_by_id.size(), successors.size()) + added.size());
  if (earlier_by_id.empty()) by_id.assign(successors.begin(), successors.end());
  for (const Member earlier : earlier_by_id) {
    by_id.push_back(earlier != kAll ? successors[earlier] : next != added.end() ? *next++ : kAll);
  }
  by_id.insert(by_id.end(), next, added.end());
  if (std::ranges::is_sorted(by_id) && by_id.back() != kAll) return {};
  return by_id;
}

DimensionChange::DimensionChange(std::shared_ptr<const data::Dimension> before,
                                 std::shared_ptr<const data::Dimension> after, Successors successors)
    : before_(std::move(before)),
      after_(std::move(after)),
      successors_(std::move(successors)),
      attributes_(successors_.size()) {
  for (std::size_t a = 0; a < attributes_.size(); ++a) {
    if (!successors_[a].empty()) compare(AttributeId(a));
  }
}

void DimensionChange::compare(AttributeId id) {
  const std::vector<Member>& successors = successors_[id];
  Attribute& attribute = attributes_[id];
  attribute.added = newcomers(successors);
  if (const auto gone = std::ranges::find(successors, kAll); gone != successors.end()) {
    attribute.deleted = static_cast<Member>(gone - successors.begin());
  }
  for (const auto& relationship : after_->definition().attributes[id].relationships) {
    const auto old_parents = before_->related(id, relationship.to);
    const auto new_parents = after_->related(id, relationship.to);
    const std::vector<Member>& parent_successors = successors_[relationship.to];
    auto& moved = attribute.moved.emplace_back();
    for (Member member = 0; member < successors.size(); ++member) {
      const Member now = successors[member];
      if (now != kAll && new_parents[now] != parent_successors[old_parents[member]]) moved.push_back(member);
    }
  }
}

// Where a member's old and new paths part, a member has moved, so only those need following.
bool DimensionChange::regroups(AttributeId from, AttributeId to) const {
  if (has_deleted(from)) return true;
  const star::Dimension& dimension = after_->definition();
  const std::vector<AttributeId> path = dimension.path(from, to);
  for (std::size_t start = 0; start + 1 < path.size(); ++start) {
    const auto& relationships = dimension.attributes[path[start]].relationships;
    const auto first = std::ranges::find(relationships, path[start + 1], &star::Attribute::Relationship::to);
    std::vector<Member> old_members = attributes_[path[start]].moved[first - relationships.begin()];
    std::vector<Member> new_members = old_members;
    for (Member& member : new_members) member = successors_[path[start]][member];
    for (std::size_t step = start + 1; step < path.size() && !old_members.empty(); ++step) {
      const auto old_parents = before_->related(path[step - 1], path[step]);
      const auto new_parents = after_->related(path[step - 1], path[step]);
      for (Member& member : old_members) member = old_parents[member];
      for (Member& member : new_members) member = new_parents[member];
    }
    for (Member& member : old_members) member = successors_[to][member];
    if (old_members != new_members) return true;
  }
  return false;
}

DimensionChange::Breach DimensionChange::breach(AttributeId from, AttributeId to, Member member,
                                                const std::string& what) const {
  const star::Dimension& dimension = after_->definition();
  std::vector<std::string> key;
  for (const Value& part : before_->key(from, member)) key.push_back(data::display_text(part));
  return {format("from '{}' to '{}'", dimension.attributes[from].name, dimension.attributes[to].name),
          format("the member '{:.200}' (key {:.200}) {}", before_->name(from, member), join(key, ", "), what)};
}

std::optional<DimensionChange::Breach> DimensionChange::rigid_breach() const {
  const star::Dimension& dimension = after_->definition();
  const auto name = [](const data::Dimension& version, AttributeId id, Member member) {
    return member == kAll ? "the top level" : format("'{:.200}'", version.name(id, member));
  };
  const auto find = [&](AttributeId from, AttributeId to, std::span<const Member> old_parents,
                        std::span<const Member> new_parents, std::span<const Member> moved) -> std::optional<Breach> {
    if (const Member gone = attributes_[from].deleted; gone != kAll) {
      return breach(from, to, gone,
                    format("under {} is no longer in the source", name(*before_, to, old_parents[gone])));
    }
    if (moved.empty()) return std::nullopt;
    return breach(from, to, moved.front(),
                  format("moved from {} to {}", name(*before_, to, old_parents[moved.front()]),
                         name(*after_, to, new_parents[successors_[from][moved.front()]])));
  };
  // The key comes first: a move there can empty a parent, and is the cause to report.
  std::vector<AttributeId> order{dimension.key};
  for (std::size_t a = 0; a < attributes_.size(); ++a) {
    if (AttributeId(a) != dimension.key) order.emplace_back(a);
  }
  for (const AttributeId from : order) {
    for (std::size_t r = 0; const auto& [to, rigid] : dimension.attributes[from].relationships) {
      const std::vector<Member>& moved = attributes_[from].moved[r++];
      if (!rigid) continue;
      if (auto found = find(from, to, before_->related(from, to), after_->related(from, to), moved)) return found;
    }
  }
  if (!dimension.parent_child || !dimension.parent_child->rigid) return std::nullopt;
  const std::vector<Member>& successors = successors_[dimension.key];
  const auto old_parents = before_->parents();
  const auto new_parents = after_->parents();
  std::vector<Member> moved;
  for (Member member = 0; member < successors.size() && moved.empty(); ++member) {
    const Member parent = old_parents[member] == kAll ? kAll : successors[old_parents[member]];
    if (successors[member] != kAll && new_parents[successors[member]] != parent) moved.push_back(member);
  }
  return find(dimension.key, dimension.parent_child->attribute, old_parents, new_parents, moved);
}

}  // namespace ck::process
