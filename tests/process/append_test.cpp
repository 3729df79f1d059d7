// Many appends, and transactions that load one fact table at the same time.

#include <algorithm>

#include "data/keys.h"
#include "data/partition.h"
#include "process/run.h"
#include "scan/scanner.h"
#include "store/store.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

using Function = star::Measure::Function;
using Type = process::Command::Type;
using testing::HasSubstr;

constexpr star::FactId kSales{0};
constexpr star::Field kShop{star::RoleId(0), star::AttributeId(0)};

/// Sales by shop in two partitions, with a sum that keeps nulls and a distinct count of receipts.
std::shared_ptr<const model::Database> shops() {
  auto database = std::make_shared<model::Database>();
  star::Schema& schema = database->schema;
  schema.sources = {{"files"}};
  schema.tables.push_back({"shop", {}, {.name = "shop", .columns = {{"id", DataType::Integer}}}});
  const std::vector<source::DeclaredColumn> columns{
      {"shop", DataType::Integer}, {"receipt"}, {"amount", DataType::Decimal}};
  schema.tables.push_back({"sale", {}, {.name = "sale", .columns = columns}});
  schema.dimensions.push_back({"Shop", "Shop", {{"Shop", "Shop", {{star::TableId(0), "id", DataType::Integer}}}}});
  schema.roles.push_back({"Shop", "Shop"});
  star::Fact& fact = schema.facts.emplace_back("Cube", "Sales", "Sales", star::TableId(1));
  fact.links.push_back({.keys = {{fact.table, "shop", DataType::Integer}}});
  const star::Item amount{fact.table, "amount", DataType::Double, star::NullProcessing::Preserve};
  fact.measures.push_back({"Amount", "Amount", Function::Sum, amount, DataType::Double});
  fact.measures.push_back({"Receipts", "Receipts", Function::DistinctCount, star::Item{fact.table, "receipt"}});
  fact.designs = {{"design", {{"by shop", "by shop", {kShop}}}}};
  for (const char* name : {"a", "b"}) {
    fact.partitions.push_back({.id = name, .name = name, .rows = {.name = "sale"}, .design = 0});
  }
  return database;
}

class Appends : public testing::Test {
 protected:
  Appends() {
    folder_.write("files/shop.csv", "id\n1\n2\n3\n");
    commit(*load(Type::Full, 0, "1,first,1\n"));
    commit(*load(Type::Full, 1, "2,first,1\n"));
  }

  std::unique_ptr<store::Transaction> load(Type type, std::size_t partition, const std::string& rows) {
    folder_.write("files/sale.csv", "shop,receipt,amount\n" + rows);
    return run({.type = type, .partitions = {{kSales, partition}}});
  }

  std::unique_ptr<store::Transaction> run(const process::Command& command) {
    auto transaction = store_.begin();
    outcome_ = process::run(process::make_plan(*snapshot_, {&command, 1}, environment_.settings), snapshot_,
                            environment_, *transaction, {});
    return transaction;
  }

  void commit(store::Transaction& transaction) {
    data::rebase(transaction, store_.current());
    snapshot_ = std::make_shared<const data::Snapshot>(snapshot_->model(), store_.commit(transaction), snapshot_.get());
  }

  /// As a restarted server would answer.
  std::string total(std::size_t measure, bool use_aggregations = true) const {
    const auto fresh = std::make_shared<const data::Snapshot>(snapshot_->model(), store_.current());
    const scan::Scanner scanner(fresh, {.use_aggregations = use_aggregations});
    return to_text(scanner.run({.fact = kSales, .measures = {star::MeasureId(measure)}}, {})->totals[0].value(0));
  }

  const Scratch folder_;
  const process::Environment environment_{
      {.segment_rows = 64, .index_threshold = 0}, {{folder_.path()}, folder_.path()}, {{"", folder_.path("files")}}};
  store::Store store_{store::local_file_system(), folder_.path("db")};
  std::shared_ptr<const data::Snapshot> snapshot_ = std::make_shared<const data::Snapshot>(shops(), store_.current());
  process::Outcome outcome_;  ///< Held past the commit, as the engine holds it.
};

TEST_F(Appends, AreCompactedAndStillRecognised) {
  const auto rows = [](int day) { return ck::format("{0},r{1},{1}.5\n{0},r{1},\n3,s{1},0.25\n", 1 + day % 2, day); };
  for (int day = 0; day < 60; ++day) commit(*load(Type::Add, 0, rows(day)));
  EXPECT_EQ(total(0), "1817");
  EXPECT_EQ(total(0, false), "1817");
  EXPECT_EQ(total(1), "121");

  const data::Partition& partition = *snapshot_->partitions(kSales)[0];
  std::size_t pieces = 0;
  for (const data::Load& one : partition.loads) pieces += one.pieces.size();
  EXPECT_EQ(partition.loads.size(), 61);
  EXPECT_LE(pieces, 12);
  EXPECT_LT(partition.aggregations.at(0).parts.size(), 8);

  // In another order, and with other decimal places.
  EXPECT_THAT(error_of([&] { load(Type::Add, 0, "3,s4,0.250\n1,r4,\n1,r4,4.5\n"); }), HasSubstr("by load 6 of"));
  // Values that are swapped between rows, or a zero for a null, make other rows.
  commit(*load(Type::Add, 0, "1,r4,0.25\n1,r4,\n3,s4,4.5\n"));
  commit(*load(Type::Add, 0, "1,r4,4.5\n1,r4,0\n3,s4,0.25\n"));
  EXPECT_EQ(total(0), "1826.5");
}

// A staging table that is read in batches of one size makes every earlier load a suspect.
TEST_F(Appends, HashEachLoadOnce) {
  for (int batch = 0; batch < 3; ++batch) {
    std::string rows;
    for (int row = 0; row < 100; ++row) rows += ck::format("1,r{},{}\n", row, batch);
    commit(*load(Type::Add, 0, rows));
  }
  const auto& loads = snapshot_->partitions(kSales)[0]->loads;
  EXPECT_EQ(std::ranges::count_if(loads, [](const data::Load& one) { return one.hash.has_value(); }), 3);
}

TEST_F(Appends, LeaveNoKeysBehindAFullRebuild) {
  for (int night = 0; night < 3; ++night) {
    folder_.write("files/sale.csv", ck::format("shop,receipt,amount\n1,r{},1\n", night));
    commit(*run({.type = Type::Full, .dimensions = {star::DimensionId(0)}, .partitions = {{kSales, 0}, {kSales, 1}}}));
    EXPECT_EQ(snapshot_->keys(kSales)->code_count(1), 1);
  }
}

TEST_F(Appends, RunTogetherAndAgreeOnNewKeys) {
  for (const bool in_order : {true, false}) {
    const std::string tag = in_order ? "x" : "y";
    auto first = load(Type::Add, 0, ck::format("1,{0}1,10\n1,{0}2,10\n", tag));
    load(Type::Add, 1, ck::format("1,{0}dropped,1000\n", tag));
    auto second = load(Type::Add, 1, ck::format("2,{0}3,100\n2,{0}1,100\n", tag));
    commit(in_order ? *first : *second);
    commit(in_order ? *second : *first);
  }
  EXPECT_EQ(total(0), "442");
  EXPECT_EQ(total(1), "7");
}

}  // namespace
}  // namespace ck::test
