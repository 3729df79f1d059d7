#include "store/store.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/date.h"
#include "base/error.h"
#include "store/file.h"
#include "store/record.h"

namespace ck::store {
namespace {

constexpr std::string_view kPointer = "CURRENT";
constexpr std::string_view kPointerDraft = "CURRENT.new";

/// The version files that make up the current version. The first lists all entries, the others only changes.
struct Chain {
  std::uint64_t first = 1;
  std::uint64_t last = 0;
  std::int64_t allowance = 0;  ///< The cost of the first, less that of the others.
};

/// What a version file takes of the disk, and so of the time to open the store.
std::int64_t cost_of(std::string_view record) { return 4096 + std::ssize(record); }

void count_uses(const Entry* entry, int change) {
  if (entry == nullptr) return;
  for (const auto& file : entry->files) file->uses += change;
}

}  // namespace

Transaction::Transaction(std::shared_ptr<Folder> folder, std::shared_ptr<const Version> base)
    : folder_(std::move(folder)), base_(std::move(base)), head_(*base_) {}

std::unique_ptr<FileWriter> Transaction::create_file() { return std::make_unique<FileWriter>(*folder_); }

void Transaction::put(const std::string& name, Entry entry) {
  const std::scoped_lock lock(mutex_);
  pending_[name] = std::make_shared<const Entry>(std::move(entry));
}

void Transaction::put_text(const std::string& name, std::string_view text) {
  FileWriter writer(*folder_);
  writer.add(as_bytes(text));
  put(name, {.files = {writer.finish()}});
}

void Transaction::erase(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  pending_[name] = nullptr;
}

std::shared_ptr<const Version> Transaction::preview() const {
  const std::scoped_lock lock(mutex_);
  head_.apply(std::exchange(pending_, {}));
  head_.number = base_->number + 1;
  head_.committed_at = now_utc();
  return std::make_shared<const Version>(head_);
}

void Transaction::rebase(std::shared_ptr<const Version> current, const Choice& keeps_own) {
  if (current == base_) return;
  Entries own = preview()->changes_since(*base_);
  std::erase_if(own, [&](const auto& change) {
    const auto other = current->find(change.first);
    return other != base_->find(change.first) && !keeps_own(change.first, change.second.get(), other.get());
  });
  const std::scoped_lock lock(mutex_);
  base_ = std::move(current);
  head_ = *base_;
  pending_ = std::move(own);
}

std::string_view text_of(const Entry& entry) { return entry.files.at(0)->text(); }

struct Store::State {
  std::shared_ptr<Folder> folder;
  std::mutex committing;
  Chain chain;
  bool in_doubt = false;  ///< The pointer may or may not have been swapped.
  std::atomic<std::shared_ptr<const Version>> current;

  FileSystem& files() const { return folder->file_system; }
  std::string path(std::string_view name) const { return format("{}/{}", folder->path, name); }

  void write(const std::string& file_path, const RecordWriter& record) const {
    BlockWriter writer(files().create(file_path));
    writer.add(as_bytes(record.bytes));
    writer.finish();
  }

  /// Syncs it along with `written`, the files that it will lead to.
  void draft_pointer(const Chain& next, std::vector<std::string> written = {}) const {
    write(written.emplace_back(path(kPointerDraft)), RecordWriter().add(next.first).add(next.last));
    files().sync_all(written);
    files().sync(folder->path);
  }

  void swap_pointer() {
    in_doubt = true;
    files().rename(path(kPointerDraft), path(kPointer));
    files().sync(folder->path);
    in_doubt = false;
  }

  RecordWriter record_of(const Version& version, const Entries& listed) const {
    RecordWriter record;
    record.add(version.number).add(version.committed_at.microseconds).add(folder->next_file).add(listed.size());
    for (const auto& [name, entry] : listed) {
      record.add(name).add(entry ? 1 : 0);
      if (!entry) continue;
      record.add(entry->bytes).add(entry->files.size());
      for (const auto& file : entry->files) record.add(file->number()).add(file->size());
    }
    return record;
  }

  /// Files get a use as they are met and lose it only after all has been read, so that a failure removes none.
  void read_version(std::uint64_t number, Version& version, std::vector<std::shared_ptr<const Entry>>& met) {
    const BlockReader reader(files(), folder->path_of(number, "version"));
    RecordReader record(as_text(reader.block(0)));
    version.number = record.number();
    check(version.number == number, "a version file holds the version that it is named for");
    version.committed_at = {static_cast<std::int64_t>(record.number())};
    folder->next_file = record.number();
    Entries changes;
    for (auto count = record.number(); count > 0; --count) {
      auto& change = changes[std::string(record.text())];
      if (record.number() == 0) continue;
      auto entry = std::make_shared<Entry>(std::string(record.text()));
      for (auto file_count = record.number(); file_count > 0; --file_count) {
        const std::uint64_t file_number = record.number();
        ++entry->files.emplace_back(folder->file(file_number, record.number()))->uses;
      }
      change = met.emplace_back(entry);
    }
    chain.allowance += (number == chain.first ? 1 : -1) * cost_of(as_text(reader.block(0)));
    version.apply(changes);
  }

  void read_current() {
    const BlockReader reader(files(), path(kPointer));
    RecordReader record(as_text(reader.block(0)));
    chain.first = record.number();
    chain.last = record.number();
    auto version = std::make_shared<Version>();
    std::vector<std::shared_ptr<const Entry>> met;
    for (auto number = chain.first; number <= chain.last; ++number) read_version(number, *version, met);
    for (const auto& [name, entry] : version->entries()) count_uses(entry.get(), +1);
    for (const auto& entry : met) count_uses(entry.get(), -1);
    current = version;
  }

  void remove_unused() const {
    std::set<std::string> used;
    for (auto number = chain.first; number <= chain.last; ++number) used.insert(folder->path_of(number, "version"));
    const auto version = current.load();
    for (const auto& [name, entry] : version->entries()) {
      for (const auto& file : entry->files) used.insert(file->path());
    }
    for (const std::string& name : files().list(folder->path)) {
      const bool ours = name.ends_with(".data") || name.ends_with(".version") || name == kPointerDraft;
      if (ours && !used.contains(path(name))) folder->try_remove(path(name));
    }
  }
};

Store::Store(FileSystem& file_system, const std::string& folder) : state_(std::make_unique<State>()) {
  state_->folder = std::make_shared<Folder>(file_system, folder);
  file_system.make_folder(folder);
  // A new store gets its pointer before any other file, so a folder that has lost it is never taken for an empty one.
  const std::vector<std::string> names = file_system.list(folder);
  if (std::ranges::all_of(names, [](const std::string& name) { return name == kPointerDraft; })) {
    state_->draft_pointer({});
    state_->swap_pointer();
  }
  state_->read_current();
  // The last owner may have died between swapping the pointer and syncing it; the old files must outlast that swap.
  file_system.sync(folder);
  state_->remove_unused();
}

Store::~Store() = default;

std::shared_ptr<const Version> Store::current() const { return state_->current; }

std::unique_ptr<Transaction> Store::begin() {
  return std::unique_ptr<Transaction>(new Transaction(state_->folder, current()));
}

std::shared_ptr<const Version> Store::commit(Transaction& transaction) {
  State& state = *state_;
  const std::scoped_lock lock(state.committing);
  auto base = current();
  check(transaction.base_ == base, "a transaction is rebased before it commits");
  if (state.in_doubt) {
    fail(ErrorKind::Storage, "The disk failed during an earlier commit to '{}'. Restart to go on.", state.folder->path);
  }
  auto version = transaction.preview();
  const Entries changes = version->changes_since(*base);
  if (changes.empty()) return base;

  std::vector<std::string> written;
  for (const auto& [name, entry] : changes) {
    if (!entry) continue;
    for (const auto& file : entry->files) {
      if (file->uses == 0) written.push_back(file->path());
    }
  }
  // Listing everything once the changes outweigh the last such list keeps the average cost in proportion to the change.
  RecordWriter record = state.record_of(*version, changes);
  Chain next{state.chain.first, version->number, state.chain.allowance - cost_of(record.bytes)};
  if (next.allowance < 0) {
    record = state.record_of(*version, version->entries());
    next = {version->number, version->number, cost_of(record.bytes)};
  }
  state.write(written.emplace_back(state.folder->path_of(version->number, "version")), record);
  state.draft_pointer(next, std::move(written));

  // If the swap fails, either version may be the one on disk, and the files of both stay.
  for (const auto& [name, entry] : changes) count_uses(entry.get(), +1);
  state.swap_pointer();
  for (const auto& [name, entry] : changes) count_uses(base->find(name).get(), -1);
  for (auto number = state.chain.first; number < next.first; ++number) {
    state.folder->try_remove(state.folder->path_of(number, "version"));
  }
  state.chain = next;
  state.current = version;
  return version;
}

void Store::destroy() {
  State& state = *state_;
  const std::scoped_lock lock(state.committing);
  state.draft_pointer({});
  state.swap_pointer();
  state.folder->detach();
  state.chain = {};
  state.current = std::make_shared<Version>();
  state.remove_unused();
  state.files().remove(state.folder->path);
}

}  // namespace ck::store
