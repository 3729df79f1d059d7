#pragma once

// TMSL commands as read. They name databases by name, where ASSL has IDs.

#include <optional>
#include <string>
#include <vector>

#include "model/tabular/edit.h"
#include "process/tabular/refresh.h"

namespace ck::engine {

/// An object, and where the command names it.
struct Reference {
  tmsl::Path path;
  Position position;
};

struct TmslEdit {
  tmsl::Edit edit;
  Position position;
};

/// A `refresh`, or the part of one that concerns one database.
struct Refresh {
  process::Refresh::Type type = process::Refresh::Type::Full;
  std::vector<Reference> objects;          ///< Never empty.
  const json::Value* overrides = nullptr;  ///< Inside the command.
  bool applies_policy = true;
  std::optional<DateTime> effective_date;
  bool allow_repeated_add = false;
};

/// Refreshes of one database that follow each other.
struct Refreshes {
  std::vector<Refresh> commands;  ///< Never empty.
  std::size_t max_parallel = 0;   ///< 0 for no limit.

  const Reference& first_object() const { return commands.front().objects.front(); }
};

/// The partitions are distinct, and in one table.
struct TmslMerge {
  Reference target;
  std::vector<Reference> sources;  ///< Never empty.
};

/// Runs `action`, and gives its error this place in the command unless it has one.
template <typename Action>
decltype(auto) at_place(Position position, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled || std::string_view(error.what()).starts_with("Line ")) throw;
    fail(error.kind(), "Line {}, column {}: {}", position.line, position.column, error.what());
  }
}

}  // namespace ck::engine
