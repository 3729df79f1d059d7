#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "data/dimension.h"

namespace ck::process {

/// By attribute, then by earlier member, the unknown one included: its new number, or `star::kAll` if it is gone.
using Successors = std::vector<std::vector<star::Member>>;

/// One attribute's new `members_by_id`. Survivors keep their ids, and new members take those that were free before.
std::vector<star::Member> assign_ids(std::span<const star::Member> earlier_by_id,
                                     std::span<const star::Member> successors);

/// How `ProcessUpdate` or `ProcessAdd` changed a dimension.
class DimensionChange {
 public:
  DimensionChange(std::shared_ptr<const data::Dimension> before, std::shared_ptr<const data::Dimension> after,
                  Successors successors);

  /// That a member with a rigid relationship moved or is gone.
  struct Breach {
    std::string relationship;  ///< "from 'City' to 'Country'"
    std::string change;        ///< It names the member and its parents.
  };
  /// The first, if there is any.
  std::optional<Breach> rigid_breach() const;

  bool has_deleted(star::AttributeId attribute) const { return attributes_[attribute].deleted != star::kAll; }
  /// By their new numbers.
  const std::vector<star::Member>& added(star::AttributeId attribute) const { return attributes_[attribute].added; }
  /// Whether a member of `from` is gone, or has another member of `to`.
  bool regroups(star::AttributeId from, star::AttributeId to) const;

 private:
  struct Attribute {
    star::Member deleted = star::kAll;  ///< One of them.
    std::vector<star::Member> added;
    std::vector<std::vector<star::Member>> moved;  ///< By relationship, by their earlier numbers.
  };

  void compare(star::AttributeId id);
  Breach breach(star::AttributeId from, star::AttributeId to, star::Member member, const std::string& what) const;

  std::shared_ptr<const data::Dimension> before_;
  std::shared_ptr<const data::Dimension> after_;
  Successors successors_;
  std::vector<Attribute> attributes_;
};

}  // namespace ck::process
