#include "store/store.h"

#include "store/file.h"
#include "store/fragile_file_system.h"
#include "support/fixtures.h"

namespace ck::store {
namespace {

using test::error_of;
using testing::HasSubstr;
using Texts = std::map<std::string, std::string>;

/// An empty text erases.
void commit(Store& store, const Texts& changes) {
  const auto transaction = store.begin();
  for (const auto& [name, text] : changes) text.empty() ? transaction->erase(name) : transaction->put_text(name, text);
  store.commit(*transaction);
}

Texts contents(const Version& version) {
  Texts texts;
  for (const auto& [name, entry] : version.entries()) texts[name] = text_of(*entry);
  return texts;
}

class StoreTest : public testing::Test {
 protected:
  std::size_t data_files() const {
    return std::ranges::count_if(disk_.names, [](const auto& entry) { return entry.first.ends_with(".data"); });
  }

  test::FragileFileSystem disk_;
};

TEST_F(StoreTest, LosingPowerAtAnyStepLeavesTheOldVersionOrTheNew) {
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random(seed);
    disk_ = {};
    Texts committed;
    for (int life = 0; life < 3; ++life) {
      Texts attempted = committed;
      disk_.operations_left = static_cast<long>(random() % 120);
      const std::string error = error_of([&] {
        Store store(disk_, "db");
        for (;; committed = attempted) {
          Texts changes;
          for (auto count = 1 + random() % 3; count > 0; --count) {
            changes[std::to_string(random() % 12)] = random() % 5 == 0 ? "" : std::to_string(random());
          }
          for (const auto& [name, text] : changes) attempted[name] = text;
          std::erase_if(attempted, [](const auto& entry) { return entry.second.empty(); });
          commit(store, changes);
        }
      });
      ASSERT_THAT(error, HasSubstr("No space left")) << seed;
      disk_.lose_power(random);
      const Texts found = contents(*Store(disk_, "db").current());
      ASSERT_TRUE(found == committed || found == attempted) << seed;
      ASSERT_EQ(data_files(), found.size()) << seed;
      committed = found;
    }
  }
}

TEST_F(StoreTest, AFullDiskFailsTheCommitAndNothingElse) {
  Store store(disk_, "db");
  commit(store, {{"a", "1"}});
  disk_.operations_left = 4;
  EXPECT_THAT(error_of([&] { commit(store, {{"a", "2"}}); }), HasSubstr("No space left"));
  disk_.operations_left = -1;
  commit(store, {{"b", "3"}});
  EXPECT_EQ(contents(*Store(disk_, "db").current()), (Texts{{"a", "1"}, {"b", "3"}}));
}

TEST_F(StoreTest, AReaderKeepsItsVersionAndThenItsFilesGo) {
  Store store(disk_, "db");
  commit(store, {{"a", "old"}});
  auto pinned = store.current();
  commit(store, {{"a", "new"}});
  EXPECT_EQ(contents(*pinned), (Texts{{"a", "old"}}));
  EXPECT_EQ(data_files(), 2);
  pinned.reset();
  EXPECT_EQ(data_files(), 1);
}

TEST_F(StoreTest, ADroppedTransactionLeavesNoFiles) {
  Store store(disk_, "db");
  store.begin()->put_text("a", "1");
  EXPECT_EQ(data_files(), 0);
}

TEST_F(StoreTest, ACommitCostsWhatItChanges) {
  Store store(disk_, "db");
  Texts many;
  for (int i = 0; i < 5000; ++i) many["partition " + std::to_string(i)] = "rows";
  commit(store, many);
  disk_.bytes_written = 0;
  commit(store, {{"partition 7", "more rows"}});
  EXPECT_LT(disk_.bytes_written, 1000);
}

TEST_F(StoreTest, OldVersionsOfALargeEntryDoNotPileUp) {
  Texts many;
  for (int i = 0; i < 500; ++i) many["partition " + std::to_string(i)] = "rows";
  commit(*std::make_unique<Store>(disk_, "db"), many);
  for (int opening = 0; opening < 10; ++opening) {
    Store store(disk_, "db");
    for (int i = 0; i < 3; ++i) {
      const auto transaction = store.begin();
      transaction->put("partition 7", {std::string(100'000, 'x')});
      store.commit(*transaction);
    }
  }
  EXPECT_LE(std::ranges::count_if(disk_.names, [](const auto& entry) { return entry.first.ends_with(".version"); }), 2);
}

TEST_F(StoreTest, NoDamagedByteGoesUnnoticed) {
  {
    Store store(disk_, "db");
    commit(store, {{"a", "some text"}});
  }
  for (const auto& [name, inode] : test::FragileFileSystem::Names(disk_.names)) {
    for (char& byte : inode->bytes) {
      byte ^= 4;
      const std::string error = error_of([&] { contents(*Store(disk_, "db").current()); });
      ASSERT_TRUE(error.contains(name)) << name << ": " << error;
      byte ^= 4;
    }
  }
  EXPECT_EQ(contents(*Store(disk_, "db").current()), (Texts{{"a", "some text"}}));
}

TEST_F(StoreTest, EachBlockIsVerifiedOnItsFirstTouch) {
  Store store(disk_, "db");
  const auto transaction = store.begin();
  const auto writer = transaction->create_file();
  writer->add(as_bytes("first"));
  writer->add(as_bytes("second"));
  const auto file = writer->finish();
  std::string& bytes = disk_.names[file->path()]->bytes;
  bytes[bytes.find("second")] = 'S';
  EXPECT_EQ(as_text(file->block(0)), "first");
  EXPECT_THAT(error_of([&] { file->block(1); }), HasSubstr("block 1 fails its checksum"));
}

TEST_F(StoreTest, ADataFileThatIsMissingOrIsAnotherIsRefusedWithTheRepair) {
  Store store(disk_, "db");
  commit(store, {{"a", "short"}, {"b", std::string(200, 'b')}});
  const auto a = store.current()->find("a")->files[0];
  const auto b = store.current()->find("b")->files[0];
  disk_.names[a->path()] = disk_.names[b->path()];
  disk_.names.erase(b->path());
  EXPECT_THAT(error_of([&] { a->block(0); }), AllOf(HasSubstr("were written"), HasSubstr("ProcessFull")));
  EXPECT_THAT(error_of([&] { b->block(0); }), AllOf(HasSubstr(b->path()), HasSubstr("ProcessFull")));
  // Processing does not rewrite a text, such as the definition.
  EXPECT_THAT(error_of([&] { a->text(); }), AllOf(HasSubstr("were written"), Not(HasSubstr("Process"))));
}

TEST_F(StoreTest, ALostPointerOrANewerFormatIsRefusedAndNothingIsRemoved) {
  {
    Store store(disk_, "db");
    commit(store, {{"a", "1"}});
  }
  disk_.names["db/CURRENT"]->bytes[8] = 2;
  EXPECT_THAT(error_of([&] { const Store store(disk_, "db"); }), HasSubstr("has format version 2"));
  disk_.names.erase("db/CURRENT");
  EXPECT_THAT(error_of([&] { const Store store(disk_, "db"); }), HasSubstr("db/CURRENT"));
  EXPECT_EQ(data_files(), 1);
}

TEST(LocalStore, ReadersOutliveItsDestructionAndLeaveASuccessorAlone) {
  const test::Scratch scratch;
  const std::string folder = scratch.path("db");
  const std::string large(200'000, 'x');
  Store first(local_file_system(), folder);
  commit(first, {{"a", large}});
  auto pinned = first.current();
  commit(first, {{"a", "small"}});
  first.destroy();
  EXPECT_FALSE(std::filesystem::exists(folder));

  Store second(local_file_system(), folder);
  commit(second, {{"b", "2"}});
  EXPECT_EQ(contents(*pinned), (Texts{{"a", large}}));
  pinned.reset();
  EXPECT_EQ(contents(*second.current()), (Texts{{"b", "2"}}));
}

}  // namespace
}  // namespace ck::store
