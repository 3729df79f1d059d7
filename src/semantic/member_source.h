#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/value.h"
#include "model/star.h"

namespace ck::data {
class Dimension;
}

namespace ck::semantic {

/// Where a dimension's members come from. They are numbered in their attribute's order, and the unknown member follows
/// the real ones. data/dimension.h says what the methods give. Safe for any number of threads.
class MemberSource {
 public:
  explicit MemberSource(std::size_t attributes);
  virtual ~MemberSource() = default;

  /// The number of real members. It is inline, and remembered, because loops over members ask for it.
  star::Member unknown(star::AttributeId attribute) const {
    star::Member known = counts_[attribute].load(std::memory_order_relaxed);
    if (known == star::kAll) counts_[attribute].store(known = count(attribute), std::memory_order_relaxed);
    return known;
  }
  virtual std::vector<Value> key(star::AttributeId attribute, star::Member member) const = 0;
  virtual std::string name(star::AttributeId attribute, star::Member member) const = 0;
  virtual Value value(star::AttributeId attribute, star::Member member) const = 0;
  virtual std::optional<star::Member> find(star::AttributeId attribute, std::span<const Value> key) const = 0;
  virtual std::span<const star::Member> map(star::AttributeId from, star::AttributeId to) const = 0;
  virtual std::span<const star::Member> parents() const { return {}; }
  virtual std::span<const star::Member> sibling_order() const { return {}; }

  /// Whether even counting an attribute's members reads data, so that it is done only for those that a query names.
  virtual bool is_lazy() const { return false; }
  /// Whether a session has added the attribute; see semantic/groups.h. Its members go by their keys as by names.
  virtual bool is_group(star::AttributeId /*attribute*/) const { return false; }
  /// The tuples of members that occur together, one after another. Nothing if going through the keys is as quick.
  virtual std::optional<std::vector<star::Member>> combinations(std::span<const star::AttributeId> /*of*/) const {
    return {};
  }

 private:
  virtual star::Member count(star::AttributeId attribute) const = 0;

  mutable std::vector<std::atomic<star::Member>> counts_;
};

/// For a dimension that must first be read from its source. Any use of it throws `data::Unread`.
std::shared_ptr<const MemberSource> unread_members(const star::Schema& schema, star::DimensionId id);

/// Null for null.
std::shared_ptr<const MemberSource> members_of(std::shared_ptr<const data::Dimension> processed);

}  // namespace ck::semantic
