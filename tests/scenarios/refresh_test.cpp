// Refreshes with something that a script cannot do in between.

#include "scenarios/stage.h"

namespace ck::test {
namespace {

class Refreshing : public Stage {
 protected:
  /// Runs `action` once, when an event of this kind first names the object.
  engine::Response refresh_with(std::string_view members, Event::Kind kind, std::string_view object,
                                const std::function<void()>& action) {
    warehouse().publish();
    std::once_flag once;
    const Job job{{}, [&](const Event& event) {
                    if (event.kind == kind && event.object.contains(object)) std::call_once(once, action);
                  }};
    const std::string text = ck::format(R"({{"refreshChanges": {{"database": "Test", {}}}}})", members);
    return engine().execute({engine::Statement{text}}, {"admin", true}, job);
  }

  void change_source(const std::string& sql) {
    warehouse().run(sql);
    warehouse().publish();
  }
};

TEST_P(Refreshing, ARowChangedAfterItsPartitionWasReadIsCaughtByTheNext) {
  play("include quarter\nown refreshChanges\nsql UPDATE sale SET amount = -1 WHERE id = 0");
  refresh_with("", Event::Kind::StepEnd, "S202401", [&] {
    change_source("UPDATE sale SET amount = -2 WHERE id IN (0, 1)");
  }).checked();
  play("own refreshChanges\ntouched S202401 S202402\ninclude quarter-totals");
}

// The source is the same at both refreshes' surveys, and only the load in between saw other rows.
TEST_P(Refreshing, AChangeThatOnlyTheLoadSawIsCaughtByTheNext) {
  play("include quarter\nown refreshChanges\nsql UPDATE sale SET amount = -1 WHERE id = 0");
  refresh_with("", Event::Kind::Decision, "S202401", [&] {
    change_source("UPDATE sale SET amount = -2 WHERE id = 0");
  }).checked();
  play(R"(
value [Amount]
judge SELECT sum(amount) FROM sale
sql UPDATE sale SET amount = -1 WHERE id = 0
own refreshChanges
touched S202401
include quarter-totals
)");
}

TEST_P(Refreshing, ASourcePurgedAfterTheSurveyIsRefusedToo) {
  play("include quarter\nown refreshChanges\nsql UPDATE sale SET amount = -1 WHERE id = 0");
  const engine::Response refused = refresh_with("", Event::Kind::Decision, "S202401",
                                                [&] { change_source("DELETE FROM sale WHERE day < 20240201"); });
  ASSERT_NE(refused.error(), nullptr);
  EXPECT_EQ(refused.error()->kind(), ErrorKind::Refused);
  play("value [Rows]\nis 3600");
}

TEST_P(Refreshing, TheScriptOfAPlanDoesWhatTheRefreshWould) {
  constexpr std::string_view kChange = R"(
own refreshChanges
sql
  UPDATE item SET kind = 'Herb' WHERE id = 2;
  INSERT INTO item VALUES (5, 'Elder', 'Fruit');
  INSERT INTO sale VALUES (4000, 20240305, 5, 7);
own(plan) refreshChanges "script": true
contains S202403
lacks S202402
)";
  const auto send_script = [&] {
    engine().execute({engine::Statement{response().rowset().at(0, "SCRIPT").text()}}, {"admin", true}, {}).checked();
    play("own(plan) refreshChanges \"script\": true\nrows 0");
  };
  play("include quarter");
  play(kChange);
  send_script();
  play(R"(
include quarter-totals
sql DELETE FROM item WHERE id = 5; DELETE FROM sale WHERE id = 4000
tabular
  database Tables
  table Item
  table Sales sale
    partition S202402 as SELECT * FROM sale WHERE day < 20240301
    partition S202403 as SELECT * FROM sale WHERE day >= 20240301
  relationship Sales.item_id Item.id
)");
  play(kChange);
  send_script();
  play("daxvalue CALCULATE(SUM(Sales[amount]), Item[name] = \"Elder\")\nis 7");
}

INSTANTIATE_TEST_SUITE_P(Sources, Refreshing, testing::Values("default", "postgresql"));

class ControlTable : public Refreshing {
 protected:
  void SetUp() override {
    play(R"(
include quarter
sql
  CREATE TABLE SSASPartitions AS
    SELECT db AS DatabaseID, 'Shop' AS CubeID, 'Sales' AS MeasureGroupID, p AS PartitionID, 'x' AS PartitionQuery,
      'ProcessFull' AS ProcessType, 0 AS RequiresProcessFlag, NULL::TIMESTAMP AS LastProcessedDateTime
    FROM (VALUES ('Test'), ('Other')) a(db), (VALUES ('S202401'), ('S202402'), ('S202403')) b(p)
own refreshChanges
sql UPDATE sale SET amount = amount + 1
own(plan) refreshChanges
)");
    run("GRANT UPDATE ON ssaspartitions TO reader");
  }

  void run(const std::string& sql) { warehouse().postgres().run(sql); }
  /// "Test S202401 1 f": each row that is flagged or stamped, with its flag and whether it is stamped.
  std::string marked() {
    return warehouse()
        .postgres()
        .query(
            "SELECT coalesce(string_agg(concat_ws(' ', databaseid, partitionid, requiresprocessflag, "
            "lastprocesseddatetime IS "
            "NOT NULL), ', ' ORDER BY databaseid, partitionid), '') FROM ssaspartitions WHERE requiresprocessflag = 1 "
            "OR "
            "lastprocesseddatetime IS NOT NULL")[0][0]
        .text();
  }
};

TEST_P(ControlTable, FlaggedPartitionsAreLoadedAndTheirFlagsReset) {
  play("own refreshChanges \"controlTable\": \"SSASPartitions\"\nrows 0");
  run("UPDATE ssaspartitions SET requiresprocessflag = 1 WHERE partitionid <> 'S202402';"
      "UPDATE ssaspartitions SET processtype = 'ProcessData' WHERE partitionid = 'S202403'");
  const std::string flagged = marked();
  play("own(plan) refreshChanges \"controlTable\": \"SSASPartitions\"\ncontains the control table flags it");
  EXPECT_EQ(marked(), flagged);
  play(R"(
own refreshChanges "controlTable": "[dbo].[SSASPartitions]"
touched S202401 S202403
aggregations S202403 Kinds
value [Amount]
judge SELECT sum(amount - (day // 100 = 202402)::INT) FROM sale
)");
  EXPECT_EQ(marked(), "Other S202401 1 f, Other S202403 1 f, Test S202401 0 t, Test S202403 0 t");
}

TEST_P(ControlTable, AFailureKeepsTheFlagsAndTheFigures) {
  run("UPDATE ssaspartitions SET requiresprocessflag = 1 WHERE databaseid = 'Test'");
  const std::string flagged = marked();
  play(R"(
sql INSERT INTO sale VALUES (4000, 20240305, 99, 1)
own refreshChanges "controlTable": "SSASPartitions"
error 99
value [Amount]
judge SELECT sum(amount - 1) FROM sale
sql DELETE FROM sale WHERE id = 4000
alter
  cube Shop
    group Sales
      partition S202402 Name=February
)");
  EXPECT_EQ(marked(), flagged);
  const auto refused = [&](const std::string& change, std::string_view words) {
    run("UPDATE ssaspartitions SET " + change);
    play(ck::format("own refreshChanges \"controlTable\": \"SSASPartitions\"\nerror {}\ntouched none", words));
  };
  refused("partitionid = 'February' WHERE partitionid = 'S202402'", "the ID 'February'");
  refused("partitionid = 'S202402', processtype = 'ProcessIndex' WHERE partitionid = 'February'", "ProcessIndexes");
  refused("processtype = 'ProcessAdd' WHERE partitionid = 'S202402'", "asks for ProcessAdd");
  run("REVOKE UPDATE ON ssaspartitions FROM reader");
  refused("processtype = NULL", "permission denied");
  run("GRANT UPDATE ON ssaspartitions TO reader");
  play("own refreshChanges \"controlTable\": \"SSASPartitions\"\ninclude quarter-totals");
}

TEST_P(ControlTable, APartitionThatChangedDuringTheRunKeepsItsFlag) {
  run("UPDATE ssaspartitions SET requiresprocessflag = 1 WHERE databaseid = 'Test' AND partitionid <> 'S202402'");
  refresh_with(R"("controlTable": "SSASPartitions")", Event::Kind::StepEnd, "S202401", [&] {
    run("UPDATE sale SET amount = -1 WHERE id = 0");
  }).checked();
  EXPECT_EQ(marked(), "Test S202401 1 t, Test S202403 0 t");
}

INSTANTIATE_TEST_SUITE_P(Drivers, ControlTable, testing::Values("postgresql", "odbc"));

}  // namespace
}  // namespace ck::test
