// Real tabular models, refreshed from AdventureWorksDW. The SQL was written from what their measures are meant to give.

#include "corpus/both_languages.h"
#include "corpus/power_bi.h"
#include "support/sketch.h"

namespace ck::corpus {
namespace {

const std::string kCategories =
    " LEFT JOIN DimProduct USING (ProductKey) LEFT JOIN DimProductSubcategory USING (ProductSubcategoryKey)"
    " LEFT JOIN DimProductCategory USING (ProductCategoryKey) ";

/// For each month of the calendar, a figure of the facts in that month and in periods around it.
std::string months(const std::string& facts, const std::string& date_key, const std::string& figure) {
  return ck::format(R"(
    WITH months AS (
      SELECT CalendarYear AS year, MonthNumberOfYear AS month, CalendarYear * 4 + CalendarQuarter AS quarter,
             count(DISTINCT DateKey) AS days, sum({2}) AS figure
      FROM DimDate LEFT JOIN {0} ON {1} = DateKey GROUP BY ALL
    ), periods AS (
      SELECT year, month, sum(figure) OVER (PARTITION BY year ORDER BY month) AS year_to_date,
             sum(figure) OVER (PARTITION BY quarter ORDER BY month) AS to_date,
             sum(figure) OVER (ORDER BY quarter RANGE BETWEEN 1 PRECEDING AND 1 PRECEDING) AS previous,
             sum(days) OVER (PARTITION BY quarter ORDER BY month) AS days_to_date,
             sum(days) OVER (PARTITION BY quarter) AS quarter_days
      FROM months
    ) )",
                    facts, date_key, figure);
}

class TabularAdventureWorks : public RealModel {
 protected:
  /// What the models of levels 1200 and 1400 share.
  void expect_reseller_sales() {
    expect_answer(
        R"(SUMMARIZECOLUMNS('Date'[Calendar Year], 'Product Category'[Product Category Name],
                       "a", [Reseller Total Sales], "b", [Reseller Total Units], "c", [Reseller Distinct Count Sales Order],
                       "d", [Reseller Order Lines Count], "e", SUM('Reseller Sales'[Gross Profit])))",
        "SELECT OrderDateKey // 10000, EnglishProductCategoryName, sum(SalesAmount), sum(OrderQuantity), "
        "count(DISTINCT SalesOrderNumber), count(*), sum(SalesAmount - TotalProductCost) FROM FactResellerSales" +
            kCategories + "GROUP BY ALL");
    expect_answer(R"(SUMMARIZECOLUMNS('Date'[Calendar Year], 'Date'[Month], "a", [Reseller Current Quarter Sales],
                       "b", [Reseller Previous Quarter Sales], "c", [Days In Current Quarter to Date],
                       "d", [Days In Current Quarter]))",
                  months("FactResellerSales", "OrderDateKey", "SalesAmount") +
                      "SELECT year, month, to_date, previous, days_to_date, quarter_days FROM periods");
    expect_answer(R"(SUMMARIZECOLUMNS('Sales Territory'[Sales Territory Country], "a", [Total Units Sold],
                       "b", [Distinct Count Sales Orders], "c", [Total Tax Amount]))",
                  R"(SELECT SalesTerritoryCountry, sum(OrderQuantity), count(DISTINCT SalesOrderNumber), sum(TaxAmt)
                     FROM (FROM FactResellerSales UNION ALL BY NAME FROM FactInternetSales)
                       JOIN DimSalesTerritory USING (SalesTerritoryKey) GROUP BY ALL)");
    expect_answer(R"(SUMMARIZECOLUMNS('Sales Territory'[Sales Territory Region],
                       "a", [Reseller Total Sales - Sales Territory sliced by Employee]))",
                  R"(SELECT SalesTerritoryRegion, sum(SalesAmount)
                     FROM FactResellerSales JOIN DimEmployee seller USING (EmployeeKey)
                       JOIN DimSalesTerritory area ON area.SalesTerritoryKey = seller.SalesTerritoryKey GROUP BY ALL)");
    expect_answer(R"(SELECTCOLUMNS(Product, "a", Product[ProductKey], "b", Product[Product Category Name],
                       "c", Product[Product SubCategory Name]))",
                  "SELECT ProductKey, EnglishProductCategoryName, EnglishProductSubcategoryName "
                  "FROM (SELECT ProductKey FROM DimProduct)" +
                      kCategories);
  }
};

TEST_F(TabularAdventureWorks, Level1200) {
  deploy("adventureworks-tabular-1200/Model.bim");
  run("@refresh(full)");
  expect_measures_evaluate(58, "'Date'[Calendar Year]", "'Product Category'[Product Category Name]");
  expect_reseller_sales();
  expect_answer(
      R"(SUMMARIZECOLUMNS(Geography[Country Region Name], Currency[Currency Code], "a", [Internet Total Sales],
                     "b", [Internet Total Gross Profit], "c", [Internet Total Freight]))",
      R"(SELECT EnglishCountryRegionName, CurrencyAlternateKey, sum(SalesAmount),
                          sum(SalesAmount - TotalProductCost), sum(Freight)
                   FROM FactInternetSales JOIN DimCustomer USING (CustomerKey) JOIN DimGeography USING (GeographyKey)
                     JOIN DimCurrency USING (CurrencyKey) GROUP BY ALL)");
  expect_answer(R"(SELECTCOLUMNS(Reseller, "a", Reseller[ResellerKey], "b", Reseller[Test1], "c", Reseller[Test2]))",
                "SELECT ResellerKey, AnnualSales, AnnualSales FROM DimReseller");
}

TEST_F(TabularAdventureWorks, AnswersPowerBi) {
  deploy("adventureworks-tabular-1400-m/Model.bim");
  run("@refresh(full)");
  check_power_bi({"'Product'[ProductCategoryName]", "'Product'[Color]", "'Date'[CalendarYear]", "'Date'[Date]",
                  "InternetTotalSales", R"(\$#,0;(\$#,0);\$#,0)", "CALCULATE(SUM('Internet Sales'[OrderQuantity]))"},
                 duck_, [&](const std::string& query) { return run(query); });
}

TEST_F(TabularAdventureWorks, MdxAndDaxAgree) {
  deploy("adventureworks-tabular-1200/Model.bim");
  run("@refresh(full)");
  const auto ask = [&](const std::string& query) { return run(query); };
  check_both_languages("Model",
                       {{"Date", "Calendar Year"},
                        {"Date", "Fiscal Quarter"},
                        {"Date", "Month Name"},
                        {"Product Category", "Product Category Name"},
                        {"Product", "Color"},
                        {"Product", "Class"},
                        {"Customer", "Gender"},
                        {"Geography", "Country Region Name"},
                        {"Reseller", "Business Type"}},
                       {"Internet Total Sales", "Internet Distinct Count Sales Order", "Reseller Total Units",
                        "Reseller Current Quarter Sales", "Internet Previous Quarter Sales", "Total Gross Profit"},
                       60, ask);
}

TEST_F(TabularAdventureWorks, Level1400) {
  deploy("adventureworks-tabular-1400/Model.bim");
  EXPECT_THAT(test::error_of([&] { run("@refresh(full)"); }), testing::HasSubstr("Internet Sales 2010"));
  run(R"({"alter": {"object": @object(partition "Internet Sales/Internet Sales 2010"),
            "partition": {"name": "Internet Sales 2010", "source": {"dataSource": "SqlServer localhost",
              "query": "SELECT * FROM [dbo].[FactInternetSales] WHERE [OrderDateKey] <= 20101231"}}}})");
  run("@refresh(full)");
  expect_measures_evaluate(57, "'Date'[Calendar Year]", "'Product Category'[Product Category Name]");
  expect_reseller_sales();
  expect_answer(R"(SUMMARIZECOLUMNS('Date'[Calendar Year], 'Date'[Month], "a", [Internet Current Quarter Gross Profit],
                     "b", [Internet Previous Quarter Gross Profit]))",
                months("FactInternetSales", "DueDateKey", "SalesAmount - TotalProductCost") +
                    "SELECT year, month, to_date, previous FROM periods WHERE coalesce(to_date, previous) IS NOT NULL");
  // Internet sales filter the products, and so the sales of resellers.
  expect_answer(R"(SUMMARIZECOLUMNS(Customer[Last Name], "a", COUNTROWS(Product), "b", [Reseller Total Units]))",
                R"(SELECT LastName, count(*), sum(units)
                   FROM (SELECT DISTINCT LastName, ProductKey FROM FactInternetSales JOIN DimCustomer USING (CustomerKey))
                     LEFT JOIN (SELECT ProductKey, sum(OrderQuantity) AS units FROM FactResellerSales GROUP BY ALL)
                       USING (ProductKey) GROUP BY ALL)");
}

TEST_F(TabularAdventureWorks, Level1400WithM) {
  deploy("adventureworks-tabular-1400-m/Model.bim");
  run("@refresh(full)");
  expect_measures_evaluate(21, "'Date'[CalendarYear]", "Geography[Country]");
  expect_answer(
      R"(SUMMARIZECOLUMNS(Product[ProductCategoryName], Geography[Country], "a", [InternetTotalSales],
                     "b", [InternetTotalMargin], "c", [InternetDistinctCountSalesOrder], "d", [InternetOrderLinesCount]))",
      "SELECT EnglishProductCategoryName, EnglishCountryRegionName, sum(SalesAmount), "
      "sum(SalesAmount - TotalProductCost), count(DISTINCT SalesOrderNumber), count(*) FROM FactInternetSales" +
          kCategories + "JOIN DimCustomer USING (CustomerKey) JOIN DimGeography USING (GeographyKey) GROUP BY ALL");
  expect_answer(R"(SUMMARIZECOLUMNS('Date'[CalendarYear], 'Date'[MonthNumberOfYear], "a", [YTD InternetTotalSales],
                     "b", [InternetCurrentQuarterSales], "c", [InternetPreviousQuarterSales],
                     "d", [DaysCurrentQuarterToDate], "e", ROUND([InternetCurrentQuarterSalesPerformance], 2)))",
                months("FactInternetSales", "OrderDateKey", "SalesAmount") +
                    "SELECT year, month, year_to_date, to_date, previous, days_to_date, "
                    "round(to_date / (previous * days_to_date / quarter_days), 2) FROM periods");
  expect_answer(R"(SELECTCOLUMNS(Employee, "a", Employee[EmployeeKey], "b", Employee[Path], "c", Employee[Level1],
                     "d", Employee[Level3], "e", Employee[Level5]))",
                R"(WITH RECURSIVE people AS (
                     SELECT *, concat(FirstName, ' ', MiddleName, ' ', LastName) AS name FROM DimEmployee
                   ), chain AS (
                     SELECT EmployeeKey AS id, id::TEXT AS path, [name] AS names FROM people WHERE ParentEmployeeKey IS NULL
                     UNION ALL
                     SELECT EmployeeKey, path || '|' || EmployeeKey, names || [name] FROM chain JOIN people ON ParentEmployeeKey = id
                   ) SELECT id, path, names[1], names[3], names[5] FROM chain)");
}

TEST_F(TabularAdventureWorks, ScriptsOfLevel1200) {
  for (const std::string name : {"Source", "Target"}) {
    deploy("alm-create-scripts/Test1200_" + name + ".xmla");
    run("@refresh(full)");
    expect_measures_evaluate(name == "Source" ? 2 : 0, "DimDate[CalendarYear]", "DimProduct[Color]");
    expect_answer(
        R"(SUMMARIZECOLUMNS(DimProduct[Color], DimCustomer[Gender], "a", ROUND(AVERAGE(FactInternetSales[SalesAmount]), 0)))",
        "SELECT Color, Gender, round(avg(SalesAmount)) FROM FactInternetSales JOIN DimProduct USING (ProductKey) "
        "JOIN DimCustomer USING (CustomerKey) GROUP BY ALL");
  }
}

TEST_F(TabularAdventureWorks, ScriptsOfLevel1103) {
  for (const std::string name : {"Source", "Target"}) {
    deploy("alm-create-scripts/Test1103_" + name + ".xmla");
    send({engine::Command{tools::process_command(tmsl_.database, "full")}}).checked();
    expect_measures_evaluate(name == "Source" ? 3 : 2, "DimDate[CalendarYear]", "FactProductInventory[UnitsOut]");
    expect_answer(R"(SUMMARIZECOLUMNS(DimDate[CalendarYear], "a", [Average of UnitsIn], "b", [Count of UnitsIn]))",
                  "SELECT DateKey // 10000, avg(UnitsIn), count(*) FROM FactProductInventory GROUP BY ALL");
  }
}

}  // namespace
}  // namespace ck::corpus
