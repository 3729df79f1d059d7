#include "engine/data_folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "base/descriptor.h"
#include "base/error.h"

namespace ck::engine {
namespace {

void make_private_folder(store::FileSystem& file_system, const std::string& path) {
  file_system.make_folder(path);
  // A file system that keeps its files elsewhere leaves nothing here to protect.
  if (::chmod(path.c_str(), 0700) != 0 && errno != ENOENT) fail_with_errno("restrict access to", path);
}

}  // namespace

std::unique_ptr<store::FileSystem::Lock> claim_data_folder(store::FileSystem& file_system, const std::string& folder) {
  const std::vector<std::string> names = file_system.list(folder);
  const auto holds = [&](const char* part) { return std::ranges::contains(names, std::string_view(part).substr(1)); };
  // A folder that holds somebody's other files keeps its permissions, and none of those files may be taken for ours.
  if (names.empty()) make_private_folder(file_system, folder);
  for (const char* part : {kScratchFolder, kRunFolder, kDatabasesFolder, kLogsFolder, kQueryLogsFolder, kHistoryFolder,
                           kJobsFolder, kUsersFile, kAdminPasswordFile}) {
    if (holds(part) && !holds(kLockFile)) {
      fail(ErrorKind::Storage, "'{}{}' is in the way: '{}' is not a data folder, as it has no '{}'. Choose another.",
           folder, part, folder, kLockFile + 1);
    }
  }
  auto lock = file_system.try_lock(folder + kLockFile);
  if (!lock) return nullptr;
  for (const char* part : {kScratchFolder, kRunFolder}) file_system.remove(folder + part);
  for (const char* part :
       {kScratchFolder, kRunFolder, kDatabasesFolder, kLogsFolder, kQueryLogsFolder, kHistoryFolder, kJobsFolder}) {
    make_private_folder(file_system, folder + part);
  }
  return lock;
}

std::string resolve_path(const std::string& path) {
  std::error_code error;
  auto resolved = std::filesystem::absolute(path, error);
  if (!error) resolved = std::filesystem::weakly_canonical(resolved, error);
  if (error) fail(ErrorKind::Storage, "Cannot use the path '{}': {}.", path, error.message());
  return (resolved.has_filename() ? resolved : resolved.parent_path()).string();
}

}  // namespace ck::engine
