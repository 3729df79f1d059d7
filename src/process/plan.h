#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "data/snapshot.h"
#include "process/command.h"

namespace ck::process {

struct Step {
  /// In the order in which they run.
  enum class Action : std::uint8_t {
    ClearCube,  ///< Takes it offline.
    ClearDimension,
    ClearStructure,
    ClearModel,
    ClearPartition,
    DropIndexes,  ///< Of a partition. Here and below, indexes are bitmap indexes and aggregations.
    LoadDimension,
    UpdateDimension,
    ExtendDimension,  ///< `ProcessAdd`.
    ReviewIndexes,    ///< Drops those of a partition that an update turns out to have outdated.
    LoadPartition,
    AppendRows,
    BuildIndexes,  ///< Those that a partition then lacks.
    LoadStructure,
    TrainModel,  ///< The steps that fill mining dimensions and their bridges follow this.
    DropCases,
    OpenCube,       ///< Lets it answer.
    OpenEmptyCube,  ///< Lets it answer even from measure groups that have no data: `ProcessStructure`.
    CheckScript,    ///< For the caller, who knows MDX.
  };
  enum class Target : std::uint8_t { Cube, Dimension, Partition, Structure, Model };

  Action action = Action::LoadDimension;
  std::size_t cube = 0;
  star::DimensionId dimension;
  PartitionRef partition;
  star::MiningModelRef model;  ///< Or only its structure.
  std::shared_ptr<const mining::Feed> feed;
  bool side_effect = false;  ///< No command asked for this loss: a dimension's processing causes it.
  star::ErrorPolicy errors;
  std::shared_ptr<const star::Overrides> overrides;
  bool allow_repeated_add = false;
  bool is_mended = false;  ///< As in the command; also set on the reviews of its update.
  bool may_decline = false;

  /// Which of `cube`, `dimension`, `partition` and `model` the step changes. A review also names the updated dimension.
  Target target() const;
  bool reads_source() const;
  /// Whether its partition reads other rows than the model gives it.
  bool is_overridden() const;
  /// Whether the object is unprocessed after this step.
  bool clears() const { return action <= Action::ClearPartition; }
};

/// Steps in an order that works. Those with the same action do not depend on each other.
using Plan = std::vector<Step>;

/// The steps for commands that run together, as in a `Parallel` element. Loading a dimension clears the partitions that
/// use it, and loading a partition first loads the dimensions that its cube lacks. No source is read.
Plan make_plan(const data::Snapshot& snapshot, std::span<const Command> commands, const Settings& settings);

/// "Load partition 'Sales 2024' of measure group 'Sales'".
std::string describe(const Step& step, const data::Snapshot& snapshot);
/// The same without the verb.
std::string describe_object(const Step& step, const model::Database& model);

}  // namespace ck::process
