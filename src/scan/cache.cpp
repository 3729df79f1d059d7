#include "scan/cache.h"

#include "base/memory.h"
#include "scan/accumulator.h"

namespace ck::scan {
namespace {

constexpr std::size_t kCandidates = 64;

template <typename T>
void mix(std::size_t& hash, const std::vector<T>& values) {
  static_assert(std::has_unique_object_representations_v<T>);
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  hash = hash * 31 + std::hash<std::string_view>()(bytes);
}

std::size_t hash_of(const Request& request) {
  std::size_t hash = request.fact;
  mix(hash, request.group_by);
  mix(hash, request.measures);
  for (const Filter& filter : request.filters) {
    mix(hash, filter.fields);
    mix(hash, filter.members);
  }
  return hash;
}

std::size_t size_of(const Answer& answer) {
  std::size_t bytes = scan::size_of(answer.result);
  for (const Filter& filter : answer.request.filters) bytes += filter.members.capacity() * sizeof(star::Member);
  return bytes;
}

}  // namespace

std::vector<std::shared_ptr<const Answer>> Cache::candidates(const Request& request) {
  const std::size_t hash = hash_of(request);
  const std::scoped_lock lock(mutex_);
  if (const auto found = by_hash_.find(hash); found != by_hash_.end() && found->second->answer->request == request) {
    items_.splice(items_.begin(), items_, found->second);
    return {found->second->answer};
  }
  std::vector<std::shared_ptr<const Answer>> latest;
  for (auto item = items_.begin(); item != items_.end() && latest.size() < kCandidates; ++item) {
    latest.push_back(item->answer);
  }
  return latest;
}

void Cache::add(const std::shared_ptr<const Answer>& answer) {
  const Item item{hash_of(answer->request), size_of(*answer), answer};
  const std::scoped_lock lock(mutex_);
  const memory::Scope whole = memory::must_finish();
  const std::size_t capacity = memory::cache_capacity(capacity_, bytes_);
  if (item.bytes <= capacity) {
    if (const auto found = by_hash_.find(item.hash); found != by_hash_.end()) remove(found->second);
    by_hash_[item.hash] = items_.insert(items_.begin(), item);
    bytes_ += item.bytes;
  }
  while (bytes_ > capacity) remove(std::prev(items_.end()));
}

void Cache::remove(std::list<Item>::iterator item) {
  bytes_ -= item->bytes;
  by_hash_.erase(item->hash);
  items_.erase(item);
}

std::size_t Cache::bytes() {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

void Cache::clear() {
  const std::scoped_lock lock(mutex_);
  by_hash_.clear();
  items_.clear();
  bytes_ = 0;
}

}  // namespace ck::scan
