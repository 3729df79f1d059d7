// Microsoft's Adventure Works cube, deployed unchanged: its calculations against DuckDB's SQL on the source tables.

#include "base/text.h"
#include "corpus/both_languages.h"
#include "corpus/judge.h"
#include "corpus/power_bi.h"
#include "corpus/tabular_refresh.h"
#include "mdx/cell_set.h"
#include "model/cube/load.h"
#include "support/answer.h"

namespace ck::corpus {
namespace {

constexpr std::string_view kYears = "[Date].[Calendar Year].[Calendar Year]";
constexpr std::string_view kCurrencies = "[Destination Currency].[Destination Currency].Members";

constexpr std::string_view kViews = R"(
  CREATE VIEW day AS SELECT DateKey, 'CY ' || CalendarYear AS year, strftime(FullDateAlternateKey, '%B %Y') AS month,
    MonthNumberOfYear AS month_number, FiscalYear, FiscalQuarter FROM DimDate;
  CREATE VIEW category AS SELECT ProductKey, EnglishProductCategoryName AS category
    FROM DimProduct JOIN DimProductSubcategory USING (ProductSubcategoryKey) JOIN DimProductCategory USING (ProductCategoryKey);
  CREATE VIEW rate AS SELECT DateKey, CurrencyName AS currency, AverageRate, EndOfDayRate
    FROM FactCurrencyRate JOIN DimCurrency USING (CurrencyKey);
  CREATE VIEW internet AS SELECT *, OrderDateKey AS DateKey FROM FactInternetSales;
  CREATE VIEW reseller AS SELECT *, OrderDateKey AS DateKey FROM FactResellerSales;

  -- Each account and organization under each of its ancestors, with the product of the operators between them.
  CREATE TABLE signs AS WITH RECURSIVE up(AccountKey, above, sign) AS (
    SELECT AccountKey, AccountKey, 1 FROM DimAccount UNION ALL
    SELECT up.AccountKey, ParentAccountKey, if(Operator = '-', -sign, sign)
    FROM up JOIN DimAccount a ON a.AccountKey = above WHERE Operator <> '~' AND ParentAccountKey IS NOT NULL) FROM up;
  CREATE TABLE weights AS WITH RECURSIVE up(OrganizationKey, above, weight) AS (
    SELECT OrganizationKey, OrganizationKey, 1::DOUBLE FROM DimOrganization UNION ALL
    SELECT up.OrganizationKey, ParentOrganizationKey, weight * PercentageOfOwnership::DOUBLE
    FROM up JOIN DimOrganization o ON o.OrganizationKey = above WHERE ParentOrganizationKey IS NOT NULL) FROM up;
  CREATE TABLE books AS
    SELECT year, ScenarioKey, OrganizationKey, OrganizationName, CurrencyName AS currency, AccountKey,
      if(AccountType IN ('Assets', 'Liabilities', 'Balances'), arg_max(amount, DateKey), sum(amount)) AS amount
    FROM (SELECT DateKey, ScenarioKey, OrganizationKey, AccountKey, sum(Amount) AS amount FROM FactFinance GROUP BY ALL)
      JOIN day USING (DateKey) JOIN DimAccount USING (AccountKey) JOIN DimOrganization USING (OrganizationKey)
      JOIN DimCurrency USING (CurrencyKey)
    GROUP BY year, ScenarioKey, OrganizationKey, OrganizationName, currency, AccountKey, AccountType;

  CREATE TABLE quota AS WITH stored AS (
    SELECT FiscalYear, FiscalQuarter, sum(SalesAmountQuota)::DOUBLE AS quota FROM FactSalesQuota
      JOIN (SELECT DISTINCT CalendarYear, CalendarQuarter, FiscalYear, FiscalQuarter FROM DimDate)
      USING (CalendarYear, CalendarQuarter) GROUP BY ALL)
    FROM stored WHERE FiscalYear < 2013
    UNION ALL SELECT 2013, FiscalQuarter, quota * 1.35 FROM stored WHERE FiscalYear = 2012;
)";

class AdventureWorksCube : public RealModel {
 protected:
  engine::Response select(const std::string& columns, const std::string& rows, const std::string& rest = "") {
    // The balance sheet's total is what is left of doubles that cancel.
    return run(
        ck::format("WITH MEMBER [Rounded] AS IIf(IsEmpty([Amount]), NULL, Round([Amount], 4)) "
                   "SELECT {{{}}} ON 0, NON EMPTY {} ON 1 FROM [Adventure Works] {}",
                   columns, rows, rest));
  }

  void expect(const std::string& columns, const std::string& rows, const std::string& slicer, const std::string& sql) {
    const tools::Rows expected = duck_.query(sql);
    ASSERT_FALSE(expected.empty()) << sql;
    std::string fault;
    const std::string error = test::error_of([&] {
      const engine::Response response = select(columns, rows, slicer.empty() ? "" : "WHERE " + slicer);
      fault = tools::first_cell_error(response.cellset());
      fault += tools::difference(expected, tools::tabulate(response.cellset(), {.header = false}), {.ordered = false});
    });
    if (!(error + fault).empty()) ADD_FAILURE() << columns << " by " << rows << "\n" << error << fault;
  }

  /// Returns whether any cell has a value.
  bool evaluates(const std::string& expression) {
    bool has_value = false;
    for (const std::string_view rows : {"[Date].[Calendar Year].Members", "[Date].[Fiscal].[Fiscal Year]",
                                        "[Product].[Product Categories].[Category]"}) {
      std::string fault;
      const std::string error = test::error_of([&] {
        const engine::Response response = run(
            ck::format("WITH MEMBER [Measures].[It] AS {} SELECT [Measures].[It] ON 0, {} ON 1 FROM [Adventure Works] "
                       "CELL PROPERTIES VALUE, FORMATTED_VALUE, FORMAT_STRING, LANGUAGE, BACK_COLOR",
                       expression, rows));
        fault = tools::first_cell_error(response.cellset());
        for (std::size_t row = 0; row < response.cellset().axes[1].size; ++row)
          has_value |= !response.cellset().cell(row).is_null();
      });
      EXPECT_EQ(error + fault, "") << expression << " by " << rows;
    }
    return has_value;
  }

  void check_everything_evaluates() {
    const engine::Response measures = run("SELECT [Measures].AllMembers ON 0 FROM [Adventure Works]");
    std::vector<std::string> names;
    for (const auto& member : measures.cellset().axes[0].hierarchies[0].members) names.push_back(member.unique_name);
    for (const xml::Element& group : cube_.items("MeasureGroups")) {
      for (const xml::Element& measure : group.items("Measures")) {
        const std::string name = "[Measures]." + quote(measure.child_text("Name"), '[', ']');
        if (!std::ranges::contains(names, name)) names.push_back(name);
      }
    }
    EXPECT_EQ(names.size(), 38 + 21);  // Stored and calculated.
    // That one does not aggregate.
    for (const std::string& name : names) EXPECT_EQ(evaluates(name), !name.contains("Price Discount Percent")) << name;
    for (const std::string member : {"[Budget Variance]", "[Budget Variance %]"})
      EXPECT_TRUE(evaluates("([Measures].[Amount], [Scenario].[Scenario]." + member + ")")) << member;

    EXPECT_EQ(cube_.items("Kpis").size(), 12);
    for (const xml::Element& kpi : cube_.items("Kpis")) {
      for (const std::string_view part : {"Value", "Goal", "Status", "Trend"}) {
        const std::string call = ck::format("KPI{}(\"{}\")", part, kpi.child_text("Name"));
        EXPECT_TRUE(evaluates(call)) << call;
      }
    }
  }

  void check_currency_conversion() {
    expect(
        "[Internet Sales Amount], [Internet Tax Amount], [Internet Order Quantity]",
        ck::format("{} * {}", kCurrencies, kYears), "",
        R"(SELECT currency, year, fsum(SalesAmount / AverageRate)::DECIMAL(19, 4), fsum(TaxAmt / AverageRate)::DECIMAL(19, 4),
                sum(OrderQuantity) FROM internet JOIN rate USING (DateKey) JOIN day USING (DateKey) GROUP BY ALL)");
    expect("[Sales Amount]", "[Product].[Category].[Category]", "[Destination Currency].[Destination Currency].[EURO]",
           R"(SELECT category, sum(SalesAmount / AverageRate)
              FROM (FROM internet UNION ALL BY NAME FROM reseller) JOIN rate USING (DateKey) JOIN category USING (ProductKey)
              WHERE currency = 'EURO' GROUP BY ALL)");
    // The default currency is a direct slice.
    expect("[Reseller Sales Amount], [Reseller Gross Profit]", std::string(kYears), "",
           "SELECT year, sum(SalesAmount), sum(SalesAmount - TotalProductCost) FROM reseller JOIN day USING (DateKey) "
           "GROUP BY ALL");
  }

  void check_many_to_many() {
    expect(
        "[Internet Sales Amount], [Internet Order Count]",
        ck::format("[Sales Reason].[Sales Reason Type].[Sales Reason Type] * {}", kYears),
        "[Destination Currency].[Destination Currency].[Yen]",
        R"(SELECT SalesReasonReasonType, year, sum(SalesAmount / AverageRate)::DECIMAL(19, 4), count(DISTINCT SalesOrderNumber)
              FROM internet JOIN rate USING (DateKey) JOIN day USING (DateKey)
                JOIN (SELECT DISTINCT SalesOrderNumber, SalesOrderLineNumber, SalesReasonReasonType
                      FROM FactInternetSalesReason JOIN DimSalesReason USING (SalesReasonKey))
                USING (SalesOrderNumber, SalesOrderLineNumber)
              WHERE currency = 'Yen' GROUP BY ALL)");
  }

  // These three are ROLAP, so their first use reads them from the source.
  void check_order_details() {
    const auto reads = [&](const std::string& dimension) {
      std::size_t statements = 0;
      Job job;
      job.listener = [&](const Event& event) { statements += event.kind == Event::Kind::SourceQuery ? 1 : 0; };
      engine::Request request{engine::Statement{
          ck::format("SELECT Head([{}].[Sales Order Number].Members, 2) ON 0 FROM [Adventure Works]", dimension)}};
      request.properties.set("Catalog", tmsl_.database);
      engine_->execute(request, {"admin", true}, job).checked();
      return statements;
    };
    for (const std::string kind : {"Internet Sales", "Reseller Sales", "Sales Summary"}) {
      EXPECT_GT(reads(kind + " Order Details"), 0) << kind;
      EXPECT_EQ(reads(kind + " Order Details"), 0) << kind;
    }
    expect("[Reseller Order Quantity]", "[Reseller Sales Order Details].[Sales Order Number].[Sales Order Number]", "",
           "SELECT SalesOrderNumber, sum(OrderQuantity) FROM reseller GROUP BY ALL");
    expect("[Internet Order Quantity]", "[Internet Sales Order Details].[Sales Order Number].[Sales Order Number]", "",
           "SELECT SalesOrderNumber, sum(OrderQuantity) FROM internet GROUP BY ALL");
  }

  void check_semi_additive() {
    expect("[Average Rate], [End of Day Rate]", ck::format("{} * {}", kCurrencies, kYears), "",
           "SELECT currency, year, avg(AverageRate), arg_max(EndOfDayRate, DateKey) FROM rate JOIN day USING (DateKey) "
           "GROUP BY ALL");
  }

  void check_accounts() {
    expect("[Rounded]",
           ck::format("Descendants({{[Account].[Accounts].&[1], [Account].[Accounts].&[47]}}) * {}", kYears), "",
           R"(SELECT AccountDescription, year, round(sum(sign * amount), 4)
              FROM books JOIN signs USING (AccountKey) JOIN DimAccount a ON a.AccountKey = above
              WHERE ScenarioKey = 1 AND currency = 'US Dollar' AND above NOT BETWEEN 95 AND 99
              GROUP BY above, AccountDescription, year)");
    expect("[Amount]", ck::format("{} * [Organization].[Organizations].Members * {}", kCurrencies, kYears), "",
           R"(SELECT currency, o.OrganizationName, year, sum(weight * sign * amount)
              FROM books JOIN signs USING (AccountKey) JOIN weights USING (OrganizationKey)
                JOIN DimOrganization o ON o.OrganizationKey = weights.above
              WHERE ScenarioKey = 1 AND signs.above = 47 GROUP BY ALL)");
    // Its formula is Net Sales over Units.
    expect("[Amount]", ck::format("[Organization].[Organizations].&[14].Children * {}", kYears),
           "[Account].[Accounts].&[98]",
           R"(SELECT OrganizationName, year, sum(sign * amount) FILTER (above = 50) / sum(amount) FILTER (above = 97)
              FROM books JOIN signs USING (AccountKey) WHERE ScenarioKey = 1 AND currency = 'US Dollar' GROUP BY ALL)");
    expect("[Amount]", std::string(kYears), "[Scenario].[Scenario].[Budget Variance]",
           R"(SELECT year, sum(sign * if(ScenarioKey = 1, amount, -amount)) FROM books JOIN signs USING (AccountKey)
              WHERE above = 47 AND currency = 'US Dollar' GROUP BY ALL HAVING max(ScenarioKey) = 2)");
  }

  void check_quota_allocation() {
    // Each month of 2011 gets a third, and DimDate puts six months in two of its quarters. Later quarters are frozen.
    expect(
        "[Sales Amount Quota]", "[Date].[Fiscal].[Fiscal Quarter]", "",
        R"(SELECT printf('Q%d FY %d', FiscalQuarter, FiscalYear), quota * if(FiscalYear = 2011, count(DISTINCT month) / 3, 1)
              FROM quota JOIN day USING (FiscalYear, FiscalQuarter) GROUP BY FiscalYear, FiscalQuarter, quota)");
    expect("[Sales Amount Quota]", "[Date].[Fiscal].[Fiscal Year].&[2013]", "",
           "SELECT 'FY 2013', sum(quota) FROM quota WHERE FiscalYear = 2013");
    expect("[Sales Amount Quota]", "Descendants([Date].[Fiscal].[Fiscal Year].&[2011], [Date].[Fiscal].[Month])", "",
           "SELECT DISTINCT month, quota / 3 FROM day JOIN quota USING (FiscalYear, FiscalQuarter) WHERE FiscalYear = "
           "2011");
    expect("[Sales Amount Quota]", "Descendants([Date].[Fiscal].[Fiscal Year].&[2013], [Date].[Fiscal].[Month])", "",
           R"(SELECT DISTINCT month, quota * share FROM day JOIN quota USING (FiscalYear, FiscalQuarter) JOIN (
                SELECT month_number, sum(SalesAmount) / sum(sum(SalesAmount)) OVER (PARTITION BY FiscalQuarter) AS share
                FROM reseller JOIN day USING (DateKey) WHERE FiscalYear = 2012 GROUP BY month_number, FiscalQuarter)
              USING (month_number) WHERE FiscalYear = 2013)");
  }

  void check_dax() {
    const auto ask = [&](const std::string& query) { return run(query); };
    check_power_bi({"'Product'[Category]", "'Product'[Color]", "'Date'[Calendar Year]", "'Date'[Date.MemberValue]",
                    "Internet Sales Amount", "Currency", "[Internet Order Quantity]", "CY "},
                   duck_, ask);
    // Power BI groups by a member's keys beside its caption, and filters by them.
    expect_answer(
        R"(SUMMARIZECOLUMNS('Product'[Category.Key0], 'Product'[Category], TREATAS({1, 3}, 'Product'[Category.Key0]),
                       "Sales", [Internet Sales Amount]))",
        R"(SELECT ProductCategoryKey, category, sum(sales) FROM sold
                       JOIN DimProductCategory ON EnglishProductCategoryName = category
                     WHERE ProductCategoryKey IN (1, 3) GROUP BY ALL)");
    expect_answer(R"(SUMMARIZECOLUMNS(Account[Account Level 02], 'Date'[Calendar Year],
                       TREATAS({"Net Income"}, Account[Account Level 01]), "Amount", ROUND([Amount], 2)))",
                  R"(SELECT AccountDescription, year, round(sum(sign * amount), 2)
                     FROM books JOIN signs USING (AccountKey) JOIN DimAccount a ON a.AccountKey = above
                     WHERE ScenarioKey = 1 AND currency = 'US Dollar' AND ParentAccountKey = 47 GROUP BY ALL)");
    check_both_languages("Adventure Works",
                         {{"Date", "Calendar Year"},
                          {"Date", "Fiscal Quarter"},
                          {"Date", "Month of Year"},
                          {"Ship Date", "Calendar Year"},
                          {"Product", "Category"},
                          {"Product", "Subcategory"},
                          {"Product", "Color"},
                          {"Customer", "Gender"},
                          {"Customer", "Country"},
                          {"Sales Reason", "Sales Reason Type"},
                          {"Sales Territory", "Sales Territory Group"},
                          {"Geography", "Country"},
                          {"Reseller", "Business Type"},
                          {"Employee", "Gender"}},
                         {"Internet Sales Amount", "Internet Order Count", "Customer Count", "Reseller Sales Amount",
                          "Sales Amount", "Internet Gross Profit Margin", "Reseller Ratio to All Products",
                          "Sales Amount Quota", "End of Day Rate", "Average Rate", "Growth in Customer Base"},
                         60, ask);
    for (const auto& row :
         rows_of("SELECT CUBE_NAME FROM $system.MDSCHEMA_CUBES WHERE BASE_CUBE_NAME = 'Adventure Works'")) {
      const engine::Discover request{"DISCOVER_CSDL_METADATA", {{"PERSPECTIVE_NAME", {row[0].text()}}}};
      EXPECT_THAT(send({request}).rowset().rows[0][0].text(), testing::HasSubstr("Account Level 02"));
    }
  }

  xml::Element cube_;
};

// One test, so that the cube is processed once.
TEST_F(AdventureWorksCube, CalculationsEqualSql) {
  const xml::Element database = assl::load(test::corpus_path("corpus/adventureworks-multidimensional"));
  cube_ = by_id(database.items("Cubes"), "Adventure Works");
  deploy("adventureworks-multidimensional");
  send({engine::Command{xml::parse(
           ck::format("<Process xmlns='{}'><Object><DatabaseID>{}</DatabaseID><CubeID>Adventure Works</CubeID></Object>"
                      "<Type>ProcessFull</Type></Process>",
                      engine::kCommandSpace, database.child_text("ID")))}})
      .checked();
  duck_.run(std::string(kViews));

  check_order_details();
  check_currency_conversion();
  check_many_to_many();
  check_semi_additive();
  check_accounts();
  check_quota_allocation();
  check_everything_evaluates();
  cube_name_ = "Adventure Works";
  check_dax();
}

}  // namespace
}  // namespace ck::corpus
