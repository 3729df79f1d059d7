#include "engine/tabular/refresher.h"

#include <algorithm>
#include <set>
#include <utility>

#include "data/tabular/tables.h"
#include "engine/bindings.h"
#include "engine/merge.h"
#include "engine/tabular/definition.h"
#include "engine/tabular/policy_refresh.h"
#include "model/cube/annotations.h"
#include "model/tabular/from_assl.h"

namespace ck::engine {
namespace {

using Action = process::RefreshStep::Action;
using Partition = process::Refresh::Partition;
using Type = process::Refresh::Type;

/// Refreshes of a sequence that leave the same in one plan as they would one after another. A plan clears, then loads,
/// then calculates, and does one thing to each partition.
class Group {
 public:
  bool admits(std::span<const process::Refresh> parts) const {
    const auto is_taken = [&](Partition partition) { return touched_.contains(partition); };
    const auto fits = [&](const process::Refresh& part) {
      return stage_of(part.type) >= stage_ &&
             (part.type == Type::Calculate || std::ranges::none_of(part.partitions, is_taken));
    };
    return models_ < kMaxModels && std::ranges::all_of(parts, fits);
  }

  void add(std::vector<process::Refresh> parts) {
    for (process::Refresh& part : parts) {
      stage_ = stage_of(part.type);
      models_ += part.overrides ? 1 : 0;
      if (part.type != Type::Calculate) touched_.insert_range(part.partitions);
      commands_.push_back(std::move(part));
    }
  }

  const std::vector<process::Refresh>& commands() const { return commands_; }

 private:
  /// Each command with overrides holds a copy of the model.
  static constexpr std::size_t kMaxModels = 32;

  static int stage_of(Type type) { return type == Type::ClearValues ? 0 : type == Type::DataOnly ? 1 : 2; }

  std::vector<process::Refresh> commands_;
  std::set<Partition> touched_;
  int stage_ = 0;
  std::size_t models_ = 0;
};

bool loads(Type type) { return type == Type::Full || type == Type::DataOnly || type == Type::Automatic; }

/// By table: whether the command passes over its partitions that are ready. Empty if it does so for none.
std::vector<bool> spared_tables(Type type, const tmsl::Path& object, const tmsl::Object& database) {
  if (!loads(type) || object.type() != tmsl::Type::Database) return {};
  std::vector<bool> spared;
  for (const tmsl::Object& table : tmsl::model_of(database).children("tables"))
    spared.push_back(table.flag("excludeFromModelRefresh"));
  return std::ranges::contains(spared, true) ? spared : std::vector<bool>();
}

process::Refresh with_overrides(process::Refresh command, tmsl::Overridden overridden) {
  command.overrides = std::move(overridden.model);
  command.given_sources = std::move(overridden.given_sources);
  return command;
}

}  // namespace

TableObjects::Partitions Refresher::find(const Reference& object) const {
  std::optional<Partitions> found = definition().table_objects->find(object.path);
  if (!found) at_place(object.position, [&] { tmsl::resolve(object.path, *definition().tree); });
  return std::move(found).value();
}

TableObjects::Partitions Refresher::find(const assl::Path& object) const {
  if (auto found = definition().table_objects->find(object, definition().assl)) return *std::move(found);
  draft_.expect(object);
  fail(ErrorKind::Invalid, "The {} holds no table's rows.", assl::describe(object));
}

void Refresher::require_appendable(Partition partition) const {
  const tabular::Table& table = model().tables[partition.table];
  if (!table.formula && !table.calculation_group) return;
  fail(ErrorKind::Invalid, "Rows cannot be added to '{}', which is a {}. Refresh it with the type calculate or full.",
       table.name, table.formula ? "calculated table" : "calculation group");
}

std::vector<process::Refresh> Refresher::resolve(const Refresh& command, const PolicyRefresh* policies) const {
  const Type type = command.type;
  const tmsl::Object& database = *definition().tree;
  std::vector<tmsl::PartitionPlace> places;
  for (const Reference& object : command.objects) {
    const Partitions found = find(object);
    if (type == Type::Add) at_place(object.position, [&] { require_appendable(found.front()); });
    const std::vector<bool> spared = spared_tables(type, object.path, database);
    for (const auto [table, index] : found) {
      if (policies != nullptr && object.path.partition.empty() && policies->spares({table, index})) continue;
      if (spared.empty() || !spared[table] || draft_.snapshot().tables()->state(table, index) != tabular::State::Ready)
        places.push_back({table, index});
    }
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());

  const bool may_repeat =
      type == Type::Add && (command.allow_repeated_add || tmsl::annotation_flag(database, assl::kAllowRepeatedAdd));
  std::vector<process::Refresh> parts;
  for (tmsl::Overridden& overridden : tmsl::lower_overrides(command.overrides, places, database, model())) {
    process::Refresh part{.type = type, .allow_repeated_add = may_repeat};
    for (const auto [table, index] : overridden.partitions) part.partitions.push_back({table, index});
    parts.push_back(with_overrides(std::move(part), std::move(overridden)));
  }
  return parts;
}

void Refresher::refresh(const Refreshes& refreshes, const Job& job) {
  // A misspelt name is better found before the first load than after it.
  const auto applies_policy = [&](const Refresh& command) {
    return loads(command.type) && !tables_with_policy(command, *definition().tree).empty();
  };
  const bool makes_partitions = std::ranges::any_of(refreshes.commands, applies_policy);
  for (const Refresh& command : std::span(refreshes.commands).subspan(1)) {
    for (const Reference& object : command.objects) {
      if (!object.path.table.empty() && (object.path.partition.empty() || !makes_partitions)) find(object);
    }
  }
  Group group;
  const auto run_group = [&] { run(std::exchange(group, {}).commands(), refreshes.max_parallel, job); };
  for (const Refresh& command : refreshes.commands) {
    if (makes_partitions && applies_policy(command)) {
      run_group();
      PolicyRefresh policies(command, draft_, refreshes.max_parallel, impacts_, job);
      group.add(resolve(command, &policies));
      if (command.type != Type::DataOnly) group.add({{Type::Calculate}});
      run_group();
      policies.conclude();
      continue;
    }
    const auto depends_on_states = [&](const Reference& object) {
      return !spared_tables(command.type, object.path, *definition().tree).empty();
    };
    if (std::ranges::any_of(command.objects, depends_on_states)) run_group();
    std::vector<process::Refresh> parts = resolve(command);
    if (!group.admits(parts)) run_group();
    group.add(std::move(parts));
  }
  run_group();
}

process::Refresh Refresher::resolve(const Process& command) const {
  const Definition& stored = definition();
  if (stored.tree) refuse_assl(draft_.name(), "Process", "refresh");
  if (!command.refresh) {
    fail(ErrorKind::Invalid,
         "{} does not apply to '{}', a tabular database. Its types are ProcessFull, ProcessDefault, ProcessData, "
         "ProcessClear, ProcessAdd, ProcessRecalc and ProcessDefrag.",
         process::type_name(command.type), draft_.name());
  }
  process::Refresh refresh{.type = *command.refresh, .partitions = find(command.object)};
  if (refresh.type == Type::Add) {
    if (refresh.partitions.size() != 1) {
      fail(ErrorKind::Invalid, "ProcessAdd adds rows to one partition, and the {} has {}. Name one.",
           assl::describe_within(command.object), refresh.partitions.size());
    }
    refresh.allow_repeated_add =
        command.allow_repeated_add || assl::annotation_flag(stored.assl, assl::kAllowRepeatedAdd);
  }
  if (!command.bindings) return refresh;
  return with_overrides(std::move(refresh), command.bindings->resolve_tabular(draft_.definition()));
}

void Refresher::process(std::span<const Process> commands, std::size_t max_parallel, const Job& job) {
  std::vector<process::Refresh> resolved;
  std::set<Bindings*> bindings;
  for (const Process& command : commands) {
    resolved.push_back(resolve(command));
    if (command.bindings) bindings.insert(command.bindings.get());
    if (command.errors) job.emit({.text = "The ErrorConfiguration has no effect: tabular models have none."});
  }
  std::set<Partition> loaded;
  for (const process::RefreshStep& step : run(resolved, max_parallel, job)) {
    const bool reads = step.action == Action::Load || step.action == Action::Append;
    if (reads && step.command != nullptr && step.command->overrides) loaded.insert(step.partition);
  }
  for (const Bindings* own : bindings) {
    for (const assl::OutOfLine::Binding& binding : own->given().bindings) {
      const auto found = definition().table_objects->find(binding.object, definition().assl);
      if (found && std::ranges::any_of(*found, [&](Partition partition) { return loaded.contains(partition); }))
        own->use().note_loaded(binding.object);
    }
  }
}

process::RefreshPlan Refresher::run(std::span<const process::Refresh> commands, std::size_t max_parallel,
                                    const Job& job) {
  process::RefreshPlan plan = process::make_plan(*draft_.snapshot().tables(), commands);
  if (impacts_ != nullptr) {
    for (const process::RefreshStep& step : plan) {
      impacts_->push_back(
          {database_path(definition().model->id), step.action != Action::Clear, process::describe(step, model())});
    }
  }
  draft_.run(plan, max_parallel, job);
  return plan;
}

void Refresher::move_rows(Partition target, const Partitions& sources, const Job& job) {
  const std::vector<tabular::Partition>& partitions = model().tables[target.table].partitions;
  const MergeWords words(partitions[target.index].name, partitions[sources.front().index].name, sources.size());
  if (impacts_ != nullptr) impacts_->push_back({database_path(definition().model->id), true, words.step});
  std::vector<std::size_t> indexes;
  for (const Partition source : sources) indexes.push_back(source.index);
  draft_.merge(target, indexes, job);
  job.emit({.text = words.warning});
}

void Refresher::merge(const TmslMerge& merge, const Job& job) {
  const Partition target = find(merge.target).front();
  Partitions sources;
  std::vector<std::string> names;
  for (const Reference& source : merge.sources) {
    sources.push_back(find(source).front());
    names.push_back(model().tables[target.table].partitions[sources.back().index].name);
  }
  move_rows(target, sources, job);
  draft_.remove_partitions(model().tables[target.table].name, names);
}

void Refresher::merge(const Merge& merge, const Job& job) {
  if (definition().tree) refuse_assl(draft_.name(), "MergePartitions", "mergePartitions");
  const Partition target = find(merge.target).front();
  Partitions sources;
  for (const assl::Path& source : merge.sources) sources.push_back(find(source).front());
  move_rows(target, sources, job);
  // From the back, no deletion moves a partition that is yet to go.
  std::ranges::sort(sources, std::greater());
  for (const Partition source : sources) {
    const std::string& id = model().tables[source.table].partitions[source.index].assl_id;
    draft_.edit({.action = assl::Edit::Action::Delete,
                 .target = merge.target.parent().child(assl::Kind::Partition, id),
                 .may_be_missing = false});
  }
}

}  // namespace ck::engine
