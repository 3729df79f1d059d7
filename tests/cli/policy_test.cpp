#include <sys/inotify.h>

#include <filesystem>
#include "cli/program.h"
#include "support/tabular_sketch.h"

namespace ck::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Policy : public ProgramTest {
 protected:
  Policy() {
    tools::TabularSketch sketch;
    sketch.merge(
        "database Shop\ntable Sales\n  column id:int\n  column day:date\n  partition Sales as SELECT * FROM sale");
    home_.write("shop.bim", sketch.json());
    add_sales(3);
    done({"deploy", "shop.bim", "--source", "rows"});
  }

  void add_sales(int count) {
    for (const int end = sales_ + count; sales_ < end; ++sales_)
      rows_ += ck::format("{},2024-0{}-15\n", sales_, 1 + sales_ % 2);
    home_.write("rows/sale.csv", rows_);
  }

  void expect_each_sale_once() const {
    EXPECT_THAT(done({"exec", "--format", "csv", "--database", "Shop", "-c",
                      R"(EVALUATE ROW("a", COUNTROWS(Sales), "b", DISTINCTCOUNT(Sales[id])))"}),
                HasSubstr(ck::format("\n{0},{0}", sales_)));
  }

  std::string rows_ = "id,day\n";
  int sales_ = 0;
};

TEST_F(Policy, IsSetShownAndRemoved) {
  const Words set = {"policy", "set", "Shop", "Sales", "--by", "month", "--column", "day"};
  Words plan = set;
  plan.emplace_back("--plan");
  EXPECT_THAT(done(plan), AllOf(HasSubstr("would be: by month of 'day'"), HasSubstr("partition '2024-02'")));
  EXPECT_THAT(done({"policy", "show", "Shop"}), HasSubstr("There is no policy"));
  done(set);
  done({"refresh", "Shop"});
  EXPECT_THAT(done({"policy", "freeze", "Shop", "Sales/2024-01"}), HasSubstr("Froze partition '2024-01'"));
  done({"deploy", "shop.bim"});
  done({"process", "Shop"});
  expect_each_sale_once();
  EXPECT_THAT(done({"policy", "show", "Shop"}), AllOf(HasSubstr("by month of 'day'"), HasSubstr("Frozen")));
  done({"policy", "thaw", "Shop", "Sales"});
  done({"policy", "remove", "Shop", "Sales"});
  EXPECT_THAT(done({"policy", "show", "Shop"}), HasSubstr("There is no policy"));
  EXPECT_THAT(failed({"policy", "set", "Shop", "Sales"}, 2), HasSubstr("--by"));
  EXPECT_THAT(failed({"policy", "set", "Shop", "Sales", "--by", "month", "--column", "id"}),
              HasSubstr("No value of the column 'id'"));
}

TEST_F(Policy, AnAppendThatIsKilledAndRetriedCountsEachRowOnce) {
  done({"policy", "set", "Shop", "Sales", "--watermark", "id"});
  done({"refresh", "Shop"});
  std::string store;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(home_.path())) {
    if (entry.path().parent_path().filename() == "databases") store = entry.path();
  }
  // The program is killed as its first file appears, as one is complete, and as the new version takes effect.
  for (const std::uint32_t moment : {IN_CREATE, IN_CLOSE_WRITE, IN_MOVED_TO}) {
    add_sales(1000);
    const int watch = ::inotify_init1(IN_CLOEXEC);
    ASSERT_GE(::inotify_add_watch(watch, store.c_str(), moment), 0);
    Program program(home_.path(), {"refresh", "Shop"});
    pollfd ready{watch, POLLIN};
    EXPECT_EQ(::poll(&ready, 1, 60'000), 1);
    program.finish(SIGKILL);
    ::close(watch);
    EXPECT_THAT(done({"refresh", "Shop"}), HasSubstr("above the watermark"));
    expect_each_sale_once();
  }
}

}  // namespace
}  // namespace ck::test
