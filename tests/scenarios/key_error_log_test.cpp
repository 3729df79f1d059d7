#include <gmock/gmock.h>

#include <fstream>

#include "runner/script.h"

namespace ck::runner {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::MatchesRegex;

TEST(KeyErrorLog, HasALineForEachReportedErrorAlsoWhenTheCommandFails) {
  Player player(kModes[0]);
  std::size_t seen = 0;
  const auto new_lines = [&](std::string_view steps) {
    EXPECT_THAT(player.play(steps, "steps").failures, IsEmpty());
    std::vector<std::string> lines;
    std::ifstream file(player.world().data_folder() + "/logs/keys.log");
    EXPECT_TRUE(file.is_open());
    std::size_t count = 0;
    for (std::string line; std::getline(file, line);) {
      if (++count > seen) lines.push_back(line);
    }
    seen = count;
    return lines;
  };
  const auto line = [](const std::string& value, const std::string& outcome) {
    return MatchesRegex(
        "[-0-9]{10}T[0-9:.]+Z\tpartition 'Sales'[^\t]*\tKey not found: table 'sale', column 'item_id', value '" +
        value + "' is no member of attribute 'Item' of dimension 'Item'.\t" + outcome);
  };

  EXPECT_THAT(new_lines(R"(include two-tables
alter
  cube Shop ErrorConfiguration.KeyErrorLogFile=D:\Logs\keys.log ErrorConfiguration.KeyErrorLimit=1
process full
)"),
              IsEmpty());
  EXPECT_THAT(new_lines("sql INSERT INTO sale VALUES (77, 1), (88, 1)\nprocess full\nerror '88'\n"),
              ElementsAre(line("77", "The row was sent to the unknown member."), line("88", "Processing stopped.")));
  EXPECT_THAT(new_lines("process full KeyErrorLogFile=keys.log KeyErrorLimit=1 KeyErrorLimitAction=StopLogging "
                        "KeyErrorAction=DiscardRecord\nwarning See the key error log 'keys.log'\n"),
              ElementsAre(line("77", "The row was discarded.")));
  EXPECT_THAT(new_lines("process full KeyErrorLogFile=keys.log KeyNotFound=IgnoreError\n"), IsEmpty());
  EXPECT_THAT(new_lines("process full KeyErrorLimit=2\n"), IsEmpty());
}

}  // namespace
}  // namespace ck::runner
