#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/descriptor.h"
#include "base/events.h"

namespace ck::refresh {

/// Notes which of several queries returned which rows, to compare them row by row. A note takes eight bytes, and all
/// but a few megabytes of them go to a temporary file. Safe for any number of threads.
class RowLedger {
 public:
  static constexpr int kQueryBits = 20;
  static constexpr std::size_t kMostQueries = std::size_t{1} << kQueryBits;

  /// How often one query returned a row.
  struct Count {
    std::uint32_t query = 0;
    std::uint64_t times = 0;
  };
  /// Gets the key of a row, and its counts in the order of the queries. Several threads call it at once.
  using Visitor = std::function<void(std::uint64_t key, std::span<const Count> counts)>;

  explicit RowLedger(std::string scratch_folder);

  /// The part of a row's hash that is kept.
  static std::uint64_t key_of(std::uint64_t hash) { return hash >> (kQueryBits - kShardBits); }

  void add(std::size_t query, std::span<const std::uint64_t> hashes);
  /// Once all are added: visits each row that the `reference` query returned more or less often than all others
  /// together.
  void visit_mismatches(std::size_t reference, const Visitor& visitor, const Job& job) const;

 private:
  static constexpr int kShardBits = 10;
  static constexpr int kBitsInNote = 64 - kQueryBits;
  static constexpr std::size_t kPageNotes = 1024;

  /// The notes of the rows whose keys begin alike. Each holds the rest of the key, then the query.
  struct Shard {
    std::vector<std::uint64_t> notes;
    std::vector<std::uint32_t> pages;  ///< Of the file.
  };

  void spill(Shard& shard);
  void read(const Shard& shard, const std::function<void(std::span<const std::uint64_t>)>& take) const;
  void visit_shard(std::size_t number, std::size_t reference, const Visitor& visitor) const;

  std::string scratch_folder_;
  std::mutex mutex_;
  std::vector<Shard> shards_;
  std::unique_ptr<Descriptor> file_;
  std::uint32_t page_count_ = 0;
};

}  // namespace ck::refresh
