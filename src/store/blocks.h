#pragma once

// The container that every file of the store uses: a header with the format version, blocks, and a list of their
// places and checksums.

#include <atomic>
#include <cstdint>
#include <string_view>

#include "store/file_system.h"

namespace ck::store {

inline constexpr std::uint32_t kFormatVersion = 1;

std::uint64_t checksum(Bytes bytes);
inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

struct BlockPlace {
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t checksum;
};

class BlockWriter {
 public:
  explicit BlockWriter(std::unique_ptr<FileSystem::Output> output);

  /// Returns the block's number; they count from 0.
  std::size_t add(Bytes block);
  /// The bytes so far.
  std::uint64_t size() const { return size_; }
  /// Closes the file and returns its size.
  std::uint64_t finish();

 private:
  void write(Bytes bytes);
  void flush();

  std::unique_ptr<FileSystem::Output> output_;
  std::vector<BlockPlace> places_;
  std::vector<std::byte> pending_;
  std::uint64_t size_ = 0;
};

/// Safe for any number of threads.
class BlockReader {
 public:
  BlockReader(FileSystem& file_system, std::string path);

  /// Aligned to 64 bytes. A block's checksum is verified the first time that it is asked for.
  Bytes block(std::size_t number) const;
  std::size_t block_count() const { return places_.size(); }
  /// The checksum of its blocks' sizes and checksums, which stands for all that it holds.
  std::uint64_t digest() const { return checksum(std::as_bytes(places_)); }
  /// Checksums cannot tell a sound file from another that was copied over it.
  void expect_size(std::uint64_t size) const;

 private:
  [[noreturn]] void damaged(std::string_view how) const;

  std::string path_;
  std::unique_ptr<FileSystem::Contents> contents_;
  std::span<const BlockPlace> places_;
  mutable std::vector<std::atomic<bool>> verified_;
};

}  // namespace ck::store
