#include <algorithm>

#include "data/tabular/dependencies.h"
#include "data/tabular/tables.h"
#include "engine/refresh/loader.h"
#include "engine/tabular/changes.h"

namespace ck::engine {
namespace {

using process::Refresh;
using Action = refresh::Verdict::Action;

/// A partition of each table in which something depends on the time or on chance.
std::vector<Refresh::Partition> volatile_tables(const tabular::Model& model) {
  std::vector<Refresh::Partition> found;
  for (const tabular::ColumnId object : model.calculation_order) {
    const tabular::Formula* formula = data::formula_of(model, object);
    const bool is_due = formula != nullptr && formula->is_volatile && !formula->flaw;
    if (is_due && !model.table_of(object).partitions.empty()) found.push_back({model.columns[object].table, 0});
  }
  return found;
}

bool lacks_aggregations(const data::Tables& tables) {
  for (std::size_t t = 0; t < tables.model().tables.size(); ++t) {
    for (const data::AggregationShape& shape : tables.dependencies().aggregations(tabular::TableId(t))) {
      const auto lacks_it = [&](const auto& partition) { return partition && !data::find_built(*partition, shape); };
      if (!shape.record(tables)) continue;
      if (!shape.is_current(tables) || std::ranges::any_of(tables.partitions(tabular::TableId(t)), lacks_it))
        return true;
    }
  }
  return false;
}

class TableLoader final : public Loader {
 public:
  TableLoader(Agenda& agenda, Draft& draft, const Job& job) : agenda_(agenda), draft_(draft), job_(job) {}

  void plan() override {
    const data::Tables& tables = *draft_.snapshot().tables();
    Refresh loads{Refresh::Type::Full};
    Refresh appends{Refresh::Type::Add};
    std::shared_ptr<tabular::Model> overrides;
    for (const refresh::Verdict& verdict : agenda_.verdicts) {
      if (verdict.action == Action::Keep) continue;
      const Refresh::Partition id = verdict.part->in_table();
      (verdict.action == Action::Load ? loads : appends).partitions.push_back(id);
      if (!verdict.rows) continue;
      if (!overrides) overrides = std::make_shared<tabular::Model>(tables.model());
      overrides->tables[id.table].partitions[id.index].text = *verdict.rows;
    }
    loads.overrides = appends.overrides = overrides;
    const bool reads = !loads.partitions.empty() || !appends.partitions.empty();
    Refresh calculation{Refresh::Type::Calculate};
    if (!agenda_.options.goes_by_object()) calculation.partitions = volatile_tables(tables.model());

    const char* reason = reads                             ? "rows are loaded"
                         : waits_for_calculation(tables)   ? "some are not calculated"
                         : lacks_aggregations(tables)      ? "aggregations are missing or outdated"
                         : !calculation.partitions.empty() ? "some depend on the time or on chance"
                                                           : nullptr;
    if (reason == nullptr) return;
    agenda_.closing_steps.push_back({"Calculate", "the columns, tables and aggregations that need it", reason});
    commands_ = {std::move(loads), std::move(appends), std::move(calculation)};
    plan_ = process::make_plan(tables, commands_);
  }

  void load() override { draft_.run(plan_, agenda_.options.max_parallel, job_); }

 private:
  Agenda& agenda_;
  Draft& draft_;
  const Job& job_;
  std::vector<Refresh> commands_;
  process::RefreshPlan plan_;
};

}  // namespace

std::unique_ptr<Loader> table_loader(Agenda& agenda, Draft& draft, const Job& job) {
  return std::make_unique<TableLoader>(agenda, draft, job);
}

}  // namespace ck::engine
