// The administrative commands that Management Studio has templates for, and those of a published course.

#include <future>

#include "base/files.h"
#include "http/served.h"
#include "support/tabular_sketch.h"

namespace ck::test {
namespace {

using engine::Response;
using testing::Not;

class AdminCommands : public Served {
 protected:
  void SetUp() override {
    if (corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is absent.";
    start();
  }

  /// Sends the file, with the shop's IDs in place of the template's.
  Response run(const std::string& file, const std::string& session = "") {
    std::string text = read_file(corpus_path("corpus/" + file + ".xmla"));
    const std::pair<std::string, std::string> ids[] = {{"DatabaseID", "Shop"},
                                                       {"DimensionID", "Product"},
                                                       {"CubeID", "Retail"},
                                                       {"MeasureGroupID", "Sales"},
                                                       {"PartitionID", "All"}};
    for (const auto& [name, id] : ids) {
      if (const std::size_t at = text.find('>' + name + '<'); at != std::string::npos)
        text.replace(at + 1, name.size(), id);
    }
    const engine::Request request = xmla::request_from_text(text);
    return send(*remote, session.empty() ? request : in_session(request, session));
  }
};

TEST_F(AdminCommands, StatusTemplatesShowWhatTheServerDoes) {
  send(*remote, command("Create",
                        "<ObjectDefinition><Trace><ID>t1</ID><Events><Event><EventID>16</EventID></Event>"
                        "</Events></Trace></ObjectDefinition>"))
      .checked();
  const std::string session = send(*remote, in_session(command("BeginTransaction", ""), "")).checked().session_id;
  send(*remote, in_session(process(), session)).checked();
  const auto status = [&](const std::string& name) { return run("ssms-templates/Server Status/" + name).rowset(); };

  EXPECT_EQ(status("Sessions").at(0, "SESSION_ID"), session);
  EXPECT_EQ(status("Connections").at(0, "CONNECTION_HOST_NAME"), "127.0.0.1");
  EXPECT_EQ(status("Transactions").at(0, "TRANSACTION_SESSION_ID"), session);
  EXPECT_EQ(status("Locks").at(0, "LOCK_TRANSACTION_ID"), status("Transactions").at(0, "TRANSACTION_ID"));
  EXPECT_EQ(status("Traces").at(0, "TraceID"), "t1");
  EXPECT_THAT(status("Performance Counters").rows, Not(IsEmpty()));
  EXPECT_THAT(status("Memory Grant").rows, IsEmpty());
  EXPECT_THAT(status("Jobs").rows, IsEmpty());
  EXPECT_THAT(error_text(run("ssms-templates/Server Status/Locations")), HasSubstr("remote partitions"));
  EXPECT_THAT(run("ssms-templates/Schema Rowsets/Discover Schema Rowsets").rowset().rows,
              testing::Contains(testing::Contains(Value("DISCOVER_TRACES"))));
}

TEST_F(AdminCommands, ManagementTemplatesProcessCancelAndDelete) {
  shop.write("source/product.csv", "id,name\n1,Bike\n2,Cap\n3,Bell\n");
  shop.set_sales("1,10\n3,5\n");
  run("ssms-templates/Management/Process Dimension").checked();
  run("ssms-templates/Management/Process Partition").checked();
  EXPECT_EQ(cell_text(send(*remote, statement("SELECT FROM Retail WHERE Product.Product.Bell"))), "5");

  const std::string session = send(*remote, in_session({}, "")).session_id;
  shop.make_loading_endless();
  const auto loader = connect();
  auto load = std::async(std::launch::async, [&] { return send(*loader, in_session(process(), session)); });
  eventually([&] { return !run("ssms-templates/Server Status/Jobs").rowset().rows.empty(); });
  run("ssms-templates/Management/Cancel", session).checked();
  EXPECT_THAT(error_text(load.get()), HasSubstr("cancelled"));

  EXPECT_THAT(error_text(run("ssms-templates/Management/Create Remote Partition Database")),
              HasSubstr("remote partitions are not supported"));
  run("ssms-templates/Management/Delete").checked();
  EXPECT_THAT(send(*remote, {engine::Discover{"DBSCHEMA_CATALOGS"}}).rowset().rows, IsEmpty());
}

TEST_F(AdminCommands, TheCoursesRefreshLoadsWhatLacksData) {
  tools::TabularSketch sketch;
  sketch.merge(
      "database WideWorldImportersTAB\ntable Customer product\n  column id:int\n"
      "table \"Annual Calcs\" sales\n  column amount:decimal");
  send(*local, {engine::Deploy{.sources = {{"", shop.path("source")}}, .bim = sketch.json()}}).checked();
  run("handson-admin-commands/refresh tabular model default").checked();
  const Response answer =
      send(*remote, statement("EVALUATE {COUNTROWS(Customer) + SUM('Annual Calcs'[amount])}", "WideWorldImportersTAB"));
  EXPECT_EQ(to_text(answer.rowset().rows.at(0).at(0)), "32.5");
}

}  // namespace
}  // namespace ck::test
