#pragma once

// The XML commands that TOM's `SaveChanges` sends in place of TMSL.

#include <optional>
#include <span>

#include "base/xml.h"
#include "model/cube/edit.h"
#include "model/tabular/edit.h"

namespace ck::tom {

/// What edits came to.
struct Changes {
  bool deletes = false;
  bool only_adds_partitions = true;
};

/// Applies `Create`, `Alter`, `Rename` and `Delete` commands. The rest is as for `tmsl::apply`, but that an object
/// keeps its ID whatever it is called, and a new one never gets that of a namesake.
Changes apply(std::span<const xml::Element* const> commands, tmsl::Object& database, std::int64_t now);

/// The TMSL that does what a `Refresh` or `MergePartitions` does.
json::Value as_tmsl(const xml::Element& command, const tmsl::Object& database);

/// Whether an ASSL `Database` stands for one of level 1200 or more. It then holds no model.
bool is_shell(const xml::Element& database);
/// The TMSL that does what the `Create` or `Alter` of a shell does. `old` is null if there is no such database.
tmsl::Edit edit_of_shell(const assl::Edit& edit, const tmsl::Object* old);

}  // namespace ck::tom
