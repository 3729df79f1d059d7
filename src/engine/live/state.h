#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>

#include "base/events.h"
#include "model/model.h"

namespace ck::live {
class Connections;
}

namespace ck::engine {

class Catalog;
class DatabaseState;

/// Whether it has ROLAP, HOLAP or DirectQuery objects, or any that proactive caching may turn to the source for.
bool may_be_live(const model::Database& model);

/// The objects whose stored data is older than their `Latency` allows.
struct Overdue {
  std::set<const star::Partition*> partitions;
  std::set<star::DimensionId> dimensions;
  bool operator==(const Overdue&) const = default;
};

/// What the queries on one version of a database share of its sources. Safe for any number of threads.
/// Each method takes the state that this belongs to.
class LiveState {
 public:
  /// A multidimensional database as queries see it, with its own cache.
  struct View {
    std::shared_ptr<const DatabaseState> state;
    std::set<star::DimensionId> unread;  ///< Using one of these throws `data::Unread`.
    Overdue overdue;
    bool has_read_dimensions = false;
  };

  std::shared_ptr<live::Connections> connections(const DatabaseState& database, const Catalog& catalog);
  /// Without `needs_members`, ROLAP dimensions are as they were processed.
  std::shared_ptr<const View> view(const DatabaseState& database, const Catalog& catalog, bool needs_members);
  /// A view in which the dimension is as its source has it. Later queries share it.
  std::shared_ptr<const View> with_dimension(const DatabaseState& database, const Catalog& catalog,
                                             const std::shared_ptr<const View>& earlier, star::DimensionId id,
                                             const Job& job);
  /// Forgets all that was read.
  void clear();
  std::size_t cache_bytes();

 private:
  std::mutex mutex_;
  std::shared_ptr<live::Connections> connections_;
  std::shared_ptr<const View> view_;
  std::shared_ptr<const View> metadata_view_;  ///< Null while `view_` serves.
  std::timed_mutex reading_;
};

}  // namespace ck::engine
