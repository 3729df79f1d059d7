#pragma once

// Commands as read from XML or TMSL: checked as far as that is possible without looking at a database.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/backup/command.h"
#include "engine/design/command.h"
#include "engine/tabular/tasks.h"
#include "model/caching.h"
#include "model/cube/edit.h"
#include "process/plan.h"

namespace ck::engine {

class Bindings;
class BindingUse;

struct Process {
  assl::Path object;
  process::Command::Type type = process::Command::Type::Full;
  std::optional<star::ErrorPolicy> errors;
  std::shared_ptr<Bindings> bindings;  ///< Null if there are none.
  bool affected_objects = false;       ///< Also rebuild the data and indexes that this drops.
  bool allow_repeated_add = false;
  std::optional<process::Refresh::Type> refresh;  ///< What the type means for a tabular database, if anything.
  std::string_view tabular_type;                  ///< The type's name, if it means nothing for others.
  std::shared_ptr<const mining::Feed> feed;       ///< In place of a mining structure's own source.
};

/// Commands that share one plan.
struct Parallel {
  std::vector<Process> commands;  ///< Never empty.
  std::size_t max_parallel = 0;   ///< 0 for no limit.
};

/// The partitions are distinct, and in one measure group.
struct Merge {
  assl::Path target;
  std::vector<assl::Path> sources;  ///< Never empty.
};

struct ClearCache {
  assl::Path object;
};

struct NotifyTableChange {
  assl::Path object;  ///< A data source, or the database.
  std::vector<star::Caching::Table> tables;
};

struct Lock {
  std::string id;
  assl::Path database;
  bool exclusive = false;
};

struct Unlock {
  std::string id;
};

enum class Control : std::uint8_t { Begin, Commit, Rollback };

/// One of TOM's XML commands, or its edits that follow each other. What their IDs mean is known only when they run.
struct TomCommands {
  enum class Kind : std::uint8_t { Edits, Refresh, Merge, SequencePoint };

  Kind kind = Kind::Edits;
  assl::Path database;
  std::vector<const xml::Element*> elements;  ///< Never empty.
};

struct Task {
  std::size_t position = 0;  ///< Of its first command among those of the request. The others follow that one.
  std::variant<assl::Edit, Parallel, Merge, ClearCache, design::Command, Lock, Unlock, Control, TmslEdit, Refreshes,
               TmslMerge, TomCommands, backup::Command, NotifyTableChange>
      action;
};

struct Script {
  std::vector<Task> tasks;  ///< In the order in which they are to run.
  std::size_t command_count = 0;
  bool is_batch = false;
  bool transactional = true;
  std::shared_ptr<BindingUse> binding_use;  ///< Null for TMSL.
};

/// Reads any command but `Cancel`. One that is not implemented is an error that names it. The element must outlive
/// the result.
Script read_script(const xml::Element& command, bool allow_repeated_add);

/// With none of its parts set, it is for the session that sends it.
struct Cancel {
  std::string session_id;
  std::optional<std::int64_t> spid;
  std::optional<std::int64_t> connection_id;
  bool associated = false;
};

Cancel read_cancel(const xml::Element& command);

}  // namespace ck::engine
