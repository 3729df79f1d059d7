#include "process/mining/plan.h"

#include <algorithm>
#include <map>
#include <set>

#include "data/mining.h"
#include "dmx/query.h"
#include "mining/algorithm.h"

namespace ck::process {
namespace {

using Action = Step::Action;
using Object = Command::Object;
using Type = Command::Type;
using Origin = mining::Structure::Origin;
using ModelRef = star::MiningModelRef;

/// The steps on structures and models. Where commands disagree, the one that does more wins.
class MiningPlanner {
 public:
  MiningPlanner(const data::Snapshot& snapshot, std::span<const Command> commands)
      : database_(*snapshot.model()), structures_(mining::structures_of(database_)), stored_(*snapshot.mining()) {
    for (const Command& command : commands) plan_clearing(command);
    for (const Command& command : commands) plan_loads(command);
    // A model that loads the cases may outdate one that was judged before it.
    for (int pass = 0; pass < 2; ++pass) {
      for (const Command& command : commands) plan_training(command);
    }
    for (const Command& command : commands) plan_dropping(command);
  }

  bool will_have(ModelRef id) const { return trained_.contains(id) || (stored_.model(id) && !cleared_.contains(id)); }
  bool trains(ModelRef id) const { return trained_.contains(id); }
  bool will_have_bridge(ModelRef id) const { return trains(id) || (will_have(id) && stored_.model(id)->has_bridge); }
  const std::map<std::size_t, Step>& loads() const { return loads_; }

  void add_to(Plan& plan) const {
    for (const std::size_t s : emptied_) {
      if (!loads_.contains(s)) plan.push_back({.action = Action::ClearStructure, .model = {s}});
    }
    for (const ModelRef id : cleared_) {
      if (!trains(id)) plan.push_back({.action = Action::ClearModel, .model = id});
    }
    for (const auto& [s, step] : loads_) plan.push_back(step);
    for (const ModelRef id : trained_) plan.push_back({.action = Action::TrainModel, .model = id});
    for (const std::size_t s : dropped_) plan.push_back({.action = Action::DropCases, .model = {s}});
  }

 private:
  bool will_have_cases(std::size_t s) const {
    return loads_.contains(s) || (stored_.structure(s) && stored_.structure(s)->has_cases && !emptied_.contains(s));
  }

  /// A command on the database passes over a structure that DMX has made and never filled.
  bool passes_over(const Command& command, std::size_t s) const {
    return command.object == Object::Database && structures_[s].origin == Origin::None;
  }

  void clear_models(std::size_t s) {
    for (ModelRef id{s}; id.index < structures_[s].models.size(); ++id.index) {
      if (stored_.model(id)) cleared_.insert(id);
    }
  }

  void plan_clearing(const Command& command) {
    if (command.type != Type::Clear) return;
    for (const ModelRef id : command.models) {
      if (stored_.model(id)) cleared_.insert(id);
    }
    for (const std::size_t s : command.structures) {
      if (command.object != Object::MiningModel && stored_.structure(s)) emptied_.insert(s);
    }
  }

  void load(std::size_t s, const Command& command) {
    const mining::Structure& structure = structures_[s];
    if (!structure.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", structure.unsupported);
    if (structure.origin == Origin::None && !command.feed) {
      fail(ErrorKind::Invalid,
           "The mining structure '{}' has no source. Fill it with INSERT INTO, or give it bindings.", structure.name);
    }
    loads_.try_emplace(s, Step{.action = Action::LoadStructure,
                               .model = {s},
                               .feed = command.feed,
                               .errors = command.errors.value_or(structure.errors),
                               .overrides = command.overrides});
  }

  void plan_loads(const Command& command) {
    for (const std::size_t s : command.structures) {
      if (command.feed && will_have_cases(s)) {
        fail(ErrorKind::Conflict,
             "The mining structure '{}' already has cases. Empty it with DELETE FROM MINING STRUCTURE, or train a "
             "model on them with INSERT INTO and no query.",
             structures_[s].name);
      }
      const bool is_current = stored_.structure(s) && !emptied_.contains(s) && !stored_.is_rebound(s);
      const bool is_asked = command.type == Type::Full || command.type == Type::Structure ||
                            (command.type == Type::Default && !is_current);
      if (command.feed) load(s, command);
      if (!is_asked || command.object == Object::MiningModel || passes_over(command, s)) continue;
      load(s, command);
      clear_models(s);
    }
  }

  void plan_training(const Command& command) {
    if (command.type != Type::Full && command.type != Type::Default) return;
    for (const ModelRef id : command.models) {
      const bool is_current = will_have(id) && !stored_.is_stale(id) && !loads_.contains(id.structure);
      if (passes_over(command, id.structure) || (command.type == Type::Default && is_current)) continue;
      if (command.object == Object::Database && !flaw_of(structures_[id.structure], id.index).empty()) continue;
      // Before any source is read.
      mining::check_model(structures_[id.structure], mining::model_of(database_, id));
      dmx::check_filters(structures_[id.structure], mining::model_of(database_, id));
      if (!will_have_cases(id.structure)) load(id.structure, command);
      trained_.insert(id);
      if (!structures_[id.structure].keeps_cases) dropped_.insert(id.structure);
    }
  }

  void plan_dropping(const Command& command) {
    if (command.type == Type::ClearStructureOnly && will_have_cases(command.structures.front()))
      dropped_.insert(command.structures.front());
  }

  const model::Database& database_;
  std::span<const mining::Structure> structures_;
  const data::Mining& stored_;
  std::set<std::size_t> emptied_;
  std::map<std::size_t, Step> loads_;
  std::set<std::size_t> dropped_;
  std::set<ModelRef> cleared_;
  std::set<ModelRef> trained_;
};

/// The commands that the two halves of a plan ask of each other.
class Needs {
 public:
  Needs(const data::Snapshot& snapshot, const Plan& plan, const MiningPlanner& mining)
      : snapshot_(snapshot), schema_(snapshot.schema()), plan_(plan), mining_(mining) {}

  /// The first kinds change what the later ones are, so it gives only one kind at a time.
  std::vector<Command> next() && {
    for (const auto find : {&Needs::find_models, &Needs::find_dimensions, &Needs::find_cubes, &Needs::find_bridges}) {
      if (found_.empty()) (this->*find)();
    }
    return std::move(found_);
  }

 private:
  const Step* step_on(star::DimensionId id) const {
    const auto found = std::ranges::find_if(
        plan_, [&](const Step& step) { return step.target() == Step::Target::Dimension && step.dimension == id; });
    return found != plan_.end() ? &*found : nullptr;
  }
  bool will_have(star::DimensionId id) const {
    return step_on(id) != nullptr ? !step_on(id)->clears() : !!snapshot_.dimension(id);
  }
  bool plans(Action action, PartitionRef id) const {
    return std::ranges::any_of(plan_, [&](const Step& step) { return step.action == action && step.partition == id; });
  }

  void find_models() {
    for (const Step& step : plan_) {
      if (step.action != Action::LoadDimension) continue;
      const std::optional<ModelRef> id = schema_.dimensions[step.dimension].mined;
      if (!id || (is_bridged(*id) ? mining_.will_have_bridge(*id) : mining_.will_have(*id))) continue;
      found_.push_back(
          {.type = Type::Full, .object = Object::MiningModel, .structures = {id->structure}, .models = {*id}});
    }
  }

  bool is_bridged(ModelRef id) const {
    return std::ranges::contains(schema_.facts, std::optional(id), &star::Fact::mined);
  }

  void find_dimensions() {
    for (std::size_t d = 0; d < schema_.dimensions.size(); ++d) {
      const star::DimensionId id(d);
      const std::optional<ModelRef> model = schema_.dimensions[d].mined;
      if (!model || !snapshot_.dimension(id) || step_on(id) != nullptr) continue;
      if (mining_.will_have(*model) && !mining_.trains(*model)) continue;
      found_.push_back({mining_.trains(*model) ? Type::Full : Type::Clear, Object::Dimension, {id}});
    }
  }

  /// A structure needs every partition of its cube, or it would learn from a part of the facts.
  void find_cubes() {
    for (const auto& [s, step] : mining_.loads()) {
      const mining::Structure& structure = mining::structures_of(*snapshot_.model())[s];
      if (structure.origin != Origin::Cube || step.feed) continue;
      const model::Cube& cube = snapshot_.model()->cubes[structure.cube];
      Command command{Type::Default, Object::Cube, {}, {structure.cube}};
      for (const star::FactId fact : facts_read(*snapshot_.model(), structure)) {
        for (PartitionRef id{fact}; id.index < schema_.facts[fact].partitions.size(); ++id.index) {
          const bool is_kept = snapshot_.partitions(fact)[id.index] && !plans(Action::ClearPartition, id);
          if (!is_kept && !plans(Action::LoadPartition, id) && !plans(Action::AppendRows, id))
            command.partitions.push_back(id);
        }
      }
      const auto changes = [&](Action action) {
        return std::ranges::any_of(
            plan_, [&](const Step& other) { return other.action == action && other.cube == structure.cube; });
      };
      const bool is_open = changes(Action::OpenCube) || changes(Action::OpenEmptyCube) ||
                           (snapshot_.opening(cube) && !changes(Action::ClearCube));
      const auto lacks = [&](const model::CubeDimension& use) { return !will_have(schema_.roles[use.role].dimension); };
      if (!command.partitions.empty() || !is_open || std::ranges::any_of(cube.dimensions, lacks))
        found_.push_back(std::move(command));
    }
  }

  /// A bridge is loaded whenever it is missing or one of its two dimensions changes.
  void find_bridges() {
    for (std::size_t f = 0; f < schema_.facts.size(); ++f) {
      const star::Fact& fact = schema_.facts[f];
      const PartitionRef id{star::FactId(f)};
      if (!fact.mined || plans(Action::LoadPartition, id)) continue;
      const star::DimensionId cases = schema_.roles[fact.links.front().role].dimension;
      const star::DimensionId nodes = schema_.roles[fact.links.back().role].dimension;
      const auto is_on_cube = [&](const Step& step) {
        if (step.target() == Step::Target::Cube) return snapshot_.model()->cubes[step.cube].id == fact.cube_id;
        return step.target() == Step::Target::Partition && schema_.facts[step.partition.fact].cube_id == fact.cube_id;
      };
      const bool is_missing = !snapshot_.partitions(id.fact).front() && std::ranges::any_of(plan_, is_on_cube);
      if (!will_have(cases) || !will_have(nodes) ||
          !(is_missing || step_on(cases) != nullptr || step_on(nodes) != nullptr))
        continue;
      found_.push_back({.type = Type::Data, .partitions = {id}});
      if (!mining_.will_have_bridge(*fact.mined)) found_.push_back({Type::Full, Object::Dimension, {nodes}});
    }
  }

  const data::Snapshot& snapshot_;
  const star::Schema& schema_;
  const Plan& plan_;
  const MiningPlanner& mining_;
  std::vector<Command> found_;
};

}  // namespace

std::set<star::DimensionId> dimensions_read(const model::Database& database, const mining::Structure& structure) {
  std::set<star::DimensionId> read;
  for (const mining::StructureColumn& column : structure.columns) {
    if (column.field) read.insert(database.schema.roles[column.field->role].dimension);
  }
  for (const star::FactId fact : facts_read(database, structure)) {
    for (const star::Link& link : database.schema.facts[fact].links) {
      const star::DimensionId dimension = database.schema.roles[link.role].dimension;
      if (!database.schema.dimensions[dimension].mined) read.insert(dimension);
    }
  }
  return read;
}

std::set<star::FactId> facts_read(const model::Database& database, const mining::Structure& structure) {
  std::set<star::FactId> read;
  if (std::ranges::none_of(structure.columns, [](const auto& column) { return column.fact || column.measure; }))
    return read;
  for (const model::MeasureGroup& group : database.cubes[structure.cube].measure_groups) {
    const star::FactId holder = database.schema.holder(group.fact);
    if (database.schema.facts[holder].unsupported.empty()) read.insert(holder);
  }
  return read;
}

std::string flaw_of(const mining::Structure& structure, std::size_t model) {
  try {
    mining::check_model(structure, structure.models[model]);
    dmx::check_filters(structure, structure.models[model]);
    return "";
  } catch (const Error& error) {
    return format("The mining model '{}' cannot be trained as it is. {}", structure.models[model].name, error.what());
  }
}

bool follows_training(const Step& step, const star::Schema& schema) {
  if (step.action == Action::LoadDimension) return schema.dimensions[step.dimension].mined.has_value();
  return step.action == Action::LoadPartition && schema.facts[step.partition.fact].mined;
}

Plan plan_with_mining(const data::Snapshot& snapshot, std::span<const Command> commands,
                      const std::function<Plan(std::span<const Command>)>& plan_cubes) {
  constexpr int kMaxRounds = 20;
  std::vector<Command> all(commands.begin(), commands.end());
  for (int round = 0;; ++round) {
    check(round < kMaxRounds, "a command that is added to a plan meets its need");
    Plan plan = plan_cubes(all);
    const MiningPlanner mining(snapshot, all);
    const std::vector<Command> needed = Needs(snapshot, plan, mining).next();
    all.append_range(needed);
    if (!needed.empty()) continue;
    mining.add_to(plan);
    std::ranges::stable_sort(plan, {}, [&](const Step& step) {
      const bool follows = follows_training(step, snapshot.schema());
      return std::pair(follows ? Action::TrainModel : step.action, follows);
    });
    return plan;
  }
}

}  // namespace ck::process
