#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bench/rig.h"

namespace ck::bench {

/// A server with a cube or a tabular model, and a DuckDB that sees the Parquet files. It performs the actions that
/// docs/testing.md lists.
class Stage {
 public:
  /// `model` is the step that describes it. The marks of the texts may change between actions.
  Stage(const Trial& trial, const tools::Step& model, Texts& texts);

  /// Returns its milliseconds, which leave out the check of any answers.
  double perform(std::string_view action);
  /// The most that the server held during the last action.
  double peak_megabytes() const { return megabytes_; }

 private:
  double timed(const std::string& verb, const std::string& text);
  void deploy(const std::string& additions);
  double ask(std::string_view words);
  double ask_by_command(const std::string& name);
  const tools::Rows& expected(const Query& query);

  const Trial& trial_;
  const tools::Step& model_;
  Texts& texts_;
  std::string folder_;
  Rig rig_;
  tools::Duck duck_;
  std::map<std::string, tools::Rows> answers_;  ///< By role and SQL.
  std::string url_;
  double megabytes_ = 0;
};

/// Those whose names fit one of the shell patterns.
std::vector<Query> queries_named(const Texts& texts, const std::vector<std::string>& patterns);

}  // namespace ck::bench
