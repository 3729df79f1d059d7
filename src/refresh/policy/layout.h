#pragma once

// What must happen to a table's partitions for them to follow its policy.

#include <optional>
#include <string>
#include <vector>

#include "refresh/cost.h"
#include "refresh/policy/bookmark.h"
#include "refresh/policy/policy.h"

namespace ck::refresh::policy {

/// A partition as the policy defines it.
struct Cut {
  std::string id;  ///< In ASSL. It is the first day, which a merge into the partition rarely changes.
  std::string name;
  std::optional<Span> span;    ///< Absent for the catch-all.
  std::optional<Origin> rows;  ///< Absent where the partition keeps its own.
  std::string range;           ///< Its annotation `Cubekiln.Range`. A `refreshPolicy` gives none.
  bool is_live = false;        ///< The DirectQuery partition of a hybrid one.
};

struct Change {
  /// In the order in which they are made.
  enum class Kind : std::uint8_t { Drop, Merge, Alter, Create };

  Kind kind = Kind::Create;
  std::vector<const Part*> parts;  ///< The one that it is made to, and for a merge then the others.
  Cut cut;                         ///< What that becomes, unless it is dropped.
  std::string reason;
  bool follows = false;              ///< The rows of a merge are those of its new query.
  std::optional<Bookmark> bookmark;  ///< For them.
};

struct Plan {
  std::vector<Change> changes;
  std::optional<std::string> rows_annotation;  ///< The table's new `Cubekiln.Rows`.
  const Part* pattern = nullptr;               ///< New partitions inherit its settings.
  std::uint64_t expired_rows = 0;
  /// A sentence for each partition that is to be read again although the source has lost too many of its rows.
  std::vector<std::string> losses;
  Cost cost;
};

/// Whether to ask the source that partitions are up to date before a merge hides them, and complete before a reload.
enum class Care : std::uint8_t { AskSource, TrustPartitions };

inline constexpr std::size_t kMostPartitions = 10'000;

/// After the changes, and loading what they leave new or rebound, each row is in exactly one partition.
Plan plan_layout(const Table& table, const Policy& policy, Day today, const Sources& sources, Care care);

/// The rows that the partitions should hold together, as they are laid out now. Nothing if no policy has laid them out.
std::optional<Origin> rows_in_layout(const Table& table, const Sources& sources);

}  // namespace ck::refresh::policy
