#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "store/blocks.h"

namespace ck::store {

class File;
class Space;

/// Hands out the data files of one store.
class Folder : public std::enable_shared_from_this<Folder> {
 public:
  Folder(FileSystem& system, std::string folder) : file_system(system), path(std::move(folder)) {}

  std::string path_of(std::uint64_t number, std::string_view extension) const;
  /// The one object through which that file is read, for as long as anybody holds it.
  std::shared_ptr<File> file(std::uint64_t number, std::uint64_t size);
  /// Opens every file that a reader holds, so that the folder can be removed under them.
  void detach();
  /// For clean-up, where a failure only leaves a file for the next opening to remove.
  void try_remove(const std::string& file_path) const noexcept;

  FileSystem& file_system;
  const std::string path;
  std::atomic<std::uint64_t> next_file = 1;

 private:
  friend class Space;
  struct Held {
    std::weak_ptr<Space> space;
    std::weak_ptr<File> file;
  };
  std::mutex mutex_;
  std::map<std::uint64_t, Held> held_;
  bool detached_ = false;
};

/// A data file on the disk. If no current or kept version uses it, it is removed when its last holder lets go.
class Space {
 public:
  Space(std::shared_ptr<Folder> in, std::uint64_t file_number, std::uint64_t bytes)
      : folder(std::move(in)), number(file_number), size(bytes) {}
  ~Space();

  const std::shared_ptr<Folder> folder;
  const std::uint64_t number;
  std::uint64_t size;
  std::atomic<int> uses = 0;  ///< By entries of those versions. The store keeps the count.
};

/// An immutable data file, opened when a block is first wanted. Safe for any number of threads.
class File {
 public:
  explicit File(std::shared_ptr<Space> space) : space_(std::move(space)) {}

  /// No two committed files of a store ever have the same number.
  std::uint64_t number() const { return space_->number; }
  std::uint64_t size() const { return space_->size; }
  std::string path() const { return space_->folder->path_of(number(), "data"); }
  const std::shared_ptr<Space>& space() const { return space_; }

  /// For processed data, so an error says that processing repairs it.
  Bytes block(std::size_t block_number) const;
  std::size_t block_count() const { return reader().block_count(); }
  /// Equal for files with equal blocks, whichever store they are in.
  std::uint64_t digest() const { return reader().digest(); }
  /// For a file that holds one text.
  std::string_view text() const { return as_text(reader().block(0)); }
  template <typename T>
  std::span<const T> array(std::size_t block_number) const {
    const Bytes bytes = block(block_number);
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }

 private:
  friend class Folder;
  const BlockReader& reader() const;

  std::shared_ptr<Space> space_;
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
