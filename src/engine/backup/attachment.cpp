// `Detach` and `Attach`

#include <algorithm>

#include "engine/backup/archive.h"
#include "engine/backup/image.h"
#include "engine/backup/run.h"
#include "engine/data_folder.h"
#include "engine/draft.h"
#include "engine/history/history.h"
#include "engine/lazy_builder.h"
#include "engine/read_only.h"
#include "engine/stored_definition.h"
#include "engine/transaction.h"

namespace ck::engine::backup {
namespace {

/// Moving a folder cannot be rolled back.
void require_alone(const Work& work) {
  if (work.is_alone) return;
  fail(ErrorKind::Invalid, "{} must run alone: outside BeginTransaction, and with no other command in its request.",
       work.command.name());
}

/// The detached folder that a path means: by its own name, by its database's ID, or as Analysis Services names it,
/// which is `ID.0.db`.
std::string find_folder(const Work& work, const std::string& parent) {
  store::FileSystem& files = *work.options().file_system;
  const std::string given = name_in(parent, work.command.place, files);
  const std::string bare = given.ends_with(".db") ? given.substr(0, given.size() - 3) : given;
  const std::size_t dot = bare.find_last_not_of("0123456789");
  const std::string id = dot != std::string::npos && bare[dot] == '.' ? bare.substr(0, dot) : bare;
  const std::vector<std::string> present = files.list(parent);
  for (const std::string& name : {given, folder_name(given), folder_name(bare), folder_name(id)}) {
    if (std::ranges::contains(present, name)) return ck::format("{}/{}", parent, name);
  }
  fail(ErrorKind::NotFound, "There is no detached database '{}' in '{}'.", given, parent);
}

/// Reads all that a query could, since the folder may be an unfinished copy.
void verify(const std::shared_ptr<const store::Version>& version, const Definition& definition, const Job& job) {
  const data::Snapshot snapshot(definition.model, version);
  for (Outflow blocks(data_files(*version), {}); !blocks.read(kChunkBytes).empty();) job.cancellation.poll();
}

}  // namespace

void detach(const Work& work) {
  require_alone(work);
  const assl::Path path = database_path(work.database()->model().id);
  work.transaction.take(path, work.job());
  work.transaction.reserve_commit(path, work.job());
  store::FileSystem& files = *work.options().file_system;
  const std::string parent = work.options().folder + kDetachedFolder;
  const std::string folder = folder_of(path);
  if (std::ranges::contains(files.list(parent), folder)) {
    fail(ErrorKind::Conflict, "'{}/{}' holds a database with this ID that was detached earlier. Move it away first.",
         parent, folder);
  }
  if (work.context.dry_run) return;
  files.make_folder(parent);
  work.context.catalog.move_out(*work.context.catalog.slot(folder), ck::format("{}/{}", parent, folder));
}

void attach(const Work& work) {
  require_alone(work);
  static std::mutex attaching;  // Only one `Store` may have a folder open.
  const std::scoped_lock one_at_a_time(attaching);
  Catalog& catalog = work.context.catalog;
  store::FileSystem& files = *work.options().file_system;
  const std::string folder = find_folder(work, work.options().folder + kDetachedFolder);
  if (!std::ranges::contains(files.list(folder), "CURRENT")) {
    fail(
        ErrorKind::Invalid,
        "'{}' is not the folder of a Cubekiln database. One of Analysis Services cannot be attached: pass its model to "
        "`cubekiln deploy`, and load it with `cubekiln refresh`.",
        folder);
  }
  auto store = std::make_unique<store::Store>(files, folder);
  const auto definition = lowered(load_definition(*store->current()));
  const model::Database& model = *definition->model;
  verify(store->current(), *definition, work.job());

  work.transaction.claim(database_path(model.id), work.job());
  const std::scoped_lock naming(catalog.naming_mutex());
  const auto listing = catalog.listing();
  const auto has_the_name = [&](const auto& other) {
    return Collation().equal(other->model().label.name, model.label.name);
  };
  if (listing->by_folder.contains(folder_name(model.id)) || std::ranges::any_of(listing->databases, has_the_name)) {
    fail(ErrorKind::Conflict,
         "A database with the ID '{}' or the name '{}' exists, and Attach never overwrites one. Detach or delete it "
         "first.",
         model.id, model.label.name);
  }
  if (work.context.dry_run) return;
  auto transaction = store->begin();
  set_read_only(work.command.read_only.value_or(false), *transaction);
  store->commit(*transaction, store::Commit::Amendment);
  transaction.reset();
  store.reset();

  catalog.move_in(*catalog.slot(folder_name(model.id)), folder);
  const Published attached = catalog.listing()->find(folder_name(model.id));
  if (!attached.state) throw Error(ErrorKind::Storage, attached.damage.value().error);
  catalog.history().note_change(work.job(), *attached.state);
  LazyChanges lacking;
  find_lazy_work(*attached.state, work.options().settings, lacking);
  catalog.lazy().update(lacking);
}

}  // namespace ck::engine::backup
