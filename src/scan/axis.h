#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "scan/code_set.h"

namespace ck::scan {

/// What one column adds to a row's group. It numbers, densely, the combinations of members that the column's passing
/// codes lead to, so a star join is one look-up in a table that is as small as it can be.
class Axis {
 public:
  Axis(const CodeSet& codes, std::span<const data::Runs* const> maps);
  /// Groups by the codes themselves, which stand for `members` if that is not empty.
  explicit Axis(std::uint32_t code_count, std::span<const star::Member> members = {})
      : size_(code_count), code_members_(members) {}

  std::uint32_t size() const { return size_; }
  std::vector<star::Member> members(std::size_t map, std::span<const std::uint32_t> ordinals) const;
  /// The ordinal, if all passing codes within the bounds have the same.
  std::optional<std::uint32_t> constant(store::Bounds bounds) const;
  /// Adds `stride` times the ordinal of each code `base + offsets[i]` to `groups[i]`.
  void add_to(std::span<std::uint32_t> groups, const std::uint32_t* offsets, std::uint32_t base,
              std::uint32_t stride) const;

 private:
  template <typename T>
  void build_table(std::uint32_t code_count);

  std::uint32_t size_ = 0;
  std::span<const star::Member> code_members_;
  std::vector<std::vector<star::Member>> members_;
  std::vector<store::Range> ranges_;
  std::vector<std::uint32_t> ordinals_;  ///< By range.
  /// By code, filled only for those that pass. Absent when each code is its own ordinal.
  std::variant<std::monostate, std::unique_ptr<std::uint8_t[]>, std::unique_ptr<std::uint16_t[]>,
               std::unique_ptr<std::uint32_t[]>>
      table_;
};

}  // namespace ck::scan
