#include "refresh/totals/row_ledger.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "base/parallel.h"
#include "base/scramble.h"

namespace ck::refresh {
namespace {

constexpr std::size_t kMostBuckets = std::size_t{1} << 15;

/// Counts equal notes. Its memory follows the number that differ, since a table may repeat one row millions of times.
class NoteCounter {
 public:
  struct Entry {
    std::uint64_t note = 0;
    std::uint64_t times = 0;
  };

  void add(std::uint64_t note) {
    entries_.push_back({note, 1});
    if (entries_.size() >= limit_) limit_ = std::max(limit_, 2 * sorted().size());
  }

  /// Each note once.
  std::span<const Entry> sorted() {
    std::ranges::sort(entries_, {}, &Entry::note);
    std::size_t count = 0;
    for (const Entry entry : entries_) {
      if (count > 0 && entries_[count - 1].note == entry.note) {
        entries_[count - 1].times += entry.times;
      } else {
        entries_[count++] = entry;
      }
    }
    entries_.resize(count);
    return entries_;
  }

 private:
  std::vector<Entry> entries_;
  std::size_t limit_ = std::size_t{1} << 17;
};

}  // namespace

RowLedger::RowLedger(std::string scratch_folder)
    : scratch_folder_(std::move(scratch_folder)), shards_(std::size_t{1} << kShardBits) {}

void RowLedger::add(std::size_t query, std::span<const std::uint64_t> hashes) {
  const std::scoped_lock lock(mutex_);
  for (const std::uint64_t hash : hashes) {
    const std::uint64_t key = key_of(hash);
    Shard& shard = shards_[key >> kBitsInNote];
    shard.notes.push_back(key << kQueryBits | query);
    if (shard.notes.size() == kPageNotes) spill(shard);
  }
}

void RowLedger::spill(Shard& shard) {
  if (!file_) {
    const std::string path = format("{}/rows-{}", scratch_folder_, static_cast<const void*>(this));
    file_ = std::make_unique<Descriptor>(path, O_RDWR | O_CREAT | O_TRUNC);
    ::unlink(path.c_str());
  }
  file_->write(shard.notes.data(), kPageNotes * sizeof(std::uint64_t));
  shard.pages.push_back(page_count_++);
  shard.notes.clear();
}

void RowLedger::read(const Shard& shard, const std::function<void(std::span<const std::uint64_t>)>& take) const {
  take(shard.notes);
  std::vector<std::uint64_t> notes(shard.pages.empty() ? 0 : kPageNotes);
  constexpr auto kPageBytes = static_cast<ssize_t>(kPageNotes * sizeof(std::uint64_t));
  for (const std::uint32_t page : shard.pages) {
    if (::pread(file_->number(), notes.data(), kPageBytes, page * kPageBytes) != kPageBytes)
      fail_with_errno("read a temporary file in", scratch_folder_);
    take(notes);
  }
}

// As a rule nearly all rows match. They cancel out in buckets, and only the rows of the other buckets are sorted.
void RowLedger::visit_shard(std::size_t number, std::size_t reference, const Visitor& visitor) const {
  const Shard& shard = shards_[number];
  const std::size_t count = shard.pages.size() * kPageNotes + shard.notes.size();
  std::vector<std::uint64_t> balances(std::min(std::bit_ceil(count), kMostBuckets));
  const std::size_t mask = balances.size() - 1;
  read(shard, [&](std::span<const std::uint64_t> notes) {
    for (const std::uint64_t note : notes) {
      const std::uint64_t weight = scramble(note >> kQueryBits) | 1;
      balances[note >> kQueryBits & mask] += note % kMostQueries == reference ? -weight : weight;
    }
  });
  NoteCounter counter;
  read(shard, [&](std::span<const std::uint64_t> notes) {
    for (const std::uint64_t note : notes) {
      if (balances[note >> kQueryBits & mask] != 0) counter.add(note);
    }
  });

  const std::span<const NoteCounter::Entry> entries = counter.sorted();
  std::vector<Count> counts;
  std::uint64_t balance = 0;
  for (std::size_t e = 0; e < entries.size(); ++e) {
    const auto [note, times] = entries[e];
    counts.push_back({static_cast<std::uint32_t>(note % kMostQueries), times});
    balance += counts.back().query == reference ? -times : times;
    if (e + 1 < entries.size() && entries[e + 1].note >> kQueryBits == note >> kQueryBits) continue;
    if (std::exchange(balance, 0) != 0) visitor(number << kBitsInNote | note >> kQueryBits, counts);
    counts.clear();
  }
}

void RowLedger::visit_mismatches(std::size_t reference, const Visitor& visitor, const Job& job) const {
  parallel_for(shards_.size(), [&](std::size_t, std::size_t number) {
    job.cancellation.poll();
    visit_shard(number, reference, visitor);
  });
}

}  // namespace ck::refresh
