#include <sstream>

#include "cli/program.h"
#include "http/raw_client.h"
#include "model/tabular/json.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

constexpr const char* kShop = R"(
database Shop
source ConnectionString=DuckDB
table sale item:int amount:decimal
dimension Item sale
  attribute Item item
cube Retail
  group Sales sale
    measure Amount amount
    link Item item
    partition Some as SELECT * FROM sale
    partition Endless as SELECT 1 AS item, 1 AS amount FROM range(1000000000000000) WHERE hash(range) = 1
)";
constexpr const char* kByItem = "SELECT Amount ON 0, [Item].[Item].Members ON 1 FROM Retail";

class Serve : public ProgramTest {
 protected:
  void build(const std::string& data = "cubekiln-data") const {
    home_.write("rows/sale.csv", "item,amount\n1,10\n2,20\n");
    home_.write("shop.asdatabase", xml::to_string(tools::Sketch(kShop).assl()));
    done({"deploy", "shop.asdatabase", "--source", "rows", "--data", data});
    done({"process", "Shop", "Item", "Retail/Sales/Some", "--data", data});
  }
  /// Waits until so many requests are running.
  void await_running(int count) const {
    const Words query = {"exec", "-c", "SELECT SPID FROM $System.DISCOVER_JOBS", "--format", "csv"};
    // The header and the query itself have a line each.
    for (int tries = 0; std::ranges::count(done(query), '\n') < count + 2; ++tries) ASSERT_LT(tries, 3000);
  }
};

TEST_F(Serve, TakesItsOptionsFromAFileUnlessTheyAreGiven) {
  build("etc/data");
  home_.write("etc/rows/keep", "");
  home_.write("etc/cubekiln.toml",
              "\xEF\xBB\xBF# Paths start here.\r\ndata = 'data'\r\nlisten = \"127.0.0.1:0\"\r\nallow-files = ['rows', "
              "'../rows']\r\n"
              "memory = '2GB'\r\nbehind-proxy = false\r\nmax-rows = 1\r\nmax-cells = 2\r\nlog-level = 'ERROR'\r\n");
  Program server(home_.path(), {"serve", "--config", "etc/cubekiln.toml", "--max-rows", "100"});
  EXPECT_THAT(server.await("Ctrl+C"), HasSubstr("/etc/data at"));
  EXPECT_THAT(failed({"exec", "-c", kByItem, "--data", "etc/data"}), HasSubstr("3 cells, and the limit is 2"));
  const Outcome stopped = server.finish(SIGTERM);
  EXPECT_EQ(stopped.status, 0);
  EXPECT_EQ(stopped.err, "");
}

TEST_F(Serve, NamesTheLineOfAMistakeInItsFile) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"max_rows = 5", "line 3: there is no option 'max_rows'. The nearest is 'max-rows'."},
      {"config = 'other.toml'", "line 3: there is no option 'config'"},
      {"[server]\nmax-rows = 5", "line 3: [server] is a table"},
      {"max-rows = 0", "line 3: max-rows"},
      {"max-rows = 1.5", "line 3: max-rows takes one text or whole number"},
      {"max-rows = [1, 2]", "line 3: max-rows takes one text or whole number"},
      {"behind-proxy = 'yes'", "line 3: behind-proxy takes true or false"},
      {"memory = '2kB'", "line 3: memory: give at least"},
      {"allow-files = ['absent']", "line 3: allow-files"},
      {"log-format = 'xml'", "line 3: log-format"},
      {"data = /var/lib", "line 3: this is not TOML"},
      {"listen = '127.0.0.1:0'", "line 3: this is not TOML"},
  };
  for (const auto& [line, message] : mistakes) {
    home_.write("bad.toml", ck::format("listen = '127.0.0.1:0'\n\n{}\n", line));
    EXPECT_THAT(failed({"serve", "--config", "bad.toml"}, 2), HasSubstr(ck::format("bad.toml, {}", message)));
  }
  EXPECT_THAT(failed({"serve", "--config", "absent.toml"}, 2), HasSubstr("absent.toml"));
  EXPECT_FALSE(std::filesystem::exists(home_.path("cubekiln-data")));
}

TEST_F(Serve, TraceShowsWorkAsItHappens) {
  build();
  EXPECT_THAT(failed({"trace"}), HasSubstr("No server is running"));
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0"});
  url_of(server);
  Program all(home_.path(), {"trace", "--database", "shop"});
  Program scans(home_.path(), {"trace", "--event", "scans", "--format", "csv"});
  all.await("Text\n");
  scans.await("\n");
  done({"process", "Shop", "Retail/Sales/Some"});
  done({"exec", "-c", kByItem});
  EXPECT_THAT(all.await("Query End"), AllOf(ContainsRegex("admin +Shop +SQL .*FROM"),
                                            ContainsRegex("Progress End +[0-9.]+ m?s +2  Processed partition 'Some'"),
                                            ContainsRegex("Query Begin +SELECT Amount ON 0")));
  EXPECT_THAT(scans.await("Facts"), AllOf(testing::StartsWith("Event,EventClass,"), HasSubstr("\nQuery Subcube,11,")));
  EXPECT_EQ(all.finish(SIGINT).status, 0);
  EXPECT_THAT(failed({"trace", "absent"}), HasSubstr("There is no trace with the ID 'absent'"));
  failed({"trace", "--event", "scans", "--slower-than", "5"}, 2);
}

TEST_F(Serve, SigtermRollsBackCommandsAndJobsEndsSubscribersAndIsLogged) {
  build();
  const std::string before = done({"exec", "-c", kByItem});
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0", "--log-format", "json"},
                 {{ck::format("CUBEKILN_ADMIN_PASSWORD={}", kPassword)}});
  const std::string url = url_of(server);
  failed({"exec", "-c", "SELECT FROM [No\n\"where\"]"});
  Program tracing(home_.path(), {"trace", "--format", "json"});
  await_running(1);
  Program processing(home_.path(), {"process", "Shop"});
  const std::string headers = login_header() + "Content-Type: application/json\r\n";
  EXPECT_EQ(RawClient(url).post(R"({"type": "full"})", headers, "/servers/any/models/Shop/refreshes").status, 202);
  await_running(3);
  EXPECT_THAT(tracing.await("Command Begin"), HasSubstr(R"({"Event": "Command Begin", "EventClass": 15,)"));

  const Outcome stopped = server.finish(SIGTERM);
  EXPECT_EQ(stopped.status, 0);
  for (Program* client : {&tracing, &processing}) {
    const Outcome outcome = client->finish();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("The server is stopping."));
  }
  EXPECT_EQ(done({"exec", "-c", kByItem}), before);

  Words entries;
  std::istringstream lines(stopped.err);
  for (std::string line; std::getline(lines, line);) {
    const json::Value entry = json::parse(line);
    const json::Value* outcome = entry.find("outcome");
    EXPECT_THAT(entry.required("time").string(), testing::MatchesRegex("[-0-9]{10}T[:0-9]{8}\\.[0-9]{3}Z"));
    entries.push_back(ck::format("{} {} {}", entry.required("level").string(), entry.required("event").string(),
                                 outcome != nullptr ? outcome->string() : "-"));
  }
  EXPECT_THAT(entries, testing::IsSupersetOf(
                           {"info start -", "warning query failed", "info stopping -", "info subscription ok"}));
  EXPECT_EQ(std::ranges::count(entries, "warning refresh cancelled"), 2);
  EXPECT_EQ(entries.back(), "info stop -");
}

TEST_F(Serve, SaysThatItRecords) {
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0", "--record", "records"});
  EXPECT_THAT(server.await("Ctrl+C"), HasSubstr("Recording XMLA in records\n"));
  EXPECT_EQ(std::filesystem::status(home_.path("records")).permissions(), std::filesystem::perms::owner_all);
}

}  // namespace
}  // namespace ck::test
