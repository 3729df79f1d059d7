#include "engine/transaction.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "engine/lazy_builder.h"
#include "engine/live/notices.h"
#include "engine/live/reading.h"
#include "engine/lock_rules.h"
#include "engine/processor.h"
#include "engine/tabular/refresher.h"
#include "scan/scanner.h"
#include "scan/tabular/scanner.h"

namespace ck::engine {
namespace {

assl::Path database_of(const assl::Path& object) { return database_path(object.id(assl::Kind::Database)); }

/// The object whose definition the task changes, or null.
const assl::Path* edited_by(const Task& task) {
  if (const auto* edit = std::get_if<assl::Edit>(&task.action)) return &edit->target;
  if (const auto* merge = std::get_if<Merge>(&task.action)) return &merge->target;
  if (const auto* commands = std::get_if<TomCommands>(&task.action)) return &commands->database;
  const auto* design = std::get_if<design::Command>(&task.action);
  return design != nullptr && design->materialize ? &design->object : nullptr;
}

/// The definition with which the edit would create its database, or null.
const tmsl::Object* whole_of(const tmsl::Edit& edit) {
  using enum tmsl::Edit::Action;
  const bool creates = edit.action == Create || edit.action == CreateOrReplace;
  return creates && edit.target.type() == tmsl::Type::Database ? &*edit.definition : nullptr;
}

/// The name of the database that a TMSL task changes. Empty for other tasks.
std::string_view named_by(const Task& task) {
  if (const auto* edit = std::get_if<TmslEdit>(&task.action)) return edit->edit.target.database;
  if (const auto* merge = std::get_if<TmslMerge>(&task.action)) return merge->target.path.database;
  const auto* refreshes = std::get_if<Refreshes>(&task.action);
  return refreshes != nullptr ? refreshes->first_object().path.database : std::string_view();
}

LockSet locks_of(const Lock& lock) {
  if (!lock.exclusive) return {lock.database, LockMode::CommitRead};
  LockSet locks(lock.database, LockMode::Write);
  locks.add(lock.database, LockMode::CommitWrite);
  return locks;
}

}  // namespace

struct Transaction::Database {
  Database(Catalog& catalog, const assl::Path& object, Locks::Owner& locks)
      : path(database_of(object)),
        draft(catalog, folder_of(object)),
        processor(draft, catalog.options().settings, &locks, nullptr),
        refresher(draft, nullptr) {}
  Database(Catalog& catalog, const assl::Path& object, const Listing& start, std::vector<Impact>* impacts)
      : path(database_of(object)),
        draft(catalog, start.find(folder_of(object)), impacts),
        processor(draft, catalog.options().settings, nullptr, impacts),
        refresher(draft, impacts) {}

  assl::Path path;
  Draft draft;
  Processor processor;
  Refresher refresher;
};

Transaction::Transaction(Catalog& catalog, std::int64_t spid, Cancellation* gives_way)
    : catalog_(catalog), locks_(catalog.locks(), spid, gives_way) {}

Transaction::Transaction(Catalog& catalog, std::shared_ptr<const Listing> start, std::vector<Impact>& impacts)
    : catalog_(catalog), start_(std::move(start)), impacts_(&impacts), locks_(catalog.locks(), 0) {}

Transaction::~Transaction() = default;

Transaction& Transaction::delegate(bool flag) {
  if (!flag || std::exchange(is_delegated_, true)) return *this;
  for (const auto& [folder, database] : databases_) database->draft.delegate();
  return *this;
}

Transaction::Database& Transaction::database(const assl::Path& object) {
  const std::string folder = folder_of(object);
  if (const auto found = databases_.find(folder); found != databases_.end()) return *found->second;
  auto made = start_ ? std::make_unique<Database>(catalog_, object, *start_, impacts_)
                     : std::make_unique<Database>(catalog_, object, locks_);
  if (is_delegated_) made->draft.delegate();
  return *databases_.emplace(folder, std::move(made)).first->second;
}

Transaction::Database& Transaction::settled(const assl::Path& object, const Job& job) {
  Database& found = database(object);
  found.draft.settle(job);
  return found;
}

std::string Transaction::id_for(std::string_view name, const tmsl::Object* whole) const {
  const auto is_it = [&](std::string_view other) { return !other.empty() && Collation().equal(other, name); };
  for (const auto& [folder, database] : databases_) {
    if (is_it(database->draft.name())) return std::string(database->path.id(assl::Kind::Database));
  }
  for (const auto all = listing(); const auto& [folder, published] : all->by_folder) {
    if (published.state && !databases_.contains(folder) && is_it(published.state->model().label.name))
      return published.state->model().id;
    if (published.damage && is_it(published.damage->name)) return published.damage->id;
    // Where its name could not be read, the best guess is that it equals its ID.
    if (published.damage && folder == folder_name(name)) return std::string(name);
  }
  return whole != nullptr ? std::string(tmsl::database_id(*whole)) : "";
}

Transaction::Database& Transaction::named(std::string_view name, const tmsl::Object* whole, const Job& job) {
  // The name may pass to another database while the lock is awaited.
  for (std::string locked;;) {
    const std::string id = id_for(name, whole);
    if (id.empty()) {
      const auto all = listing();
      refuse_database_name(name, all->databases, all->damaged);
    }
    if (id == locked) return database(database_path(id));
    acquire({database_path(id), LockMode::Write}, job);
    locked = id;
  }
}

Transaction::Database& Transaction::holding(const Reference& object, const Job& job) {
  Database* found = nullptr;
  at_place(object.position, [&] {
    found = &named(object.path.database, nullptr, job);
    found->draft.expect_tmsl(object.path.database);
  });
  found->draft.settle(job);
  return *found;
}

Draft& Transaction::look_at(const assl::Path& object, std::optional<Draft>& stand_in) {
  const std::string folder = folder_of(object);
  const auto found = databases_.find(folder);
  return found != databases_.end() ? found->second->draft
                                   : stand_in.emplace(catalog_, listing()->find(folder), nullptr);
}

void Transaction::acquire(const LockSet& locks, const Job& job) {
  if (start_) return;
  locks_.acquire(locks, job);
  for (const auto& [folder, database] : databases_) database->draft.catch_up();
}

void Transaction::foresee(std::span<const Task> tasks, LockSet& locks, const Job& job) {
  std::set<std::string> edited;
  for (const Task& task : tasks) {
    if (const assl::Path* object = edited_by(task)) {
      locks.add(database_of(*object), LockMode::Write);
      edited.insert(key_of(database_of(*object)));
    } else if (const std::string_view name = named_by(task); !name.empty()) {
      const auto* edit = std::get_if<TmslEdit>(&task.action);
      const std::string id = id_for(name, edit != nullptr ? whole_of(edit->edit) : nullptr);
      if (!id.empty()) locks.add(database_path(id), LockMode::Write);
    }
  }
  std::set<std::string> written = edited;
  for (const Task& task : tasks) {
    const auto* parallel = std::get_if<Parallel>(&task.action);
    for (const Process& command : parallel != nullptr ? parallel->commands : std::span<const Process>()) {
      const assl::Path path = database_of(command.object);
      if (edited.contains(key_of(path))) continue;
      written.insert(key_of(path));
      std::optional<Draft> stand_in;
      Draft& draft = look_at(path, stand_in);
      draft.settle(job);
      locks.add(path, draft.is_tabular() ? LockMode::Write : LockMode::Read);
      if (draft.is_tabular()) continue;
      if (auto found = draft.definition() ? draft.objects().find(command.object) : std::nullopt) {
        found->type = command.type;
        foresee_locks(*found, draft.objects(), draft.snapshot(), locks);
      }
    }
  }
  // Two batches that each had their share of the database first would wait for each other's.
  for (const Task& task : tasks) {
    const auto* lock = std::get_if<Lock>(&task.action);
    if (lock != nullptr && lock->exclusive && written.contains(key_of(lock->database))) {
      locks.add(lock->database, LockMode::Write);
    }
  }
}

void Transaction::lock_for(std::span<const Task> tasks, const Job& job) {
  if (start_) return;
  // What is needed depends on states that may change until the locks are held. One who has only just got them can let
  // go again before asking for more, and so is never the one who holds a lock while waiting.
  const bool is_fresh = !locks_.holds_any();
  LockSet locks;
  for (foresee(tasks, locks, job);;) {
    acquire(locks, job);
    const std::size_t held = locks.items.size();
    foresee(tasks, locks, job);
    if (locks.items.size() == held) return;
    if (is_fresh) locks_.release_all();
  }
}

void Transaction::reserve_commit(const assl::Path& object, const Job& job) {
  acquire({database_of(object), LockMode::CommitWrite}, job);
}

void Transaction::edit(const assl::Edit& edit, const Job& job) {
  Database& edited = database(edit.target);
  edited.processor.repair(job);
  edited.draft.edit(edit);
}

void Transaction::edit(const TmslEdit& edit, const Job& job) {
  at_place(edit.position, [&] { named(edit.edit.target.database, whole_of(edit.edit), job).draft.edit(edit.edit); });
}

void Transaction::deploy(const Deploy& request, const tmsl::Object* tree, const Caller& caller, const Job& job) {
  if (tree != nullptr) return named(tree->name(), tree, job).draft.deploy(request, tree, caller, job);
  const assl::Path path = database_path(assl::id_of(request.database));
  acquire({path, LockMode::Write}, job);
  database(path).draft.deploy(request, nullptr, caller, job);
}

void Transaction::expect(const Process& command, const Job& job) {
  Database& found = settled(command.object, job);
  if (found.draft.is_tabular()) {
    found.refresher.resolve(command);
  } else {
    found.processor.resolve(command, job);
  }
}

void Transaction::process(const Parallel& parallel, const Job& job) {
  check_names();  // Better now than after the load.
  std::map<std::string, std::vector<Process>> by_database;
  for (const Process& command : parallel.commands) by_database[key_of(database_of(command.object))].push_back(command);
  for (const auto& [key, commands] : by_database) {
    Database& found = settled(commands.front().object, job);
    if (found.draft.is_tabular()) {
      found.refresher.process(commands, parallel.max_parallel, job);
    } else {
      found.processor.process(commands, parallel.max_parallel, job);
    }
  }
}

void Transaction::refresh(const Refreshes& refreshes, const Job& job) {
  check_names();
  holding(refreshes.first_object(), job).refresher.refresh(refreshes, job);
}

void Transaction::merge(const Merge& merge, const Job& job) {
  Database& found = settled(merge.target, job);
  found.draft.is_tabular() ? found.refresher.merge(merge, job) : found.processor.merge(merge, job);
}

void Transaction::merge(const TmslMerge& merge, const Job& job) {
  holding(merge.target, job).refresher.merge(merge, job);
}

Draft& Transaction::claim(const assl::Path& path, const Job& job) {
  acquire({path, LockMode::Write}, job);
  return settled(path, job).draft;
}

Draft& Transaction::take(const assl::Path& path, const Job& job) {
  Draft& draft = claim(path, job);
  draft.expect(path);
  return draft;
}

void Transaction::clear_cache(const assl::Path& object) {
  std::optional<Draft> stand_in;
  look_at(object, stand_in).expect(object);
  if (start_) return;
  const auto state = listing()->find(folder_of(object)).state;
  if (state) state->scanner()->clear_cache();
  if (state && state->table_scanner()) state->table_scanner()->clear_cache();
  if (state) forget_live_reads(*state);
}

void Transaction::notify(const NotifyTableChange& command) {
  std::optional<Draft> stand_in;
  look_at(command.object, stand_in).expect(command.object);
  const auto state = start_ ? nullptr : listing()->find(folder_of(command.object)).state;
  if (state) engine::notify(*state, command.object.id(assl::Kind::DataSource), command.tables, catalog_);
}

Rowset Transaction::design(const design::Command& command, std::optional<design::Progress>& progress, const Job& job) {
  if (command.materialize || databases_.contains(folder_of(command.object))) {
    database(command.object).processor.repair(job);
  }
  std::optional<Draft> stand_in;
  Draft& draft = look_at(command.object, stand_in);
  draft.settle(job);
  draft.expect(draft.is_tabular() ? database_of(command.object) : command.object);
  const auto committed = catalog_.listing()->find(folder_of(command.object)).state;
  design::Outcome outcome = design::run(command, *draft.definition(), draft.snapshot(),
                                        committed ? committed->scanner()->query_log().get() : nullptr, progress, job);
  for (const xml::Element& change : outcome.edits) edit(assl::read_edit(change), job);
  if (outcome.table_edit) draft.edit(*outcome.table_edit);
  return std::move(outcome.answer);
}

void Transaction::lock(const Lock& lock, const Job& job) {
  const auto [named, is_new] = named_locks_.try_emplace(ascii_lower(lock.id), locks_of(lock));
  if (!is_new) fail(ErrorKind::Invalid, "The transaction already has a lock with the ID '{:.100}'.", lock.id);
  acquire(named->second, job);
  std::optional<Draft> stand_in;
  look_at(lock.database, stand_in).expect(lock.database);
}

void Transaction::unlock(const Unlock& unlock) {
  const auto named = named_locks_.extract(ascii_lower(unlock.id));
  // The locks of a real transaction are no part of a dry run in it.
  if (start_) return;
  if (!named) fail(ErrorKind::NotFound, "The transaction has no lock with the ID '{:.100}'.", unlock.id);
  locks_.release(named.mapped());
}

void Transaction::settle(const Job& job) {
  for (const auto& [folder, database] : databases_) {
    database->processor.repair(job);
    database->draft.settle(job);
  }
  check_names();
}

Listing::ByFolder Transaction::own_databases() {
  Listing::ByFolder own;
  for (const auto& [folder, database] : databases_) {
    database->draft.catch_up();
    own[folder] = database->draft.published();
  }
  return own;
}

void Transaction::commit(const Job& job, store::Commit kind) {
  settle(job);
  if (start_) return;
  LockSet locks;
  for (const auto& [folder, database] : databases_) {
    if (database->draft.has_changes()) locks.add(database->path, LockMode::CommitWrite);
  }
  locks_.acquire(locks, job);
  std::unique_lock naming(catalog_.naming_mutex(), std::defer_lock);
  if (renames()) naming.lock();
  check_names();
  job.cancellation.poll();
  for (const auto& [folder, database] : databases_) {
    Draft& draft = database->draft;
    LazyChanges& lazy = database->processor.lazy_changes();
    if (draft.has_changes()) {
      database->processor.warn_of_losses(job);
      draft.warn_of_edits(job);
      const auto state = draft.commit(kind, job);
      if (state && (draft.is_edited() || draft.is_replaced()))
        find_lazy_work(*state, catalog_.options().settings, lazy);
    }
    catalog_.lazy().update(lazy);
  }
}

bool Transaction::renames() const {
  return std::ranges::any_of(
      databases_, [](const auto& entry) { return entry.second->draft.name() != entry.second->draft.old_name(); });
}

/// Queries find databases by name, so no two may share one.
void Transaction::check_names() const {
  if (!renames()) return;
  std::set<std::string> names;
  const auto add = [&](std::string_view name) {
    if (!name.empty() && !names.insert(Collation().fold(name)).second) {
      fail(ErrorKind::Invalid, "A database with another ID already has the name '{}'.", name);
    }
  };
  for (const auto all = listing(); const auto& [folder, published] : all->by_folder) {
    if (published.state && !databases_.contains(folder)) add(published.state->model().label.name);
  }
  for (const auto& [folder, database] : databases_) add(database->draft.name());
}

}  // namespace ck::engine
