// Three years of daily refreshes under a policy.

#include "base/date.h"
#include "engine/operations.h"
#include "refresh/policy/calendar.h"
#include "scenarios/stage.h"
#include "support/seeds.h"

#include <algorithm>
#include <random>

namespace ck::test {
namespace {

namespace policy = refresh::policy;
using policy::Day;
using policy::Grain;

Day day_at(std::string_view text) { return policy::day_of(parse_iso(text).value()); }

/// The source is a file that lists numbered rows, each with its day.
class PolicyCalendar : public Stage {
 protected:
  void deploy(std::string_view partition, std::string_view more = "") {
    warehouse().write_file("rows.csv", "");
    play(ck::format(R"(
tabular
  expression RangeStart as #datetime(2000, 1, 1, 0, 0, 0)
  expression RangeEnd as #datetime(2000, 1, 2, 0, 0, 0)
  expression Rows as
    Table.Buffer(Table.TransformColumnTypes(Csv.Document(File.Contents("rows.csv"), [Columns = {{"n", "day"}}]),
      {{{{"n", Int64.Type}}, {{"day", type datetime}}}}))
  table Sales
    column n:int
    column day:date
    partition Sales m as {}
    {})",
                    partition, more));
  }

  void add_row(std::optional<Day> day) {
    text_ += ck::format("{},{}\n", days_.size(), day ? policy::to_iso(*day) : "");
    days_.push_back(day);
    warehouse().write_file("rows.csv", text_);
  }

  engine::Response send(const std::string& text) {
    engine::Request request{engine::Statement{text}};
    request.properties.set("Catalog", "Test");
    return engine().execute(request, {"admin", true}, {}).checked();
  }

  void refresh_changes(Day today) {
    send(ck::format(R"({{"refreshChanges": {{"database": "Test", "effectiveDate": "{}"}}}})", policy::to_iso(today)));
  }

  /// The table has each row once, but for those that have expired. No two partitions share a day.
  void expect_whole(Day today, policy::Span expired, std::size_t most_partitions) {
    SCOPED_TRACE(policy::to_iso(today));
    std::int64_t count = 0;
    std::int64_t sum = 0;
    for (std::size_t n = 0; n < days_.size(); ++n) {
      if (days_[n] && expired.contains({*days_[n], *days_[n] + 1})) continue;
      ++count;
      sum += static_cast<std::int64_t>(n);
    }
    const engine::Response answer =
        send(R"(EVALUATE ROW("a", COUNTROWS(Sales) + 0, "b", DISTINCTCOUNT(Sales[n]) + 0, "c", SUM(Sales[n]) + 0))");
    ASSERT_EQ(answer.rowset().rows.at(0), (std::vector<Value>{count, count, sum}));

    const refresh::Subject subject = engine::subject_of(*engine().database("Test"));
    std::vector<policy::Span> spans;
    for (const refresh::Part& part : subject.tables().front().parts) {
      if (part.period) spans.push_back(policy::span_of(*part.period).value());
    }
    std::ranges::sort(spans);
    ASSERT_EQ(std::ranges::adjacent_find(spans, &policy::Span::overlaps), spans.end());
    ASSERT_LE(spans.size(), most_partitions);
  }

  const Day first_ = day_at("2023-01-01");
  const Day end_ = day_at("2026-01-05");
  std::mt19937 random_{from_environment("CUBEKILN_SEED", 1)};

 private:
  std::vector<std::optional<Day>> days_;
  std::string text_;
};

TEST_P(PolicyCalendar, OurPolicyKeepsPartitionsDisjointAndComplete) {
  deploy("Rows");
  add_row(first_);
  play(R"(own setPolicy "object": "Sales", "policy": {"by": "day", "column": "day", "lookBack": "2 days",
    "mergeAfter": "2 days", "keep": "1 year"})");
  for (Day today = first_; today < end_; ++today) {
    if (random_() % 3 == 0) add_row(today - static_cast<Day>(random_() % 3));
    if (random_() % 100 == 0) add_row(std::nullopt);
    if (random_() % 200 == 0) add_row(day_at(random_() % 2 == 0 ? "1900-01-01" : "9999-12-31"));
    if (random_() % 200 == 0) add_row(today + static_cast<Day>(random_() % 700));
    refresh_changes(today);
    ASSERT_NO_FATAL_FAILURE(expect_whole(today, {day_at("1971-01-01"), policy::shifted(today, Grain::Year, -1)}, 50));
  }
}

// Both kinds of refresh take turns, by chance.
TEST_P(PolicyCalendar, ARefreshPolicyKeepsPartitionsDisjointAndComplete) {
  constexpr std::string_view kRows = "Table.SelectRows(Rows, each [day] >= RangeStart and [day] < RangeEnd)";
  deploy(kRows,
         ck::format(R"(json as {{"refreshPolicy": {{"rollingWindowGranularity": "year", "rollingWindowPeriods": 1,
      "incrementalGranularity": "day", "incrementalPeriods": 2, "sourceExpression": "{}"}}}})",
                    kRows));
  for (Day today = first_; today < end_; ++today) {
    if (random_() % 3 == 0) add_row(today - static_cast<Day>(random_() % 2));
    if (random_() % 2 == 0) {
      refresh_changes(today);
    } else {
      send(
          ck::format(R"({{"refresh": {{"type": "full", "effectiveDate": "{}", "objects": [{{"database": "Test"}}]}}}})",
                     policy::to_iso(today)));
    }
    ASSERT_NO_FATAL_FAILURE(expect_whole(today, {INT32_MIN, policy::shifted(today, Grain::Year, -1)}, 40));
  }
  play(R"(
dax SELECT [Name] FROM $SYSTEM.TMSCHEMA_PARTITIONS ORDER BY [Name]
is
  Name
  2025
  2026Q10101
  2026Q10102
  2026Q10103
  2026Q10104
)");
}

INSTANTIATE_TEST_SUITE_P(Modes, PolicyCalendar, testing::Values("default"));

}  // namespace
}  // namespace ck::test
