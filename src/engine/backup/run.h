#pragma once

#include "engine/backup/command.h"
#include "engine/commands.h"

namespace ck::engine {
class Transaction;
struct Operation;
}  // namespace ck::engine

namespace ck::engine::backup {

/// One command on its way.
struct Work {
  const Command& command;
  const CommandContext& context;
  Transaction& transaction;
  bool is_alone = false;  ///< Its transaction has no other command.

  const Job& job() const { return context.job; }
  const Options& options() const { return context.catalog.options(); }
  /// The databases with the transaction's own changes.
  std::shared_ptr<const Listing> listing() const;
  /// The one of those that the command names. Fails if there is none.
  std::shared_ptr<const DatabaseState> database() const;
};

void run(const Work& work);

// Its cases.
void back_up(const Work& work);
void restore(const Work& work);
void detach(const Work& work);
void attach(const Work& work);
void synchronize(const Work& work);

// The operations that `Synchronize` sends to its source.
Result replica_manifest(const Operation& operation);
Result replica_blocks(const Operation& operation);

/// The name in `folder` that a command's path stands for, whether or not it is there. A Windows path means its last
/// part, and case counts only where two names differ in nothing else.
std::string name_in(const std::string& folder, std::string_view path, store::FileSystem& files);

}  // namespace ck::engine::backup
