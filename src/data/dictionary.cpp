#include "data/dictionary.h"

#include <atomic>

#include "base/date.h"

namespace ck::data {

std::uint64_t new_lineage() {
  static std::atomic<std::uint64_t> last = now_utc().microseconds;
  return ++last;
}

std::shared_ptr<Dictionary> Dictionaries::find(const std::string& name, const store::Entry* stored,
                                               const Basis& basis) {
  const std::uint64_t lineage = stored != nullptr ? KeyColumn::head_of(*stored).lineage : 0;
  const std::scoped_lock lock(mutex_);
  std::vector<Known>& candidates = known_[name];
  std::erase_if(candidates, [](const Known& known) { return known.dictionary.expired(); });
  for (const Known& known : candidates) {
    auto dictionary = known.dictionary.lock();
    if (!dictionary || known.basis != basis) continue;
    if (stored != nullptr ? dictionary->lineage == lineage : known.began_empty) return dictionary;
  }
  auto dictionary = std::make_shared<Dictionary>(stored != nullptr ? lineage : new_lineage());
  candidates.push_back({basis, stored == nullptr, dictionary});
  return dictionary;
}

}  // namespace ck::data
