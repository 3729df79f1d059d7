// The steps of docs/migrating.md that concern a database server.

#include "cli/program.h"
#include "support/postgres.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Migration = ProgramTest;

TEST_F(Migration, AModelReadsFromPostgresWithTheLoginInTheEnvironment) {
  const tools::Postgres server;
  tools::Postgres::Database warehouse = server.create_database();
  warehouse.run("CREATE TABLE sale (amount int); INSERT INTO sale VALUES (1), (20)");
  const tools::Sketch sketch(
      "database Sales\nsource DW\ntable sale amount:int\ncube C\n  group G sale\n    measure M amount");
  home_.write("Sales.xmla", ck::format("<Create xmlns='http://schemas.microsoft.com/analysisservices/2003/engine'>"
                                       "<ObjectDefinition>{}</ObjectDefinition></Create>",
                                       xml::to_string(sketch.assl())));
  const std::string address = ck::format("127.0.0.1:{}", server.port());
  done({"deploy", "Sales.xmla", "--source", ck::format("postgresql://reader@{}/{}", address, warehouse.name())});
  EXPECT_THAT(run({"source", "test", "Sales"}).out, HasSubstr("CUBEKILN_SOURCE_DW_SERVER='" + address + "'"));

  const Launch login{
      .environment = {"CUBEKILN_SOURCE_DW_SERVER=" + address, "CUBEKILN_SOURCE_DW_USER=reader",
                      "CUBEKILN_SOURCE_DW_PASSWORD_FILE=" + home_.write("password", server.reader_password())}};
  EXPECT_THAT(done({"source", "test", "Sales"}, login), AllOf(HasSubstr("Passed"), Not(HasSubstr("Failed"))));
  EXPECT_THAT(done({"process", "Sales"}, login), HasSubstr(": 2 rows"));

  // A URL with its password reaches the connector as it was typed, and is not shown when the source fails.
  for (const std::string& url : {warehouse.url(), warehouse.odbc_url()}) {
    done({"deploy", "Sales.xmla", "--source", url});
    done({"process", "Sales"});
    EXPECT_EQ(done({"exec", "-c", "SELECT FROM C"}), "21\n");
  }
  warehouse.run("DROP TABLE sale");
  EXPECT_THAT(failed({"process", "Sales"}), AllOf(HasSubstr("sale"), Not(HasSubstr(server.reader_password()))));
}

}  // namespace
}  // namespace ck::test
