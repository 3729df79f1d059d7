#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/impact.h"
#include "engine/tasks.h"

namespace ck::engine {

class Draft;

/// Changes to one or more databases that are committed together, or not at all. It may last over several requests, one
/// at a time. Dropping it rolls back, and after an error that is all that can be done with it.
class Transaction {
 public:
  /// `gives_way` is as in `Locks::Owner`.
  Transaction(Catalog& catalog, std::int64_t spid, Cancellation* gives_way = nullptr);
  /// A dry run on these databases. It takes no lock, and adds what it would do to `impacts`.
  Transaction(Catalog& catalog, std::shared_ptr<const Listing> start, std::vector<Impact>& impacts);
  ~Transaction();

  /// As `Draft::delegate`, for all its databases, if the flag is set. It stays so.
  Transaction& delegate(bool flag);

  /// Takes the locks that the tasks will need, all at once. It comes before any of them is carried out.
  void lock_for(std::span<const Task> tasks, const Job& job);
  /// For background work, whose commit could not wait for it.
  void reserve_commit(const assl::Path& object, const Job& job);

  void edit(const assl::Edit& edit, const Job& job);
  /// Takes its own lock. `tree` is what the request's `bim` holds, or null if it has none.
  void deploy(const Deploy& request, const tmsl::Object* tree, const Caller& caller, const Job& job);
  /// Fails where `process` would, because of this command alone.
  void expect(const Process& command, const Job& job);
  void process(const Parallel& parallel, const Job& job);
  void merge(const Merge& merge, const Job& job);
  void edit(const TmslEdit& edit, const Job& job);
  void refresh(const Refreshes& refreshes, const Job& job);
  void merge(const TmslMerge& merge, const Job& job);
  /// Locks a database against all other writers, and gives its settled draft. Fails if there is none.
  Draft& take(const assl::Path& path, const Job& job);
  /// The same where there need not be one.
  Draft& claim(const assl::Path& path, const Job& job);
  void clear_cache(const assl::Path& object);
  void notify(const NotifyTableChange& command);
  Rowset design(const design::Command& command, std::optional<design::Progress>& progress, const Job& job);
  void lock(const Lock& lock, const Job& job);
  void unlock(const Unlock& unlock);

  /// Does all that was put off. Nothing of the request is needed afterwards.
  void settle(const Job& job);
  /// The databases that a settled transaction works on, with its own changes and those that others have committed.
  Listing::ByFolder own_databases();
  void commit(const Job& job, store::Commit kind = store::Commit::NewVersion);

 private:
  struct Database;

  std::shared_ptr<const Listing> listing() const { return start_ ? start_ : catalog_.listing(); }
  Database& database(const assl::Path& object);
  /// Likewise, with its draft settled.
  Database& settled(const assl::Path& object, const Job& job);
  /// The ID of the database that now has this name, or else that of `whole`, which may be null and would create it.
  /// Empty if there is neither.
  std::string id_for(std::string_view name, const tmsl::Object* whole) const;
  /// That database, which the transaction then has alone.
  Database& named(std::string_view name, const tmsl::Object* whole, const Job& job);
  /// The same for one that must be there, and be for TMSL. Its draft is settled.
  Database& holding(const Reference& object, const Job& job);
  /// The draft of the object's database, or else a stand-in for it that takes no lock.
  Draft& look_at(const assl::Path& object, std::optional<Draft>& stand_in);
  void acquire(const LockSet& locks, const Job& job);
  void foresee(std::span<const Task> tasks, LockSet& locks, const Job& job);
  bool renames() const;
  void check_names() const;

  Catalog& catalog_;
  std::shared_ptr<const Listing> start_;  ///< Of a dry run, like the next.
  std::vector<Impact>* impacts_ = nullptr;
  bool is_delegated_ = false;
  Locks::Owner locks_;
  std::map<std::string, LockSet> named_locks_;                  ///< Those of `Lock`, by ID in lower case.
  std::map<std::string, std::unique_ptr<Database>> databases_;  ///< By folder. They end before the locks do.
};

}  // namespace ck::engine
