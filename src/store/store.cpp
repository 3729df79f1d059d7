#include "store/store.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/date.h"
#include "base/error.h"
#include "store/file.h"
#include "store/kept.h"
#include "store/record.h"

namespace ck::store {
namespace {

constexpr std::string_view kPointer = "CURRENT";
constexpr std::string_view kPointerDraft = "CURRENT.new";

/// The version files that make up a version, by the numbers of their commits. The first lists all entries, the others
/// only changes. Two chains either begin alike or share no file.
struct Chain {
  std::uint64_t first = 1;
  std::uint64_t last = 0;
};

/// What a version file takes of the disk, and so of the time to open the store.
std::int64_t cost_of(std::string_view record) { return 4096 + std::ssize(record); }

void count_uses(const Entry* entry, int change) {
  if (entry == nullptr) return;
  for (const auto& file : entry->files) file->space()->uses += change;
}

void count_uses(const Entries& entries, int change) {
  for (const auto& [name, entry] : entries) count_uses(entry.get(), change);
}

Version undo_of(const Version& version) {
  Version undo;
  undo.number = version.number;
  undo.committed_at = version.committed_at;
  return undo;
}

/// What turns `version` into `all`. Entries that it already has stay shared with it.
Entries changes_to(Entries all, const Version& version) {
  for (const auto& [name, old] : version.entries()) {
    const auto& now = all[name];
    if (now && *now == *old) all.erase(name);
  }
  return all;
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

void Transaction::become(const Version& version) {
  const std::scoped_lock lock(mutex_);
  pending_.clear();
  head_ = version;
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
  std::size_t keep = 0;
  std::mutex committing;
  std::vector<Chain> chains;   ///< Of the earlier versions, then of the current one.
  std::int64_t allowance = 0;  ///< The cost of the current chain's first file, less that of the others.
  bool in_doubt = false;       ///< The pointer may or may not have been swapped.
  std::atomic<std::shared_ptr<const Kept>> kept;

  FileSystem& files() const { return folder->file_system; }
  std::string path(std::string_view name) const { return format("{}/{}", folder->path, name); }

  void write(const std::string& file_path, const RecordWriter& record) const {
    BlockWriter writer(files().create(file_path));
    writer.add(as_bytes(record.bytes));
    writer.finish();
  }

  /// Syncs it along with `written`, the files that it will lead to.
  void draft_pointer(const std::vector<Chain>& next, std::vector<std::string> written = {}) const {
    RecordWriter record;
    record.add(next.size());
    for (const Chain& chain : next) record.add(chain.first).add(chain.last);
    write(written.emplace_back(path(kPointerDraft)), record);
    written.push_back(folder->path);
    files().sync_all(written);
  }

  void swap_pointer() {
    in_doubt = true;
    files().rename(path(kPointerDraft), path(kPointer));
    files().sync(folder->path);
    in_doubt = false;
  }

  RecordWriter record_of(std::uint64_t commit, const Version& version, const Entries& listed) const {
    RecordWriter record;
    record.add(commit)
        .add(version.number)
        .add(version.committed_at.microseconds)
        .add(folder->next_file)
        .add(listed.size());
    for (const auto& [name, entry] : listed) {
      record.add(name).add(entry ? 1 : 0);
      if (!entry) continue;
      record.add(entry->bytes).add(entry->files.size());
      for (const auto& file : entry->files) record.add(file->number()).add(file->size());
    }
    return record;
  }

  /// Files get a use as they are met and lose it only after all has been read, so that a failure removes none.
  void read_commit(std::uint64_t commit, bool is_whole, Version& version,
                   std::vector<std::shared_ptr<const Entry>>& met) {
    const BlockReader reader(files(), folder->path_of(commit, "version"));
    RecordReader record(as_text(reader.block(0)));
    check(record.number() == commit, "a version file holds the commit that it is named for");
    version.number = record.number();
    version.committed_at = {static_cast<std::int64_t>(record.number())};
    folder->next_file = record.number();
    Entries changes;
    for (auto count = record.number(); count > 0; --count) {
      auto& change = changes[std::string(record.text())];
      if (record.number() == 0) continue;
      auto entry = std::make_shared<Entry>(std::string(record.text()));
      for (auto file_count = record.number(); file_count > 0; --file_count) {
        const std::uint64_t file_number = record.number();
        ++entry->files.emplace_back(folder->file(file_number, record.number()))->space()->uses;
      }
      change = met.emplace_back(entry);
    }
    const std::int64_t cost = cost_of(as_text(reader.block(0)));
    allowance = is_whole ? cost : allowance - cost;
    version.apply(is_whole ? changes_to(changes, version) : changes);
  }

  void read_versions() {
    const BlockReader reader(files(), path(kPointer));
    RecordReader record(as_text(reader.block(0)));
    auto found = std::make_shared<Kept>();
    Version version;
    std::vector<std::shared_ptr<const Entry>> met;
    std::uint64_t next = 0;
    for (auto left = record.number(); left > 0; --left) {
      const Chain chain{record.number(), record.number()};
      try {
        for (next = std::max(next, chain.first); next <= chain.last; ++next) {
          read_commit(next, next == chain.first, version, met);
        }
      } catch (const Error& error) {
        if (left == 1) throw;
        found->damage_ = error.what();  // The loss of an earlier version is no reason to withhold the current one.
        continue;
      }
      if (const Version& earlier = *found->current_; !chains.empty()) {
        Kept::note(found->undos_.emplace_back(undo_of(earlier)), earlier, version.changes_since(earlier));
      }
      found->current_ = std::make_shared<const Version>(version);
      chains.push_back(chain);
    }
    count_uses(version.entries(), +1);
    for (const Version& undo : found->undos_) count_uses(undo.entries(), +1);
    kept = found;
    if (!found->damage_.empty()) return;
    for (const auto& entry : met) count_uses(entry.get(), -1);
  }

  void empty() {
    draft_pointer({Chain()});
    swap_pointer();
    chains.clear();
    kept = std::make_shared<const Kept>();
  }

  /// Removes the version files that only the old ones have.
  void replace_chains(std::vector<Chain> next) {
    for (const Chain& old : chains) {
      std::uint64_t unused = old.first;
      for (const Chain& chain : next) {
        if (chain.first == old.first) unused = chain.last + 1;
      }
      for (; unused <= old.last; ++unused) folder->try_remove(folder->path_of(unused, "version"));
    }
    chains = std::move(next);
  }

  void remove_unused() const {
    std::set<std::string> used;
    for (const Chain& chain : chains) {
      for (auto commit = chain.first; commit <= chain.last; ++commit) used.insert(folder->path_of(commit, "version"));
    }
    const auto note_files = [&](const Version& version) {
      for (const auto& [name, entry] : version.entries()) {
        for (const auto& file : entry->files) used.insert(file->path());
      }
    };
    const auto all = kept.load();
    note_files(*all->current_);
    std::ranges::for_each(all->undos_, note_files);
    for (const std::string& name : files().list(folder->path)) {
      const bool ours = name.ends_with(".data") || name.ends_with(".version") || name == kPointerDraft;
      if (ours && !used.contains(path(name))) folder->try_remove(path(name));
    }
  }
};

Store::Store(FileSystem& file_system, const std::string& folder, std::size_t keep) : state_(std::make_unique<State>()) {
  state_->folder = std::make_shared<Folder>(file_system, folder);
  state_->keep = keep;
  file_system.make_folder(folder);
  // A new store gets its pointer before any other file, so a folder that has lost it is never taken for an empty one.
  const std::vector<std::string> names = file_system.list(folder);
  if (std::ranges::all_of(names, [](const std::string& name) { return name == kPointerDraft; })) state_->empty();
  state_->read_versions();
  // The last owner may have died between swapping the pointer and syncing it; the old files must outlast that swap.
  file_system.sync(folder);
  if (kept()->damage().empty()) state_->remove_unused();
}

Store::~Store() = default;

std::shared_ptr<const Version> Store::current() const { return kept()->current(); }
std::shared_ptr<const Kept> Store::kept() const { return state_->kept; }

std::unique_ptr<Transaction> Store::begin() {
  return std::unique_ptr<Transaction>(new Transaction(state_->folder, current()));
}

std::shared_ptr<const Version> Store::commit(Transaction& transaction, Commit kind) {
  State& state = *state_;
  const std::scoped_lock lock(state.committing);
  auto base = current();
  check(transaction.base_ == base, "a transaction is rebased before it commits");
  if (state.in_doubt) {
    fail(ErrorKind::Storage, "The disk failed during an earlier commit to '{}'. Restart to go on.", state.folder->path);
  }
  auto version = std::make_shared<Version>(*transaction.preview());
  const Entries changes = version->changes_since(*base);
  if (changes.empty()) return base;
  const bool amends = kind == Commit::Amendment && base->number > 0;
  if (amends) {
    version->number = base->number;
    version->committed_at = base->committed_at;
  }

  std::vector<std::string> written;
  for (const auto& [name, entry] : changes) {
    if (!entry) continue;
    for (const auto& file : entry->files) {
      if (file->space()->uses == 0) written.push_back(file->path());
    }
  }
  // Listing everything once the changes outweigh the last such list keeps the average cost in proportion to the change.
  Chain next{state.chains.back().first, state.chains.back().last + 1};
  RecordWriter record = state.record_of(next.last, *version, changes);
  std::int64_t allowance = state.allowance - cost_of(record.bytes);
  if (allowance < 0) {
    record = state.record_of(next.last, *version, version->entries());
    next.first = next.last;
    allowance = cost_of(record.bytes);
  }
  state.write(written.emplace_back(state.folder->path_of(next.last, "version")), record);

  // Each entry of the current version or of an undo is one use of its files, so one that moves to an undo keeps it.
  auto now = std::make_shared<Kept>(*kept());
  std::vector<Version>& undos = now->undos_;
  std::vector<Chain> chains = state.chains;
  const bool keeps_base = !amends && base->number > 0 && state.keep > 0;
  keeps_base ? undos.push_back(undo_of(*base)) : chains.pop_back();
  chains.push_back(next);
  std::vector<std::shared_ptr<const Entry>> released;
  if (undos.empty()) {
    for (const auto& [name, entry] : changes) released.push_back(base->find(name));
  } else {
    released = Kept::note(undos.back(), *base, changes);
  }
  while (!amends && undos.size() > (kind == Commit::FreshStart ? 0 : state.keep)) {
    for (const auto& [name, entry] : undos.front().entries()) released.push_back(entry);
    undos.erase(undos.begin());
    chains.erase(chains.begin());
  }
  now->current_ = version;
  state.draft_pointer(chains, std::move(written));

  // If the swap fails, either version may be the one on disk, and the files of both stay.
  count_uses(changes, +1);
  state.swap_pointer();
  for (const auto& entry : released) count_uses(entry.get(), -1);
  state.replace_chains(std::move(chains));
  state.allowance = allowance;
  state.kept = std::move(now);
  return version;
}

void Store::destroy() {
  State& state = *state_;
  const std::scoped_lock lock(state.committing);
  state.empty();
  state.folder->detach();
  try {
    state.remove_unused();
    // A folder that lost its pointer before its other files would count as damaged.
    state.files().sync(state.folder->path);
    state.files().remove(state.folder->path);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the store is empty, and its next opening clears up.
  }
}

void Store::move_to(const std::string& folder) {
  State& state = *state_;
  const std::scoped_lock lock(state.committing);
  state.folder->detach();
  state.files().rename(state.folder->path, folder);
}

}  // namespace ck::store
