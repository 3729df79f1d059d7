#pragma once

#include "scan/joins.h"
#include "scan/remote.h"
#include "scan/selector.h"

namespace ck::scan {

/// The facts that pass a request's filters, in stored order, a batch at a time. It reads no further than it is asked
/// to. `Request::group_by` names the fields to show, none of them a parent attribute. A fact comes once for each
/// combination of members that many-to-many fields give it, with `star::kAll` in those that give it none.
class Fetch {
 public:
  Fetch(const Reading& reading, const Request& request, const Ask& ask);

  /// Moves to the next batch, which may have no rows. False at the end.
  bool next();
  std::size_t rows() const { return batch_.rows; }
  /// By row. `field` is a position in `Request::group_by`.
  const std::vector<star::Member>& members(std::size_t field) const { return batch_.members[field]; }
  /// What each of these rows, ascending, adds to a measure: 1 for a count. `measure` is a position in the request's.
  std::vector<Value> values(std::size_t measure, std::span<const std::uint32_t> rows) const;
  /// Tells the job how many rows were read.
  void report() const;

 private:
  struct Place {
    std::uint32_t segment;
    std::uint32_t row;
  };

  const Job& job_;
  const star::Fact& fact_;
  Request request_;
  FactJoiner joiner_;
  Pass pass_;
  std::vector<std::vector<std::uint64_t>> bitmaps_;
  std::optional<Selector> selector_;
  std::uint32_t next_segment_ = 0;
  std::vector<std::uint32_t> waiting_;  ///< Rows of the segment before that, not yet passed on; the last first.
  std::size_t batch_size_;
  std::uint64_t rows_read_ = 0;
  std::vector<Place> places_;
  Remote::Cursor live_;              ///< For the rows in sources, which come last. Empty if there are none.
  std::vector<Totals> live_values_;  ///< By measure.
  Result batch_;  ///< Its last column holds positions in `places_`, or if that is empty in `live_values_`.
};

}  // namespace ck::scan
