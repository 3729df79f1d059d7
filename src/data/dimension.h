#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/column.h"
#include "model/star.h"

namespace ck::store {
struct Entry;
}

namespace ck::data {

class StoredMembers;
struct Report;
struct Runs;
struct Signature;

/// What stored data calls a member. Unlike its number, it stays the same when the dimension is updated. The id of a
/// deleted member is given to another in a later update.
using MemberId = std::uint32_t;

/// The members of a processed dimension, read in place from its file. Immutable, and safe for any number of threads.
/// Members are numbered in their attribute's order, and the unknown member follows the real ones in every attribute.
class Dimension {
 public:
  Dimension(star::Dimension definition, std::shared_ptr<const store::Entry> entry);
  ~Dimension();

  const star::Dimension& definition() const;
  const Report& report() const;
  const Signature& signature() const;
  const std::shared_ptr<const store::Entry>& entry() const;

  /// The number of real members, which is also the number of the unknown member.
  star::Member unknown(star::AttributeId attribute) const;
  /// One value per key column; for a discretized attribute, the bucket's number from 0. Nulls for the unknown member.
  std::vector<Value> key(star::AttributeId attribute, star::Member member) const;
  std::string name(star::AttributeId attribute, star::Member member) const;
  /// The value column; or else a single key, in its own type; or else the name.
  Value value(star::AttributeId attribute, star::Member member) const;
  /// The real member with this key. Values are converted to the key's types, and text compares under its collation.
  std::optional<star::Member> find(star::AttributeId attribute, std::span<const Value> key) const;

  /// For each member of `from`, the unknown one included, its member of `to`. `from` must determine `to`.
  std::span<const star::Member> map(star::AttributeId from, star::AttributeId to) const;
  /// Of a parent-child dimension: each key member's parent, or `star::kAll` for a root. The unknown member is a root.
  std::span<const star::Member> parents() const;
  /// Of a parent-child dimension: the real key members in the parent attribute's order, which is that of siblings.
  std::span<const star::Member> sibling_order() const;
  /// `map`, for attributes that one relationship joins. It builds nothing.
  std::span<const star::Member> related(star::AttributeId from, star::AttributeId to) const;

  /// Each member's id, the unknown member's included.
  std::span<const MemberId> ids(star::AttributeId attribute) const;
  MemberId unknown_id(star::AttributeId attribute) const;
  /// Each id's member, or `star::kAll` where the id is free. Empty while every member's id is its number.
  std::span<const star::Member> members_by_id(star::AttributeId attribute) const;
  /// For each id of `from`, its member of `to`. A free id leads to the unknown member.
  std::span<const star::Member> map_ids(star::AttributeId from, star::AttributeId to) const;
  /// `map_ids`, as runs.
  const Runs& runs(star::AttributeId from, star::AttributeId to) const;

  /// The key columns of the real members.
  std::vector<ColumnView> key_columns(star::AttributeId attribute) const;
  /// For those who update the dimension.
  const StoredMembers& stored(star::AttributeId attribute) const;

  /// The real member for each row of key columns that have the attribute's types, or else the unknown member.
  std::vector<star::Member> find_all(star::AttributeId attribute, std::span<const ColumnView> keys) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::data
