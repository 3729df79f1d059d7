// Real tabular models that bring their own rows or have none, and the commands of Microsoft's documentation.

#include <httplib.h>

#include <thread>

#include "base/text.h"
#include "corpus/tabular_refresh.h"
#include "engine/database_state.h"
#include "model/tabular/bim.h"
#include "model/tabular/load.h"
#include "support/tabular_sketch.h"

namespace ck::corpus {
namespace {

using testing::HasSubstr;

std::string replaced(std::string text, std::string_view part, std::string_view replacement) {
  const std::size_t at = text.find(part);
  if (at == std::string::npos) fail(ErrorKind::NotFound, "The text lacks '{}'.", part);
  return text.replace(at, part.size(), replacement);
}

/// Serves the files of a folder on loopback.
class WebFolder {
 public:
  explicit WebFolder(const std::string& folder) {
    server_.set_mount_point("/", folder);
    host_ = ck::format("127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }
  ~WebFolder() { server_.stop(); }

  const std::string& host() const { return host_; }

 private:
  httplib::Server server_;
  std::string host_;
  std::jthread thread_;
};

class TabularSamples : public RealModel {
 protected:
  /// Makes a table in DuckDB of our answer to a query.
  void copy_answer(const std::string& table, const std::string& columns, const std::string& query) {
    std::vector<std::string> rows;
    for (const auto& row : rows_of(query)) {
      std::vector<std::string> fields;
      for (const Value& value : row) fields.push_back(tools::sql_text(to_text(value)));
      rows.push_back("(" + join(fields, ", ") + ")");
    }
    duck_.run(ck::format("CREATE TABLE {0} ({1}); INSERT INTO {0} VALUES {2}", table, columns, join(rows, ", ")));
  }

  void deploy_sketch(const std::string& text) {
    tools::TabularSketch sketch;
    sketch.merge(text);
    deploy_json(sketch.json());
  }

  void expect_count(const std::string& table, const std::string& rows) {
    expect_answer(ck::format("{{ COUNTROWS('{}') }}", table), "SELECT nullif(count(*), 0) FROM " + rows);
  }
};

// The model moves its orders into the last years, and draws their quantities and prices at random. So the rows that it
// loaded are first checked against the file, and then judge its measures.
TEST_F(TabularSamples, SalesFromTmdlAndWebFiles) {
  const std::string files = test::corpus_path("corpus/sales-tmdl/data");
  const WebFolder web(files);
  restart({web.host()});
  tmsl::Object database = tmsl::load(test::corpus_path("corpus/sales-tmdl/definition"));
  tmsl::rename(database, "Sales");
  const std::string bim =
      replaced(json::write(tmsl::to_json(database)), "https://raw.githubusercontent.com/pbi-tools/sales-sample/data/",
               "http://" + web.host() + "/");
  deploy_json(bim);
  run(R"json({"refresh": {"type": "full", "objects": [@object(database)], "overrides": [{"expressions": [
    {"originalObject": {"database": "Sales", "expression": "RangeEnd"}, "expression": "#datetime(9999, 1, 1, 0, 0, 0)"}]}]}})json");
  expect_measures_evaluate(29, "'Calendar'[Year]", "'Dynamic Measure'[Code]");

  for (const std::string table : {"Sales", "Product", "Store", "Customer"})
    duck_.run(ck::format("CREATE VIEW raw_{0} AS FROM {1}", table,
                         tools::sql_text(ck::format("{}/RAW-{}.csv", files, table))));
  copy_answer(
      "drawn", R"("Order Number" INT, "Line Number" INT, day TIMESTAMP, units INT, price DECIMAL(19, 4))",
      R"(EVALUATE SELECTCOLUMNS(Sales, "a", Sales[Order Number], "b", Sales[Line Number], "c", Sales[Order Date],
                                        "d", Sales[Quantity], "e", Sales[Net Price]))");
  duck_.run(R"(
    CREATE TABLE sales AS
      SELECT *, units * price AS amount, units * (price - "Unit Cost"::DECIMAL(19, 4)) AS margin
      FROM raw_sales JOIN drawn USING ("Order Number", "Line Number")
      WHERE day = "Order Date" + to_years((SELECT year(min(day)) - 2017 FROM drawn)::INT)
        AND units BETWEEN 1 AND Quantity AND price BETWEEN "Net Price" * 0.4 - 0.001 AND "Net Price" + 0.001)");
  EXPECT_EQ(duck_.query("SELECT count(*) FROM sales"), duck_.query("SELECT count(*) FROM raw_sales"));
  for (const std::string table : {"Sales", "Product", "Store", "Customer"}) expect_count(table, "raw_" + table);

  expect_answer(
      R"(SUMMARIZECOLUMNS('Calendar'[Year], Product[Category], "a", [Sales Amount], "b", [Margin], "c", [Sales Qty],
                     "d", [# Customers (with Sales)], "e", [# Sales]))",
      "SELECT year(day), Category, sum(amount), sum(margin), sum(units), count(DISTINCT CustomerKey), count(*) "
      "FROM sales JOIN raw_product USING (ProductKey) GROUP BY ALL");
  expect_answer(R"(SUMMARIZECOLUMNS(Store[Country], "a", ROUND([Sales Amount Avg per Day], 1)))",
                "SELECT Country, round(sum(amount) / count(DISTINCT day), 1) FROM sales JOIN raw_store USING "
                "(StoreKey) GROUP BY ALL");
  engine::Request in_roles{engine::Statement{R"(EVALUATE SUMMARIZECOLUMNS(Store[Store Code], "a", [Sales Amount],
                                                                         "b", CALCULATE([# Sales], ALL())))"}};
  in_roles.properties.set("Roles", "Stores Cluster 1,Stores Cluster 2");
  EXPECT_EQ(tools::difference(duck_.query(R"(SELECT "Store Code", sum(amount), sum(count(amount)) OVER ()
                                             FROM raw_store LEFT JOIN sales USING (StoreKey)
                                             WHERE "Store Code" IN (1, 2, 4, 8, 10, 11, 15) GROUP BY 1)"),
                              send(in_roles).rowset().rows, {.ordered = false}),
            "");
  const std::string by_month = R"(
    WITH months AS (
      SELECT year, month, sum(amount) AS amount
      FROM (SELECT DISTINCT year(day) AS year FROM sales) CROSS JOIN range(1, 13) m(month)
        LEFT JOIN sales ON year(day) = year AND month(day) = month GROUP BY ALL
    ) SELECT year, month, sum(amount) OVER (PARTITION BY year ORDER BY month) AS to_date,
             lag(amount, 12) OVER (ORDER BY year, month) AS before
      FROM months QUALIFY coalesce(to_date, before) IS NOT NULL)";
  expect_answer(
      R"(SUMMARIZECOLUMNS('Calendar'[Year], 'Calendar'[Month (#)], "a", [Sales Amount (YTD)], "b", [Sales Amount (LY)]))",
      by_month);
  expect_answer(R"(SUMMARIZECOLUMNS('Calendar'[Year], 'Calendar'[Month (#)], TREATAS({1}, 'Dynamic Measure'[Code]),
                     "a", CALCULATE([Value], 'Time Intelligence'[Show as] = "YTD"),
                     "b", CALCULATE([Value], 'Time Intelligence'[Show as] = "PY")))",
                by_month);
  expect_answer(R"(SELECTCOLUMNS('Calendar', "a", 'Calendar'[Date], "b", 'Calendar'[Week], "c", 'Calendar'[Week Day],
                     "d", 'Calendar'[Month (Year)], "e", 'Calendar'[Date (Year-Month)]))",
                R"(SELECT d, week(d), dayname(d), strftime(d, '%b %Y'), date_trunc('month', d)
                   FROM (SELECT unnest(range(date_trunc('year', min(day)), date_trunc('year', max(day)) + INTERVAL 1 YEAR,
                                             INTERVAL 1 DAY)) AS d FROM sales))");
  for (const char* group : {"'Time Intelligence'[Show as]", "'Smart Calcs'[Smart Calc]"})
    EXPECT_FALSE(
        rows_of(ck::format(R"(EVALUATE SUMMARIZECOLUMNS('Calendar'[Year], {}, "a", [Margin]))", group)).empty());
}

TEST_F(TabularSamples, DateTemplate) {
  const std::string bim = text_of("dax-date-template/Config-01 - Standard.bim");
  deploy_json(bim);
  run("@refresh(full)");
  expect_measures_evaluate(141, "'Date'[Year]", "'Date'[Month]");
  expect_answer(R"(SELECTCOLUMNS('Date', "a", 'Date'[Date], "b", 'Date'[Year Quarter], "c", 'Date'[Year Month],
                     "d", 'Date'[Day of Week Number], "e", 'Date'[Fiscal Year Quarter]))",
                R"(SELECT d, printf('Q%d-%d', quarter(d), year(d)), strftime(d, '%b %Y'), 1 + dayofweek(d),
                          printf('FQ%d-%d', quarter(d + INTERVAL 9 MONTH), year(d + INTERVAL 9 MONTH))
                   FROM range(DATE '2020-01-01', DATE '2021-01-01', INTERVAL 1 DAY) t(d))");
  // Holidays in the United States: fixed, or counted from the start or the end of a month.
  expect_answer(
      R"(CALCULATETABLE(VALUES('Date'[Date]), NOT ISBLANK('Date'[Holiday Name]), 'Date'[Month Number] IN {1, 5, 7, 9}))",
      "SELECT unnest(['2020-01-01', '2020-01-20', '2020-05-25', '2020-07-04', '2020-09-07'])::DATE");

  // As published it has one sale and no relationship, so its time intelligence is judged with both.
  deploy_json(replaced(
      replaced(
          bim, "{ (DATE(2020,1,1), 1) }",
          R"(SELECTCOLUMNS(GENERATESERIES(0, 900, 3), \"Order Date\", DATE(2020, 1, 1) + [Value], \"Quantity\", 1 + MOD([Value], 7)))"),
      R"("tables":)",
      R"("relationships": [{"name": "Ordered", "fromTable": "Sales", "fromColumn": "Order Date", "toTable": "Date",
                            "toColumn": "Date"}], "tables":)"));
  run("@refresh(full)");
  expect_measures_evaluate(141, "'Date'[Year]", "'Date'[Month]");
  // Juneteenth begins in 2021, and a weekday stands in for it when it is on a weekend.
  expect_answer(R"(CALCULATETABLE(VALUES('Date'[Date]), NOT ISBLANK('Date'[Holiday Name]), 'Date'[Month Number] = 6))",
                "SELECT unnest(['2021-06-18', '2021-06-19', '2022-06-19', '2022-06-20'])::DATE");
  expect_answer(
      R"(SUMMARIZECOLUMNS('Date'[Year Month Number], FILTER(ALL('Date'[Date]), 'Date'[Date] < DATE(2022, 6, 1)),
                     "a", [YTD Sales Amount], "b", [QTD Sales Amount], "c", [PY Sales Amount], "d", [MOM Sales Amount],
                     "e", [YOY % Sales Amount], "f", [PYTD Sales Amount], "g", [PYC Sales Amount], "h", [MAT Sales Amount]))",
      R"(WITH months AS (
                     SELECT year(d) * 12 + month(d) - 1 AS n, sum(units) AS units
                     FROM (SELECT DATE '2020-01-01' + i::INT AS d, 1 + i % 7 AS units FROM range(0, 901, 3) t(i))
                     WHERE d < '2022-06-01' GROUP BY ALL
                   ), running AS (
                     SELECT *, sum(units) OVER (PARTITION BY n // 12 ORDER BY n) AS to_date FROM months
                   ) SELECT n, to_date, sum(units) OVER (PARTITION BY n // 3 ORDER BY n), lag(units, 12) OVER w AS before,
                            units - lag(units) OVER w, (units - before) / before, lag(to_date, 12) OVER w,
                            sum(units) OVER (ORDER BY n // 12 RANGE BETWEEN 1 PRECEDING AND 1 PRECEDING),
                            sum(units) OVER (ORDER BY n ROWS 11 PRECEDING)
                     FROM running WINDOW w AS (ORDER BY n))");
}

TEST_F(TabularSamples, ModelsDeployAndReadBackAfterARestart) {
  for (const std::string model :
       {"adventureworks-tabular-1200/Model.bim", "adventureworks-tabular-1400/Model.bim",
        "adventureworks-tabular-1400-m/Model.bim", "alm-create-scripts/Test1200_Source.xmla",
        "alm-create-scripts/Test1200_Target.xmla", "contoso-refresh-policy/Contoso.bim",
        "dax-date-template/Config-01 - Standard.bim", "directquery-1400/Model.bim",
        "handson-tabular/WideWorldImportersDQ/Model.bim", "handson-tabular/WideWorldImportersPQ/Model.bim",
        "handson-tabular/WideWorldImportersPowerPivot/Model.bim", "sales-tmdl/definition",
        "solution-templates-1200/SalesManagement.xmla", "solution-templates-1200/edfi_model.xmla",
        "tom-edge-cases/AdvWorks-utf16le.bim", "tom-edge-cases/AllProperties.bim"}) {
    tmsl::Object database = tmsl::load(test::corpus_path("corpus/" + model));
    tmsl::rename(database, "Sample");
    const std::string written = json::write(tmsl::to_json(database));
    const std::string error = test::error_of([&] { deploy_json(written); });
    EXPECT_EQ(error, "") << model;
    if (!error.empty()) continue;
    restart();
    EXPECT_TRUE(json::write(tmsl::to_json(*engine_->database("Sample")->definition()->tree)) == written) << model;
    run(R"({"delete": {"object": @object(database)}})");
  }
}

TEST_F(TabularSamples, DocumentedRefreshes) {
  deploy_sketch(R"(
    database AdventureWorksTabular1200
    table Date DimDate
      column DateKey:int
    table Currency DimCurrency
      column CurrencyKey:int
    table FactSalesQuota
      column DateKey:int
      partition FactSalesQuota as SELECT * FROM FactSalesQuota WHERE CalendarYear > 2011
      partition "FactSalesQuota - 2011" as SELECT * FROM FactSalesQuota WHERE CalendarYear <= 2011)");
  run(text_of("docs-commands/refresh-partitions.json"));
  expect_count("FactSalesQuota", "FactSalesQuota");
  expect_count("Date", "range(0)");
  run(text_of("docs-commands/refresh-table.json"));
  expect_count("Date", "DimDate");
  expect_count("Currency", "range(0)");
  run(text_of("docs-commands/refresh-database.json"));
  expect_count("Currency", "DimCurrency");

  // With no policy to apply, these members change nothing.
  deploy_sketch("database IR_AdventureWorks\ntable FactInternetSales\n  column OrderDateKey:int");
  run(text_of("docs-commands/refresh-apply-policy.json"));
  expect_count("FactInternetSales", "FactInternetSales");
}

// The samples' connections name SQL Servers, and no redirection replaces a connection that a command gives.
TEST_F(TabularSamples, DocumentedOverrides) {
  const auto connected = [](const std::string& file, const std::string& folder) {
    std::string text = text_of("docs-commands/" + file);
    const std::size_t begin = text.find("Provider=");
    return text.replace(begin, text.find('"', begin) - begin, folder);
  };
  deploy_sketch(R"(
    database AdventureWorksDW2017
    source "SqlServer localhost"
    table DimCustomer
      column CustomerKey:int
      partition DimCustomer as SELECT * FROM DimCustomer WHERE CustomerKey < 11100)");
  run(connected("refresh-overrides.json", data_));
  expect_count("DimCustomer", "DimCustomer");

  deploy_sketch(R"(
    database TMTestDB
    source "SqlServer localhost AS_foodmart_2000"
    table Customer DimCustomer
      column CustomerKey:int
    table Sales FactCallCenter
      column Calls:int)");
  folder_.write("other/FactCallCenter.csv", "Calls\n1\n2\n3\n");
  run(connected("refresh-overrides-scope.json", folder_.path("other")));
  expect_count("Customer", "DimCustomer");
  expect_count("Sales", "range(3)");
}

TEST_F(TabularSamples, DocumentedMerges) {
  const std::string sketch = R"(
    database salesdatabase
    table Sales
      column OrderDateKey:int
      partition may2015 as SELECT * FROM FactResellerSales WHERE OrderDateKey >= 20130101
      partition partition1 as SELECT * FROM FactResellerSales WHERE OrderDateKey < 20120101
      partition partition2 as SELECT * FROM FactResellerSales WHERE OrderDateKey BETWEEN 20120101 AND 20121231)";
  deploy_sketch(sketch);
  run("@refresh(full)");
  // As it is printed, the sequence's merge has no target.
  const std::string sequence = text_of("docs-commands/sequence.json");
  EXPECT_THAT(test::error_of([&] { run(sequence); }), HasSubstr("target"));
  for (const std::string& command :
       {text_of("docs-commands/merge-partitions.json"),
        replaced(sequence, R"("sources")", R"("target": @object(partition Sales/may2015), "sources")")}) {
    run(R"({"delete": {"object": @object(database)}})");
    deploy_sketch(sketch);
    run("@refresh(full)");
    run(command);
    EXPECT_EQ(rows_of("SELECT [Name] FROM $system.TMSCHEMA_PARTITIONS"), tools::Rows{{"may2015"}});
    expect_count("Sales", "FactResellerSales");
  }
}

}  // namespace
}  // namespace ck::corpus
