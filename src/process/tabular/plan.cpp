#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "data/tabular/entries.h"
#include "data/tabular/tables.h"
#include "process/tabular/refresh.h"

namespace ck::process {
namespace {

using Action = RefreshStep::Action;
using Type = Refresh::Type;

void require_source(const RefreshStep& step, const tabular::Model& stored) {
  const tabular::Model& model = step.command->overrides ? *step.command->overrides : stored;
  const tabular::Partition& partition = model.tables[step.partition.table].partitions[step.partition.index];
  if (!partition.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", partition.unsupported);
  if (data::is_calculated(partition)) {
    if (step.action != Action::Append) return;
    fail(ErrorKind::Invalid, "Rows cannot be added to the {}, which is calculated.", describe_object(step, model));
  }
  if (partition.text.empty() && partition.table.name.empty() && partition.table.query.empty()) {
    fail(ErrorKind::Invalid, "The {} has no query. Give it one, then refresh again.", describe_object(step, model));
  }
}

bool needs_loading(const data::Tables& tables, Refresh::Partition id, std::span<const RefreshStep> earlier) {
  if (data::is_calculated(tables.model().tables[id.table])) return false;
  if (!earlier.empty() && earlier.front().action != Action::Append) return earlier.back().action == Action::Clear;
  if (tables.state(id.table, id.index) != tabular::State::Ready) return true;
  // Rows that were added or merged in may be ones that no query returns, so only `full` drops them.
  return tables.partitions(id.table)[id.index]->loads.size() == 1 && tables.is_rebound(id.table, id.index);
}

}  // namespace

RefreshPlan make_plan(const data::Tables& tables, std::span<const Refresh> commands) {
  std::map<Refresh::Partition, std::vector<RefreshStep>> by_partition;
  std::set<tabular::TableId> defragmented;
  std::set<tabular::TableId> named;
  bool calculates = false;
  for (const Refresh& command : commands) {
    const Type type = command.type;
    calculates |= type == Type::Full || type == Type::Calculate || type == Type::Automatic || type == Type::Add;
    for (const Refresh::Partition id : std::set(std::from_range, command.partitions)) {
      const tabular::Table& table = tables.model().tables[id.table];
      if (!table.partitions[id.index].is_stored() && command.query_rows == 0) {
        if (type != Type::Add) continue;
        fail(ErrorKind::Invalid, "The rows of partition '{}' of table '{}' stay in the source, so none can be added.",
             table.partitions[id.index].name, table.name);
      }
      std::vector<RefreshStep>& steps = by_partition[id];
      if (type == Type::Full || type == Type::DataOnly ||
          (type == Type::Automatic && needs_loading(tables, id, steps))) {
        steps = {{Action::Load, id, &command}};
      }
      if (type == Type::ClearValues) steps = {{Action::Clear, id, &command}};
      if (type == Type::Add) steps.push_back({Action::Append, id, &command});
      if (type == Type::Defragment) defragmented.insert(id.table);
      if (type == Type::Full || type == Type::Calculate) named.insert(id.table);
    }
  }
  RefreshPlan plan;
  for (const auto& [id, steps] : by_partition) plan.append_range(steps);
  for (const RefreshStep& step : plan) {
    if (step.action != Action::Clear) require_source(step, tables.model());
  }
  std::ranges::stable_sort(plan, {}, &RefreshStep::action);
  for (const tabular::TableId table : defragmented) plan.push_back({Action::Defragment, {table}});
  if (calculates) plan.push_back({.action = Action::Calculate, .named = {std::from_range, named}});
  return plan;
}

std::string describe_object(const RefreshStep& step, const tabular::Model& model) {
  if (step.action == Action::Calculate) return "calculated columns and tables, relationships and hierarchies";
  const tabular::Table& table = model.tables[step.partition.table];
  if (step.action == Action::Defragment) return format("table '{}'", table.name);
  return format("partition '{}' of table '{}'", table.partitions[step.partition.index].name, table.name);
}

std::string describe(const RefreshStep& step, const tabular::Model& model) {
  const std::string object = describe_object(step, model);
  switch (step.action) {
    case Action::Clear: return "Clear " + object;
    case Action::Load: return "Load " + object;
    case Action::Append: return "Append to " + object;
    case Action::Defragment: return "Defragment " + object;
    default: return "Recalculate the " + object + " that need it";
  }
}

}  // namespace ck::process
