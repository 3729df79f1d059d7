#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/memo.h"
#include "process/run.h"
#include "refresh/subject.h"
#include "source/m/query.h"

namespace ck::refresh {

/// Where a partition's rows come from.
struct Origin {
  star::SourceId source;  ///< Unused by M.
  bool is_m = false;
  source::Table rows;  ///< M text is its `query`.
};
/// `part` is a partition.
Origin origin_of(const model::Database& model, const Part& part);

/// The connections of one run, opened on first use. Files are seen as they were when first named. The model and the job
/// outlive this, and this outlives its streams. Safe for any number of threads.
class Sources {
 public:
  using Rows = m::Evaluator::Rows;

  Sources(const model::Database& database, process::Environment surroundings, const Job& caller);

  /// Exactly what a load of the part reads. A dimension may have several queries.
  std::vector<Rows> open(const Part& part) const;
  /// A stamp that `open` would give, if there is one that spares opening files.
  source::Stamp stamp(const Part& part) const;
  /// The columns that a load of one of the table's partitions reads, from these rows.
  Rows open(const Table& table, const Origin& origin) const;
  /// Other columns of them. With `distinct`, rows that repeat may be dropped.
  Rows open(const Table& table, const Origin& origin, std::span<const source::DeclaredColumn> columns,
            bool distinct = false) const;

  /// The whole of a small result, such as a polled value. `sql` is in the model's dialect. With no `columns`, it has
  /// all. More than `kMostFetchedRows` is an error.
  std::vector<std::vector<Value>> fetch(star::SourceId id, const source::Table& rows,
                                        std::span<const std::string> columns = {}) const;
  static constexpr std::size_t kMostFetchedRows = 100'000;

  /// The data source with this name or ID, or with neither the only one. Fails if there is no such thing.
  star::SourceId find(std::string_view name) const;
  source::Source& source(star::SourceId id) const;
  /// Of a tabular model.
  m::Evaluator& evaluator() const;

  const model::Database& model;
  const process::Environment environment;
  const Job& job;

 private:
  Rows read(star::SourceId id, const source::Query& query) const;

  Memo<star::SourceId, std::unique_ptr<source::Source>> sources_;
  Memo<int, std::unique_ptr<m::Evaluator>> evaluator_;
};

}  // namespace ck::refresh
