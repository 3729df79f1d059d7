#include "engine/draft.h"

#include <algorithm>
#include <utility>

#include "base/date.h"
#include "base/text.h"
#include "engine/data_changes.h"
#include "engine/data_folder.h"
#include "engine/deployment.h"
#include "engine/slice.h"
#include "engine/stored_definition.h"
#include "mdx/prepared_cube.h"
#include "model/cube/deletion.h"
#include "process/run.h"

namespace ck::engine {
namespace {

using Action = process::Step::Action;
using Type = process::Command::Type;

std::vector<std::string> notices(const model::Database& model) {
  std::vector<std::string> all = model.notices;
  for (const model::Cube& cube : model.cubes) std::ranges::move(mdx::script_notices(cube), std::back_inserter(all));
  return all;
}

}  // namespace

Draft::Draft(Catalog& catalog, Catalog::Slot& slot, const Job& job, std::vector<Impact>* impacts)
    : catalog_(catalog), slot_(slot), job_(job), impacts_(impacts) {
  if (!slot_.state) return;
  definition_ = slot_.state->definition();
  snapshot_ = {slot_.state, &slot_.state->snapshot()};
}

Draft::~Draft() {
  snapshot_.reset();
  transaction_.reset();
  if (!made_store_ || slot_.state) return;
  try {
    catalog_.remove(slot_);
  } catch (const std::exception&) {
    slot_.store.reset();  // The next opening removes the empty store.
  }
}

const xml::Element* Draft::assl() const {
  if (edits_) return edits_->assl ? &*edits_->assl : nullptr;
  return definition_ ? &definition_->assl : nullptr;
}

std::string_view Draft::old_name() const { return slot_.state ? assl::name_of(slot_.state->definition()->assl) : ""; }
std::string_view Draft::name() const { return assl() != nullptr ? assl::name_of(*assl()) : ""; }

void Draft::expect(const assl::Path& object) const {
  if (slot_.damage) throw Error(ErrorKind::Storage, slot_.damage->error);
  if (assl() == nullptr) {
    fail(ErrorKind::NotFound, "There is no database with the ID '{}'.", object.id(assl::Kind::Database));
  }
  assl::find(*assl(), object);
}

store::Transaction& Draft::transaction() {
  if (!slot_.store) {
    made_store_ = true;
    slot_.store = std::make_unique<store::Store>(*catalog_.options().file_system, slot_.path);
  }
  if (!transaction_) transaction_ = slot_.store->begin();
  return *transaction_;
}

void Draft::edit(const assl::Edit& edit) {
  const bool whole = edit.target.kind() == assl::Kind::Database;
  const bool deletes_database = whole && edit.action == assl::Edit::Action::Delete;
  if (slot_.damage && !deletes_database) expect(edit.target);
  if (!deletes_database) reload_affected();
  affected_.clear();
  if (!edits_) {
    edits_ = definition_ ? Edits{definition_->assl, definition_->redirections, definition_->allowed_folders,
                                 definition_->created_at}
                         : Edits{};
  }
  if (slot_.damage) return;

  const bool existed = edits_->assl.has_value();
  assl::apply(edit, edits_->assl, &edits_->hints);
  if (deletes_database) edits_ = Edits{};
  edits_->replaces_database |= whole;
  // A deleted object counts too: a later command may bring it back by altering its parent.
  if (edit.action != assl::Edit::Action::Alter || !existed) edits_->created.push_back(edit.target);
}

void Draft::deploy(const Deploy& request, const Caller& caller) {
  const auto live = definition_;
  const auto before = snapshot_;
  const Deployment deployment(request, caller, live.get());
  edit(deployment.edit());
  edits_->redirections = deployment.redirections();
  edits_->allowed_folders = deployment.allowed_folders();
  std::vector<Impact>* impacts = std::exchange(impacts_, nullptr);
  settle();
  deployment.review(before.get(), snapshot(), job_, impacts_ = impacts);
}

void Draft::settle() {
  if (!edits_) return;
  if (definition_) snapshot();
  const std::shared_ptr<const data::Snapshot> before = snapshot_;
  Edits edits = *std::exchange(edits_, std::nullopt);
  definition_.reset();
  objects_.reset();
  listed_loads_.clear();
  if (edits.assl) {
    auto model = std::make_shared<const model::Database>(assl::lower_edited(*edits.assl, edits.created));
    const DateTime now = now_utc();
    definition_ =
        std::make_shared<const Definition>(*std::move(edits.assl), model, std::move(edits.redirections),
                                           std::move(edits.allowed_folders), edits.created_at.value_or(now), now);
    // A change to one object should not repeat all that is known about the others.
    const auto told = before && !edits.replaces_database ? notices(*before->model()) : std::vector<std::string>();
    const std::set<std::string_view> known(told.begin(), told.end());
    for (const std::string& notice : notices(*model)) {
      if (!known.contains(notice)) job_.emit({.text = notice});
    }
    data::drop_outdated(*model, transaction());
    snapshot_is_stale_ = true;

    std::vector<process::Command> clears;
    for (const assl::Path& path : edits.created) {
      if (auto command = holds_data(path.kind()) ? objects().find(path) : std::nullopt) {
        clears.emplace_back(*std::move(command)).type = Type::Clear;
      }
    }
    if (before && !clears.empty()) {
      const process::Plan plan = process::make_plan(snapshot(), clears, catalog_.options().settings);
      snapshot_ = process::run(plan, snapshot_, {}, transaction(), Job{}).snapshot;
    }
  }
  if (!before || impacts_ == nullptr) return;
  for (const DataChange& change : data_changes(*before, definition_ ? &snapshot() : nullptr)) {
    impacts_->push_back(change.impact());
  }
}

const data::Snapshot& Draft::snapshot() {
  if (std::exchange(snapshot_is_stale_, false)) {
    snapshot_ = std::make_shared<const data::Snapshot>(definition_->model, transaction().preview(), snapshot_.get());
  }
  return *snapshot_;
}

const Objects& Draft::objects() { return objects_ ? *objects_ : objects_.emplace(*definition_->model); }

process::Command Draft::resolve(const Process& command) {
  std::optional<process::Command> found = definition_ ? objects().find(command.object) : std::nullopt;
  if (!found) {
    expect(command.object);
    fail(ErrorKind::Unsupported, "Processing {} is not supported.", assl::describe(command.object));
  }
  found->type = command.type;
  found->errors = command.errors;
  if (command.type != Type::Clear && command.object.kind() == assl::Kind::Database &&
      !assl()->items("MiningStructures").empty()) {
    job_.emit({.text = "The mining structures were not processed: data mining is not implemented."});
  }
  return *std::move(found);
}

void Draft::process(std::span<const Process> commands) {
  settle();
  std::vector<process::Command> all;
  std::vector<process::Command> clears;
  std::vector<process::Command> affecting;
  for (const Process& command : commands) {
    all.push_back(resolve(command));
    if (command.type == Type::Clear) {
      clears.push_back(all.back());
    } else if (command.affected_objects) {
      affecting.push_back(all.back());
    }
  }
  if (!clears.empty()) reload_affected();
  // The reload waits for the end, as later commands of the batch may clear or load the same partitions again.
  for (const process::Step& step : process::make_plan(snapshot(), affecting, catalog_.options().settings)) {
    const auto [fact, index] = step.partition;
    if (step.action == Action::ClearPartition && snapshot().partitions(fact)[index]) {
      affected_[{fact, index}] = affecting.front().errors;
    }
  }
  for (const process::Step& step : process::make_plan(snapshot(), clears, catalog_.options().settings)) {
    if (step.action == Action::ClearPartition) affected_.erase({step.partition.fact, step.partition.index});
  }
  run(process::make_plan(snapshot(), all, catalog_.options().settings));
}

void Draft::reload_affected() {
  if (affected_.empty()) return;
  std::vector<process::Command> commands;
  for (const auto& [partition, errors] : std::exchange(affected_, {})) {
    commands.push_back(objects().find(objects().path({partition.first, partition.second})).value());
    commands.back().errors = errors;
  }
  run(process::make_plan(snapshot(), commands, catalog_.options().settings));
}

void Draft::run(process::Plan plan) {
  for (const process::Step& step : plan) {
    if (step.action == Action::LoadPartition) affected_.erase({step.partition.fact, step.partition.index});
    if (impacts_ == nullptr || step.target() == process::Step::Target::Cube) continue;
    const bool is_dimension = step.target() == process::Step::Target::Dimension;
    impacts_->push_back({is_dimension ? objects().path(step.dimension) : objects().path(step.partition), !step.clears(),
                         process::describe(step, snapshot())});
  }
  if (impacts_ != nullptr) {
    snapshot_ = process::rehearse(plan, snapshot_, catalog_.options().settings, transaction()).snapshot;
    return;
  }

  const Options& options = catalog_.options();
  process::Environment environment{
      options.settings, {options.allowed_folders, options.folder + kScratchFolder}, definition_->redirections};
  environment.log_folder = options.folder + "/logs";
  environment.read_slice = SliceReader();
  std::ranges::copy(definition_->allowed_folders, std::back_inserter(environment.access.allowed_folders));
  snapshot_ = process::run(plan, snapshot_, environment, transaction(), job_).snapshot;
}

void Draft::finish() {
  reload_affected();
  const bool deletes_damaged = slot_.damage && edits_;
  if (!deletes_damaged) settle();
  if (slot_.state && definition_ && definition_ != slot_.state->definition() && impacts_ == nullptr) {
    warn_of_edits(slot_.state->snapshot(), snapshot(), job_);
  }
}

void Draft::commit() {
  if (!definition_) {
    transaction_.reset();
    if (slot_.state || (slot_.damage && edits_)) catalog_.remove(slot_);
    return;
  }
  if (!transaction_) return;
  if (!slot_.state || slot_.state->definition() != definition_) store_definition(*definition_, *transaction_);
  slot_.store->commit(*transaction_);
  catalog_.publish(slot_, definition_, snapshot_.get());
}

}  // namespace ck::engine
