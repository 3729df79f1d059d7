// Processing with more than one data source, which scripts cannot set up.

#include "data/dimension.h"
#include "process/run.h"
#include "store/store.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

/// Items in the source `shop`, each named from the table of labels in the source `texts`.
std::shared_ptr<const model::Database> items_with_labels() {
  const star::TableId item(0);
  const star::TableId label(1);
  const source::DeclaredColumn id{"id", DataType::Integer};
  auto database = std::make_shared<model::Database>();
  star::Schema& schema = database->schema;
  schema.sources = {{"shop"}, {"texts"}};
  schema.tables.push_back({"item", star::SourceId(0), {.name = "item", .columns = {id}}});
  schema.tables.push_back({"label", star::SourceId(1), {.name = "label", .columns = {id, {"name"}}}});
  schema.relations.push_back({item, {"id"}, label, {"id"}});
  schema.dimensions.push_back({.id = "Item", .name = "Item", .key = star::AttributeId(0)});
  schema.dimensions[0].attributes.push_back(
      {"Item", "Item", {{item, "id", DataType::Integer}}, star::Item{label, "name"}});
  return database;
}

TEST(Sources, AJoinNeverReadsATableFromTheWrongSource) {
  const Scratch folder;
  folder.write("shop/item.csv", "id\n1\n");
  folder.write("shop/label.csv", "id,name\n1,Shop's\n");
  folder.write("texts/label.csv", "id,name\n1,Texts'\n");
  store::Store store(store::local_file_system(), folder.path("db"));
  const auto empty = std::make_shared<const data::Snapshot>(items_with_labels(), store.current());
  const process::Command command{.object = process::Command::Object::Dimension, .dimensions = {star::DimensionId(0)}};
  const auto process_with = [&](const std::string& texts) {
    const process::Environment environment{
        {}, {{folder.path()}, folder.path()}, {{"shop", folder.path("shop")}, {"texts", folder.path(texts)}}};
    const auto transaction = store.begin();
    process::run(process::make_plan(*empty, {&command, 1}, {}), empty, environment, *transaction, {});
    const data::Snapshot processed(empty->model(), transaction->preview());
    return processed.dimension(star::DimensionId(0))->name(star::AttributeId(0), 0);
  };
  EXPECT_THAT(error_of([&] { process_with("texts"); }), testing::HasSubstr("'item' and 'label' are in different data"));
  EXPECT_EQ(process_with("shop"), "Shop's");
}

}  // namespace
}  // namespace ck::test
