#pragma once

#include <cstddef>

namespace ck {

/// Choices that change how an answer is reached, never the answer. The tests run under several of them.
struct Settings {
  std::size_t segment_rows = std::size_t{1} << 16;
  std::size_t cache_bytes = std::size_t{256} << 20;  ///< Scan results kept per database; 0 keeps none.
  std::size_t index_threshold = 4096;                ///< A partition with fewer rows gets no indexes.
  std::size_t live_keys = 1000;  ///< A live query lists or groups by so many keys, and beyond that it joins.
  bool use_aggregations = true;
  bool use_indexes = true;
  bool bulk_evaluation = true;  ///< Off evaluates expressions one cell at a time.
};

}  // namespace ck
