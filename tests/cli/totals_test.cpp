#include "cli/program.h"
#include "support/sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class TotalsCommands : public ProgramTest {
 protected:
  void deploy(std::string_view early, std::string_view late) const {
    const std::string sketch = ck::format(R"(
database Shop
table sale month:int amount:int
table month id:int
dimension Month month UnknownMember=Visible
  attribute Month id
cube Retail
  group Sales sale ErrorConfiguration.KeyNotFound=IgnoreError
    measure Amount amount
    link Month month
    partition Early as SELECT * FROM sale WHERE {}
    partition Late as SELECT * FROM sale WHERE {}
)",
                                          early, late);
    home_.write("rows/month.csv", "id\n1\n2\n3\n");
    home_.write("shop.asdatabase", xml::to_string(tools::Sketch(sketch).assl()));
    done({"deploy", "shop.asdatabase", "--source", "rows"});
    done({"refresh", "Shop"});
  }

  void set_sales(const std::string& rows) const { home_.write("rows/sale.csv", "month,amount\n" + rows); }
};

TEST_F(TotalsCommands, VerifyEndsWithOneUntilTheSourceAgrees) {
  set_sales("1,10\n2,20\n3,40\n");
  deploy("month <= 1", "month > 1");
  EXPECT_THAT(done({"verify", "Shop"}), HasSubstr("Database 'Shop' agrees with its source."));

  set_sales("1,10\n2,20\n3,1040\n");
  const Outcome stale = run({"verify", "Shop"});
  EXPECT_EQ(stale.status, 1);
  EXPECT_THAT(stale.out, ContainsRegex("Stale +Retail/Sales/Late +2 +2 +Amount is 60 but 1,060 in the source"));
  EXPECT_THAT(stale.err, AllOf(HasSubstr("1 problem"), HasSubstr("cubekiln refresh")));
  const Outcome json = run({"verify", "Shop", "Retail/Sales/Late", "--format", "json"});
  EXPECT_EQ(json.status, 1);
  EXPECT_THAT(json.out, HasSubstr(R"({"STATUS": "Stale", "OBJECT": "Retail/Sales/Late", "FAILED": true,)"));
  done({"verify", "Shop", "Retail/Sales/Early"});

  done({"refresh", "Shop"});
  done({"verify", "Shop"});
  EXPECT_THAT(done({"diff", "Shop"}), AllOf(ContainsRegex("Late +Amount +60 +1,060 +1,000"), Not(HasSubstr("Early"))));
  EXPECT_THAT(done({"diff", "Shop", "3", "2", "--format", "csv"}),
              HasSubstr("Changed,Retail/Sales,Late,Amount,1060,60,-1000,,3,2\n"));
  EXPECT_THAT(done({"diff", "Shop", "3"}), HasSubstr("No total differs"));
  EXPECT_THAT(failed({"diff", "Shop", "9"}), HasSubstr("keeps no version 9"));
  failed({"diff", "Shop", "yesterday"}, 2);
}

// There are more rows than the comparison keeps in memory, and many are identical.
TEST_F(TotalsCommands, OverlapsAndGapsAreCountedExactly) {
  std::string rows;
  for (int i = 0; i < 90'000; ++i) rows += ck::format("{},{}\n", 1 + i % 3, i < 60'000 ? 7 : i);
  set_sales(rows);
  deploy("month <= 2", "month = 2");
  const Outcome outcome = run({"verify", "Shop"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("'Early' and 'Late' together return 30,000 rows too many"),
                                 HasSubstr("no partition returns 30,000 rows"),
                                 HasSubstr("A row of Retail/Sales in Early, Late: month = '2', amount"),
                                 HasSubstr("A row of Retail/Sales in no partition: month = '3', amount")));
  done({"verify", "Shop", "--skip-coverage"});
}

TEST_F(TotalsCommands, ChecksGuardARefresh) {
  set_sales("1,10\n2,20\n");
  deploy("month <= 1", "month > 1");
  EXPECT_THAT(done({"check", "list", "Shop"}), HasSubstr("has no checks"));
  done({"check", "add", "Shop", "orphans", "--max-unknown", "10%"});
  done({"check", "add", "Shop", "small", "--assert", "[Amount] < 100"});
  failed({"check", "add", "Shop", "nothing"}, 2);
  failed({"check", "add", "Shop", "both", "--max-unknown", "1%", "--assert", "1 = 1"}, 2);
  EXPECT_THAT(failed({"check", "add", "Shop", "bare", "--max-unknown", "5"}), HasSubstr("Error: '5' is no share"));
  EXPECT_EQ(done({"check", "list", "Shop", "--format", "csv"}),
            "NAME,RULE\norphans,at most 10% unknown in each table\nsmall,[Amount] < 100\n");

  set_sales("1,10\n2,20\n4,500\n");
  EXPECT_THAT(failed({"refresh", "Shop"}), AllOf(HasSubstr("'orphans' failed: 33.3%"), HasSubstr("530 < 100")));
  done({"check", "run", "Shop"});
  done({"refresh", "Shop", "--skip-checks"});
  done({"check", "remove", "Shop", "small"});
  EXPECT_THAT(failed({"check", "run", "Shop"}), HasSubstr("1 of 1 checks did not pass"));
}

}  // namespace
}  // namespace ck::test
