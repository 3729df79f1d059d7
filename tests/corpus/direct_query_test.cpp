// Microsoft's DirectQuery sample, against DuckDB's SQL on the same files.

#include "corpus/tabular_refresh.h"
#include "model/tabular/json.h"

namespace ck::corpus {
namespace {

class DirectQuerySample : public RealModel {
 protected:
  void write(const std::string& table, const std::string& query) {
    duck_.run(ck::format("COPY ({}) TO {}", query, tools::sql_text(folder_.path("other/" + table + ".parquet"))));
  }

  /// Its warehouse has a table and a column that AdventureWorksDW lacks.
  void deploy_sample() {
    std::filesystem::create_directories(folder_.path("other"));
    for (const std::string table :
         {"DimCustomer", "DimDate", "DimGeography", "DimProduct", "DimProductCategory", "DimProductSubcategory"})
      write(table, "FROM " + table);
    write("FactInternetSales", "SELECT *, ShipDate AS LastUpdateDate FROM FactInternetSales");
    write("FactInternetSalesAgg", R"(
      SELECT OrderDateKey, CustomerKey, ProductSubcategoryKey, sum(SalesAmount) AS SalesAmount_Sum,
             sum(UnitPrice) AS UnitPrice_Sum, count(UnitPrice) AS UnitPrice_Count, count(*) AS FactInternetSales_Count
      FROM FactInternetSales JOIN DimProduct USING (ProductKey) GROUP BY ALL)");
    const std::string bim = text_of("directquery-1400/Model.bim");
    tmsl_.database = json::parse(bim).required("name").string();
    send({engine::Deploy{.sources = {{"", folder_.path("other")}}, .bim = bim}}).checked();
    run("@refresh(full)");
  }
};

TEST_F(DirectQuerySample, AnswersFromItsSource) {
  deploy_sample();
  expect_answer(R"(SUMMARIZECOLUMNS(DimGeography[Country], DimDate[CalendarYear], "a", [InternetTotalSales],
                                    "b", [InternetDistinctCountSalesOrder], "c", [InternetTotalMargin]))",
                R"(SELECT EnglishCountryRegionName, CalendarYear, sum(SalesAmount), count(DISTINCT SalesOrderNumber),
                          sum(SalesAmount - TotalProductCost)
                   FROM FactInternetSales JOIN DimCustomer USING (CustomerKey) JOIN DimGeography USING (GeographyKey)
                     JOIN DimDate ON DateKey = OrderDateKey GROUP BY ALL)");
  expect_answer(R"(SUMMARIZECOLUMNS(DimProduct[ProductCategoryName], "a", [InternetTotalUnits]))",
                R"(SELECT EnglishProductCategoryName, sum(OrderQuantity)
                   FROM FactInternetSales JOIN DimProduct USING (ProductKey)
                     JOIN DimProductSubcategory USING (ProductSubcategoryKey)
                     JOIN DimProductCategory USING (ProductCategoryKey) GROUP BY ALL)");
  expect_answer(R"(SUMMARIZECOLUMNS(DimDate[MonthNumberOfYear], TREATAS({2013}, DimDate[CalendarYear]),
                                    "a", [YTD InternetTotalSales]))",
                R"(SELECT month(OrderDate) AS m, sum(sum(SalesAmount)) OVER (ORDER BY month(OrderDate))
                   FROM FactInternetSales WHERE year(OrderDate) = 2013 GROUP BY month(OrderDate))");
  expect_answer("{ (SUM(FactInternetSalesAgg[SalesAmount_Sum]), MAX(FactInternetSales[LastUpdateDate])) }",
                "SELECT sum(SalesAmount), max(ShipDate) FROM FactInternetSales");
  expect_measures_evaluate(20, "DimDate[CalendarYear]", "DimProductCategory[EnglishProductCategoryName]");

  write("FactInternetSales", "SELECT *, ShipDate AS LastUpdateDate FROM FactInternetSales WHERE ProductKey > 400");
  expect_answer("{ [InternetTotalSales] }", "SELECT sum(SalesAmount) FROM FactInternetSales WHERE ProductKey > 400");
}

}  // namespace
}  // namespace ck::corpus
