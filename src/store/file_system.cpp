#include "store/file_system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <condition_variable>
#include <filesystem>
#include <mutex>
#include <thread>

#include "base/descriptor.h"
#include "base/parallel.h"

namespace ck::store {
namespace {

/// Smaller files are copied to memory, so that many small partitions do not use up the process's mappings.
constexpr std::size_t kSmallestMapped = std::size_t{64} << 10;
/// The disk starts on each stretch of this size at once, which leaves little for the commit to wait for.
constexpr std::size_t kWriteBehind = std::size_t{4} << 20;

class LocalOutput : public FileSystem::Output {
 public:
  explicit LocalOutput(const std::string& path) : file_(path, O_WRONLY | O_CREAT | O_TRUNC) {}
  ~LocalOutput() override { start_writing(); }

  void append(Bytes bytes) override {
    file_.write(bytes.data(), bytes.size());
    size_ += bytes.size();
    if (size_ - started_ >= kWriteBehind) start_writing();
  }

 private:
  /// Only a hint: `sync` reports the errors.
  void start_writing() {
    ::sync_file_range(file_.number(), static_cast<off_t>(started_), 0, SYNC_FILE_RANGE_WRITE);
    started_ = size_;
  }

  Descriptor file_;
  std::size_t size_ = 0;
  std::size_t started_ = 0;
};

class CopiedContents : public FileSystem::Contents {
 public:
  CopiedContents(const Descriptor& file, std::size_t size)
      : lines_(size / sizeof(Line) + 1), size_(file.read(lines_.data(), size)) {}
  Bytes bytes() const override { return std::as_bytes(std::span(lines_)).first(size_); }

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  std::vector<Line> lines_;
  std::size_t size_;
};

class MappedContents : public FileSystem::Contents {
 public:
  MappedContents(const Descriptor& file, std::size_t size, const std::string& path)
      : address_(::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.number(), 0)), size_(size) {
    if (address_ == MAP_FAILED) fail_with_errno("map", path);
  }
  ~MappedContents() override { ::munmap(address_, size_); }
  Bytes bytes() const override { return {static_cast<const std::byte*>(address_), size_}; }

 private:
  void* address_;
  std::size_t size_;
};

struct LocalLock : FileSystem::Lock {
  explicit LocalLock(const std::string& path) : file(path, O_RDWR | O_CREAT) {}
  Descriptor file;
};

void require(const std::error_code& code, std::string_view action, const std::string& path) {
  if (!code) return;
  errno = code.value();
  fail_with_errno(action, path);
}

/// A removed file's pages and blocks are freed when it is last closed, which for a large one takes longer than a small
/// commit. So that is left to a thread of its own, as long as it keeps up.
void close_later(int descriptor) {
  constexpr std::size_t kMaxWaiting = 128;
  static std::mutex mutex;
  static std::condition_variable_any woken;
  static std::vector<int> waiting;
  static const std::jthread closer([](const std::stop_token& stop) {
    for (std::unique_lock lock(mutex); woken.wait(lock, stop, [] { return !waiting.empty(); }); lock.lock()) {
      const int next = waiting.back();
      waiting.pop_back();
      lock.unlock();
      ::close(next);
    }
  });
  if (const std::scoped_lock lock(mutex); waiting.size() < kMaxWaiting) {
    waiting.push_back(descriptor);
    return woken.notify_one();
  }
  ::close(descriptor);
}

class LocalFileSystem : public FileSystem {
 public:
  std::unique_ptr<Output> create(const std::string& path) override { return std::make_unique<LocalOutput>(path); }

  std::unique_ptr<Contents> read(const std::string& path) override {
    const Descriptor file(path, O_RDONLY);
    struct stat status{};
    if (::fstat(file.number(), &status) != 0) fail_with_errno("read", path);
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size < kSmallestMapped) return std::make_unique<CopiedContents>(file, size);
    return std::make_unique<MappedContents>(file, size, path);
  }

  void sync(const std::string& path) override { Descriptor(path, O_RDONLY).sync(); }

  /// A disk serves the flushes that wait together as one.
  void sync_all(std::span<const std::string> paths) override {
    constexpr std::size_t kMany = 16;
    parallel_for(paths.size(), paths.size() < kMany ? worker_count() : kMany,
                 [&](std::size_t, std::size_t place) { sync(paths[place]); });
  }

  void rename(const std::string& from, const std::string& to) override {
    const int held = ::open(to.c_str(), O_PATH | O_CLOEXEC);
    std::error_code code;
    std::filesystem::rename(from, to, code);
    if (held >= 0) close_later(held);
    require(code, "rename", from);
  }

  void remove(const std::string& path) override {
    const int held = ::open(path.c_str(), O_PATH | O_CLOEXEC);
    std::error_code code;
    std::filesystem::remove_all(path, code);
    if (held >= 0) close_later(held);
    require(code, "remove", path);
  }

  void make_folder(const std::string& path) override {
    std::error_code code;
    if (std::filesystem::is_directory(path, code)) return;
    std::filesystem::path folder = std::filesystem::absolute(path);
    if (!folder.has_filename()) folder = folder.parent_path();
    make_folder(folder.parent_path());
    if (::mkdir(path.c_str(), 0700) != 0 && !std::filesystem::is_directory(path, code)) {
      fail_with_errno("create the folder", path);
    }
    sync(folder.parent_path());
  }

  std::vector<std::string> list(const std::string& folder) override {
    std::error_code code;
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder, code))
      names.push_back(entry.path().filename());
    if (code != std::errc::no_such_file_or_directory) require(code, "list", folder);
    std::ranges::sort(names);
    return names;
  }

  std::unique_ptr<Lock> try_lock(const std::string& path) override {
    auto lock = std::make_unique<LocalLock>(path);
    if (::flock(lock->file.number(), LOCK_EX | LOCK_NB) == 0) return lock;
    if (errno != EWOULDBLOCK) fail_with_errno("lock", path);
    return nullptr;
  }
};

}  // namespace

FileSystem& local_file_system() {
  static LocalFileSystem instance;
  return instance;
}

}  // namespace ck::store
