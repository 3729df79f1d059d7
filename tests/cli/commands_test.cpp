#include "cli/program.h"
#include "model/cube/path.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

constexpr const char* kShop = R"(
database Shop
table item id:int name:text
table sale item:int year:int amount:decimal
dimension Item item Name=Product
  attribute Item id name=name OrderBy=Key
dimension Year sale
  attribute Year year
cube Retail
  group Sales sale ErrorConfiguration.KeyErrorLimit=-1
    measure Amount amount FormatString=#,##0.00
    link Item item
    link Year year
    partition Old as SELECT * FROM sale WHERE year < 2024
    partition New as SELECT * FROM sale WHERE year >= 2024
)";
constexpr const char* kByItem = "SELECT [Measures].[Amount] ON 0, [Item].[Item].[Item] ON 1 FROM [Retail]";
constexpr const char* kTotal = "SELECT FROM [Retail]";
constexpr const char* kEndless =
    "cube Retail\n  group Sales\n    partition Endless as SELECT 1 AS item, 2023 AS year, 1 AS amount "
    "FROM range(1000000000000000) WHERE hash(range) = 1";

class Commands : public ProgramTest {
 protected:
  Commands() {
    home_.write("rows/item.csv", "id,name\n1,Crème\n2,=1+1\n3,\"帽子, \"\"big\"\"\"\n");
    home_.write("rows/sale.csv", "item,year,amount\n1,2023,1000.5\n2,2023,-2\n3,2024,900000000000000.0001\n9,2024,7\n");
    write_model();
  }
  void write_model(const std::string& changes = "") const {
    tools::Sketch sketch(kShop);
    sketch.merge(changes);
    home_.write("shop.asdatabase", xml::to_string(sketch.assl()));
  }
  void build() const {
    done({"deploy", "shop.asdatabase", "--source", "rows"});
    done({"process", "Shop"});
  }
  std::string state_of(const std::string& object) const {
    const std::string table = done({"status"});
    const std::size_t start = table.find("  " + object + " ");
    return table.substr(start, table.find('\n', start) - start);
  }
};

TEST_F(Commands, WrongUsageEndsWithTwoAndLeavesNothing) {
  EXPECT_THAT(done({"--version"}), MatchesRegex("cubekiln [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(done({"deploy", "--help"}), HasSubstr("--allow-data-loss"));
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "demo"},
      {{"refurbish", "Shop"}, "refurbish"},
      {{"serve", "--memory", "2kB"}, "--memory"},
      {{"serve", "--allow-files", "absent"}, "absent"},
      {{"deploy"}, "MODEL"},
      {{"deploy", "shop.asdatabase", "--source", "a", "--source", "b"}, "given twice"},
      {{"deploy", "shop.asdatabase", "--source", ""}, "empty"},
      {{"process", "", "--type", "clear"}, "empty"},
      {{"process", "Shop", "", "--type", "clear"}, "empty"},
      {{"process", "Shop", "--type", "index"}, "indexes"},
      {{"process", "Shop", "--type", "add"}, "name a partition or a dimension"},
      {{"process", "Shop", "New", "--query", "SELECT 1"}, "--type add"},
      {{"process", "Shop", "--max-parallel", "0"}, "--max-parallel"},
      {{"cancel"}, "SESSION"},
      {{"exec"}, "FILE"},
      {{"exec", "query.mdx", "-c", kTotal}, "excludes"},
      {{"status", "--format", "xml"}, "xml"},
      {{"status", "--data", "a", "--server", "b"}, "excludes"},
      {{"status", "--server", "b"}, "CUBEKILN_PASSWORD"},
  };
  for (const auto& [arguments, message] : cases) EXPECT_THAT(failed(arguments, 2), HasSubstr(message));
  EXPECT_THAT(failed({"status"}), HasSubstr("no data folder"));
  EXPECT_THAT(failed({"deploy", "absent.asdatabase"}), HasSubstr("absent.asdatabase"));
  EXPECT_FALSE(std::filesystem::exists(home_.path("cubekiln-data")));
}

TEST_F(Commands, OnlyWhatBringsADatabaseOrAUserMakesADataFolder) {
  const auto xml = [](std::string_view name, std::string_view inside) {
    return ck::format("<{0} xmlns='http://schemas.microsoft.com/analysisservices/2003/engine'>{1}</{0}>", name, inside);
  };
  const std::string object = "<Object><DatabaseID>Shop</DatabaseID></Object>";
  const Words commands[] = {
      {"status"},
      {"history"},
      {"refresh", "Shop"},
      {"user", "list"},
      {"backup", "Shop", "a.abf"},
      {"restore", "a.abf"},
      {"attach", "Shop"},
      {"detach", "Shop"},
      {"exec", "-c", R"({"refresh": {"type": "full", "objects": [{"database": "Shop"}]}})"},
      {"exec", "-c", R"({"create": {"parentObject": {"database": "Shop"}, "role": {"name": "R"}}})"},
      {"exec", "-c", xml("Delete", object)},
      {"exec", "-c", xml("Batch", "<Process>" + object + "<Type>ProcessFull</Type></Process>")},
  };
  for (Words words : commands) {
    words.insert(words.end(), {"--data", "dtaa"});
    EXPECT_THAT(failed(words), HasSubstr("no data folder at 'dtaa'")) << words[0];
    ASSERT_FALSE(std::filesystem::exists(home_.path("dtaa"))) << testing::PrintToString(words);
  }
  home_.write("documents/letter.txt", "");
  EXPECT_THAT(failed({"status", "--data", "documents"}), HasSubstr("no data folder at 'documents'"));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(home_.path("documents")), {}), 1);

  done({"exec", "--data", "json", "-c",
        R"({"sequence": {"operations": [{"create": {"database": {"name": "A", "compatibilityLevel": 1600}}}]}})"});
  done({"exec", "--data", "xml", "-c",
        xml("Batch", "<Create><ObjectDefinition><Database><ID>B</ID></Database></ObjectDefinition></Create>")});
  done({"backup", "--data", "xml", "B", "b.abf"});
  home_.write("moved/backups/b.abf", read_file(home_.path("xml/backups/b.abf")));
  done({"restore", "--data", "moved", "b.abf"});
}

TEST_F(Commands, ADatabaseWhoseNameIsUnreadableIsReportedAsDamaged) {
  build();
  for (const auto& store : std::filesystem::directory_iterator(home_.path("cubekiln-data/databases"))) {
    std::filesystem::resize_file(store.path() / "CURRENT", 10);
  }
  EXPECT_THAT(failed({"process", "Shop"}), AllOf(HasSubstr("CURRENT' is damaged"), Not(HasSubstr("ProcessFull"))));
}

TEST_F(Commands, ExecPrintsAPivot) {
  build();
  EXPECT_EQ(done({"exec", "-c",
                  "SELECT [Year].[Year].[Year] * [Measures].[Amount] ON 0, [Item].[Item].Members ON 1 FROM [Retail]"}),
            "                   2023                    2024\n"
            "[Item].[Item]    Amount                  Amount\n"
            "-------------  --------  ----------------------\n"
            "All              998.50  900,000,000,000,007.00\n"
            "  Crème        1,000.50\n"
            "  =1+1            -2.00\n"
            "  帽子, \"big\"            900,000,000,000,000.00\n");
  EXPECT_EQ(done({"exec", "-"}, {.input = kTotal}), "900,000,000,001,005.50\n");
  EXPECT_EQ(done({"exec", home_.write("total.mdx", kTotal), "--database", "shop"}), "900,000,000,001,005.50\n");
  EXPECT_THAT(done({"exec", "-c",
                    "SELECT [Measures].[Amount] ON 0, [Item].[Item].&[1] ON 1, [Year].[Year].[Year] ON 2 FROM Retail"}),
              ContainsRegex("2023 +Crème +1,000.50\n2024 +Crème\n"));
}

TEST_F(Commands, CsvAndJsonKeepNumbersExactAndTextText) {
  build();
  EXPECT_EQ(done({"exec", "-c", kByItem, "--format", "csv"}),
            "[Item].[Item].[Item].[MEMBER_CAPTION],[Measures].[Amount]\n"
            "Crème,1000.5\n'=1+1,-2\n\"帽子, \"\"big\"\"\",900000000000000.0001\n");
  EXPECT_THAT(done({"exec", "-c", kByItem, "--format", "json"}),
              AllOf(testing::StartsWith("[\n  {\"[Item]"), HasSubstr(R"("=1+1", "[Measures].[Amount]": -2},)"),
                    testing::EndsWith("\"帽子, \\\"big\\\"\", \"[Measures].[Amount]\": 900000000000000.0001}\n]\n")));
}

TEST_F(Commands, DataCannotSteerTheTerminal) {
  home_.write("rows/item.csv", "id,name\n1,a\x1B[2Jb\n");
  build();
  EXPECT_THAT(done({"exec", "-c", kByItem}), AllOf(HasSubstr("[2Jb"), Not(HasSubstr("\x1B"))));
}

TEST_F(Commands, FailuresEndWithOne) {
  build();
  EXPECT_THAT(failed({"exec", "-c", "SELECT\n  {,} ON 0 FROM [Retail]"}), ContainsRegex("[Ll]ine 2"));
  EXPECT_THAT(failed({"exec", "-c", "<Process>"}), ContainsRegex("[Ll]ine 1"));
  EXPECT_THAT(failed({"exec", "-c", kTotal, "--database", "Other"}), HasSubstr("Other"));
  EXPECT_THAT(failed({"exec", "-c", "WITH MEMBER Measures.X AS 'a' + Measures.X SELECT X ON 0 FROM Retail"}),
              HasSubstr("Error: "));
  EXPECT_THAT(failed({"process", "Other"}), HasSubstr("These are deployed: Shop"));
  EXPECT_THAT(failed({"status"}, 1, {.output_file = "/dev/full"}), HasSubstr("standard output"));
  std::filesystem::remove(home_.path("rows/item.csv"));
  EXPECT_THAT(failed({"process", "Shop"}), HasSubstr("item"));
  EXPECT_THAT(done({"exec", "-c", kByItem}), HasSubstr("Crème"));
}

TEST_F(Commands, StatusShowsStatesAndCounts) {
  done({"deploy", "shop.asdatabase", "--source", "Source=rows", "--database", "My Shop"});
  EXPECT_THAT(state_of("Retail"), MatchesRegex(" +Retail +cube +Unprocessed"));
  const Outcome processed = run({"process", "my shop"});
  EXPECT_THAT(processed.out, MatchesRegex("Processed database 'My Shop' in .*: 4 rows.\n"));
  EXPECT_THAT(processed.err, HasSubstr("Warning: "));
  EXPECT_THAT(state_of("New"), MatchesRegex(" +New +partition +Processed +2 +[0-9.]+ k?B +20[-0-9]+ [:0-9]+ +0 +1 +0"));
  EXPECT_THAT(done({"status", "My Shop", "--format", "json"}), HasSubstr(R"("UNKNOWN_ROWS": 1)"));
  EXPECT_THAT(done({"process", "My Shop", "Old", "--format", "csv"}), ContainsRegex("\nPartition,My Shop,[^\n]*\n$"));
}

TEST_F(Commands, ProcessTakesNamesIdsAndPaths) {
  build();
  EXPECT_THAT(done({"process", "Shop", "Product", "--plan"}), AllOf(HasSubstr("Product"), HasSubstr("'New'")));
  EXPECT_THAT(done({"process", "Shop", "--plan", "--format", "csv"}), testing::StartsWith("Impact,Description\n"));
  EXPECT_THAT(state_of("Retail"), HasSubstr(" Processed"));
  done({"process", "Shop", "retail/sales/OLD", "--type", "clear"});
  EXPECT_THAT(state_of("Retail"), HasSubstr("PartiallyProcessed"));
  EXPECT_THAT(run({"process", "Shop", "Item"}).err, HasSubstr("'New'"));
  EXPECT_THAT(done({"process", "Shop", "dimension:Product", "Sales/Old", "partition:New"}), HasSubstr("3 objects"));
  EXPECT_THAT(state_of("Retail"), HasSubstr(" Processed"));
  EXPECT_THAT(failed({"process", "Shop", "Sales/Later"}), HasSubstr("'Sales/Later'"));
}

TEST_F(Commands, ProcessAsksWhichObjectIsMeant) {
  write_model(
      "cube Retail\n  group Sales\n    partition Old Name=Sales\n  group Year sale\n    measure Rows\n"
      "  group Alone sale\n    measure Count\n");
  build();
  EXPECT_THAT(failed({"process", "Shop", "Year"}), HasSubstr(R"("dimension:Year", "group:Retail/Year")"));
  EXPECT_THAT(failed({"process", "Shop", "Sales"}), HasSubstr("partition:Retail/Sales/Sales"));
  EXPECT_THAT(done({"process", "Shop", "Alone"}), HasSubstr("measure group 'Alone'"));
}

TEST_F(Commands, DeployListsNoticesAndGuardsData) {
  build();
  write_model("cube Retail\n  script\n    CALCULATE; CREATE MEMBER CURRENTCUBE.Goal AS Frobnicate(1);");
  EXPECT_THAT(run({"deploy", "shop.asdatabase"}).err, ContainsRegex("Frobnicate .* is not implemented"));
  EXPECT_THAT(state_of("Retail"), HasSubstr(" Processed"));

  write_model("cube Retail\n  group Sales\n    drop partition Old");
  EXPECT_THAT(done({"deploy", "shop.asdatabase", "--plan"}),
              ContainsRegex("Keep the server's partition 'Old'.*2 rows"));
  EXPECT_THAT(run({"deploy", "shop.asdatabase"}).err, HasSubstr("Kept 1 partition"));
  EXPECT_THAT(state_of("Old"), HasSubstr(" Processed"));

  write_model("cube Retail\n  group Sales\n    measure Rows");
  EXPECT_THAT(failed({"deploy", "shop.asdatabase"}), AllOf(HasSubstr("'Old'"), HasSubstr("--allow-data-loss")));
  done({"deploy", "shop.asdatabase", "--allow-data-loss"});
  EXPECT_THAT(state_of("Old"), HasSubstr("Unprocessed"));
  // The source of the first deployment is remembered.
  EXPECT_THAT(done({"process", "Shop"}), HasSubstr(": 4 rows"));
}

TEST_F(Commands, StatusShowsWhatIsReboundOrMissing) {
  write_model("cube Retail\n  group Sales\n    aggregation Years Year.Year");
  build();
  done({"process", "Shop", "--type", "clear-indexes"});
  EXPECT_THAT(state_of("Old"), HasSubstr("1 aggregation missing"));
  EXPECT_THAT(state_of("Retail"), HasSubstr("2 aggregations missing"));
  done({"process", "Shop", "--type", "Indexes", "--max-parallel", "1"});
  write_model(
      "cube Retail\n  group Sales\n    aggregation Years Year.Year\n    partition Old as SELECT * FROM sale WHERE 0 = "
      "1");
  EXPECT_THAT(run({"deploy", "shop.asdatabase"}).err, HasSubstr("ProcessDefault will reload"));
  EXPECT_THAT(state_of("Old"), testing::EndsWith(" rebound"));
  EXPECT_THAT(done({"process", "Shop", "--type", "default"}), HasSubstr(": 2 rows, 2 fewer than before"));
  EXPECT_THAT(done({"status"}), AllOf(Not(HasSubstr("rebound")), Not(HasSubstr("missing"))));
}

TEST_F(Commands, ProcessUpdatesAndAdds) {
  build();
  home_.write("rows/item.csv", "id,name\n1,Crème\n2,Two\n3,Three\n4,Four\n5,Five\n");
  EXPECT_THAT(done({"process", "Shop", "Product", "--type", "add", "--query", "SELECT * FROM item WHERE id = 4"}),
              HasSubstr(": 4 members, 1 more than before"));
  EXPECT_THAT(done({"process", "Shop", "--type", "update"}), HasSubstr("Updated 2 objects"));
  EXPECT_THAT(state_of("Product"), ContainsRegex("Processed +5 "));

  Words add = {"process", "Shop", "New", "--type", "add", "--query", "SELECT 5 AS item, 2024 AS year, 55 AS amount"};
  EXPECT_THAT(done(add), HasSubstr(": 3 rows, 1 more than before"));
  EXPECT_THAT(failed(add), HasSubstr("AllowRepeatedAdd"));
  add.emplace_back("--allow-repeated-add");
  done(add);
  EXPECT_THAT(done({"exec", "-c", kByItem}), ContainsRegex("Five +110.00"));
  EXPECT_THAT(failed({"process", "Shop", "Retail", "--type", "add"}), HasSubstr("the cube 'Retail' has 2"));
  EXPECT_THAT(failed({"process", "Shop", "Retail", "--type", "update"}), HasSubstr("ProcessUpdate"));

  done({"process", "Shop", "Product", "--affected"});
  EXPECT_THAT(state_of("Retail"), HasSubstr(" Processed"));
  for (const auto* type : {"data", "structure", "default", "script-cache"}) done({"process", "Shop", "--type", type});
}

TEST_F(Commands, ExecPlansACommand) {
  build();
  const std::string deletion =
      ck::format("<Delete xmlns='{}'><Object><DatabaseID>Shop</DatabaseID></Object></Delete>", assl::kSpace);
  EXPECT_THAT(done({"exec", "--plan", "-c", deletion}), ContainsRegex("Delete partition 'Old'.*2 rows"));
  EXPECT_THAT(state_of("Old"), HasSubstr(" Processed"));
  EXPECT_THAT(failed({"exec", "--plan", "-c", kTotal}), HasSubstr("--plan is for commands"));
}

TEST_F(Commands, ExecPlansARefreshAsAScriptThatItCanRun) {
  done({"deploy", "shop.asdatabase", "--source", "rows"});
  const Words plan{"exec", "--plan", "-c", R"({"refreshChanges": {"database": "Shop", "script": true}})"};
  const std::string script = done(plan);
  EXPECT_EQ(script, done({"refresh", "Shop", "--plan", "--script"}));
  EXPECT_THAT(state_of("Old"), HasSubstr("Unprocessed"));
  done({"exec", "-"}, {.input = script});
  EXPECT_THAT(state_of("Old"), HasSubstr(" Processed"));
}

TEST_F(Commands, CompletionOffersCommandsOptionsAndChoices) {
  EXPECT_EQ(done({"__complete", "pro"}), "process\n");
  EXPECT_EQ(done({"__complete", "source", ""}), "test\n");
  EXPECT_EQ(done({"__complete", "serve", "--tls"}), "--tls-certificate\n--tls-key\n");
  EXPECT_EQ(done({"__complete", "source", "test", "--format", ""}), "table\ncsv\njson\n");
  EXPECT_EQ(done({"__complete", "serve", "--log-level", "=", "w"}), "warning\n");
  EXPECT_EQ(done({"__complete", "process", "status", "--plan", "--aff"}), "--affected\n");
  EXPECT_EQ(done({"__complete", "deploy", "--data", ""}), "");
  EXPECT_EQ(done({"__complete"}), "");
}

TEST_F(Commands, NoOutputRepeatsThePasswordOfASource) {
  for (const std::string url : {"postgresql://etl:s3cret@127.0.0.1/dw", "sqlserver://etl:s3cret@127.0.0.1?database=dw",
                                "odbc:DSN=dw;UID=etl;PWD=s3cret"}) {
    done({"deploy", "shop.asdatabase", "--source", url});
    for (const Words& words : std::vector<Words>{{"deploy", "shop.asdatabase", "--source", "Source=" + url, "--plan"},
                                                 {"deploy", "shop.asdatabase", "--source", "Other=" + url},
                                                 {"deploy", "shop.asdatabase", "--source", "Source", url},
                                                 {"deploy", "shop.asdatabase", "--sauce=" + url},
                                                 {"deploy", url},
                                                 {"status", "--format", "json"}}) {
      const Outcome outcome = run(words);
      EXPECT_THAT(outcome.out + outcome.err, AllOf(Not(HasSubstr("s3cret")), Not(HasSubstr("does not exist, so"))));
    }
  }
}

TEST_F(Commands, DeployWarnsOfAMissingSource) {
  EXPECT_THAT(run({"deploy", "shop.asdatabase", "--source", "./year=2024"}).err,
              HasSubstr("/year=2024' does not exist"));
}

TEST_F(Commands, ASignalCancelsProcessingAndKeepsTheData) {
  const std::string native = "source ConnectionString=DuckDB\n";
  write_model(native);
  build();
  write_model(native + kEndless);
  done({"deploy", "shop.asdatabase"});
  const std::string before = done({"status"});
  Program processing(home_.path(), {"process", "Shop"}, {.terminal = true});
  EXPECT_THAT(processing.await("now partition"), HasSubstr("now partition"));
  const Outcome outcome = processing.finish(SIGINT);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("cancelled"));
  EXPECT_EQ(done({"status"}), before);
}

TEST_F(Commands, CancelStopsWhatSessionsLists) {
  write_model(std::string("source ConnectionString=DuckDB\n") + kEndless);
  done({"deploy", "shop.asdatabase", "--source", "rows"});
  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0"});
  url_of(server);
  EXPECT_EQ(done({"sessions"}), "No session is open.\n");

  Program processing(home_.path(), {"process", "Shop"});
  std::string sessions;
  for (int tries = 0; tries < 3000 && !sessions.contains("running"); ++tries) sessions = done({"sessions"});
  ASSERT_THAT(sessions, ContainsRegex("\n +[0-9]+ +admin .*running.*Process"));
  done({"cancel", std::to_string(std::stoi(sessions.substr(sessions.rfind("-\n") + 2)))});
  const Outcome outcome = processing.finish();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cancelled"));
  EXPECT_THAT(failed({"cancel", "99999"}), HasSubstr("99999"));
}

TEST_F(Commands, AServerAnswersAlikeByUrlAndByFolder) {
  build();
  const std::vector<Words> questions = {{"status"},
                                        {"status", "--format", "json"},
                                        {"process", "Shop", "--plan"},
                                        {"exec", "-c", kByItem},
                                        {"exec", "-c", kByItem, "--format", "csv"}};
  std::vector<std::string> answers;
  answers.reserve(questions.size());
  for (const Words& question : questions) answers.push_back(done(question));

  Program server(home_.path(), {"serve", "--listen", "127.0.0.1:0"},
                 {.environment = {"CUBEKILN_ADMIN_PASSWORD=s3cret"}});
  const std::string url = url_of(server);
  const Launch login{.environment = {"CUBEKILN_USER=admin", "CUBEKILN_PASSWORD=s3cret"}};
  for (std::size_t index = 0; index < questions.size(); ++index) {
    Words question = questions[index];
    EXPECT_EQ(done(question), answers[index]);
    question.insert(question.end(), {"--server", url});
    EXPECT_EQ(done(question, login), answers[index]);
  }
  EXPECT_THAT(failed({"status", "--server", url}, 1, {.environment = {"CUBEKILN_PASSWORD=wrong"}}), HasSubstr("login"));
  EXPECT_THAT(failed({"serve", "--listen", "127.0.0.1:0"}), HasSubstr("cubekiln-data"));

  // Only who has the data folder can give a database the right to read files.
  done({"deploy", "shop.asdatabase", "--source", "rows", "--database", "Near"});
  done({"process", "Near", "--server", url}, login);
  run({"deploy", "shop.asdatabase", "--source", "rows", "--database", "Far", "--server", url}, login);
  failed({"process", "Far", "--server", url}, 1, login);

  const Outcome stopped = server.finish(SIGTERM);
  EXPECT_EQ(stopped.status, 0);
  EXPECT_THAT(stopped.out + stopped.err, Not(HasSubstr("s3cret")));
  EXPECT_EQ(done({"exec", "-c", kByItem, "--database", "Near"}), answers[3]);
}

}  // namespace
}  // namespace ck::test
