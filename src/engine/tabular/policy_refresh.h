#pragma once

// What a table's `refreshPolicy` makes of a TMSL `refresh`.

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/draft.h"
#include "engine/tabular/tasks.h"
#include "refresh/subject.h"

namespace ck::engine {

/// The positions of the tables whose policies the command would apply, if its type loads.
std::set<std::size_t> tables_with_policy(const Refresh& command, const tmsl::Object& database);

class PolicyRefresh {
 public:
  /// Lays out the partitions, and polls for those to load. A dry run has `impacts`, and reads no source.
  PolicyRefresh(const Refresh& command, Draft& draft, std::size_t max_parallel, std::vector<Impact>* impacts,
                const Job& job);

  /// Whether a refresh of its table or database passes over the partition.
  bool spares(process::Refresh::Partition partition) const { return spared_.contains(partition); }
  /// After the loads: saves the polled values, and merges the periods that were waiting for rows.
  void conclude();

 private:
  void lay_out(const refresh::Subject& subject);
  void choose(const refresh::Table& table, const refresh::Subject& before, const refresh::Subject& now);

  Draft& draft_;
  std::size_t max_parallel_;
  std::vector<Impact>* impacts_;
  const Job& job_;
  DateTime today_;
  std::set<std::size_t> tables_;
  std::set<process::Refresh::Partition> spared_;
  struct Pending {
    std::string bookmark;
    std::uint64_t serial = 0;  ///< Of the last load before the refresh.
  };
  std::map<std::string, Pending> pending_;  ///< By entry.
};

}  // namespace ck::engine
