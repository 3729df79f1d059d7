#pragma once

#include <array>
#include <functional>
#include <string>

#include "bench/rig.h"

namespace ck::bench {

/// An engine that has the warehouse's rows.
struct LiveSource {
  std::string name;  ///< The names of its measurements begin with it.
  std::string url;   ///< Empty for the Parquet files.
  /// Sends SQL to it directly, and drops the rows.
  std::function<void(const std::string&)> run;
  /// Optional. How many statements it has had from our servers, by its own account.
  std::function<std::size_t()> statements_received;
};

/// A ROLAP cube and a DirectQuery model on one source, against SQL that is sent to it directly.
class LiveContest {
 public:
  /// Whether any measurement of `run` is wanted for the source of this name.
  static bool is_wanted(const Trial& trial, const std::string& name);

  /// The judge has the same rows as the source.
  LiveContest(const Trial& trial, LiveSource source, tools::Duck& judge);

  void run();
  /// The cube, and then the tabular model.
  std::array<Rig, 2>& rigs() { return rigs_; }

 private:
  /// Checks the answer, prints what it took, and returns the number of statements.
  std::size_t count(Rig& rig, const std::string& name, const Query& query);
  void check_growth(Rig& rig, const std::string& name);
  /// Adds a figure for each kind of model that is wanted.
  void time(const Query& query, std::array<std::vector<Figure>, 2>& figures);

  const Trial& trial_;
  LiveSource source_;
  tools::Duck& judge_;
  Texts texts_;
  std::array<Rig, 2> rigs_;
};

}  // namespace ck::bench
