#include "engine/backup/run.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "engine/transaction.h"

namespace ck::engine::backup {

std::shared_ptr<const Listing> Work::listing() const {
  transaction.settle(job());
  return context.catalog.listing()->with(transaction.own_databases());
}

std::shared_ptr<const DatabaseState> Work::database() const {
  const auto all = listing();
  if (command.database_id.empty()) {
    return ServerView{{}, {}, job(), options().settings, all->databases, all->damaged}.named(command.database_name);
  }
  Published found = all->find(folder_name(command.database_id));
  if (found.damage) throw Error(ErrorKind::Storage, found.damage->error);
  if (!found.state) fail(ErrorKind::NotFound, "There is no database with the ID '{:.200}'.", command.database_id);
  return std::move(found.state);
}

void run(const Work& work) {
  constexpr std::array kCases = {back_up, restore, detach, attach, synchronize};
  kCases.at(std::to_underlying(work.command.kind))(work);
}

std::string name_in(const std::string& folder, std::string_view path, store::FileSystem& files) {
  constexpr std::size_t kLongest = 240;
  std::string_view name = path.substr(0, path.find_last_not_of("/\\") + 1);
  if (name.contains('\\') || name.find(':') == 1) {
    name = name.substr(name.find_last_of("/\\:") + 1);
  } else if (name.starts_with(folder + '/')) {
    name.remove_prefix(folder.size() + 1);
  }
  if (name.contains('/')) {
    fail(ErrorKind::Denied,
         "'{:.300}' is not directly in '{}', the only folder that this command uses. Give a name alone.", path, folder);
  }
  if (name.empty() || name.starts_with('.') || name.size() > kLongest ||
      std::ranges::any_of(name, [](unsigned char c) { return c < ' '; })) {
    fail(ErrorKind::Invalid, "'{:.300}' needs a name of 1 to {} bytes, with no leading dot and no control character.",
         path, kLongest);
  }
  const std::vector<std::string> present = files.list(folder);
  const auto alike = std::ranges::find_if(present, std::bind_front(equals_ignoring_case, name));
  return alike == present.end() || std::ranges::contains(present, name) ? std::string(name) : *alike;
}

}  // namespace ck::engine::backup
