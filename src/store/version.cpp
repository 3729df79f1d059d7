#include "store/version.h"

#include <algorithm>

namespace ck::store {

std::size_t Entry::place_of(const std::shared_ptr<const File>& file) {
  const std::size_t place = std::ranges::find(files, file) - files.begin();
  if (place == files.size()) files.push_back(file);
  return place;
}

std::size_t Version::bucket_of(std::string_view name) { return std::hash<std::string_view>()(name) % kBuckets; }

std::shared_ptr<const Entry> Version::find(std::string_view name) const {
  const auto& bucket = buckets_[bucket_of(name)];
  if (!bucket) return nullptr;
  const auto found = bucket->find(name);
  return found == bucket->end() ? nullptr : found->second;
}

Entries Version::changes_since(const Version& other) const {
  static const Entries kNone;
  Entries changes;
  for (std::size_t b = 0; b < kBuckets; ++b) {
    if (buckets_[b] == other.buckets_[b]) continue;
    const Entries& now = buckets_[b] ? *buckets_[b] : kNone;
    const Entries& before = other.buckets_[b] ? *other.buckets_[b] : kNone;
    for (const auto& [name, entry] : now) {
      const auto old = before.find(name);
      if (old == before.end() || old->second != entry) changes.emplace(name, entry);
    }
    for (const auto& [name, entry] : before) {
      if (!now.contains(name)) changes.emplace(name, nullptr);
    }
  }
  return changes;
}

void Version::apply(const Entries& changes) {
  std::array<Entries*, kBuckets> copied{};
  for (const auto& [name, entry] : changes) {
    const std::size_t b = bucket_of(name);
    if (copied[b] == nullptr) {
      auto copy = buckets_[b] ? std::make_shared<Entries>(*buckets_[b]) : std::make_shared<Entries>();
      copied[b] = copy.get();
      buckets_[b] = std::move(copy);
    }
    if (entry) {
      size_ += copied[b]->insert_or_assign(name, entry).second ? 1 : 0;
    } else {
      size_ -= copied[b]->erase(name);
    }
  }
}

}  // namespace ck::store
