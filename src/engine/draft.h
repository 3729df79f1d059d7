#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/impact.h"
#include "engine/objects.h"
#include "model/cube/edit.h"
#include "model/tabular/edit.h"
#include "process/run.h"
#include "process/tabular/refresh.h"

namespace ck::engine {

/// One database, as a transaction has changed it so far. After an error it can only be dropped.
/// Edits change the XML or the tree alone, which is lowered when it is next needed, so a batch of thousands stays
/// cheap.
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

  /// From now on it is changed for somebody who is no server administrator: see engine/access/servers.h.
  void delegate() { is_delegated_ = true; }

  void edit(const assl::Edit& edit);
  void edit(const tmsl::Edit& edit);
  /// With TOM's commands, a database for TMSL.
  void edit(std::span<const xml::Element* const> commands);
  /// Of a table in a database for TMSL, whose rows have moved to another.
  void remove_partitions(std::string_view table, std::span<const std::string> partitions);
  /// The definition as edited so far, for a change on which no data depends. Each is for its kind of database.
  xml::Element& amend_assl();
  tmsl::Object& amend_tree();
  /// `tree` is what the request's `bim` holds, or null if it has none.
  void deploy(const Deploy& request, const tmsl::Object* tree, const Caller& caller, const Job& job);
  /// Puts another database in the place of all that there is. `fill` gets the store's transaction with its entries as
  /// they are, leaves it with the new ones, and returns their definition. The caller has the database alone.
  void replace(const std::function<std::shared_ptr<const Definition>(store::Transaction&)>& fill);
  /// Lowers the edited definition, and drops the data that it no longer describes.
  void settle(const Job& job);
  /// Fails unless the object exists.
  void expect(const assl::Path& object) const;
  /// Fails unless the database exists and is one for TMSL.
  void expect_tmsl(std::string_view name) const;
  /// Of the last commit and of this draft; empty where the database does not exist.
  std::string_view old_name() const;
  std::string_view name() const;

  // The rest is for a draft that is settled.
  /// Null if there is no database.
  const std::shared_ptr<const Definition>& definition() const { return definition_; }
  bool is_tabular() const { return definition_ && definition_->model->tabular; }
  const Objects& objects() const { return *definition_->objects; }
  const std::shared_ptr<const data::Snapshot>& shared_snapshot();
  const data::Snapshot& snapshot() { return *shared_snapshot(); }
  /// What the transaction's own queries see.
  Published published();

  /// Returns the partitions that an update left without some of their indexes.
  std::vector<process::PartitionRef> run(const process::Plan& plan, std::size_t max_parallel, const Job& job);
  void merge(process::PartitionRef target, std::span<const process::PartitionRef> sources, const Job& job);
  void run(const process::RefreshPlan& plan, std::size_t max_parallel, const Job& job);
  void merge(process::Refresh::Partition target, std::span<const std::size_t> sources, const Job& job);

  /// As `run`, but a dry run does the work too, in files that are never committed.
  process::Outcome try_out(const process::Plan& plan, std::size_t max_parallel, const Job& job);
  /// For what is noted beside the data, or about it.
  void put(const std::string& name, store::Entry entry);
  const Catalog& catalog() const { return catalog_; }
  /// Where its sources are.
  process::Environment environment(std::size_t max_parallel) const;

  bool has_changes() const { return transaction_ || deletes_damaged_ || is_edited(); }
  bool is_edited() const { return definition_ != (base_.state ? base_.state->definition() : nullptr); }
  bool is_replaced() const { return is_replaced_; }
  /// Of the data that the edits have cost, and that no later command has brought back.
  void warn_of_edits(const Job& job);
  /// Returns what is then published, or null if the database is gone.
  std::shared_ptr<const DatabaseState> commit(store::Commit kind, const Job& job);

 private:
  const xml::Element* assl() const;
  bool has_tree() const { return edits_ ? edits_->tree.has_value() : definition_ && definition_->tree; }
  void begin_edits();
  /// Where the database is damaged, which only deleting it mends.
  void edit_damaged(bool deletes_database);
  /// Of objects that were made anew.
  void clear_data(std::span<const assl::Path> created);
  store::Transaction& transaction();
  void set_snapshot(std::shared_ptr<const data::Snapshot> snapshot);
  void outdate_snapshot();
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
    std::optional<tmsl::Object> tree;
  };
  std::optional<Edits> edits_;  ///< Those since then.
  bool is_delegated_ = false;
  bool deletes_damaged_ = false;
  bool is_replaced_ = false;
  bool was_deleted_ = false;  ///< So whatever has the ID now is another database, with no right to the kept versions.
  bool deletes_ = false;      ///< Some command was told to delete, so what is gone is no surprise.

  bool owes_store_ = false;  ///< It has made one, or tried to, which must go again unless the database is published.
  std::unique_ptr<store::Transaction> transaction_;
  std::shared_ptr<const data::Snapshot> snapshot_;
  bool snapshot_is_stale_ = false;
  std::shared_ptr<const DatabaseState> state_;  ///< Of `snapshot_`, once it is asked for.
};

}  // namespace ck::engine
