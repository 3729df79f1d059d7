#include "model/cube/out_of_line.h"

#include "model/cube/lower.h"
#include "model/shop.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kItem = "<DimensionID>Item</DimensionID>";
constexpr std::string_view kSales = "<CubeID>Retail</CubeID><MeasureGroupID>Sales</MeasureGroupID>";

std::string bound(std::string_view object, std::string_view rest) {
  return ck::format("<Bindings><Binding><DatabaseID>Shop</DatabaseID>{}{}</Binding></Bindings>", object, rest);
}

std::string partition(std::string_view id, std::string_view type, std::string_view source) {
  return bound(kSales,
               ck::format(R"(<PartitionID>{}</PartitionID><Source xsi:type="{}">{}</Source>)", id, type, source));
}

std::string view(std::string_view tables, std::string_view id = "View") {
  return ck::format(R"(<DataSourceView><ID>{}</ID><Schema>
    <xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:msprop="urn:schemas-microsoft-com:xml-msprop">
    <xs:element name="View"><xs:complexType><xs:choice>{}</xs:choice></xs:complexType></xs:element>
    </xs:schema></Schema></DataSourceView>)",
                    id, tables);
}

std::string data_source(std::string_view connection, std::string_view more = "") {
  return ck::format("<DataSource><ID>dw</ID><ConnectionString>{}</ConnectionString>{}</DataSource>", connection, more);
}

class OutOfLine : public testing::Test {
 protected:
  OutOfLine() {
    std::string text = shop();
    const auto put = [&](std::string_view where, const std::string& what) {
      text.replace(text.find(where), where.size(), what);
    };
    put("=localhost", "=localhost;Password=s3");
    put("<!--source-->", R"(<ImpersonationInfo><ImpersonationMode>ImpersonateAccount</ImpersonationMode>
      <Account>etl</Account><Password>s4</Password></ImpersonationInfo>)");
    put("<!--key-->", "<NameColumn>" + binding("item", "long name") + "</NameColumn>");
    put("<!--measures-->", "<Measure><ID>Top</ID><AggregateFunction>Max</AggregateFunction><Source>" +
                               binding("sale", "amount") + "</Source></Measure>");
    put("<!--partitions-->", R"(<Partition><ID>Old</ID>
      <Source xsi:type="QueryBinding"><QueryDefinition>SELECT 0</QueryDefinition></Source></Partition>)");
    database_ = xml::parse(text);
    model_ = assl::lower(database_);
  }

  std::shared_ptr<const star::Overrides> overrides(const std::string& children) const {
    const xml::Element command = xml::parse(ck::format("<Process {}>{}</Process>", kNamespaces, children));
    assl::OutOfLine given;
    assl::read_out_of_line(command, given);
    return assl::lower_overrides(given, database_, model_);
  }

  xml::Element database_;
  model::Database model_;
};

TEST_F(OutOfLine, BindingsOfPartitionsLeaveTheSchemaAlone) {
  const auto bindings = overrides(partition("ALL", "DsvTableBinding", "<TableID>maker</TableID>") +
                                  partition("old", "TableBinding", "<DbTableName>late</DbTableName>"));
  EXPECT_EQ(bindings->schema, nullptr);
  ASSERT_EQ(bindings->partitions.size(), 2);
  EXPECT_EQ(bindings->partitions.at({star::FactId(0), 0}).rows.query, "SELECT 1 AS id");
  EXPECT_EQ(bindings->partitions.at({star::FactId(0), 1}).rows, (source::Table{.name = "late"}));
}

TEST_F(OutOfLine, TwoBindingsOfOnePartitionAreRefused) {
  const std::string both = partition("old", "QueryBinding", "<QueryDefinition>SELECT 1</QueryDefinition>") +
                           partition("Old", "TableBinding", "<DbTableName>late</DbTableName>");
  EXPECT_THAT([&] { overrides(both); }, testing::ThrowsMessage<Error>(HasSubstr("both for partition 'Old'")));
}

TEST_F(OutOfLine, WhatChangesNothingOverridesNothing) {
  EXPECT_EQ(overrides("<Bindings/><DataSource/><DataSourceView/>"), nullptr);
  EXPECT_EQ(overrides("<Bindings><Binding><DatabaseID>Other</DatabaseID><CubeID>X</CubeID></Binding></Bindings>"),
            nullptr);
  for (const std::string password : {"", ";Password=********", ";Password=s3"}) {
    EXPECT_EQ(overrides(data_source("Provider=MSOLEDBSQL.1;Data Source=localhost" + password)), nullptr);
  }
}

TEST_F(OutOfLine, OnlyAnotherConnectionEscapesRedirection) {
  const auto slower = overrides(data_source("Provider=MSOLEDBSQL.1;Data Source=localhost", "<Timeout>PT9S</Timeout>"));
  EXPECT_THAT(slower->given_sources, IsEmpty());
  EXPECT_THAT(slower->schema->sources[0].connection_string, HasSubstr("s3"));
  EXPECT_EQ(slower->schema->sources[0].properties,
            (source::Properties{.account = "etl", .password = "s4", .query_seconds = 9}));

  const auto moved = overrides(data_source("postgresql://localhost/dw"));
  EXPECT_THAT(moved->given_sources, ElementsAre(star::SourceId(0)));
  EXPECT_EQ(moved->schema->sources[0].connection_string, "postgresql://localhost/dw");
  EXPECT_EQ(moved->schema->sources[0].dialect, sql::Dialect::TransactSql);
  EXPECT_EQ(moved->schema->sources[0].properties.password, "");
}

TEST_F(OutOfLine, AViewNeedsOnlyWhatItOverrides) {
  const star::Schema schema = *overrides(view(R"(
    <xs:element name="item" msprop:QueryDefinition="SELECT 2"/>
    <xs:element name="sale" msprop:DbTableName="today"><xs:complexType><xs:sequence>
      <xs:element name="AMOUNT" type="xs:string" msprop:ComputedColumnExpression="0"/></xs:sequence></xs:complexType>
    </xs:element>)"))
                                   ->schema;
  EXPECT_EQ(schema.tables[0].definition.query, "SELECT 2");
  EXPECT_EQ(schema.tables[0].definition.columns, model_.schema.tables[0].definition.columns);
  EXPECT_EQ(schema.tables[1].definition, model_.schema.tables[1].definition);
  EXPECT_EQ(schema.tables[2].definition.columns.at(1), (source::DeclaredColumn{"amount", DataType::Decimal, "0"}));
  EXPECT_EQ(schema.relations.size(), 2);
  EXPECT_EQ(schema.dimensions, model_.schema.dimensions);
  EXPECT_EQ(schema.facts[0].partitions[0].rows.name, "today");
  EXPECT_EQ(schema.facts[0].partitions[1].rows.query, "SELECT 0");

  const auto added = overrides(view(R"(<xs:element name="extra" msprop:QueryDefinition="SELECT 3"/>)") +
                               partition("All", "DsvTableBinding", "<TableID>extra</TableID>"));
  EXPECT_EQ(added->partitions.begin()->second.rows.query, "SELECT 3");
}

TEST_F(OutOfLine, ColumnsKeepTheirStoredTypes) {
  const star::Schema schema =
      *overrides(bound(kItem, "<AttributeID>item</AttributeID>" + key_columns("item", "shade") + "<NameColumn>" +
                                  binding("maker", "id") + "</NameColumn>") +
                 bound(kSales, "<CubeDimensionID>Item</CubeDimensionID>" + key_columns("sale", "note")) +
                 bound(kSales, "<MeasureID>Amount</MeasureID>" + binding("sale", "item")) +
                 bound(kSales, "<MeasureID>Top</MeasureID>" + binding("sale", "item")))
           ->schema;
  const auto is = [](const std::string& column, DataType type) {
    return testing::AllOf(testing::Field(&star::Item::column, column), testing::Field(&star::Item::type, type));
  };
  EXPECT_THAT(schema.dimensions[0].attributes[0].keys[0], is("shade", DataType::Integer));
  EXPECT_THAT(*schema.dimensions[0].attributes[0].name_column, is("id", DataType::Text));
  EXPECT_THAT(schema.facts[0].links[0].keys[0], is("note", DataType::Integer));
  EXPECT_THAT(*schema.facts[0].measures[1].column, is("item", DataType::Decimal));
}

TEST_F(OutOfLine, ErrorsNameWhatIsWrong) {
  const std::string query = R"(<Source xsi:type="QueryBinding"><QueryDefinition>x</QueryDefinition></Source>)";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {partition("New", "QueryBinding", ""), "no partition with the ID 'New' in measure group 'Sales'"},
      {partition("All", "QueryBinding", ""), "In the Binding of partition 'All' of measure group 'Sales'"},
      {partition("All", "RowBinding", ""), "DsvTableBinding, TableBinding or QueryBinding"},
      {partition("All", "TableBinding", "<DataSourceID>X</DataSourceID>"), "DataSourceID is 'X'"},
      {"<Bindings><Binding><Object/></Binding></Bindings>", "A Binding has no <Object>"},
      {"<Bindings><Binding>" + query + "</Binding></Bindings>", "has no DatabaseID"},
      {"<Bindings>" + query + "</Bindings>", "only Binding elements"},
      {bound("<CubeID>Retail</CubeID>", query), "A Binding of cube 'Retail' of database 'Shop' is not implemented"},
      {bound(kItem, query), "Give the command a DataSourceView"},
      {bound("<DimensionID>Product</DimensionID>", ""), "the one with that name has the ID 'Item'"},
      {bound(kItem, "<AttributeID>Size</AttributeID>"), "AttributeID is 'Size'"},
      {bound(kItem, "<AttributeID>Shade</AttributeID><NameColumn>" + query + "</NameColumn>"), "has no NameColumn"},
      {bound(kItem, "<AttributeID>Item</AttributeID><Translations><T/></Translations>"), "<Translations> is not"},
      {bound(kItem, "<AttributeID>Item</AttributeID><KeyColumns><K/><K/></KeyColumns>"), "List them all"},
      {bound(kSales, query), "it needs a PartitionID"},
      {bound(kSales, "<CubeDimensionID>Maker</CubeDimensionID>"), "no regular dimension 'Maker'"},
      {bound(kSales, "<MeasureID>Top</MeasureID>" + binding("item", "id")), "not in the fact table"},
      {bound(kSales, "<MeasureID>Top</MeasureID>" + binding("sale", "note")),
       "measure 'Amount' and measure 'Top' both"},
      {"<DataSource><ID>X</ID></DataSource>", "no data source with the ID 'X'"},
      {data_source("Data Source=other;Password=********"), "in place of its password"},
      {view("", "Other"), "no data source view with the ID 'Other'"},
      {view(R"(<xs:element name="Item_x0020_List"/>)"), "The one that reads 'Item List' has the ID 'item'"},
  };
  for (const auto& [given, message] : cases) EXPECT_THAT(error_of([&] { overrides(given); }), HasSubstr(message));
}

}  // namespace
}  // namespace ck::test
