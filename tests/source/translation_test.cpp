// T-SQL's meaning, checked by running the translation on each engine.
// The expected values follow SQL Server's documentation.

#include "source/translation_fixture.h"
#include "sql/functions.h"

namespace ck::source {
namespace {

using testing::ContainsRegex;

TEST_P(Translation, Arithmetic) {
  expect_values({{"name + ' ' + line", "Ann R "},
                 {"name + blank", "null"},
                 {"name + NULL", "null"},
                 {"digits + 1", "13"},
                 {"digits + '1'", "121"},
                 {"n / 2", "3"},
                 {"-n / 2", "-3"},
                 {"-n % 4", "-3"},
                 {"tiny - n", "-5"},
                 {"-tiny", "-2"},
                 {"n / 2.0", "3.5"},
                 {"2.0 / 3", "0.666666"},
                 {"price / 7", "428.5892"},
                 {"price * price", "9000750.0156"},
                 {"price * share", "1500.0625"},
                 {"price % 7", "4.125"},
                 {"n / 2e0", "3.5"},
                 {"0.1 + 0.2", "0.3"},
                 {"none / 0", "null"},
                 {"n & 3", "3"},
                 {"n ^ 2 | 8", "13"},
                 {"~flag", "false"},
                 {"flag + 1", "2"},
                 {"1 + 2 * 3 - - 1", "8"},
                 {"moment + 1.5", "2011-01-06T21:07:03.12"},
                 {"12345678901234567890.12 / 3", "4115226300411522630.04"},
                 {"[dbo].[One].n + ONE.N", "14"}});
  for (const char* sql : {"n / 0", "price / (n - 7)", "weight / 0", "n % (n - 7)"}) {
    EXPECT_THAT(error(calculation(sql)), ContainsRegex("[Dd]ivision by zero")) << sql;
  }
}

TEST_P(Translation, ImplicitConversions) {
  expect_values({{"CASE WHEN none IS NULL THEN '0' ELSE none END + 1", "1"},
                 {"COALESCE(none, 1.5)", "1.5"},
                 {"ISNULL(none, 1.5)", "1"},
                 {"ISNULL(CAST(blank AS char(2)), 'long')", "lo"},
                 {"ISNULL(NULL, 3)", "3"},
                 {"NULLIF(line, 'r')", "null"},
                 {"NULLIF(digits, 11) + 'x'", "12x"},
                 {"CHOOSE(tiny, 'a', 'b')", "b"},
                 {"CHOOSE(n, 'a')", "null"}});
  expect_conditions({"n < '10'", "digits > 9", "flag = '1'", "flag = 'true'", "flag = 1", "day = '20240131'",
                     "day = '1/31/24'", "day BETWEEN '1/1/2024' AND '12/31/2024'", "moment > '2011-01-05'",
                     "price = '3000.125'", "n IN ('7', 8)", "tiny > '-1'"},
                    {"digits > '9'", "flag = 2", "moment <= '20110105'"});
  EXPECT_THAT(error(calculation("name + n")), HasSubstr("The value 'Ann' does not convert to int"));
}

TEST_P(Translation, ConversionsToText) {
  expect_values({{"CONVERT(char(4), n) + '|'", "7   |"},
                 {"CAST(name AS varchar(2))", "An"},
                 {"CONVERT(char(1), 12)", "*"},
                 {"LEN(CAST(REPLICATE('a', 40) AS varchar))", "30"},
                 {"CAST(none AS char(2))", "null"},
                 {"CAST(flag AS varchar)", "1"},
                 {"CONVERT(varchar, price)", "3000.13"},
                 {"CONVERT(varchar, -price, 1)", "-3,000.13"},
                 {"CONVERT(varchar, price, 2)", "3000.1250"},
                 {"CONVERT(varchar, share)", "0.50"},
                 {"CONVERT(char(5), weight)", "28.13"},
                 {"CONVERT(varchar, 1234567e0)", "1.23457e+006"},
                 {"CONVERT(varchar, weight, 1)", "2.8130000e+001"},
                 {"CONVERT(varchar, day)", "2024-01-31"},
                 {"CONVERT(varchar, moment)", "Jan  5 2011  9:07AM"},
                 {"CONVERT(varchar, day, 101)", "01/31/2024"},
                 {"CONVERT(varchar, day, 3)", "31/01/24"},
                 {"CONVERT(char(6), day, 112)", "202401"},
                 {"CONVERT(varchar, day, 120)", "2024-01-31"},
                 {"CONVERT(varchar, moment, 121)", "2011-01-05 09:07:03.120"},
                 {"CONVERT(varchar, moment, 108)", "09:07:03"},
                 {"CONVERT(varchar, CAST(day AS datetime), 126)", "2024-01-31T00:00:00"},
                 {"CONVERT(char(5), CAST(moment AS time))", "09:07"},
                 {"TRY_CAST(price AS varchar(3))", "null"}});
  EXPECT_THAT(error(calculation("CAST(price AS varchar(3))")), HasSubstr("'3000.13' does not convert to varchar(3)"));
  EXPECT_THAT(error(calculation("CONVERT(varchar, day, 131)")), HasSubstr("style 131"));
}

TEST_P(Translation, OtherConversions) {
  expect_values({{"CAST(-2.7 AS int)", "-2"},
                 {"CAST(CAST(2.7 AS money) AS int)", "3"},
                 {"CAST(weight AS decimal(5, 1))", "28.1"},
                 {"CAST(' -5 ' AS int)", "-5"},
                 {"CAST('' AS int)", "0"},
                 {"TRY_CAST('1.5' AS int)", "null"},
                 {"TRY_CAST('0x10' AS int)", "null"},
                 {"TRY_CAST('' AS decimal)", "null"},
                 {"CAST('$1,234.5' AS money)", "1234.5"},
                 {"CAST('1e3' AS float)", "1000"},
                 {"CAST(n AS bit)", "true"},
                 {"TRY_CAST(300 AS tinyint)", "null"},
                 {"CAST(blank AS date)", "null"},
                 {"CAST(spelled AS date)", "2005-03-04"},
                 {"CONVERT(date, spelled, 103)", "2005-04-03"},
                 {"CAST(CONVERT(char(2), n) + '/ ' + '1/' + '2005' AS date)", "2005-07-01"},
                 {"CONVERT(date, '240131', 12)", "2024-01-31"},
                 {"CAST(CAST(20240131 AS char(8)) AS date)", "2024-01-31"},
                 {"CAST('1/2/50' + '' AS date)", "1950-01-02"},
                 {"CAST('2024-01-31T17:05:09.5' + '' AS datetime)", "2024-01-31T17:05:09.5"},
                 {"CAST('' AS datetime)", "1900-01-01"},
                 {"CAST(CONVERT(varchar, moment) AS datetime)", "2011-01-05T09:07:00"},
                 {"TRY_CAST('31/1/2024' AS date)", "null"},
                 {"TRY_CAST('201111' AS date)", "null"},
                 {"CAST(moment AS date)", "2011-01-05"},
                 {"CAST(1 AS datetime)", "1900-01-02"},
                 {"CAST(CAST('19000102 13:00' AS datetime) AS int)", "2"},
                 {"CAST('5:30 PM' AS time)", "1899-12-30T17:30:00"}});
}

TEST_P(Translation, EdgesOfConversions) {
  expect_values(
      {{"TRY_CAST('2/29/1900' + '' AS date)", "null"},
       {"TRY_CAST('2/29/2000' + '' AS date)", "2000-02-29"},
       {"TRY_CAST('Feb 29 2023' + '' AS date)", "null"},
       {"TRY_CAST('31 April 2024' + '' AS date)", "null"},
       {"CAST('January 31, 2024 12:05 AM' + '' AS datetime)", "2024-01-31T00:05:00"},
       {"CAST('3-mar-2024' + '' AS date)", "2024-03-03"},
       {"TRY_CAST('2024-01-31 25:00' + '' AS datetime)", "null"},
       {"TRY_CAST('20230229' + '' AS date)", "null"},
       {"TRY_CAST('2024-04-31' + '' AS date)", "null"},
       {"CAST('20240131 23:59:59.5 ' + '' AS datetime)", "2024-01-31T23:59:59.5"},
       {"TRY_CAST('999.99' AS decimal(4, 1))", "null"},
       {"CAST('-99.95' AS decimal(4, 1))", "-100"},
       {"TRY_CAST('today' + '' AS date)", "null"},
       {"CONVERT(datetime, '2024.01.02', 102)", "2024-01-02"},
       {"CONVERT(datetime, '24.01.02', 2)", "2024-01-02"},
       {"TRY_CAST('2147483648' AS int)", "null"},
       {"TRY_CAST('-2147483648' AS int)", "-2147483648"},
       {"TRY_CAST('1.2.3' AS float)", "null"},
       {"TRY_CAST('NaN' AS float)", "null"},
       {"TRY_CAST(price AS decimal(4, 1))", "null"},
       {"TRY_CAST('999.94' AS decimal(4, 1))", "999.9"},
       {"TRY_CAST(-n AS tinyint)", "null"},
       {"CAST(flag AS money)", "1"},
       {"CAST(CAST('19000101 12:00' AS datetime) AS int)", "1"},
       {"CAST(45000.75 AS datetime)", "2023-03-17T18:00:00"},
       {"CONCAT_WS(' ', 1e-4, 1e-5, 1e5, 1e6, 0e0, -12.5e0)", "0.0001 1e-005 100000 1e+006 0 -12.5"},
       {"CONVERT(varchar, CAST(-1234567.891 AS money), 1)", "-1,234,567.89"},
       {"CONVERT(varchar, moment, 109)", "Jan  5 2011  9:07:03:120AM"},
       {R"(FORMAT(moment, 'ssd\"\\\%Q'))", R"(035"\%Q)"},
       {"CONCAT_WS(' ', ROUND(2.5e0, 0), ROUND(-2.5e0, 0), ROUND(weight, 1, 1), ROUND(weight, -1))", "3 -3 28.1 30"},
       {"FLOOR(CAST('9007199254740993' AS bigint))", "9007199254740993"},
       {"CASE WHEN n = 7 THEN 1 ELSE CAST('x' AS int) END", "1"},
       {"flag & flag", "true"},
       {R"(REPLACE('É\(', 'é\(', '\&') + UPPER('é'))", R"(\&É)"},
       {R"(IIF('a\b' LIKE 'a\' + '%', 1, 0))", "1"},
       {"CONCAT_WS(' ', DATEDIFF(q, '20231231', day), DATEDIFF(s, moment, '20110105 09:08'), DATEPART(s, moment), "
        "DATEPART(mcs, moment), DATEDIFF(ms, '20110105 09:07:03', moment), DATEDIFF(d, '18991231 23:00', 0))",
        "1 57 3 120000 120 1"},
       {"DATEADD(ms, 880, DATEADD(q, -1, DATEADD(wk, 1, moment)))", "2010-10-12T09:07:04"},
       {"DATEADD(hh, 1, CAST(moment AS time))", "1899-12-30T10:07:03.12"}});
  EXPECT_THAT(error(calculation("CAST(n * 100 AS tinyint)")), HasSubstr("'700' does not convert to tinyint"));
}

TEST_P(Translation, WhereEnginesHaveTheirOwnWays) {
  expect_values(
      {{"CAST(CAST('19001231 23:59:59.5' + '' AS datetime) AS time)", "1899-12-30T23:59:59.5"},
       {"CONVERT(varchar, CAST('20241231 23:59:59.999999' AS datetime2), 121)", "2024-12-31 23:59:59.9999990"},
       {"DATEDIFF(mcs, '20110105 09:07:03.119999', moment)", "1"},
       {"CONVERT(varchar, weight + none)", "null"},
       {"STR(none)", "null"},
       {"CONVERT(varchar, DATEADD(d, none, moment), 126)", "null"},
       {"FORMAT(moment, 'd%d h''T''')", "55 9T"},
       {"CONCAT(n | 8, ' ', ~n, ' ', -2.0 / 3)", "15 -8 -0.666666"},
       {"REPLACE('a$b', '$', '$1')", "a$1b"},
       {"RIGHT(name, 9) + RIGHT(name, 0)", "Ann"},
       {"moment - 365.5", "2010-01-04T21:07:03.12"}});
  expect_conditions({"'&' LIKE '[a&&b]'", "'$' LIKE '[$]'"}, {"name + CHAR(10) LIKE 'Ann'"});
  for (const char* sql : {"SQRT(-n)", "LOG(n - 7)"}) EXPECT_NE(error(calculation(sql)), "") << sql;
}

TEST_P(Translation, TextComparesUnderTheCollation) {
  expect_conditions(
      {"line = 'R'", "line = N'r   '", "line IN ('x', 'r')", "name LIKE 'a%'", "line LIKE 'R'",
       "name LIKE '[a-c]_[^x]'", "'5%' LIKE '5!%' ESCAPE '!'", "'a.c' LIKE 'a.c'", "name LIKE LEFT(name, 1) + '%'",
       "n LIKE '7'", "'É' = 'é'", "'é' < 'F'", "name BETWEEN 'a' AND 'b'", "name !< 'ANN'", "name NOT LIKE '%x%'"},
      {"line = ' R'", "'e' = 'é'", "'R' LIKE 'R '", "'abc' LIKE 'a.c'", "name LIKE '[a'", "line <> 'r'"});
  expect_values(
      {{"CASE line WHEN 'M' THEN 1 WHEN 'r' THEN 2 END", "2"}, {"IIF(blank = '' OR blank <> '', 1, 0)", "0"}});
  Query query = calculation(
      "CONCAT(IIF(line = 'r', 1, 0), IIF(line = 'R', 1, 0), IIF('e' = 'é', 1, 0), REPLACE(name, 'a', 'b'))");
  query.collation = Collation::named("Latin1_General_CS_AI");
  EXPECT_EQ(rows(query), "011Ann");
}

const std::vector<Case> kFunctionCases = {
    {"CONCAT(ASCII('A'), CHAR(66), UNICODE('é'), NCHAR(233), blank, ASCII(''))", "65B233é"},
    {"CONCAT_WS('-', name, blank, n)", "Ann-7"},
    {"CONCAT(CHARINDEX('N', name), CHARINDEX('n', name, 3), CHARINDEX('x', name, 2), CHARINDEX('', name), "
     "CHARINDEX('a', name, -1))",
     "23001"},
    {"CONCAT(PATINDEX('%[0-9]%', 'ab3'), PATINDEX('a%', name), PATINDEX('%x', name))", "310"},
    {"LEFT(name, 2) + RIGHT('00' + CAST(n AS varchar), 2) + LOWER(name) + UPPER(name) + REVERSE(name)",
     "An07annANNnnA"},
    {"LEN(line)", "1"},
    {"LTRIM(' a ') + RTRIM(' b ') + TRIM(' c ') + SPACE(2) + REPLICATE('x', 2)", "a  bc  xx"},
    {R"(REPLACE(name, 'N', '\1') + REPLACE('a.b', '.', '') + REPLACE(name, '', 'x'))", R"(A\1\1abAnn)"},
    {"STR(n) + STR(123.45, 6, 1) + STR(123.45, 2) + STR(123.456, 5, 2)", "         7 123.5**123.5"},
    {"STUFF('abcdef', 2, 3, 'X')", "aXef"},
    {"SUBSTRING('abcd', 2, 2) + SUBSTRING('abcd', 0, 2) + SUBSTRING('abcd', -5, 2) + SUBSTRING('abcd', 9, 1)", "bca"},
    {"SUBSTRING('abcd', none, 2)", "null"},
    {"COALESCE(blank, ISNULL(blank, NULLIF(CHOOSE(1, 'a'), 'b')))", "a"},
    {"FORMAT(DATEFROMPARTS(2011, 3, 1), 'MMM-yy')", "Mar-11"},
    {"FORMAT(moment, 'dddd d \\o\"f\" MMMM yyyy, hh:mm tt')", "Wednesday 5 of January 2011, 09:07 AM"},
    {"FORMAT(day, 'd', 'en-US')", "1/31/2024"},
    {"CONCAT_WS(' ', FORMAT(n, '000'), FORMAT(-n, 'D2'), FORMAT(price, 'N2'), FORMAT(price, '#,##0'), FORMAT(share, "
     "'0.0#'), FORMAT(share, '0.0%'), FORMAT(share, '#.00'))",
     "007 -07 3,000.13 3,000 0.5 50.0% .50"},
    {"CONCAT_WS(' ', ABS(-n), CEILING(2.1), FLOOR(-2.1), SIGN(-n), POWER(2, 10), POWER(2, -1), POWER(1.5, 2))",
     "7 3 -3 -1 1024 0 2.3"},
    {"CONCAT_WS(' ', ROUND(2.5, 0), ROUND(150.75, 0, 1), ROUND(748, -2), ROUND(weight, 1))", "3.0 150.00 700 28.1"},
    {"CONCAT_WS(' ', EXP(0), LOG(1), LOG(8, 2), LOG10(100), PI(), SQRT(9), SQUARE(3))", "1 0 3 2 3.14159 3 9"},
    {"DATENAME(mm, moment) + ' ' + DATENAME(dd, moment) + ', ' + DATENAME(yy, moment) + DATENAME(dw, moment)",
     "January 5, 2011Wednesday"},
    {"CONCAT_WS(' ', YEAR(day), MONTH(day), DAY(day), DATEPART(q, day), DATEPART(dy, day), DATEPART(dw, day), "
     "DATEPART(ms, moment), DATEPART(hh, day))",
     "2024 1 31 1 31 4 120 0"},
    {"CONCAT_WS(' ', DATEPART(wk, '20110101'), DATEPART(wk, '20110102'), DATEPART(wk, '20001231'), DATEPART(iso_week, "
     "'20110101'))",
     "1 2 54 52"},
    {"DATEADD(month, 1, day)", "2024-02-29"},
    {"DATEADD(month, DATEDIFF(month, 0, moment), 0)", "2011-01-01"},
    {"CONCAT_WS(' ', DATEDIFF(yy, '20231231', day), DATEDIFF(wk, '20240106', '20240107'), DATEDIFF(wk, '20240113', "
     "'20240107'), DATEDIFF(hh, '19000101 00:59', '19000101 01:00'), DATEDIFF_BIG(d, day, '20240101'))",
     "1 1 0 1 -30"},
    {"CONCAT(EOMONTH(moment), EOMONTH(day, 1))", "2011-01-312024-02-29"},
    {"DATETIMEFROMPARTS(2024, 1, 2, 3, 4, 5, 600)", "2024-01-02T03:04:05.6"},
    {"IIF(GETDATE() > day AND SYSDATETIME() > day AND ABS(DATEDIFF(hh, GETUTCDATE(), SYSUTCDATETIME())) < 2 AND "
     "CURRENT_TIMESTAMP > day, 1, 0)",
     "1"},
    {"(SELECT CONCAT_WS(' ', COUNT(*), COUNT_BIG(pay), COUNT(DISTINCT name), SUM(pay), AVG(id), AVG(id * 1.0), "
     "MIN(name), MAX(name)) FROM People)",
     "4 3 3 27 2 2.500000 Ann Zoe"},
    {"(SELECT CONCAT_WS(' ', VARP(id), VAR(id), STDEVP(id), STDEV(id)) FROM People WHERE id IN (1, 3))",
     "1 2 1 1.41421"},
    {"(SELECT TOP 1 CONCAT(ROW_NUMBER() OVER (ORDER BY id), RANK() OVER (ORDER BY name), DENSE_RANK() OVER (ORDER BY "
     "name), NTILE(2) OVER (ORDER BY id), "
     "CUME_DIST() OVER (ORDER BY id), PERCENT_RANK() OVER (ORDER BY id), LAG(id) OVER (ORDER BY id), LEAD(id, 1, 9) "
     "OVER (ORDER BY id), "
     "FIRST_VALUE(id) OVER (ORDER BY pay), LAST_VALUE(id) OVER (ORDER BY id)) FROM People ORDER BY id DESC)",
     "4432113934"},
};

TEST_P(Translation, Functions) { expect_values(kFunctionCases); }

TEST(TranslationCases, CoverEveryFunction) {
  for (const sql::Function& function : sql::functions()) {
    EXPECT_TRUE(std::ranges::any_of(kFunctionCases, [&](const Case& c) {
      return c.sql.contains(std::string(function.name) + "(");
    })) << function.name;
  }
}

TEST_P(Translation, Queries) {
  expect_rows({
      {"SELECT DISTINCT name AS x FROM People ORDER BY name", "Ann; Émile; Zoe"},
      {"SELECT TOP (2) x = id FROM dbo.People WITH (NOLOCK, INDEX(1)) ORDER BY city, 1 DESC;", "4; 2"},
      {"SELECT TOP 100 PERCENT id 'x' FROM AW..People (NOLOCK) WHERE id > 3", "4"},
      {"SELECT id x FROM People ORDER BY pay DESC OFFSET 2 ROWS FETCH NEXT 5 ROWS ONLY", "4; 3"},
      {"SELECT p.id x FROM People p INNER JOIN Cities c ON p.city = c.city ORDER BY x", "1; 2"},
      {"SELECT COUNT(*) x FROM People p FULL OUTER JOIN Cities c ON p.city = c.city, One", "5"},
      {"SELECT COUNT(*) x FROM People a LEFT JOIN People b JOIN Cities c ON b.city = c.city ON a.boss = b.id", "4"},
      {"SELECT COUNT(*) x FROM (People a JOIN People b ON a.boss = b.id) CROSS JOIN Cities", "6"},
      {"SELECT s.x FROM People p OUTER APPLY (SELECT MAX(id) x FROM People WHERE boss = p.id) s ORDER BY p.id",
       "3; null; 4; null"},
      {"SELECT city + CAST(SUM(pay) AS varchar) x FROM People GROUP BY city HAVING COUNT(*) > 1 AND city = 'oslo' "
       "ORDER BY city",
       "OSLO25"},
      {"SELECT LEFT(name, 1) x FROM People GROUP BY LEFT(People.name, 1) ORDER BY COUNT(*) DESC, x", "A; É; Z"},
      {"SELECT id x FROM People WHERE city IN (SELECT city FROM Cities) AND NOT EXISTS (SELECT * FROM People b WHERE "
       "b.boss = People.id)",
       "2"},
      {"SELECT id x FROM People WHERE id IN (SELECT DISTINCT '3' FROM Cities)", "3"},
      {"SELECT city x FROM People UNION SELECT city FROM Cities ORDER BY x", "null; OSLO; Paris; Rome"},
      {"SELECT NULL x UNION ALL SELECT '2' UNION ALL (SELECT 10) ORDER BY 1", "null; 2; 10"},
      {"SELECT 1 x UNION SELECT 2 UNION ALL SELECT 2 UNION SELECT 1 UNION ALL SELECT 1 ORDER BY x", "1; 1; 2"},
      {"SELECT city x FROM People EXCEPT SELECT city FROM Cities ORDER BY x", "null; Paris"},
      {"SELECT 'a' x UNION SELECT city FROM People INTERSECT SELECT city FROM Cities ORDER BY x", "a; OSLO"},
      {"SELECT SUM(pay) OVER (PARTITION BY city ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) x FROM People "
       "ORDER BY id",
       "10; 25; null; 2"},
      {"SELECT v.* FROM (VALUES (1, 'a'), (2.5, 'b')) v(x, y) ORDER BY y", "1; 2.5"},
      {";WITH a(k) AS (SELECT id FROM People), People AS (SELECT MAX(k) x FROM a) SELECT * FROM People", "4"},
      {"WITH t AS (SELECT id, 0 level FROM People WHERE boss IS NULL UNION ALL SELECT p.id, level + 1 FROM People p "
       "JOIN t ON p.boss = t.id) SELECT level x FROM t ORDER BY id",
       "0; 1; 1; 2"},
      {"WITH t AS (SELECT id, name, 1.5 w FROM People WHERE id = 1 UNION ALL SELECT p.id, t.name + LOWER(p.name), t.w "
       "FROM "
       "People p JOIN t ON p.boss = t.id) SELECT name x FROM t ORDER BY id",
       "Ann; Annann ; Annémile; Annémilezoe"},
      {"SELECT UPPER(city) + MAX(name) + MIN(LOWER(name)) x FROM People WHERE id < 3 GROUP BY city", "OSLOann ann"},
      {"SELECT MAX(name) OVER (ORDER BY id) x FROM People WHERE id > 2 ORDER BY id", "Émile; Zoe"},
      {"SELECT city x FROM People INTERSECT SELECT NULL", "null"},
      {"SELECT [a\"b] x FROM (SELECT 'it''s' AS [a\"b]) d -- the end", "it's"},
  });
  std::string many = "SELECT 0 AS n";
  for (int i = 1; i < GetParam().longest_union; ++i) many += ck::format(" UNION ALL SELECT {}", i);
  expect_rows({{"SELECT COUNT(*) x FROM (" + many + ") m", std::to_string(GetParam().longest_union)}});
}

TEST_P(Translation, ErrorsNameTheCause) {
  for (const Case& c : std::vector<Case>{
           {"SELECT nope x FROM People", "The column 'nope' does not exist in 'People'"},
           {"SELECT id FROM People", "The column 'x' does not exist in 'Test'"},
           {"SELECT id x FROM dbo.Nobody", "Nobody' does not exist"},
           {"SELECT city x FROM People, Cities", "in both 'People' and 'Cities'"},
           {"SELECT id x, pay x FROM People", "two columns named 'x'"},
           {"SELECT id x FROM People WHERE pay", "needs a condition"},
           {"SELECT LEFT(name, -1) x FROM People", "negative length -1"},
           {"SELECT FORMAT(id, 'E2') x FROM People", "the pattern 'E2'"},
           {"SELECT (SELECT id FROM People) x", "than one row"},
           {"WITH t AS (SELECT 1 x UNION ALL SELECT x FROM t) SELECT x FROM t", "recurs more than 100 times"},
       }) {
    EXPECT_THAT(error(statement(c.sql)), AllOf(HasSubstr(worded(c.expected)), HasSubstr("'Test'"))) << c.sql;
  }
  EXPECT_THAT(error(calculation("SOUNDEX(name)")),
              AllOf(HasSubstr("function SOUNDEX"), HasSubstr("named calculation 'x'")));
}

}  // namespace
}  // namespace ck::source
