// Key dictionaries over many loads.

#include "data/entries.h"
#include "process/run.h"
#include "scan/scanner.h"
#include "store/store.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

constexpr std::size_t kDays = 70;
constexpr star::FactId kVisits{0};

/// A partition for each day, and a distinct count of visitors.
std::shared_ptr<const model::Database> visits() {
  auto database = std::make_shared<model::Database>();
  star::Schema& schema = database->schema;
  schema.sources = {{"logs"}};
  schema.tables.push_back({"visits", star::SourceId(0), {.name = "day0", .columns = {{"visitor"}}}});
  star::Fact& fact = schema.facts.emplace_back("Site", "Visits", "Visits", star::TableId(0));
  fact.measures.push_back(
      {"Visitors", "Visitors", star::Measure::Function::DistinctCount, star::Item{fact.table, "visitor"}});
  for (std::size_t day = 0; day < kDays; ++day) {
    const std::string name = format("day{}", day);
    fact.partitions.push_back({name, name, star::SourceId(0), {.name = name}});
  }
  return database;
}

TEST(Keys, CodesOutlastTheMergingOfTheirChunks) {
  const Scratch folder;
  const auto model = visits();
  const process::Environment environment{{}, {{folder.path()}, folder.path()}, {{"", folder.path("logs")}}};
  store::Store store(store::local_file_system(), folder.path("db"));
  auto snapshot = std::make_shared<const data::Snapshot>(model, store.current());
  for (std::size_t day = 0; day < kDays; ++day) {
    // One visitor is new, and one came half as long after the start.
    folder.write(format("logs/day{}.csv", day), format("visitor\nv{}\nV{}\n", day, day / 2));
    const process::Command command{.partitions = {{kVisits, day}}};
    const auto transaction = store.begin();
    process::run(process::make_plan(*snapshot, {&command, 1}, {}), snapshot, environment, *transaction, {});
    snapshot = std::make_shared<const data::Snapshot>(model, store.commit(*transaction));
    const auto result = scan::Scanner(snapshot, {}).run({.fact = kVisits, .measures = {star::MeasureId(0)}}, {});
    ASSERT_EQ(to_text(result->totals[0].value(0)), std::to_string(day + 1));
  }
  EXPECT_LE(store.current()->find(data::keys_entry(model->schema.facts[kVisits], 0))->files.size(), 32);
}

}  // namespace
}  // namespace ck::test
