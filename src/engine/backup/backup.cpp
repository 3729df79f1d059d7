// `Backup` and `Restore`

#include <algorithm>
#include <mutex>
#include <set>
#include <utility>

#include "base/parallel.h"
#include "base/text.h"
#include "base/wording.h"
#include "engine/backup/archive.h"
#include "engine/backup/arrival.h"
#include "engine/data_folder.h"
#include "store/blocks.h"

namespace ck::engine::backup {
namespace {

/// Three rounds are in memory at once, which must fit the least memory limit.
constexpr std::size_t kRoundChunks = 4;

std::uint64_t owner_of(const DatabaseState& database) {
  return store::checksum(store::as_bytes(folder_name(database.model().id)));
}

/// The file that a command names.
class Place {
 public:
  explicit Place(const Work& work)
      : files(*work.options().file_system),
        folder(work.options().folder + kBackupsFolder),
        name(name_in(folder, work.command.place, files)),
        path(format("{}/{}", folder, name)) {}

  bool exists() const { return std::ranges::contains(files.list(folder), name); }
  ArchiveReader open() const { return {files.read(path), name}; }

  store::FileSystem& files;
  const std::string folder;
  const std::string name;
  const std::string path;
};

/// The right to write one backup, under a name of its own until it is whole.
class Partial {
 public:
  explicit Partial(const Place& place) : place_(place), path_(format("{}/.{}.partial", place.folder, place.name)) {
    const std::scoped_lock lock(mutex());
    if (!busy().insert(ascii_lower(path_)).second) {
      fail(ErrorKind::Conflict, "Another command is writing the backup '{}'.", place.name);
    }
  }
  ~Partial() {
    try {
      place_.files.remove(path_);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next backup of that name replaces it.
    }
    const std::scoped_lock lock(mutex());
    busy().erase(ascii_lower(path_));
  }
  Partial(const Partial&) = delete;
  Partial& operator=(const Partial&) = delete;

  std::unique_ptr<store::FileSystem::Output> create() const {
    place_.files.make_folder(place_.folder);
    return place_.files.create(path_);
  }

  void publish() const {
    place_.files.sync(path_);
    place_.files.rename(path_, place_.path);
    place_.files.sync(place_.folder);
  }

 private:
  static std::mutex& mutex() {
    static std::mutex instance;
    return instance;
  }
  static std::set<std::string>& busy() {
    static std::set<std::string> paths;
    return paths;
  }

  const Place& place_;
  std::string path_;
};

void require_room(const Work& work, const Place& place, const DatabaseState& database) {
  if (!place.exists()) return;
  if (!work.command.allow_overwrite) {
    fail(ErrorKind::Conflict, "The backup '{}' exists. Allow overwriting it, or give another name.", place.name);
  }
  if (work.context.is_server_administrator || place.open().owner() == owner_of(database)) return;
  fail(ErrorKind::Denied, "'{}' is a backup of another database, which only a server administrator may overwrite.",
       place.name);
}

}  // namespace

void back_up(const Work& work) {
  const Command& command = work.command;
  const Job& job = work.job();
  const auto database = work.database();
  const Place place(work);
  std::optional<Partial> partial;
  if (!work.context.dry_run) partial.emplace(place);
  require_room(work, place, *database);
  if (!partial) return;

  const std::string step = format("backup '{}'", place.name);
  job.emit({Event::Kind::StepBegin, step});
  Definition definition = *database->definition();
  apply_security(command.security, definition, nullptr);
  const store::Version& version = *database->snapshot().version();
  Manifest manifest = Manifest::of(version, std::move(definition), job);
  if (command.password.empty()) manifest.drop_secrets();

  ArchiveWriter archive(partial->create(), owner_of(*database), command.password);
  const std::string head = framed(manifest.write());
  for (std::size_t at = 0; at < head.size(); at += kChunkBytes) {
    archive.add(pack(std::string_view(head).substr(at, kChunkBytes), command.compresses));
  }
  Outflow blocks(data_files(version), {});
  // One task of each round reads the next chunks and writes the last, while the others compress.
  std::vector<std::string> read, packed;
  for (bool is_first = true; is_first || !read.empty() || !packed.empty(); is_first = false) {
    job.cancellation.poll();
    std::vector<std::string> round = std::exchange(read, {});
    parallel_for(round.size() + 1, [&](std::size_t, std::size_t task) {
      if (task > 0) {
        round[task - 1] = pack(round[task - 1], command.compresses);
        return;
      }
      for (const std::string& chunk : packed) archive.add(chunk);
      while (read.size() < kRoundChunks) {
        std::string chunk = blocks.read(kChunkBytes);
        if (chunk.empty()) break;
        read.push_back(std::move(chunk));
      }
    });
    packed = std::move(round);
  }
  archive.finish();
  partial->publish();
  job.emit({Event::Kind::StepEnd, step});
}

void restore(const Work& work) {
  const Place place(work);
  if (!place.exists()) {
    std::vector<std::string> names = place.files.list(place.folder);
    std::erase_if(names, [](const std::string& name) { return name.starts_with('.'); });
    fail(ErrorKind::NotFound, "There is no backup '{}' in '{}', which has {}.", place.name, place.folder,
         names.empty() ? "none" : some_of(names));
  }
  const std::string step = format("backup '{}'", place.name);
  ArchiveReader archive = place.open();
  archive.unlock(work.command.password);
  Inflow stream([&] { return work.job().cancellation.poll(), archive.next(); },
                [&](std::string_view how) { archive.damaged(how); });
  const auto receive = [&](const Manifest& manifest, store::Transaction& transaction) {
    work.job().emit({Event::Kind::StepBegin, step});
    Files files;
    for (const Manifest::File& file : manifest.files) files.push_back(stream.file(file, transaction));
    stream.expect_end();
    work.job().emit({Event::Kind::StepEnd, step});
    return files;
  };
  install(work, {Manifest::read(stream.part()), archive.is_encrypted(), receive});
}

}  // namespace ck::engine::backup
