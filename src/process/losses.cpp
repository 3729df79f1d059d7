#include "process/losses.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "process/indexes.h"

namespace ck::process {
namespace {

constexpr std::size_t kMaxNames = 5;

std::string listed(std::string_view noun, const std::set<std::string>& names) {
  std::vector<std::string> shown;
  for (const std::string& name : names) {
    if (shown.size() < kMaxNames) shown.push_back(format("'{}'", name));
  }
  const std::string rest = names.size() > kMaxNames ? format(" and {} more", names.size() - kMaxNames) : "";
  return format("{}{} {}{}", noun, names.size() == 1 ? "" : "s", join(shown, ", "), rest);
}

struct Loss {
  std::set<std::string> cleared;
  std::set<std::string> outdated;
  std::set<std::string> aggregations;
  bool bitmaps = false;
};

}  // namespace

std::vector<std::string> describe_losses(const data::Snapshot& snapshot, std::span<const PartitionRef> cleared,
                                         std::span<const PartitionRef> outdated, const Settings& settings) {
  const star::Schema& schema = snapshot.schema();
  std::map<star::FactId, Loss> losses;
  for (const auto [fact, index] : cleared) {
    if (!snapshot.partitions(fact)[index]) losses[fact].cleared.insert(schema.facts[fact].partitions[index].name);
  }
  for (const PartitionRef id : outdated) {
    const auto& stored = snapshot.partitions(id.fact)[id.index];
    const star::Partition& definition = schema.facts[id.fact].partitions[id.index];
    const Indexes missing = stored && !definition.lazy ? missing_indexes(schema, id, *stored, settings) : Indexes();
    if (missing.empty()) continue;
    Loss& loss = losses[id.fact];
    loss.outdated.insert(definition.name);
    for (const data::Aggregation& aggregation : missing.aggregations) loss.aggregations.insert(aggregation.name);
    loss.bitmaps = loss.bitmaps || !missing.bitmaps.empty();
  }

  std::vector<std::string> warnings;
  for (const auto& [fact, loss] : losses) {
    const auto cube = std::ranges::find(snapshot.model()->cubes, schema.facts[fact].cube_id, &model::Cube::id);
    const std::string group = format("measure group '{}' of cube '{}'", schema.facts[fact].name, cube->label.name);
    if (!loss.cleared.empty()) {
      warnings.push_back(format("Processing a dimension dropped the data of {} in {}. ProcessDefault loads it again.",
                                listed("partition", loss.cleared), group));
    }
    if (loss.outdated.empty()) continue;
    std::vector<std::string> parts;
    if (!loss.aggregations.empty()) parts.push_back(listed("aggregation", loss.aggregations));
    if (loss.bitmaps) parts.emplace_back("some bitmap indexes");
    warnings.push_back(
        format("Members moved or were deleted, which dropped {} of {} in {}. Answers stay right; ProcessIndexes or "
               "ProcessDefault makes them quick again.",
               join(parts, " and "), listed("partition", loss.outdated), group));
  }
  return warnings;
}

}  // namespace ck::process
