#include "dmx/fixture.h"
#include "support/seeds.h"

namespace ck::dmx {
namespace {

class Filter : public Dmx {
 protected:
  mining::Cases chosen(std::string filter, std::string row_filter = {}) {
    rules.filter = std::move(filter);
    rules.columns[1].filter = std::move(row_filter);
    return training_cases(people, rules, cases, job);
  }
  std::vector<std::int64_t> ids(std::string filter) {
    const mining::Cases kept = chosen(std::move(filter));
    return {kept.columns[0].integers.begin(), kept.columns[0].integers.end()};
  }

  const mining::Structure& people = host.structures[0];
  mining::Model rules = people.models[3];
  mining::Cases cases = MemoryHost::people_cases(people, 8);
};

using testing::ElementsAre;

TEST_F(Filter, NothingToLeaveOutMeansNoCopy) {
  cases.held_out = {};
  EXPECT_EQ(chosen(" ").owner, cases.owner);
}

TEST_F(Filter, HeldOutCasesAreLeftOut) {
  EXPECT_THAT(ids(""), ElementsAre(0, 1, 2, 4, 5, 6));
  EXPECT_TRUE(chosen("").held_out.empty());
}

TEST_F(Filter, TestsAnyColumnOfTheStructure) {
  EXPECT_THAT(ids("[gender] = 'f' AND NOT Age >= 26 OR Secret = 's5'"), ElementsAre(0, 2, 4, 5));
  EXPECT_THAT(ids("EXISTS (SELECT * FROM Basket WHERE Item = 'helmet')"), ElementsAre(2, 4));
  EXPECT_THAT(ids("NOT EXISTS (SELECT * FROM Basket WHERE Quantity > Buyer + 1)"), ElementsAre(0, 2, 4, 6));
  EXPECT_THAT(ids("Id > 100"), ElementsAre());
}

TEST_F(Filter, KeepsTheRowsThatPass) {
  const mining::Cases kept = chosen("EXISTS (SELECT * FROM Basket WHERE Item = 'Bike')", "Item <> 'Bike' AND Id < 4");
  ASSERT_EQ(kept.count, 4U);
  EXPECT_THAT(kept.columns[6].integers, ElementsAre(0, 1, 1, 1));
  EXPECT_EQ(kept.value(7, 0), Value("Helmet"));
  EXPECT_EQ(kept.value(8, 0), Value(2));
  EXPECT_THAT(kept.columns[9].integers, ElementsAre(6, 12, 18, 24));
}

TEST_F(Filter, AColumnThatIsNotGivenIsNull) {
  cases.columns[1] = {};
  EXPECT_EQ(chosen("Gender IS NULL").count, 6U);
  EXPECT_EQ(chosen("Gender <> 'F'").count, 0U);
}

TEST_F(Filter, OfManyCases) {
  const unsigned count = test::from_environment("CUBEKILN_DMX_CASES", 6'000);
  cases = MemoryHost::people_cases(people, static_cast<int>(count));
  EXPECT_EQ(chosen("Gender = 'F' AND NOT EXISTS (SELECT * FROM Basket WHERE Item = 'Helmet')", "Quantity < 3").count,
            (count + 5) / 6);
}

TEST_F(Filter, ErrorsNameTheModel) {
  const auto problem = [&](const char* filter, const char* row_filter) {
    rules.filter = filter;
    rules.columns[1].filter = row_filter;
    return test::error_of([&] { check_filters(people, rules); });
  };
  EXPECT_EQ(problem("Age > 1", "Basket.Quantity = 1"), "");
  EXPECT_THAT(problem("Age >", ""), HasSubstr("In the filter of the mining model 'Rules': DMX syntax error"));
  EXPECT_THAT(problem("Age 1", ""), HasSubstr("the end of the filter"));
  EXPECT_THAT(problem("Item = 'x'", ""), HasSubstr("no column 'Item'"));
  EXPECT_THAT(problem("Gender", ""), HasSubstr("not a condition"));
  EXPECT_THAT(problem("IsTestCase()", ""), HasSubstr("only for a query"));
  EXPECT_THAT(problem("Age = @x", ""), HasSubstr("parameter 'x'"));
  EXPECT_THAT(problem("", "Itm = 'x'"), HasSubstr("on the table 'Basket'"));
}

}  // namespace
}  // namespace ck::dmx
