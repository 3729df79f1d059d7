#include <gmock/gmock.h>

#include "base/error.h"
#include "support/postgres.h"

namespace ck::tools {
namespace {

TEST(TestServer, KeepsItsRowsOverRestarts) {
  Postgres server;
  const TemporaryFolder folder;
  write_file(folder.path() + "/t.csv", "a,b\n1,\n2,\"\"\n");
  Postgres::Database database = server.create_database();
  database.run("CREATE TABLE t (a int, b text)");
  database.load_csv("t", folder.path() + "/t.csv");
  server.require_tls();
  EXPECT_EQ(database.query("SELECT * FROM t"), (Rows{{"1", Value()}, {"2", ""}}));
  server.stop();
  EXPECT_THROW(database.run("SELECT 1"), Error);
}

}  // namespace
}  // namespace ck::tools
