#include "engine/locks.h"

#include <future>
#include <random>
#include <thread>

#include "engine/objects.h"
#include "engine/shop.h"

namespace ck::test {
namespace {

using engine::LockSet;
using Owner = engine::Locks::Owner;
using enum engine::LockMode;

LockSet on(std::string_view names, engine::LockMode mode) {
  LockSet set;
  for (const char& name : names) set.add(engine::database_path({&name, 1}), mode);
  return set;
}

class LocksTest : public testing::Test {
 protected:
  bool waits(std::int64_t spid) const {
    return std::ranges::any_of(locks.list(), [&](const auto& lock) { return lock.spid == spid && !lock.granted_at; });
  }

  /// Returns once the owner is in the queue. The future gives its error, or "".
  std::future<std::string> queue(Owner& owner, std::int64_t spid, const LockSet& wanted) {
    auto outcome = std::async(std::launch::async, [this, &owner, wanted]() -> std::string {
      try {
        owner.acquire(wanted, job);
        return "";
      } catch (const Error& error) {
        return error.what();
      }
    });
    eventually([&] { return waits(spid); });
    return outcome;
  }

  engine::Locks locks;
  Job job;
  Owner first{locks, 1};
  Owner second{locks, 2};
  Owner third{locks, 3};
};

TEST_F(LocksTest, AReaderDoesNotOvertakeAWaitingWriter) {
  first.acquire(on("a", Read), job);
  auto writer = queue(second, 2, on("A", Write));
  auto reader = queue(third, 3, on("a", Read));
  first.release_all();
  EXPECT_EQ(writer.get(), "");
  EXPECT_TRUE(waits(3));
  second.release_all();
  EXPECT_EQ(reader.get(), "");
}

TEST_F(LocksTest, AHolderOvertakesThoseWhoWaitForIt) {
  first.acquire(on("a", Read), job);
  auto both = queue(second, 2, on("ab", Write));
  auto behind = queue(third, 3, on("bc", Write));
  EXPECT_TRUE(first.acquire(on("abc", Write), job));
  EXPECT_FALSE(first.acquire(on("c", Write), job));
  first.release_all();
  EXPECT_EQ(both.get(), "");
  second.release_all();
  EXPECT_EQ(behind.get(), "");
}

TEST_F(LocksTest, TheOneThatClosesACircleFails) {
  first.acquire(on("a", Write), job);
  second.acquire(on("b", Write), job);
  third.acquire(on("c", CommitRead), job);
  auto one = queue(first, 1, on("b", Read));
  auto two = queue(second, 2, on("c", CommitWrite));
  EXPECT_THAT(error_of([&] { third.acquire(on("a", Read), job); }),
              HasSubstr("Deadlock: this transaction needs database 'a', which the one of SPID 1"));
  third.release_all();
  EXPECT_EQ(two.get(), "");
  second.release_all();
  EXPECT_EQ(one.get(), "");
}

TEST_F(LocksTest, ACancelledWaitLeavesNothing) {
  first.acquire(on("a", Write), job);
  auto waiting = queue(second, 2, on("ab", Write));
  job.cancellation.cancel();
  EXPECT_THAT(waiting.get(), HasSubstr("cancelled"));
  EXPECT_EQ(locks.list().size(), 1);
}

TEST_F(LocksTest, BackgroundWorkNeitherWaitsNorKeepsOthersWaiting) {
  Cancellation gives_way;
  Owner background(locks, 0, &gives_way);
  first.acquire(on("a", Write), job);
  EXPECT_THAT(error_of([&] { background.acquire(on("a", Read), job); }), HasSubstr("gave way"));
  background.acquire(on("b", Write), job);
  EXPECT_FALSE(gives_way.cancelled());
  auto writer = queue(second, 2, on("b", Write));
  EXPECT_TRUE(gives_way.cancelled());
  background.release_all();
  EXPECT_EQ(writer.get(), "");
}

// Ending at all shows that no deadlock goes unnoticed.
TEST_F(LocksTest, RandomOwnersExcludeEachOtherAndOnlyThoseWhoAskTwiceDeadlock) {
  std::array<std::atomic<int>, 4> writers{};
  const auto play = [&](unsigned seed, int requests) {
    std::mt19937 random(seed);
    for (int round = 0; round < 300; ++round) {
      Owner owner(locks, seed);
      std::set<std::size_t> written;
      try {
        for (int request = 0; request < requests; ++request) {
          const std::size_t index = random() % writers.size();
          const std::size_t read = random() % writers.size();
          LockSet wanted = on(std::to_string(index), Write);
          wanted.add(engine::database_path(std::to_string(read)), Read);
          owner.acquire(wanted, job);
          if (written.insert(index).second) ++writers[index];
          std::this_thread::yield();
          EXPECT_EQ(writers[index], 1);
          EXPECT_EQ(writers[read], written.count(read));
        }
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::Conflict);
        EXPECT_GT(requests, 1);
      }
      for (const std::size_t index : written) --writers[index];
    }
  };
  std::vector<std::jthread> threads;
  for (unsigned seed = 0; seed < 6; ++seed) threads.emplace_back(play, seed, 1 + (seed % 3));
  threads.clear();
  EXPECT_THAT(locks.list(), IsEmpty());
}

}  // namespace
}  // namespace ck::test
