// What each kind of step works on, and how it is put in words.

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "model/mining.h"
#include "model/overrides.h"
#include "process/indexes.h"
#include "process/plan.h"

namespace ck::process {
namespace {

using Target = Step::Target;

struct ActionInfo {
  std::string_view verb;
  Target target;
  bool reads_source = false;
};

/// By `Step::Action`.
constexpr auto kActions = std::to_array<ActionInfo>({
    {"Take offline", Target::Cube},
    {"Clear", Target::Dimension},
    {"Clear", Target::Structure},
    {"Clear", Target::Model},
    {"Clear", Target::Partition},
    {"Drop the aggregations and indexes of", Target::Partition},
    {"Load", Target::Dimension, true},
    {"Update", Target::Dimension, true},
    {"Add members to", Target::Dimension, true},
    {"Review", Target::Partition},
    {"Load", Target::Partition, true},
    {"Add rows to", Target::Partition, true},
    {"Build the missing aggregations and indexes of", Target::Partition},
    {"Load", Target::Structure, true},
    {"Train", Target::Model},
    {"Drop the cases of", Target::Structure},
    {"Bring online", Target::Cube},
    {"Bring online, with no facts,", Target::Cube},
    {"Check the script of", Target::Cube},
});

std::string describe_review(const Step& step, const data::Snapshot& snapshot) {
  const auto [fact, index] = step.partition;
  const Indexes at_risk =
      indexes_using(*snapshot.partitions(fact)[index], flexible_grains(snapshot.schema(), fact, step.dimension));
  std::vector<std::string> parts;
  parts.reserve(at_risk.aggregations.size() + 1);
  for (const auto& aggregation : at_risk.aggregations) parts.push_back(format("aggregation '{}'", aggregation.name));
  if (!at_risk.bitmaps.empty())
    parts.push_back(format("{} bitmap index{}", at_risk.bitmaps.size(), at_risk.bitmaps.size() == 1 ? "" : "es"));
  return format("Drop {} of {}, as far as members of dimension '{}' have moved or gone", join(parts, ", "),
                describe_object(step, *snapshot.model()), snapshot.schema().dimensions[step.dimension].name);
}

}  // namespace

Target Step::target() const { return kActions[std::to_underlying(action)].target; }
bool Step::reads_source() const { return kActions[std::to_underlying(action)].reads_source; }

bool Step::is_overridden() const {
  return overrides && (overrides->schema || overrides->partitions.contains({partition.fact, partition.index}));
}

std::string describe_object(const Step& step, const model::Database& model) {
  if (step.target() == Target::Cube) return format("cube '{}'", model.cubes[step.cube].label.name);
  if (step.target() == Target::Dimension) return format("dimension '{}'", model.schema.dimensions[step.dimension].name);
  if (step.target() == Target::Model) return format("mining model '{}'", mining::model_of(model, step.model).name);
  if (step.target() == Target::Structure) {
    return format("mining structure '{}'", mining::structures_of(model)[step.model.structure].name);
  }
  const star::Fact& fact = model.schema.facts[step.partition.fact];
  if (fact.mined) return format("cases of '{}' in cube '{}'", fact.name, fact.cube_id);
  return format("partition '{}' of measure group '{}'", fact.partitions[step.partition.index].name, fact.name);
}

std::string describe(const Step& step, const data::Snapshot& snapshot) {
  if (step.action == Step::Action::ReviewIndexes) return describe_review(step, snapshot);
  return format("{} {}", kActions[std::to_underlying(step.action)].verb, describe_object(step, *snapshot.model()));
}

}  // namespace ck::process
