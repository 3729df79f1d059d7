#include <random>

#include "versions/fixture.h"

namespace ck::test {
namespace {

using Rollback = Versions;

std::string assl_role(std::string_view id, std::string_view member) {
  return ck::format("<Role><ID>{0}</ID><Name>{0}</Name><Members><Member><Name>{1}</Name></Member></Members></Role>", id,
                    member);
}

TEST_F(Rollback, ACubeKeepsTodaysConnectionsMembersAndSettings) {
  const auto replace = [&](std::string_view age, const std::string& roles, std::string_view more) {
    std::string text = definition();
    for (const char* name : {"DataSources", "Roles", "Annotations"}) {
      const std::size_t at = text.find(ck::format("<{}>", name));
      const std::string end = ck::format("</{}>", name);
      if (at != std::string::npos) text.erase(at, text.find(end) + end.size() - at);
    }
    const auto source = [](std::string_view id, std::string_view password) {
      return ck::format(
          "<DataSource><ID>{0}</ID><Name>{0}</Name><ConnectionString>Provider=MSOLEDBSQL;Data "
          "Source=db.invalid;Password={1}-secret</ConnectionString></DataSource>",
          id, password);
    };
    text.insert(text.rfind("</"),
                ck::format("<DataSources>{}{}</DataSources><Roles>{}</Roles><Annotations><Annotation>"
                           "<Name>Cubekiln.Note</Name><Value>{}-note</Value></Annotation></Annotations>{}",
                           source("Source", age), source(age, age), roles, age, more));
    play(
        ck::format("xmla <Alter ObjectExpansion='ExpandFull'>@object(database)<ObjectDefinition>{}</ObjectDefinition>"
                   "</Alter>\n",
                   text));
  };
  play("include two-tables\n");
  replace(
      "old", assl_role("Readers", "leaver") + assl_role("Gone", "former"),
      "<DatabasePermissions><DatabasePermission><ID>P</ID><Name>P</Name><RoleID>Readers</RoleID><Read>Allowed</Read>"
      "</DatabasePermission></DatabasePermissions>");
  play(
      "process full\nxmla <Delete><Object><DatabaseID>Test</DatabaseID><DatabasePermissionID>P</DatabasePermissionID>"
      "</Object></Delete>\n");
  replace("new", assl_role("Readers", "joiner") + assl_role("Added", "other"), "");
  play(R"(own rollback "version": 3
warning The data source 'old' comes with
warning The role 'Readers' keeps its members, who now have the rights
warning The role 'Gone' comes without its members
warning The role 'Added' is not in that version
restart
process full
)");
  EXPECT_THAT(definition(), AllOf(HasSubstr("new-secret"), HasSubstr("joiner"), HasSubstr("new-note"),
                                  HasSubstr("other"), HasSubstr("<Read>Allowed"), HasSubstr("Gone")));
  for (const char* old : {"old-secret", "leaver", "former", "old-note"}) EXPECT_THAT(definition(), Not(HasSubstr(old)));
}

TEST_F(Rollback, ATabularModelKeepsThemToo) {
  play(R"x(sql CREATE TABLE sale AS SELECT 1 AS amount
tabular
  source ConnectionString="Provider=MSOLEDBSQL;Data Source=db.invalid;Password=old-secret"
  expression Link as "Driver=x;Pwd=old-secret"
  expression Dropped as "Driver=y;Pwd=old-secret"
  annotation Cubekiln.Note as old-note
  table Sale
    measure Total as SUM(Sale[amount])
refresh full
tmsl {"create": {"parentObject": @object(database), "role": {"name": "Readers", "modelPermission": "read", "members": [{"memberName": "leaver"}]}}}
alter
  source ConnectionString="Provider=MSOLEDBSQL;Data Source=db.invalid;Password=new-secret"
  expression Link as "Driver=x;Pwd=new-secret"
  drop expression Dropped
  annotation Cubekiln.Note as new-note
  table Sale
    measure Total as 0
tmsl {"sequence": {"operations": [
  {"create": {"parentObject": @object(database), "role": {"name": "Readers", "modelPermission": "none", "members": [{"memberName": "joiner"}]}}},
  {"create": {"parentObject": @object(database), "role": {"name": "Added", "modelPermission": "administrator", "members": [{"memberName": "other"}]}}},
  {"alter": {"object": @object(database), "database": {"name": "Renamed"}}}]}}
tmsl {"rollback": {"database": "Renamed", "version": 3}}
warning The M text of expression 'Dropped' comes without its password
warning The role 'Readers' keeps its members, who now have the rights
warning The role 'Added' is not in that version
restart
property Catalog=Renamed
daxvalue [Total]
is 1
)x");
  const std::string text = definition("Renamed");
  for (const char* kept : {"Password=new-secret", "Pwd=new-secret", "joiner", "other", "new-note", R"("read")"}) {
    EXPECT_THAT(text, HasSubstr(kept));
  }
  for (const char* old : {"old-secret", "leaver", "old-note", "administrator"}) EXPECT_THAT(text, Not(HasSubstr(old)));

  // Nothing of today's was lost on the way, so it can all be undone.
  play(R"(tmsl {"rollback": {"database": "Renamed"}})"
       "\ndaxvalue [Total]\nis 0\n");
  EXPECT_THAT(definition("Renamed"),
              AllOf(HasSubstr("administrator"), HasSubstr("other"), HasSubstr("Pwd=new-secret")));
}

TEST_F(Rollback, ARedirectionStaysAndAReaderIsUndisturbed) {
  const Scratch moved;
  moved.write("item.csv", "id,name,kind\n1,Apple,Fruit\n");
  moved.write("sale.csv", "item_id,amount\n1,1000\n");
  play("include two-tables\nprocess full\n");
  const engine::Deploy deployment{engine().database("Test")->definition()->assl, {{"", moved.path()}}};
  engine().execute({deployment}, {"admin", true}, {}).checked();
  play("process full\n");
  const auto pinned = engine().database("Test");
  play("own rollback \"version\": 2\nvalue [Measures].[Amount]\nis 313\n");
  EXPECT_THAT(engine().database("Test")->definition()->allowed_folders, testing::ElementsAre(moved.path()));
  play("process full\nvalue [Measures].[Amount]\nis 1000\n");
  EXPECT_EQ(pinned->snapshot().report(star::FactId(0), 0)->rows, 1);
}

/// Appends of keys that the facts have not met yet, between rollbacks and restarts. So versions come to hold different
/// codes for the same keys, under one lineage and the same dimensions.
class RandomRollbacks : public Versions, public testing::WithParamInterface<unsigned> {
 protected:
  using Totals = std::map<unsigned, std::int64_t>;
  static constexpr unsigned kItems = 100;

  /// Of one of the first few items that the current version lacks.
  void append() {
    unsigned item = 1;
    for (auto left = 1 + random_() % 2; left > 0;) left -= versions_.rbegin()->second.contains(++item) ? 0 : 1;
    const std::int64_t amount = ++last_amount_;
    const std::string sql = ck::format("SELECT {} AS item_id, {} AS amount", item, amount);
    play(ck::format("{} as {}\n",
                    is_tabular_ ? "refresh add partition Sale" : "process add partition Sale KeyNotFound=IgnoreError",
                    sql));
    commit(versions_.rbegin()->second)[item] += amount;
  }

  void roll_back() {
    const auto& [number, totals] = *std::next(versions_.begin(), std::ptrdiff_t(random_() % (versions_.size() - 1)));
    if (totals == versions_.rbegin()->second) return;
    play(ck::format("own rollback \"version\": {}\n", number));
    commit(totals);
    if (random_() % 2 == 0) play("restart\n");
  }

  Totals& commit(Totals totals) {
    const std::uint64_t number = versions_.rbegin()->first + 1;
    if (versions_.size() > engine::Options().kept_versions) versions_.erase(versions_.begin());
    return versions_[number] = std::move(totals);
  }

  void compare() {
    std::string steps =
        is_tabular_ ? "dax EVALUATE SUMMARIZECOLUMNS(Item[id], \"Amount\", SUM(Sale[Twice]) - SUM(Sale[amount]))"
                    : "mdx SELECT [Amount] ON 0, NON EMPTY [Item].[Item].[Item] ON 1 FROM [Shop]";
    steps += "\njudge VALUES ";
    for (const auto& [item, amount] : versions_.rbegin()->second) steps += ck::format("({}, {}),", item, amount);
    steps.back() = '\n';
    // A cube's keys show once they have members, which no version is to keep.
    play(is_tabular_ ? steps
                     : ck::format("session look\nxmla <BeginTransaction/>\nprocess update dimension Item\n{}xmla "
                                  "<RollbackTransaction/>\nsession none\n",
                                  steps));
  }

  std::mt19937 random_{GetParam()};
  const bool is_tabular_ = GetParam() % 2 == 1;
  std::map<std::uint64_t, Totals> versions_{{2, {{1, 1}}}};
  std::int64_t last_amount_ = 1;
};

TEST_P(RandomRollbacks, LoadsAfterThemAreRight) {
  const std::string add_items = ck::format("sql INSERT INTO item SELECT i + 2 FROM range({}) t(i)\n", kItems);
  play("sql CREATE TABLE item AS SELECT 1 AS id; CREATE TABLE sale AS SELECT 1 AS item_id, 1 AS amount\n");
  if (is_tabular_) play(add_items);
  play(is_tabular_ ? R"(tabular
  table Item
  table Sale
    column Twice as Sale[amount] * 2
    aggregation Items Item.id sum=amount
  relationship Sale.item_id Item.id
refresh full
)"
                   : R"(model
  dimension Item item UnknownMember=Visible
    attribute Item id
  cube Shop
    group Sale sale
      measure Amount amount
      link Item item_id
process full
)");
  if (!is_tabular_) play(add_items);
  append();
  for (int step = 0; step < 50 && !HasFailure(); ++step) {
    step % 2 == 0 && random_() % 8 > 0 ? roll_back() : append();
    compare();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRollbacks, testing::Range(0U, 4U));

}  // namespace
}  // namespace ck::test
