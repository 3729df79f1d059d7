// Scenarios in which two things happen at once. A request is held at one of its own events, so nothing depends on
// timing.

#include <atomic>
#include <semaphore>
#include <set>
#include <thread>

#include "base/files.h"
#include "scenarios/stage.h"
#include "support/answer.h"
#include "support/words.h"

namespace ck::test {
namespace {

/// Long enough for any machine. It is waited out only when a test fails.
constexpr std::chrono::seconds kPatience{60};

/// A request on a thread of its own, which stops at its nth event of one kind until it is let go.
class HeldRequest {
 public:
  HeldRequest(engine::Engine& engine, engine::Request request, Event::Kind kind, int nth = 1)
      : thread_([this, &engine, request = std::move(request), kind, nth] {
          Job job;
          job.listener = [&](const Event& event) {
            if (event.kind != kind || ++events_ != nth) return;
            stopped_.release();
            EXPECT_TRUE(released_.try_acquire_for(kPatience)) << "Others waited for the held request.";
          };
          response_ = engine.execute(request, {"admin", true}, job);
        }) {
    EXPECT_TRUE(stopped_.try_acquire_for(kPatience));
  }

  ~HeldRequest() {
    if (thread_.joinable()) finish();
  }

  engine::Response finish() {
    released_.release();
    thread_.join();
    return std::move(response_);
  }

 private:
  std::atomic<int> events_ = 0;
  std::binary_semaphore stopped_{0}, released_{0};
  engine::Response response_;
  std::jthread thread_;
};

TEST_P(Stage, QueriesDuringAFullRebuildSeeTheOldFigures) {
  play(R"(
include warehouse
sql
  INSERT INTO DimCustomer VALUES (301, 'Customer 301', 'Graz', 'Austria', 2);
  UPDATE FactInternetSales SET Amount = Amount + 1;
  UPDATE FactResellerSales SET Amount = Amount + 1;
value [Internet Count]
)");
  constexpr int kDimensions = 6, kPartitions = 15;
  HeldRequest rebuild(engine(), command("@process(full)"), Event::Kind::StepEnd, kDimensions + kPartitions);
  play("include warehouse-totals");
  rebuild.finish().checked();
  play("keep\ninclude warehouse-totals");
}

TEST_P(Stage, PartitionsInParallelAreReadAtTheSameTime) {
  if (std::thread::hardware_concurrency() < 2) GTEST_SKIP() << "There is one core.";
  play("include warehouse");
  std::atomic<int> queries = 0;
  std::counting_semaphore<> later_query{0};
  Job job;
  job.listener = [&](const Event& event) {
    if (event.kind != Event::Kind::SourceQuery) return;
    if (queries++ > 0) return later_query.release();
    EXPECT_TRUE(later_query.try_acquire_for(kPatience)) << "No other query began while the first was open.";
  };
  const engine::Request batch = command(
      "<Batch><Parallel>@process(full partition IS_202403)@process(full partition IS_202407)"
      "@process(full partition IS_202410)</Parallel></Batch>");
  engine().execute(batch, {"admin", true}, job).checked();
  EXPECT_EQ(queries, 3);
}

TEST_P(Stage, ACommitWaitsForNoQueryAndTheOldFilesGoWithTheLastOne) {
  play(R"(
source any
sql
  CREATE TABLE item AS SELECT unnest([1, 2]) AS id;
  CREATE TABLE sale AS SELECT id, id * 10 AS amount FROM item;
model
  dimension Item item
    attribute Item id
  cube Shop
    group Sales sale
      measure Amount amount
      link Item id
    group Copy sale
      measure Again amount
      link Item id
process full
)");
  const std::set<std::string> first_files = files();
  // The query has read one measure group when it stops, and has yet to open the other.
  HeldRequest query(engine(),
                    {engine::Statement{"SELECT {[Amount], [Again]} ON 0, [Item].[Item].Members ON 1 FROM [Shop]"}},
                    Event::Kind::ScanFacts);
  play(R"(
sql INSERT INTO item VALUES (3); INSERT INTO sale VALUES (3, 40)
process full
session new
mdx SELECT {[Amount], [Again]} ON 0 FROM [Shop]
cells 70 | 70
)");
  // From here on, only the query holds its version.
  for (std::size_t i = 0; i < engine::Options().kept_versions; ++i) play("process full");
  const std::set<std::string> held_files = files();

  EXPECT_EQ(tools::difference(tools::parse_table("All | 30 | 30\n1 | 10 | 10\n2 | 20 | 20"),
                              tools::tabulate(query.finish().cellset(), {.header = false}), {}),
            "");
  const std::set<std::string> last_files = files();
  std::size_t freed = 0;
  for (const std::string& file : held_files) {
    if (last_files.contains(file)) continue;
    EXPECT_TRUE(first_files.contains(file)) << file;
    ++freed;
  }
  EXPECT_GE(freed, 3) << "The dimension and two partitions had a file each, at least.";
  for (const std::string& mapping : tools::split(read_file("/proc/self/maps"), '\n'))
    EXPECT_FALSE(mapping.contains(engine().folder()) && mapping.ends_with("(deleted)")) << mapping;
}

}  // namespace
}  // namespace ck::test
