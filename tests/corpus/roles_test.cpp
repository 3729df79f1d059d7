// Roles on real models: every way of reading is walked, and nothing that a role forbids may turn up.

#include <set>

#include "base/text.h"
#include "corpus/tabular_refresh.h"
#include "engine/users.h"
#include "engine/views.h"
#include "mdx/cell_set.h"
#include "model/cube/load.h"
#include "model/roles.h"
#include "support/answer.h"
#include "support/assl.h"
#include "support/sketch.h"
#include "xmla/strict.h"

namespace ck::corpus {
namespace {

using testing::HasSubstr;

/// The kinds of role in the corpus's `expert-cube`. An employee's e-mail address stands for its users, and the
/// resellers' sales for its bridge table.
constexpr std::string_view kRoles = R"(
  role Country country ReadSourceData=Allowed
    allow "Sales Territory.Sales Territory Country" VisualTotals=1 as {[Sales Territory].[Sales Territory Country].&[Canada]}
  role Resellers jae0@adventure-works.com ReadSourceData=Allowed
    allow Reseller.Reseller shared VisualTotals=1 as
      NonEmpty(Reseller.[Reseller Name].Members,
        (StrToMember("[Employee].[Email Address].[" + UserName() + "]"), [Measures].[Reseller Sales Count]))
  role Team amy0@adventure-works.com ReadSourceData=Allowed
    allow "Employee.Parent Employee Key" shared VisualTotals=1 as
      Generate(
        Exists([Employee].[Employee Name].[Employee Name].Members, StrToMember('[Employee].[Email Address].[' + UserName() + ']')),
        {LinkMember(Employee.[Employee Name].CurrentMember, Employee.Employees)})
  role Procedure procedure
    allow "Sales Territory.Sales Territory Country" shared as SecurityUDF.SecuritySet()
  role "Cells of a country" cells1
    cells Read as
      [Sales Territory].[Sales Territory Country].CurrentMember IS [Sales Territory].[Sales Territory Country].&[Canada]
  role "Cells of measures" cells2
    cells Read as
      ([Measures].CurrentMember IS [Measures].[Reseller Sales-Sales Amount])
      OR ([Measures].CurrentMember IS [Measures].[Reseller Sales-Tax Amount])
  role "Contingent cells" cells3
    cells ReadContingent as
      [Measures].CurrentMember IS [Measures].[Reseller Sales-Sales Amount]
      OR ([Measures].CurrentMember IS [Measures].[Reseller Sales-Total Product Cost] AND
          [Sales Territory].[Sales Territory Country].CurrentMember IS [Sales Territory].[Sales Territory Country].&[Canada])
      OR [Measures].CurrentMember IS [Measures].[Gross Profit]
  role "Dynamic cells" linda3@adventure-works.com
    cells Read as
      NOT (Measures.CurrentMember IS Measures.[Gross Profit]
           AND (StrToMember("[Employee].[Email Address].[" + UserName() + "]"), Measures.[Reseller Sales Count]) = 0
           OR Reseller.[Reseller Name].CurrentMember IS Reseller.[Reseller Name].[All])
)";

constexpr std::string_view kScript = R"(<MdxScripts><MdxScript><ID>Profit</ID><Commands><Command><Text>CALCULATE;
  CREATE MEMBER CURRENTCUBE.[Measures].[Gross Profit] AS
    [Measures].[Reseller Sales-Sales Amount] - [Measures].[Reseller Sales-Total Product Cost];
  CREATE SET CURRENTCUBE.[Large Resellers] AS
    TopCount([Reseller].[Reseller Name].[Reseller Name], 50, [Measures].[Reseller Sales-Sales Amount]);
  CREATE SET CURRENTCUBE.[Europe] AS
    {[Sales Territory].[Sales Territory Country].&amp;[France], [Sales Territory].[Sales Territory Country].&amp;[Germany]};
</Text></Command></Commands></MdxScript></MdxScripts>)";

constexpr std::string_view kCube = "[Analysis Services Tutorial]";
constexpr std::string_view kAmount = "[Measures].[Reseller Sales-Sales Amount]";
constexpr std::string_view kCountries = "[Sales Territory].[Sales Territory Country].[Sales Territory Country]";
constexpr std::string_view kFigures =
    "{[Reseller Sales-Sales Amount], [Reseller Sales-Tax Amount], [Reseller Sales-Total Product Cost], [Gross Profit]}";

class RealRoles : public RealModel {
 protected:
  void deploy_tutorial() {
    xml::Element database = assl::load(test::corpus_path("corpus/adventureworks-tutorial"));
    database.child("Cubes")->children.front().children.push_back(tools::assl::parse(kScript));
    tools::Sketch(kRoles).add_roles_to(database);
    tmsl_.database = database.child_text("Name");
    const engine::Response deployed = send({engine::Deploy{database, {{"", data_}}}});
    EXPECT_THAT(deployed.checked().warnings(),
                testing::Contains(HasSubstr("The role 'Procedure' cannot be evaluated")));
    send({engine::Command{xml::parse(ck::format(
             "<Process xmlns='{}'><Object><DatabaseID>{}</DatabaseID></Object><Type>ProcessFull</Type></Process>",
             engine::kCommandSpace, database.child_text("ID")))}})
        .checked();
    duck_.run(R"(CREATE VIEW wide AS
                   SELECT f.*, (SalesAmount - TotalProductCost)::DOUBLE AS profit, SalesTerritoryCountry AS country,
                     EmailAddress, ParentEmployeeKey
                   FROM FactResellerSales f JOIN DimSalesTerritory USING (SalesTerritoryKey)
                     JOIN DimEmployee USING (EmployeeKey))");
  }

  /// As `user_`, who logs in by that name, or else as an administrator.
  engine::Response ask(engine::Request request) {
    request.properties.set("Catalog", tmsl_.database);
    return engine_->execute(request, {user_.empty() ? "admin" : user_, user_.empty()}, {});
  }

  void log_in(const std::string& user) {
    user_ = user;
    engine_->users().change([&](engine::Users::Table& users) { users[engine::Users::key_of(user)] = {{user}}; });
  }

  std::string answer_text(const engine::Request& request) { return test::strict_text(request, ask(request)); }

  /// Each rowset, as a request and as a view, whether it answers or refuses. Members are those of one dimension.
  std::string all_rowsets(const std::string& dimension) {
    std::string text;
    for (const auto& row : rows_of("SELECT SchemaName FROM $system.DISCOVER_SCHEMA_ROWSETS")) {
      engine::Discover discover{row[0].text()};
      std::string view = "SELECT * FROM $system." + discover.type;
      if (discover.type == "MDSCHEMA_MEMBERS") {
        discover.restrictions["DIMENSION_UNIQUE_NAME"] = {dimension};
        view += ck::format(" WHERE [DIMENSION_UNIQUE_NAME] = '{}'", dimension);
      }
      text += answer_text({discover}) + answer_text({engine::Statement{view}});
    }
    return text;
  }

  /// The rowsets, the named sets, and each hierarchy of the dimension with its members' properties, neighbours and
  /// facts.
  std::string all_of_cube(const std::string& dimension) {
    std::string text = all_rowsets(dimension);
    const auto select = [&](const std::string& rest) {
      const engine::Request request{engine::Statement{rest + " ON 1 FROM " + std::string(kCube)}};
      const engine::Response response = ask(request);
      EXPECT_EQ(response.error(), nullptr) << rest << response.error()->what();
      text += test::strict_text(request, response);
    };
    const std::string of = ck::format("[DIMENSION_UNIQUE_NAME] = '{}'", dimension);
    std::string properties = "PARENT_UNIQUE_NAME, MEMBER_KEY, MEMBER_VALUE, CHILDREN_CARDINALITY";
    for (const auto& row :
         rows_of("SELECT DISTINCT PROPERTY_NAME FROM $system.MDSCHEMA_PROPERTIES WHERE PROPERTY_TYPE = 1 AND " + of)) {
      properties += ", " + quote(row[0].text(), '[', ']');
    }
    for (const auto& row : rows_of("SELECT HIERARCHY_UNIQUE_NAME FROM $system.MDSCHEMA_HIERARCHIES WHERE " + of)) {
      select(
          ck::format("WITH MEMBER [Measures].[Near] AS SetToStr({{{0}.PrevMember, {0}.NextMember, {0}.FirstSibling, "
                     "{0}.Parent.LastChild, {0}.DefaultMember}}) "
                     "SELECT {{{1}, [Near]}} ON 0, {0}.AllMembers DIMENSION PROPERTIES {2}",
                     row[0].text(), kAmount, properties));
    }
    for (const auto& row :
         rows_of("SELECT HIERARCHY_NAME FROM $system.MDSCHEMA_HIERARCHIES WHERE HIERARCHY_ORIGIN > 1 AND " + of)) {
      const std::string attribute = ck::format("[${}.[{}]", dimension.substr(1), row[0].text());
      const engine::Response response = ask({engine::Statement{
          ck::format("DRILLTHROUGH MAXROWS 100000 SELECT {0} ON 0 FROM {1} RETURN {2}, UniqueName({2})", kAmount, kCube,
                     attribute)}});
      std::set<std::string> shown;
      for (const auto& fact : response.rowset().rows) shown.insert({to_text(fact[0]), to_text(fact[1])});
      for (const std::string& name : shown) xml::escape(name + "\n", text);
    }
    for (const char* set : {"[Large Resellers]", "[Europe]"}) select(ck::format("SELECT {} ON 0, {}", kAmount, set));
    return text;
  }

  /// The walk finds each of the forbidden texts for an administrator, and none for the user.
  template <typename Walk>
  void expect_hidden(const std::string& user, const std::string& forbidden_sql, Walk walk) {
    user_.clear();
    const std::string whole = walk();
    log_in(user);
    const std::string seen = walk();
    const tools::Rows forbidden = duck_.query(forbidden_sql);
    ASSERT_FALSE(forbidden.empty());
    for (const auto& row : forbidden) {
      std::string escaped;
      xml::escape(row[0].text(), escaped);
      EXPECT_TRUE(whole.contains(escaped)) << escaped;
      EXPECT_FALSE(seen.contains(escaped)) << user << " sees " << escaped;
    }
  }

  void expect_figures(const std::string& statement, const std::string& sql) {
    const engine::Response response = ask({engine::Statement{statement}});
    const tools::Rows rows = statement.starts_with("EVALUATE") ? response.rowset().rows
                                                               : tools::tabulate(response.cellset(), {.header = false});
    const tools::Rows expected = duck_.query(sql);
    ASSERT_FALSE(expected.empty()) << sql;
    EXPECT_EQ(tools::difference(expected, rows, {.ordered = false}), "") << user_ << ": " << statement;
  }

  /// By country and by reseller, and in total, with the rows of `wide` that pass the condition.
  void expect_visual_totals(const std::string& condition) {
    const auto by = [&](std::string_view members, std::string_view all, std::string_view column) {
      expect_figures(
          ck::format("SELECT {{{}, [Gross Profit]}} ON 0, NON EMPTY {} ON 1 FROM {}", kAmount, members, kCube),
          ck::format("SELECT coalesce({0}::TEXT, '{1}'), sum(SalesAmount), sum(profit) FROM wide WHERE {2} GROUP BY "
                     "ROLLUP ({0})",
                     column, all, condition));
    };
    by("[Sales Territory].[Sales Territory Country].Members", "All Sales Territories", "country");
    by("[Reseller].[Reseller Name].Members", "All Resellers", "ResellerKey");
  }

  /// `shown` has a condition for each of `kFigures`. The countries are asked for on an axis, and in subselects.
  void expect_cells(const std::string& user, const std::array<std::string_view, 4>& shown) {
    log_in(user);
    const std::string figures = ck::format(
        "sum(SalesAmount) FILTER ({}), sum(TaxAmt) FILTER ({}), sum(TotalProductCost) FILTER ({}), "
        "sum(profit) FILTER ({}) FROM wide",
        shown[0], shown[1], shown[2], shown[3]);
    expect_figures(
        ck::format("SELECT {} ON 0, Except({}, {}.[NA]) ON 1 FROM {}", kFigures, kCountries, kCountries, kCube),
        "SELECT country, " + figures + " GROUP BY ALL");
    for (const char* country : {"Canada", "France"}) {
      expect_figures(
          ck::format("SELECT {} ON 0 FROM (SELECT {}.[{}] ON 0 FROM {})", kFigures, kCountries, country, kCube),
          ck::format("SELECT {} WHERE country = '{}'", figures, country));
    }
  }

  std::string user_;
};

TEST_F(RealRoles, TheKindsOfExpertCubeOnTheTutorialCube) {
  deploy_tutorial();

  expect_hidden("country",
                "SELECT unnest([SalesTerritoryCountry, SalesTerritoryRegion]) FROM DimSalesTerritory "
                "WHERE SalesTerritoryCountry NOT IN ('Canada', 'NA')",
                [&] { return all_of_cube("[Sales Territory]"); });
  expect_visual_totals("country = 'Canada'");

  const std::string own_resellers = "SELECT ResellerKey FROM wide WHERE EmailAddress = 'jae0@adventure-works.com'";
  expect_hidden("jae0@adventure-works.com",
                ck::format("SELECT '[Reseller Name].&[' || ResellerKey || ']' FROM DimReseller WHERE ResellerKey % 5 = "
                           "0 AND ResellerKey NOT IN ({})",
                           own_resellers),
                [&] { return all_of_cube("[Reseller]"); });
  expect_visual_totals(ck::format("ResellerKey IN ({})", own_resellers));

  const std::string team =
      "(EmailAddress = 'amy0@adventure-works.com' OR ParentEmployeeKey IN "
      "(SELECT EmployeeKey FROM DimEmployee WHERE EmailAddress = 'amy0@adventure-works.com'))";
  expect_hidden("amy0@adventure-works.com",
                "SELECT EmailAddress FROM DimEmployee WHERE NOT coalesce(" + team + ", false)",
                [&] { return all_of_cube("[Employee]"); });
  expect_visual_totals(team);

  log_in("procedure");
  const std::string refused = all_rowsets("[Sales Territory]");
  EXPECT_THAT(refused, HasSubstr("the role 'Procedure' cannot be evaluated"));
  EXPECT_FALSE(refused.contains("Canada"));
  EXPECT_THAT(test::error_of([&] { ask({engine::Statement{"SELECT FROM " + std::string(kCube)}}).checked(); }),
              HasSubstr("Access is denied"));

  const std::string_view canada = "country = 'Canada'";
  expect_cells("cells1", {canada, canada, canada, canada});
  expect_cells("cells2", {"true", "true", "false", "false"});
  expect_cells("cells3", {"true", "false", canada, canada});
  expect_cells("linda3@adventure-works.com", {"false", "false", "false", "false"});
  expect_figures(
      ck::format("SELECT {{{}, [Gross Profit]}} ON 0, NON EMPTY [Reseller].[Reseller Name].Members ON 1 FROM {}",
                 kAmount, kCube),
      "SELECT ResellerKey, sum(SalesAmount), if(bool_or(EmailAddress = 'linda3@adventure-works.com'), "
      "sum(profit), NULL) FROM wide GROUP BY ResellerKey");
}

TEST_F(RealRoles, TheTabularTutorialsGeneralUsers) {
  deploy("adventureworks-tabular-1400-m/Model.bim");
  run("@refresh(full)");
  const auto walk = [&] {
    std::string text = all_rowsets("[Geography]");
    for (const char* query : {"Geography", "ALL(Geography)", "TOPN(500, ALL(Customer), Customer[CustomerKey])",
                              "SUMMARIZE(ALL('Internet Sales'), Geography[Country], Geography[StateProvinceName])",
                              "SUMMARIZECOLUMNS(Geography[Country], \"a\", CALCULATE([InternetTotalSales], ALL()))"}) {
      text += answer_text({engine::Statement{std::string("EVALUATE ") + query}});
    }
    return text;
  };
  expect_hidden("EXAMPLE\\user1",
                "SELECT DISTINCT StateProvinceName FROM DimGeography WHERE CountryRegionCode <> 'US' AND "
                "StateProvinceName SIMILAR TO '[A-Za-z ]+' AND StateProvinceName NOT IN "
                "(SELECT City FROM DimGeography UNION SELECT FirstName FROM DimCustomer) UNION ALL SELECT "
                "'Customer[Phone]' UNION ALL "
                "(SELECT EmailAddress FROM (FROM DimCustomer ORDER BY CustomerKey DESC LIMIT 500) "
                "JOIN DimGeography USING (GeographyKey) WHERE CountryRegionCode <> 'US' AND length(EmailAddress) > 29)",
                walk);
  expect_figures(
      R"(EVALUATE SUMMARIZECOLUMNS(Geography[Country], 'Date'[CalendarYear], "a", [InternetTotalSales],
                                   "b", [InternetDistinctCountSalesOrder]))",
      "SELECT EnglishCountryRegionName, OrderDateKey // 10000, sum(SalesAmount), count(DISTINCT SalesOrderNumber) "
      "FROM FactInternetSales JOIN DimCustomer USING (CustomerKey) JOIN DimGeography USING (GeographyKey) "
      "WHERE CountryRegionCode = 'US' GROUP BY ALL");
}

// These have no data here, so this shows only that their roles are read and their expressions bind.
TEST_F(RealRoles, NoOtherSampleHasARoleThatCannotBeEvaluated) {
  for (const char* model : {"adventureworks-tabular-1200/Model.bim", "alm-create-scripts/Test1103_Source.xmla",
                            "contoso-refresh-policy/Contoso.bim", "sales-tmdl/definition",
                            "solution-templates-1200/edfi_model.xmla", "expert-cube"}) {
    deploy(model);
    const engine::Definition& definition = *engine_->database(tmsl_.database)->definition();
    EXPECT_FALSE(definition.roles->empty()) << model;
    const std::vector<std::string> notices = engine::role_notices(definition);
    if (std::string_view(model) == "expert-cube") {
      EXPECT_THAT(notices, testing::ElementsAre(HasSubstr("'Dynamic Security - Using SP'")));
    } else {
      EXPECT_THAT(notices, testing::IsEmpty()) << model;
    }
  }
}

}  // namespace
}  // namespace ck::corpus
