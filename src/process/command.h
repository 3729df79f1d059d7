#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "model/star.h"

namespace ck::mining {
struct Feed;
}
namespace ck::star {
struct Overrides;
}

namespace ck::process {

struct PartitionRef {
  star::FactId fact;
  std::size_t index = 0;
  auto operator<=>(const PartitionRef&) const = default;
};

/// One `Process` command, with its object given as the dimensions and partitions that it holds.
struct Command {
  enum class Type : std::uint8_t {
    Full,
    Default,
    Clear,
    Data,
    Indexes,
    ClearIndexes,
    Update,
    Add,
    Structure,
    ScriptCache,
    ClearStructureOnly,
  };
  enum class Object : std::uint8_t { Database, Dimension, Cube, MeasureGroup, Partition, MiningStructure, MiningModel };

  Type type = Type::Full;
  Object object = Object::Partition;
  std::vector<star::DimensionId> dimensions;  ///< The one named, or all of a database.
  std::vector<std::size_t> cubes;             ///< The one that is or holds the object, or all of a database.
  std::vector<PartitionRef> partitions;
  std::vector<std::size_t> structures;  ///< The mining structure that is or holds the object, or all of a database.
  std::vector<star::MiningModelRef> models;
  std::shared_ptr<const mining::Feed> feed;  ///< In place of the structure's own source.
  std::optional<star::ErrorPolicy> errors;   ///< Overrides the objects' own.
  std::shared_ptr<const star::Overrides> overrides;
  bool allow_repeated_add = false;
  bool is_mended = false;    ///< Of an update: the caller will build the indexes that it outdates, before the commit.
  bool may_decline = false;  ///< Of an update: one that would break a rigid relationship is left undone, and no error.
};

/// `ProcessFull` and so on.
std::string_view type_name(Command::Type type);
/// Fails on any other text, and names the nearest type.
Command::Type type_named(std::string_view name);
/// Fails, naming the types that the object does take, unless the type applies to it.
void require_applicable(Command::Type type, Command::Object object);

}  // namespace ck::process
