// What the reader refuses. tests/source/translation_test.cpp runs what it accepts.

#include "sql/transact/reader.h"

#include <pthread.h>

#include <functional>
#include <random>

#include "sql/bind.h"
#include "sql/print/printer.h"
#include "support/fixtures.h"

namespace ck::sql {
namespace {

using test::error_of;
using testing::HasSubstr;

struct Numbers : Table {
  Numbers() { columns = {{"n", kInt}, {"day", kDate}, {"s", kText}}; }
  std::string scan(std::span<const Range> /*ranges*/) const override { return "numbers"; }
};

std::string translate(const std::string& text) {
  Query query = transact::read_query(text);
  bind(query, [](const std::string&, const std::string&) { return std::make_shared<Numbers>(); });
  return print(query, {});
}

std::string repeated(std::string_view text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

/// Runs on the smallest stack that a worker thread has.
void on_small_stack(std::function<void()> action) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
#ifdef __SANITIZE_ADDRESS__  // Its stack frames are several times as large.
  pthread_attr_setstacksize(&attributes, std::size_t{32} << 20);
#else
  pthread_attr_setstacksize(&attributes, std::size_t{4} << 20);
#endif
  pthread_t thread{};
  const auto run = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &action), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(TransactReader, NamesWhatItCannotTranslate) {
  for (const auto& [text, construct] : {
           std::pair{"SELECT soundex(s) FROM t", "the function SOUNDEX"},
           {"SELECT dbo.fiscal(day) FROM t", "the function dbo.fiscal"},
           {"SELECT * FROM dbo.days(1)", "the table function dbo.days"},
           {"SELECT * FROM a.b.c.d", "the linked server a"},
           {"SELECT * FROM t PIVOT (SUM(n) FOR s IN (a)) p", "PIVOT"},
           {"SELECT s FROM t FOR XML PATH('')", "FOR XML"},
           {"SELECT TOP 5 PERCENT s FROM t", "PERCENT"},
           {"SELECT s FROM t GROUP BY s WITH ROLLUP", "WITH ROLLUP"},
           {"SELECT n FROM t WHERE n > @last", "the variable @last"},
           {"SELECT CAST(s AS xml) FROM t", "the type xml"},
           {"SELECT s COLLATE Latin1_General_BIN FROM t", "COLLATE Latin1_General_BIN"},
           {"SELECT 0x1F", "a binary literal"},
           {"SELECT n INTO u FROM t", "SELECT INTO"},
           {"EXEC load", "the statement EXEC"},
           {"SELECT 1; DROP TABLE t", "more than one statement"},
       }) {
    try {
      transact::read_query(text);
      ADD_FAILURE() << text;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::Unsupported) << text;
      EXPECT_THAT(error.what(), HasSubstr(construct));
    }
  }
}

TEST(TransactReader, SyntaxErrorsGiveThePlace) {
  EXPECT_THAT(error_of([] { translate("SELECT n,\n  FROM t"); }),
              HasSubstr("line 2, column 3: expected an expression"));
  EXPECT_THAT(error_of([] { translate("SELECT LEN(s, 1) FROM t"); }), HasSubstr("LEN takes 1 argument"));
  EXPECT_THAT(error_of([] { translate("SELECT day + 1 FROM t"); }), HasSubstr("does not apply to date and int"));
}

TEST(DuckDbPrinter, ComparesNumbersAndDatesWithBareColumns) {
  EXPECT_THAT(
      translate("SELECT n FROM t WHERE n <= '20111231' AND day > '1/2/2014'"),
      HasSubstr(R"((t1."n" <= CAST('20111231' AS BIGINT)) AND (t1."day" > CAST('2014-01-02T00:00:00' AS DATE)))"));
}

TEST(TransactReader, DeepOrLongTextIsTranslatedOrRefused) {
  on_small_stack([] {
    for (const int n : {90, 190, 390, 20'000}) {
      for (const std::string& text : {
               "SELECT " + repeated("(", n) + "1" + repeated(")", n),
               "SELECT 1" + repeated(" + 1", n),
               "SELECT " + repeated("- ", n) + "1",
               "SELECT " + repeated("ABS(", n) + "1" + repeated(")", n),
               "SELECT " + repeated("CASE WHEN 1 = 1 THEN ", n) + "1" + repeated(" END", n),
               repeated("SELECT 1 WHERE 1 IN (", n) + "SELECT 1" + repeated(")", n),
               repeated("SELECT * FROM (", n) + "SELECT 1 n" + repeated(") d", n),
               "SELECT 1 FROM t" + repeated(" JOIN t", n) + repeated(" ON 1 = 1", n),
               repeated("(SELECT 1 UNION ALL ", n) + "SELECT 1" + repeated(")", n),
           }) {
        const std::string error = error_of([&] { translate(text); });
        if (n == 90) {
          EXPECT_EQ(error, "") << text.substr(0, 40);
        } else if (n > 400) {
          EXPECT_THAT(error, testing::ContainsRegex("[0-9]00")) << text.substr(0, 40);
        }
      }
    }
  });
  EXPECT_THAT(error_of([] { translate(repeated("SELECT (", 17) + "SELECT 1" + repeated(")", 17)); }),
              HasSubstr("more than 16"));
  for (const int n : {11, 20'000}) {
    EXPECT_THAT(error_of([&] { translate("SELECT 1" + repeated(" UNION SELECT 1 EXCEPT SELECT 1", n)); }),
                HasSubstr("The SQL nests"));
  }
  EXPECT_THAT(translate("SELECT 1" + repeated(" UNION SELECT 1 UNION ALL SELECT 1", 500)), HasSubstr("GROUP BY"));
  EXPECT_THAT(translate("SELECT 1 FROM t WHERE n = 0" + repeated(" OR n = 1", 5000)), HasSubstr(" OR "));
  EXPECT_THAT(error_of([] {
                translate("SELECT " + repeated("CAST(CAST(", 50) + "n" + repeated(" AS char) AS int)", 50) + " FROM t");
              }),
              HasSubstr("more than 4 MB"));
}

TEST(TransactReader, DamagedTextNeverEndsInAnInternalError) {
  const std::string text =
      "WITH w ( k ) AS ( SELECT 1 UNION ALL SELECT k + 1 FROM w ) SELECT DISTINCT TOP 3 s , CASE n WHEN 1 THEN NULL "
      "ELSE "
      "DATEPART ( yy , day ) END , SUM ( n ) OVER ( ORDER BY s ) , FORMAT ( n , 'N' ) , CONVERT ( char ( 2 ) , day , 1 "
      ") FROM t "
      "JOIN ( SELECT * FROM w ) u ON k IN ( 1 , n ) WHERE s LIKE 'a' AND n BETWEEN - 1 AND 2.5 GROUP BY s , n , day "
      "ORDER BY 1";
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  ASSERT_EQ(error_of([&] { translate(text); }), "");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (int round = 0; round < 3000; ++round) {
    std::vector<std::string> changed = words;
    changed[random() % words.size()] = round % 4 == 0 ? "" : words[random() % words.size()];
    std::string damaged;
    for (const std::string& word : changed) damaged += word + " ";
    EXPECT_THAT(error_of([&] { translate(damaged); }), testing::Not(HasSubstr("Internal"))) << damaged;
  }
}

}  // namespace
}  // namespace ck::sql
