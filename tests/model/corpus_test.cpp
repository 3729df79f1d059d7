#include "base/text.h"
#include "model/cube/load.h"
#include "model/cube/lower.h"
#include "model/originals.h"
#include "model/tabular/from_assl.h"

namespace ck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Corpus : public testing::Test {
 protected:
  void SetUp() override {
    if (corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is absent.";
  }
  static std::string path(const std::string& model) { return corpus_path("corpus") + "/" + model; }
  static model::Database lowered(const std::string& model) { return assl::lower(assl::load(path(model))); }
};

template <typename Item>
const Item& named(const std::vector<Item>& items, std::string_view name) {
  return items.at(std::ranges::find_if(items,
                                       [&](const Item& item) {
                                         if constexpr (requires { item.label; }) {
                                           return item.label.name == name;
                                         } else {
                                           return item.name == name;
                                         }
                                       }) -
                  items.begin());
}

/// The guarantees of model/star.h.
void expect_resolved(const star::Schema& schema) {
  for (const star::Dimension& dimension : schema.dimensions) {
    for (std::size_t index = 0; index < dimension.attributes.size(); ++index) {
      const star::AttributeId id(index);
      const star::Attribute& attribute = dimension.attributes[id];
      EXPECT_EQ(dimension.path(dimension.key, id).empty(), dimension.is_parent(id)) << attribute.name;
      EXPECT_FALSE(attribute.keys.empty());
      for (const star::Item& key : attribute.keys) EXPECT_LT(key.table, schema.tables.size());
      if (attribute.order >= star::Attribute::Order::RelatedKey) {
        EXPECT_THAT(dimension.attributes[dimension.is_parent(id) ? dimension.key : id].relationships,
                    Contains(testing::Field(&star::Attribute::Relationship::to, attribute.order_by)));
      }
    }
  }
  for (std::size_t index = 0; index < schema.facts.size(); ++index) {
    const star::Fact& fact = schema.facts[index];
    for (const star::Link& link : fact.links) {
      if (link.kind == star::Link::Kind::Bridge) continue;
      EXPECT_EQ(link.keys.size(), schema.dimension_of(link.role).attributes.at(link.granularity).keys.size());
      if (link.kind == star::Link::Kind::Reference) {
        EXPECT_LT(fact.link(link.via.role), &link);
        EXPECT_TRUE(schema.reaches(star::FactId(index), link.via));
      }
    }
    for (const star::Partition& partition : fact.partitions) {
      EXPECT_LT(partition.source, schema.sources.size());
      EXPECT_LT(partition.design.value_or(0), fact.designs.size() + (partition.design ? 0 : 1));
    }
  }
}

Contents tables_of(const star::Schema& schema) {
  Contents lines;
  for (const auto& [id, source, table, key] : schema.tables) {
    lines.insert(join(std::vector{id, table.schema, table.name, table.query, join(key, ",")}, "|"));
    for (const auto& [name, type, expression, stored_name] : table.columns) {
      lines.insert(join(std::vector{id, name, std::string(to_string(type)), expression, stored_name}, "|"));
    }
  }
  for (const auto& [child, from, parent, to] : schema.relations) {
    lines.insert(
        join(std::vector{schema.tables[child].id, join(from, ","), schema.tables[parent].id, join(to, ",")}, "|"));
  }
  return lines;
}

TEST_F(Corpus, EveryModelReadsBackWithoutLossAndLowers) {
  for (const std::string& model : kCorpusModels) {
    SCOPED_TRACE(model);
    const xml::Element definition = assl::load(path(model));
    const Contents original = original_contents(path(model));
    EXPECT_GT(original.size(), 500);
    EXPECT_THAT(differences(original, contents_of(xml::to_string(definition, true))), IsEmpty());
    if (tmsl::is_tabular(definition)) continue;
    EXPECT_EQ(error_of([&] { expect_resolved(assl::lower(definition).schema); }), "");
  }
}

TEST_F(Corpus, TheListOfModelsIsComplete) {
  for (const auto& file : std::filesystem::recursive_directory_iterator(corpus_path("corpus"))) {
    const std::filesystem::path relative = file.path().lexically_relative(corpus_path("corpus"));
    if (relative.extension() == ".dwproj") {
      EXPECT_THAT(kCorpusModels, Contains(relative.parent_path().string()));
    } else if (relative.extension() == ".asdatabase" ||
               (relative.extension() == ".xmla" && read_file(file.path()).contains("<Dimensions>"))) {
      EXPECT_THAT(kCorpusModels, Contains(relative.string()));
    }
  }
}

TEST_F(Corpus, AProjectEqualsWhatVisualStudioBuiltFromIt) {
  for (const std::string& model : kCorpusModels) {
    if (!model.ends_with(".asdatabase")) continue;
    SCOPED_TRACE(model);
    const xml::Element project = assl::load(std::filesystem::path(path(model)).parent_path());
    // A build rewrites diagrams and states, and respells the views' XML schemas, which are compared once lowered.
    EXPECT_THAT(differences(original_contents(path(model)), contents_of(xml::to_string(project)),
                            {"/Annotations/", "ProcessingState =", "/Schema/"}),
                IsEmpty());
    EXPECT_THAT(differences(tables_of(lowered(model).schema), tables_of(assl::lower(project).schema)), IsEmpty());
  }
}

TEST_F(Corpus, TheTutorialLowersToItsStarSchema) {
  const model::Database database = lowered("adventureworks-tutorial");
  const star::Schema& schema = database.schema;
  EXPECT_THAT(database.notices, IsEmpty());
  EXPECT_EQ(schema.dimensions.size(), 10);
  EXPECT_EQ(schema.sources.at(0).dialect, sql::Dialect::TransactSql);
  std::size_t calculations = 0;
  for (const star::Table& table : schema.tables) {
    for (const auto& column : table.definition.columns) calculations += column.expression.empty() ? 0 : 1;
  }
  EXPECT_EQ(calculations, 44);
  EXPECT_TRUE(named(schema.dimensions, "Employee").parent_child);

  const model::Cube& cube = database.cubes.at(0);
  const star::Link* reasons = named(schema.facts, "Internet Sales").link(named(cube.dimensions, "Sales Reason").role);
  EXPECT_EQ(schema.facts[reasons->bridge].name, "Internet Sales Reason");
  const star::Link* geography = &named(schema.facts, "Reseller Sales").links.back();
  EXPECT_EQ(geography->kind, star::Link::Kind::Reference);
  EXPECT_EQ(schema.roles[geography->via.role].id, "Reseller");
  EXPECT_EQ(geography->keys.at(0).column, "GeographyKey");
}

TEST_F(Corpus, NamesWithSpacesAreDecoded) {
  const star::Schema schema = lowered("wwi-multidimensional").schema;
  const star::Dimension& items = named(schema.dimensions, "Stock Item");
  const star::Item& key = items.attributes[items.key].keys.at(0);
  EXPECT_EQ(key.column, "Stock Item Key");
  EXPECT_EQ(schema.tables[key.table].definition.schema, "Dimension");
  EXPECT_EQ(schema.tables[key.table].definition.name, "Stock Item");
  EXPECT_THAT(schema.tables[key.table].primary_key, ElementsAre("Stock Item Key"));
}

TEST_F(Corpus, AdventureWorksNamesWhatIsNotImplemented) {
  const model::Database database = lowered("adventureworks-multidimensional");
  EXPECT_THAT(database.notices, Not(Contains(HasSubstr("Linked"))));
  EXPECT_THAT(database.notices, Not(Contains(HasSubstr("Mining"))));
  const model::Cube& cube = named(database.cubes, "Adventure Works");
  for (const model::Measure& measure : cube.measures) EXPECT_EQ(measure.unsupported, "");
  EXPECT_EQ(named(database.schema.dimensions, "Internet Sales Order Details").unsupported, "");
  EXPECT_TRUE(named(database.schema.dimensions, "Internet Sales Order Details").is_live);
  EXPECT_EQ(named(database.schema.dimensions, "Customer").unsupported, "");
}

}  // namespace
}  // namespace ck::test
