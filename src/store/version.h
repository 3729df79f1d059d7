#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/value.h"

namespace ck::store {

class File;

/// Small bytes, held in memory, and the files that go with them.
struct Entry {
  std::string bytes;
  std::vector<std::shared_ptr<const File>> files;

  /// The file's place in `files`, to which it is added if it is new.
  std::size_t place_of(const std::shared_ptr<const File>& file);
  bool operator==(const Entry&) const = default;
};

/// Versions share the entries that did not change, so equal pointers mean equal data. As changes, null erases.
using Entries = std::map<std::string, std::shared_ptr<const Entry>, std::less<>>;

/// Maps names to entries. Copies share their unchanged parts, so copying, changing and comparing versions costs little
/// however many entries they have.
class Version {
 public:
  /// Null if there is none.
  std::shared_ptr<const Entry> find(std::string_view name) const;
  std::size_t size() const { return size_; }
  Entries entries() const { return changes_since({}); }
  Entries changes_since(const Version& other) const;
  void apply(const Entries& changes);

  // An amendment changes neither.
  std::uint64_t number = 0;  ///< 0 before the first commit.
  DateTime committed_at;

 private:
  static constexpr std::size_t kBuckets = 128;
  static std::size_t bucket_of(std::string_view name);

  std::array<std::shared_ptr<const Entries>, kBuckets> buckets_;  ///< Null where there are none.
  std::size_t size_ = 0;
};

}  // namespace ck::store
