#include "engine/draft.h"
#include "engine/jobs/settings.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/date.h"
#include "data/tabular/tables.h"
#include "engine/access/servers.h"
#include "engine/data_changes.h"
#include "engine/data_folder.h"
#include "engine/deployment.h"
#include "engine/mining/cube_cells.h"
#include "engine/mining/notices.h"
#include "engine/read_only.h"
#include "engine/slice.h"
#include "engine/source_environment.h"
#include "engine/stored_definition.h"
#include "engine/tabular/calculator.h"
#include "engine/tabular/definition.h"
#include "engine/tabular/objects.h"
#include "engine/views.h"
#include "live/cube/facts.h"
#include "mdx/prepared_cube.h"
#include "model/tabular/tom/commands.h"

namespace ck::engine {
namespace {

/// Tells what is flawed or not implemented in `model`, and was not so in `known`, which may be null.
void tell_notices(const model::Database& model, const model::Database* known, const Job& job) {
  std::set<std::string> told;
  if (known != nullptr) told.insert_range(known->notices);
  std::vector<std::string> notices = model.notices;
  if (model.tabular) notices.append_range(flaws_of(*model.tabular));
  if (known != nullptr && known->tabular) told.insert_range(flaws_of(*known->tabular));
  notices.append_range(mining_notices(model));
  if (known != nullptr) told.insert_range(mining_notices(*known));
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

void tell_role_notices(const Definition& definition, const Definition* known, const Job& job) {
  const std::vector<std::string> notices = role_notices(definition);
  const std::vector<std::string> told =
      known != nullptr && !notices.empty() ? role_notices(*known) : std::vector<std::string>();
  for (const std::string& notice : notices) {
    if (!std::ranges::contains(told, notice)) job.emit({.text = notice});
  }
}

std::int64_t seconds_now() { return now_utc().microseconds / 1'000'000; }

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

void Draft::expect_tmsl(std::string_view name) const {
  if (base_.damage) throw Error(ErrorKind::Storage, base_.damage->error);
  if (assl() == nullptr) fail(ErrorKind::NotFound, "There is no database named '{:.200}'.", name);
  if (!has_tree()) refuse_tmsl(*assl());
}

store::Transaction& Draft::transaction() {
  if (transaction_) return *transaction_;
  if (base_.state && !is_replaced_) require_writable(*base_.state);
  if (slot_ && !slot_->store) {
    owes_store_ = true;
    catalog_.open_store(*slot_);
    // A creation that was reported as failed may have reached the disk, and its data must not pass for this one's.
    if (!base_.damage && slot_->store->current()->size() > 0) {
      owes_store_ = false;
      slot_->store.reset();
      fail(ErrorKind::Storage, "The disk failed while this database was being created before. Restart to go on.");
    }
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

void Draft::begin_edits() {
  if (edits_) return;
  edits_ = definition_ ? Edits{definition_->assl, definition_->redirections, definition_->allowed_folders,
                               definition_->created_at}
                       : Edits{};
  if (definition_ && definition_->tree) edits_->tree = *definition_->tree;
}

void Draft::edit_damaged(bool deletes_database) {
  if (!deletes_database) throw Error(ErrorKind::Storage, base_.damage->error);
  deletes_damaged_ = true;
}

void Draft::edit(const assl::Edit& edit) {
  const bool whole = edit.target.kind() == assl::Kind::Database;
  const bool deletes_database = whole && edit.action == assl::Edit::Action::Delete;
  if (base_.damage) return edit_damaged(deletes_database);
  if (whole && !deletes_database && tom::is_shell(*edit.definition)) {
    if (assl() != nullptr) expect_tmsl(name());
    return this->edit(tom::edit_of_shell(edit, has_tree() ? &amend_tree() : nullptr));
  }
  if (has_tree() && !deletes_database) {
    constexpr std::array kCommands = {"Create", "Alter", "Delete"};
    refuse_assl(name(), kCommands[std::to_underlying(edit.action)], "create, createOrReplace, alter or delete");
  }
  begin_edits();
  deletes_ |= edit.action == assl::Edit::Action::Delete;
  const bool existed = edits_->assl.has_value();
  assl::apply(edit, edits_->assl, &edits_->hints);
  if (deletes_database) edits_ = Edits{};
  was_deleted_ |= deletes_database;
  edits_->replaces_database |= whole;
  edits_->only_adds_partitions &= edit.target.kind() == assl::Kind::Partition && !edit.may_exist;
  // A deleted object counts too: a later command may bring it back by altering its parent.
  if (edit.action != assl::Edit::Action::Alter || !existed) edits_->created.push_back(edit.target);
}

void Draft::edit(const tmsl::Edit& edit) {
  const bool whole = edit.target.type() == tmsl::Type::Database;
  const bool deletes = edit.action == tmsl::Edit::Action::Delete;
  if (base_.damage) return edit_damaged(whole && deletes);
  const bool existed = assl() != nullptr;
  if (existed && !Collation().equal(name(), edit.target.database)) {
    fail(ErrorKind::Invalid, "The ID '{}' belongs to the database '{}'. Give '{}' another \"id\", or none.",
         assl::id_of(*assl()), name(), edit.target.database);
  }
  if (existed) expect_tmsl(name());
  begin_edits();
  deletes_ |= deletes;
  tmsl::apply(edit, edits_->tree, seconds_now());
  if (!edits_->tree) edits_ = Edits{};
  was_deleted_ |= whole && deletes;
  edits_->only_adds_partitions &=
      edit.target.type() == tmsl::Type::Partition && edit.action == tmsl::Edit::Action::Create;
  edits_->replaces_database |= whole && edit.action != tmsl::Edit::Action::Alter;
  if (!whole || deletes) return;
  edits_->assl = shell_of(*edits_->tree);
  if (!existed) edits_->created.push_back(database_path(assl::id_of(*edits_->assl)));
}

void Draft::edit(std::span<const xml::Element* const> commands) {
  const tom::Changes changes = tom::apply(commands, amend_tree(), seconds_now());
  deletes_ |= changes.deletes;
  edits_->only_adds_partitions &= changes.only_adds_partitions;
}

void Draft::remove_partitions(std::string_view table, std::span<const std::string> partitions) {
  begin_edits();
  deletes_ = true;
  edits_->only_adds_partitions = false;
  tmsl::remove_partitions(*edits_->tree, table, partitions, seconds_now());
}

xml::Element& Draft::amend_assl() {
  begin_edits();
  return edits_->assl.value();
}

tmsl::Object& Draft::amend_tree() {
  begin_edits();
  return edits_->tree.value();
}

void Draft::deploy(const Deploy& request, const tmsl::Object* tree, const Caller& caller, const Job& job) {
  settle(job);
  const std::shared_ptr<const Definition> live = definition_;
  const Deployment deployment(request, tree, caller, live.get());
  std::visit([this](const auto& whole) { edit(whole); }, deployment.edit());
  deletes_ = true;
  edits_->redirections = deployment.redirections();
  edits_->allowed_folders = deployment.allowed_folders();
  const auto before = lower_edits(job);
  deployment.review(before.get(), *definition_, snapshot(), job, impacts_);
}

void Draft::replace(const std::function<std::shared_ptr<const Definition>(store::Transaction&)>& fill) {
  if (base_.damage) throw Error(ErrorKind::Storage, base_.damage->error);
  edits_.reset();
  is_replaced_ = true;
  definition_ = fill(transaction());
  // The dictionaries in memory may have handed out other codes than the new entries hold, under the same lineage. A
  // snapshot that descends from no other starts without them, and without all else that was derived from the old data.
  snapshot_.reset();
  outdate_snapshot();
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
  if (edits.tree && definition_ && definition_->tree)
    follow_renames(*definition_->tree, *edits.tree, edits.redirections);
  const std::shared_ptr<const Definition> old = std::exchange(definition_, nullptr);
  outdate_snapshot();
  if (!edits.assl) return before;

  const DateTime now = now_utc();
  Definition edited{.assl = *std::move(edits.assl),
                    .redirections = std::move(edits.redirections),
                    .allowed_folders = std::move(edits.allowed_folders),
                    .created_at = edits.created_at.value_or(now),
                    .updated_at = now,
                    .tree = edits.tree ? std::make_shared<const tmsl::Object>(*std::move(edits.tree)) : nullptr};
  edited.approved_servers = access::approved_after(old.get(), edited, is_delegated_);
  definition_ = lowered(std::move(edited), edits.created);
  jobs::check_settings(old.get(), *definition_);
  const auto is_whole = [](const assl::Path& path) { return path.kind() == assl::Kind::Database; };
  const bool is_new = std::ranges::any_of(edits.created, is_whole);
  if (before && !is_new) require_same_kind(*before->model(), is_tabular());
  // The IDs of a new tabular database's objects may be those that its predecessor used.
  if (is_new && snapshot_ && (is_tabular() || snapshot_->tables()))
    data::drop_outdated(model::Database(), transaction());
  // A change to one object should not repeat all that is known about the others.
  tell_notices(*definition_->model, before && !edits.replaces_database ? before->model().get() : nullptr, job);
  tell_role_notices(*definition_, edits.replaces_database ? nullptr : old.get(), job);
  if (!edits.only_adds_partitions) data::drop_outdated(*definition_->model, transaction());

  if (snapshot_) clear_data(edits.created);
  return before;
}

void Draft::clear_data(std::span<const assl::Path> created) {
  if (created.empty()) return;
  if (is_tabular()) {
    const data::Tables& tables = *snapshot().tables();
    std::set<process::Refresh::Partition> stale;
    for (const assl::Path& path : created) {
      const auto found = definition_->table_objects->find(path, definition_->assl);
      for (const auto [table, index] : found.value_or(TableObjects::Partitions())) {
        if (tables.partitions(table)[index]) stale.insert({table, index});
      }
    }
    const process::Refresh clear{process::Refresh::Type::ClearValues, {stale.begin(), stale.end()}};
    if (!stale.empty()) run(process::make_plan(tables, {&clear, 1}), 0, Job{});
    return;
  }
  std::vector<process::Command> clears;
  for (const assl::Path& path : created) {
    if (auto command = objects().find(path))
      clears.emplace_back(*std::move(command)).type = process::Command::Type::Clear;
  }
  if (!clears.empty()) run(process::make_plan(snapshot(), clears, catalog_.options().settings), 0, Job{});
}

process::Environment Draft::environment(std::size_t max_parallel) const {
  const Options& options = catalog_.options();
  process::Environment environment = source_environment(options, *definition_);
  if (is_delegated_ && !definition_->approved_servers) {
    environment.access.approved_servers = access::servers_named_in(*definition_);
  }
  environment.log_folder = options.folder + kLogsFolder;
  environment.max_parallel = max_parallel;
  const auto connections = std::make_shared<live::Connections>(environment, SIZE_MAX);
  environment.remote = [connections](std::shared_ptr<const data::Snapshot> snapshot) {
    return std::make_unique<live::Facts>(std::move(snapshot), connections);
  };
  environment.read_slice = SliceReader();
  environment.read_cells = std::bind_front(read_cube_cells, options.settings, environment.remote);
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

process::Outcome Draft::try_out(const process::Plan& plan, std::size_t max_parallel, const Job& job) {
  if (plan.empty()) return {shared_snapshot()};
  process::Outcome outcome = process::run(plan, shared_snapshot(), environment(max_parallel), transaction(), job);
  set_snapshot(outcome.snapshot);
  return outcome;
}

void Draft::put(const std::string& name, store::Entry entry) {
  transaction().put(name, std::move(entry));
  outdate_snapshot();
}

void Draft::merge(process::PartitionRef target, std::span<const process::PartitionRef> sources, const Job& job) {
  const auto before = shared_snapshot();
  set_snapshot(process::merge(target, sources, before, environment(0), transaction(), job, !slot_).snapshot);
}

void Draft::run(const process::RefreshPlan& plan, std::size_t max_parallel, const Job& job) {
  if (plan.empty()) return;
  const process::MakeCalculator calculator = calculator_for(*definition_->program, catalog_.options().settings);
  set_snapshot(
      process::run(plan, shared_snapshot(), environment(max_parallel), calculator, transaction(), job, !slot_));
}

void Draft::merge(process::Refresh::Partition target, std::span<const std::size_t> sources, const Job& job) {
  set_snapshot(process::merge(target, sources, shared_snapshot(), environment(0), transaction(), job));
}

void Draft::warn_of_edits(const Job& job) {
  if (is_edited() && !is_replaced_ && base_.state && definition_)
    engine::warn_of_edits(base_.state->snapshot(), snapshot(), deletes_, job);
}

std::shared_ptr<const DatabaseState> Draft::commit(store::Commit kind, const Job& job) {
  if (!definition_) {
    transaction_.reset();
    if (base_.state || deletes_damaged_) catalog_.remove(*slot_);
    return nullptr;
  }
  if (is_edited()) store_definition(*definition_, transaction());
  if (was_deleted_) kind = store::Commit::FreshStart;
  auto state = catalog_.commit(*slot_, transaction(), definition_, snapshot_.get(), kind, job);
  owes_store_ = false;
  return state;
}

}  // namespace ck::engine
