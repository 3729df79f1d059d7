#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <random>
#include <set>

#include "base/error.h"
#include "store/file_system.h"

namespace ck::test {

struct CopiedText : store::FileSystem::Contents {
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };
  explicit CopiedText(const std::string& text) : lines(text.size() / 64 + 1), size(text.size()) {
    std::memcpy(lines.data(), text.data(), size);
  }
  store::Bytes bytes() const override { return std::as_bytes(std::span(lines)).first(size); }
  std::vector<Line> lines;
  std::size_t size;
};

/// One folder in memory that can refuse writes from some operation on, and lose what was never synced.
class FragileFileSystem : public store::FileSystem {
 public:
  struct Inode {
    std::string bytes;
    std::string synced;
  };
  using Names = std::map<std::string, std::shared_ptr<Inode>>;

  Names names;
  long operations_left = -1;  ///< Negative for no limit.
  std::size_t bytes_written = 0;

  /// Each change of a name since the folder's last sync survives or not, by chance.
  void lose_power(std::mt19937& random) {
    std::set<std::string> all;
    for (const Names* list : {&names, &synced_names_}) {
      for (const auto& [name, inode] : *list) all.insert(name);
    }
    Names survivors;
    for (const std::string& name : all) {
      const Names& from = random() % 2 == 0 ? names : synced_names_;
      if (const auto found = from.find(name); found != from.end()) {
        survivors[name] = std::make_shared<Inode>(found->second->synced, found->second->synced);
      }
    }
    names = synced_names_ = survivors;
    operations_left = -1;
  }

  std::unique_ptr<Output> create(const std::string& path) override {
    spend();
    return std::make_unique<Appender>(*this, names[path] = std::make_shared<Inode>());
  }
  std::unique_ptr<Contents> read(const std::string& path) override {
    if (!names.contains(path)) fail(ErrorKind::Storage, "Cannot open '{}'.", path);
    return std::make_unique<CopiedText>(names[path]->bytes);
  }
  void sync(const std::string& path) override {
    spend();
    if (names.contains(path)) {
      names[path]->synced = names[path]->bytes;
    } else {
      synced_names_ = names;
    }
  }
  void rename(const std::string& from, const std::string& to) override {
    spend();
    names[to] = names.at(from);
    names.erase(from);
  }
  void remove(const std::string& path) override {
    spend();
    std::erase_if(names, [&](const auto& entry) { return entry.first == path || entry.first.starts_with(path + "/"); });
  }
  void make_folder(const std::string&) override {}
  std::vector<std::string> list(const std::string& folder) override {
    std::vector<std::string> found;
    for (const auto& [name, inode] : names) found.push_back(name.substr(folder.size() + 1));
    return found;
  }
  std::unique_ptr<Lock> try_lock(const std::string&) override { return std::make_unique<Lock>(); }

 private:
  struct Appender : Output {
    Appender(FragileFileSystem& system, std::shared_ptr<Inode> file) : owner(system), inode(std::move(file)) {}
    void append(store::Bytes bytes) override {
      owner.spend();
      owner.bytes_written += bytes.size();
      inode->bytes.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    }
    FragileFileSystem& owner;
    std::shared_ptr<Inode> inode;
  };

  void spend() {
    if (operations_left == 0) fail(ErrorKind::Storage, "No space left on device.");
    --operations_left;
  }

  Names synced_names_;
};

}  // namespace ck::test
