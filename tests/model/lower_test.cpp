#include "model/cube/lower.h"

#include "model/cube/annotations.h"
#include "model/shop.h"
#include "support/fixtures.h"

namespace ck::test {
namespace {

using star::AttributeId;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Reaction = star::ErrorPolicy::Reaction;

/// Text to replace, or the name of a place in `shop()`, and what goes there.
using Changes = std::vector<std::pair<std::string, std::string>>;

model::Database lowered(const Changes& changes = {}) {
  std::string text = shop();
  for (const auto& [where, what] : changes) {
    const std::string target = text.contains("<!--" + where + "-->") ? "<!--" + where + "-->" : where;
    text.replace(text.find(target), target.size(), what);
  }
  return assl::lower(xml::parse(text));
}

std::string refusal(const Changes& changes) {
  return error_of([&] { lowered(changes); });
}

std::string many_to_many(std::string_view role, std::string_view group) {
  return ck::format(R"(<Dimension xsi:type="ManyToManyMeasureGroupDimension"><CubeDimensionID>{}</CubeDimensionID>
                   <MeasureGroupID>{}</MeasureGroupID></Dimension>)",
                    role, group);
}

std::string regular(std::string_view role, std::string_view attribute) {
  return ck::format("<Dimension><CubeDimensionID>{}</CubeDimensionID>{}</Dimension>", role,
                    granularity(attribute, key_columns("sale", "item")));
}

std::string bridge_group(const std::string& links) {
  return ck::format(R"(<MeasureGroup><ID>Bridge</ID><Measures><Measure><ID>Rows</ID>
    <AggregateFunction>Count</AggregateFunction><Source><Source xsi:type="RowBinding"><TableID>sale</TableID></Source>
    </Source></Measure></Measures><Dimensions>{}</Dimensions></MeasureGroup>)",
                    links);
}

TEST(Lower, ReadsTheView) {
  const star::Schema schema = lowered().schema;
  const source::Table& item = schema.tables.at(0).definition;
  EXPECT_EQ(item.schema, "dbo");
  EXPECT_EQ(item.name, "Item List");
  EXPECT_EQ(item.columns.at(3).stored_name, "color");
  EXPECT_EQ(item.columns.at(4).name, "long name");
  EXPECT_EQ(item.columns.at(4).expression, "color + '!'");
  EXPECT_THAT(schema.tables[0].primary_key, ElementsAre("id"));
  EXPECT_EQ(schema.tables.at(1).definition.query, "SELECT 1 AS id");
  ASSERT_EQ(schema.relations.size(), 2);
  EXPECT_EQ(schema.tables[schema.relations[0].child].id, "sale");
  EXPECT_THAT(schema.relations[0].parent_columns, ElementsAre("id"));
  EXPECT_EQ(schema.tables[schema.relations[1].parent].id, "maker");
  EXPECT_THAT(schema.relations[1].child_columns, ElementsAre("maker"));
}

TEST(Lower, TheProviderFixesTheDialect) {
  const auto dialect = [](const Changes& changes) { return lowered(changes).schema.sources[0].dialect; };
  EXPECT_EQ(dialect({}), sql::Dialect::TransactSql);
  EXPECT_EQ(dialect({{"MSOLEDBSQL.1", "OraOLEDB.Oracle"}}), sql::Dialect::Native);
  EXPECT_EQ(dialect({{"Provider=MSOLEDBSQL.1", "Host=sqloledb"}}), sql::Dialect::Native);
  EXPECT_EQ(
      dialect({{"Provider=MSOLEDBSQL.1;", ""}, {"source", "<ManagedProvider>System.Data.SqlClient</ManagedProvider>"}}),
      sql::Dialect::TransactSql);
}

TEST(Lower, ReadsHowToUseASource) {
  const auto properties = [](const Changes& changes) { return lowered(changes).schema.sources[0].properties; };
  EXPECT_EQ(properties({}), source::Properties());
  const source::Properties given =
      properties({{"source", "<MaxActiveConnections>3</MaxActiveConnections><Isolation>Snapshot</Isolation>"}});
  EXPECT_EQ(given, (source::Properties{.max_connections = 3, .snapshot_isolation = true}));
  EXPECT_EQ(properties({{"source", "<MaxActiveConnections>0</MaxActiveConnections>"}}).max_connections, 10);
  EXPECT_EQ(properties({{"source", "<MaxActiveConnections>-1</MaxActiveConnections>"}}).max_connections, 1000);

  const auto timeout = [](const std::string& text) { return Changes{{"source", "<Timeout>" + text + "</Timeout>"}}; };
  EXPECT_EQ(properties(timeout("P1DT2H3M4.5S")).query_seconds, 93'785);
  EXPECT_EQ(properties(timeout("PT1M")).query_seconds, 60);
  EXPECT_EQ(properties(timeout("P1M")).query_seconds, 30 * 86'400);
  EXPECT_EQ(properties(timeout("-PT1S")).query_seconds, 0);
  for (const std::string text : {"30", "PT", "P1H", "PT1S1M", "PT5", "PT-5S", "PTinfS", "P1DT", "PTT1S"}) {
    EXPECT_THAT(refusal(timeout(text)), HasSubstr("must be a duration such as PT30S")) << text;
  }
}

TEST(Lower, ASourceInheritsTheDatabasesAccount) {
  const std::pair<std::string, std::string> database = {"database", R"(<DataSourceImpersonationInfo>
    <ImpersonationMode>ImpersonateAccount</ImpersonationMode><Account>etl</Account><Password>p </Password>
    </DataSourceImpersonationInfo>)"};
  const auto under = [&](const std::string& mode) {
    const std::string own = "<ImpersonationMode>" + mode + "</ImpersonationMode><Account>own</Account>";
    return lowered({database, {"source", "<ImpersonationInfo>" + own + "</ImpersonationInfo>"}})
        .schema.sources[0]
        .properties;
  };
  EXPECT_EQ(under("Default"), (source::Properties{.account = "etl", .password = "p "}));
  EXPECT_EQ(under("ImpersonateAccount"), (source::Properties{.account = "own"}));
  EXPECT_EQ(under("ImpersonateServiceAccount"), source::Properties());
}

TEST(Lower, TheNearestProcessingModeApplies) {
  const auto lazy = [](const Changes& changes) { return lowered(changes).schema.facts[0].partitions[0].lazy; };
  const auto mode = [](const std::string& name) { return "<ProcessingMode>" + name + "</ProcessingMode>"; };
  EXPECT_FALSE(lazy({}));
  EXPECT_TRUE(lazy({{"cube", mode("LazyAggregations")}}));
  EXPECT_TRUE(lazy({{"cube", mode("Regular")}, {"group", mode("LazyOptimizations")}}));
  EXPECT_FALSE(lazy({{"group", mode("LazyAggregations")}, {"partition", mode("Regular")}}));
}

TEST(Lower, EitherTheDimensionOrTheCubeTurnsAnIndexOff) {
  const auto unindexed = [](const Changes& changes) { return lowered(changes).schema.roles[0].unindexed; };
  EXPECT_THAT(unindexed({}), IsEmpty());
  for (const std::string off : {"<AttributeHierarchyOptimizedState>NotOptimized</AttributeHierarchyOptimizedState>",
                                "<AttributeHierarchyEnabled>false</AttributeHierarchyEnabled>"}) {
    EXPECT_THAT(unindexed({{"maker", off}}), ElementsAre(AttributeId(2)));
    EXPECT_THAT(unindexed({{"role", "<Attributes><Attribute><AttributeID>Shade</AttributeID>" + off +
                                        "</Attribute></Attributes>"}}),
                ElementsAre(AttributeId(1)));
  }
}

TEST(Lower, AnAnnotationIsTrueOrFalse) {
  const auto annotated = [](const std::string& value) {
    return "<Annotations><Annotation><Name>AllowRepeatedAdd</Name><Value>" + value +
           "</Value></Annotation></Annotations>";
  };
  EXPECT_TRUE(assl::annotation_flag(xml::parse("<D>" + annotated("True") + "</D>"), assl::kAllowRepeatedAdd));
  EXPECT_FALSE(assl::annotation_flag(xml::parse("<D/>"), assl::kAllowRepeatedAdd));
  EXPECT_THAT(refusal({{"database", annotated("yes")}}), HasSubstr("AllowRepeatedAdd is 'yes'"));
}

TEST(Lower, TheKeyReachesOnlyWhatNothingElseDoes) {
  const star::Dimension item = lowered({{"shade", relationship_to("maker")}}).schema.dimensions[0];
  EXPECT_EQ(item.attributes[0].relationships.size(), 1);
  EXPECT_THAT(item.path(item.key, AttributeId(2)), ElementsAre(AttributeId(0), AttributeId(1), AttributeId(2)));
}

TEST(Lower, AParentAttributeHasNoRelationshipsButItsOwnOrder) {
  const star::Dimension item =
      lowered({{"key", relationship_to("Parent")},
               {"</AttributeRelationship>", "<RelationshipType>Rigid</RelationshipType></AttributeRelationship>"},
               {"attributes",
                "<Attribute><ID>Parent</ID><Usage>Parent</Usage><RootMemberIf>ParentIsSelf</RootMemberIf>"
                "<OrderBy>AttributeName</OrderBy><OrderByAttributeID>Shade</OrderByAttributeID>" +
                    key_columns("item", "parent") + "</Attribute>"}})
          .schema.dimensions[0];
  EXPECT_TRUE(item.parent_child->root_if_self);
  EXPECT_TRUE(item.parent_child->rigid);
  EXPECT_FALSE(item.parent_child->root_if_blank || item.parent_child->root_if_missing);
  EXPECT_THAT(item.path(item.key, AttributeId(3)), IsEmpty());
  EXPECT_EQ(item.attributes[0].order, star::Attribute::Order::Name);
  EXPECT_EQ(item.attributes[3].order, star::Attribute::Order::RelatedName);
  EXPECT_EQ(item.attributes[3].order_by, AttributeId(1));
}

TEST(Lower, TypesAndCollationsAreInherited) {
  const star::Schema schema = lowered({{"database", "<Collation>French_CI_AI</Collation>"},
                                       {"dimension", "<Collation>Latin1_General_CS_AS</Collation>"},
                                       {"maker", "<DiscretizationMethod>Automatic</DiscretizationMethod>"}})
                                  .schema;
  const star::Item& shade = schema.dimensions[0].attributes[1].keys[0];
  EXPECT_EQ(shade.type, DataType::Text);
  EXPECT_EQ(shade.nulls, star::NullProcessing::ZeroOrBlank);
  EXPECT_TRUE(shade.collation.case_sensitive());
  EXPECT_FALSE(schema.dimensions[1].attributes[0].keys[0].collation.accent_sensitive());
  EXPECT_TRUE(schema.facts[0].links[0].keys[0].collation.case_sensitive());
  EXPECT_EQ(schema.dimensions[0].attributes[2].discretization, star::Attribute::Discretization::EqualAreas);
  EXPECT_EQ(schema.facts[0].measures[0].type, DataType::Decimal);
  EXPECT_EQ(lowered({{"measure", "<DataType>Double</DataType>"}}).schema.facts[0].measures[0].type, DataType::Double);
  const Changes distinct = {{"measure", "<AggregateFunction>DistinctCount</AggregateFunction>"},
                            {">amount<", ">note<"}};
  EXPECT_EQ(lowered(distinct).schema.facts[0].measures[0].type, DataType::Integer);
}

TEST(Lower, TheNearestErrorConfigurationAppliesWhole) {
  const std::pair<std::string, std::string> cube = {
      "cube",
      "<ErrorConfiguration><KeyErrorLimit>-1</KeyErrorLimit><KeyErrorAction>DiscardRecord</KeyErrorAction>"
      "<KeyErrorLogFile>C:\\keys.log</KeyErrorLogFile><CalculationError>ReportAndStop</CalculationError></"
      "ErrorConfiguration>"};
  const star::ErrorPolicy inherited = lowered({cube}).schema.facts[0].partitions[0].errors;
  EXPECT_EQ(inherited.limit, -1);
  EXPECT_TRUE(inherited.discard_rows);
  EXPECT_EQ(inherited.log_file, "C:\\keys.log");
  const star::ErrorPolicy own =
      lowered({cube, {"partition", "<ErrorConfiguration><KeyNotFound>IgnoreError</KeyNotFound></ErrorConfiguration>"}})
          .schema.facts[0]
          .partitions[0]
          .errors;
  EXPECT_EQ(own.key_not_found, Reaction::Ignore);
  EXPECT_EQ(own.null_not_allowed, Reaction::ReportAndContinue);
  EXPECT_EQ(own.limit, 0);
}

TEST(Lower, ReferencesFollowTheirIntermediates) {
  const std::string second = R"(<Dimension xsi:type="ReferenceMeasureGroupDimension">
    <CubeDimensionID>Other</CubeDimensionID><IntermediateCubeDimensionID>Maker</IntermediateCubeDimensionID>
    <IntermediateGranularityAttributeID>Key</IntermediateGranularityAttributeID>
    <Materialization>Regular</Materialization>)" +
                             granularity("Key") + "</Dimension>";
  const star::Fact fact = lowered({{"links", second}}).schema.facts[0];
  ASSERT_EQ(fact.links.size(), 3);
  for (std::size_t index = 0; index < 3; ++index) EXPECT_EQ(fact.links[index].role, star::RoleId(index));
  EXPECT_FALSE(fact.links[1].materialized);
  EXPECT_TRUE(fact.links[2].materialized);
}

TEST(Lower, ACubeHidesAndDisables) {
  const auto item = [](const std::string& property) {
    return lowered({{"role", "<Attributes><Attribute><AttributeID>Shade</AttributeID>" + property +
                                 "</Attribute></Attributes>"}})
        .cubes[0]
        .dimensions[0];
  };
  const auto hidden = item("<AttributeHierarchyVisible>false</AttributeHierarchyVisible>");
  EXPECT_FALSE(hidden.attributes[1].label.visible);
  EXPECT_EQ(hidden.hierarchies.size(), 1);
  const auto disabled = item("<AttributeHierarchyEnabled>0</AttributeHierarchyEnabled>");
  EXPECT_FALSE(disabled.attributes[1].has_hierarchy);
  EXPECT_THAT(disabled.hierarchies, IsEmpty());
}

TEST(Lower, TakesTheDefaultScript) {
  EXPECT_FALSE(lowered().cubes[0].script);
  EXPECT_EQ(lowered({{"cube", R"(<MdxScripts>
    <MdxScript><ID>A</ID><Commands><Command><Text>CALCULATE -- all</Text></Command><Command><Text>X</Text></Command>
      </Commands></MdxScript>
    <MdxScript><ID>B</ID><DefaultScript>false</DefaultScript></MdxScript></MdxScripts>)"}})
                .cubes[0]
                .script,
            "CALCULATE -- all\n;\nX");
}

TEST(Lower, ReadsThousandsOfPartitionsOfEachKind) {
  std::string partitions = R"(<Partition><ID>T</ID><AggregationDesignID>D</AggregationDesignID>
    <Source xsi:type="TableBinding"><DbSchemaName>old</DbSchemaName><DbTableName>s</DbTableName></Source></Partition>)";
  for (int day = 0; day < 5000; ++day) {
    partitions += ck::format(R"(<Partition><ID>{0}</ID><Slice>x</Slice><Type>Writeback</Type>
      <Source xsi:type="QueryBinding">
      <DataSourceID>dw</DataSourceID><QueryDefinition>SELECT {0}</QueryDefinition></Source></Partition>)",
                             day);
  }
  const model::Database database = lowered({{"partitions", partitions}, {"group", R"(<AggregationDesigns>
    <AggregationDesign><ID>D</ID><Aggregations><Aggregation><ID>A</ID><Dimensions>
      <Dimension><CubeDimensionID>Other</CubeDimensionID></Dimension>
      <Dimension><CubeDimensionID>Item</CubeDimensionID><Attributes><Attribute><AttributeID>Shade</AttributeID>
      </Attribute></Attributes></Dimension></Dimensions></Aggregation></Aggregations></AggregationDesign>
    </AggregationDesigns>)"}});
  const star::Fact& fact = database.schema.facts[0];
  ASSERT_EQ(fact.partitions.size(), 5002);
  EXPECT_EQ(fact.partitions[0].rows.name, "sale");
  EXPECT_FALSE(fact.partitions[0].design);
  EXPECT_EQ(fact.partitions[1].rows.schema, "old");
  EXPECT_EQ(fact.partitions[1].design, 0);
  EXPECT_EQ(fact.partitions.back().rows.query, "SELECT 4999");
  EXPECT_THAT(fact.designs[0].aggregations[0].fields, ElementsAre(star::Field{star::RoleId(0), AttributeId(1)}));
  EXPECT_EQ(fact.partitions.back().slice, "x");
  EXPECT_THAT(database.notices, ElementsAre(AllOf(HasSubstr("Writeback"), HasSubstr("and 4997 more"))));
}

TEST(Lower, WhatWouldChangeAFigureIsRefusedNarrowly) {
  struct Case {
    std::string place, property, feature;
    std::string refused;  ///< `d`imension, `p`artition or `m`easure.
  };
  const std::vector<Case> cases = {
      {"measure", "<AggregateFunction>LastNonEmpty</AggregateFunction>", "Semi-additive", "m"},
      {"measure", "<MeasureExpression>[A] + [B]</MeasureExpression>", "Measure expressions", "m"},
      {"dimension", R"(<Source xsi:type="TimeBinding"/>)", "Server time dimensions", "d"},
      {"group", "<Source><CubeID>Other</CubeID></Source>", "Linked measure groups", "pm"},
      {"partition", "<Type>Writeback</Type>", "Writeback", "p"},
      {"partition",
       "<ProactiveCaching><Enabled>true</Enabled><SilenceInterval>PT10S</SilenceInterval><Source>"
       "<NotificationTechnique>Server</NotificationTechnique></Source></ProactiveCaching>",
       "Proactive caches that SQL Server notifies", "p"},
      {"database", "<Assemblies><Assembly><ID>A</ID></Assembly></Assemblies>", "Assemblies", ""},
  };
  EXPECT_THAT(lowered().notices, IsEmpty());
  for (const Case& test : cases) {
    SCOPED_TRACE(test.property);
    const model::Database database = lowered({{test.place, test.property}});
    EXPECT_THAT(database.notices, testing::Contains(HasSubstr(test.feature)));
    const auto expect = [&](char kind, const std::string& message) {
      EXPECT_TRUE(test.refused.contains(kind) ? message.contains(test.feature) : message.empty()) << message;
    };
    expect('d', database.schema.dimensions[0].unsupported);
    const star::Partition& partition = database.schema.facts[0].partitions[0];
    expect('p', partition.unsupported);
    expect('m', database.cubes[0].measures[0].unsupported);
  }
}

TEST(Lower, StorageModesAreInherited) {
  const model::Database database =
      lowered({{"dimension", "<StorageMode>Rolap</StorageMode>"}, {"group", "<StorageMode>Holap</StorageMode>"}});
  EXPECT_THAT(database.notices, IsEmpty());
  EXPECT_TRUE(database.schema.dimensions[0].is_live);
  EXPECT_EQ(database.schema.facts[0].partitions[0].storage, star::Storage::Holap);
  EXPECT_EQ(database.schema.facts[0].partitions[0].unsupported, "");
}

TEST(Lower, ABridgeMustHoldTheDimensionsThatItShares) {
  const auto measure = [](const std::string& item_link) {
    std::string third = bridge_group(regular("Item", "Item") + regular("Other", "Key"));
    third.replace(third.find("Bridge"), 6, "Third").replace(third.find("Rows"), 4, "More");
    const std::string bridge = bridge_group(item_link + regular("Maker", "Key") + regular("Other", "Key"));
    return lowered({{"links", many_to_many("Other", "Bridge")}, {"groups", bridge + third}}).cubes[0].measures[0];
  };
  EXPECT_EQ(measure(regular("Item", "Item")).unsupported, "");
  EXPECT_EQ(measure(many_to_many("Item", "Sales")).unsupported, "");
  EXPECT_THAT(measure(many_to_many("Item", "Third")).unsupported, HasSubstr("their own many-to-many"));
}

TEST(Lower, ErrorsNameTheObjectAndTheCause) {
  const std::string two_keys = ck::format("<KeyColumn>{}</KeyColumn></KeyColumns><!--key-->", binding("item", "maker"));
  const std::vector<std::pair<Changes, std::string>> cases = {
      {{{">shade<", ">tint<"}},
       "In attribute 'Shade' of dimension 'Product': table 'item' of the data source view has no column 'tint'."},
      {{{"<TableID>maker<", "<TableID>makers<"}}, "no table with the ID 'makers'"},
      {{{"<DataSourceID>DW", "<DataSourceID>X"}}, "DataSourceID is 'X', but no data source has that ID"},
      {{{"<DimensionID>Item", "<DimensionID>Product"}}, "no dimension of the database has that ID"},
      {{{"<SourceAttributeID>Shade", "<SourceAttributeID>X"}}, "level 'Shade' of hierarchy 'Shades'"},
      {{{"partition", "<AggregationDesignID>D</AggregationDesignID>"}}, "no aggregation design"},
      {{{"database", "<StorageEngineUsed>TabularMetadata</StorageEngineUsed>"}}, "or TMSL for later tabular models"},
      {{{"refer=\"pk\"", "refer=\"x\""}}, "refers to the key 'x'"},
      {{{"partitions", "<Partition><ID>all</ID><Name>B</Name></Partition>"}}, "the same ID, 'all'"},
      {{{"shade", "<Name>ITEM</Name>"}}, "the same name"},
      {{{"shade", "<Name>Shades</Name>"}}, "In hierarchy 'Shades' of dimension 'Product': another object has the same"},
      {{{"groups", bridge_group("")}, {"measure", "<Name>rows</Name>"}}, "measure 'Rows' of measure group 'Bridge'"},
      {{{"shade", relationship_to("Maker")}, {"maker", relationship_to("Shade")}}, "in a cycle"},
      {{{"shade", relationship_to("Item")}}, "cannot lead to the key"},
      {{{"<Usage>Key</Usage>", ""}}, "no attribute has the Usage Key"},
      {{{"shade", "<Usage>Key</Usage>"}}, "both 'Item' and 'Shade'"},
      {{{"shade", "<OrderBy>AttributeKey</OrderBy><OrderByAttributeID>Maker</OrderByAttributeID>"}},
       "ordered by 'Maker'"},
      {{{"shade", "<OrderBy>Size</OrderBy>"}}, "OrderBy is 'Size', but it must be one of Name, Key"},
      {{{"shade", "<IsAggregatable>no</IsAggregatable>"}}, "must be true or false"},
      {{{"shade", "<AttributeHierarchyEnabled>false</AttributeHierarchyEnabled>"}}, "AttributeHierarchyEnabled"},
      {{{"dimension", "<Collation>Klingon_CI_AS</Collation>"}}, "Klingon"},
      {{{"</KeyColumns><!--key-->", two_keys}}, "joins on 1 columns, but the attribute 'Item' has 2"},
      {{{"<IntermediateCubeDimensionID>Item", "<IntermediateCubeDimensionID>Maker"}}, "intermediate dimension 'Maker'"},
      {{{">amount<", ">note<"}}, "Sum needs numbers, but column 'note' is read as text"},
      {{{"item", "<NullProcessing>Error</NullProcessing>"}}, "cannot have the NullProcessing Error"},
      {{{"measures", "<Measure><ID>B</ID><Source>" + binding("item", "id") + "</Source></Measure>"}}, "table 'item'"},
      {{{"cube", "<ErrorConfiguration><KeyErrorLimit>-2</KeyErrorLimit></ErrorConfiguration>"}}, "at least -1"},
      {{{"links", regular("Item", "Item")}}, "lists it twice"},
      {{{"links", many_to_many("Other", "Bridge")}, {"groups", bridge_group(regular("Item", "Item"))}}, "not related"},
      {{{"links", many_to_many("Other", "Bridge")}, {"groups", bridge_group(regular("Other", "Key"))}}, "shares no"},
      {{{"links", many_to_many("Other", "Bridge")}, {"groups", bridge_group(many_to_many("Other", "Sales"))}}, "cycle"},
  };
  for (const auto& [changes, message] : cases) EXPECT_THAT(refusal(changes), HasSubstr(message));
}

TEST(Lower, RefusesMoreAttributesThanTheLimit) {
  std::string attributes;
  for (int id = 0; id < 2000; ++id) attributes += ck::format("<Attribute><ID>{}</ID></Attribute>", id);
  EXPECT_THAT(refusal({{"attributes", attributes}}), HasSubstr("2003 attributes, and the limit is 2000"));
}

}  // namespace
}  // namespace ck::test
