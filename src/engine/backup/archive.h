#pragma once

// The container of a backup: a stream of bytes in chunks that are compressed, checksummed and perhaps encrypted.
// docs/storage-format.md has the layout.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "store/file_system.h"

namespace ck::engine::backup {

/// The most that a chunk holds.
inline constexpr std::size_t kChunkBytes = std::size_t{1} << 20;

/// One chunk, behind a byte that tells whether it is compressed.
std::string pack(std::string_view bytes, bool compresses);
/// Nothing unless `pack` could have made it.
std::optional<std::string> unpack(std::string_view packed);

class ArchiveWriter {
 public:
  /// `owner` is any number by which the archive is to be known without its password, which may be empty.
  ArchiveWriter(std::unique_ptr<store::FileSystem::Output> output, std::uint64_t owner, std::string_view password);
  ~ArchiveWriter();

  /// A chunk that `pack` made.
  void add(std::string_view packed);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class ArchiveReader {
 public:
  /// Reads the header. `name` is for errors.
  ArchiveReader(std::unique_ptr<store::FileSystem::Contents> contents, std::string name);
  ~ArchiveReader();

  std::uint64_t owner() const;
  bool is_encrypted() const;
  /// It comes before the first chunk is read. Fails unless a password is given just where there is one.
  void unlock(std::string_view password);
  /// The next chunk, verified and unpacked. Empty at the end, once the file is known to be whole.
  std::string next();
  [[noreturn]] void damaged(std::string_view how) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::engine::backup
