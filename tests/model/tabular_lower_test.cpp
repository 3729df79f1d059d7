#include "model/store.h"
#include "model/tabular/check.h"
#include "model/tabular/from_assl.h"

namespace ck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = tabular::Relationship::Kind;

std::vector<std::string> full_names(const tabular::Model& model, const std::vector<tabular::ColumnId>& columns) {
  std::vector<std::string> names;
  for (const tabular::ColumnId column : columns) names.push_back(model.full_name(column));
  return names;
}

/// Tables A to D, and relationships such as "AB", from A to B. A third letter makes one filter both ways.
std::string network(std::initializer_list<std::string_view> links) {
  std::string text = R"({"name": "N", "model": {"tables": [)";
  for (const char table : std::string_view("ABCD")) {
    text += ck::format(R"({{"name": "{}", "columns": [{{"name": "K", "dataType": "int64"}}]}},)", table);
  }
  text += R"(], "relationships": [)";
  for (const std::string_view link : links) {
    text += ck::format(R"({{"name": "{}", "fromTable": "{}", "fromColumn": "K", "toTable": "{}", "toColumn": "K",
                          "crossFilteringBehavior": "{}"}},)",
                       link, link[0], link[1], link.size() > 2 ? "bothDirections" : "oneDirection");
  }
  return text + "]}}";
}

std::string aggregated(std::string_view list) {
  return with(kStore, R"({"name": "Sales",)",
              ck::format(R"({{"name": "Sales", "annotations": [{{"name": "Cubekiln.Aggregations", "value": {}}}],)",
                         json::write(json::string(std::string(list)))));
}

TEST(TabularLowering, ResolvesTheWholeModel) {
  const auto [database, model] = lower_json(
      with(kStore, R"("model": {)", R"("model": {"culture": "de-DE", "collation": "Latin1_General_CS_AS",)"));
  EXPECT_EQ(database.id, "Store");
  EXPECT_EQ(model.locale, 1031);
  EXPECT_TRUE(model.collation.case_sensitive());
  EXPECT_EQ(model.section->culture, "de-DE");
  EXPECT_EQ(model.sources.at(0).dialect, sql::Dialect::TransactSql);
  EXPECT_EQ(model.section->sources.at(0).address.at("server"), "db2");
  EXPECT_EQ(model.section->expressions.at(1).name, "Product");
  EXPECT_EQ(model.columns[model.tables[0].row_number].kind, tabular::Column::Kind::RowNumber);
  EXPECT_THAT(full_names(model, model.tables[1].hierarchies.at(0).levels),
              ElementsAre("'Product'[Name]", "'Product'[Key]"));
  EXPECT_EQ(model.measures.at(1).name, "_Total Goal");
  EXPECT_EQ(model.measures.size(), 2);
  EXPECT_THAT(database.notices, testing::Not(Contains(HasSubstr("Roles"))));
}

TEST(TabularLowering, PutsTheManySideFirst) {
  const auto lowered = [](std::string_view from, std::string_view to) {
    return lower_json(with(kStore, R"("name": "R",)",
                           ck::format(R"("name": "R", "fromCardinality": "{}", "toCardinality": "{}",)", from, to)))
        .model;
  };
  const tabular::Model reversed = lowered("one", "many");
  EXPECT_EQ(reversed.full_name(reversed.relationships[0].from), "'Product'[Key]");
  EXPECT_EQ(reversed.relationships[0].kind, Kind::ManyToOne);
  EXPECT_EQ(lowered("many", "many").relationships[0].kind, Kind::ManyToMany);
  EXPECT_TRUE(lowered("one", "one").relationships[0].filters_both_ways);
}

TEST(TabularLowering, SendsAQueryOnAStructuredSourceThroughM) {
  const tabular::Model model = lower_json(with(kStore, R"("SELECT 2023", "dataSource": "Legacy")",
                                               R"x("SELECT \"#(a)\"", "dataSource": "modern")x"))
                                   .model;
  EXPECT_EQ(model.tables[0].partitions[0].text, R"x(Value.NativeQuery(#"Modern", "SELECT ""#(#)(a)"""))x");
}

TEST(TabularLowering, NamesWhatItCannotDo) {
  const auto [database, model] =
      lower_json(with(with(kStore, R"("name": "All",)", R"("name": "All", "mode": "push",)"), "1600", "1200"));
  EXPECT_THAT(model.tables[1].partitions[0].unsupported, HasSubstr("Push partitions are not implemented"));
  EXPECT_THAT(model.tables[1].unsupported, HasSubstr("table 'Product' cannot be queried"));
  EXPECT_EQ(model.tables[0].unsupported, "");
  EXPECT_THAT(database.notices, Contains(HasSubstr("needs 1540 for 'lineageTag' of table 'Product'")));
}

TEST(TabularLowering, ADirectQueryPartitionMakesItsTableLive) {
  const tabular::Model model =
      lower_json(with(kStore, R"("name": "All",)", R"("name": "All", "mode": "directQuery",)")).model;
  EXPECT_EQ(model.tables[1].partitions[0].mode, tabular::Partition::Mode::DirectQuery);
  EXPECT_EQ(model.tables[1].unsupported + model.tables[1].partitions[0].unsupported, "");
  EXPECT_TRUE(model.tables[1].is_live);
  EXPECT_FALSE(model.tables[0].is_live);
}

TEST(TabularLowering, RefusesAmbiguousPaths) {
  EXPECT_THAT(error_of([] { lower_json(network({"AB", "AC", "BD", "CD"})); }),
              HasSubstr("ambiguous: 'D' > 'B' > 'A' and 'D' > 'C' > 'A'"));
  EXPECT_THAT(error_of([] { lower_json(network({"AB", "BC", "CA"})); }), HasSubstr("'A' > 'C' > 'B' > 'A'"));
  EXPECT_EQ(error_of([] { lower_json(network({"AC", "AD", "BC", "BD"})); }), "");
  EXPECT_EQ(error_of([] { lower_json(network({"AC", "AD2", "BC", "BD"})); }), "");
}

TEST(TabularLowering, ReadsAggregations) {
  const tabular::Model model = lower_json(aggregated(R"([{"name": "A", "groupBy": ["'Product'[Name]"]}])")).model;
  const tabular::Aggregation& aggregation = model.tables[0].aggregations.at(0);
  EXPECT_THAT(full_names(model, aggregation.group_by), ElementsAre("'Product'[Name]"));
  EXPECT_THAT(full_names(model, aggregation.sums), ElementsAre("'Sales'[Amount]"));
  EXPECT_THAT(error_of([] { lower_json(aggregated(R"([{"name": "A", "groupBy": ["Product[X]"]}])")); }),
              HasSubstr("Aggregations of table 'Sales': Line 1, column 28: table 'Product' has no column 'X'"));
  EXPECT_THAT(error_of([] { lower_json(aggregated(R"([{"name": "A", "groupBy": [], "sum": ["Product[Key]"]}])")); }),
              HasSubstr("is not a column of the table"));
}

TEST(TabularLowering, RefusesAModelPastTheLimit) {
  std::string text = "{name: 'N', model: {tables: [";
  for (int i = 0; i <= 20'000; ++i) text += ck::format("{{name: 'T{}'}},", i);
  EXPECT_THAT(error_of([&] { tmsl::check_definition(read_database(text + "]}}")); }),
              HasSubstr("more than 20000 tables"));
}

TEST(TabularLowering, ReadsCalculationsAndInactiveRelationshipsFromAssl) {
  const auto attribute = [](std::string_view id, std::string_view more = "") {
    return ck::format(
        "<Attribute><ID>{0}</ID><Name>The {0}</Name><KeyColumns><KeyColumn><DataType>Empty</DataType>"
        "<Source xsi:type='ExpressionBinding'><Expression>1</Expression></Source></KeyColumn></KeyColumns>"
        "{1}</Attribute>",
        id, more);
  };
  const auto end = [](std::string_view side, std::string_view dimension) {
    return ck::format(
        "<{0}RelationshipEnd><DimensionID>{1}</DimensionID><Attributes><Attribute><AttributeID>a"
        "</AttributeID></Attribute></Attributes></{0}RelationshipEnd>",
        side, dimension);
  };
  const xml::Element database = xml::parse(ck::format(R"xml(<Database xmlns:xsi="{}"><ID>D</ID><Language>1036</Language>
    <Dimensions>
      <Dimension><ID>d</ID><Name>Date</Name><Type>Time</Type><Attributes>{}{}</Attributes><Hierarchies><Hierarchy>
        <ID>H</ID><Levels><Level><ID>L</ID><SourceAttributeID>b</SourceAttributeID></Level></Levels>
      </Hierarchy></Hierarchies></Dimension>
      <Dimension><ID>f</ID><Name>Bob's</Name><Attributes>{}</Attributes>
        <Relationships><Relationship><ID>R</ID>{}{}</Relationship></Relationships></Dimension></Dimensions>
    <Cubes><Cube><ID>Model</ID><MdxScripts><MdxScript><ID>S</ID><Commands><Command><Text>CALCULATE;
      CREATE MEASURE [Model].'Bob''s'[A]]x] = "a;b" /* ; */ &amp; 1; CREATE SET CURRENTCUBE.X AS Y;</Text></Command>
      </Commands><CalculationProperties><CalculationProperty><CalculationReference>[A]]x]</CalculationReference>
      <FormatString>'#,0'</FormatString></CalculationProperty></CalculationProperties></MdxScript></MdxScripts>
    </Cube></Cubes></Database>)xml",
                                                      xml::kSchemaInstance, attribute("a", "<Usage>Key</Usage>"),
                                                      attribute("b", "<OrderByAttributeID>a</OrderByAttributeID>"),
                                                      attribute("a"), end("From", "f"), end("To", "d")));
  const auto [lowered, model] = tmsl::lower(tmsl::from_assl(database));
  const tabular::Table& date = model.tables.at(0);
  EXPECT_EQ(model.locale, 1036);
  EXPECT_TRUE(date.is_date_table);
  EXPECT_TRUE(model.columns[date.columns[0]].is_key);
  EXPECT_TRUE(model.columns[date.columns[0]].is_type_inferred);
  EXPECT_EQ(model.columns[date.columns[1]].sort_by, date.columns[0]);
  EXPECT_THAT(full_names(model, date.hierarchies.at(0).levels), ElementsAre("'Date'[The b]"));
  EXPECT_FALSE(model.relationships.at(0).is_active);
  EXPECT_EQ(model.measures.at(0).name, "A]x");
  EXPECT_EQ(model.measures[0].expression, R"("a;b" /* ; */ & 1)");
  EXPECT_EQ(model.measures[0].format_string, "#,0");
  EXPECT_THAT(lowered.notices, ElementsAre(HasSubstr("MDX script commands other than CREATE MEASURE")));
}

TEST(TabularLowering, RefusesWhatMakesNoSense) {
  struct Case {
    std::string_view from, to, message;
  };
  const Case cases[] = {
      {R"("name": "Amount")", R"("name": "PRODUCT")",
       "column 'PRODUCT' of table 'Sales': another column has the same name"},
      {R"("name": "2024")", R"("name": "2023")", "another partition has the same name"},
      {R"("name": "Total")", R"("name": "amount")", "a column of the table has the same name"},
      {R"("hierarchies": [)", R"("measures": [{"name": "total"}], "hierarchies": [)",
       "a measure of table 'Sales' has the same name"},
      {R"("toColumn": "Key")", R"("toColumn": "Keys")", "table 'Product' has no such column. Did you mean 'Key'?"},
      {R"("toColumn": "Key")", R"("toColumn": "Name")", "their values cannot match"},
      {R"("column": "Name")", R"("column": "X")", "level 'Top' of hierarchy 'Tree' of table 'Product'"},
      {R"("dataSource": "Legacy")", R"("dataSource": "X")", "has no such data source"},
      {R"("lineageTag": "k"}, {"name": "Name",)", R"("sortByColumn": "Name"}, {"name": "Name", "sortByColumn": "Key",)",
       "'Product'[Name] by 'Product'[Key] by 'Product'[Name]"},
      {R"("query": "SELECT 2023")", R"("type": "calculated", "expression": "{1}")", "has only one partition"},
      {R"("type": "m")", R"("type": "calculationGroup")", "exactly when its table has a calculationGroup"},
      {R"("type": "m",)", "", "its type must be m or calculated"},
      {R"(, "dataType": "decimal")", "", "it needs a dataType"},
      {R"("sourceColumn": "amt")", R"("expression": "1")", "its type must be calculated"},
      {R"({"name": "Key", "translatedCaption")", R"({"name": "X", "translatedCaption")",
       "the translation of 'X' in culture 'de-DE'"},
      {R"("model": {)", R"("model": {"culture": "no such",)", "must name a culture"},
      {"1600", "1103", "level 1200 and up"},
  };
  for (const Case& one : cases) {
    EXPECT_THAT(error_of([&] { lower_json(with(kStore, one.from, one.to)); }), HasSubstr(one.message)) << one.to;
  }
}

}  // namespace
}  // namespace ck::test
