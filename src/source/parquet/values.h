#pragma once

#include <optional>
#include <span>

#include "base/column.h"
#include "source/parquet/pages.h"

namespace ck::source::parquet {

inline constexpr std::size_t kBatchRows = 2048;

/// Reads small numbers from runs that either repeat one, or pack several in as many bits as the largest needs.
class Runs {
 public:
  Runs() = default;
  Runs(std::string_view bytes, std::size_t width);

  void read(std::size_t count, std::uint32_t* out);
  /// Passes over them if they are one run of that number.
  bool skip(std::size_t count, std::uint32_t number);

 private:
  void begin_run();

  std::string_view rest_;
  std::size_t width_ = 0;
  std::size_t left_ = 0;
  const char* packed_ = nullptr;  ///< Null in a run that repeats.
  std::size_t bit_ = 0;
  std::uint32_t repeated_ = 0;
};

/// Reads the values of one column, as `delivered` would give them. Throws `Declined` or `Thrift::Damaged`.
class Values {
 public:
  /// `type` is what DuckDB sees in the column. `scratch` holds nothing between calls.
  Values(const Leaf& leaf, const sql::Type& type, Buffer& scratch);

  void begin(const Descriptor& file, const Chunk& chunk);
  /// Passes over at most `kBatchRows` rows, and makes `out` those that are listed in order, or with no list all.
  void read(std::size_t count, const std::vector<std::uint32_t>* listed, Column& out);

 private:
  /// Values in the plain encoding, as a dictionary has them too.
  struct Pool {
    const char* bytes = nullptr;
    std::size_t size = 0;
    std::vector<std::string_view> texts;
  };

  void fill(Pool& pool, std::string_view bytes, std::size_t most) const;
  void turn_page();
  /// Leaves in `present_` and `places_`, which begin at the row `first`, only those rows. Returns how many have values.
  std::size_t narrow(std::span<const std::uint32_t> rows, std::size_t first, bool has_nulls);
  template <typename Places>
  void append(const Pool& pool, Places places, std::size_t count, Column& out) const;

  Leaf leaf_;
  DataType type_;
  int scale_;
  std::size_t bits_;  ///< Of a value, or 0 for text.
  Buffer* scratch_;
  Buffer dictionary_bytes_;
  Buffer page_bytes_;
  std::optional<Pages> pages_;
  Page page_;  ///< Its count is that of the rows that are left.
  Pool dictionary_;
  Pool plain_;
  std::size_t next_plain_ = 0;
  Runs levels_;
  Runs indexes_;
  std::vector<std::uint32_t> places_;   ///< In the pool, of each value at hand.
  std::vector<std::uint32_t> present_;  ///< For each row at hand, 0 if it is null.
};

}  // namespace ck::source::parquet
