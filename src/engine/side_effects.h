#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/objects.h"
#include "engine/tasks.h"

namespace ck::engine {

/// The data and indexes that a transaction's processing of dimensions has cost one database, and not yet brought back.
/// Objects are known by their IDs, so the definition may change in between.
class SideEffects {
 public:
  /// A command that brings something back, and the one with `ProcessAffectedObjects` that owes it.
  struct Repair {
    process::Command command;
    std::shared_ptr<const Process> cause;
  };

  /// What a command clears on purpose is no loss.
  void note_command(const process::Command& command, const Objects& objects);
  /// `before` is what the plan was made on. `affecting` are those of its commands that have `ProcessAffectedObjects`.
  void note_run(const process::Plan& plan, std::span<const process::PartitionRef> outdated,
                std::span<const Process> affecting, const data::Snapshot& before, const Objects& objects);

  bool owes_repairs() const { return owes_repairs_; }
  /// They are owed no longer. None would process an object that was unprocessed.
  std::vector<Repair> take_repairs(const data::Snapshot& snapshot, const Objects& objects);
  std::vector<std::string> warnings(const data::Snapshot& snapshot, const Objects& objects,
                                    const Settings& settings) const;

 private:
  struct Loss {
    assl::Path object;              ///< A partition, or a cube that went offline.
    process::Command::Type remedy;  ///< `Indexes` if only those were lost.
    std::shared_ptr<const Process> cause;
  };

  std::map<std::string, Loss> losses_;
  bool owes_repairs_ = false;
};

}  // namespace ck::engine
