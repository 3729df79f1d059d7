#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ck::store {

using Bytes = std::span<const std::byte>;

/// Every file operation of the store, so that a test can lose, damage or refuse any of them.
/// A failure is an error of kind `Storage` that names the path. Several threads may call at once.
class FileSystem {
 public:
  class Output {
   public:
    virtual ~Output() = default;
    virtual void append(Bytes bytes) = 0;
  };

  /// A whole file, aligned to 64 bytes. It holds no descriptor, and stays readable after the file is removed.
  class Contents {
   public:
    virtual ~Contents() = default;
    virtual Bytes bytes() const = 0;
  };

  class Lock {
   public:
    virtual ~Lock() = default;
  };

  virtual ~FileSystem() = default;
  virtual std::unique_ptr<Output> create(const std::string& path) = 0;
  virtual std::unique_ptr<Contents> read(const std::string& path) = 0;
  /// Makes a file's bytes, or a folder's list of names, survive a loss of power.
  virtual void sync(const std::string& path) = 0;
  virtual void sync_all(std::span<const std::string> paths) {
    for (const std::string& path : paths) sync(path);
  }
  virtual void rename(const std::string& from, const std::string& to) = 0;
  /// A file, or a folder with all it holds. It need not exist.
  virtual void remove(const std::string& path) = 0;
  /// Creates missing parents too, durably.
  virtual void make_folder(const std::string& path) = 0;
  /// Sorted names; none if the folder does not exist.
  virtual std::vector<std::string> list(const std::string& folder) = 0;
  /// Null if somebody else holds the lock. It ends with its holder's process.
  virtual std::unique_ptr<Lock> try_lock(const std::string& path) = 0;
};

FileSystem& local_file_system();

}  // namespace ck::store
