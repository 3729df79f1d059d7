#include "source/m/connections.h"

#include <filesystem>
#include <mutex>

#include "base/text.h"
#include "source/connectors.h"
#include "source/folder.h"

namespace ck::m {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxSideConnections = 64;

std::vector<std::string> parts_of(std::string_view path) {
  std::vector<std::string> parts;
  for (std::size_t start = 0; start < path.size();) {
    const std::size_t end = std::min(path.find_first_of("/\\", start), path.size());
    if (end > start) parts.emplace_back(path.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

/// Follows the names down from a folder, in any case as Windows does. Empty if one is missing.
fs::path descend(fs::path folder, std::span<const std::string> names) {
  for (const std::string& name : names) {
    std::error_code error;
    fs::path found = folder / name;
    if (name == "..") return {};
    if (!fs::exists(found, error)) {
      found.clear();
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (source::name_key(entry.path().filename().string()) == source::name_key(name)) found = entry.path();
      }
    }
    if (found.empty()) return {};
    folder = std::move(found);
  }
  return folder;
}

}  // namespace

std::string Connections::redirection(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    for (const auto& [key, url] : redirections_) {
      if (equals_ignoring_case(key, name)) return url;
    }
  }
  return "";
}

std::string Connections::locate(const std::string& path, bool is_folder, const std::string& owner) const {
  const std::string_view noun = is_folder ? "folder" : "file";
  if (path.empty() || path.contains('\0'))
    fail(ErrorKind::Invalid, "The path of the {} is empty, or holds a NUL character.", noun);
  const auto existing = [&](const fs::path& candidate) {
    std::string real = source::allowed_path(candidate.string(), access);
    std::error_code error;
    if (is_folder ? fs::is_directory(real, error) : fs::is_regular_file(real, error)) return real;
    fail(ErrorKind::Source, "The {} '{}' does not exist.", noun, candidate.string());
  };
  const std::string own = redirection({owner.empty() ? path : owner, path});
  if (own.empty() && path.starts_with('/')) return existing(path);

  const std::string target = source::local_path(own.empty() ? redirection({""}) : own);
  if (target.empty()) {
    fail(ErrorKind::Connection,
         "The {} '{}' is no path of this machine. `cubekiln deploy MODEL --source FOLDER` says where it is now.", noun,
         path);
  }
  const fs::path root = source::allowed_path(target, access);
  std::error_code error;
  if (!own.empty() && (is_folder || !fs::is_directory(root, error))) return existing(root);
  const std::vector<std::string> parts = parts_of(path);
  for (std::size_t first = 0; first < parts.size(); ++first) {
    if (const fs::path found = descend(root, std::span(parts).subspan(first)); !found.empty()) return existing(found);
  }
  if (is_folder && !parts.empty() && equals_ignoring_case(root.filename().string(), parts.back()))
    return existing(root);
  fail(ErrorKind::Source, "The {} '{}' does not exist: '{}' has nothing of that name.", noun, path, target);
}

source::Source& Connections::source(const Database& database, bool side_read) {
  source::Location location = database.location;
  side_read = side_read && database.is_server() && !connect;
  if (side_read) {
    location.properties.max_connections = kMaxSideConnections;
    location.properties.snapshot_isolation = false;
  }
  return *sources_.get({location.id, location.url, location.properties.query_seconds, side_read},
                       [&]() -> std::shared_ptr<source::Source> {
                         if (connect) return connect(location);
                         return location.url.empty() ? source::connect_parquet_files(access)
                                                     : source::connect(location, access);
                       });
}

std::vector<source::Heading> Connections::headings(const Database& database, const source::Query& query) {
  std::shared_lock lock(mutex_);
  const bool side_read = code_runs_;
  if (side_read) lock.unlock();
  return source(database, side_read).headings(query, job_);
}

void Connections::expect_side_reads() {
  if (code_runs_) return;
  const std::unique_lock lock(mutex_);
  code_runs_ = true;
}

}  // namespace ck::m
