#include <filesystem>

#include "base/files.h"
#include "engine/history/journal.h"
#include "versions/fixture.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;
using engine::history::Journal;
using testing::ElementsAre;

std::vector<std::string> records_of(const Journal& journal) {
  std::vector<std::string> records;
  journal.read([&](std::string_view record) { return records.emplace_back(record), true; });
  return records;
}

TEST(HistoryJournal, ATornOrDamagedRecordCostsNoOther) {
  const Scratch folder;
  const auto open = [&] { return Journal(folder.path(), "log", {2, 1000}); };
  for (const char* record : {"first", "second"}) open().append(record);
  const std::string whole = read_file(folder.path("00000001.log"));
  for (std::size_t at = whole.find("first") + 5; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] ^= 0x40;
    for (const std::string& bytes : {whole.substr(0, at), flipped}) {
      folder.write("00000001.log", bytes);
      open().append("third");
      ASSERT_THAT(records_of(open()), ElementsAre("third", "first")) << at;
    }
  }
}

TEST(HistoryJournal, TheOldestRecordsMakeRoom) {
  const Scratch folder;
  Journal journal(folder.path(), "log", {3, 200});
  for (int i = 1000; i < 2000; ++i) journal.append(std::to_string(i));
  const std::vector<std::string> records = records_of(journal);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 3);
  ASSERT_EQ(records.size(), 30);
  EXPECT_EQ(records.front(), "1999");
  EXPECT_EQ(records.back(), "1970");
}

class History : public Versions {
 protected:
  History() { play("include two-tables\n"); }

  /// `at_step` is called in the middle of the work.
  engine::Response refresh(const std::function<void(Job&)>& at_step) {
    Job job;
    job.listener = [&](const Event& event) {
      if (event.kind == Event::Kind::StepEnd && event.object.starts_with("dimension")) at_step(job);
    };
    return engine().execute({engine::Statement{R"({"refreshChanges": {"database": "Test"}})"}}, {"admin", true}, job);
  }

  std::string last_outcome() {
    const engine::Request request{engine::Statement{R"({"history": {"last": 1}})"}};
    return engine().execute(request, {"admin", true}, {}).rowset().at(0, "OUTCOME").text();
  }
};

TEST_F(History, ARunIsSeenWhileItRunsAndWhenItWasCancelled) {
  refresh([&](Job& job) {
    EXPECT_EQ(last_outcome(), "Running");
    job.cancellation.cancel();
  });
  EXPECT_EQ(last_outcome(), "Cancelled");
}

TEST_F(History, ARunThatWasKilledLeavesATrace) {
  std::string at_death;
  refresh([&](Job&) { at_death = read_file(path("history/00000001.runs")); });
  write_private_file(path("history/00000001.runs"), at_death);
  play(R"(restart
process full
own history
is
  RUN_ID | OUTCOME
  3      | Succeeded
  2      | Interrupted
  1      | Succeeded
)");
}

TEST_F(History, HoldsNoPassword) {
  const std::string source =
      "<DataSource><ID>Other</ID><Name>Other</Name><ConnectionString>Data Source=db.invalid;Password=hunter2"
      "</ConnectionString></DataSource>";
  const std::string create = ck::format(
      "xmla <Create><ParentObject>@path(database)</ParentObject><ObjectDefinition>{}</ObjectDefinition></Create>\n",
      source);
  play(create + create + R"(error already exists
tmsl {"create": {"parentObject": {"database": "Test"}, "dataSource": {"name": "S", "connectionString": "Pwd=hunter2"}}}
error TMSL needs a tabular database
own history "last": 3
is
  COMMAND      | OUTCOME
  create S     | Failed
  Create Other | Failed
  Create Other | Succeeded
)");
  for (const auto& file : fs::directory_iterator(path("history"))) {
    EXPECT_THAT(read_file(file.path()), Not(HasSubstr("hunter2")));
  }
}

TEST_F(History, OneThatCannotBeWrittenFailsNoCommand) {
  fs::remove_all(path("history"));
  play("process full\nwarning The history may lack this run.\nvalue [Measures].[Amount]\nis 313\n");
}

}  // namespace
}  // namespace ck::test
