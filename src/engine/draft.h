#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/catalog.h"
#include "engine/impact.h"
#include "engine/objects.h"
#include "engine/tasks.h"

namespace ck::engine {

/// One claimed database, as a transaction has changed it so far. After an error it can only be dropped.
/// Edits change the XML alone, which is lowered when it is next needed, so a batch of thousands stays cheap.
class Draft {
 public:
  /// With `impacts`, nothing is loaded, and what would be done is added to that list.
  Draft(Catalog& catalog, Catalog::Slot& slot, const Job& job, std::vector<Impact>* impacts);
  ~Draft();
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  void edit(const assl::Edit& edit);
  void deploy(const Deploy& deployment, const Caller& caller);
  /// The commands share one plan.
  void process(std::span<const Process> commands);
  /// Fails unless the object exists.
  void expect(const assl::Path& object) const;

  /// Does all that was put off. It comes last before `commit`.
  void finish();
  void commit();

  /// Of the last commit and of this draft; empty where the database does not exist.
  std::string_view old_name() const;
  std::string_view name() const;

 private:
  const xml::Element* assl() const;
  store::Transaction& transaction();
  /// Lowers the edited definition, and drops the data that it no longer describes.
  void settle();
  const data::Snapshot& snapshot();
  const Objects& objects();
  process::Command resolve(const Process& command);
  void run(process::Plan plan);
  void reload_affected();

  Catalog& catalog_;
  Catalog::Slot& slot_;
  const Job& job_;
  std::vector<Impact>* impacts_;

  std::shared_ptr<const Definition> definition_;  ///< As last settled. Null if there is no database.
  struct Edits {
    std::optional<xml::Element> assl;
    std::map<std::string, std::string> redirections;
    std::vector<std::string> allowed_folders;
    std::optional<DateTime> created_at;
    std::vector<assl::Path> created;  ///< These start with no data, even if their like had some.
    bool replaces_database = false;
    assl::PartitionHints hints;
  };
  std::optional<Edits> edits_;  ///< Those since then.

  bool made_store_ = false;  ///< Or tried to. It must go again unless the database is published.
  std::unique_ptr<store::Transaction> transaction_;
  std::shared_ptr<const data::Snapshot> snapshot_;
  bool snapshot_is_stale_ = false;
  std::optional<Objects> objects_;

  /// A dry run loads nothing, so each later plan asks for these dimensions again.
  std::set<star::DimensionId> listed_loads_;
  /// Partitions that `ProcessAffectedObjects` owes a load, by fact and position, with its error configuration.
  std::map<std::pair<star::FactId, std::size_t>, std::optional<star::ErrorPolicy>> affected_;
};

}  // namespace ck::engine
