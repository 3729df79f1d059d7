#pragma once

#include "data/dimension.h"
#include "data/key_index.h"
#include "data/members.h"
#include "process/dimension_rows.h"
#include "process/key_errors.h"

namespace ck::process {

/// Turns an attribute's rows into its members. Keys are compared after cleaning, under the model's collation.
class AttributeBuilder {
 public:
  /// Finds the distinct keys, which needs no other attribute. `extended` is the dimension that `ProcessAdd` adds to,
  /// and else null.
  AttributeBuilder(const star::Dimension& dimension, star::AttributeId id, const AttributeRows& rows,
                   const data::Dimension* extended);

  /// Chooses a row for each member. `targets` goes by relationship, and those attributes must be numbered already.
  /// The members come in no particular order.
  data::Members choose(std::span<const AttributeBuilder* const> targets, KeyErrors& errors);
  /// Renumbers the members in this order, here and in `others`.
  void number(std::span<const std::uint32_t> order, std::vector<star::Member>& others);

  /// For each real member of an earlier version, the member with its key, or `star::kAll` if there is none.
  std::vector<star::Member> successors(const data::Dimension& earlier) const;
  /// Gives each member of the extended dimension that no row names a number after the others, and returns those.
  std::vector<star::Member> adopt_the_rest();

  /// The member for each row of keys, or `star::kAll` where there is none.
  std::vector<star::Member> find(std::span<const ColumnView> keys) const;
  /// Each member's row, or `star::kAll` for an adopted one.
  const std::vector<std::uint32_t>& chosen_rows() const { return chosen_rows_; }

 private:
  void discretize();
  void find_variants();
  void keep_buckets(const ColumnView& limits, std::span<const std::uint32_t> samples);
  void relate(std::span<const AttributeBuilder* const> targets, KeyErrors& errors);
  void settle_disputes(std::span<const std::uint32_t> disputed_rows, std::vector<std::uint32_t>& winners,
                       KeyErrors& errors);
  bool agree(std::uint32_t a, std::uint32_t b) const;
  std::string describe_key(Fault fault, std::uint32_t row) const;

  const star::Dimension& dimension_;
  star::AttributeId id_;
  const star::Attribute& attribute_;
  const AttributeRows& rows_;
  const data::Dimension* extended_;
  data::KeyIndex index_;
  std::vector<std::uint32_t> key_of_row_;
  /// A slot is a would-be member: a distinct key, or a bucket. `kAll` for a null key that makes no member.
  std::vector<std::uint32_t> slot_of_key_;
  std::uint32_t slots_ = 0;
  std::vector<bool> has_variants_;  ///< By slot: its rows differ in more than their relationships.
  Column bucket_names_{DataType::Text};
  Column bucket_limits_;
  std::vector<std::vector<star::Member>> related_;  ///< By relationship, then by row.
  std::vector<bool> discarded_;
  std::vector<std::uint32_t> chosen_rows_;
  std::vector<star::Member> member_of_slot_;
  std::vector<star::Member> member_of_extended_;  ///< Empty until the rest are adopted.
};

}  // namespace ck::process
