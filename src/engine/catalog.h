#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/design/query_logs.h"
#include "engine/engine.h"
#include "engine/server_view.h"
#include "store/store.h"

namespace ck::engine {

/// The name of a database's folder: safe for any ID, and the same for IDs that differ only in the case of A to Z.
std::string folder_name(std::string_view database_id);

/// The databases of a data folder. Readers take the current listing; a writer claims databases and publishes anew.
class Catalog {
 public:
  struct Listing {
    std::vector<std::shared_ptr<const DatabaseState>> databases;  ///< In order of name.
    std::vector<DamagedDatabase> damaged;
  };

  /// The place of a database, which need not exist yet.
  struct Slot {
    std::string path;
    std::unique_ptr<store::Store> store;  ///< Only the holder of the claim touches it.
    std::shared_ptr<const DatabaseState> state;
    std::optional<DamagedDatabase> damage;
    bool claimed = false;
  };

  /// The sole right to change some databases. All are taken at once, so writers cannot deadlock.
  class Claim {
   public:
    /// Waits for its turn, unless the job is cancelled.
    Claim(Catalog& catalog, const std::set<std::string>& folder_names, const Job& job);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

    Slot& slot(const std::string& folder_name) const { return *slots_.at(folder_name); }

   private:
    Catalog& catalog_;
    std::map<std::string, Slot*> slots_;
  };

  /// Opens every database. The options have their folder resolved and their file system set, and outlive this.
  explicit Catalog(const Options& options);

  const Options& options() const { return options_; }
  std::shared_ptr<const Listing> listing() const;

  /// Shows readers a claimed database at its store's current version.
  void publish(Slot& slot, const std::shared_ptr<const Definition>& definition, const data::Snapshot* previous);
  /// Deletes a claimed database, or the store that was made for one that never came to be.
  void remove(Slot& slot);
  /// Held from checking that a database's new name is free until it is published.
  std::mutex& naming_mutex() { return naming_mutex_; }

 private:
  void open(const std::string& folder_name, Slot& slot);
  void set_state(Slot& slot, std::shared_ptr<const DatabaseState> state);
  void make_listing();

  const Options& options_;
  design::QueryLogs query_logs_;
  mutable std::mutex mutex_;  ///< Never held while files are touched.
  std::condition_variable released_;
  std::map<std::string, Slot> slots_;
  std::shared_ptr<const Listing> listing_;
  std::mutex naming_mutex_;
};

}  // namespace ck::engine
