// Live queries on the Parquet files and on PostgreSQL.

#include "bench/live_contest.h"
#include "bench/postgres_copy.h"
#include "bench/pull.h"

namespace ck::bench {

void measure_live_queries(const Trial& trial) {
  const bool on_files = LiveContest::is_wanted(trial, "live");
  const bool on_postgres = LiveContest::is_wanted(trial, "postgresql-live");
  if (!on_files && !on_postgres) return;
  const Texts texts = trial.workload.texts("live.txt");
  tools::Duck judge;
  judge.run(texts["columns"]);
  if (on_files) LiveContest(trial, {"live", "", [&](const std::string& sql) { judge.run(sql); }}, judge).run();
  if (!on_postgres) return;

  const tools::Postgres server;
  tools::Postgres::Database database = server.create_database();
  copy_to_postgres(judge, texts["tables"], database, trial.folder);
  const std::string url = database.url();
  LiveContest(trial, {"postgresql-live", url, [&](const std::string& sql) { pull_by_copy(url, sql); }}, judge).run();
}

}  // namespace ck::bench
