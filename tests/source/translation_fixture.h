#pragma once

#include <map>
#include <ranges>

#include "source/fixture.h"

namespace ck::source {

/// What runs translated T-SQL.
struct Translator {
  std::string name;
  /// Gives it the tables `One`, `People` and `Cities` from a folder of Parquet files, and returns its URL. That is
  /// empty if it is not installed.
  std::function<std::string(const test::Scratch& folder)> load;
  std::map<std::string, std::string> own_words;  ///< For errors that the engine words itself.
  int longest_union = 1500;
  std::size_t values_at_once = 1;  ///< In one statement, where those are slow.

  friend std::ostream& operator<<(std::ostream& out, const Translator& one) { return out << one.name; }
};

class Translation : public SourceTest, public testing::WithParamInterface<Translator> {
 public:
  struct Case {
    std::string sql;
    std::string expected;
  };

 protected:
  void SetUp() override {
    parquet("One.parquet",
            "SELECT 7 AS n, 2::UTINYINT AS tiny, NULL::INTEGER AS none, 'R ' AS line, 'Ann' AS name, NULL::VARCHAR AS "
            "blank, "
            "true AS flag, 3000.125::DECIMAL(19,4) AS price, 0.5::DECIMAL(2,2) AS share, 28.13::DOUBLE AS weight, "
            "DATE '2024-01-31' AS day, TIMESTAMP '2011-01-05 09:07:03.12' AS moment, '12' AS digits, '3/4/2005' AS "
            "spelled");
    parquet("People.parquet",
            "FROM (VALUES (1, 'Ann', 'Oslo', NULL, 10), (2, 'ann ', 'OSLO', 1, 15), (3, 'Émile', 'Paris', 1, NULL), "
            "(4, 'Zoe', NULL, 3, 2)) t(id, name, city, boss, pay)");
    parquet("Cities.parquet", "FROM (VALUES ('oslo  ', 'NO'), ('Rome', 'IT')) t(city, country)");
    url = GetParam().load(folder);
    if (url.empty()) GTEST_SKIP() << GetParam().name << " is not installed.";
  }

  static Query calculation(const std::string& expression) {
    return query_of({"dbo", "One", "", {{.name = "x", .expression = expression}}}, {"x"});
  }
  static Query statement(const std::string& sql) { return query_of({"", "Test", sql}, {"x"}); }
  static std::string worded(const std::string& error) {
    return GetParam().own_words.contains(error) ? GetParam().own_words.at(error) : error;
  }

  void expect_values(const std::vector<Case>& cases) {
    for (const auto some : cases | std::views::chunk(GetParam().values_at_once)) {
      Query query = query_of({"dbo", "One"}, {});
      std::vector<std::string> sql;
      std::vector<std::string> expected;
      for (const Case& c : some) {
        query.select.push_back({0, ck::format("x{}", sql.size())});
        query.tables[0].columns.push_back({.name = query.select.back().column, .expression = c.sql});
        sql.push_back(c.sql);
        expected.push_back(c.expected);
      }
      expect(query, {join(sql, " | "), join(expected, "|")});
    }
  }
  void expect_conditions(const std::vector<std::string>& holding, const std::vector<std::string>& failing) {
    std::vector<Case> cases;
    cases.reserve(holding.size() + failing.size());
    for (const std::string& sql : holding) cases.push_back({"IIF(" + sql + ", 1, 0)", "1"});
    for (const std::string& sql : failing) cases.push_back({"IIF(NOT (" + sql + "), 1, 0)", "1"});
    expect_values(cases);
  }
  void expect_rows(const std::vector<Case>& cases) {
    for (const Case& c : cases) expect(statement(c.sql), c);
  }

 private:
  void expect(const Query& query, const Case& c) {
    std::string value;
    EXPECT_EQ(error_of([&] { value = rows(query); }), "") << c.sql;
    EXPECT_EQ(value, c.expected) << c.sql;
  }
};

using Case = Translation::Case;

}  // namespace ck::source
