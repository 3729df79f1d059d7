#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "store/blocks.h"

namespace ck::store {

class File;

/// Hands out the data files of one store.
class Folder : public std::enable_shared_from_this<Folder> {
 public:
  Folder(FileSystem& system, std::string folder) : file_system(system), path(std::move(folder)) {}

  std::string path_of(std::uint64_t number, std::string_view extension) const;
  /// The one object for that file, for as long as anybody holds it.
  std::shared_ptr<File> file(std::uint64_t number, std::uint64_t size);
  /// Opens every file that is still held, so that the folder can be removed under its readers.
  void detach();
  /// For clean-up, where a failure only leaves a file for the next opening to remove.
  void try_remove(const std::string& file_path) const noexcept;

  FileSystem& file_system;
  const std::string path;
  std::atomic<std::uint64_t> next_file = 1;

 private:
  friend class File;
  std::mutex mutex_;
  std::map<std::uint64_t, std::weak_ptr<File>> held_;
  bool detached_ = false;
};

/// An immutable data file, opened when a block is first wanted. If the current version does not use it, it is removed
/// when its last holder lets go. Safe for any number of threads.
class File {
 public:
  File(std::shared_ptr<Folder> folder, std::uint64_t number, std::uint64_t size)
      : folder_(std::move(folder)), number_(number), size_(size) {}
  ~File();

  /// No two committed files of a store ever have the same number.
  std::uint64_t number() const { return number_; }
  std::uint64_t size() const { return size_; }
  std::string path() const { return folder_->path_of(number_, "data"); }

  /// For processed data, so an error says that processing repairs it.
  Bytes block(std::size_t block_number) const;
  /// For a file that holds one text.
  std::string_view text() const { return as_text(reader().block(0)); }
  template <typename T>
  std::span<const T> array(std::size_t block_number) const {
    const Bytes bytes = block(block_number);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

  mutable std::atomic<int> uses = 0;  ///< By entries of the current version. The store keeps the count.

 private:
  friend class Folder;
  friend class FileWriter;
  const BlockReader& reader() const;

  std::shared_ptr<Folder> folder_;
  std::uint64_t number_;
  std::uint64_t size_;
  mutable std::mutex opening_;
  mutable std::atomic<bool> open_ = false;
  mutable std::unique_ptr<BlockReader> reader_;
};

/// Writes one data file. Several threads may add blocks at once.
class FileWriter {
 public:
  explicit FileWriter(Folder& folder);

  /// Returns the block's number.
  template <typename T>
  std::size_t add(std::span<T> block) {
    const std::scoped_lock lock(mutex_);
    return blocks_.add(std::as_bytes(block));
  }
  std::uint64_t size() const { return blocks_.size(); }
  std::shared_ptr<const File> finish();

 private:
  std::shared_ptr<File> file_;
  std::mutex mutex_;
  BlockWriter blocks_;
};

}  // namespace ck::store
