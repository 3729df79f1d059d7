#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/design/query_logs.h"
#include "engine/engine.h"
#include "engine/lazy_queue.h"
#include "engine/locks.h"
#include "engine/server_view.h"
#include "store/store.h"

namespace ck::engine {

class Notices;

namespace history {
class History;
}

/// The name of a database's folder: safe for any ID, and the same for IDs that differ only in the case of A to Z.
std::string folder_name(std::string_view database_id);
/// That of the database that is or holds the object.
std::string folder_of(const assl::Path& object);

/// What there is under one database ID. At most one of `state` and `damage` is set.
struct Published {
  std::shared_ptr<const DatabaseState> state;
  std::optional<DamagedDatabase> damage;
  std::shared_ptr<const store::Kept> kept;  ///< Beside a committed `state`. See engine/versions/kept.h.
};

/// All databases at one moment.
struct Listing {
  using ByFolder = std::map<std::string, Published>;

  explicit Listing(ByFolder published = {});
  Published find(const std::string& folder) const;
  /// With these in place of its own.
  std::shared_ptr<const Listing> with(ByFolder changed) const;

  ByFolder by_folder;
  std::vector<std::shared_ptr<const DatabaseState>> databases;  ///< In order of name.
  std::vector<DamagedDatabase> damaged;
};

/// The databases of a data folder. Readers take the current listing; writers take locks, commit and publish anew.
class Catalog {
 public:
  /// The place of a database, which need not exist yet.
  struct Slot {
    std::string folder;
    std::unique_ptr<store::Store> store;  ///< Set or reset only by one who has the database alone.
    std::mutex committing;
  };

  /// Opens every database. The options have their folder resolved and their file system set, and outlive this.
  explicit Catalog(const Options& options);
  ~Catalog();

  const Options& options() const { return options_; }
  Locks& locks() { return locks_; }
  LazyQueue& lazy() { return lazy_; }
  Notices& notices() const { return *notices_; }
  history::History& history() const { return *history_; }
  std::shared_ptr<const Listing> listing() const;

  // These are for those who have a lock on the database.
  std::shared_ptr<Slot> slot(const std::string& folder);
  void open_store(Slot& slot) const;
  /// Joins the transaction to what others have committed, and shows readers the result. `own` is one of its snapshots.
  /// A change of nothing but caches is an amendment whatever `kind` says. The job's run hears of a new version.
  std::shared_ptr<const DatabaseState> commit(Slot& slot, store::Transaction& transaction,
                                              const std::shared_ptr<const Definition>& definition,
                                              const data::Snapshot* own, store::Commit kind, const Job& job);
  /// Deletes a database, or the store that was made for one that never came to be.
  void remove(Slot& slot);
  /// Moves a database's folder out to this path, and withdraws it. Readers finish undisturbed.
  void move_out(Slot& slot, const std::string& path);
  /// The reverse, for an empty slot.
  void move_in(Slot& slot, const std::string& path);

  /// A transaction of no database's store, so that a dry run needs no lock.
  std::unique_ptr<store::Transaction> begin_rehearsal() const;
  /// Held from checking that a database's new name is free until it is published.
  std::mutex& naming_mutex() { return naming_mutex_; }

 private:
  std::string path_of(const Slot& slot) const;
  void open(Slot& slot);
  std::shared_ptr<const DatabaseState> publish(Slot& slot, const std::shared_ptr<const Definition>& definition,
                                               const data::Snapshot* previous);
  void show(const Slot& slot, Published published);

  const Options& options_;
  design::QueryLogs query_logs_;
  std::unique_ptr<history::History> history_;
  LazyQueue lazy_;
  Locks locks_{[this] { lazy_.wake(); }};
  mutable std::mutex mutex_;  ///< Never held while files are touched.
  std::map<std::string, std::shared_ptr<Slot>> slots_;
  std::shared_ptr<const Listing> listing_ = std::make_shared<const Listing>();
  std::mutex naming_mutex_;
  mutable std::mutex rehearsals_mutex_;
  mutable std::unique_ptr<store::Store> rehearsals_;
  std::unique_ptr<Notices> notices_;
};

}  // namespace ck::engine
