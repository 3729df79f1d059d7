// Two servers see the same random changes of their sources. One refreshes and the other rebuilds in full, and they must
// agree. CUBEKILN_SEED picks the first seed, and CUBEKILN_SEEDS how many are played.

#include <gmock/gmock.h>

#include <random>

#include "base/text.h"
#include "runner/script.h"
#include "support/seeds.h"

namespace ck::test {
namespace {

constexpr int kRounds = 10;

constexpr std::string_view kRows = R"(
sql
  CREATE TABLE town AS SELECT i::INT AS id, 'Land ' || i % 3 AS land FROM range(6) t(i);
  CREATE TABLE buyer AS SELECT i::INT AS id, 'Buyer ' || i AS name, (i % 6)::INT AS town_id FROM range(20) t(i);
  CREATE TABLE item AS SELECT i::INT AS id, 'Kind ' || i % 3 AS kind FROM range(8) t(i);
  CREATE TABLE sale AS
    SELECT i::INT AS id, (i % 40)::INT AS day, (hash(i, 1) % 18)::INT AS buyer_id, (hash(i, 2) % 7)::INT AS item_id,
      (hash(i, 3) % 10000 / 100)::DECIMAL(19, 4) AS amount
    FROM range(120) t(i);
)";

constexpr std::string_view kCube = R"(
model
  dimension Town town UnknownMember=Visible
    attribute Town id
    attribute Land land
  dimension Buyer buyer UnknownMember=Visible
    attribute Buyer id name=name
    attribute Home town_id
  dimension Item item UnknownMember=Visible
    attribute Item id
    attribute Kind kind
    relate Item Kind RelationshipType=Rigid
  cube Shop
    group Sales sale {0}
      measure Amount amount
      measure Rows
      link Buyer buyer_id KeyColumn.NullProcessing=UnknownMember
      link Item item_id
      reference Town via=Buyer.Home
      aggregation A Town.Land Item.Kind
      aggregation B Buyer.Home
      partition P0 as SELECT * FROM sale WHERE day < 10
      partition P1 as SELECT * FROM sale WHERE day >= 10 AND day < 25
      partition P2 as SELECT * FROM sale WHERE day >= 25
    group Buyers sale {0}
      measure Buyers buyer_id AggregateFunction=DistinctCount
      link Item item_id
)";
constexpr std::string_view kErrorConfigurations[] = {
    "", "ErrorConfiguration.KeyErrorLimit=-1",
    "ErrorConfiguration.KeyErrorLimit=-1 ErrorConfiguration.KeyErrorAction=DiscardRecord"};
constexpr std::string_view kMdx[] = {
    "mdx(flat) SELECT {[Amount], [Rows]} ON 0, [Town].[Land].Members * [Item].[Kind].Members ON 1 FROM [Shop]",
    "mdx(flat) SELECT {[Amount], [Rows]} ON 0, [Buyer].[Home].Members * [Buyer].[Buyer].Members ON 1 FROM [Shop]",
    "mdx(flat) SELECT {[Amount], [Buyers]} ON 0, [Item].[Item].Members ON 1 FROM [Shop]"};
constexpr std::string_view kCubeCommands[] = {
    "process update dimension Buyer",  "process update dimension Town",
    "process add dimension Buyer",     "process full dimension Item",
    "process data partition P1",       "process clear partition P0",
    "process clear-indexes cube Shop", "process add partition P2 as SELECT * FROM sale WHERE id % 7 = 0"};

constexpr std::string_view kTables = R"(
tabular
  table Town
  table Buyer
    column Land as RELATED(Town[land])
  table Item
    column Sold as CALCULATE(SUM(Sales[amount]))
  table Sales sale
    partition P0 as SELECT * FROM sale WHERE day < 10
    partition P1 m as Table.SelectRows(Source{[Schema = "dbo", Item = "sale"]}[Data], each [day] >= 10 and [day] < 25)
    partition P2 m as Table.SelectRows(Source{[Schema = "dbo", Item = "sale"]}[Data], each Number.Abs([day]) >= 25)
    aggregation A Town.land Item.kind sum=amount
  table Days as SUMMARIZE(Sales, Sales[day], "Rows", COUNTROWS(Sales))
  structured Source
  relationship Sales.buyer_id Buyer.id
  relationship Sales.item_id Item.id
  relationship Buyer.town_id Town.id
)";
constexpr std::string_view kDax[] = {
    R"(dax EVALUATE SUMMARIZECOLUMNS(Town[land], Item[kind], "Sum", SUM(Sales[amount])) ORDER BY Town[land], Item[kind])",
    R"(dax EVALUATE SUMMARIZECOLUMNS(Buyer[name], Buyer[Land], "Rows", COUNTROWS(Sales)) ORDER BY Buyer[name])",
    "dax EVALUATE Item ORDER BY Item[id]", "dax EVALUATE Days ORDER BY Days[day]"};
constexpr std::string_view kTableCommands[] = {"refresh dataOnly table Buyer", "refresh full partition Sales/P1",
                                               "refresh clearValues partition Sales/P0", "refresh defragment",
                                               "refresh add partition Sales/P0 as SELECT * FROM sale WHERE id % 7 = 0"};

/// In each, {0} is a new number and {1} a random one. None breaks a key of its table.
constexpr std::string_view kChanges[] = {
    "INSERT INTO sale VALUES ({0}, {1} % 40, {1} % 18, {1} % 7, {1} % 100)",
    "UPDATE sale SET amount = amount + 0.01 WHERE id = {1} % 120", "UPDATE sale SET amount = NULL WHERE id = {1} % 120",
    "UPDATE sale SET buyer_id = NULL WHERE id = {1} % 120", "DELETE FROM sale WHERE hash(id, {1}) % 20 = 0",
    "DELETE FROM sale WHERE day BETWEEN 10 AND 24 AND {1} % 3 = 0",
    "UPDATE sale SET day = (day + 17) % 40 WHERE id = {1} % 120",
    "INSERT INTO sale SELECT sale.* FROM sale, range(2) WHERE id = {1} % 120",
    R"(UPDATE sale SET amount = (SELECT max(o.amount) FROM sale o WHERE o.id = 2 * ({1} % 80) + 40 - sale.id)
         WHERE id IN ({1} % 80, {1} % 80 + 40))",
    "INSERT INTO buyer VALUES ({0}, 'Buyer {0}', {1} % 6); INSERT INTO sale VALUES ({0}, {1} % 40, {0}, 0, 1)",
    "UPDATE buyer SET name = 'Renamed {0}' WHERE id = {1} % 20",
    "UPDATE buyer SET town_id = ({1} // 20) % 6 WHERE id = {1} % 20",
    "UPDATE town SET land = 'Land ' || {1} // 6 % 4 WHERE id = {1} % 6",
    "UPDATE item SET kind = 'Kind ' || {1} // 8 % 4 WHERE id = {1} % 8",
    // These leave facts with no member, until the next brings it back.
    "DELETE FROM buyer WHERE id = {1} % 20", "DELETE FROM town WHERE id = {1} % 6",
    "DELETE FROM item WHERE id = {1} % 8"};
constexpr std::string_view kRepair =
    "INSERT INTO buyer SELECT i, 'Back ' || i, i % 6 FROM range(20) t(i) WHERE i NOT IN (SELECT id FROM buyer);"
    "INSERT INTO town SELECT i, 'Land 0' FROM range(6) t(i) WHERE i NOT IN (SELECT id FROM town);"
    "INSERT INTO item SELECT i, 'Kind 0' FROM range(8) t(i) WHERE i NOT IN (SELECT id FROM item)";

class Server {
 public:
  explicit Server(std::string_view mode) : player_(*std::ranges::find(runner::kModes, mode, &runner::Mode::name)) {}

  void play(std::string_view steps) {
    const std::vector<std::string> failures = player_.play(steps, "step").failures;
    if (!failures.empty()) fail(ErrorKind::Invalid, "{}", join(failures, "\n"));
  }
  /// The error of a request that may fail. Empty if it does not.
  std::string attempt(std::string_view step) {
    const std::vector<std::string> failures = player_.play(step, "step").failures;
    if (failures.empty()) return "";
    const Error* error = player_.outcome().response.error();
    if (error == nullptr) fail(ErrorKind::Invalid, "{}", failures.front());
    return error->what();
  }
  std::vector<engine::Rowset::Row> answer(std::string_view step) {
    play(step);
    return player_.outcome().response.rowset().rows;
  }

 private:
  runner::Player player_;
};

/// Returns the number of rounds in which both succeeded.
int play_history(unsigned seed) {
  std::mt19937 dice(seed);
  const auto pick = [&](const auto& items) { return items[dice() % std::size(items)]; };
  const bool is_tabular = seed % 4 == 3;
  constexpr std::string_view kSources[] = {"parquet", "postgresql", "csv", "duckdb", "odbc"};
  const std::string set_up = ck::format(
      "source {}\n{}{}", kSources[seed % 5], kRows,
      is_tabular ? std::string(kTables) : vformat(kCube, fmt::make_format_args(kErrorConfigurations[seed % 4])));
  Server refreshed(dice() % 2 == 0 ? "restart" : "tiny-segments");
  Server rebuilt("no-aggregations");
  refreshed.play(set_up);
  rebuilt.play(set_up);

  int agreed = 0;
  std::string log;
  for (int round = 0, number = 1000; round < kRounds; ++round) {
    for (auto count = dice() % 4; count > 0; --count) {
      const unsigned random = dice() % 100'000;
      ++number;
      const std::string change =
          "sql " + vformat(dice() % 5 == 0 ? kRepair : pick(kChanges), fmt::make_format_args(number, random));
      refreshed.play(change);
      rebuilt.play(change);
      const std::string_view command = dice() % 4 > 0 ? "" : is_tabular ? pick(kTableCommands) : pick(kCubeCommands);
      if (!command.empty()) refreshed.attempt(command);
      log += ck::format("{}\n{}\n", change, command);
    }
    log += "own refreshChanges\n";
    SCOPED_TRACE(ck::format("seed {}:\n{}", seed, log));
    const std::string failure = refreshed.attempt(R"(own refreshChanges "allowDataLoss": true)");
    const std::string expected = rebuilt.attempt(is_tabular ? "refresh full" : "process full");
    EXPECT_EQ(failure.empty(), expected.empty()) << failure << expected;
    if (!failure.empty() || !expected.empty()) {
      refreshed.play(ck::format("sql {}", kRepair));
      rebuilt.play(ck::format("sql {}", kRepair));
      continue;
    }
    for (const std::string_view query : is_tabular ? std::span<const std::string_view>(kDax) : kMdx)
      EXPECT_TRUE(refreshed.answer(query) == rebuilt.answer(query)) << query;
    for (const engine::Rowset::Row& step : refreshed.answer("own refreshChanges"))
      EXPECT_EQ(to_text(step[0]), "Keep") << to_text(step[1]) << ": " << to_text(step[2]);
    if (testing::Test::HasFailure()) break;
    ++agreed;
  }
  return agreed;
}

TEST(RandomRefreshes, EqualAFullRebuildAndLeaveNothingForTheNext) {
  const unsigned first = from_environment("CUBEKILN_SEED", 0);
  const unsigned count = from_environment("CUBEKILN_SEEDS", 8);
  int agreed = 0;
  for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed) agreed += play_history(seed);
  EXPECT_GT(agreed, count * kRounds / 2);
}

}  // namespace
}  // namespace ck::test
