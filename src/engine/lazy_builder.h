#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "engine/catalog.h"

namespace ck::engine {

/// Adds each lazy partition of a database that lacks indexes, unless `changes` already has a word on it.
void find_lazy_work(const DatabaseState& database, const Settings& settings, LazyChanges& changes);

/// Builds the indexes of the partitions in the catalog's queue, on a thread of its own and in a transaction each. One
/// that a writer needs is tried again when that has ended. One that fails is left until it next changes.
class LazyBuilder {
 public:
  /// Starts with what the databases lack now.
  explicit LazyBuilder(Catalog& catalog);
  /// Abandons the work in hand.
  ~LazyBuilder();
  LazyBuilder(const LazyBuilder&) = delete;
  LazyBuilder& operator=(const LazyBuilder&) = delete;

 private:
  void build(const assl::Path& partition);

  Catalog& catalog_;
  Cancellation stopping_;
  std::jthread thread_;
};

}  // namespace ck::engine
