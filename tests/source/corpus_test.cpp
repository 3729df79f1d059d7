// The SQL of real models: all of it is read, and what is written for AdventureWorks runs.

#include <set>

#include "base/files.h"
#include "base/xml.h"
#include "source/postgres_fixture.h"
#include "sql/transact/reader.h"

namespace ck::source {
namespace {

std::string attribute(const xml::Element& element, std::string_view name) {
  const std::string* value = element.attribute(name);
  return value != nullptr ? *value : "";
}

/// Finds the tables of data source views, with their named calculations, and the queries of partitions.
void collect(const xml::Element& element, std::vector<Table>& tables) {
  if (element.name == "QueryDefinition") tables.push_back({"", "partition", element.text});
  if (element.attribute("DbTableName") != nullptr) {
    tables.push_back(
        {attribute(element, "DbSchemaName"), attribute(element, "DbTableName"), attribute(element, "QueryDefinition")});
  }
  if (element.attribute("DbColumnName") != nullptr && !tables.empty()) {
    tables.back().columns.push_back(
        {.name = attribute(element, "DbColumnName"), .expression = attribute(element, "ComputedColumnExpression")});
  }
  for (const xml::Element& child : element.children) collect(child, tables);
}

std::vector<Table> tables_in(const std::string& folder) {
  std::vector<Table> tables;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    const std::set<std::string> extensions = {".dsv", ".cube", ".partitions", ".asdatabase", ".xmla"};
    if (extensions.contains(entry.path().extension())) collect(xml::parse(read_file(entry.path())), tables);
  }
  std::erase_if(tables, [](const Table& table) { return table.query.contains("DIMENSION_CONTENT"); });  // DMX
  return tables;
}

TEST(CorpusSql, IsRead) {
  if (test::corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is absent.";
  int texts = 0;
  for (const char* model : {"expert-cube", "wwi-multidimensional", "handson-multidimensional", "xmla-create-cube"}) {
    for (const Table& table : tables_in(test::corpus_path(std::string("corpus/") + model))) {
      if (!table.query.empty()) texts += sql::transact::read_query(table.query).height > 0 ? 1 : 0;
      for (const DeclaredColumn& column : table.columns) {
        if (!column.expression.empty()) texts += sql::transact::read_expression(column.expression).height > 0 ? 1 : 0;
      }
    }
  }
  EXPECT_GT(texts, 10);
}

/// Sorted, since neither engine promises an order.
std::vector<std::string> sorted_rows(Source& source, const Query& query) {
  std::vector<std::string> rows = row_texts(source, query);
  if (!query.select.empty()) std::ranges::sort(rows);
  return rows;
}

TEST(CorpusSql, GivesTheSameRowsOfAdventureWorksOnBothEngines) {
  const std::string data = test::corpus_path("data/adventureworks");
  if (data.empty() || test::corpus_path("corpus").empty()) GTEST_SKIP() << "The corpus is absent.";
  auto database = new_database();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data)) {
    if (entry.path().extension() == ".parquet") copy_to_postgres(entry.path(), database, entry.path().stem());
  }
  database.run("ANALYZE");
  const auto files = connect({data}, {{data}});
  const auto server = connect({database.url()}, {});
  for (const char* model : {"adventureworks-multidimensional", "adventureworks-tutorial", "reseller-inventory-cubes"}) {
    std::size_t count = 0;
    for (const Table& table : tables_in(test::corpus_path(std::string("corpus/") + model))) {
      Query query = query_of(table, {});
      for (const DeclaredColumn& column : table.columns) {
        if (!column.expression.empty() || !table.query.empty()) query.select.push_back({0, column.name});
      }
      const std::vector<std::string> expected = sorted_rows(*files, query);
      const std::vector<std::string> rows = sorted_rows(*server, query);
      ASSERT_EQ(rows.size(), expected.size()) << table.name;
      if (const auto [left, right] = std::ranges::mismatch(rows, expected); left != rows.end()) {
        EXPECT_EQ(*left, *right) << table.name;
      }
      count += rows.size();
    }
    EXPECT_GT(count, 60'000) << model;
  }
}

}  // namespace
}  // namespace ck::source
