#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/impact.h"
#include "engine/objects.h"
#include "model/cube/edit.h"
#include "process/run.h"

namespace ck::engine {

/// One database, as a transaction has changed it so far. After an error it can only be dropped.
/// Edits change the XML alone, which is lowered when it is next needed, so a batch of thousands stays cheap.
class Draft {
 public:
  /// For a transaction that has locked the database: alone before it edits, and otherwise at least shared.
  Draft(Catalog& catalog, const std::string& folder);
  /// For a dry run, which reads no source and adds what its edits would do to `impacts`. Without them, only to look.
  Draft(Catalog& catalog, Published start, std::vector<Impact>* impacts);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  /// Moves onto what others have committed since. Tells whether there was any.
  bool catch_up();

  void edit(const assl::Edit& edit);
  void deploy(const Deploy& request, const Caller& caller, const Job& job);
  /// Lowers the edited definition, and drops the data that it no longer describes.
  void settle(const Job& job);
  /// Fails unless the object exists.
  void expect(const assl::Path& object) const;
  /// Of the last commit and of this draft; empty where the database does not exist.
  std::string_view old_name() const;
  std::string_view name() const;

  // The rest is for a draft that is settled.
  /// Null if there is no database.
  const std::shared_ptr<const Definition>& definition() const { return definition_; }
  const Objects& objects() const { return *definition_->objects; }
  const std::shared_ptr<const data::Snapshot>& shared_snapshot();
  const data::Snapshot& snapshot() { return *shared_snapshot(); }
  /// What the transaction's own queries see.
  Published published();

  /// Returns the partitions that an update left without some of their indexes.
  std::vector<process::PartitionRef> run(const process::Plan& plan, std::size_t max_parallel, const Job& job);
  void merge(process::PartitionRef target, std::span<const process::PartitionRef> sources, const Job& job);

  bool has_changes() const { return transaction_ || deletes_damaged_ || is_edited(); }
  bool is_edited() const { return definition_ != (base_.state ? base_.state->definition() : nullptr); }
  /// Of the data that the edits have cost, and that no later command has brought back.
  void warn_of_edits(const Job& job);
  /// Returns what is then published, or null if the database is gone.
  std::shared_ptr<const DatabaseState> commit();

 private:
  const xml::Element* assl() const;
  store::Transaction& transaction();
  void set_snapshot(std::shared_ptr<const data::Snapshot> snapshot);
  void outdate_snapshot();
  process::Environment environment(std::size_t max_parallel) const;
  /// Returns the snapshot from before the edits, or null.
  std::shared_ptr<const data::Snapshot> lower_edits(const Job& job);

  Catalog& catalog_;
  std::shared_ptr<Catalog::Slot> slot_;  ///< Null in a dry run.
  Published base_;
  std::vector<Impact>* impacts_ = nullptr;

  std::shared_ptr<const Definition> definition_;  ///< As last settled.
  struct Edits {
    std::optional<xml::Element> assl;
    std::map<std::string, std::string> redirections;
    std::vector<std::string> allowed_folders;
    std::optional<DateTime> created_at;
    std::vector<assl::Path> created;  ///< These start with no data, even if their like had some.
    bool replaces_database = false;
    bool only_adds_partitions = true;  ///< The daily case, which outdates no stored data.
    assl::PartitionHints hints;
  };
  std::optional<Edits> edits_;  ///< Those since then.
  bool deletes_damaged_ = false;

  bool owes_store_ = false;  ///< It has made one, or tried to, which must go again unless the database is published.
  std::unique_ptr<store::Transaction> transaction_;
  std::shared_ptr<const data::Snapshot> snapshot_;
  bool snapshot_is_stale_ = false;
  std::shared_ptr<const DatabaseState> state_;  ///< Of `snapshot_`, once it is asked for.
};

}  // namespace ck::engine
