// Proactive caching, by a clock that the tests move.

#include "jobs/site.h"

namespace ck::test {
namespace {

std::string element(std::string_view name, std::string_view inside) {
  return ck::format("<{0}>{1}</{0}>", name, inside);
}

std::string after(std::string_view property, int seconds) { return element(property, ck::format("PT{}S", seconds)); }

std::string polling(std::string_view query) {
  return element("Source", after("RefreshInterval", 30) +
                               element("QueryNotifications", element("QueryNotification", element("Query", query))));
}

std::string appending(std::string_view column = "id", std::string_view end = "?") {
  const std::string queries =
      element("Query", ck::format("SELECT MAX({}) FROM sale", column)) + element("TableID", "sale") +
      element("ProcessingQuery", ck::format("SELECT * FROM sale WHERE {0} &gt; ? AND {0} &lt;= {1}", column, end));
  return element("Source",
                 after("RefreshInterval", 30) + element("IncrementalProcessingNotifications",
                                                        element("IncrementalProcessingNotification", queries)));
}

/// Sale N has the amount 2^N, so a total tells which rows it holds, and how often.
class CachingTest : public Site {
 protected:
  CachingTest() { sell({0}); }

  void sell(const std::vector<int>& sales, int product = 1) const {
    std::string text = "id,sold,product,amount\n";
    for (const int id : sales)
      text += ck::format("{},2025-01-01 10:00:{:02},{},{}\n", id, id, id == sales.back() ? product : 1, 1 << id);
    files.write("source/sale.csv", text);
  }

  engine::Response define(std::string_view partition, std::string_view dimension = "",
                          std::string_view mode = "Molap") {
    const auto caching = [](std::string_view inside) {
      return element("ProactiveCaching", element("Enabled", inside.empty() ? "false" : "true").append(inside));
    };
    const tools::Sketch sketch(ck::format(R"(
database Shop
table sale id:int sold:date product:int amount:int
table product id:int name:text
dimension Product product
  xml as {}
  attribute Product id name=name
cube Retail
  group Sales sale
    measure Amount amount
    link Product product
    aggregation Products Product.Product
    partition Now sale StorageMode={}
      xml as {}
)",
                                          caching(dimension), mode, caching(partition)));
    execute(command("Delete", "<Object><DatabaseID>Shop</DatabaseID></Object>"));
    return execute({engine::Deploy{sketch.assl(), {{"", files.path("source")}}}});
  }

  /// Ends when the look that a server takes at its start is over.
  void begin(std::string_view partition, std::string_view dimension = "", std::string_view mode = "Molap") {
    define(partition, dimension, mode).checked();
    execute(process()).checked();
    serve();
    settle();
    pass(60);
    earlier_jobs_ = jobs("status").size();
  }

  void notify(std::string_view table = "sale") {
    execute(command("NotifyTableChange",
                    "<Object><DatabaseID>Shop</DatabaseID><DataSourceID>Source</DataSourceID></Object>" +
                        element("TableNotifications", element("TableNotification", element("DbTableName", table)))))
        .checked();
    settle();
  }

  /// What the jobs since `begin`, or since the last call, have done. The oldest comes first.
  std::vector<std::string> done() {
    std::vector<std::string> ids = jobs("refreshId");
    ids.resize(ids.size() - std::exchange(earlier_jobs_, ids.size()));
    std::vector<std::string> all;
    for (const std::string& id : ids) {
      const Answer job = call("GET", ck::format("{}/{}", kAzure, id));
      const json::Value* steps = job.body.find("steps");
      const std::string actions = steps != nullptr ? join(each(*steps, "action"), " ") : "";
      all.insert(all.begin(), job["status"] != "succeeded" ? job["status"] : actions.empty() ? "nothing" : actions);
    }
    return all;
  }

  std::string value(std::string_view expression) {
    return cell_text(execute(statement(ck::format("WITH MEMBER X AS {} SELECT X ON 0 FROM Retail", expression))));
  }

  /// Whether a query with an empty cache can do without the source's facts.
  bool is_stored() {
    execute(command("ClearCache", "<Object><DatabaseID>Shop</DatabaseID></Object>")).checked();
    std::atomic<bool> asked = false;
    const Job job{{}, [&](const Event& event) { asked = asked || event.kind == Event::Kind::SourceQuery; }};
    engine->execute(total_query(), {"admin", true}, job).checked();
    return !asked;
  }

  const std::string silence_ = after("SilenceInterval", 10);

 private:
  std::size_t earlier_jobs_ = 0;
};

TEST_F(CachingTest, ReloadsOnceNoticesHaveCeased) {
  begin(silence_);
  sell({0, 1});
  notify("product");
  pass(3600);
  notify();
  pass(9);
  notify();
  pass(9);
  EXPECT_EQ(total(), "1");
  EXPECT_THAT(done(), IsEmpty());
  pass(1);
  EXPECT_EQ(total(), "3");
  pass(3600);
  EXPECT_THAT(done(), ElementsAre("Load"));
  EXPECT_EQ(jobs("schedule").front(), "proactive caching");

  notify();
  pass(10);
  EXPECT_THAT(done(), ElementsAre("nothing"));
}

TEST_F(CachingTest, ReloadsAtTheOverrideThoughNoticesGoOn) {
  begin(silence_ + after("SilenceOverrideInterval", 40));
  for (const int sale : {1, 2}) {
    const std::string before = total();
    sell({0, sale});
    for (int notice = 0; notice < 5; ++notice) {
      notify();
      EXPECT_EQ(total(), before);
      pass(8);
    }
    EXPECT_EQ(total(), std::to_string(1 + (1 << sale)));
    EXPECT_THAT(done(), ElementsAre("Load"));
  }
}

TEST_F(CachingTest, HeedsOnlyTheTablesThatItLists) {
  begin(silence_ + element("Source", element("TableNotifications",
                                             element("TableNotification", element("DbTableName", "staging")))));
  sell({0, 1});
  notify("sale");
  pass(10);
  EXPECT_EQ(total(), "1");
  notify("STAGING");
  pass(10);
  EXPECT_EQ(total(), "3");
}

TEST_F(CachingTest, BringsTheMembersOfNewFacts) {
  begin(silence_, silence_);
  set_products("1,Bike\n2,Cap\n3,Bell\n");
  sell({0, 1}, 3);
  notify();
  pass(10);
  EXPECT_EQ(value("([Product].[Product].[Bell], [Measures].[Amount])"), "2");
  EXPECT_THAT(done(), ElementsAre("Update Load"));

  set_products("1,Bike\n2,Cap\n3,Horn\n");
  notify("product");
  pass(10);
  EXPECT_EQ(value("[Product].[Product].&[3].Name"), "Horn");
  EXPECT_THAT(done(), ElementsAre("Update"));
}

TEST_F(CachingTest, ANoticeDuringALoadIsNotLost) {
  begin(silence_);
  hold();
  notify();
  clock += 10'000'000;
  engine->jobs().crew.wake();
  eventually([&] { return jobs("status").front() == "inProgress"; });
  execute(command("NotifyTableChange", "<Object><DatabaseID>Shop</DatabaseID></Object>")).checked();
  release();
  settle();
  sell({0, 1});
  pass(10);
  EXPECT_EQ(total(), "3");
  EXPECT_THAT(done(), ElementsAre("nothing", "Load"));
}

TEST_F(CachingTest, CatchesUpAfterARestart) {
  begin(silence_);
  sell({0, 1});
  notify();
  restart();
  EXPECT_EQ(total(), "1");
  pass(10);
  EXPECT_EQ(total(), "3");
}

TEST_F(CachingTest, WaitsLongerAfterEachFailure) {
  begin(silence_);
  sell({0, 1}, 9);
  notify();
  pass(10);
  for (const int pause : {60, 120, 240}) {
    EXPECT_THAT(done(), ElementsAre("failed"));
    pass(pause - 1);
    EXPECT_THAT(done(), IsEmpty());
    EXPECT_EQ(total(), "1");
    if (pause == 240) sell({0, 1});
    pass(1);
  }
  EXPECT_EQ(total(), "3");
}

TEST_F(CachingTest, RebuildsByTheClockFromTheLastLoad) {
  clock = now_utc().microseconds;  // Loads are dated by the system's.
  begin(after("ForceRebuildInterval", 86'400) + element("Source", element("NotificationTechnique", "Server")));
  sell({0, 1});
  notify();
  pass(43'200);
  restart();
  EXPECT_EQ(total(), "1");
  pass(50'000);
  EXPECT_EQ(total(), "3");
  EXPECT_THAT(done(), ElementsAre("Load"));

  pass(80'000);
  execute(process()).checked();
  settle();
  pass(86'399);
  EXPECT_THAT(done(), IsEmpty());
  pass(1);
  EXPECT_THAT(done(), ElementsAre("Load"));

  // One that failed is still owed.
  sell({0, 2}, 9);
  pass(86'400);
  sell({0, 2});
  pass(60);
  EXPECT_THAT(done(), ElementsAre("failed", "Load"));
  EXPECT_EQ(total(), "5");
}

TEST_F(CachingTest, TurnsToTheSourceOnceOverdue) {
  for (const char* mode : {"Molap", "Holap"}) {
    SCOPED_TRACE(mode);
    server.reset();
    sell({0});
    begin(after("SilenceInterval", 50) + after("Latency", 20), "", mode);
    sell({0, 1});
    notify();
    pass(19);
    EXPECT_EQ(total(), "1");
    EXPECT_TRUE(is_stored());
    notify();
    pass(1);
    EXPECT_EQ(total(), "3");
    EXPECT_FALSE(is_stored());
    EXPECT_THAT(done(), IsEmpty());
    pass(49);
    EXPECT_THAT(done(), ElementsAre("Load"));
    EXPECT_EQ(total(), "3");
    EXPECT_TRUE(is_stored());
  }
}

TEST_F(CachingTest, AFalseAlarmEndsTheTurnToTheSource) {
  begin(silence_ + after("Latency", 0));
  notify();
  EXPECT_FALSE(is_stored());
  pass(10);
  EXPECT_THAT(done(), ElementsAre("nothing"));
  EXPECT_TRUE(is_stored());
}

TEST_F(CachingTest, APollThatAnswersOtherwiseIsANotice) {
  begin(silence_ + polling("SELECT COUNT(*) FROM sale"));
  sell({1});
  pass(30);
  pass(30);
  EXPECT_THAT(done(), IsEmpty());
  sell({1, 2});
  pass(29);
  pass(1);
  pass(9);
  EXPECT_EQ(total(), "1");
  pass(1);
  EXPECT_EQ(total(), "6");

  std::filesystem::remove(files.path("source/sale.csv"));
  pass(30);
  EXPECT_THAT(log(), HasSubstr("The polling query of partition:Retail/Sales/Now in the database 'Shop' failed"));
  sell({1, 2, 3});
  pass(30);
  pass(10);
  EXPECT_EQ(total(), "14");
  EXPECT_THAT(done(), ElementsAre("Load", "Load"));
}

TEST_F(CachingTest, APollEmptiesTheCacheOfRolap) {
  begin(after("Latency", 0) + polling("SELECT COUNT(*) FROM sale"), "", "Rolap");
  EXPECT_EQ(total(), "1");
  sell({0, 1});
  pass(29);
  EXPECT_EQ(total(), "1");
  pass(1);
  EXPECT_EQ(total(), "3");
  EXPECT_THAT(jobs("status"), IsEmpty());
}

class AppendingTest : public CachingTest {
 protected:
  /// The total after the next poll, and the work that led to it.
  std::string after_selling(const std::vector<int>& sales) {
    sell(sales);
    pass(30);
    pass(10);
    return ck::format("{} {}", total(), join(done(), ", "));
  }
};

TEST_F(AppendingTest, AppendsEachRowOnce) {
  for (const char* column : {"id", "sold"}) {
    SCOPED_TRACE(column);
    server.reset();
    sell({0});
    begin(silence_ + appending(column));
    EXPECT_EQ(after_selling({0, 1, 2}), "7 Append");
    EXPECT_EQ(after_selling({0, 1, 2}), "7 ");

    // A row comes between the poll and the load.
    sell({0, 1, 2, 3});
    pass(30);
    sell({0, 1, 2, 3, 9});
    pass(10);
    EXPECT_EQ(after_selling({0, 1, 2, 3, 9}), "527 Append, nothing");

    // The source may lose rows that were loaded.
    crash();
    sell({9, 10});
    restart();
    EXPECT_EQ(after_selling({9, 10}), "1551 Append");
    restart();
    EXPECT_EQ(after_selling({9, 10}), "1551 nothing");
  }
}

TEST_F(AppendingTest, DoesNotAppendWhatAnotherCommandLoaded) {
  begin(silence_ + appending());
  sell({0, 1});
  execute(process()).checked();
  EXPECT_EQ(after_selling({0, 1}), "3 nothing");
  EXPECT_EQ(after_selling({0, 1, 2}), "7 Append");
  sell({0, 1, 2, 3});
  execute(process("add partition Retail/Sales/Now as SELECT * FROM sale WHERE id = 3")).checked();
  EXPECT_EQ(after_selling({0, 1, 2, 3, 4}), "31 Load");
  sell({0, 1, 2, 3, 4, 5});
  load();
  EXPECT_EQ(after_selling({0, 1, 2, 3, 4, 5}), "63 nothing");
  EXPECT_EQ(after_selling({0, 1, 2, 3, 4, 5, 6}), "127 Append");
}

TEST_F(AppendingTest, ReloadsWhereTheValueDidNotRise) {
  sell({});
  begin(silence_ + appending());
  EXPECT_EQ(after_selling({0, 1}), "3 Load");
  EXPECT_EQ(after_selling({0}), "1 Load");
  EXPECT_EQ(after_selling({0, 1}), "3 Append");
}

TEST_F(CachingTest, NamesTheMistakesOfADefinition) {
  const std::pair<std::string, std::string> cases[] = {
      {element("SilenceInterval", "10"), "SilenceInterval is '10', but it must be a duration"},
      {element("Latency", "-never"), "Latency is '-never', but it must be a duration"},
      {element("Source", element("NotificationTechnique", "Mail")), "must be one of Client, Server"},
      {element("Source", element("QueryNotifications", element("QueryNotification", element("Query", "SELECT 1")))),
       "needs a RefreshInterval above zero"},
      {polling(""), "Query"},
      {appending("id", "'?'"), "ProcessingQuery must have two ?"},
  };
  for (const auto& [definition, problem] : cases) {
    EXPECT_THAT(error_text(define(definition)), testing::AllOf(HasSubstr("partition 'Now'"), HasSubstr(problem)));
  }
  define(silence_ + element("Source", element("NotificationTechnique", "Server"))).checked();
  EXPECT_THAT(error_text(execute(process())), HasSubstr("Proactive caches that SQL Server notifies"));
}

}  // namespace
}  // namespace ck::test
