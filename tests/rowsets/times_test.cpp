#include "rowsets/played.h"

namespace ck {
namespace {

constexpr const char* kMerge =
    "xmla <MergePartitions><Sources><Source>@path(partition 2023)</Source></Sources>"
    "<Target>@path(partition 2024)</Target></MergePartitions>";

class Times : public test::Played {
 protected:
  std::int64_t updated(std::string_view cube) {
    const auto text = ck::format("SELECT LAST_DATA_UPDATE FROM $System.MDSCHEMA_CUBES WHERE CUBE_NAME = '{}'", cube);
    return query(text).at(0, "LAST_DATA_UPDATE").date_time().microseconds;
  }
};

TEST_F(Times, AnyProcessingOfItsPartsAdvancesACubeAndNoOther) {
  play(R"(include retail-model
alter
  cube Other
    dimension Reason
    group Reasons sales_reason
      measure Rows
      link Reason reason_id
process full
sql INSERT INTO store VALUES (4, 1, 'Hill')
)");
  const std::int64_t other = updated("Other"), store = updated("$Store");
  for (const char* step :
       {"process data partition 2024", "process indexes partition 2024", "process clear-indexes partition 2024",
        "process default cube Retail", "process add partition 2024 as SELECT * FROM sales WHERE line = 2",
        "process add dimension Store", "process update dimension Store", "process clear partition 2024",
        "process full group Retail/Sales", kMerge}) {
    const std::int64_t before = updated("Retail");
    play(ck::format("{}\n", step));
    EXPECT_GT(updated("Retail"), before) << step;
  }
  EXPECT_GT(updated("$Store"), store);
  EXPECT_EQ(updated("Other"), other);
}

}  // namespace
}  // namespace ck
