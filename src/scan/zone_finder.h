#pragma once

#include <map>
#include <optional>

#include "data/bitmap_index.h"
#include "scan/pass.h"

namespace ck::scan {

/// A piece with bitmap indexes, among the segments of a pass.
struct IndexedPiece {
  const data::Piece* piece;
  std::size_t first_segment;
  std::size_t end_segment;
};

/// Asks the bitmap indexes which zones of each segment can hold rows that meet a pass's conditions.
class ZoneFinder {
 public:
  ZoneFinder(const data::Snapshot& snapshot, const Request& request, std::span<const Pass::Condition> conditions,
             std::span<const IndexedPiece> pieces)
      : snapshot_(snapshot), request_(request), conditions_(conditions), pieces_(pieces) {}

  /// `place` is the segment's among all, and rises from call to call.
  data::ZoneMask find(const store::Segment& segment, std::size_t place);

 private:
  /// The use of one attribute's indexes, in all pieces.
  struct Search {
    const Pass::Condition* condition = nullptr;  ///< Null if they cannot help.
    std::optional<data::SoughtValues> values;
    std::size_t in_vain = 0;  ///< Segments since they last ruled something out.
    std::size_t to_skip = 0;
  };

  Search& search_for(data::Grain grain);
  bool bears_on_a_filter(data::Grain grain) const;
  data::SoughtValues sought_values(data::Grain grain, const CodeSet& codes) const;

  const data::Snapshot& snapshot_;
  const Request& request_;
  std::span<const Pass::Condition> conditions_;
  std::span<const IndexedPiece> pieces_;
  std::map<data::Grain, Search> searches_;
};

}  // namespace ck::scan
