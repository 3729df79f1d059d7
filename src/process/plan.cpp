#include "process/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "model/overrides.h"
#include "process/indexes.h"
#include "process/mining/plan.h"

namespace ck::process {
namespace {

using Action = Step::Action;
using Object = Command::Object;
using Type = Command::Type;

std::vector<star::DimensionId> stored_dimensions(const star::Schema& schema, star::FactId fact) {
  std::vector<star::DimensionId> dimensions;
  for (const star::Link& link : schema.facts[fact].links) {
    if (link.kind != star::Link::Kind::Bridge) dimensions.push_back(schema.roles[link.role].dimension);
  }
  return dimensions;
}

void refuse_if_unsupported(const std::string& message) {
  if (!message.empty()) fail(ErrorKind::Unsupported, "{}", message);
}

/// Whether the type leaves its object with data.
bool fills(Type type) {
  return type == Type::Full || type == Type::Default || type == Type::Data || type == Type::Add ||
         type == Type::Structure;
}

/// Settles dimensions, then partitions, then cubes, since each depends on what the plan does to those before.
/// Where commands disagree about an object, the one that does more wins.
class Planner {
 public:
  Planner(const data::Snapshot& snapshot, std::span<const Command> commands, const Settings& settings)
      : snapshot_(snapshot), schema_(snapshot.schema()), model_(*snapshot.model()), settings_(settings) {
    for (const Command& command : commands) require_applicable(command.type, command.object);
    for (const Command& command : commands) plan_dimension_clearing(command);
    for (const Command& command : commands) plan_dimensions(command);
    for (const Command& command : commands) plan_prerequisites(command);
    plan_side_effects();
    for (const Command& command : commands) plan_clearing(command);
    for (const Command& command : commands) plan_loads(command);
    for (const Command& command : commands) plan_appends(command);
    for (const Command& command : commands) plan_indexes(command);
    for (const Command& command : commands) plan_cubes(command);
    for (const Command& command : commands) require_processed(command);
  }

  Plan finish() && {
    for (auto& [id, step] : dimensions_) plan_.push_back(std::move(step));
    for (auto& [id, step] : rows_) plan_.push_back(std::move(step));
    for (auto& [id, step] : cubes_) plan_.push_back(std::move(step));
    for (const PartitionRef id : unindexed_) plan_.push_back({.action = Action::DropIndexes, .partition = id});
    for (const PartitionRef id : indexed_) plan_.push_back({.action = Action::BuildIndexes, .partition = id});
    std::erase_if(plan_, [&](const Step& step) {
      const bool on_old_rows = step.action == Action::ReviewIndexes || step.action == Action::DropIndexes;
      return on_old_rows && rows_.contains(step.partition);
    });
    std::ranges::stable_sort(plan_, {}, &Step::action);
    return std::move(plan_);
  }

 private:
  static Step reading(Action action, const Command& command, const star::ErrorPolicy& own) {
    return {.action = action,
            .errors = command.errors.value_or(own),
            .overrides = command.overrides,
            .allow_repeated_add = command.allow_repeated_add,
            .is_mended = command.is_mended,
            .may_decline = command.may_decline};
  }

  const data::Partition* stored(PartitionRef id) const { return snapshot_.partitions(id.fact)[id.index].get(); }
  const star::Partition& definition(PartitionRef id) const { return schema_.facts[id.fact].partitions[id.index]; }

  bool will_have(star::DimensionId id) const {
    const auto step = dimensions_.find(id);
    return step != dimensions_.end() ? !step->second.clears() : snapshot_.dimension(id) != nullptr;
  }

  bool will_have(PartitionRef id) const {
    if (appended_.contains(id)) return true;
    const auto step = rows_.find(id);
    return step != rows_.end() ? !step->second.clears() : stored(id) != nullptr;
  }

  bool is_replaced(star::DimensionId id) const {
    const auto step = dimensions_.find(id);
    return step != dimensions_.end() && step->second.action <= Action::LoadDimension;
  }

  void read_dimension(star::DimensionId id, Action action, const Command& command) {
    const star::Dimension& dimension = schema_.dimensions[id];
    if (!dimension.unsupported.empty() && command.object == Command::Object::Database) {
      fail(ErrorKind::Unsupported, "{} A cube that does not use it can be processed by itself.", dimension.unsupported);
    }
    refuse_if_unsupported(dimension.unsupported);
    if (!will_have(id) || dimension.mined) action = Action::LoadDimension;
    const auto earlier = dimensions_.find(id);
    Step step = reading(action, command, dimension.errors);
    step.dimension = id;
    if (earlier == dimensions_.end() || !earlier->second.reads_source()) {
      dimensions_[id] = std::move(step);
      return;
    }
    if (action < earlier->second.action) std::swap(step, earlier->second);
    require_covered(step, earlier->second);
  }

  /// A dimension is read once, and rows that only the dropped step would have added must not vanish with it.
  void require_covered(const Step& dropped, const Step& kept) const {
    const bool has_own_rows = dropped.overrides && dropped.overrides->schema && dropped.overrides != kept.overrides;
    if (dropped.action != Action::ExtendDimension || !has_own_rows) return;
    fail(ErrorKind::Invalid,
         "ProcessAdd with bindings of its own cannot run together with another command that reads {}. Put it after "
         "the Parallel element.",
         describe_object(dropped, model_));
  }

  void plan_dimension_clearing(const Command& command) {
    if (command.type != Type::Clear) return;
    for (const star::DimensionId id : command.dimensions)
      dimensions_[id] = {.action = Action::ClearDimension, .dimension = id};
  }

  void plan_dimensions(const Command& command) {
    for (const star::DimensionId id : command.dimensions) {
      const bool is_current = will_have(id) && !snapshot_.is_rebound(id);
      if (command.type == Type::Update) {
        read_dimension(id, Action::UpdateDimension, command);
      } else if (command.type == Type::Add) {
        if (!snapshot_.dimension(id)) refuse_unprocessed(command, {.dimension = id});
        read_dimension(id, Action::ExtendDimension, command);
      } else if (fills(command.type) && (command.type != Type::Default || !is_current)) {
        read_dimension(id, Action::LoadDimension, command);
      }
    }
  }

  /// A cube answers only when all its dimensions have data, so loading any part of it sees to that.
  void plan_prerequisites(const Command& command) {
    if (!fills(command.type)) return;
    std::vector<star::DimensionId> needed;
    for (const std::size_t cube : command.cubes) {
      for (const auto& shown : model_.cubes[cube].dimensions) needed.push_back(schema_.roles[shown.role].dimension);
    }
    std::set<star::FactId> facts;
    for (const PartitionRef id : command.partitions) {
      if (facts.insert(id.fact).second) needed.append_range(stored_dimensions(schema_, id.fact));
    }
    for (const star::DimensionId id : needed) {
      if (!will_have(id)) read_dimension(id, Action::LoadDimension, command);
    }
  }

  void plan_side_effects() {
    if (dimensions_.empty()) return;
    for (std::size_t c = 0; c < model_.cubes.size(); ++c) {
      // No facts depend on the members of a mining dimension, so only their absence matters.
      const auto loses = [&](const auto& shown) {
        const star::DimensionId id = schema_.roles[shown.role].dimension;
        return is_replaced(id) && !(schema_.dimensions[id].mined && will_have(id));
      };
      if (snapshot_.opening(model_.cubes[c]) && std::ranges::any_of(model_.cubes[c].dimensions, loses)) {
        cubes_[c] = {.action = Action::ClearCube, .cube = c, .side_effect = true};
      }
    }
    for (std::size_t f = 0; f < schema_.facts.size(); ++f) {
      const star::FactId fact(f);
      const std::vector<star::DimensionId> used = stored_dimensions(schema_, fact);
      if (std::ranges::none_of(used, [&](star::DimensionId id) { return is_replaced(id); })) {
        plan_reviews(fact, used);
        continue;
      }
      for (PartitionRef id{fact}; id.index < schema_.facts[f].partitions.size(); ++id.index) {
        if (stored(id) == nullptr) continue;
        rows_[id] = {.action = Action::ClearPartition, .partition = id, .side_effect = !schema_.facts[f].mined};
      }
    }
  }

  void plan_reviews(star::FactId fact, std::span<const star::DimensionId> used) {
    for (const auto& [dimension, step] : dimensions_) {
      if (step.action != Action::UpdateDimension || !std::ranges::contains(used, dimension)) continue;
      const std::vector<data::Grain> flexible = flexible_grains(schema_, fact, dimension);
      for (PartitionRef id{fact}; id.index < schema_.facts[fact].partitions.size(); ++id.index) {
        if (stored(id) == nullptr || indexes_using(*stored(id), flexible).empty()) continue;
        plan_.push_back({.action = Action::ReviewIndexes,
                         .dimension = dimension,
                         .partition = id,
                         .side_effect = true,
                         .is_mended = step.is_mended});
        reviewed_.insert(id);
      }
    }
  }

  void plan_clearing(const Command& command) {
    for (const PartitionRef id : command.partitions) {
      if (command.type == Type::Clear || command.type == Type::Structure) {
        rows_[id] = {.action = Action::ClearPartition, .partition = id};
      } else if (command.type == Type::ClearIndexes && stored(id) != nullptr) {
        unindexed_.insert(id);
      }
    }
    if (command.type != Type::Clear || command.object > Object::Cube) return;
    for (const std::size_t cube : command.cubes) {
      if (snapshot_.opening(model_.cubes[cube])) cubes_[cube] = {.action = Action::ClearCube, .cube = cube};
    }
  }

  Step read_partition(PartitionRef id, Action action, const Command& command) {
    refuse_if_unsupported(schema_.facts[id.fact].unsupported);
    refuse_if_unsupported(definition(id).unsupported);
    const bool starts_afresh = action == Action::LoadPartition || !will_have(id);
    if (starts_afresh && command.type != Type::Data && !definition(id).lazy) indexed_.insert(id);
    Step step = reading(action, command, definition(id).errors);
    step.partition = id;
    if (definition(id).storage != star::Storage::Molap && (action == Action::AppendRows || step.is_overridden())) {
      fail(ErrorKind::Invalid,
           "The rows of {} stay in the source, so none can be added or bound for one command. Alter its query, or use "
           "ProcessFull.",
           describe_object(step, model_));
    }
    return step;
  }

  void plan_loads(const Command& command) {
    if (command.type != Type::Full && command.type != Type::Data && command.type != Type::Default) return;
    for (const PartitionRef id : command.partitions) {
      if (command.type == Type::Default && will_have(id) && !snapshot_.is_rebound(id.fact, id.index)) continue;
      Step step = read_partition(id, Action::LoadPartition, command);
      if (!rows_.contains(id) || rows_[id].clears()) rows_[id] = std::move(step);
    }
  }

  void plan_appends(const Command& command) {
    if (command.type != Type::Add || command.object == Object::Dimension) return;
    if (command.partitions.size() != 1) {
      fail(ErrorKind::Invalid,
           "ProcessAdd on a measure group needs it to have one partition, not {}. Name the partition.",
           command.partitions.size());
    }
    const PartitionRef id = command.partitions.front();
    plan_.push_back(read_partition(id, Action::AppendRows, command));
    appended_.insert(id);
  }

  void plan_indexes(const Command& command) {
    if (command.type != Type::Indexes && command.type != Type::Default) return;
    for (const PartitionRef id : command.partitions) {
      const bool is_loaded = rows_.contains(id) || appended_.contains(id);
      if (!will_have(id) || (command.type == Type::Default && is_loaded && definition(id).lazy)) continue;
      if (is_loaded || reviewed_.contains(id) || unindexed_.contains(id) ||
          !missing_indexes(schema_, id, *stored(id), settings_).empty()) {
        indexed_.insert(id);
      }
    }
  }

  void plan_cubes(const Command& command) {
    for (const std::size_t cube : command.cubes) {
      const auto earlier = cubes_.find(cube);
      const bool is_open =
          earlier != cubes_.end() ? !earlier->second.clears() : !!snapshot_.opening(model_.cubes[cube]);
      if (command.type == Type::Structure) {
        cubes_[cube] = {.action = Action::OpenEmptyCube, .cube = cube};
      } else if (fills(command.type) && !is_open) {
        cubes_[cube] = {.action = Action::OpenCube, .cube = cube};
      } else if (command.type == Type::ScriptCache) {
        plan_.push_back({.action = Action::CheckScript, .cube = cube});
      }
    }
  }

  [[noreturn]] void refuse_unprocessed(const Command& command, const Step& step) const {
    const std::string object = command.object == Object::MeasureGroup
                                   ? format("measure group '{}'", schema_.facts[step.partition.fact].name)
                                   : describe_object(step, model_);
    fail(ErrorKind::Unprocessed,
         "The {} is not processed, and {} works on stored data. Use ProcessDefault or ProcessFull.", object,
         type_name(command.type));
  }

  void require_processed(const Command& command) const {
    if (command.type != Type::Indexes && command.type != Type::ScriptCache) return;
    if (command.object == Object::Dimension) {
      if (!will_have(command.dimensions.front()))
        refuse_unprocessed(command, {.dimension = command.dimensions.front()});
    } else if (command.object == Object::Cube) {
      const std::size_t cube = command.cubes.front();
      const bool loads = std::ranges::any_of(command.partitions, [&](PartitionRef id) { return will_have(id); });
      const auto step = cubes_.find(cube);
      const bool is_open = step != cubes_.end() ? !step->second.clears()
                                                : snapshot_.state(model_.cubes[cube]) != data::State::Unprocessed;
      if (!is_open && (command.type == Type::ScriptCache || !loads)) {
        refuse_unprocessed(command, {.action = Action::OpenCube, .cube = cube});
      }
    } else if (!command.partitions.empty() &&
               std::ranges::none_of(command.partitions, [&](PartitionRef id) { return will_have(id); })) {
      refuse_unprocessed(command, {.action = Action::BuildIndexes, .partition = command.partitions.front()});
    }
  }

  const data::Snapshot& snapshot_;
  const star::Schema& schema_;
  const model::Database& model_;
  const Settings& settings_;
  std::map<star::DimensionId, Step> dimensions_;
  std::map<PartitionRef, Step> rows_;  ///< Those that are cleared or loaded.
  std::map<std::size_t, Step> cubes_;
  std::set<PartitionRef> appended_;
  std::set<PartitionRef> reviewed_;
  std::set<PartitionRef> unindexed_;
  std::set<PartitionRef> indexed_;
  Plan plan_;  ///< The steps of which an object may have several.
};

}  // namespace

Plan make_plan(const data::Snapshot& snapshot, std::span<const Command> commands, const Settings& settings) {
  const auto plan_cubes = [&](std::span<const Command> all) { return Planner(snapshot, all, settings).finish(); };
  return snapshot.mining() ? plan_with_mining(snapshot, commands, plan_cubes) : plan_cubes(commands);
}

}  // namespace ck::process
