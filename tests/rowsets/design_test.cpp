// Designs on a cube as wide as Adventure Works.

#include <random>

#include "engine/database_state.h"
#include "rowsets/played.h"
#include "scan/query_log.h"

namespace ck {
namespace {

constexpr int kRoles = 20;
constexpr int kAttributes = 16;

/// The key has 240 members. A1 to A3 are a chain above it, and the others hang from the key.
std::string wide_cube() {
  std::string columns, keys, attributes, roles, links;
  for (int a = 1; a < kAttributes; ++a) {
    columns += ck::format(", (i % {})::INT AS a{}", a <= 3 ? 48 >> (2 * (a - 1)) : a - 2, a);
    attributes += ck::format("    attribute A{0} a{0}\n", a);
  }
  for (int r = 0; r < kRoles; ++r) {
    keys += ck::format(", (hash(i * {} + {}) % 240)::INT AS k{}", kRoles, r, r);
    roles += ck::format("    dimension R{} Thing\n", r);
    links += ck::format("      link R{0} k{0}\n", r);
  }
  return ck::format(R"(sql
  CREATE TABLE thing AS SELECT i::INT AS a0{} FROM range(240) t(i);
  CREATE TABLE fact AS SELECT (i % 1000)::INT AS amount{} FROM range(100000) t(i);
model
  dimension Thing thing
    attribute A0 a0
{}    relate A0 A1 A2 A3
    hierarchy Levels A3 A2 A1 A0
  cube Wide
{}    group Facts fact
      measure Amount amount
      measure Largest amount AggregateFunction=Max
{}      partition Low as SELECT * FROM fact WHERE amount < 400
      partition High as SELECT * FROM fact WHERE amount >= 400
process full
)",
                    columns, keys, attributes, roles, links);
}

class Design : public test::Played {
 protected:
  Design() { play(wide_cube()); }

  engine::Rowset design(std::string_view parts) {
    play(ck::format("xmla <DesignAggregations>@object(group Wide/Facts){}</DesignAggregations>\n", parts));
    return player_.outcome().response.rowset();
  }

  std::int64_t stored_bytes() {
    return query("SELECT BYTES FROM $System.CUBEKILN_OBJECTS WHERE OBJECT_TYPE = 'Cube'").rows[0][0].integer();
  }
};

TEST_F(Design, LoggedQueriesAreThenAnsweredFromAggregations) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the same queries each time.
  std::vector<std::string> queries;
  for (int i = 0; i < 40; ++i) {
    const auto role = random() % kRoles, other = (role + 1 + random() % (kRoles - 1)) % kRoles;
    const auto by = random() % kAttributes, filter = 1 + random() % (kAttributes - 1);
    queries.push_back(ck::format(
        "mdx SELECT [Measures].Members ON 0, NON EMPTY [R{0}].[A{1}].[A{1}] ON 1 FROM [Wide] WHERE [R{2}].[A{3}].&[1]\n"
        "judge SELECT x.a{1}, sum(amount), max(amount) FROM fact JOIN thing x ON x.a0 = k{0} JOIN thing y ON y.a0 = "
        "k{2} WHERE y.a{3} = 1 GROUP BY ALL\n",
        role, by, other, filter));
    play(queries.back() + "uses facts\n");
  }
  const engine::Rowset statistics = design("<FromQueryLog>true</FromQueryLog><Materialize>true</Materialize>");
  EXPECT_GT(statistics.at(0, "Optimization").real(), 99);
  EXPECT_LT(statistics.at(0, "Aggregations").integer(), 40);
  play("process indexes cube Wide\nqueries 0\n");
  for (const std::string& steps : queries)
    play("xmla <ClearCache>@object(database)</ClearCache>\n" + steps + "uses aggregation\n");
}

TEST_F(Design, StepByStepGivesTheSameDesignAsAtOnce) {
  const std::string goal = "<Optimization>25</Optimization>", list = "<ListAggregations>true</ListAggregations>";
  const engine::Rowset whole = design(goal + list);
  ASSERT_GT(whole.rows.size(), 3);
  EXPECT_LT(whole.at(whole.rows.size() - 2, "OPTIMIZATION").real(), 25);
  EXPECT_GE(whole.at(whole.rows.size() - 1, "OPTIMIZATION").real(), 25);

  play("session wizard\n");
  engine::Rowset statistics = design(goal + "<Steps>1</Steps>");
  while (!statistics.at(0, "LastStep").boolean()) statistics = design("<Steps>3</Steps>");
  EXPECT_TRUE(design("<Materialize>true</Materialize>" + list).rows == whole.rows);
}

TEST_F(Design, TheBuiltAggregationsKeepToTheStorage) {
  constexpr std::int64_t kStorage = 300'000;
  const std::int64_t before = stored_bytes();
  const engine::Rowset statistics =
      design(ck::format("<Storage>{}</Storage><Materialize>true</Materialize>", kStorage));
  EXPECT_LE(statistics.at(0, "Storage").integer(), kStorage);
  play("process indexes cube Wide\n");
  EXPECT_LE(stored_bytes() - before, kStorage);
  EXPECT_GT(stored_bytes() - before, kStorage / 3);
}

TEST_F(Design, ADesignAndALogAreBounded) {
  EXPECT_EQ(design("<Optimization>100</Optimization><Storage>1000000000</Storage>").at(0, "Aggregations"), 100);

  const auto database = player_.world().engine().database("Test");
  const star::Schema& schema = database->model().schema;
  const auto request = [](std::size_t a, std::size_t b) {
    const auto field = [](std::size_t i) {
      return star::Field{star::RoleId(i % kRoles), star::AttributeId(i / kRoles)};
    };
    return scan::Request{star::FactId(0), {field(a), field(b)}};
  };
  scan::QueryLog log;
  for (int i = 0; i < 3; ++i) log.record(schema, request(0, 1), {});
  for (std::size_t i = 0; i < 1500; ++i) log.record(schema, request(2 + i % 100, 102 + i / 100), {});
  const auto entries = log.entries(schema, star::FactId(0));
  ASSERT_EQ(entries.size(), scan::QueryLog::kMaxGrains);
  EXPECT_EQ(entries[0].fields, request(0, 1).group_by);
  EXPECT_EQ(entries[0].usage.count, 3);
}

}  // namespace
}  // namespace ck
