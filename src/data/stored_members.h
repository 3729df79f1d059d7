#pragma once

#include <optional>

#include "data/dimension.h"
#include "data/members.h"
#include "data/stored_dimension.h"
#include "data/stretches.h"
#include "store/stored_column.h"

namespace ck::data {

/// One attribute's members, in place. A full load stores their columns as the base, in order. An update that leaves
/// most of them as they were adds a patch with the others, so it writes little. Rows are numbered through both.
class StoredMembers {
 public:
  struct Cell {
    ColumnView column;
    std::size_t row = 0;
    Value value() const { return column.value(row); }
  };

  StoredMembers(const DimensionPart& base, const DimensionPart& patch);

  star::Member count() const { return count_; }
  MemberId unknown_id() const { return unknown_id_; }
  std::vector<star::Member> members_by_id() const;
  std::optional<ColumnView> bucket_limits() const;

  // The columns are those of `Members::columns`.
  std::size_t key_count() const { return key_count_; }
  std::size_t name_column() const { return has_names_ ? key_count_ : key_count_ - 1; }
  std::optional<std::size_t> value_column() const;
  Cell cell(std::size_t column, star::Member member) const;
  /// The column of all members, if it is stored in their order.
  std::optional<ColumnView> in_place(std::size_t column) const;
  Column gather(std::size_t column, std::span<const star::Member> members) const;

  /// For `Members::origins`, given each of these members' successor among the others.
  std::vector<star::Member> find_origins(const Members& others, std::span<const star::Member> successors) const;
  /// Whether the members, whose origins are here, are these and nothing else.
  bool equals(const Members& members) const;
  /// Each member's row in this base, or `star::kAll`. Nothing if too little of the base would be of use.
  std::optional<std::vector<std::uint32_t>> base_rows(const Members& members) const;

  static void write_base(const Members& members, store::FileWriter& file, store::RecordWriter& record);
  /// `rows` is from `base_rows`, or absent after `write_base`.
  static void write_patch(const Members& members, std::optional<std::vector<std::uint32_t>> rows,
                          std::uint32_t base_size, store::FileWriter& file, store::RecordWriter& record);
  std::uint32_t base_size() const { return base_size_; }

 private:
  std::span<const Stretch> rows() const;

  const store::File* base_file_;
  const store::File* patch_file_;
  std::uint32_t base_size_ = 0;
  std::size_t key_count_ = 0;
  bool has_names_ = false;
  bool has_values_ = false;
  std::vector<store::StoredColumn> base_;
  star::Member count_ = 0;
  MemberId unknown_id_ = 0;
  std::size_t by_id_block_ = 0;
  std::size_t rows_block_ = 0;
  std::vector<store::StoredColumn> patch_;  ///< Empty if each member has its own row of the base.
  std::optional<store::StoredColumn> bucket_limits_;
};

}  // namespace ck::data
