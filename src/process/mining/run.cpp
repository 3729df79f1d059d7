#include "process/mining/run.h"

#include <algorithm>

#include "base/date.h"
#include "data/key_index.h"
#include "data/mining.h"
#include "dmx/query.h"
#include "mining/algorithm.h"
#include "process/mining/structure_loader.h"
#include "store/store.h"

namespace ck::process {
namespace {

using Action = Step::Action;

/// As in `data::StoredModel::bridge`, for all cases, whether they were trained on or not.
std::vector<Column> bridge_of(const mining::Trained& model, const data::StoredStructure& structure, const Job& job) {
  const std::vector<ColumnView> members = structure.members();
  if (members.empty())
    fail(ErrorKind::Invalid,
         "A mining dimension needs cases that were read from the cube. Use ProcessFull on the structure.");
  const mining::Cases cases = structure.cases();
  const std::vector<mining::Node>& content = model.content();
  const auto predictor = model.predictor(cases, job);
  std::vector<std::uint32_t> rows;
  Column names{.type = DataType::Text};
  for (std::uint32_t index = 0; index < cases.count; ++index) {
    job.cancellation.poll();
    for (const std::size_t node : predictor->nodes(index)) {
      if (!content[node].is_member) continue;
      rows.push_back(index);
      names.append_text(content[node].name);
    }
  }
  std::vector<Column> bridge;
  bridge.reserve(members.size() + 1);
  for (const ColumnView& part : members) bridge.push_back(data::gather(part, rows));
  bridge.push_back(std::move(names));
  return bridge;
}

void require_targets(const mining::Model& model, const mining::Cases& cases) {
  for (const mining::ModelColumn& column : model.columns) {
    const bool is_predicted = column.usage == mining::Usage::Predict || column.usage == mining::Usage::PredictOnly;
    if (!is_predicted || column.table || cases.columns[column.source].size > 0) continue;
    fail(ErrorKind::Invalid, "The column '{}' is to be predicted, but the INSERT INTO of the cases left it out.",
         column.name);
  }
}

void train(const Workshop& workshop, const Step& step, bool rehearsal) {
  const data::Mining& stored = *workshop.snapshot()->mining();
  const data::StoredStructure& loaded = *stored.structure(step.model.structure);
  const mining::Structure& structure = mining::structures_of(workshop.model)[step.model.structure];
  const mining::Model& model = structure.models[step.model.index];
  data::Report report{.stamp = loaded.digest};
  std::string learnt;
  const bool is_bridged = std::ranges::contains(workshop.schema.facts, std::optional(step.model), &star::Fact::mined);
  std::vector<Column> bridge(is_bridged ? 1 : 0);
  const std::string object = describe_object(step, workshop.model);
  workshop.job.emit({Event::Kind::StepBegin, object});
  if (!rehearsal) {
    const mining::Cases cases = dmx::training_cases(structure, model, loaded.cases(), workshop.job);
    require_targets(model, loaded.cases());
    learnt = mining::Trained::train(structure, model, cases, workshop.job);
    report.rows = cases.count;
    if (is_bridged) bridge = bridge_of(mining::Trained(structure, model, learnt), loaded, workshop.job);
  }
  report.processed_at = now_utc();
  workshop.transaction.put(
      data::model_entry(structure, model),
      data::StoredModel::write(stored.signature(step.model), report, learnt, bridge, workshop.transaction));
  workshop.job.emit({Event::Kind::StepEnd, object, "", report.rows});
}

}  // namespace

void process_mining(const Plan& plan, Workshop& workshop, bool rehearsal) {
  const std::span<const mining::Structure> structures = mining::structures_of(workshop.model);
  const auto run = [&](Action action, const std::function<void(const Step&, const mining::Structure&)>& work) {
    const std::vector<Step> steps = steps_of(plan, {action});
    if (steps.empty()) return;
    workshop.for_each(steps, [&](std::size_t s) { work(steps[s], structures[steps[s].model.structure]); });
    workshop.refresh();
  };
  store::Transaction& transaction = workshop.transaction;
  const auto stored = [&]() -> const data::Mining& { return *workshop.snapshot()->mining(); };
  run(Action::ClearStructure,
      [&](const Step&, const auto& structure) { transaction.erase(data::structure_entry(structure)); });
  run(Action::ClearModel, [&](const Step& step, const auto& structure) {
    transaction.erase(data::model_entry(structure, structure.models[step.model.index]));
  });
  run(Action::LoadStructure, [&](const Step& step, const auto& structure) {
    if (!rehearsal) return load_structure(workshop, step);
    transaction.put(data::structure_entry(structure),
                    data::StoredStructure::write(stored().signature(step.model.structure), {}, {}, {}, transaction));
  });
  run(Action::TrainModel, [&](const Step& step, const auto&) { train(workshop, step, rehearsal); });
  run(Action::DropCases, [&](const Step& step, const auto& structure) {
    transaction.put(data::structure_entry(structure), stored().structure(step.model.structure)->without_cases());
  });
}

}  // namespace ck::process
