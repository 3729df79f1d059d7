#include "source/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <functional>

#include "base/text.h"

namespace ck::source {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 32;
constexpr std::int64_t kNanosecondsPerSecond = 1'000'000'000;

std::string_view stem_of(std::string_view name) { return name.substr(0, name.rfind('.')); }
std::string_view extension_of(std::string_view name) { return name.substr(stem_of(name).size()); }

std::optional<TableFiles::Format> format_of(std::string_view name) {
  const std::string_view extension = extension_of(name);
  if (equals_ignoring_case(extension, ".parquet")) return TableFiles::Format::Parquet;
  if (equals_ignoring_case(extension, ".csv") || equals_ignoring_case(extension, ".tsv"))
    return TableFiles::Format::Csv;
  return std::nullopt;
}

FileStamp stamp_from(const struct stat& status) {
  const auto nanoseconds = [](const timespec& time) {
    return static_cast<std::int64_t>(Int128{time.tv_sec} * kNanosecondsPerSecond + time.tv_nsec);
  };
  return {status.st_ino, status.st_size, nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

struct Entry {
  const std::string& folder;
  int descriptor = -1;  ///< Of the folder.
  const char* name = nullptr;
  bool is_link = false;
  bool is_folder = false;  ///< Or a link to one.

  std::string path() const { return (folder + '/').append(name); }

  /// Empty if it is gone, which whoever opens it will report.
  FileStamp stamp() const {
    struct stat status{};
    return ::fstatat(descriptor, name, &status, 0) == 0 ? stamp_from(status) : FileStamp{};
  }
};

/// Visits what a folder holds, but for hidden entries. The visitor says whether to enter a sub-folder.
/// Every load lists its table's files, and `std::filesystem` would take several times as long over it.
void walk(const std::string& folder, const std::function<bool(const Entry&)>& visit, int depth = 0) {
  if (depth > kMaxDepth) fail(ErrorKind::Limit, "The folder '{}' lies more than {} levels deep.", folder, kMaxDepth);
  const std::unique_ptr<DIR, decltype([](DIR* open) { ::closedir(open); })> listing(::opendir(folder.c_str()));
  while (listing) {
    errno = 0;
    const dirent* found = ::readdir(listing.get());  // NOLINT(concurrency-mt-unsafe): the listing is not shared.
    if (found == nullptr) break;
    Entry entry{folder, ::dirfd(listing.get()), found->d_name};
    if (entry.name[0] == '.') continue;
    const bool unknown = found->d_type == DT_UNKNOWN;
    std::error_code ignored;
    entry.is_link = unknown ? fs::is_symlink(entry.path(), ignored) : found->d_type == DT_LNK;
    entry.is_folder = unknown || entry.is_link ? fs::is_directory(entry.path(), ignored) : found->d_type == DT_DIR;
    if (visit(entry) && entry.is_folder) walk(entry.path(), visit, depth + 1);
  }
  if (errno != 0)
    fail(ErrorKind::Source, "Cannot list the folder '{}': {}.", folder, std::generic_category().message(errno));
}

void add(const Entry& entry, std::unordered_map<std::string, std::vector<std::string>>& listing) {
  if (entry.is_folder || format_of(entry.name))
    listing[name_key(entry.is_folder ? entry.name : stem_of(entry.name))].push_back(entry.path());
}

bool is_default_schema(const std::string& schema) {
  return schema.empty() || equals_ignoring_case(schema, "dbo") || equals_ignoring_case(schema, "main");
}

}  // namespace

bool FileStamp::settled_by(DateTime moment) const {
  // Linux stamps files with a clock that ticks at least every 10 ms, and some file systems count in steps of 2 s.
  const std::int64_t tick = changed % kNanosecondsPerSecond == 0 ? 3 * kNanosecondsPerSecond : 20'000'000;
  return moment.microseconds * 1000 - tick > changed;
}

FileStamp stamp_of(int descriptor, const char* name) {
  struct stat status{};
  if (::fstatat(descriptor, name, &status, AT_EMPTY_PATH) != 0)
    fail(ErrorKind::Source, "Cannot read the file '{}': {}.", name, std::generic_category().message(errno));
  return stamp_from(status);
}

File file_at(std::string path) {
  struct stat status{};
  const FileStamp stamp = ::stat(path.c_str(), &status) == 0 ? stamp_from(status) : FileStamp{};
  return {std::move(path), stamp};
}

std::string name_key(std::string_view name) { return Collation().fold(trim(name)); }

std::string allowed_path(const std::string& path, const Access& access) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(path, error);
  for (const std::string& folder : access.allowed_folders) {
    std::error_code unreadable;
    const fs::path inside = real.lexically_relative(fs::canonical(folder, unreadable));
    if (!error && !unreadable && !inside.empty() && *inside.begin() != "..") return real.string();
  }
  fail(ErrorKind::Denied,
       "The source '{}' is outside the folders that the server may read. Allow it with --allow-files.", path);
}

std::string Folder::only(const Listing& listing, const std::string& name) const {
  const auto found = listing.find(name_key(name));
  if (found == listing.end()) return "";
  std::vector<std::string> paths = found->second;
  if (paths.size() == 1) return paths.front();
  std::ranges::sort(paths);
  fail(ErrorKind::Source, "The table '{}' could be '{}' or '{}'. Remove or rename one of them.", name, paths[0],
       paths[1]);
}

const Folder::Listing& Folder::entries(const std::string& folder) {
  if (const auto known = listings_.find(folder); known != listings_.end()) return known->second;
  Listing listing;
  walk(allowed_path(folder, access_), [&](const Entry& entry) {
    add(entry, listing);
    return false;
  });
  return listings_[folder] = std::move(listing);
}

std::string Folder::locate(const std::string& schema, const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const Listing& top = entries(root_);
  const bool is_default = is_default_schema(schema);
  const std::string schema_name = is_default ? "dbo" : schema;
  std::string path = is_default ? only(top, name) : "";
  if (path.empty()) path = only(top, schema_name + "." + name);
  if (path.empty()) {
    const std::string folder = only(top, schema_name);
    if (std::error_code ignored; fs::is_directory(folder, ignored)) path = only(entries(folder), name);
  }
  if (!path.empty() || !is_default) return path;
  if (!nested_) {
    Listing listing;
    walk(root_, [&](const Entry& entry) {
      add(entry, listing);
      return !entry.is_link;
    });
    nested_ = std::move(listing);
  }
  return only(*nested_, name);
}

TableFiles Folder::files(const std::string& path) const {
  TableFiles table{.path = path};
  const auto take = [&](TableFiles::Format format, File file) {
    if (!table.files.empty() && format != table.format) {
      fail(ErrorKind::Source, "The folder '{}' holds both Parquet and CSV files. A table needs one kind.", path);
    }
    table.format = format;
    table.files.push_back(std::move(file));
  };
  const std::string real = allowed_path(path, access_);
  if (std::error_code ignored; !fs::is_directory(real, ignored)) {
    take(format_of(path).value_or(table.format), {real, stamp_of(AT_FDCWD, real.c_str())});
    return table;
  }
  walk(real, [&](const Entry& entry) {
    const std::string_view name = entry.name;
    if (name == "_delta_log" || name.ends_with(".metadata.json")) {
      fail(ErrorKind::Unsupported,
           "The folder '{}' is a Delta or Iceberg table, whose files also hold deleted rows. Export it to plain "
           "Parquet.",
           path);
    }
    // Spark and Hive keep unfinished work under such names.
    if (name.starts_with('_')) return false;
    if (entry.is_link) allowed_path(entry.path(), access_);
    if (entry.is_folder) return true;
    if (const auto format = format_of(name)) {
      take(*format, {entry.path(), entry.stamp()});
    } else if (format_of(stem_of(name)) &&
               std::ranges::contains(std::array{".gz", ".zst", ".zip", ".bz2"}, extension_of(name))) {
      fail(ErrorKind::Unsupported, "The file '{}' is compressed. Unpack it, so that its rows are not left out.",
           entry.path());
    }
    return false;
  });
  if (table.files.empty()) fail(ErrorKind::Source, "The folder '{}' holds no Parquet or CSV files.", path);
  std::ranges::sort(table.files, {}, &File::path);
  return table;
}

void Folder::fail_missing(const std::string& schema, const std::string& name) const {
  const std::string stem = is_default_schema(schema) ? name : schema + "." + name;
  fail(ErrorKind::Source,
       "The table '{0}' does not exist: the folder '{1}' has no '{0}.parquet', '{0}.csv' or sub-folder '{0}'.", stem,
       root_);
}

}  // namespace ck::source
