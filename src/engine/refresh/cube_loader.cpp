#include <algorithm>
#include <set>

#include "base/wording.h"
#include "data/partition.h"
#include "engine/mining/notices.h"
#include "engine/refresh/loader.h"
#include "model/overrides.h"
#include "refresh/doubts.h"
#include "refresh/mining.h"

namespace ck::engine {
namespace {

using process::Command;
using refresh::Part;
using refresh::Table;
using refresh::Verdict;
using Action = Verdict::Action;

class CubeLoader final : public Loader {
 public:
  CubeLoader(Agenda& agenda, Draft& draft, const Settings& settings, const Job& job)
      : agenda_(agenda), draft_(draft), settings_(settings), job_(job), model_(agenda.subject.model()) {}

  void prepare(const Reload& reload) override {
    for (const auto& [id, breach] : update_dimensions()) {
      Verdict& verdict = agenda_.verdicts_of(agenda_.subject.tables()[id]).front();
      verdict.action = Action::Load;
      verdict.reason = breach;
      for (Verdict* user : users_of(*verdict.part)) {
        if (user->part->is_frozen) refuse_frozen(*user->part, verdict);
        if (user->action != Action::Load) reload(*user, format("{} is reloaded", verdict.part->describe()));
      }
    }
    for (Verdict& verdict : agenda_.verdicts) {
      const Part& part = *verdict.part;
      if (verdict.action == Action::Update) {
        verdict.expected_rows = draft_.snapshot().report(star::DimensionId(part.table->index))->rows;
      } else if (part.stored != nullptr && verdict.action != Action::Load && may_reload(verdict)) {
        const data::Partition& updated = *draft_.snapshot().partitions(part.in_cube().fact)[part.index];
        std::string doubt = refresh::doubt_about(updated, definition_of(part).errors);
        if (!doubt.empty()) reload(verdict, std::move(doubt));
      }
    }
  }

  void plan() override {
    const auto overrides = std::make_shared<star::Overrides>();
    std::vector<Command> commands;
    std::set<std::size_t> cubes(std::from_range, agenda_.cubes);
    Command indexes{Command::Type::Indexes, Command::Object::MeasureGroup, {}, {}, outdated_};
    for (const Verdict& verdict : agenda_.verdicts) {
      const Part& part = *verdict.part;
      if (part.table->kind == Table::Kind::Dimension) {
        if (verdict.action == Action::Load) commands.push_back(on_dimension(part, Command::Type::Full));
        if (verdict.action == Action::Load) cubes.insert_range(open_cubes_with(part));
        continue;
      }
      if (verdict.action != Action::Keep || (part.report && !verdict.reason.empty()))
        indexes.partitions.push_back(part.in_cube());
      if (verdict.action == Action::Keep) continue;
      Command& load = commands.emplace_back(
          on_partition(part, verdict.action == Action::Load ? Command::Type::Full : Command::Type::Add));
      if (!verdict.rows) continue;
      const star::Partition& own = definition_of(part);
      (overrides->partitions[{load.partitions[0].fact, part.index}] = {own.source, own.rows}).rows.query =
          *verdict.rows;
      load.overrides = overrides;
    }
    commands.push_back(std::move(indexes));
    commands.push_back({Command::Type::Default, Command::Object::Cube, {}, {cubes.begin(), cubes.end()}});
    std::vector<refresh::Step> mining_steps = plan_mining(commands);
    plan_ = process::make_plan(draft_.snapshot(), commands, settings_);
    add_closing_steps();
    agenda_.closing_steps.append_range(mining_steps);
  }

  void load() override { draft_.run(plan_, agenda_.options.max_parallel, job_); }

 private:
  static Command on_dimension(const Part& part, Command::Type type) {
    return {.type = type,
            .object = Command::Object::Dimension,
            .dimensions = {star::DimensionId(part.table->index)},
            .is_mended = true,
            .may_decline = true};
  }

  static Command on_partition(const Part& part, Command::Type type) {
    return {.type = type, .cubes = {part.table->cube}, .partitions = {part.in_cube()}};
  }

  std::vector<refresh::Step> plan_mining(std::vector<Command>& commands) const {
    if (!model_.mining_structures) return {};
    const refresh::Sources sources(model_, draft_.environment(agenda_.options.max_parallel), job_);
    std::vector<refresh::Step> steps;
    for (auto& [structure, type, step] : judge_mining(agenda_.subject, agenda_.options, agenda_.verdicts, sources)) {
      if (type) {
        const assl::Path path = draft_.objects().structure_path(structure);
        Command& command = commands.emplace_back(draft_.objects().find(path).value());
        command.type = *type;
        command.object = Command::Object::Database;  // So that one flawed model does not stop the refresh.
        warn_of_mining(command, model_, job_);
        step.command = xml::to_string(process_command(path, process::type_name(*type)));
      }
      steps.push_back(std::move(step));
    }
    return steps;
  }

  const star::Partition& definition_of(const Part& part) const {
    return model_.schema.facts[part.table->index].partitions[part.index];
  }

  /// The partitions that loading the dimension in full would clear.
  std::vector<Verdict*> users_of(const Part& dimension) const {
    std::vector<Verdict*> users;
    for (const Table& table : agenda_.subject.tables()) {
      if (!std::ranges::contains(table.targets, dimension.table)) continue;
      for (Verdict& verdict : agenda_.verdicts_of(table)) {
        if (verdict.part->report) users.push_back(&verdict);
      }
    }
    return users;
  }

  std::vector<std::size_t> open_cubes_with(const Part& dimension) const {
    const auto is_it = [&](const model::CubeDimension& use) {
      return model_.schema.roles[use.role].dimension == star::DimensionId(dimension.table->index);
    };
    std::vector<std::size_t> cubes;
    for (std::size_t c = 0; c < model_.cubes.size(); ++c) {
      const bool is_open = agenda_.subject.snapshot()->state(model_.cubes[c]) != data::State::Unprocessed;
      if (is_open && std::ranges::any_of(model_.cubes[c].dimensions, is_it)) cubes.push_back(c);
    }
    return cubes;
  }

  /// A dimension is loaded in full only where that costs no partition its rows. Returns the updates that were declined.
  std::map<star::DimensionId, std::string> update_dimensions() {
    const auto is_reloaded = [](const Verdict* user) { return user->action == Action::Load; };
    std::vector<Command> commands;
    for (Verdict& verdict : agenda_.verdicts) {
      const Part& part = *verdict.part;
      if (part.table->kind != Table::Kind::Dimension || verdict.action != Action::Load || !part.report || part.is_mined)
        continue;
      if (agenda_.options.full && std::ranges::all_of(users_of(part), is_reloaded)) continue;
      verdict.action = Action::Update;
      commands.push_back(on_dimension(part, Command::Type::Update));
    }
    if (commands.empty()) return {};
    // Rows that are about to be replaced need not follow the update.
    for (const Verdict& verdict : agenda_.verdicts) {
      if (verdict.action == Action::Load && verdict.part->stored != nullptr)
        commands.push_back(on_partition(*verdict.part, Command::Type::Clear));
    }
    process::Outcome outcome =
        draft_.try_out(process::make_plan(draft_.snapshot(), commands, settings_), agenda_.options.max_parallel, job_);
    outdated_ = std::move(outcome.outdated);
    return std::move(outcome.declined);
  }

  [[noreturn]] static void refuse_frozen(const Part& part, const Verdict& dimension) {
    fail(ErrorKind::Refused,
         "The {} is frozen, but would have to be reloaded with {}: {}. Correct the source, make the relationship "
         "flexible, or thaw the partition.",
         part.describe(), dimension.part->describe(), dimension.reason);
  }

  static bool may_reload(const Verdict& verdict) {
    return !verdict.reason.empty() && !verdict.part->is_frozen && !verdict.is_history;
  }

  void add_closing_steps() {
    std::set<process::PartitionRef> built;
    for (const process::Step& step : plan_) {
      if (step.action == process::Step::Action::BuildIndexes) built.insert(step.partition);
    }
    for (const Table& table : agenda_.subject.tables()) {
      if (table.kind == Table::Kind::Dimension) continue;
      std::vector<const Part*> parts;
      for (const Verdict& verdict : agenda_.verdicts_of(table)) {
        if (verdict.action == Action::Keep && built.contains(verdict.part->in_cube())) parts.push_back(verdict.part);
      }
      if (parts.empty()) continue;
      agenda_.closing_steps.push_back({.action = "Index",
                                       .object = describe(parts),
                                       .reason = "aggregations or indexes are missing or outdated",
                                       .parts = parts});
    }
    for (const process::Step& step : plan_) {
      if (step.action != process::Step::Action::OpenCube) continue;
      const model::Cube& cube = model_.cubes[step.cube];
      if (agenda_.subject.snapshot()->opening(cube)) continue;
      agenda_.closing_steps.push_back({"Open", process::describe_object(step, model_), "it is not processed"});
    }
  }

  Agenda& agenda_;
  Draft& draft_;
  const Settings& settings_;
  const Job& job_;
  const model::Database& model_;
  std::vector<process::PartitionRef> outdated_;
  process::Plan plan_;
};

}  // namespace

std::unique_ptr<Loader> cube_loader(Agenda& agenda, Draft& draft, const Settings& settings, const Job& job) {
  return std::make_unique<CubeLoader>(agenda, draft, settings, job);
}

}  // namespace ck::engine
