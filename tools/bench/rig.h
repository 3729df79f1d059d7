#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "bench/server.h"
#include "bench/trial.h"
#include "support/sketch.h"
#include "support/tabular_sketch.h"

namespace ck::bench {

/// Our side of a measurement: a server of its own, with one database. Times are in milliseconds, as a client sees them.
class Rig {
 public:
  /// Its files go into a sub-folder with this name. The source begins with the tables in the folder `rows`.
  Rig(const Trial& trial, const std::string& name, const std::string& rows);

  /// Makes a file or folder a table of the source, in place of any that has this file name. The source holds only
  /// links, so that cached rows are never written to.
  void offer(const std::string& file_name, const std::string& path) const;
  /// The database reads the source above, unless a URL names another.
  void deploy(const tools::Sketch& sketch, const std::string& url = "");
  /// Queries are then asked in DAX.
  void deploy(const tools::TabularSketch& sketch, const std::string& url = "");
  /// In place of either: runs `cubekiln demo`, which makes the databases `Demo` and `Tabular`.
  void load_demo() const;
  /// Runs `cubekiln` with these words on the server's data folder, and so through the server. Returns the time and the
  /// file that holds what it printed.
  std::pair<double, std::string> run_command(std::vector<std::string> words) const;
  /// From starting a REST job until a poll finds that it has succeeded.
  double run_job(const std::string& body);

  double execute(const std::string& command);
  /// Fails if the answer has a row that says `FAILED`.
  double tmsl(const std::string& command);
  /// The words are those of `tools::process_command`.
  double process(std::string_view words);
  /// Likewise for `tools::TmslWriter::refresh`.
  double refresh(std::string_view words);
  /// The time and the steps of `refreshChanges`. Each of its further members begins with a comma.
  std::pair<double, engine::Rowset> refresh_changes(std::string_view members);
  /// Loads the whole database in full. Another thread may use the rig meanwhile.
  double load_aside() const;

  void clear_cache();
  /// With the cache as it is.
  Server::Answer ask(const Query& query);
  /// The time until this many clients have shared out the queries and have all the answers, and those answers.
  std::pair<double, std::vector<Server::Answer>> ask_together(std::span<const Query> queries, int clients) const;
  Server::Answer discover(const engine::Discover& request, std::string_view database);
  const std::string& text(const Query& query) const { return is_tabular_ ? query.dax : query.mdx; }
  /// How often the server has read facts for an answer.
  double fact_scans();
  /// How many statements for rows the server sends to its sources, by its trace.
  std::size_t statements_during(const std::function<void()>& action);
  /// After `ClearCache`.
  double time(const Query& query);
  /// Fails unless the answer is this one.
  void expect(const Query& query, const tools::Rows& expected);
  void expect(const Query& query, const Server::Answer& answer, const tools::Rows& expected) const;
  /// The answer that this kind of model owes, from the query's SQL.
  tools::Rows expected(const Query& query, tools::Duck& judge) const;
  /// Fails unless each of the queries has the answer that its SQL has there.
  void expect(std::span<const Query> queries, tools::Duck& judge);
  /// Fails if any of the queries reads facts. It restarts the server.
  void expect_aggregations(std::span<const Query> queries);

  void stop() { server_.reset(); }
  void restart();
  std::string data_folder() const { return folder_ + "/data"; }
  double stored_megabytes() const;
  double peak_megabytes_during(const std::function<void()>& action) const;

 private:
  double send(const engine::Request& request);
  engine::Request request_for(const Query& query) const;

  std::string folder_;
  std::vector<std::string> arguments_;
  std::optional<Server> server_;
  bool is_tabular_ = false;
};

}  // namespace ck::bench
