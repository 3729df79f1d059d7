// Random expressions are asked twice: as the engine likes them, and spelt so that it can take no short cut, one lane at
// a time. The answers must agree.

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "base/error.h"
#include "runner/script.h"

namespace ck::dax {
namespace {

struct Attribute {
  std::string_view table;
  std::string_view column;
  std::array<std::string_view, 3> values;
};
constexpr auto kAttributes = std::to_array<Attribute>({
    {"Product", "Product[color]", {"\"Red\"", "\"Blue\"", "BLANK()"}},
    {"Product", "Product[subcategory_id]", {"1", "3", "0"}},
    {"Category", "Category[name]", {"\"Bikes\"", "\"Parts\"", "\"\""}},
    {"Customer", "Customer[gender]", {"\"F\"", "\"M\"", "\"X\""}},
    {"Geography", "Geography[country]", {"\"USA\"", "\"Canada\"", "BLANK()"}},
    {"Reason", "Reason[kind]", {"\"Value\"", "\"Marketing\"", "\"X\""}},
    {"Employee", "Employee[title]", {"\"Seller\"", "\"Chief\"", "\"Manager\""}},
    {"Sales", "Sales[line]", {"1", "2", "3"}},
    {"Sales", "Sales[quantity]", {"1", "2", "4"}},
    {"'Date'", "'Date'[year]", {"2023", "2024", "BLANK()"}},
    {"Budget", "Budget[quarter]", {"1", "4", "0"}},
    {"Visit", "Visit[minutes]", {"5", "10", "BLANK()"}},
    {"View", "View[Name]", {"\"Same\"", "\"Any color\"", "\"Share\""}},
});

/// Visits have equal rows, blanks and orphans. Few dates keep the iterations short.
constexpr std::string_view kModel = R"(include shop-model
sql CREATE TABLE visit AS FROM (VALUES (1, 1, 5), (1, 1, 5), (2, 4, 10), (2, 4, 10), (2, 7, NULL), (8, 2, 0), (99, 1, 5),
  (5, NULL, 10)) t(customer_id, product_id, minutes)
sql DELETE FROM dates WHERE id NOT IN (SELECT order_date FROM sales) AND id NOT IN (20230120, 20240103, 20240210)
alter
  table Visit
    measure Stay as SUM(Visit[minutes])
  relationship Visit.customer_id Customer.id
  relationship Visit.product_id Product.id
)";
constexpr std::string_view kItems = R"(  group View
    item Same as SELECTEDMEASURE()
    item "Any color" as CALCULATE(SELECTEDMEASURE(), ALL(Product[color]))
    item Share as SELECTEDMEASURE() * CALCULATE(SELECTEDMEASURE(), ALLSELECTED(Customer))
)";

/// Both spellings of one seed draw the same numbers.
class Writer {
 public:
  Writer(unsigned seed, bool has_items, bool is_plain)
      : random_(seed), has_items_(has_items), is_plain_(is_plain), minds_selections_(has_items) {}

  std::string query() {
    const Attribute& one = attribute();
    const Attribute* other = &attribute();
    while (other->table == one.table) other = &attribute();
    const Attribute& sliced = attribute();
    const std::string slicer = ck::format("TREATAS({{{}, {}}}, {})", value(sliced), value(sliced), sliced.column);
    const std::string filter = draw(2) == 0 ? ", " + slicer : "";
    const std::string expression = number(3);
    const bool iterates = draw(4) == 0;
    if (iterates || (is_plain_ && !minds_selections_)) {
      return ck::format(R"(EVALUATE CALCULATETABLE(FILTER(ADDCOLUMNS(CROSSJOIN(VALUES({}), VALUES({})), "v", {}({})),)"
                        " NOT ISBLANK([v])){})",
                        one.column, other->column, iterates ? "" : "CALCULATE", expression, filter);
    }
    const std::string arguments = ck::format(R"({}, {}{}, "v", {})", one.column, other->column, filter, expression);
    // An expression that is never blank leaves no group out.
    return is_plain_ ? ck::format(R"(EVALUATE FILTER(SUMMARIZECOLUMNS({}, "one", 1), NOT ISBLANK([v])))", arguments)
                     : ck::format("EVALUATE SUMMARIZECOLUMNS({})", arguments);
  }

 private:
  std::size_t draw(std::size_t count) { return random_() % count; }
  std::string_view one_of(std::initializer_list<std::string_view> choices) {
    return choices.begin()[draw(choices.size())];
  }
  const Attribute& attribute() { return kAttributes[draw(kAttributes.size() - (has_items_ ? 0 : 1))]; }
  std::string_view value(const Attribute& of) { return of.values[draw(of.values.size())]; }
  /// The engine does not look through a variable for a table that it could ask the model for.
  std::string table(std::string_view text) const {
    return is_plain_ ? ck::format("(VAR t = {} RETURN t)", text) : std::string(text);
  }

  /// Nor through IF for tests that it could put one after another.
  std::string both(std::string_view one, std::string_view other) const {
    return ck::format("{}{} && {}{}", is_plain_ ? "IF(" : "", one, other, is_plain_ ? ", TRUE())" : "");
  }
  std::string selected(const Attribute& of) {
    minds_selections_ = true;
    return ck::format("ALLSELECTED({})", one_of({of.column, of.table}));
  }
  /// It has the attribute's column.
  std::string rows(const Attribute& of) {
    switch (draw(6)) {
      case 0: return table(of.table);
      case 1: return selected(of);
      case 2: return ck::format("FILTER({}, {})", table(ck::format("VALUES({})", of.column)), test(of));
      default: return table(ck::format("{}({})", one_of({"VALUES", "ALL", "DISTINCT"}), of.column));
    }
  }

  /// Nor does it search for what an equality inside IF seeks.
  std::string test(const Attribute& of) {
    return is_plain_ ? ck::format("IF({}, TRUE())", bare_test(of)) : bare_test(of);
  }

  std::string bare_test(const Attribute& of) {
    switch (draw(4)) {
      case 0: return ck::format("{} IN {{{}, {}}}", of.column, value(of), value(of));
      case 1:
        return ck::format("{} {} {}({})", of.column, one_of({"=", "<=", ">"}), one_of({"MAX", "MIN", "SELECTEDVALUE"}),
                          of.column);
      default: return ck::format("{} {} {}", of.column, one_of({"=", "==", "<>", ">=", "<"}), value(of));
    }
  }

  std::string filter() {
    const Attribute& of = attribute();
    const std::string all = ck::format("ALL({})", of.column);
    switch (draw(13)) {
      case 6: return selected(of);
      case 7: return ck::format("{}('Date'[day])", one_of({"DATESYTD", "SAMEPERIODLASTYEAR", "LASTDATE"}));
      case 8: return ck::format("SUMMARIZE({}, Product[color], Customer[gender])", table("Visit"));
      case 9: return ck::format("TREATAS(VALUES(Visit[product_id]), {})", one_of({"Product[id]", "Sales[quantity]"}));
      case 0: return ck::format("{}({})", one_of({"ALL", "VALUES"}), one_of({of.column, of.table}));
      case 1: return ck::format("ALLEXCEPT({}, {})", of.table, of.column);
      case 2:
        return std::string(one_of({"USERELATIONSHIP(Sales[ship_date], 'Date'[id])",
                                   "CROSSFILTER(Budget[category_id], Category[id], BOTH)",
                                   "CROSSFILTER(Product[subcategory_id], Subcategory[id], NONE)",
                                   "CROSSFILTER(Sales[customer_id], Customer[id], NONE)"}));
      case 3: return ck::format("FILTER({}, {})", table(one_of({all, ck::format("VALUES({})", of.column)})), test(of));
      case 4:
      case 5: return ck::format("FILTER({}, {})", table(one_of({of.table, ck::format("ALL({})", of.table)})), test(of));
      default: {
        const std::string condition = test(of);
        const std::string plain = is_plain_ ? ck::format("FILTER({}, {})", table(all), condition) : condition;
        return draw(3) == 0 ? ck::format("KEEPFILTERS({})", plain) : plain;
      }
    }
  }

  std::string leaf() {
    const Attribute& of = attribute();
    switch (draw(7)) {
      case 0: return ck::format("COUNTROWS({})", table(one_of({of.table, ck::format("VALUES({})", of.column)})));
      case 1:
        return ck::format("{}({}, Visit[minutes] {} {})", one_of({"SUMX", "MINX", "COUNTX"}), table("Visit"),
                          one_of({"+", "-", "*"}), one_of({"RELATED(Product[id])", "2", "MAX(Sales[line])"}));
      case 2: return ck::format("COUNTROWS(FILTER({}, {}))", table(of.table), test(of));
      case 3:
        return ck::format("COUNTROWS(FILTER({}, {}))", table(one_of({"Sales", "ALL(Sales)"})),
                          both(test(kAttributes[7]), test(kAttributes[8])));
      default:
        return std::string(
            one_of({"[Lines]", "[Total Quantity]", "[Buyers]", "[Total Budget]", "[Stay]", "SUM(Sales[line])"}));
    }
  }

  std::string number(int depth) {
    if (depth == 0) return leaf();
    std::string one = number(depth - 1);
    const Attribute& of = attribute();
    switch (draw(16)) {
      case 12: {
        const std::string use =
            draw(2) == 0 ? ck::format("CALCULATE({}, kept)", one) : ck::format("SUMX(kept, CALCULATE({}))", one);
        return ck::format("(VAR kept = {} RETURN CALCULATE({}, {}))", rows(of), use, filter());
      }
      case 13:
        return ck::format("IFERROR({} * VALUES({}), {})", one, one_of({"Sales[line]", "Visit[minutes]"}), leaf());
      case 7:
        return ck::format("COUNTROWS(FILTER({}, {}))", rows(of), both(test(of), ck::format("CALCULATE({}) > 2", one)));
      case 8: return ck::format("{}({}, {})", one_of({"SUMX", "MINX", "COUNTX"}), rows(of), one);
      case 9: return ck::format("SUMX(SUMMARIZE({}, {}, \"s\", {}), [s])", table(of.table), of.column, one);
      case 10: return ck::format("{}({}, {})", one_of({"COALESCE", "MAX", "IFERROR"}), one, leaf());
      case 11: return ck::format("RANKX({}, CALCULATE({}))", rows(of), one);
      case 0: return ck::format("({} {} {})", one, one_of({"+", "-", "*"}), number(depth - 1));
      case 1:
        return ck::format("IF({} {}, {}, {})", one, one_of({"> 2", "= 0", "<> BLANK()"}), one_of({"1", "BLANK()"}),
                          one_of({"[Lines]", "BLANK()"}));
      case 2:
        return ck::format("(VAR x = {} RETURN CALCULATE(x {} {}, {}))", one, one_of({"+", "*"}), leaf(), filter());
      case 3: return ck::format("{}({}, CALCULATE({}))", one_of({"SUMX", "MAXX"}), rows(of), one);
      case 4: return ck::format("CALCULATE({}, {}, {})", one, filter(), filter());
      case 5:
      case 6: return ck::format("CALCULATE({}, {})", one, filter());
      default: return one;
    }
  }

  std::mt19937 random_;
  bool has_items_;
  bool is_plain_;
  bool minds_selections_;  ///< ALLSELECTED tells SUMMARIZECOLUMNS from an iteration.
};

std::vector<std::string> ask(runner::Player& player, const std::string& query) {
  std::vector<std::string> lines = player.play("dax " + query, "query").failures;
  EXPECT_THAT(lines, testing::IsEmpty());
  if (!lines.empty()) return lines;
  for (const engine::Rowset::Row& row : player.outcome().response.results.at(0).rowset.value().rows) {
    lines.push_back(ck::format("{} | {} | {}", to_text(row[0]), to_text(row[1]), to_text(row[2])));
  }
  std::ranges::sort(lines);
  return lines;
}

void compare_routes(bool has_items, std::string_view mode = "default") {
  runner::Player fast(*std::ranges::find(runner::kModes, mode, &runner::Mode::name));
  runner::Player plain(*std::ranges::find(runner::kModes, "cell-by-cell", &runner::Mode::name));
  const std::string set_up = ck::format("{}{}refresh full", kModel, has_items ? kItems : "");
  ASSERT_THAT(fast.play(set_up, "set-up").failures, testing::IsEmpty());
  ASSERT_THAT(plain.play(set_up, "set-up").failures, testing::IsEmpty());
  const char* const wanted = std::getenv("CUBEKILN_DAX_SEEDS");
  const unsigned seeds = wanted != nullptr ? std::stoul(wanted) : 100;
  unsigned answered = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const std::string query = Writer(seed, has_items, false).query();
    const std::vector<std::string> answer = ask(fast, query);
    EXPECT_EQ(answer, ask(plain, Writer(seed, has_items, true).query())) << "Seed " << seed << ": " << query;
    answered += answer.empty() ? 0 : 1;
  }
  EXPECT_GT(answered, seeds / 2);
}

TEST(Routes, ShortCutsChangeNoAnswer) { compare_routes(false); }

TEST(Routes, ShortCutsChangeNoAnswerUnderCalculationItems) { compare_routes(true); }

TEST(Routes, DirectQueryChangesNoAnswer) {
  compare_routes(false, "live");
  compare_routes(true, "live-duckdb");
}

// Each measure uses the last three times, so this also needs their results to be remembered.
TEST(Routes, LongChainsDoNotOverflowTheStack) {
  runner::Player player(runner::kModes[0]);
  ASSERT_THAT(player.play("include shop", "set-up").failures, testing::IsEmpty());
  const auto chain = [](int length) {
    std::string text = "DEFINE MEASURE Sales[M0] = [Lines] VAR v0 = [Lines]";
    for (int i = 1; i <= length; ++i) {
      text += ck::format(" MEASURE Sales[M{0}] = [M{1}] + [M{1}] - [M{1}] VAR v{0} = v{1} + 1", i, i - 1);
    }
    return text + ck::format(" EVALUATE {{ ([M{0}], v{0}, 0) }}", length);
  };
  EXPECT_THAT(ask(player, chain(200)), testing::ElementsAre("22 | 222 | 0"));
  EXPECT_THAT(player.play("dax " + chain(40'000) + "\nerror nests too deeply", "chain").failures, testing::IsEmpty());
}

}  // namespace
}  // namespace ck::dax
