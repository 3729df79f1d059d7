#pragma once

// A command that studies one database, answers with a rowset, and may save what it found in the definition.

#include <any>
#include <functional>
#include <memory>
#include <optional>

#include "engine/rowset.h"
#include "engine/server_view.h"
#include "model/cube/edit.h"

namespace ck::engine {

struct DesignContext {
  const ServerView& server;
  std::shared_ptr<const DatabaseState> database;  ///< As the command's transaction has it. The object exists there.
  std::any& memory;  ///< What the last such command of the session left. Without a session it starts empty.
  std::function<void(const assl::Edit&)> apply;  ///< Only for a command that `edits`. It copies what it needs.
};

struct DesignCommand {
  assl::Path object;
  bool edits = false;  ///< The database is then locked before `run`.
  std::function<std::optional<Rowset>(const DesignContext&)> run;
};

}  // namespace ck::engine
