#include <sys/resource.h>

#include <algorithm>

#include "engine/connection.h"
#include "engine/engine.h"
#include "mdx/cell_set.h"
#include "support/answer.h"
#include "support/commands.h"
#include "support/duck.h"
#include "support/fixtures.h"
#include "support/sketch.h"
#include "xmla/request.h"

namespace ck {
namespace {

constexpr int kPartitions = 5000;
constexpr std::size_t kDefaultMappings = 65'530;

std::size_t mappings() {
  std::ifstream maps("/proc/self/maps");
  return std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
}

tools::Sketch daily_cube(tools::Duck& duck) {
  std::string text = tools::declare_tables(duck) + R"(
dimension Day days
  attribute Day day
  attribute Year year
cube Daily
  group Sales sales
    measure Amount amount
    measure Buyers buyer AggregateFunction=DistinctCount
    link Day day
    aggregation Years Day.Year
)";
  for (int day = 0; day < kPartitions; ++day) {
    text += ck::format("    partition P{0} as SELECT * FROM sales WHERE day = {0}\n", day);
  }
  return tools::Sketch(text);
}

TEST(Limits, FiveThousandPartitionsFitTheDefaultLimitsOfLinux) {
  const rlimit descriptors{1024, 1024};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &descriptors), 0);

  const test::Scratch source, data;
  tools::Duck duck;
  duck.run(ck::format(R"(
      CREATE TABLE days AS SELECT i::INT AS day, (i // 365)::INT AS year FROM range({0}) t(i);
      CREATE TABLE sales AS SELECT day, (day * 3 + i)::INT AS amount, (day * i % 1000)::INT AS buyer FROM days, range(3) t(i);
      COPY days TO {1}; COPY sales TO {2})",
                      kPartitions, tools::sql_text(source.path("days.parquet")),
                      tools::sql_text(source.path("sales.parquet"))));
  const auto open = [&] {
    return engine::connect(std::make_shared<engine::Engine>(engine::Options{.folder = data.path()}));
  };
  {
    const auto connection = open();
    connection->execute({.body = engine::Deploy{daily_cube(duck).assl(), {{"", source.path()}}}}).checked();
    connection->execute({.body = engine::Command{tools::process_command("Test", "full")}}).checked();
  }

  const auto connection = open();
  const auto expect_by = [&](const std::string& attribute) {
    const std::string mdx =
        ck::format("SELECT [Measures].Members ON 0, [Day].[{0}].[{0}].Members ON 1 FROM [Daily]", attribute);
    const std::string sql = ck::format(
        "SELECT {}, sum(amount), count(DISTINCT buyer) FROM sales JOIN days USING (day) GROUP BY ALL", attribute);
    const engine::Response response = connection->execute({.body = engine::Statement{mdx}});
    EXPECT_EQ(tools::difference(duck.query(sql), tools::unpivot(response.cellset()), {.ordered = false}), "");
  };
  expect_by("Year");
  expect_by("Day");
  EXPECT_LT(mappings(), kDefaultMappings / 2);

  // Batches with a command for every partition, a backfill that creates and loads days in turn, and a merge of those.
  const auto for_days = [](int count, const std::string& text) {
    std::string all;
    for (int day = 0; day < count; ++day) all += ck::vformat(text, fmt::make_format_args(day));
    return all;
  };
  const auto run = [&](std::string_view name, const std::string& inside) {
    const std::string text = ck::format("<{0} xmlns='{1}' xmlns:xsi='{2}'>{3}</{0}>", name, engine::kCommandSpace,
                                        xml::kSchemaInstance, tools::CommandWriter{"Test"}.expand(inside));
    return connection->execute(xmla::request_from_text(text)).checked().results.size();
  };
  EXPECT_EQ(run("Batch", for_days(kPartitions, "@process(default partition Daily/Sales/P{0})")), kPartitions);
  constexpr int kYear = 365;
  run("Batch", for_days(kYear,
                        "<Delete>@object(partition Daily/Sales/P{0})</Delete>"
                        "<Create><ParentObject>@path(group Daily/Sales)</ParentObject><ObjectDefinition>"
                        "<Partition><ID>D{0}</ID>@query(SELECT * FROM sales WHERE day = {0})"
                        "<AggregationDesignID>Design</AggregationDesignID></Partition>"
                        "</ObjectDefinition></Create>@process(full partition Daily/Sales/D{0})"));
  run("MergePartitions", ck::format("<Sources>{}</Sources><Target>@path(partition Daily/Sales/P{})</Target>",
                                    for_days(kYear, "<Source>@path(partition Daily/Sales/D{0})</Source>"), kYear));
  expect_by("Year");
  expect_by("Day");
}

}  // namespace
}  // namespace ck
