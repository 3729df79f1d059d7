#pragma once

#include <span>
#include <vector>

#include "engine/draft.h"
#include "engine/tabular/objects.h"
#include "engine/tasks.h"

namespace ck::engine {

class PolicyRefresh;

/// Carries out the processing commands of one transaction on one tabular database, which it has alone. The draft is
/// settled before each call.
class Refresher {
 public:
  /// A dry run has `impacts`, to which it adds its steps.
  Refresher(Draft& draft, std::vector<Impact>* impacts) : draft_(draft), impacts_(impacts) {}

  // Level 1200 and up.
  void refresh(const Refreshes& refreshes, const Job& job);
  void merge(const TmslMerge& merge, const Job& job);

  // Levels 1050 to 1103.
  /// Fails if the object does not exist, or if the command cannot apply to it.
  process::Refresh resolve(const Process& command) const;
  void process(std::span<const Process> commands, std::size_t max_parallel, const Job& job);
  void merge(const Merge& merge, const Job& job);

 private:
  using Partitions = TableObjects::Partitions;

  const Definition& definition() const { return *draft_.definition(); }
  const tabular::Model& model() const { return *definition().model->tabular; }
  Partitions find(const Reference& object) const;
  Partitions find(const assl::Path& object) const;
  /// One for each scope of its overrides.
  std::vector<process::Refresh> resolve(const Refresh& command, const PolicyRefresh* policies = nullptr) const;
  void require_appendable(process::Refresh::Partition partition) const;

  process::RefreshPlan run(std::span<const process::Refresh> commands, std::size_t max_parallel, const Job& job);
  void move_rows(process::Refresh::Partition target, const Partitions& sources, const Job& job);

  Draft& draft_;
  std::vector<Impact>* impacts_;
};

}  // namespace ck::engine
