#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/memo.h"
#include "model/cube/path.h"
#include "model/model.h"
#include "process/plan.h"

namespace ck::engine {

/// What processing calls objects of this kind. Nothing unless they hold data, themselves or in their parts.
std::optional<process::Command::Object> processed_as(assl::Kind kind);

/// Equal for paths to the same object. An object's key begins with that of its parent.
std::string key_of(const assl::Path& path);
assl::Path database_path(std::string_view id);
/// A `Process` element.
xml::Element process_command(const assl::Path& object, std::string_view type);

/// Finds what the paths in commands stand for in one model, which outlives this. No look-up walks the partitions.
class Objects {
 public:
  explicit Objects(const model::Database& model);

  /// A command for an object that holds data. Nothing if there is no such object.
  std::optional<process::Command> find(const assl::Path& path) const;
  std::optional<star::FactId> fact(const assl::Path& path) const;
  std::optional<process::PartitionRef> partition(const assl::Path& path) const;
  /// Its position. The name's case does not matter.
  std::optional<std::size_t> partition_named(star::FactId fact, std::string_view name) const;

  /// The position of the cube that holds it.
  std::size_t cube_of(star::FactId fact) const { return cubes_[fact]; }
  std::vector<star::DimensionId> dimensions_of(std::size_t cube) const;

  assl::Path path(star::DimensionId dimension) const;
  assl::Path path(process::PartitionRef partition) const;
  assl::Path cube_path(std::size_t cube) const;
  assl::Path structure_path(std::size_t structure) const;
  assl::Path path(star::MiningModelRef model) const;
  assl::Path path(const process::Step& step) const;

 private:
  const model::Database& model_;
  std::vector<std::size_t> cubes_;                                        ///< By fact.
  std::vector<std::unordered_map<std::string, std::size_t>> partitions_;  ///< By fact, then by ID in lower case.
  Memo<star::FactId, std::unordered_map<std::string, std::size_t>> partition_names_;
};

}  // namespace ck::engine
