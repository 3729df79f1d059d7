// A dimension that has been updated many times is the one that a full load gives.

#include <random>

#include "data/dimension.h"
#include "process/run.h"
#include "store/store.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

using star::AttributeId;
using Type = process::Command::Type;

constexpr star::DimensionId kItems{0};
constexpr AttributeId kItem{0};
constexpr AttributeId kShelf{1};

struct Row {
  std::string name;
  unsigned shelf = 0;
};

std::shared_ptr<const model::Database> items(bool by_name) {
  auto database = std::make_shared<model::Database>();
  database->schema.sources = {{"files"}};
  database->schema.tables.push_back(
      {"item", {}, {.name = "item", .columns = {{"code"}, {"name"}, {"shelf", DataType::Integer}}}});
  const star::Attribute item{.id = "Item",
                             .keys = {{{}, "code"}},
                             .name_column = star::Item{{}, "name"},
                             .order = by_name ? star::Attribute::Order::Name : star::Attribute::Order::Key,
                             .relationships = {{kShelf}}};
  database->schema.dimensions.push_back(
      {"Item", "Item", {item, {.id = "Shelf", .keys = {{{}, "shelf", DataType::Integer}}}}});
  return database;
}

std::vector<std::string> listing(const data::Dimension& dimension) {
  std::vector<std::string> lines;
  for (star::Member member = 0; member < dimension.unknown(kItem); ++member) {
    EXPECT_EQ(dimension.find(kItem, dimension.key(kItem, member)), member);
    lines.push_back(ck::format("{} {} {}", dimension.key(kItem, member)[0].text(), dimension.name(kItem, member),
                               dimension.name(kShelf, dimension.map(kItem, kShelf)[member])));
  }
  return lines;
}

class RandomUpdates : public testing::TestWithParam<unsigned> {
 protected:
  std::shared_ptr<const data::Snapshot> process(Type type, store::Transaction& transaction) {
    std::string text = "code,name,shelf\n";
    for (const auto& [code, row] : rows_) text += ck::format("k{},{},{}\n", code, row.name, row.shelf);
    folder_.write("files/item.csv", text);
    const process::Command command{type, process::Command::Object::Dimension, {kItems}};
    const process::Environment environment{{}, {{folder_.path()}, folder_.path()}, {{"", folder_.path("files")}}};
    return process::run(process::make_plan(*snapshot_, {&command, 1}, {}), snapshot_, environment, transaction, {})
        .snapshot;
  }

  void commit(Type type) {
    const auto transaction = store_.begin();
    snapshot_ = process(type, *transaction);
    store_.commit(*transaction);
  }

  void change(unsigned count, unsigned codes, bool only_add) {
    for (; count > 0; --count) {
      const unsigned code = random_() % codes;
      const Row row{ck::format("{}{}", random_() % 2 == 0 ? "n" : "N", random_() % codes), unsigned(random_() % 40)};
      const auto [place, is_new] = rows_.try_emplace(code, row);
      const unsigned what = only_add ? 0 : random_() % 3;
      if (is_new) continue;
      if (what == 0) place->second.name = row.name;
      if (what == 1) place->second.shelf = row.shelf;
      if (what == 2) rows_.erase(place);
    }
  }

  std::mt19937 random_{GetParam()};
  std::map<unsigned, Row> rows_;
  const Scratch folder_;
  store::Store store_{store::local_file_system(), folder_.path("db")};
  std::shared_ptr<const data::Snapshot> snapshot_ =
      std::make_shared<const data::Snapshot>(items(GetParam() % 2 == 0), store_.current());
};

TEST_P(RandomUpdates, KeepIdsAndEqualAFullLoad) {
  const unsigned codes = GetParam() == 0 ? 24'000 : 600;
  change(2 * codes, codes, true);
  commit(Type::Full);
  for (int round = 0; round < (GetParam() == 0 ? 4 : 25); ++round) {
    const bool only_add = round % 4 == 3;
    change(round % 7 == 6 ? codes / 2 : random_() % (codes / 15), codes, only_add);
    const auto before = snapshot_->dimension(kItems);
    commit(only_add ? Type::Add : Type::Update);
    const data::Dimension& updated = *snapshot_->dimension(kItems);
    const auto full = process(Type::Full, *store_.begin())->dimension(kItems);
    ASSERT_EQ(listing(updated), listing(*full)) << "round " << round;
    EXPECT_LT(updated.report().bytes, 2 * full->report().bytes);

    const auto survivors = updated.find_all(kItem, before->key_columns(kItem));
    const auto members = updated.map_ids(kItem, kItem);
    for (star::Member member = 0; member < survivors.size(); ++member) {
      ASSERT_EQ(members[before->ids(kItem)[member]], survivors[member]);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomUpdates, testing::Range(0U, 3U));

}  // namespace
}  // namespace ck::test
