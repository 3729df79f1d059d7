// Policies with something that a script cannot do or see.

#include <random>

#include <filesystem>
#include <mutex>
#include "scenarios/stage.h"
#include "support/seeds.h"

namespace ck::test {
namespace {

constexpr std::string_view kTable = "include daybook-rows\ntabular\n  table Entries entry\n";

class Policies : public Stage {
 protected:
  engine::Response send(const std::string& text, const Job& job = {}) {
    warehouse().publish();
    return engine().execute({engine::Statement{text}}, {"admin", true}, job).checked();
  }

  /// Sends the script of a plan, after which a refresh has no partition to change.
  void send_script(std::string_view day) {
    play(ck::format(R"(own(plan) refreshChanges "script": true, "effectiveDate": "{}")", day));
    send(response().rowset().at(0, "SCRIPT").text());
    play(ck::format("own(plan) refreshChanges \"effectiveDate\": \"{}\"\nlacks\n  Create\n  Alter\n  Merge", day));
  }

  void send_scripts(std::string_view totals) {
    play(R"(own setPolicy "object": "Entries", "policy": {"by": "month", "column": "sold", "mergeAfter": "0 months"})");
    send_script("2024-03-20");
    play(totals);
    play("sql INSERT INTO entry FROM entry_of(8, '2024-04-01')");
    send_script("2024-04-01");
    play(totals);
  }
};

TEST_P(Policies, TheXmlaOfAPlanMakesTheSamePartitions) {
  play("include daybook");
  send_scripts("include daybook-totals");
}

TEST_P(Policies, TheTmslOfAPlanMakesTheSamePartitions) {
  play(kTable);
  send_scripts("include daybook-sums");
}

TEST_P(Policies, RowsThatArriveDuringAnAppendWaitForTheNext) {
  play(R"(
include daybook
own setPolicy "object": "Entries", "policy": {"watermark": "mark"}
own refreshChanges
sql INSERT INTO entry FROM entry_of(8, '2024-04-01')
)");
  std::once_flag once;
  const auto arrive = [&] {
    warehouse().run("INSERT INTO entry FROM entry_of(9, '2024-04-01')");
    warehouse().publish();
  };
  const auto listen = [&](const Event& event) {
    if (event.kind == Event::Kind::Decision) std::call_once(once, arrive);
  };
  send(R"({"refreshChanges": {"database": "Test"}})", {{}, listen});
  play("value [Rows]\nis 9\nown refreshChanges\ncomputed 1 partition\ninclude daybook-totals");
}

INSTANTIATE_TEST_SUITE_P(Sources, Policies, testing::Values("default", "postgresql"));

class PoliciesOnFiles : public Policies {};

TEST_P(PoliciesOnFiles, APartitionReadsOnlyTheFilesOfItsPeriod) {
  const std::string folder = warehouse().folder() + "/sale";
  std::filesystem::create_directories(folder);
  for (int month = 1; month <= 3; ++month) {
    warehouse().run(
        ck::format("COPY (SELECT DATE '2024-0{0}-15' AS day, {0} AS amount) TO '{1}/month{0}.parquet'", month, folder));
  }
  for (const std::string_view provider : {"MSOLEDBSQL", "MSDASQL"}) {
    play(ck::format(R"(
tabular
  database {0}
  source Source ConnectionString="Provider={0};Data Source=source.invalid"
  table Sales
    column day:date
    column amount:int
    partition Sales as SELECT day, amount FROM sale WHERE amount > 0
own setPolicy "object": "Sales", "policy": {{"by": "month", "column": "day"}}
own refreshChanges "effectiveDate": "2024-03-20"
refresh full partition Sales/2024-02
queries 1 month2.parquet
queries 0 month1.parquet
queries 0 month3.parquet
daxvalue SUM(Sales[amount])
is 6
)",
                    provider));
  }
}

// No step may double or lose a row, as long as the source only grows.
TEST_P(PoliciesOnFiles, AnyHistoryEndsWithEachRowOnce) {
  std::mt19937 random(from_environment("CUBEKILN_SEED", 1));
  const auto any = [&](std::initializer_list<std::string_view> choices) {
    return choices.begin()[random() % choices.size()];
  };
  play("include daybook\nprocess full");
  for (int step = 0, row = 8; step < 30; ++step) {
    const std::string today = ck::format(R"("effectiveDate": "2024-{:02}-10")", 3 + step / 4);
    const std::string steps[] = {
        ck::format(R"(own setPolicy "object": "Book/Entries", "policy": {{"by": "{}", "column": "{}"{}{}}})",
                   any({"month", "quarter"}), any({"sold", "sold", "day_key"}),
                   any({"", R"(, "mergeAfter": "1 month")"}),
                   any({"", R"(, "watermark": "mark")", R"(, "rowVersion": "mark")"})),
        "process full", "deploy\n  cube Book Description=Again", "restart",
        R"(own refreshChanges "restate": "2024-01", )" + today};
    const std::string day = ck::format("DATE '2023-10-01' + {}", random() % 420);
    const std::string script = ck::format(
        "sql INSERT INTO entry SELECT * REPLACE ({} AS mark) FROM entry_of({}, {})\n{}\nown refreshChanges {}\ninclude "
        "daybook-totals",
        any({"mark", "mark", "7", "NULL"}), row++, random() % 8 == 0 ? "NULL" : day,
        steps[step == 0 ? 0 : random() % std::size(steps)], today);
    SCOPED_TRACE(script);
    play(script);
  }
}

INSTANTIATE_TEST_SUITE_P(Sources, PoliciesOnFiles, testing::Values("default"));

}  // namespace
}  // namespace ck::test
