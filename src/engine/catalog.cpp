#include "engine/catalog.h"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/data_folder.h"
#include "engine/stored_definition.h"
#include "model/cube/lower.h"
#include "model/cube/path.h"

namespace ck::engine {
namespace {

constexpr std::size_t kReadableLength = 40;
constexpr std::size_t kHashBytes = 8;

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

Catalog::Catalog(const Options& options)
    : options_(options), query_logs_(*options.file_system, options.folder + kQueryLogsFolder) {
  for (const std::string& name : options_.file_system->list(options_.folder + kDatabasesFolder)) {
    if (is_folder_name(name)) open(name, slots_[name]);
  }
  make_listing();
}

void Catalog::open(const std::string& name, Slot& slot) {
  slot.path = format("{}{}/{}", options_.folder, kDatabasesFolder, name);
  DamagedDatabase damage{.id = name, .name = name, .folder = name};
  try {
    slot.store = std::make_unique<store::Store>(*options_.file_system, slot.path);
    const auto version = slot.store->current();
    // A crash while a database was being created or deleted leaves an empty store.
    if (version->size() == 0) return remove(slot);
    auto definition = std::make_shared<Definition>(load_definition(*version));
    if (folder_name(assl::id_of(definition->assl)) != name) {
      fail(ErrorKind::Storage, "The folder must be named '{}'.", folder_name(assl::id_of(definition->assl)));
    }
    damage.id = assl::id_of(definition->assl);
    damage.name = assl::name_of(definition->assl);
    definition->model = std::make_shared<const model::Database>(assl::lower(definition->assl));
    publish(slot, definition, nullptr);
  } catch (const std::exception&) {
    damage.error = format(
        "{} The database in '{}' cannot be opened. Put back a copy of that folder, or delete the "
        "database and deploy it again.",
        current_error().what(), slot.path);
    slot.store.reset();
    slot.damage = std::move(damage);
  }
}

std::shared_ptr<const Catalog::Listing> Catalog::listing() const {
  const std::lock_guard lock(mutex_);
  return listing_;
}

void Catalog::publish(Slot& slot, const std::shared_ptr<const Definition>& definition, const data::Snapshot* previous) {
  auto snapshot = std::make_shared<const data::Snapshot>(definition->model, slot.store->current(), previous);
  set_state(slot, std::make_shared<const DatabaseState>(definition, std::move(snapshot), options_.settings,
                                                        query_logs_.of(folder_name(definition->model->id))));
}

void Catalog::remove(Slot& slot) {
  if (slot.store) {
    slot.store->destroy();
  } else {
    options_.file_system->remove(slot.path);
    options_.file_system->sync(options_.folder + kDatabasesFolder);
  }
  query_logs_.forget(slot.path.substr(slot.path.rfind('/') + 1));
  set_state(slot, nullptr);
  slot.store.reset();
}

void Catalog::set_state(Slot& slot, std::shared_ptr<const DatabaseState> state) {
  // Letting go of the old state may remove files, so it must outlast the lock.
  const auto retired = slot.state;
  const std::lock_guard lock(mutex_);
  slot.state = std::move(state);
  slot.damage.reset();
  make_listing();
}

void Catalog::make_listing() {
  auto listing = std::make_shared<Listing>();
  for (const auto& [name, slot] : slots_) {
    if (slot.state) listing->databases.push_back(slot.state);
    if (slot.damage) listing->damaged.push_back(*slot.damage);
  }
  std::ranges::sort(listing->databases, {}, [](const auto& state) { return ascii_lower(state->model().label.name); });
  listing_ = std::move(listing);
}

Catalog::Claim::Claim(Catalog& catalog, const std::set<std::string>& folder_names, const Job& job) : catalog_(catalog) {
  const auto is_taken = [&](const std::string& name) {
    const auto found = catalog_.slots_.find(name);
    return found != catalog_.slots_.end() && found->second.claimed;
  };
  std::unique_lock lock(catalog_.mutex_);
  while (std::ranges::any_of(folder_names, is_taken)) {
    job.cancellation.poll();
    catalog_.released_.wait_for(lock, std::chrono::milliseconds(50));
  }
  for (const std::string& name : folder_names) {
    Slot& slot = catalog_.slots_[name];
    slot.path = format("{}{}/{}", catalog_.options_.folder, kDatabasesFolder, name);
    slots_[name] = &slot;
  }
  for (const auto& [name, slot] : slots_) slot->claimed = true;
}

Catalog::Claim::~Claim() {
  const std::lock_guard lock(catalog_.mutex_);
  for (const auto& [name, slot] : slots_) {
    slot->claimed = false;
    if (!slot->store && !slot->damage) catalog_.slots_.erase(name);
  }
  catalog_.released_.notify_all();
}

}  // namespace ck::engine
