// An append by a watermark that is stopped at any point, and sent again, counts each row once.

#include <atomic>
#include <set>

#include <filesystem>
#include <mutex>
#include <random>
#include <utility>
#include "engine/engine.h"
#include "engine/shop.h"
#include "store/fragile_file_system.h"

namespace ck::test {
namespace {

/// With folders inside folders, and for several threads.
class FragileFolders final : public store::FileSystem {
 public:
  FragileFileSystem disk;

  std::unique_ptr<Output> create(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    return std::make_unique<Appender>(disk.create(path), mutex_);
  }
  std::unique_ptr<Contents> read(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    return disk.read(path);
  }
  void sync(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    disk.sync(path);
  }
  void rename(const std::string& from, const std::string& to) override {
    const std::scoped_lock lock(mutex_);
    disk.rename(from, to);
  }
  void remove(const std::string& path) override {
    const std::scoped_lock lock(mutex_);
    disk.remove(path);
  }
  void make_folder(const std::string& path) override { std::filesystem::create_directories(path); }
  std::vector<std::string> list(const std::string& folder) override {
    const std::scoped_lock lock(mutex_);
    std::set<std::string> found;
    for (const auto& [name, inode] : disk.names) {
      const std::size_t start = folder.size() + 1;
      if (name.starts_with(folder + '/')) found.insert(name.substr(start, name.find('/', start) - start));
    }
    return {found.begin(), found.end()};
  }
  std::unique_ptr<Lock> try_lock(const std::string& path) override {
    disk.names.try_emplace(path, std::make_shared<FragileFileSystem::Inode>());
    return disk.try_lock(path);
  }

 private:
  struct Appender final : Output {
    Appender(std::unique_ptr<Output> file, std::mutex& shared) : inner(std::move(file)), mutex(shared) {}
    void append(store::Bytes bytes) override {
      const std::scoped_lock lock(mutex);
      inner->append(bytes);
    }
    std::unique_ptr<Output> inner;
    std::mutex& mutex;
  };

  std::mutex mutex_;
};

class Watermark : public testing::Test {
 protected:
  Watermark() {
    open();
    add_sale();
    run(
        shop_.deployment("table sales product:int amount:decimal mark:int\ncube Retail\n  group Sales\n    partition "
                         "All as SELECT * FROM sales"));
    run(statement(R"({"setPolicy": {"database": "Shop", "object": "Sales", "policy": {"watermark": "mark"}}})"));
    refresh().checked();
  }

  void open() {
    engine_.reset();
    engine_.emplace(engine::Options{.folder = shop_.path("data"), .file_system = &files_});
  }
  engine::Response run(const engine::Request& request) {
    return engine_->execute(request, {"admin", true}, {}).checked();
  }
  engine::Response refresh(const Job& job = {}) {
    return engine_->execute(statement(R"({"refreshChanges": {"database": "Shop"}})"), {"admin", true}, job);
  }

  void add_sale() {
    rows_ += ck::format("1,1,{}\n", ++sales_);
    shop_.write("source/sales.csv", rows_);
  }

  /// The stopped append is there whole or not at all. Its retry appends the rest, and reloads nothing.
  void expect_retry_to_finish() {
    const std::string total = cell_text(run(total_query()));
    ASSERT_THAT(total, testing::AnyOf(std::to_string(sales_ - 1), std::to_string(sales_)));
    const engine::Response retry = refresh();
    std::multiset<std::string> actions;
    for (const engine::Rowset::Row& row : retry.rowset().rows) actions.insert(row[0].text());
    EXPECT_EQ(actions.count("Append"), total == std::to_string(sales_) ? 0U : 1U);
    EXPECT_EQ(actions.count("Load"), 0U);
    ASSERT_EQ(cell_text(run(total_query())), std::to_string(sales_));
  }

  Shop shop_;
  FragileFolders files_;
  std::optional<engine::Engine> engine_;
  std::string rows_ = "product,amount,mark\n";
  int sales_ = 0;
};

TEST_F(Watermark, CancelledAtEachEvent) {
  int stopped = 0;
  for (int limit = 0;; ++limit) {
    add_sale();
    std::atomic<int> events = 0;
    Job job;
    job.listener = [&](const Event&) {
      if (events++ == limit) job.cancellation.cancel();
    };
    stopped += refresh(job).error() != nullptr ? 1 : 0;
    ASSERT_NO_FATAL_FAILURE(expect_retry_to_finish()) << "at event " << limit;
    if (events <= limit) break;
  }
  EXPECT_GE(stopped, 4);
}

TEST_F(Watermark, EachWriteSyncAndRenameFailingInTurn) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  for (const bool loses_power : {true, false}) {
    int stopped = 0;
    for (long limit = 0;; ++limit) {
      add_sale();
      files_.disk.operations_left = limit;
      stopped += refresh().error() != nullptr ? 1 : 0;
      engine_.reset();
      const bool was_reached = std::exchange(files_.disk.operations_left, -1) == 0;
      if (loses_power) files_.disk.lose_power(random);
      open();
      ASSERT_NO_FATAL_FAILURE(expect_retry_to_finish()) << "at operation " << limit;
      if (!was_reached) break;
    }
    EXPECT_GE(stopped, 5);
  }
}

}  // namespace
}  // namespace ck::test
