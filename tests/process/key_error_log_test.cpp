#include "process/key_error_log.h"

#include <deque>
#include <set>

#include "base/parallel.h"
#include "process/key_errors.h"
#include "support/fixtures.h"

namespace ck::process {
namespace {

namespace fs = std::filesystem;
using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

std::vector<std::string> lines_of(const std::string& path) {
  std::vector<std::string> lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

class KeyErrorLogTest : public testing::Test {
 protected:
  test::Scratch folder;
  std::string logs = folder.path("logs");
  Job job;
  star::ErrorPolicy policy{.limit = -1, .log_file = "keys.log"};
};

TEST_F(KeyErrorLogTest, APathMeansItsFileNameInTheLogFolder) {
  for (const std::string& path : {std::string(R"(D:\SSAS\Logs\a.log)"), std::string("../b.LOG"), folder.path("c.log"),
                                  std::string("C:d.log"), std::string("e.txt")}) {
    const KeyErrorLog log(logs, path, "x");
  }
  std::set<std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder.path()))
    files.insert(fs::relative(entry, folder.path()));
  EXPECT_THAT(files, ElementsAre("logs", "logs/a.log", "logs/b.LOG", "logs/c.log", "logs/d.log", "logs/e.txt.log"));
  for (const char* path : {R"(D:\Logs\)", "..", "a\nb.log"}) {
    EXPECT_THAT(error_of([&] { const KeyErrorLog log(logs, path, "x"); }), HasSubstr("does not end in a file name"));
  }
}

TEST_F(KeyErrorLogTest, ValuesStayOnOneLineAndInOneField) {
  KeyErrorLog(logs, "keys.log", "partition 'a\tb'").add("value 'é\r\n\u2028\u3000𝄞\xE2'", "Done.");
  EXPECT_THAT(
      lines_of(logs + "/keys.log"),
      ElementsAre(EndsWith("Z\tpartition 'a<U+0009>b'\tvalue 'é<U+000D><U+000A><U+2028><U+3000>𝄞\xE2'\tDone.")));
}

TEST_F(KeyErrorLogTest, ParallelObjectsShareAFile) {
  constexpr std::size_t kObjects = 4;
  constexpr std::size_t kErrors = 20'000;
  std::deque<KeyErrors> objects;
  for (std::size_t o = 0; o < kObjects; ++o) objects.emplace_back(policy, job, logs, format("object {}", o));
  parallel_for(kErrors, 8, [&](std::size_t, std::size_t e) {
    objects[e % kObjects].report(Fault::NotFound, [&] { return format("error {}", e); });
  });
  for (KeyErrors& errors : objects) errors.finish(0);
  std::multiset<std::string> found;
  std::multiset<std::string> expected;
  for (const std::string& line : lines_of(logs + "/keys.log")) found.insert(line.substr(line.find('\t') + 1));
  for (std::size_t e = 0; e < kErrors; ++e) {
    expected.insert(format("object {}\terror {}\tThe row was sent to the unknown member.", e % kObjects, e));
  }
  EXPECT_TRUE(found == expected);
}

TEST_F(KeyErrorLogTest, OneLoadWritesALimitedAmountAndSaysWhatItLeftOut) {
  std::string last_warning;
  job.listener = [&](const Event& event) { last_warning = event.text; };
  KeyErrors errors(policy, job, logs, "x");
  for (int e = 0; e < 40; ++e)
    errors.report(Fault::NotFound, [] { return std::string(KeyErrorLog::kMaxObjectBytes / 32, 'e'); });
  errors.unknown_rows = 40;
  errors.finish(40);
  const std::vector<std::string> lines = lines_of(logs + "/keys.log");
  ASSERT_EQ(lines.size(), 33);
  EXPECT_THAT(lines.back(), HasSubstr("8 more errors were left out"));
  EXPECT_TRUE(last_warning.ends_with("8 more errors were left out."));
}

TEST_F(KeyErrorLogTest, AFullFileIsSetAside) {
  fs::resize_file(folder.write("logs/keys.log", ""), KeyErrorLog::kMaxFileBytes - 10);
  KeyErrorLog(logs, "keys.log", "x").add("new", "");
  EXPECT_EQ(fs::file_size(logs + "/keys.log.1"), KeyErrorLog::kMaxFileBytes - 10);
  EXPECT_THAT(lines_of(logs + "/keys.log"), ElementsAre(HasSubstr("\tnew\t")));
}

TEST_F(KeyErrorLogTest, ALogThatCannotBeWrittenFailsTheLoad) {
  const auto is_refusal = AllOf(HasSubstr("The key error log cannot be written"), HasSubstr("keys.log"));
  KeyErrors errors(policy, job, logs, "x");
  errors.report(Fault::NotFound, [] { return "error"; });
  fs::remove(logs + "/keys.log");
  fs::create_directory(logs + "/keys.log");
  EXPECT_THAT(error_of([&] { errors.finish(1); }), is_refusal);
  EXPECT_THAT(error_of([&] { const KeyErrors next(policy, job, logs, "x"); }), is_refusal);
}

}  // namespace
}  // namespace ck::process
