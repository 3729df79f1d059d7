#include "dmx/fixture.h"

namespace ck::dmx {
namespace {

class Query : public Dmx {
 protected:
  /// For the case 2: a woman of 22 who earns 92, and has a bike and two helmets.
  std::string value(std::string_view expression) {
    return ask(ck::format("SELECT {} FROM People.CASES WHERE Id = 2", expression));
  }
};

TEST_F(Query, ChoosesAndOrdersCases) {
  EXPECT_EQ(ask("SELECT TOP 3 Id, Gender FROM People.CASES WHERE IsTestCase()"), "3,M; 7,M; 11,M");
  EXPECT_EQ(ask("SELECT TOP 2 Id, -Income AS x FROM MINING STRUCTURE People.CASES ORDER BY x, Id DESC"),
            "114,-94; 104,-94");
  EXPECT_EQ(ask("SELECT TOP 0 Id FROM People.CASES"), "");
  EXPECT_EQ(ask("SELECT Id FROM People.CASES WHERE IsTrainingCase('Young') AND Id > 3"), "4; 5; 6");
  EXPECT_EQ(ask("SELECT p.Id FROM People.CASES AS p WHERE IsTestCase('Young');"), "3; 7");
  EXPECT_EQ(names("SELECT * FROM People.CASES"),
            "Id,Gender,Age,Income,Buyer,Secret,Basket{Item,Quantity},Clicks{Step,Page}");
  EXPECT_EQ(names("SELECT 1, 2, Id AS [Expression2], 3, id FROM People.CASES"),
            "Expression,Expression1,Expression2,Expression3,Id");
}

TEST_F(Query, AModelShowsOnlyItsOwnCasesAndColumns) {
  EXPECT_EQ(names("SELECT * FROM Young.CASES"), "Id,Buyer,Basket{Item}");
  EXPECT_EQ(ask("SELECT Id, Basket FROM Young.CASES WHERE Id < 4 OR Id > 6"), "0,{}; 1,{Sock}; 2,{Helmet}; 3,{}; 7,{}");
  EXPECT_EQ(ask("SELECT Id FROM Young.SAMPLE_CASES"), "0; 1; 2; 4; 5; 6");
  EXPECT_EQ(ask("SELECT StructureColumn('Secret'), (SELECT StructureColumn('Quantity') FROM Basket) FROM Young.CASES "
                "WHERE Id = 2"),
            "s2,{2}");
  for (const char* query : {"SELECT Secret FROM Young.CASES", "SELECT Id FROM Young.CASES ORDER BY Secret",
                            "SELECT (SELECT Quantity FROM Basket) FROM Young.CASES",
                            "SELECT [Basket.Quantity] FROM (SELECT FLATTENED Basket FROM Young.CASES)"}) {
    EXPECT_EQ(kind_of(query), ErrorKind::NotFound) << query;
    EXPECT_THAT(error(query), testing::Not(HasSubstr("Did you mean 'Secret'")));
  }
}

TEST_F(Query, EachFormNeedsItsOwnRight) {
  const std::pair<const char*, Host::Use> forms[] = {
      {"SELECT Buyer FROM Bayes", Host::Use::Predict},
      {"SELECT * FROM Bayes.CONTENT", Host::Use::Browse},
      {"SELECT * FROM Groups.DIMENSION_CONTENT", Host::Use::Browse},
      {"SELECT DISTINCT Gender FROM Bayes", Host::Use::Browse},
      {"SELECT * FROM Bayes.CASES", Host::Use::DrillThrough},
      {"SELECT * FROM Bayes.SAMPLE_CASES", Host::Use::DrillThrough},
  };
  host.denies_structures = true;
  for (const auto& [query, use] : forms) {
    host.denied = {use};
    EXPECT_EQ(kind_of(query), ErrorKind::Denied) << query;
    host.denied = {Host::Use::Predict, Host::Use::Browse, Host::Use::DrillThrough};
    host.denied.erase(use);
    EXPECT_EQ(error(query), "") << query;
  }
  host.denied = {};
  for (const char* query : {"SELECT * FROM People.CASES", "SELECT StructureColumn('Secret') FROM Bayes.CASES",
                            "SELECT Id FROM Bayes.CASES WHERE StructureColumn('Secrt') = 's1'",
                            "SELECT Buyer FROM Bayes NATURAL PREDICTION JOIN (SELECT * FROM People.CASES)"}) {
    EXPECT_EQ(kind_of(query), ErrorKind::Denied) << query;
  }
}

TEST_F(Query, Operators) {
  EXPECT_EQ(value("1 + 2 * 3 - -Id, Income / 8, (1 + 2) * 1.5, Gender + 'x', Id + NULL"), "9,11.5,4.5,Fx,-");
  EXPECT_EQ(value("Gender = 'f', 'a' < 'B', Id = '2', '10' > 9, Id <> 'x', Income >= 92, Id != 2"),
            "true,true,true,true,true,true,false");
  EXPECT_EQ(value("NULL AND FALSE, NULL AND TRUE, NULL OR TRUE, NOT NULL, NULL < 1"), "false,-,true,-,-");
  EXPECT_EQ(value("Id IS NULL, Id IS NOT NULL, Id <> NULL, NULL = NULL"), "false,true,true,true");
  parameters = {{"N", 2}, {"@who", "m"}};
  EXPECT_EQ(ask("SELECT TOP @n Id FROM People.CASES WHERE Gender = @Who"), "1; 3");
}

TEST_F(Query, TextFollowsTheStructuresCollation) {
  host.structures[0].collation = Collation::named("Latin1_General_CS_AS");
  EXPECT_EQ(value("Gender = 'f', Gender = 'F'"), "false,true");
}

TEST_F(Query, VbaFunctions) {
  EXPECT_EQ(value("Abs(-2), Sgn(-3), Int(-1.5), Fix(-1.5), Round(2.5), Round(1.256, 2), Sqr(9), Exp(0), Log(1)"),
            "2,-1,-2,-1,2,1.26,3,1,0");
  EXPECT_EQ(value("CInt('3.5'), CLng(2.5), CDbl('1.5'), CStr(Age), Val('12x'), Format(0.256, '0.0%')"),
            "4,2,1.5,22,12,25.6%");
  EXPECT_EQ(value("Len('abc'), VBA!Left('abc', 2), VBA.[Right]('abc', 1), Mid('abcd', 2, 2), Trim(' a '), "
                  "LTrim(' a'), RTrim('a '), UCase('a'), LCase('A'), InStr('abcb', 'B'), InStr(3, 'abcb', 'b'), "
                  "Replace('aba', 'a', 'x'), Len(NULL)"),
            "3,ab,c,bc,a,a,a,A,a,2,4,xbx,-");
  EXPECT_EQ(value("Year('2024-02-29'), Month(CDate('3/1/2024')), Day(DateAdd('d', 1, DateSerial(2024, 2, 28))), "
                  "Weekday('2024-02-29'), DateDiff('m', '2024-01-31', '2024-03-01'), DatePart('q', '2024-05-01'), "
                  "Hour('2024-01-01T05:06:07'), Minute('2024-01-01T05:06:07'), Second('2024-01-01T05:06:07'), "
                  "CDate('2024-01-02') > '1/1/2024'"),
            "2024,3,29,5,2,2,5,6,7,true");
  EXPECT_EQ(value("IIf(Id = 2, 'yes', Sqr('x')), IsNull(NULL)"), "yes,true");
}

TEST_F(Query, NestedTables) {
  EXPECT_EQ(value("(SELECT Item, Quantity * Id AS n FROM Basket ORDER BY Quantity DESC)"), "{Helmet,4; Bike,2}");
  EXPECT_EQ(value("(SELECT TOP 1 b.Item, (SELECT Item FROM Basket WHERE Quantity > b.Quantity) FROM Basket AS b)"),
            "{Bike,{Helmet}}");
  EXPECT_EQ(value("Exists(Basket), EXISTS (SELECT * FROM Basket WHERE Item = 'Sock')"), "true,false");
  const auto steps = [&](std::string_view call) { return value(ck::format("(SELECT Step FROM {})", call)); };
  EXPECT_EQ(steps("TopCount(Clicks, Step, 2)"), "{5; 4}");
  EXPECT_EQ(steps("BottomCount(Clicks, Page, 3)"), "{2; 5; 0}");
  EXPECT_EQ(steps("TopSum(Clicks, Step, 9)"), "{5; 4}");
  EXPECT_EQ(steps("BottomSum(Clicks, Step, 2)"), "{0; 1; 2}");
  EXPECT_EQ(steps("TopPercent(Clicks, Step, 61)"), "{5; 4; 3}");
  EXPECT_EQ(steps("BottomPercent(Clicks, Step, 10)"), "{0; 1; 2}");
}

TEST_F(Query, Flattens) {
  const char* query =
      "SELECT FLATTENED Id, Basket, (SELECT TOP 2 Page FROM Clicks) AS c FROM People.CASES "
      "WHERE Id = 2 OR Id = 3";
  EXPECT_EQ(names(query), "Id,Basket.Item,Basket.Quantity,c.Page");
  EXPECT_EQ(ask(query), "2,Bike,1,-; 2,Helmet,2,-; 2,-,-,home; 2,-,-,list; 3,-,-,home; 3,-,-,list");
  EXPECT_EQ(ask("SELECT TOP 2 Id FROM (SELECT FLATTENED Id, (SELECT Item FROM Basket WHERE Item = 'Sock') AS d "
                "FROM People.CASES) AS t WHERE [d.Item] <> NULL ORDER BY t.Id DESC"),
            "117; 113");
}

TEST_F(Query, Content) {
  const std::vector<mining::Node>& nodes = model("Tree")->content();
  const Answer all = answer("SELECT * FROM Tree.CONTENT");
  EXPECT_EQ(show(all.headings),
            "MODEL_CATALOG,MODEL_SCHEMA,MODEL_NAME,ATTRIBUTE_NAME,NODE_NAME,NODE_UNIQUE_NAME,NODE_TYPE,NODE_GUID,"
            "NODE_CAPTION,CHILDREN_CARDINALITY,PARENT_UNIQUE_NAME,NODE_DESCRIPTION,NODE_RULE,MARGINAL_RULE,"
            "NODE_PROBABILITY,MARGINAL_PROBABILITY,"
            "NODE_DISTRIBUTION{ATTRIBUTE_NAME,ATTRIBUTE_VALUE,SUPPORT,PROBABILITY,VARIANCE,VALUETYPE},NODE_SUPPORT,"
            "MSOLAP_MODEL_COLUMN,MSOLAP_NODE_SCORE,MSOLAP_NODE_SHORT_CAPTION");
  ASSERT_EQ(all.rows.size(), nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    EXPECT_EQ(all.rows[i][8], Value(nodes[i].caption));
    EXPECT_EQ(all.rows[i][10], nodes[i].parent ? Value(nodes[*nodes[i].parent].name) : Value());
    EXPECT_EQ(all.tables[all.rows[i][16].integer()].size(), nodes[i].distribution.size());
  }
  const Answer direct = content_of(*model("Tree"), "Shop", false);
  EXPECT_EQ(show(direct, direct.headings, direct.rows), show(all, all.headings, all.rows));
  EXPECT_EQ(ask("SELECT MODEL_CATALOG, MODEL_NAME, MSOLAP_MODEL_COLUMN, CHILDREN_CARDINALITY, NODE_SUPPORT "
                "FROM Tree.CONTENT WHERE NODE_CAPTION = 'All'"),
            "Shop,Tree,Income,2,90");
  parameters["top"] = nodes[1].name;
  EXPECT_EQ(ask("SELECT NODE_SUPPORT FROM Tree.CONTENT WHERE IsDescendant(@top) ORDER BY NODE_SUPPORT"), "30; 60");
}

TEST_F(Query, DimensionContent) {
  EXPECT_EQ(show(content_of(*model("Groups"), "Shop", true).headings),
            "ATTRIBUTE_NAME,NODE_NAME,NODE_TYPE,NODE_GUID,NODE_CAPTION,CHILDREN_CARDINALITY,PARENT_UNIQUE_NAME,"
            "NODE_DESCRIPTION,NODE_RULE,MARGINAL_RULE,NODE_PROBABILITY,MARGINAL_PROBABILITY,NODE_SUPPORT,"
            "MSOLAP_MODEL_COLUMN,MSOLAP_NODE_SCORE,MSOLAP_NODE_SHORT_CAPTION,NODE_UNIQUE_NAME");
  EXPECT_EQ(ask("SELECT NODE_TYPE, CHILDREN_CARDINALITY, PARENT_UNIQUE_NAME IS NULL FROM Groups.DIMENSION_CONTENT"),
            "1,2,true; 5,0,false; 5,0,false");
}

TEST_F(Query, CasesOfANode) {
  const auto& nodes = model("Tree")->content();
  parameters["men"] = std::ranges::find(nodes, 30.0, &mining::Node::support)->name;
  parameters["tree"] = nodes[1].name;
  EXPECT_EQ(ask("SELECT TOP 3 Id FROM Tree.CASES WHERE IsInNode(@men) AND IsTrainingCase()"), "1; 5; 9");
  EXPECT_EQ(ask("SELECT TOP 3 Id FROM Tree.CASES WHERE IsInNode(@tree)"), "0; 1; 2");
  EXPECT_THAT(error("SELECT Id FROM Tree.CASES WHERE IsInNode('nowhere')"), HasSubstr("has no node 'nowhere'"));
}

TEST_F(Query, DistinctStates) {
  EXPECT_EQ(ask("SELECT DISTINCT Gender FROM Bayes"), "-; F; M");
  EXPECT_EQ(ask("SELECT DISTINCT Rules.Basket.Item FROM Rules WHERE Item <> 'Bike' ORDER BY Item DESC"),
            "Sock; Helmet");
  EXPECT_EQ(ask("SELECT DISTINCT Income, RangeMin(Income), RangeMax(Income) FROM Tree"), "-,-,-; 62,30,94");
  const mining::Attribute& age = model("Bayes")->attributes()[1];
  EXPECT_EQ(ask("SELECT DISTINCT TOP 1 Age, RangeMin(Age), RangeMid(Age), RangeMax(Age) FROM Bayes WHERE Age > 0"),
            ck::format("{},20,{},{}", to_text(age.states[0]), (20 + age.edges[1]) / 2, age.edges[1]));
  EXPECT_EQ(ask("SELECT Age, RangeMin(Age) FROM Bayes.CASES WHERE Id = 58"), ck::format("78,{}", age.edges[2]));
}

TEST_F(Query, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT Id,\n  Gendr FROM People.CASES", "line 2, column 3: there is no column 'Gendr'. Did you mean 'Gender'?"},
      {"SELECT Id FROM People.CASES WHERE", "expected an expression, found the end"},
      {"SELECT Id FROM People.CASE", "expected CONTENT, DIMENSION_CONTENT, CASES"},
      {"SELECT Id FROM Nobody.CASES", "no model 'Nobody'"},
      {"SELECT PredictProbabilty(Buyer) FROM Bayes", "Did you mean 'PredictProbability'?"},
      {"SELECT TopCount(Basket) FROM People.CASES", "TopCount is written TopCount(table, rank, count)"},
      {"SELECT TopCount(Basket, Item, -1) FROM People.CASES", "not '-1'"},
      {"SELECT Basket + 1 FROM People.CASES", "this is a table"},
      {"SELECT Exists(Id) FROM People.CASES", "a nested table is needed"},
      {"SELECT x.* FROM People.CASES", "no columns"},
      {"SELECT @missing FROM People.CASES", "parameter 'missing'"},
      {"SELECT Predict(Buyer) FROM Bayes.CASES", "Predict is only for a query on a model itself"},
      {"SELECT RangeMin(Gender) FROM Bayes.CASES", "discretized"},
      {"SELECT IsTestCase('Forecast') FROM People.CASES", "a model of the structure 'People'"},
      {"SELECT DISTINCT Age, Gender FROM Bayes", "only one column"},
      {"SELECT DISTINCT Id FROM Bayes", "keeps no states"},
  };
  for (const auto& [query, message] : cases) EXPECT_THAT(error(query), HasSubstr(message)) << query;
  for (const char* query : {"SELECT * FROM Tree.PMML", "SELECT * FROM Forecast.CASES WHERE Lag() < 3",
                            "SELECT DISTINCT Id FROM People.CASES", "SELECT Id FROM People.CASES ORDER BY 1",
                            "SELECT Id FROM People.CASES WHERE Gender LIKE 'F%'", "SELECT My.Own(1) FROM Bayes"}) {
    EXPECT_EQ(kind_of(query), ErrorKind::Unsupported) << query;
  }
}

TEST_F(Query, IsBounded) {
  EXPECT_EQ(kind_of("SELECT " + std::string(100'000, '(') + "1 FROM Bayes"), ErrorKind::Limit);
  EXPECT_EQ(kind_of("SELECT " + std::string(100'000, '+') + "1 FROM Bayes"), ErrorKind::Limit);
  std::string sum = "0";
  std::string doubling = "SELECT 1.0 AS a FROM Bayes";
  std::string tables = "Clicks";
  for (int i = 0; i < 50'000; ++i) sum += "+1";
  for (int i = 0; i < 50; ++i) {
    doubling = ck::format("SELECT a + a AS a FROM ({})", doubling);
    tables += ", Clicks";
  }
  EXPECT_EQ(value(sum), "50000");
  EXPECT_EQ(answer(doubling).rows[0][0], Value(0x1p50));
  max_cells = MemoryHost::kPeople;
  EXPECT_EQ(error("SELECT Id FROM People.CASES"), "");
  EXPECT_EQ(kind_of("SELECT Id, 1 FROM People.CASES"), ErrorKind::Limit);
  max_cells = 10'000;
  EXPECT_EQ(kind_of(ck::format("SELECT FLATTENED TOP 1 {} FROM People.CASES", tables)), ErrorKind::Limit);
}

TEST_F(Query, DeepExpressionsOnDeepQueriesDoNotExhaustTheStack) {
  std::string query = "SELECT 1 AS a FROM Bayes";
  for (int level = 190; level > 0; --level) {
    std::string expression;
    for (int i = 0; i < 390 - 2 * level; ++i) expression += "Abs(";
    query = ck::format("SELECT {}a{} AS a FROM ({})", expression, std::string(expression.size() / 4, ')'), query);
  }
  EXPECT_THAT(kind_of(query), testing::AnyOf(std::nullopt, ErrorKind::Limit));
}

TEST_F(Query, StopsWhenCancelled) {
  std::string condition = "FALSE";
  for (int i = 0; i < 30; ++i) condition = ck::format("EXISTS (SELECT * FROM Clicks WHERE {})", condition);
  // The warning of a join without any match comes once the query has begun.
  job.listener = [&](const Event&) { job.cancellation.cancel(); };
  EXPECT_EQ(kind_of(ck::format("SELECT 1 FROM Bayes NATURAL PREDICTION JOIN (SELECT Clicks FROM People.CASES) WHERE {}",
                               condition)),
            ErrorKind::Cancelled);
}

}  // namespace
}  // namespace ck::dmx
