#pragma once

#include "data/selection.h"
#include "process/key_encoder.h"
#include "process/segment_builder.h"
#include "process/source_queries.h"
#include "source/source.h"

namespace ck::process {

/// The source columns of a fact table.
class FactColumns {
 public:
  /// `schema` is the model's, or one that binds the same fact table to other columns.
  FactColumns(const star::Schema& source_schema, star::FactId fact);

  SourceQuery query(star::SourceId source, source::Table rows) const;

  const star::Schema& schema;
  const data::Layout layout;
  std::vector<std::size_t> places;  ///< In the select list: of each item of the key columns, then of the values.

 private:
  data::Selection selection_;
};

/// Turns a fact table's source rows into stored rows, for all of its partitions in one run.
/// Safe for any number of threads.
class FactEncoder {
 public:
  /// The memory that one thread reuses from batch to batch.
  struct Scratch {
    std::vector<Column> cleaned;
    std::vector<std::vector<std::uint32_t>> codes;
    std::vector<ColumnView> views;
    std::vector<Fate> fates;
  };

  FactEncoder(const data::Snapshot& snapshot, star::FactId fact);

  /// Fails unless the columns fill the stored ones.
  void require_fit(const FactColumns& columns) const;
  /// Returns the number of rows that were kept.
  std::size_t encode(const FactColumns& columns, const source::Batch& batch, KeyErrors& errors, Scratch& scratch,
                     SegmentBuilder& out) const;
  /// Stores the dictionaries and links, once all rows are encoded.
  void put_keys(store::Transaction& transaction) const;

 private:
  const data::Layout& layout_;
  std::vector<std::unique_ptr<KeyEncoder>> encoders_;
};

}  // namespace ck::process
