#pragma once

#include <span>
#include <vector>

#include "engine/draft.h"
#include "engine/lazy_queue.h"
#include "engine/side_effects.h"
#include "engine/tasks.h"

namespace ck::engine {

/// Carries out the processing commands of one transaction on one database.
class Processor {
 public:
  /// A dry run has `impacts`, to which it adds its steps, and no `locks`.
  Processor(Draft& draft, const Settings& settings, Locks::Owner* locks, std::vector<Impact>* impacts)
      : draft_(draft), settings_(settings), locks_(locks), impacts_(impacts) {}

  /// Fails if the object does not exist, or if the command cannot apply to it as it is defined.
  process::Command resolve(const Process& command, const Job& job);
  void process(std::span<const Process> commands, std::size_t max_parallel, const Job& job);
  /// The transaction has the database alone.
  void merge(const Merge& merge, const Job& job);

  /// Does what `ProcessAffectedObjects` owes. That waits for as long as it can, since later commands may well clear or
  /// load the same partitions again, but not past an edit or the end of the request. `appends` are about to follow.
  void repair(const Job& job, std::span<const process::Command> appends = {});
  /// Of the side effects that remain.
  void warn_of_losses(const Job& job);
  LazyChanges& lazy_changes() { return lazy_changes_; }

 private:
  void run_group(std::span<const Process> commands, std::size_t max_parallel, const Job& job);
  void run(std::span<const process::Command> commands, std::span<const Process> affecting, BindingUse* use,
           std::size_t max_parallel, const Job& job);
  process::Plan plan_and_lock(std::span<const process::Command> commands, const Job& job);
  void note_lazy(process::PartitionRef partition, bool wants_indexes);

  Draft& draft_;
  const Settings& settings_;
  Locks::Owner* locks_;
  std::vector<Impact>* impacts_;
  SideEffects side_effects_;
  std::size_t repair_parallel_ = 0;  ///< The `MaxParallel` of the last command that owes repairs.
  LazyChanges lazy_changes_;
};

}  // namespace ck::engine
