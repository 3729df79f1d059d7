#include <set>

#include "base/text.h"
#include "engine/rowsets/schema.h"
#include "rowsets/played.h"

namespace ck {
namespace {

using testing::HasSubstr;

class Dmv : public test::Played {
 protected:
  std::string error_of(std::string text) {
    const engine::Response response = send({engine::Statement{std::move(text)}});
    return response.error() != nullptr ? response.error()->what() : "";
  }

  /// A few of the values in a column, as constants. Text is in capitals, since case must not matter.
  static std::set<std::string> samples(const engine::Rowset& rowset, std::size_t column) {
    std::set<std::string> constants = {"''", "0"};
    for (const std::size_t row : {std::size_t{0}, rowset.rows.size() / 2, rowset.rows.size() - 1}) {
      const Value& value = rowset.rows[row][column];
      if (value.type() == DataType::Integer) constants.insert(to_text(value));
      if (value.type() == DataType::Text) constants.insert(quote(ascii_upper(value.text()), '\'', '\''));
    }
    return constants;
  }

  /// With the items of each list in place of its position, which depends on the other rows.
  static std::vector<engine::Rowset::Row> spelt_out(engine::Rowset rowset) {
    for (engine::Rowset::Row& row : rowset.rows) {
      for (std::size_t i = 0; i < rowset.columns.size(); ++i) {
        if (rowset.columns[i].type != engine::Rowset::Type::List || row[i].is_null()) continue;
        for (const auto& item : rowset.lists.at(std::exchange(row[i], {}).integer())) row.append_range(item);
      }
    }
    return std::move(rowset.rows);
  }

  /// Returns the number of comparisons that found rows.
  std::size_t compare_equalities(std::string_view view) {
    const engine::Rowset all = query(ck::format("SELECT * FROM $System.{}", view));
    std::size_t found = 0;
    for (const auto& restriction : engine::rowsets::find_schema(view).restrictions) {
      const auto column = std::ranges::find(all.columns, restriction.name, &engine::Rowset::Column::name);
      if (column == all.columns.end()) continue;
      for (const std::string& constant : samples(all, column - all.columns.begin())) {
        const auto rows_where = [&](std::string_view test) {
          const auto text = ck::format("SELECT * FROM $System.{} WHERE {}", view, test);
          return spelt_out(player_.world().engine().execute({engine::Statement{text}}, {"admin", true}, {}).rowset());
        };
        const auto pushed = rows_where(ck::format("[{}] = {}", restriction.name, constant));
        EXPECT_TRUE(pushed == rows_where(ck::format("NOT [{}] <> {}", restriction.name, constant)))
            << view << " " << restriction.name << " " << constant;
        found += pushed.empty() ? 0 : 1;
      }
    }
    return found;
  }
};

TEST_F(Dmv, AnEqualityGivesTheSameRowsAsTestingEach) {
  play(R"(include retail-model
sql DELETE FROM dates WHERE id NOT IN (SELECT order_date FROM sales UNION SELECT ship_date FROM sales)
alter
  cube Retail
    group Sales sales
      measure Cost cost Visible=false
  cube Strict Visible=false Collation=Latin1_General_CS_AS
    dimension Product
    group Sales sales
      measure Amount amount Visible=false
      link Product product_id
process full
mdx SELECT [Product].[Color].Members ON 0 FROM [Retail]
)");
  for (const char* view :
       {"DBSCHEMA_CATALOGS", "DBSCHEMA_TABLES", "MDSCHEMA_CUBES", "MDSCHEMA_DIMENSIONS", "MDSCHEMA_HIERARCHIES",
        "MDSCHEMA_LEVELS", "MDSCHEMA_MEASURES", "MDSCHEMA_MEMBERS", "MDSCHEMA_PROPERTIES", "MDSCHEMA_MEASUREGROUPS",
        "MDSCHEMA_FUNCTIONS", "DISCOVER_PROPERTIES", "CUBEKILN_OBJECTS", "CUBEKILN_QUERY_LOG"}) {
    EXPECT_GT(compare_equalities(view), 0) << view;
  }
}

TEST_F(Dmv, AMemberIsLookedUpInALevelTooLargeToList) {
  play(R"(sql
  CREATE TABLE item AS SELECT i::INT AS id FROM range(1000001) t(i);
  CREATE TABLE sale AS SELECT 1 AS item_id;
model
  dimension Item item
    attribute Item id OrderBy=Key
  cube Shop
    group Sales sale
      measure Rows
      link Item item_id
process full
mdx SELECT MEMBER_NAME FROM $System.MDSCHEMA_MEMBERS
error more than 1000000 rows
mdx SELECT MEMBER_NAME FROM $System.MDSCHEMA_MEMBERS WHERE MEMBER_UNIQUE_NAME IN ('[Item].[Item].&[7]', 'x')
is
  MEMBER_NAME
  "7"
mdx SELECT MEMBER_KEY FROM $System.MDSCHEMA_MEMBERS WHERE '77' = MEMBER_NAME AND LEVEL_NUMBER = 1
rows 1
)");
}

TEST_F(Dmv, ParametersAreValuesAndNeverText) {
  play("include retail\n");
  const auto rows = [&](Value cube) {
    const engine::Statement statement{
        "select top @n [MEASURE_CAPTION] from $system.mdschema_measures where [CUBE_NAME] = @CubeName and "
        "[MEASURE_IS_VISIBLE]",
        {{"cubename", std::move(cube)}, {"@n", 4}}};
    return send({statement}).rowset().rows.size();
  };
  EXPECT_EQ(rows("Retail"), 4);
  EXPECT_EQ(rows("x' OR 1 = 1 --"), 0);
  EXPECT_EQ(rows({}), 0);
}

TEST_F(Dmv, DepthIsBoundedAndLengthIsNot) {
  const auto repeated = [](std::string_view part) {
    std::string text;
    for (int i = 0; i < 20'000; ++i) text += part;
    return text;
  };
  const std::string select = "SELECT Keyword FROM $System.DISCOVER_KEYWORDS WHERE ";
  for (const char* part : {"(", "NOT ", "- ", "1 + ", "Len("}) {
    EXPECT_THAT(error_of(select + repeated(part) + "1"), HasSubstr("nests deeper than 400 levels")) << part;
  }
  EXPECT_EQ(query(select + repeated("1 = 0 OR ") + "Keyword = 'FROM'").rows.size(), 1);
  EXPECT_EQ(query(select + "Keyword IN (" + repeated("'x', ") + "'FROM')").rows.size(), 1);
  EXPECT_THAT(error_of("SELECT " + repeated("*, ") + "* FROM $System.DISCOVER_KEYWORDS"), HasSubstr("1000 columns"));

  std::string doubling = "Keyword";
  for (int i = 0; i < 40; ++i) doubling = ck::format("Replace({}, 'E', 'EE')", doubling);
  EXPECT_THAT(error_of(select + doubling + " = ''"), HasSubstr("bytes of text"));
}

}  // namespace
}  // namespace ck
