#include "engine/draft.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/date.h"
#include "engine/data_changes.h"
#include "engine/data_folder.h"
#include "engine/deployment.h"
#include "engine/slice.h"
#include "engine/source_environment.h"
#include "engine/stored_definition.h"
#include "mdx/prepared_cube.h"

namespace ck::engine {
namespace {

/// Tells what is not implemented in `model`, and was not so in `known`, which may be null.
void tell_notices(const model::Database& model, const model::Database* known, const Job& job) {
  std::set<std::string> told;
  if (known != nullptr) told.insert_range(known->notices);
  std::vector<std::string> notices = model.notices;
  for (const model::Cube& cube : model.cubes) {
    const model::Cube* old = nullptr;
    if (known != nullptr) {
      const auto found = std::ranges::find(known->cubes, cube.id, &model::Cube::id);
      if (found != known->cubes.end()) old = &*found;
    }
    if (old != nullptr && old->script == cube.script) continue;
    if (old != nullptr) told.insert_range(mdx::script_notices(*old));
    notices.append_range(mdx::script_notices(cube));
  }
  for (const std::string& notice : notices) {
    if (!told.contains(notice)) job.emit({.text = notice});
  }
}

}  // namespace

Draft::Draft(Catalog& catalog, const std::string& folder) : Draft(catalog, catalog.listing()->find(folder), nullptr) {
  slot_ = catalog.slot(folder);
}

Draft::Draft(Catalog& catalog, Published start, std::vector<Impact>* impacts)
    : catalog_(catalog), base_(std::move(start)), impacts_(impacts), state_(base_.state) {
  if (!base_.state) return;
  definition_ = base_.state->definition();
  snapshot_ = {base_.state, &base_.state->snapshot()};
}

Draft::~Draft() {
  state_.reset();
  snapshot_.reset();
  transaction_.reset();
  if (!owes_store_) return;
  try {
    catalog_.remove(*slot_);
  } catch (const std::exception&) {
    slot_->store.reset();  // The next opening removes the empty store.
  }
}

bool Draft::catch_up() {
  if (!slot_) return false;
  Published now = catalog_.listing()->find(slot_->folder);
  if (now.state == base_.state) return false;
  check(now.state && base_.state && now.state->definition() == base_.state->definition(),
        "a definition changes only under an exclusive lock");
  base_ = std::move(now);
  if (transaction_) {
    data::rebase(*transaction_, base_.state->snapshot().version());
    outdate_snapshot();
  } else {
    set_snapshot({base_.state, &base_.state->snapshot()});
    state_ = base_.state;
  }
  return true;
}

const xml::Element* Draft::assl() const {
  if (edits_) return edits_->assl ? &*edits_->assl : nullptr;
  return definition_ ? &definition_->assl : nullptr;
}

std::string_view Draft::old_name() const { return base_.state ? assl::name_of(base_.state->definition()->assl) : ""; }
std::string_view Draft::name() const { return assl() != nullptr ? assl::name_of(*assl()) : ""; }

void Draft::expect(const assl::Path& object) const {
  if (base_.damage) throw Error(ErrorKind::Storage, base_.damage->error);
  if (assl() == nullptr) {
    fail(ErrorKind::NotFound, "There is no database with the ID '{}'.", object.id(assl::Kind::Database));
  }
  assl::find(*assl(), object);
}

store::Transaction& Draft::transaction() {
  if (transaction_) return *transaction_;
  if (slot_ && !slot_->store) {
    owes_store_ = true;
    catalog_.open_store(*slot_);
  }
  transaction_ = slot_ ? slot_->store->begin() : catalog_.begin_rehearsal();
  // The store may be a commit ahead of what this draft has seen.
  if (base_.state) data::rebase(*transaction_, base_.state->snapshot().version());
  return *transaction_;
}

const std::shared_ptr<const data::Snapshot>& Draft::shared_snapshot() {
  if (snapshot_is_stale_) {
    set_snapshot(std::make_shared<const data::Snapshot>(definition_->model, transaction().preview(), snapshot_.get()));
  }
  return snapshot_;
}

void Draft::set_snapshot(std::shared_ptr<const data::Snapshot> snapshot) {
  snapshot_ = std::move(snapshot);
  snapshot_is_stale_ = false;
  state_.reset();
}

void Draft::outdate_snapshot() {
  snapshot_is_stale_ = true;
  state_.reset();
}

Published Draft::published() {
  if (!definition_) return deletes_damaged_ ? Published{} : Published{.damage = base_.damage};
  if (!state_)
    state_ = std::make_shared<const DatabaseState>(definition_, shared_snapshot(), catalog_.options().settings);
  return {state_};
}

void Draft::edit(const assl::Edit& edit) {
  const bool whole = edit.target.kind() == assl::Kind::Database;
  const bool deletes_database = whole && edit.action == assl::Edit::Action::Delete;
  if (base_.damage) {
    if (!deletes_database) expect(edit.target);
    deletes_damaged_ = true;
    return;
  }
  if (!edits_) {
    edits_ = definition_ ? Edits{definition_->assl, definition_->redirections, definition_->allowed_folders,
                                 definition_->created_at}
                         : Edits{};
  }
  const bool existed = edits_->assl.has_value();
  assl::apply(edit, edits_->assl, &edits_->hints);
  if (deletes_database) edits_ = Edits{};
  edits_->replaces_database |= whole;
  edits_->only_adds_partitions &= edit.target.kind() == assl::Kind::Partition && !edit.may_exist;
  // A deleted object counts too: a later command may bring it back by altering its parent.
  if (edit.action != assl::Edit::Action::Alter || !existed) edits_->created.push_back(edit.target);
}

void Draft::deploy(const Deploy& request, const Caller& caller, const Job& job) {
  settle(job);
  const std::shared_ptr<const Definition> live = definition_;
  const Deployment deployment(request, caller, live.get());
  edit(deployment.edit());
  edits_->redirections = deployment.redirections();
  edits_->allowed_folders = deployment.allowed_folders();
  const auto before = lower_edits(job);
  deployment.review(before.get(), snapshot(), job, impacts_);
}

void Draft::settle(const Job& job) {
  if (!edits_) return;
  const auto before = lower_edits(job);
  if (impacts_ == nullptr || !before) return;
  for (const DataChange& change : data_changes(*before, definition_ ? &snapshot() : nullptr)) {
    impacts_->push_back(change.impact());
  }
}

std::shared_ptr<const data::Snapshot> Draft::lower_edits(const Job& job) {
  std::shared_ptr<const data::Snapshot> before = definition_ ? shared_snapshot() : nullptr;
  Edits edits = *std::exchange(edits_, std::nullopt);
  definition_.reset();
  outdate_snapshot();
  if (!edits.assl) return before;

  const DateTime now = now_utc();
  definition_ = lowered({.assl = *std::move(edits.assl),
                         .redirections = std::move(edits.redirections),
                         .allowed_folders = std::move(edits.allowed_folders),
                         .created_at = edits.created_at.value_or(now),
                         .updated_at = now},
                        edits.created);
  // A change to one object should not repeat all that is known about the others.
  tell_notices(*definition_->model, before && !edits.replaces_database ? before->model().get() : nullptr, job);
  if (!edits.only_adds_partitions) data::drop_outdated(*definition_->model, transaction());

  std::vector<process::Command> clears;
  for (const assl::Path& path : edits.created) {
    if (auto command = objects().find(path))
      clears.emplace_back(*std::move(command)).type = process::Command::Type::Clear;
  }
  if (snapshot_ && !clears.empty()) run(process::make_plan(snapshot(), clears, catalog_.options().settings), 0, Job{});
  return before;
}

process::Environment Draft::environment(std::size_t max_parallel) const {
  const Options& options = catalog_.options();
  process::Environment environment = source_environment(options, *definition_);
  environment.log_folder = options.folder + kLogsFolder;
  environment.max_parallel = max_parallel;
  environment.read_slice = SliceReader();
  return environment;
}

std::vector<process::PartitionRef> Draft::run(const process::Plan& plan, std::size_t max_parallel, const Job& job) {
  if (plan.empty()) return {};
  const auto before = shared_snapshot();
  process::Outcome outcome = slot_ ? process::run(plan, before, environment(max_parallel), transaction(), job)
                                   : process::rehearse(plan, before, catalog_.options().settings, transaction());
  set_snapshot(std::move(outcome.snapshot));
  return std::move(outcome.outdated);
}

void Draft::merge(process::PartitionRef target, std::span<const process::PartitionRef> sources, const Job& job) {
  const auto before = shared_snapshot();
  set_snapshot(process::merge(target, sources, before, environment(0), transaction(), job, !slot_).snapshot);
}

void Draft::warn_of_edits(const Job& job) {
  if (is_edited() && base_.state && definition_) engine::warn_of_edits(base_.state->snapshot(), snapshot(), job);
}

std::shared_ptr<const DatabaseState> Draft::commit() {
  if (!definition_) {
    transaction_.reset();
    if (base_.state || deletes_damaged_) catalog_.remove(*slot_);
    return nullptr;
  }
  if (is_edited()) store_definition(*definition_, transaction());
  auto state = catalog_.commit(*slot_, transaction(), definition_, snapshot_.get());
  owes_store_ = false;
  return state;
}

}  // namespace ck::engine
