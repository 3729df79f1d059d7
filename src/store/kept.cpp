#include "store/kept.h"

#include <algorithm>

#include "store/file.h"

namespace ck::store {
namespace {

/// Stands for the lack of an entry.
const std::shared_ptr<const Entry>& absence() {
  static const auto entry = std::make_shared<const Entry>();
  return entry;
}

/// A copy whose files are never opened, so that mappings and memory go when the last reader of the original does.
std::shared_ptr<const Entry> dormant(const std::shared_ptr<const Entry>& entry) {
  if (!entry) return absence();
  auto copy = std::make_shared<Entry>(*entry);
  for (auto& file : copy->files) file = std::make_shared<const File>(file->space());
  return copy;
}

std::shared_ptr<const Entry> woken(const std::shared_ptr<const Entry>& entry) {
  if (entry == absence()) return nullptr;
  auto copy = std::make_shared<Entry>(*entry);
  for (auto& file : copy->files) file = file->space()->folder->file(file->number(), file->size());
  return copy;
}

}  // namespace

std::vector<Kept::Mark> Kept::all() const {
  std::vector<Mark> marks;
  for (const Version& undo : undos_) marks.push_back({undo.number, undo.committed_at});
  marks.push_back({current_->number, current_->committed_at});
  return marks;
}

std::shared_ptr<const Version> Kept::open(std::uint64_t number) const {
  if (number == current_->number) return current_;
  const auto wanted = std::ranges::find(undos_, number, &Version::number);
  if (wanted == undos_.end()) return nullptr;
  Entries changes;
  for (auto undo = wanted; undo != undos_.end(); ++undo) changes.merge(undo->entries());
  for (auto& [name, entry] : changes) {
    entry = woken(entry);
    if (const auto now = current_->find(name); now && entry && *now == *entry) entry = now;
  }
  auto version = std::make_shared<Version>(*current_);
  version->apply(changes);
  version->number = number;
  version->committed_at = wanted->committed_at;
  return version;
}

std::vector<std::shared_ptr<const Entry>> Kept::note(Version& undo, const Version& version, const Entries& changes) {
  Entries listed;
  std::vector<std::shared_ptr<const Entry>> unlisted;
  for (const auto& [name, entry] : changes) {
    if (undo.find(name)) {
      unlisted.push_back(version.find(name));
    } else {
      listed.emplace_hint(listed.end(), name, dormant(version.find(name)));
    }
  }
  undo.apply(listed);
  return unlisted;
}

}  // namespace ck::store
