#include "dmx/statement.h"

#include "dmx/fixture.h"

namespace ck::dmx {
namespace {

using Action = Change::Action;

class Statement : public Dmx {
 protected:
  Change read(std::string_view text) {
    EXPECT_EQ(classify(text, host.structures), Kind::Change) << text;
    return read_change(text, host.structures);
  }
  std::string refusal(std::string_view text) {
    return test::error_of([&] { read(text); });
  }
  /// `Name=text` and `Name(children)`, after a round trip through XML.
  std::string outline(std::string_view text) { return outline_of(xml::parse(xml::to_string(read(text).definition))); }

  static std::string outline_of(const xml::Element& element) {
    const std::string name = element.type().empty() ? element.name : ck::format("{}:{}", element.name, element.type());
    if (element.children.empty()) return name + "=" + element.text;
    std::vector<std::string> parts;
    for (const xml::Element& child : element.children) parts.push_back(outline_of(child));
    return ck::format("{}({})", name, join(parts, " "));
  }
};

TEST_F(Statement, OtherLanguagesAreNotTakenForDmx) {
  for (const char* text : {
           "",
           "SELECT FROM [Bayes]",
           "SELECT FROM (SELECT {Bayes.Members} ON 0 FROM [Bayes])",
           "SELECT [Measures].[Cases] ON COLUMNS FROM [Bayes]",
           "SELECT {[Content].Members} ON 0 FROM (SELECT x ON 0 FROM Sales) WHERE Prediction.Cases",
           "WITH MEMBER Mining AS 1 SELECT Mining ON 0 FROM Bayes",
           "/* cases */ DRILLTHROUGH SELECT FROM Bayes",
           "SELECT * FROM $system.DMSCHEMA_MINING_MODEL_CONTENT",
           "SELECT * FROM [$system].[DMSCHEMA_MINING_MODELS]",
           "SELECT * FROM SYSTEMRESTRICTSCHEMA($system.DMSCHEMA_MINING_MODELS, MODEL_NAME = 'Bayes')",
           "SELECT * FROM [Cube].[Cases]",
           "SELECT Cases FROM Cube",
           "CREATE MEMBER Mining.Model AS 1",
           "CREATE SESSION CUBE Mining FROM Sales (MEASURE Sales.Cases)",
           "DROP SET Mining.Cases",
           "ALTER CUBE Mining UPDATE DIMENSION Cases, DEFAULT_MEMBER = 'x'",
           "UPDATE CUBE Mining SET (Measures.Content) = 1",
           "CALL ASSP.DiscoverCases()",
           "DEFINE VAR Cases = 1 EVALUATE {Cases}",
           "EVALUATE Bayes",
           "SELECT 'open FROM Bayes.CONTENT",
           "<Create><MiningStructure/></Create>",
       }) {
    EXPECT_EQ(classify(text, host.structures), Kind::NotDmx) << text;
  }
}

TEST_F(Statement, QueriesAreKnownByTheirFrom) {
  for (const char* text : {
           "select * from nowhere.content",
           "-- note\nSELECT (SELECT a FROM b) FROM [x y].CASES",
           "SELECT * FROM MINING STRUCTURE x.CASES",
           "SELECT * FROM People.[CASES]",
           "SELECT a FROM x NATURAL PREDICTION JOIN",
           "SELECT a FROM x PREDICTION JOIN y ON a = b",
           "SELECT Buyer FROM [BAYES]",
           "SELECT FLATTENED a FROM x",
           "SELECT TOP 1 a FROM (SELECT a FROM (SELECT a FROM x.DIMENSION_CONTENT)) AS t",
       }) {
    EXPECT_EQ(classify(text, host.structures), Kind::Query) << text;
  }
}

TEST_F(Statement, CreatesAStructure) {
  const char* text = R"(CREATE MINING STRUCTURE Crowd (K LONG KEY, [a<&>]]] DOUBLE LOG_NORMAL NOT NULL
      DISCRETIZED(EQUAL_AREAS, 4), T TABLE (K DATE KEY SEQUENCE, B BOOLEAN DISCRETE))
      WITH HOLDOUT (200 CASES OR 25 PERCENT) REPEATABLE(7);)";
  EXPECT_EQ(outline(text),
            "MiningStructure(ID=Crowd 1 Name=Crowd HoldoutMaxPercent=25 HoldoutMaxCases=200 HoldoutSeed=7 Columns("
            "Column:ScalarMiningStructureColumn(ID=K Name=K IsKey=true Type=Long Content=Key) "
            "Column:ScalarMiningStructureColumn(ID=a<&>] Name=a<&>] Type=Double Distribution=LogNormal "
            "ModelingFlags(ModelingFlag=NOT NULL) Content=Discretized DiscretizationMethod=EqualAreas "
            "DiscretizationBucketCount=4) Column:TableMiningStructureColumn(ID=T Name=T Columns("
            "Column:ScalarMiningStructureColumn(ID=K 1 Name=K IsKey=true Type=Date Content=Key Sequence) "
            "Column:ScalarMiningStructureColumn(ID=B Name=B Type=Boolean Content=Discrete)))))");
  const Change change = read(text);
  EXPECT_EQ(change.action, Action::CreateStructure);
  const xml::Element parsed = xml::parse(xml::to_string(change.definition));
  EXPECT_EQ(parsed.child("Columns")->space, "http://schemas.microsoft.com/analysisservices/2003/engine");
  EXPECT_EQ(parsed.child("HoldoutSeed")->space, "http://schemas.microsoft.com/analysisservices/2008/engine/100/100");
}

TEST_F(Statement, AddsAModel) {
  const char* text =
      R"(ALTER MINING STRUCTURE people ADD MINING MODEL [Tree ID] (id, Income AS Pay REGRESSOR PREDICT_ONLY,
      Gender MODEL_EXISTENCE_ONLY, Basket PREDICT (Item) WITH FILTER(Quantity < 3))
      USING microsoft_decision_trees (minimum_support = 5, COMPLEXITY_PENALTY = 0.5)
      WITH DRILLTHROUGH, FILTER(Secret <> '</Filter>' /* why */))";
  EXPECT_EQ(outline(text),
            "MiningModel(ID=Tree ID 1 Name=Tree ID Algorithm=Microsoft_Decision_Trees AlgorithmParameters("
            "AlgorithmParameter(Name=MINIMUM_SUPPORT Value:int=5) "
            "AlgorithmParameter(Name=COMPLEXITY_PENALTY Value:double=0.5)) AllowDrillThrough=true Columns("
            "Column(ID=Id Name=Id SourceColumnID=Id ID Usage=Key) "
            "Column(ID=Pay Name=Pay SourceColumnID=Income ID Usage=PredictOnly ModelingFlags(ModelingFlag=REGRESSOR)) "
            "Column(ID=Gender Name=Gender SourceColumnID=Gender ID ModelingFlags(ModelingFlag=MODEL_EXISTENCE_ONLY)) "
            "Column(ID=Basket Name=Basket SourceColumnID=Basket ID Usage=Predict Filter=Quantity < 3 Columns("
            "Column(ID=Item Name=Item SourceColumnID=Item ID Usage=Key)))) Filter=Secret <> '</Filter>')");
  EXPECT_EQ(read(text).action, Action::AddModel);
  EXPECT_EQ(read(text).structure_id, "Crowd");
}

TEST_F(Statement, AModelWithoutAListHasAllColumns) {
  host.structures[0].columns.resize(9);
  EXPECT_THAT(outline("ALTER MINING STRUCTURE People ADD MINING MODEL M USING Microsoft_Clustering"),
              HasSubstr("SourceColumnID=Secret ID) Column(ID=Basket Name=Basket SourceColumnID=Basket ID Columns("
                        "Column(ID=Item Name=Item SourceColumnID=Item ID Usage=Key) Column(ID=Quantity"));
}

TEST_F(Statement, CreatesAModelWithItsStructure) {
  const std::string made =
      outline("CREATE MINING MODEL M (K LONG KEY, T TABLE PREDICT (I TEXT KEY)) USING Microsoft_Association_Rules");
  EXPECT_THAT(made, HasSubstr("MiningStructure(ID=M_Structure Name=M_Structure Columns("));
  EXPECT_THAT(made, HasSubstr("MiningModels(MiningModel(ID=M Name=M Algorithm=Microsoft_Association_Rules Columns("
                              "Column(ID=K Name=K SourceColumnID=K Usage=Key) Column(ID=T Name=T SourceColumnID=T "
                              "Usage=Predict Columns(Column(ID=I Name=I SourceColumnID=I Usage=Key))))))"));
}

TEST_F(Statement, AnUnsuitableModelIsLeftForTrainingToRefuse) {
  EXPECT_EQ(refusal("ALTER MINING STRUCTURE People ADD MINING MODEL M (Id, Income) USING Microsoft_Naive_Bayes"), "");
}

TEST_F(Statement, CopiesAModel) {
  const std::string copy = outline("SELECT * INTO Old USING Microsoft_Decision_Trees WITH FILTER(Id > 7) FROM Young");
  EXPECT_THAT(copy, HasSubstr("Name=Old Algorithm=Microsoft_Decision_Trees"));
  EXPECT_THAT(copy, HasSubstr("Filter=Quantity > 1"));
  EXPECT_THAT(copy, testing::EndsWith("Filter=Id > 7)"));
}

TEST_F(Statement, NamesObjectsByTheirIds) {
  const auto is = [&](std::string_view text, Action action, std::string_view model_id) {
    const Change change = read(text);
    EXPECT_EQ(change.action, action) << text;
    EXPECT_EQ(change.structure_id, "Crowd") << text;
    EXPECT_EQ(change.model_id, model_id) << text;
    EXPECT_FALSE(change.feed) << text;
  };
  is("DROP MINING STRUCTURE people", Action::Drop, "");
  is("DROP MINING MODEL Tree", Action::Drop, "Tree ID");
  is("RENAME MINING MODEL Tree TO TREE", Action::Rename, "Tree ID");
  is("DELETE FROM People", Action::Clear, "");
  is("DELETE FROM MINING STRUCTURE People.CASES", Action::ClearCases, "");
  is("DELETE FROM Tree.CONTENT", Action::Clear, "Tree ID");
  is("INSERT INTO MINING MODEL Tree;", Action::Train, "Tree ID");
  is("INSERT INTO People", Action::Train, "");
  EXPECT_EQ(read("RENAME MINING STRUCTURE People TO [New name]").name, "New name");
}

TEST_F(Statement, FeedsTheStructuresColumns) {
  host.structures[0].models[0].columns[1].name = "Sex";
  const mining::Feed plain = *read("INSERT INTO Bayes (Id, SKIP, Sex) OPENQUERY([My source], 'SELECT ''a''')").feed;
  ASSERT_EQ(plain.rows.size(), 1U);
  EXPECT_EQ(plain.rows[0].source, "My source");
  EXPECT_EQ(plain.rows[0].query, "SELECT 'a'");
  EXPECT_THAT(plain.rows[0].targets, testing::ElementsAre("Id", "", "Gender"));

  const mining::Feed shaped =
      *read(R"(INSERT INTO MINING STRUCTURE People (Id, Basket (SKIP, Item), Clicks (SKIP, Step))
      SHAPE {OPENQUERY(S, 'cases')} APPEND ({OPENQUERY(S, 'clicks')} RELATE a TO b) AS Clicks,
      ({OPENQUERY(S, 'items')} RELATE [c] TO 'd') AS Basket)")
           .feed;
  ASSERT_EQ(shaped.rows.size(), 3U);
  EXPECT_THAT(shaped.rows[1], testing::FieldsAre("S", "items", testing::ElementsAre("", "Item"), "Basket", "c", "d"));
  EXPECT_EQ(shaped.rows[2].query, "clicks");
}

TEST_F(Statement, SaysWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"CREATE MINING STRUCTURE S (K INT KEY)", "line 1, column 30: expected LONG, DOUBLE"},
      {"CREATE MINING STRUCTURE S (K LONG)", "expected KEY, KEY TIME"},
      {"CREATE MINING STRUCTURE S (K LONG DISCRETE)", "'S' needs a KEY column"},
      {"CREATE MINING STRUCTURE S (K LONG KEY, k TEXT DISCRETE)", "already a column 'k'"},
      {"CREATE MINING STRUCTURE S (K LONG KEY, T TEXT CONTINUOUS)", "must be LONG, DOUBLE or DATE to be CONTINUOUS"},
      {"CREATE MINING STRUCTURE S (K LONG KEY, T TABLE (U TABLE (V LONG KEY)))", "cannot hold another"},
      {"CREATE MINING STRUCTURE S (K LONG KEY) WITH HOLDOUT (101 PERCENT)", "from 0 to 99"},
      {"CREATE MINING STRUCTURE S (K LONG KEY) more", "the end of the statement"},
      {"CREATE MINING STRUCTURE people (K LONG KEY)", "already has a mining structure 'people'"},
      {"CREATE MINING MODEL M (K LONG KEY PREDICT) USING Microsoft_Clustering", "the key 'K' cannot be predicted"},
      {"CREATE MINING MODEL M (K LONG KEY, X TEXT DISCRETE) USING Magic", "Magic"},
      {"ALTER MINING STRUCTURE Sales ADD MINING MODEL Tree USING Microsoft_Time_Series", "already has a mining model"},
      {"ALTER MINING STRUCTURE Peple ADD MINING MODEL M USING Microsoft_Clustering", "Did you mean 'People'?"},
      {"ALTER MINING STRUCTURE People ADD MINING MODEL M (Id,\n Gendr) USING Microsoft_Clustering",
       "line 2, column 2: the mining structure 'People' has no column 'Gendr'. Did you mean 'Gender'?"},
      {"SELECT * INTO M USING Microsoft_Naive_Bayes WITH FILTER(Agee > 1) FROM Bayes", "Did you mean 'Age'?"},
      {"RENAME MINING MODEL Tree TO Forecast", "already has a mining model"},
      {"DELETE FROM Tree.CASES", "only a structure has cases"},
      {"INSERT INTO People (Gender) OPENQUERY(S, 'q')", "lacks the key column 'Id'"},
      {"INSERT INTO People (Id, Id) OPENQUERY(S, 'q')", "given twice"},
      {"INSERT INTO People (Id, Basket (Item)) OPENQUERY(S, 'q')", "SHAPE must APPEND"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(refusal(text), HasSubstr(message)) << text;
  host.structures[0].models[0].name = "Sales";
  EXPECT_THAT(refusal("DELETE FROM Sales"), HasSubstr("both a structure and a model"));
}

TEST_F(Statement, NamesWhatIsNotSupported) {
  const std::pair<const char*, const char*> cases[] = {
      {"CREATE SESSION MINING MODEL M (K LONG KEY) USING Microsoft_Clustering", "SESSION"},
      {"CREATE MINING MODEL M FROM PMML '<PMML/>'", "PMML"},
      {"CREATE MINING STRUCTURE S (K LONG KEY, X TEXT DISCRETE RELATED TO K)", "RELATED TO"},
      {"CREATE MINING STRUCTURE S (K LONG KEY, X DOUBLE SUPPORT OF K)", "SUPPORT OF"},
      {"EXPORT MINING MODEL Tree TO 'file'", "EXPORT"},
      {"IMPORT FROM 'file'", "IMPORT"},
      {"UPDATE Groups.CONTENT SET NODE_CAPTION = 'x'", "UPDATE"},
      {"CALL GetPredictableAttributes('Bayes')", "CALL"},
      {"CALL System.DataMining.Clustering.GetNodeGraph('x', '', 0)", "CALL"},
      {"INSERT INTO People (Id) OPENROWSET('a', 'b', 'c')", "OPENROWSET"},
      {"INSERT INTO People (Id) (SELECT 1 AS Id)", "from a SELECT"},
      {"INSERT INTO People (Id) @rows", "rowset parameter"},
      {"INSERT INTO People.COLUMN_VALUES (Id) OPENQUERY(S, 'q')", "COLUMN_VALUES"},
  };
  for (const auto& [text, construct] : cases)
    EXPECT_THAT(refusal(text), testing::AllOf(HasSubstr(construct), HasSubstr("is not supported"))) << text;
}

}  // namespace
}  // namespace ck::dmx
