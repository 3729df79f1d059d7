#include "engine/versions/kept.h"

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/stored_definition.h"

namespace ck::engine {

KeptVersions::KeptVersions(const Catalog& catalog, const std::string& database_id)
    : settings_(catalog.options().settings) {
  Published published = catalog.listing()->find(folder_name(database_id));
  if (!published.state) fail(ErrorKind::NotFound, "There is no committed database with the ID '{}'.", database_id);
  current_ = std::move(published.state);
  kept_ = std::move(published.kept);
}

std::uint64_t KeptVersions::current_number() const { return kept_->current()->number; }

std::vector<store::Kept::Mark> KeptVersions::all() const { return kept_->all(); }

std::uint64_t KeptVersions::before(std::uint64_t number) const {
  std::uint64_t found = 0;
  for (const store::Kept::Mark& mark : all()) {
    if (mark.number < number) found = mark.number;
  }
  if (found == 0) refuse(format("before {}", number));
  return found;
}

std::shared_ptr<const store::Version> KeptVersions::stored(std::uint64_t number) const {
  auto version = kept_->open(number);
  if (!version) refuse(std::to_string(number));
  return version;
}

std::shared_ptr<const DatabaseState> KeptVersions::open(std::uint64_t number) const {
  if (number == current_number()) return current_;
  auto version = stored(number);
  auto definition =
      same_definition(*version, *kept_->current()) ? current_->definition() : lowered(load_definition(*version));
  // It descends from no other snapshot, so loads never draw their codes from its dictionaries.
  auto snapshot = std::make_shared<const data::Snapshot>(definition->model, std::move(version));
  return std::make_shared<const DatabaseState>(std::move(definition), std::move(snapshot), settings_);
}

void KeptVersions::refuse(std::string_view wanted) const {
  std::vector<std::string> numbers;
  for (const store::Kept::Mark& mark : all()) numbers.push_back(std::to_string(mark.number));
  fail(ErrorKind::NotFound, "The database '{}' keeps no version {}. It keeps: {} (the current one).{}",
       current_->model().label.name, wanted, join(numbers, ", "),
       kept_->damage().empty() ? "" : " Others are lost. " + kept_->damage());
}

}  // namespace ck::engine
