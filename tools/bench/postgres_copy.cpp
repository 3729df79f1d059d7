#include "bench/postgres_copy.h"

#include <filesystem>

#include "base/error.h"

namespace ck::bench {

void copy_to_postgres(tools::Duck& from, const std::string& tables, tools::Postgres::Database& to,
                      const std::string& folder) {
  const std::string file = folder + "/table.csv";
  for (const auto& table : from.query(tables)) {
    from.run(ck::format("COPY (FROM {}) TO {}", table[0].text(), tools::sql_text(file)));
    to.run(table[1].text());
    to.load_csv(table[0].text(), file);
  }
  std::filesystem::remove(file);
  // Or the first reader would do this work.
  to.run("VACUUM (FREEZE, ANALYZE)");
  to.run("CHECKPOINT");
}

}  // namespace ck::bench
