// Random stars and random questions, in MDX and in DAX, judged by DuckDB. The sizes cross the widths of codes and the
// limits between the scanner's strategies, which the scripts' few rows never reach. CUBEKILN_SEED picks other cases.

#include <hwy/targets.h>

#include <random>

#include "base/text.h"
#include "engine/connection.h"
#include "engine/engine.h"
#include "mdx/cell_set.h"
#include "support/answer.h"
#include "support/duck.h"
#include "support/fixtures.h"
#include "support/sketch.h"

namespace ck {
namespace {

struct Measure {
  std::string_view name, sketch, sql;
};
constexpr Measure kMeasures[] = {
    {"Rows", "", "count(*)"},
    {"Small", "small", "sum(small)"},
    {"Wide", "wide", "sum(wide)"},
    {"Money", "money", "sum(money)"},
    {"Real", "real", "sum(real)"},
    {"Sparse", "sparse Source.NullProcessing=Preserve", "sum(sparse)"},
    {"Least", "sparse AggregateFunction=Min Source.NullProcessing=Preserve", "min(sparse)"},
    {"Most", "real AggregateFunction=Max", "max(real)"},
    {"Distinct", "small AggregateFunction=DistinctCount", "count(DISTINCT small)"},
    {"Keys", "k2 AggregateFunction=DistinctCount", "count(DISTINCT k2)"},
};
constexpr std::string_view kAttributes[] = {"id", "mid", "top", "side"};
/// Four are linked directly. Then come one behind a bridge from D1, and one that D2 refers to.
constexpr int kDimensions = 6, kDirect = 4, kBridged = 4;

/// What a question does with one dimension.
struct Choice {
  std::string_view grouped;
  std::string filter;
  std::string condition = "true";
  std::string dax_filter;
};

class RandomCube {
 public:
  /// `changes` are merged into the sketch.
  RandomCube(unsigned seed, const Settings& settings, std::string_view changes = "") : random_(seed) {
    std::string sketch = make_dimensions();
    sketch += make_facts();
    sketch += changes;
    for (const auto& table : duck_.query("SHOW TABLES")) {
      duck_.run(
          ck::format("COPY {} TO {}", table[0].text(), tools::sql_text(source_.path(table[0].text() + ".parquet"))));
    }
    connection_ = engine::connect(std::make_shared<engine::Engine>(engine::Options{data_.path(), settings}));
    const xml::Element database = tools::Sketch(tools::declare_tables(duck_) + sketch).assl();
    connection_->execute({.body = engine::Deploy{database, {{"", source_.path()}}}}).checked();
    connection_->execute({.body = engine::Command{tools::process_command("Test", "full KeyNotFound=IgnoreError")}})
        .checked();
  }

  /// The question and how the answers differ; empty if they agree. Most questions differ from the last in one
  /// dimension, as in a pivot table, so that the cache has something to roll up.
  std::string ask() {
    const int changed = below(kDimensions + 2);
    for (int dimension = 0; dimension < kDimensions; ++dimension) {
      if (changed == dimension || changed >= kDimensions) choose(dimension);
    }
    if (changed >= kDimensions || measures_.empty()) {
      measures_.clear();
      for (std::size_t i = below(std::size(kMeasures)); i < std::size(kMeasures); i += 1 + below(8))
        measures_.push_back(i);
    }

    std::vector<std::string> sets, filters, columns, conditions = {"true"}, measures;
    std::string bridge;
    for (int dimension = 0; dimension < kDimensions; ++dimension) {
      const auto& [grouped, filter, condition, dax_filter] = choices_[dimension];
      if (!grouped.empty()) {
        sets.push_back(ck::format("[D{0}].[{1}].[{1}].Members", dimension, grouped));
        columns.push_back(ck::format("coalesce(d{}.{}::TEXT, 'Unknown')", dimension, grouped));
      }
      if (!filter.empty()) filters.push_back(filter);
      if (dimension != kBridged) {
        conditions.push_back(condition);
      } else if (!grouped.empty() || !filter.empty()) {
        bridge = ck::format("JOIN (SELECT DISTINCT k1, {} FROM bridge JOIN d4 ON k4 = id WHERE {}) d4 USING (k1)",
                            grouped, condition);
      }
    }
    for (const std::size_t i : measures_) {
      measures.push_back(ck::format("[Measures].[{}]", kMeasures[i].name));
      columns.emplace_back(kMeasures[i].sql);
    }
    // The count comes last, so that every group of SQL has a value.
    const std::string mdx = ck::format("SELECT {{{}, [Measures].[Rows]}} ON 0{} FROM [C]{}", join(measures, ", "),
                                       sets.empty() ? "" : ", NON EMPTY " + join(sets, " * ") + " ON 1",
                                       filters.empty() ? "" : " WHERE " + join(filters, " * "));
    const std::string sql = ck::format(
        "SELECT {}, count(*) FROM f LEFT JOIN d0 ON k0 = d0.id LEFT JOIN d1 ON k1 = d1.id LEFT JOIN d2 ON k2 = d2.id "
        "LEFT JOIN d3 ON k3 = d3.id LEFT JOIN d5 ON d2.mid = d5.id {} WHERE {} GROUP BY ALL HAVING count(*) > 0",
        join(columns, ", "), bridge, join(conditions, " AND "));
    const engine::Response response = connection_->execute({.body = engine::Statement{mdx}});
    if (response.error() != nullptr) return mdx + "\n" + response.error()->what();
    const std::string fault =
        tools::difference(duck_.query(sql), tools::unpivot(response.cellset()), {.ordered = false});
    return fault.empty() ? ask_in_dax(tools::unpivot(response.cellset())) : mdx + "\n" + fault;
  }

 private:
  std::string ask_in_dax(const tools::Rows& expected) {
    std::vector<std::string> arguments, shown;
    for (int dimension = 0; dimension < kDimensions; ++dimension) {
      if (choices_[dimension].grouped.empty()) continue;
      arguments.push_back(ck::format("D{}[{}]", dimension, choices_[dimension].grouped));
      shown.push_back(ck::format(R"("c{0}", IF(ISBLANK({1}), "Unknown", {1} & ""))", dimension, arguments.back()));
    }
    for (const Choice& choice : choices_) {
      if (!choice.filter.empty()) arguments.push_back(choice.dax_filter);
    }
    std::vector<std::size_t> measures = measures_;
    measures.push_back(0);
    for (const std::size_t i : measures) {
      arguments.push_back(ck::format(R"("m{}", [{}])", shown.size(), kMeasures[i].name));
      shown.push_back(ck::format(R"("m{0}", [m{0}])", shown.size()));
    }
    const std::string dax =
        ck::format("EVALUATE SELECTCOLUMNS(SUMMARIZECOLUMNS({}), {})", join(arguments, ", "), join(shown, ", "));
    const engine::Response response = connection_->execute({.body = engine::Statement{dax}});
    const std::string fault = response.error() != nullptr
                                  ? response.error()->what()
                                  : tools::difference(expected, response.rowset().rows, {.ordered = false});
    return fault.empty() ? "" : dax + "\n" + fault;
  }

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  std::string make_dimensions() {
    sizes_ = {1 + below(9), 250 + below(12), 1000 + below(4000), 65'530 + below(12), 2 + below(12), 20};
    std::string sketch;
    for (int i = 0; i < kDimensions; ++i) {
      duck_.run(
          ck::format("CREATE TABLE d{} AS SELECT i::INT AS id, (hash(i, {}) % {})::INT AS mid, mid % 3 AS top, id // 7 "
                     "% 5 AS side "
                     "FROM range({}) t(i)",
                     i, below(1000), 1 + below(20), sizes_[i]));
      sketch += ck::format("dimension D{0} d{0} UnknownMember=Visible\n", i);
      for (const std::string_view name : kAttributes) sketch += ck::format("  attribute {0} {0} OrderBy=Key\n", name);
      sketch += "  relate id mid top\n  hierarchy Tree top mid id\n";
    }
    return sketch;
  }

  /// Keys are in order, scattered or in runs, and a few are missing from their dimension.
  std::string make_facts() {
    const int rows = 1000 + below(below(3) == 0 ? 200'000 : 20'000);
    std::string keys, sketch = "cube C\n  group F f\n";
    for (int i = 0; i < kDirect; ++i) {
      const int size = sizes_[i] + below(2);
      const std::string choices[] = {ck::format("i * {} // {}", size, rows), ck::format("hash(i, {}) % {}", i, size),
                                     ck::format("hash(i // 50, {}) % {}", i, size)};
      keys += ck::format("({})::INT AS k{}, ", choices[below(3)], i);
      sketch += ck::format("    link D{0} k{0}\n", i);
    }
    duck_.run(ck::format(
        "CREATE TABLE f AS SELECT i, {}(hash(i, 5) % {})::INT - 3 AS small, (hash(i, 6) >> {})::BIGINT - 1000 AS wide, "
        "((hash(i, 7) % 1000000) / 100)::DECIMAL(19, 4) AS money, (hash(i, 8) % 4096) / 16 - 100 AS real, "
        "CASE WHEN hash(i, 9) % 4 = 0 THEN i END AS sparse FROM range({}) t(i)",
        keys, 1 << below(18), 1 + below(50), rows));
    for (const Measure& measure : kMeasures) sketch += ck::format("    measure {} {}\n", measure.name, measure.sketch);
    const int cut = below(rows);
    sketch += ck::format(
        "    partition A as SELECT * FROM f WHERE i < {0}\n    partition B as SELECT * FROM f WHERE i >= {0}\n", cut);
    for (int number = 0; number < 4; ++number) {
      sketch += ck::format("    aggregation A{}", number);
      for (int i = 0; i < kDimensions; ++i) {
        if (const int pick = below(5); pick < 4 && i != kBridged && (pick > 0 || i < 2))
          sketch += ck::format(" D{}.{}", i, kAttributes[pick]);
      }
      sketch += "\n";
    }
    duck_.run(ck::format(
        "CREATE TABLE bridge AS SELECT (hash(i, 1) % {})::INT AS k1, (hash(i, 2) % {})::INT AS k4 FROM range(400) t(i)",
        sizes_[1], sizes_[kBridged]));
    return sketch +
           "    many D4 via=B\n    reference D5 via=D2.mid\n"
           "  group B bridge\n    measure Pairs\n    link D1 k1\n    link D4 k4\n";
  }

  /// A filter is a range of members, or two of them.
  void choose(int dimension) {
    Choice& choice = choices_[dimension] = {};
    const int grouped = below(10), filtered = below(12);
    // Large dimensions are grouped by key less often, to keep the answers small.
    if (grouped < 4 && (grouped > 0 || sizes_[dimension] < 1000 || below(4) == 0))
      choice.grouped = kAttributes[grouped];
    if (filtered >= 4 || filtered == grouped) return;
    const std::string_view attribute = kAttributes[filtered];
    const auto pick = [&] {
      return duck_
          .query(ck::format("SELECT {} FROM d{} WHERE id = {}", attribute, dimension, below(sizes_[dimension])))[0][0]
          .integer();
    };
    const auto [low, high] = std::minmax({pick(), pick()});
    const bool range = below(2) == 0;
    choice.filter = ck::format("{{[D{0}].[{1}].&[{2}] {4} [D{0}].[{1}].&[{3}]}}", dimension, attribute, low, high,
                               range ? ':' : ',');
    choice.condition = range ? ck::format("d{}.{} BETWEEN {} AND {}", dimension, attribute, low, high)
                             : ck::format("d{}.{} IN ({}, {})", dimension, attribute, low, high);
    const std::string column = ck::format("D{}[{}]", dimension, attribute);
    choice.dax_filter =
        range ? ck::format("FILTER(ALL({0}), NOT ISBLANK({0}) && {0} >= {1} && {0} <= {2})", column, low, high)
              : ck::format("TREATAS({{{}, {}}}, {})", low, high, column);
  }

  std::mt19937 random_;
  test::Scratch source_, data_;
  tools::Duck duck_;
  std::vector<int> sizes_;
  Choice choices_[kDimensions];
  std::vector<std::size_t> measures_;
  std::unique_ptr<engine::Connection> connection_;
};

unsigned first_seed() {
  const char* given = std::getenv("CUBEKILN_SEED");
  return given != nullptr ? std::stoul(given) : 1;
}

TEST(RandomQueries, EqualSql) {
  const unsigned first = first_seed();
  for (unsigned seed = first; seed < first + 3; ++seed) {
    hwy::DisableTargets(seed % 3 == 0 ? ~HWY_STATIC_TARGET : 0);
    RandomCube cube(seed, seed % 3 == 1 ? Settings{.segment_rows = 1000} : Settings{});
    for (int question = 0; question < 50; ++question) {
      const std::string fault = cube.ask();
      ASSERT_TRUE(fault.empty()) << "Seed " << seed << ": " << fault;
    }
  }
}

TEST(RandomQueries, EqualSqlWhenFactsStayInTheSource) {
  constexpr std::string_view kStorage[] = {"cube C StorageMode=Rolap", "cube C StorageMode=Holap",
                                           "cube C\n  group F\n    partition B StorageMode=Rolap"};
  for (unsigned seed = first_seed(); const std::string_view storage : kStorage) {
    RandomCube cube(seed, seed % 2 == 0 ? Settings{.live_keys = 0} : Settings{}, storage);
    for (int question = 0; question < 25; ++question) {
      const std::string fault = cube.ask();
      ASSERT_TRUE(fault.empty()) << "Seed " << seed << ", " << storage << ": " << fault;
    }
    ++seed;
  }
}

}  // namespace
}  // namespace ck
