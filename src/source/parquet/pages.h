#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "source/parquet/footer.h"

namespace ck::source::parquet {

/// Thrown for whatever is left to DuckDB, which reads it or says what is wrong with it.
struct Declined : std::exception {};

inline void require_usual(bool holds) {
  if (!holds) throw Declined();
}

/// Memory that is reused from page to page. Decoders may read and write `kSlack` bytes past the size.
class Buffer {
 public:
  static constexpr std::size_t kSlack = 64;

  /// Loses what it held.
  char* resize(std::size_t size);

 private:
  std::unique_ptr<char[]> bytes_;
  std::size_t capacity_ = 0;
};

struct Page {
  enum class Encoding : std::uint8_t { Plain, Dictionary, Runs };

  bool is_dictionary = false;
  Encoding encoding = Encoding::Plain;
  std::size_t count = 0;    ///< With the nulls.
  std::string_view levels;  ///< Of an optional column: runs of a bit for each row, which is 0 for a null.
  std::string_view values;
};

/// Reads and decompresses the pages of a chunk in turn.
class Pages {
 public:
  Pages(const Descriptor& file, const Leaf& leaf, const Chunk& chunk);

  /// A dictionary's bytes are put in `dictionary`, and the others' in `data`.
  Page next(Buffer& dictionary, Buffer& data, Buffer& scratch);

 private:
  std::string_view take(std::size_t size, Buffer& buffer) const;

  const Descriptor* file_;
  bool is_optional_;
  Chunk rest_;
};

}  // namespace ck::source::parquet
