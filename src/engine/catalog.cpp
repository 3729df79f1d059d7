#include "engine/catalog.h"

#include <sodium.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/memory.h"
#include "base/text.h"
#include "engine/data_folder.h"
#include "engine/history/history.h"
#include "engine/live/notices.h"
#include "engine/stored_definition.h"
#include "model/cube/path.h"

namespace ck::engine {
namespace {

constexpr std::size_t kReadableLength = 40;
constexpr std::size_t kHashBytes = 8;
constexpr std::string_view kCacheEntry = "refresh/sightings";

bool is_folder_name(std::string_view name) {
  const std::size_t dash = name.rfind('-');
  return dash != std::string_view::npos && name.size() - dash - 1 == 2 * kHashBytes &&
         name.find_first_not_of("0123456789abcdef", dash + 1) == std::string_view::npos;
}

}  // namespace

std::string folder_name(std::string_view database_id) {
  const std::string id = ascii_lower(database_id);
  std::string name = id.substr(0, kReadableLength);
  std::ranges::replace_if(name, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); }, '_');
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(id.data()), id.size());
  name += '-';
  for (std::size_t i = 0; i < kHashBytes; ++i) name += format("{:02x}", hash[i]);
  return name;
}

std::string folder_of(const assl::Path& object) { return folder_name(object.id(assl::Kind::Database)); }

Listing::Listing(ByFolder published) : by_folder(std::move(published)) {
  std::erase_if(by_folder, [](const auto& entry) { return !entry.second.state && !entry.second.damage; });
  for (const auto& [folder, database] : by_folder) {
    if (database.state) databases.push_back(database.state);
    if (database.damage) damaged.push_back(*database.damage);
  }
  std::ranges::sort(databases, {}, [](const auto& state) { return ascii_lower(state->model().label.name); });
}

Published Listing::find(const std::string& folder) const {
  const auto found = by_folder.find(folder);
  return found != by_folder.end() ? found->second : Published{};
}

std::shared_ptr<const Listing> Listing::with(ByFolder changed) const {
  changed.insert(by_folder.begin(), by_folder.end());
  return std::make_shared<const Listing>(std::move(changed));
}

Catalog::Catalog(const Options& options)
    : options_(options),
      query_logs_(*options.file_system, options.folder + kQueryLogsFolder),
      history_(std::make_unique<history::History>(options.folder + kHistoryFolder)),
      notices_(std::make_unique<Notices>()) {
  for (const std::string& name : options_.file_system->list(options_.folder + kDatabasesFolder)) {
    if (is_folder_name(name)) open(*slot(name));
  }
}

Catalog::~Catalog() = default;

std::string Catalog::path_of(const Slot& slot) const {
  return format("{}{}/{}", options_.folder, kDatabasesFolder, slot.folder);
}

void Catalog::open_store(Slot& slot) const {
  slot.store = std::make_unique<store::Store>(*options_.file_system, path_of(slot), options_.kept_versions);
}

void Catalog::open(Slot& slot) {
  DamagedDatabase damage{.id = slot.folder, .name = slot.folder, .folder = slot.folder};
  try {
    open_store(slot);
    const auto version = slot.store->current();
    // A crash while a database was being created or deleted leaves an empty store.
    if (version->size() == 0) return remove(slot);
    Definition definition = load_definition(*version);
    if (folder_name(assl::id_of(definition.assl)) != slot.folder) {
      fail(ErrorKind::Storage, "The folder must be named '{}'.", folder_name(assl::id_of(definition.assl)));
    }
    damage.id = assl::id_of(definition.assl);
    damage.name = assl::name_of(definition.assl);
    publish(slot, lowered(std::move(definition)), nullptr);
  } catch (const std::exception&) {
    damage.error = format(
        "{} The database in '{}' cannot be opened. Put back a copy of that folder, or delete the "
        "database and deploy it again.",
        current_error().what(), path_of(slot));
    slot.store.reset();
    show(slot, {.damage = std::move(damage)});
  }
}

std::shared_ptr<const Listing> Catalog::listing() const {
  const std::lock_guard lock(mutex_);
  return listing_;
}

std::shared_ptr<Catalog::Slot> Catalog::slot(const std::string& folder) {
  const std::lock_guard lock(mutex_);
  std::erase_if(slots_, [&](const auto& entry) {
    return entry.second.use_count() == 1 && !listing_->by_folder.contains(entry.first);
  });
  std::shared_ptr<Slot>& slot = slots_[folder];
  if (!slot) slot = std::make_shared<Slot>(folder);
  return slot;
}

std::shared_ptr<const DatabaseState> Catalog::commit(Slot& slot, store::Transaction& transaction,
                                                     const std::shared_ptr<const Definition>& definition,
                                                     const data::Snapshot* own, store::Commit kind, const Job& job) {
  const std::lock_guard lock(slot.committing);
  const memory::Scope whole = memory::must_finish();  // What is stored must also be published.
  const auto before = slot.store->current();
  data::rebase(transaction, before);
  auto published = listing()->find(slot.folder).state;
  const store::Entries changes = transaction.preview()->changes_since(*before);
  if (changes.size() == 1 && changes.contains(kCacheEntry)) kind = store::Commit::Amendment;
  if (slot.store->commit(transaction, kind) == before && published) return published;
  auto state = publish(slot, definition, own);
  if (kind != store::Commit::Amendment) history_->note_commit(job, *state);
  return state;
}

std::shared_ptr<const DatabaseState> Catalog::publish(Slot& slot, const std::shared_ptr<const Definition>& definition,
                                                      const data::Snapshot* previous) {
  auto snapshot = std::make_shared<const data::Snapshot>(definition->model, slot.store->current(), previous);
  auto state = std::make_shared<const DatabaseState>(definition, std::move(snapshot), options_.settings,
                                                     query_logs_.of(slot.folder));
  show(slot, {.state = state, .kept = slot.store->kept()});
  return state;
}

void Catalog::remove(Slot& slot) {
  if (slot.store) {
    slot.store->destroy();
  } else {
    options_.file_system->remove(path_of(slot));
    options_.file_system->sync(options_.folder + kDatabasesFolder);
  }
  query_logs_.forget(slot.folder);
  notices_->forget(slot.folder);
  show(slot, {});
  slot.store.reset();
}

void Catalog::move_out(Slot& slot, const std::string& path) {
  try {
    slot.store->move_to(path);
  } catch (const std::exception&) {
    open(slot);
    throw;
  }
  show(slot, {});
  slot.store.reset();
  for (const std::string& folder : {path.substr(0, path.rfind('/')), options_.folder + kDatabasesFolder}) {
    options_.file_system->sync(folder);
  }
}

void Catalog::move_in(Slot& slot, const std::string& path) {
  options_.file_system->rename(path, path_of(slot));
  open(slot);
  for (const std::string& folder : {options_.folder + kDatabasesFolder, path.substr(0, path.rfind('/'))}) {
    options_.file_system->sync(folder);
  }
}

void Catalog::show(const Slot& slot, Published published) {
  // Letting go of the old state may remove files, so it must outlast the lock.
  std::shared_ptr<const Listing> retired;
  const std::lock_guard lock(mutex_);
  retired = std::exchange(listing_, listing_->with({{slot.folder, std::move(published)}}));
}

std::unique_ptr<store::Transaction> Catalog::begin_rehearsal() const {
  const std::lock_guard lock(rehearsals_mutex_);
  if (!rehearsals_) {
    rehearsals_ = std::make_unique<store::Store>(*options_.file_system, options_.folder + kRehearsalStore);
  }
  return rehearsals_->begin();
}

}  // namespace ck::engine
