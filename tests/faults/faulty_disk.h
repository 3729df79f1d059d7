#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <random>

#include "base/error.h"
#include "model/cube/object.h"
#include "store/blocks.h"
#include "store/fragile_file_system.h"

namespace ck::test {

/// A tree of folders in memory, which knows what a loss of power would leave of it. Safe for any number of threads.
class FaultyDisk : public store::FileSystem {
 public:
  struct Node;
  using Names = std::map<std::string, std::shared_ptr<Node>, std::less<>>;
  /// A file, or a folder.
  struct Node {
    std::string bytes;
    std::size_t synced_size = 0;
    Names names;
    Names synced_names;
  };
  enum class Change : std::uint8_t { Write, Sync, Rename, Remove };

  /// Comes before each change, which fails if this returns false. No other change is under way meanwhile.
  std::function<bool(Change)> permits = [](Change) { return true; };

  /// What is there when the machine is back. Each change that was not synced survives if `survives` says so; a file's
  /// unsynced bytes may also survive in part.
  std::shared_ptr<Node> after_loss(const std::function<bool()>& survives) const {
    const std::lock_guard lock(mutex_);
    return remains_of(*root_, survives);
  }
  std::shared_ptr<Node> image() const {
    return after_loss([] { return true; });
  }
  /// Takes a copy. No file may be open.
  void load(const Node& image) {
    root_ = remains_of(image, [] { return true; });
  }
  std::string& bytes_of(const std::string& path) { return existing(path)->bytes; }

  std::unique_ptr<Output> create(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    ask(Change::Write, path);
    return std::make_unique<Appender>(*this, path, names_beside(path)[name_of(path)] = std::make_shared<Node>());
  }
  std::unique_ptr<Contents> read(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    return std::make_unique<CopiedText>(existing(path)->bytes);
  }
  void sync(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    ask(Change::Sync, path);
    Node& node = *existing(path);
    node.synced_size = node.bytes.size();
    node.synced_names = node.names;
  }
  void rename(const std::string& from, const std::string& to) override {
    const std::lock_guard lock(mutex_);
    ask(Change::Rename, from);
    names_beside(to)[name_of(to)] = existing(from);
    names_beside(from).erase(name_of(from));
  }
  void remove(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    if (!find(path)) return;
    // A folder goes file by file, and may be left with some.
    for (const std::string& name : list(path)) remove(ck::format("{}/{}", path, name));
    ask(Change::Remove, path);
    names_beside(path).erase(name_of(path));
  }
  void make_folder(const std::string& path) override {
    const std::lock_guard lock(mutex_);
    if (find(path)) return;
    make_folder(parent_of(path));
    create(path);
    sync(parent_of(path));
  }
  std::vector<std::string> list(const std::string& folder) override {
    const std::lock_guard lock(mutex_);
    std::vector<std::string> found;
    if (const auto node = find(folder)) {
      for (const auto& [name, child] : node->names) found.push_back(name);
    }
    return found;
  }
  std::unique_ptr<Lock> try_lock(const std::string& path) override {
    if (!find(path)) create(path);
    return std::make_unique<Lock>();
  }

 private:
  struct Appender : Output {
    Appender(FaultyDisk& owner, std::string name, std::shared_ptr<Node> file)
        : disk(owner), path(std::move(name)), node(std::move(file)) {}
    /// One that fails has written half.
    void append(store::Bytes bytes) override {
      const std::lock_guard lock(disk.mutex_);
      const std::string_view text = store::as_text(bytes);
      node->bytes += text.substr(0, text.size() / 2);
      disk.ask(Change::Write, path);
      node->bytes += text.substr(text.size() / 2);
    }
    FaultyDisk& disk;
    std::string path;
    std::shared_ptr<Node> node;
  };

  static std::shared_ptr<Node> remains_of(const Node& node, const std::function<bool()>& survives) {
    auto left = std::make_shared<Node>();
    const std::size_t half = (node.synced_size + node.bytes.size()) / 2;
    left->bytes = node.bytes.substr(0, survives() ? node.bytes.size() : survives() ? half : node.synced_size);
    left->synced_size = left->bytes.size();
    Names all = node.names;
    all.insert_range(node.synced_names);
    for (const auto& [name, child] : all) {
      const Names& from = survives() ? node.names : node.synced_names;
      if (const auto found = from.find(name); found != from.end())
        left->names[name] = remains_of(*found->second, survives);
    }
    left->synced_names = left->names;
    return left;
  }

  static std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }
  static std::string name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

  std::shared_ptr<Node> find(const std::string& path) const {
    std::shared_ptr<Node> node = root_;
    for (const std::string_view step : assl::split(path, '/')) {
      const auto found = node->names.find(step);
      if (found == node->names.end()) return nullptr;
      node = found->second;
    }
    return node;
  }
  std::shared_ptr<Node> existing(const std::string& path) const {
    if (auto node = find(path)) return node;
    fail(ErrorKind::Storage, "Cannot open '{}': No such file or directory.", path);
  }
  Names& names_beside(const std::string& path) const { return existing(parent_of(path))->names; }
  void ask(Change change, const std::string& path) const {
    if (!permits(change)) fail(ErrorKind::Storage, "Cannot change '{}': The disk failed.", path);
  }

  mutable std::recursive_mutex mutex_;
  std::shared_ptr<Node> root_ = std::make_shared<Node>();
};

}  // namespace ck::test
