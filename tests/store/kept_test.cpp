#include "store/kept.h"

#include "store/file.h"
#include "store/fragile_file_system.h"
#include "store/store.h"
#include "support/fixtures.h"

namespace ck::store {
namespace {

using test::error_of;
using testing::HasSubstr;
using Texts = std::map<std::string, std::string>;
/// By number, oldest first.
using Versions = std::map<std::uint64_t, Texts>;

void put(Store& store, const std::string& name, const std::string& text, Commit kind = Commit::NewVersion) {
  const auto transaction = store.begin();
  transaction->put_text(name, text);
  store.commit(*transaction, kind);
}

Versions versions_of(const Store& store, std::set<std::string>* paths = nullptr) {
  const auto kept = store.kept();
  Versions versions;
  for (const Kept::Mark& mark : kept->all()) {
    Texts& texts = versions[mark.number];
    for (const auto& [name, entry] : kept->open(mark.number)->entries()) {
      texts[name] = text_of(*entry);
      if (paths != nullptr) paths->insert(entry->files[0]->path());
    }
  }
  return versions;
}

class CountingFileSystem : public test::FragileFileSystem {
 public:
  std::size_t syncs = 0;
  void sync(const std::string& path) override { ++syncs, FragileFileSystem::sync(path); }
};

class KeptTest : public testing::Test {
 protected:
  std::set<std::string> files(std::string_view extension) const {
    std::set<std::string> found;
    for (const auto& [name, inode] : disk_.names) {
      if (name.ends_with(extension)) found.insert(name);
    }
    return found;
  }

  CountingFileSystem disk_;
};

/// Makes a random commit, after doing the same to the model.
void commit_something(Store& store, std::size_t keep, Versions& model, std::mt19937& random) {
  const auto [number, current] = *model.rbegin();
  Texts next = current;
  const auto transaction = store.begin();
  const bool amends = number > 0 && random() % 3 == 0;
  if (random() % 4 == 0) {
    const auto& [old, texts] = *std::next(model.begin(), std::ptrdiff_t(random() % model.size()));
    transaction->become(*store.kept()->open(old));
    next = texts;
  }
  if (const std::string name = std::to_string(random() % 8); next.erase(name) > 0) transaction->erase(name);
  const std::string name = std::to_string(random() % 8);
  transaction->put_text(name, next[name] = std::to_string(random()));
  model.erase(0);
  model[amends ? number : number + 1] = next;
  while (model.size() > keep + 1) model.erase(model.begin());
  store.commit(*transaction, amends ? Commit::Amendment : Commit::NewVersion);
}

TEST_F(KeptTest, TheVersionsAndJustTheirFilesOutlastCommitsReturnsAndLossesOfPower) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    std::mt19937 random(seed);
    disk_ = {};
    const std::size_t keep = seed % 4;
    Versions committed{{0, {}}};
    const auto expect_exactly = [&](const Store& store) {
      std::set<std::string> paths;
      EXPECT_EQ(versions_of(store, &paths), committed) << seed;
      EXPECT_EQ(files(".data"), paths) << seed;
      EXPECT_LE(files(".version").size(), 2 * (keep + 1)) << seed;
    };
    for (int life = 0; life < 3; ++life) {
      Versions attempted = committed;
      disk_.operations_left = static_cast<long>(random() % 250);
      const std::string error = error_of([&] {
        for (Store store(disk_, "db", keep);;) {
          commit_something(store, keep, attempted, random);
          committed = attempted;
          if (disk_.operations_left > 0) expect_exactly(store);
        }
      });
      ASSERT_THAT(error, HasSubstr("No space left")) << seed;
      disk_.lose_power(random);
      const Store store(disk_, "db", keep);
      if (versions_of(store) == attempted) committed = attempted;
      expect_exactly(store);
    }
  }
}

TEST_F(KeptTest, KeepingAndReturningCostWhatChangedAndNoMoreSyncs) {
  {
    Store store(disk_, "db", 3);
    const auto transaction = store.begin();
    for (int i = 0; i < 5000; ++i) transaction->put_text("partition " + std::to_string(i), "rows");
    store.commit(*transaction);
    // Enough for a second full list, so that the kept versions lie in two chains.
    do {
      put(store, "partition 7", std::to_string(store.current()->number));
    } while (disk_.names.at(*files(".version").rbegin())->bytes.size() < 10'000);
  }
  Store store(disk_, "db", 3);
  disk_.bytes_written = disk_.syncs = 0;
  put(store, "partition 8", "more rows");
  EXPECT_EQ(disk_.syncs, 5);  // The data, the version, the pointer, and the folder twice.
  const auto transaction = store.begin();
  transaction->become(*store.kept()->open(store.kept()->all().front().number));
  store.commit(*transaction);
  EXPECT_EQ(disk_.syncs, 9);
  EXPECT_LT(disk_.bytes_written, 2000);
}

TEST_F(KeptTest, AKeptVersionHoldsNoFileOpen) {
  Store store(disk_, "db", 3);
  put(store, "a", "old");
  const std::weak_ptr<const File> opened = store.current()->find("a")->files[0];
  put(store, "a", "new");
  EXPECT_TRUE(opened.expired());
  EXPECT_EQ(versions_of(store), (Versions{{1, {{"a", "old"}}}, {2, {{"a", "new"}}}}));
}

TEST_F(KeptTest, ALowerLimitTakesEffectWithTheNextVersion) {
  for (Store store(disk_, "db", 3); const char* text : {"1", "2", "3"}) put(store, "a", text);
  Store store(disk_, "db", 1);
  put(store, "cache", "x", Commit::Amendment);
  EXPECT_EQ(versions_of(store).size(), 3);
  const auto held = store.kept();
  put(store, "a", "4");
  EXPECT_EQ(versions_of(store).begin()->first, 3);
  EXPECT_EQ(text_of(*held->open(1)->find("a")), "1");
}

TEST_F(KeptTest, ADamagedEarlierVersionIsReportedAndStopsNothing) {
  for (Store store(disk_, "db", 3); const char* text : {"1", "2", "3"}) put(store, "a", text);
  disk_.names["db/00000001.version"]->bytes[64] ^= 1;
  const auto before = files("");
  const Store store(disk_, "db", 3);
  EXPECT_EQ(text_of(*store.current()->find("a")), "3");
  EXPECT_EQ(store.kept()->open(1), nullptr);
  EXPECT_THAT(store.kept()->damage(), HasSubstr("00000001.version"));
  EXPECT_EQ(files(""), before);
}

}  // namespace
}  // namespace ck::store
