#include "engine/server_view.h"

#include "base/text.h"
#include "engine/catalog.h"

namespace ck::engine {

std::shared_ptr<const DatabaseState> ServerView::find(std::string_view name) const {
  const Collation collation;
  for (const auto& database : databases) {
    if (collation.equal(database->model().label.name, name)) return database;
  }
  for (const auto& database : known) {
    if (collation.equal(database->model().label.name, name)) rights.require(need, *database, "This request");
  }
  for (const DamagedDatabase& database : damaged) {
    // Where its name could not be read, the best guess is that it equals its ID.
    if (collation.equal(database.name, name) || database.folder == folder_name(name)) {
      throw Error(ErrorKind::Storage, database.error);
    }
  }
  return nullptr;
}

std::shared_ptr<const DatabaseState> ServerView::named(std::string_view name) const {
  if (auto found = find(name)) return found;
  for (const auto& database : databases) {
    if (equals_ignoring_case(database->model().id, name)) return database;
  }
  refuse_database_name(name, databases, damaged);
}

std::shared_ptr<const DatabaseState> ServerView::current() const {
  const std::string_view name = properties.get("Catalog");
  if (auto found = name.empty() ? nullptr : find(name)) return found;
  // With a damaged database about, the first one might not be the one that used to answer.
  if (name.empty() && !damaged.empty()) throw Error(ErrorKind::Storage, damaged.front().error);
  if (name.empty() && !databases.empty()) return databases.front();
  if (name.empty() && !known.empty()) rights.require(need, *known.front(), "This request");
  if (name.empty() && !rights.is_server_administrator()) {
    fail(ErrorKind::NotFound, "There is no database in which the user '{}' has a role.", rights.user());
  }
  if (name.empty()) fail(ErrorKind::NotFound, "There are no databases yet. Deploy one first.");
  refuse_database_name(name, databases, damaged);
}

void refuse_database_name(std::string_view name, std::span<const std::shared_ptr<const DatabaseState>> databases,
                          std::span<const DamagedDatabase> damaged) {
  std::vector<std::string> names;
  names.reserve(databases.size() + damaged.size());
  for (const auto& database : databases) names.push_back(quote(database->model().label.name, '\'', '\''));
  for (const DamagedDatabase& database : damaged) names.push_back(quote(database.name, '\'', '\'') + " (damaged)");
  fail(ErrorKind::NotFound, "There is no database named '{:.200}'. The databases are: {:.1000}.", name,
       names.empty() ? "none yet" : join(names, ", "));
}

}  // namespace ck::engine
