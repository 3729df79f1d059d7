#include "cli/program.h"
#include "support/postgres.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kShop = R"(
database Shop
table item id:int name:text
table sale item:int year:int amount:decimal
table fresh item:int amount:decimal
dimension Item item
  attribute Item id name=name
cube Retail
  group Sales sale
    measure Amount amount
    link Item item
    partition Old as SELECT * FROM sale WHERE year < 2024
    partition New fresh
)";

class SourceCheck : public ProgramTest {
 protected:
  void deploy(const std::string& url) const {
    home_.write("shop.asdatabase", xml::to_string(tools::Sketch(kShop).assl()));
    done({"deploy", "shop.asdatabase", "--source", url});
  }
  /// The findings as CSV, of a check that must end with this status.
  std::string findings(int status) const {
    const Outcome outcome = run({"source", "test", "shop", "--format", "csv"});
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return outcome.out;
  }
};

TEST_F(SourceCheck, FindsEveryFaultOfADatabaseWithoutReadingRows) {
  tools::Postgres server;
  for (const bool odbc : {false, true}) {
    server.start();
    tools::Postgres::Database database = server.create_database();
    database.run(
        "CREATE TABLE item (id int, name text); CREATE TABLE sale (item int, year int, amount numeric);"
        "CREATE TABLE fresh (LIKE sale)");
    deploy(odbc ? database.odbc_url() : database.url());
    EXPECT_THAT(findings(0), AllOf(HasSubstr("Passed,PostgreSQL 16"), HasSubstr("Dimension,Item,Passed"),
                                   HasSubstr("Partition,Retail/Sales/Old,Passed"), HasSubstr("Sales/New,Passed")));

    database.run("ALTER TABLE sale ALTER amount TYPE text");
    EXPECT_THAT(findings(0), HasSubstr("Old,Warning,The column 'amount'"));

    database.run("ALTER TABLE item DROP name; ALTER TABLE fresh ALTER amount TYPE date USING NULL; DROP TABLE sale");
    EXPECT_THAT(findings(1), AllOf(ContainsRegex("Item,Failed,[^\n]*name"), ContainsRegex("Old,Failed,[^\n]*sale"),
                                   ContainsRegex("New,Failed,[^\n]*'amount'")));
    EXPECT_THAT(failed({"source", "test", "Shop"}), HasSubstr("3 of the checks failed"));
    EXPECT_THAT(database.reads(), testing::IsEmpty());

    server.stop();
    EXPECT_THAT(findings(1), AllOf(ContainsRegex("DataSource,[^\n]*Failed,[^\n]*Connection refused"),
                                   Not(HasSubstr("Partition")), Not(HasSubstr(server.reader_password()))));
  }
}

TEST_F(SourceCheck, ADsnKeepsItsOwnSettings) {
  const tools::Postgres server;
  tools::Postgres::Database database = server.create_database();
  database.run(
      "CREATE TABLE item AS SELECT 1 id, 'Bike' AS name;"
      "CREATE TABLE sale AS SELECT 1 item, 2023 AS year, 0.5 amount FROM generate_series(1, 10000);"
      "CREATE TABLE fresh AS SELECT * FROM sale");
  std::string settings = database.odbc_url().substr(std::string_view("odbc:").size());
  std::ranges::replace(settings, ';', '\n');
  settings.insert(settings.find("Server=") + 6, "name");
  settings.replace(settings.find("UID="), 3, "Username");
  settings.replace(settings.find("PWD="), 3, "Password");
  const Launch launch{{"ODBCINI=" + home_.write("odbc.ini", "[dw]\nUseDeclareFetch=1\nFetch=7\n" + settings + "\n")}};
  deploy("odbc:DSN=dw");
  done({"source", "test", "Shop"}, launch);
  done({"process", "Shop"}, launch);
  EXPECT_THAT(done({"exec", "-c", "SELECT FROM Retail", "--format", "csv"}), HasSubstr("10000"));
}

TEST_F(SourceCheck, SaysWhatProcessingWouldRefuse) {
  home_.write("rows/item.csv", "id,name\n1,Bike\n");
  home_.write("rows/sale.csv", "item,year,amount\n1,2023,5\n");
  std::string model = xml::to_string(tools::Sketch(kShop).assl());
  model.insert(model.rfind("</Partition>"), "<Type>Writeback</Type>");
  model.insert(model.find("</Dimension>"),
               "<ProactiveCaching><Latency>PT0S</Latency><Source><NotificationTechnique>Server</NotificationTechnique>"
               "</Source></ProactiveCaching>");
  done({"deploy", home_.write("shop.asdatabase", model), "--source", "rows"});
  EXPECT_THAT(findings(0),
              AllOf(ContainsRegex("Item,Warning,[^\n]*Proactive"), ContainsRegex("New,Warning,[^\n]*Writeback")));
}

TEST_F(SourceCheck, AMistypedUrlDoesNotReplaceAWorkingSource) {
  home_.write("rows/item.csv", "id,name\n1,Bike\n");
  home_.write("rows/sale.csv", "item,year,amount\n1,2023,5\n");
  home_.write("rows/fresh.csv", "item,amount\n1,7\n");
  deploy("rows");
  EXPECT_THAT(failed({"deploy", "shop.asdatabase", "--source", "postgresq://etl:hunter2@127.0.0.1/dw"}),
              AllOf(HasSubstr("no connector for 'postgresq:'"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(failed({"deploy", "shop.asdatabase", "--source", "postgresql://etl:100%@127.0.0.1/dw"}),
              HasSubstr("%25"));
  EXPECT_THAT(done({"deploy", "shop.asdatabase", "--plan", "--source", "postgresql://etl:hunter2@127.0.0.1/dw"}),
              AllOf(HasSubstr("Redirect data source"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(done({"deploy", "shop.asdatabase", "--plan", "--source", "rows"}), Not(HasSubstr("Redirect")));
  EXPECT_THAT(findings(0), HasSubstr("Old,Passed"));
}

TEST_F(SourceCheck, ChecksFilesAlsoThroughAServer) {
  home_.write("rows/item.csv", "id,name\n1,Bike\n");
  home_.write("rows/sale.csv", "item,year,amount\n1,2023,5\n");
  home_.write("rows/fresh.csv", "item,year,price\n1,2024,5\n");
  deploy("rows");
  EXPECT_THAT(findings(1), AllOf(HasSubstr("Old,Passed"), ContainsRegex("New,Failed,[^\n]*amount")));

  home_.write("rows/fresh.csv", "item,year,amount\n1,2024,5\n");
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0"}, {{"CUBEKILN_ADMIN_PASSWORD=open sesame"}});
  EXPECT_THAT(done({"source", "test", "Shop", "--server", url_of(server)}, {{"CUBEKILN_PASSWORD=open sesame"}}),
              ContainsRegex("Retail/Sales/New +Partition +Passed"));
  EXPECT_THAT(failed({"source", "test", "Other"}), HasSubstr("Other"));
}

}  // namespace
}  // namespace ck::test
