#pragma once

// Cubekiln's own commands. They are JSON, are sent as TMSL is, and work on every kind of database:
// `{"refreshChanges": {"database": "Sales"}}`. Each answers with a rowset, and runs in a transaction of its own.

#include <functional>
#include <memory>

#include "engine/commands.h"
#include "engine/server_view.h"
#include "refresh/subject.h"

namespace ck::engine {

class Draft;

/// One such command on its way through the engine.
struct Operation {
  const json::Value& arguments;
  const CommandContext& context;
  const ServerView& server;

  const Job& job() const { return context.job; }
  /// The one that `database` names, by name or else by ID, as it was committed when the request began.
  std::shared_ptr<const DatabaseState> database() const;
  /// Runs `work` on that database, settled and with no other writer, and commits. In a dry run it takes no lock and
  /// commits nothing.
  void change_database(const std::function<void(Draft&)>& work) const;
};

std::vector<std::string_view> operation_names();
bool is_operation(const json::Value& command);
Result run_operation(const json::Value& command, const CommandContext& context, const ServerView& server);

refresh::Subject subject_of(const DatabaseState& database);
/// Of a settled draft, as it is now.
refresh::Subject subject_of(Draft& draft);

}  // namespace ck::engine
