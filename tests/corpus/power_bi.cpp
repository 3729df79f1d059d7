#include "corpus/power_bi.h"

#include "base/text.h"
#include "support/table.h"

namespace ck::corpus {
namespace {

constexpr std::string_view kFilters = R"(DEFINE
  VAR __DS0FilterTable = TREATAS({"Bikes", "Clothing"}, $category)
  VAR __DS0FilterTable2 = FILTER(KEEPFILTERS(VALUES($date)), AND($date >= DATE(2012, 1, 1), $date < DATE(2014, 1, 1)))
)";

class Report {
 public:
  Report(const ReportFields& fields, tools::Duck& duck, const std::function<engine::Response(const std::string&)>& run)
      : fields_(fields), duck_(duck), run_(run) {
    const std::string year =
        fields.year_text.empty() ? "CalendarYear" : ck::format("'{}' || CalendarYear", fields.year_text);
    duck.run(ck::format(R"(
      CREATE VIEW sold AS SELECT EnglishProductCategoryName AS category, Color AS color, {} AS year,
          FullDateAlternateKey::TIMESTAMP AS day, SalesAmount AS sales, OrderQuantity AS quantity
        FROM FactInternetSales JOIN DimDate ON DateKey = OrderDateKey JOIN DimProduct USING (ProductKey)
          JOIN DimProductSubcategory USING (ProductSubcategoryKey) JOIN DimProductCategory USING (ProductCategoryKey);
      CREATE VIEW chosen AS FROM sold WHERE category IN ('Bikes', 'Clothing') AND year(day) IN (2012, 2013);
      CREATE VIEW daily AS SELECT day, sum(sales) AS sales FROM sold GROUP BY ALL)",
                        year));
  }

  /// The text follows the two filter tables. There is a query of SQL for each result, whose order counts.
  void expect(std::string_view visual, std::string_view text, const std::vector<std::string>& queries) const {
    std::string fault;
    const std::string error = test::error_of([&] {
      const engine::Response response = ask(text);
      ASSERT_EQ(response.results.size(), queries.size()) << visual;
      for (std::size_t i = 0; i < queries.size(); ++i) {
        const tools::Rows expected = duck_.query(queries[i]);
        EXPECT_FALSE(expected.empty()) << queries[i];
        fault += tools::difference(expected, response.results[i].rowset->rows, {.ordered = true});
      }
    });
    EXPECT_EQ(error + fault, "") << visual;
  }

  engine::Response ask(std::string_view text) const {
    std::string dax = std::string(kFilters) + std::string(text);
    const std::pair<std::string_view, std::string> marks[] = {{"$category", fields_.category},
                                                              {"$color", fields_.color},
                                                              {"$year", fields_.year},
                                                              {"$date", fields_.date},
                                                              {"$quantity", fields_.quantity},
                                                              {"$sales", "[" + fields_.sales + "]"},
                                                              {"$format", "[_" + fields_.sales + " FormatString]"}};
    for (const auto& [mark, name] : marks) {
      for (std::size_t at = dax.find(mark); at != std::string::npos; at = dax.find(mark))
        dax.replace(at, mark.size(), name);
    }
    return run_(dax);
  }

 private:
  const ReportFields& fields_;
  tools::Duck& duck_;
  const std::function<engine::Response(const std::string&)>& run_;
};

void check_matrix(const Report& report, const std::string& format) {
  report.expect("matrix", R"(
    VAR __DS0Core = SUMMARIZECOLUMNS(ROLLUPADDISSUBTOTAL($color, "IsGrandTotalRowTotal"),
      ROLLUPADDISSUBTOTAL($year, "IsGrandTotalColumnTotal"), __DS0FilterTable, __DS0FilterTable2,
      "Sales", $sales, "v_Sales_FormatString", IGNORE($format))
    VAR __DS0PrimaryWindowed = TOPN(102, SUMMARIZE(__DS0Core, $color, [IsGrandTotalRowTotal]), [IsGrandTotalRowTotal], 0, $color, 1)
    VAR __DS0Secondary = TOPN(102, SUMMARIZE(__DS0Core, $year, [IsGrandTotalColumnTotal]), [IsGrandTotalColumnTotal], 1, $year, 1)
    VAR __DS0BodyLimited = NATURALLEFTOUTERJOIN(__DS0PrimaryWindowed,
      SUBSTITUTEWITHINDEX(__DS0Core, "ColumnIndex", __DS0Secondary, [IsGrandTotalColumnTotal], ASC, $year, ASC))
    EVALUATE __DS0Secondary ORDER BY [IsGrandTotalColumnTotal], $year
    EVALUATE __DS0BodyLimited ORDER BY [IsGrandTotalRowTotal] DESC, $color, [ColumnIndex])",
                {"SELECT year, grouping(year) = 1 FROM chosen GROUP BY ROLLUP (year) ORDER BY 2, 1",
                 ck::format(R"(SELECT color, grouping(color) = 1, sum(sales), {},
                                 dense_rank() OVER (ORDER BY year NULLS LAST) - 1
                               FROM chosen GROUP BY CUBE (color, year) ORDER BY 2 DESC, lower(color), 5)",
                            quote(format, '\'', '\''))});
}

void check_charts(const Report& report, tools::Duck& duck) {
  report.expect("bar chart",
                R"(EVALUATE TOPN(1002, SUMMARIZECOLUMNS($color, "SumQty", $quantity), [SumQty], 0, $color, 1)
                   ORDER BY [SumQty] DESC, $color)",
                {"SELECT color, sum(quantity) FROM sold GROUP BY ALL ORDER BY 2 DESC, 1"});
  report.expect(
      "cross-highlighting", R"(
    VAR __H0FilterTable = TREATAS({"Clothing", "Accessories"}, $category)
    EVALUATE SUMMARIZECOLUMNS($color, __DS0FilterTable, __DS0FilterTable2, "Sales", $sales,
      "SalesHighlight", IGNORE(CALCULATE($sales, KEEPFILTERS(__H0FilterTable)))) ORDER BY $color)",
      {"SELECT color, sum(sales), sum(sales) FILTER (category = 'Clothing') FROM chosen GROUP BY ALL ORDER BY 1"});

  const std::string daily = R"(VAR __DS0Core = SUMMARIZECOLUMNS($date, "Sales", $sales) )";
  report.expect("line chart", daily + R"(
    EVALUATE SAMPLE(3502, __DS0Core, $date, 1) ORDER BY $date
    EVALUATE SAMPLE(2, __DS0Core, $date, 1) ORDER BY $date
    EVALUATE GROUPBY(__DS0Core, "Min", MINX(CURRENTGROUP(), [Sales]), "Max", MAXX(CURRENTGROUP(), [Sales]))
    EVALUATE SAMPLEAXISWITHLOCALMINMAX(3500, __DS0Core, $date, [Sales], 350, , ALPHABETICAL, ASC, 105000, 60) ORDER BY $date)",
                {"FROM daily ORDER BY 1", "FROM daily QUALIFY day IN (min(day) OVER (), max(day) OVER ()) ORDER BY 1",
                 "SELECT min(sales), max(sales) FROM daily", "FROM daily ORDER BY 1"});

  const tools::Rows days = duck.query("FROM daily ORDER BY sales");
  const tools::Rows thinned =
      report.ask(daily + "EVALUATE SAMPLEAXISWITHLOCALMINMAX(100, __DS0Core, $date, [Sales], 10) ORDER BY [Sales]")
          .rowset()
          .rows;
  ASSERT_THAT(thinned.size(), testing::AllOf(testing::Gt(90), testing::Le(100)));
  EXPECT_EQ(tools::difference({days.back()}, {thinned.back()}, {}), "");
  EXPECT_EQ(tools::difference({{days.front()[1]}}, {{thinned.front()[1]}}, {}), "");
}

void check_tables(const Report& report) {
  report.expect("slicer", "EVALUATE TOPN(101, VALUES($color), $color, 1) ORDER BY $color",
                {"SELECT DISTINCT Color FROM DimProduct ORDER BY 1"});
  report.expect("next page", R"(
    VAR __DS0Core = SUMMARIZECOLUMNS($color, "Sales", $sales)
    EVALUATE TOPN(502, FILTER(KEEPFILTERS(__DS0Core), ISONORAFTER($color, "Red", ASC)), $color, 1)
    ORDER BY $color START AT "Red")",
                {"SELECT color, sum(sales) FROM sold WHERE color >= 'Red' GROUP BY ALL ORDER BY 1"});
  report.expect("filter on a measure", R"(
    VAR __ValueFilterDM0 = FILTER(KEEPFILTERS(SUMMARIZECOLUMNS($color, "Sales", $sales)), [Sales] > 1000000)
    EVALUATE SUMMARIZECOLUMNS(ROLLUPADDISSUBTOTAL($color, "Total"), __ValueFilterDM0, "Sales", $sales) ORDER BY $color)",
                {R"(SELECT color, color IS NULL, sum(sales)
                    FROM (SELECT color, sum(sales) AS sales FROM sold GROUP BY ALL) WHERE sales > 1000000
                    GROUP BY ROLLUP (color) ORDER BY 1 NULLS FIRST)"});
  report.expect(
      "report-level measure", R"(
    MEASURE 'Internet Sales'[Share] = DIVIDE($sales, CALCULATE($sales, ALLSELECTED($color)))
    EVALUATE SUMMARIZECOLUMNS($color, __DS0FilterTable, __DS0FilterTable2, "Share", [Share]) ORDER BY $color)",
      {"SELECT color, sum(sales)::DOUBLE / (SELECT sum(sales) FROM chosen) FROM chosen GROUP BY ALL ORDER BY 1"});
  report.expect("items with no data", R"(
    EVALUATE ADDMISSINGITEMS($color, SUMMARIZECOLUMNS($color, "Sales", $sales), $color) ORDER BY $color)",
                {"SELECT p.color, sum(sales) FROM (SELECT DISTINCT Color AS color FROM DimProduct) p LEFT JOIN sold "
                 "USING (color) "
                 "GROUP BY ALL ORDER BY 1"});
}

}  // namespace

void check_power_bi(const ReportFields& fields, tools::Duck& duck,
                    const std::function<engine::Response(const std::string&)>& run) {
  const Report report(fields, duck, run);
  report.expect("card", R"(EVALUATE SUMMARIZECOLUMNS(__DS0FilterTable, __DS0FilterTable2, "Sales", IGNORE($sales)))",
                {"SELECT sum(sales) FROM chosen"});
  check_matrix(report, fields.format);
  check_charts(report, duck);
  check_tables(report);
}

}  // namespace ck::corpus
