#pragma once

// Processing of tabular models. Its caller has the database alone.

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/column.h"
#include "model/tabular/model.h"
#include "process/run.h"

namespace ck::process {

/// One `refresh`, with its objects given as the partitions that they hold.
struct Refresh {
  /// With the numbers that clients know.
  enum class Type : std::uint8_t {
    Full = 1,
    ClearValues = 2,
    Calculate = 3,
    DataOnly = 4,
    Automatic = 5,
    Add = 7,
    Defragment = 8,
  };
  struct Partition {
    tabular::TableId table;
    std::size_t index = 0;
    auto operator<=>(const Partition&) const = default;
  };

  Type type = Type::Full;
  std::vector<Partition> partitions;
  /// The model with other partition sources, data sources, shared expressions or source columns, for this command
  /// alone. Its tables, columns and partitions are the model's, in the same order. Null if there are no overrides.
  std::shared_ptr<const tabular::Model> overrides;
  /// Of `overrides->sources`, those whose connection the command gave, which no redirection therefore replaces.
  std::vector<star::SourceId> given_sources;
  bool allow_repeated_add = false;
  /// If set, it is for one query and never committed. It then reads DirectQuery partitions too, up to so many rows
  /// each.
  std::size_t query_rows = 0;
};

struct RefreshStep {
  /// In the order in which they run.
  enum class Action : std::uint8_t {
    Clear,
    Load,
    Append,
    Defragment,  ///< A table.
    Calculate,   ///< All that then needs it, in the whole model. It has no object.
  };
  Action action = Action::Load;
  Refresh::Partition partition;
  const Refresh* command = nullptr;
  std::vector<tabular::TableId> named;  ///< Of `Calculate`: the tables whose volatile formulas are due.
};
using RefreshPlan = std::vector<RefreshStep>;

/// The steps for commands that run together, which outlive the plan. No source is read.
RefreshPlan make_plan(const data::Tables& tables, std::span<const Refresh> commands);
/// "Load partition 'Sales 2024' of table 'Sales'".
std::string describe(const RefreshStep& step, const tabular::Model& model);
/// The same without the verb.
std::string describe_object(const RefreshStep& step, const tabular::Model& model);

/// Evaluates DAX on one version of the data, for those who store the results.
class Calculator {
 public:
  virtual ~Calculator() = default;
  /// The values of a calculated column for `count` rows from row `first`, which counts from 1. They are of its type.
  virtual Column column(tabular::ColumnId column, tabular::Member first, std::uint32_t count) = 0;
  /// The rows of a calculated table: a column, of its type, for each of its `Data` columns in their order.
  virtual source::Batch table(tabular::TableId table) = 0;
};
using MakeCalculator = std::function<std::unique_ptr<Calculator>(std::shared_ptr<const data::Tables>, const Job&)>;

// Each of these takes a snapshot that shows what the transaction holds now, and returns one of what it holds
// afterwards. After an error the transaction must be dropped.

/// With `rehearsal` it leaves the same states but reads no source, and the transaction must never be committed.
std::shared_ptr<const data::Snapshot> run(const RefreshPlan& plan, std::shared_ptr<const data::Snapshot> snapshot,
                                          const Environment& environment, const MakeCalculator& make_calculator,
                                          store::Transaction& transaction, const Job& job, bool rehearsal);

/// Moves the rows of partitions into another of the same table, without rewriting them, and leaves the sources with no
/// data. All that was calculated stays ready.
std::shared_ptr<const data::Snapshot> merge(Refresh::Partition target, std::span<const std::size_t> sources,
                                            std::shared_ptr<const data::Snapshot> snapshot,
                                            const Environment& environment, store::Transaction& transaction,
                                            const Job& job);

}  // namespace ck::process
