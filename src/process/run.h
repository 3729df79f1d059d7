#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/events.h"
#include "base/settings.h"
#include "process/plan.h"
#include "scan/request.h"
#include "source/source.h"

namespace ck::scan {
class Remote;
}

namespace ck::process {

/// Cells of a cube, each of which has a member of every field.
struct CubeCells {
  std::vector<star::Field> fields;
  std::vector<std::vector<star::Member>> members;  ///< By field, then by cell.
};

struct Environment {
  Settings settings;
  source::Access access;
  /// URLs that replace the model's connection strings, by data source ID. The key "" replaces all others.
  std::map<std::string, std::string> redirections;
  std::string log_folder;        ///< For key error logs.
  std::size_t max_parallel = 0;  ///< Objects and streams read at once. 0 for as many as help.
  /// The filters that a partition's slice stands for, on a snapshot in which its dimensions are processed.
  std::function<std::vector<scan::Filter>(const std::shared_ptr<const data::Snapshot>&, PartitionRef, const Job&)>
      read_slice;
  /// A measure's values as queries see them, on a snapshot in which its cube is processed.
  std::function<std::vector<Value>(const std::shared_ptr<const data::Snapshot>&,
                                   std::pair<star::FactId, star::MeasureId>, const CubeCells&, const Job&)>
      read_cells;

  /// How the aggregations of HOLAP partitions are computed, on a snapshot in which their dimensions are processed.
  std::function<std::unique_ptr<scan::Remote>(std::shared_ptr<const data::Snapshot>)> remote;

  /// Where a data source is read from, after redirection. `schema` is the model's or that of the overrides.
  source::Location locate(const star::Schema& schema, star::SourceId id, const star::Overrides* overrides) const;
  /// How many things to work on at once, if so many would help. 0 asks for one on each core.
  std::size_t width(std::size_t wanted) const;
};

struct Outcome {
  std::shared_ptr<const data::Snapshot> snapshot;     ///< Of what the transaction holds afterwards.
  std::vector<PartitionRef> outdated;                 ///< Those that an update left without some of their indexes.
  std::map<star::DimensionId, std::string> declined;  ///< The updates that were left undone, with the cause.
};

// Each of these takes a snapshot that shows what the transaction holds now. After an error the transaction must be
// dropped. Transactions may run together if the caller gives each, until it ends:
// - for a step on a partition, that partition alone, and a share of its cube;
// - for a step on a dimension, that dimension and every cube that uses it alone;
// - for a step on a mining structure, one of its models or a mining dimension, that structure alone;
// - for `OpenCube` and `CheckScript` a share of the cube, and for other steps on a cube, the cube alone.
// It then joins them to what others have committed with `data::rebase`.

/// Carries out a plan. Steps run in parallel. Tolerated key errors reach the job as warnings.
Outcome run(const Plan& plan, std::shared_ptr<const data::Snapshot> snapshot, const Environment& environment,
            store::Transaction& transaction, const Job& job);

/// Leaves the states that `run` would, as if updates outdated all they could, but reads no source and stores no rows.
/// Later plans can be made and rehearsed on the outcome. The transaction must never be committed or queried.
Outcome rehearse(const Plan& plan, std::shared_ptr<const data::Snapshot> snapshot, const Settings& settings,
                 store::Transaction& transaction);

/// Moves the rows of processed partitions into another of the same fact table, without rewriting them, and leaves the
/// sources unprocessed. The target ends with the aggregations that it had. With `rehearsal`, as `rehearse`.
Outcome merge(PartitionRef target, std::span<const PartitionRef> sources,
              std::shared_ptr<const data::Snapshot> snapshot, const Environment& environment,
              store::Transaction& transaction, const Job& job, bool rehearsal);

}  // namespace ck::process
