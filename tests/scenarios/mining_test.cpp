// A package that creates mining models from a table of parameters, and later trains those that a status table lists.

#include "scenarios/stage.h"

namespace ck::test {
namespace {

class MiningPackage : public Stage {
 protected:
  tools::Postgres::Database& postgres() { return warehouse().postgres(); }

  void refill_status() {
    play("mdx SELECT MODEL_NAME, IS_POPULATED, LAST_PROCESSED, TRAINING_SET_SIZE FROM $system.DMSCHEMA_MINING_MODELS");
    postgres().run(R"(DROP TABLE IF EXISTS tmpProcessingStatus;
      CREATE TABLE tmpProcessingStatus (name text, is_populated boolean, last_processed timestamp, cases bigint))");
    for (const engine::Rowset::Row& row : response().rowset().rows) {
      std::vector<std::string> values;
      for (const Value& value : row) values.push_back(value.is_null() ? "NULL" : tools::sql_text(to_text(value)));
      postgres().run(ck::format("INSERT INTO tmpProcessingStatus VALUES ({})", join(values, ", ")));
    }
  }

  /// Returns the outcome for each model that it tried: "" or the error.
  std::map<std::string, std::string> train_unpopulated() {
    refill_status();
    std::map<std::string, std::string> outcomes;
    for (const auto& row : postgres().query("SELECT name FROM tmpProcessingStatus WHERE NOT is_populated")) {
      const engine::Response answer = engine().execute(
          command(ck::format(R"(@process(full model "Mailing/{}"))", row[0].text())), {"admin", true}, {});
      outcomes[row[0].text()] = answer.error() != nullptr ? answer.error()->what() : "";
    }
    refill_status();
    return outcomes;
  }

  std::string status() {
    return postgres()
        .query(
            R"(SELECT string_agg(concat_ws(' ', name, is_populated, last_processed IS NOT NULL, cases), ', ' ORDER BY name)
                               FROM tmpProcessingStatus)")[0][0]
        .text();
  }
};

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST_P(MiningPackage, TrainsTheModelsThatTheStatusTableListsAsUnpopulated) {
  play("source any\ninclude mailing-models");
  refill_status();
  EXPECT_EQ(status(), "Bayes f f 0, Tree f f 0");
  EXPECT_THAT(train_unpopulated(), ElementsAre(Pair("Bayes", ""), Pair("Tree", "")));
  EXPECT_EQ(status(), "Bayes t t 300, Tree t t 300");
  EXPECT_THAT(train_unpopulated(), testing::IsEmpty());
  play(
      "mdx SELECT MODEL_NAME FROM $system.DM_SCHEMA_MINING_MODELS\nerror There is no rowset 'DM_SCHEMA_MINING_MODELS'");
}

TEST_P(MiningPackage, CreatesModelsWithoutReadingAndOutlivesThoseThatFail) {
  play(
      "source any\ninclude mailing-models\nprocess full structure Mailing\nprocess clear-structure-only structure "
      "Mailing");
  postgres().run(
      "CREATE TABLE parameters AS SELECT * FROM (VALUES ('Bayes 2', 'Gender'), ('Bayes 3', 'Age')) t(name, input)");
  for (const auto& row : postgres().query("SELECT name, input FROM parameters")) {
    play(
        ck::format("mdx ALTER MINING STRUCTURE [Mailing] ADD MINING MODEL [{}] (CustomerKey, {}, [Bike Buyer] PREDICT) "
                   "USING Microsoft_Naive_Bayes\nqueries 0",
                   row[0].text(), row[1].text()));
  }
  const std::string name = postgres().name();
  const auto allow_reader = [&](bool allowed) {
    postgres().run(
        ck::format("{} CONNECT ON DATABASE {} {} PUBLIC", allowed ? "GRANT" : "REVOKE", name, allowed ? "TO" : "FROM"));
    postgres().run(
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'reader' AND datname = "
        "current_database()");
  };

  allow_reader(false);
  EXPECT_THAT(train_unpopulated(),
              ElementsAre(Pair("Bayes 2", HasSubstr("permission denied")), Pair("Bayes 3", HasSubstr("'Age'"))));
  EXPECT_EQ(status(), "Bayes t t 300, Bayes 2 f f 0, Bayes 3 f f 0, Tree t t 300");
  allow_reader(true);
  EXPECT_THAT(train_unpopulated(), ElementsAre(Pair("Bayes 2", ""), Pair("Bayes 3", HasSubstr("'Age'"))));
  EXPECT_EQ(status(), "Bayes t t 300, Bayes 2 t t 300, Bayes 3 f f 0, Tree t t 300");
}

INSTANTIATE_TEST_SUITE_P(Drivers, MiningPackage, testing::Values("postgresql"));

}  // namespace
}  // namespace ck::test
