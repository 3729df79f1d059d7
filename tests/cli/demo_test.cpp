#include "cli/program.h"
#include "support/duck.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::HasSubstr;

using Demo = ProgramTest;

std::string pivot_in(const std::string& output) {
  const std::size_t start = output.find("SELECT");
  return output.substr(start, output.find("Answered") - start);
}

TEST_F(Demo, ShowsTheTotalsOfItsFilesAndKeepsTheReadersChanges) {
  const std::string first = done({"demo"});
  EXPECT_THAT(first, HasSubstr("serve --data"));
  const std::string sales = home_.path("cubekiln-data/demo/warehouse/sales/sales.csv");
  const auto totals_in = [](const std::string& files) {
    return tools::Duck().query("SELECT format('${:,}', round(sum(amount::DECIMAL(18, 2)))::BIGINT) FROM " +
                               tools::sql_text(files) + " GROUP BY date_key // 10000 ORDER BY min(date_key)");
  };
  const tools::Rows before = totals_in(sales);
  const tools::Rows after = totals_in(home_.path("cubekiln-data/demo/warehouse/sales/*.csv"));
  ASSERT_EQ(before.size(), 3);
  EXPECT_NE(before.back(), after.back());
  EXPECT_NE(before.front(), after.front());
  const std::string later = first.substr(first.find("refresh Demo --plan"));
  EXPECT_THAT(later.substr(0, later.find("Nothing was changed")),
              testing::ContainsRegex("Update +dimension 'Store'.*Load +partition '2022'.*Load +partition '2024'.*Keep +"
                                     "partition '2023'"));
  EXPECT_THAT(later, HasSubstr("$ cubekiln verify Demo"));
  for (const auto& total : before) EXPECT_THAT(pivot_in(first), HasSubstr(total[0].text()));
  for (const auto& total : after) EXPECT_THAT(later, HasSubstr(total[0].text()));
  EXPECT_THAT(later, HasSubstr("Austria"));
  for (const auto& total : after) {
    std::string digits = total[0].text();
    std::erase_if(digits, [](char c) { return c == '$' || c == ','; });
    EXPECT_THAT(later.substr(later.find("EVALUATE")), HasSubstr(digits));
  }
  EXPECT_EQ(pivot_in(done({"demo"})), pivot_in(first));
  EXPECT_EQ(pivot_in(done({"demo", "--data", "elsewhere"})), pivot_in(first));

  const std::string rows =
      "order_number,date_key,product_key,store_key,segment_key,quantity,amount,cost\n"
      "1,20230105,1,1,1,1,4321,1\n";
  home_.write("cubekiln-data/demo/warehouse/sales/sales.csv", rows);
  EXPECT_THAT(done({"demo"}), HasSubstr("$4,321"));
  EXPECT_EQ(read_file(sales), rows);
}

TEST_F(Demo, RunsInAFolderThatExistsAndIsEmpty) {
  const Scratch empty;
  EXPECT_THAT(done({"demo", "--data", empty.path()}), HasSubstr("Austria"));
  EXPECT_THAT(done({"status", "--data", empty.path()}), HasSubstr("Retail"));
}

TEST_F(Demo, LeavesAnotherDatabaseOfItsNameAlone) {
  done({"deploy", home_.write("own.asdatabase", xml::to_string(tools::Sketch("database demo").assl()))});
  EXPECT_THAT(failed({"demo"}), HasSubstr("already has a database named 'Demo'"));
  EXPECT_THAT(done({"status"}), testing::Not(HasSubstr("Retail")));
}

TEST_F(Demo, ServesOnATerminalUntilInterrupted) {
  Program demo(home_.path(), {"demo", "--listen", "127.0.0.1:0"}, {.terminal = true});
  const std::string url = url_of(demo);
  EXPECT_THAT(demo.await("Ctrl+C"), HasSubstr("cubekiln-data/admin-password"));
  std::string password = read_file(home_.path("cubekiln-data/admin-password"));
  std::erase(password, '\n');
  EXPECT_THAT(done({"status", "--server", url}, {.environment = {"CUBEKILN_PASSWORD=" + password}}),
              HasSubstr("Retail"));
  EXPECT_THAT(done({"demo"}), HasSubstr("server that is running"));
  EXPECT_EQ(demo.finish(SIGINT).status, 0);
}

}  // namespace
}  // namespace ck::test
