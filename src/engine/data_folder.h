#pragma once

#include <memory>
#include <string>

#include "store/file_system.h"

namespace ck::engine {

// The parts of a data folder.
inline constexpr const char* kLockFile = "/cubekiln.lock";
inline constexpr const char* kDatabasesFolder = "/databases";  ///< A store for each database.
inline constexpr const char* kQueryLogsFolder = "/query-logs";
inline constexpr const char* kHistoryFolder = "/history";
inline constexpr const char* kJobsFolder = "/jobs";
inline constexpr const char* kBackupsFolder = "/backups";    ///< Made when it is first needed, like the next.
inline constexpr const char* kDetachedFolder = "/detached";  ///< The stores of detached databases.
inline constexpr const char* kUsersFile = "/users";
inline constexpr const char* kAdminPasswordFile = "/admin-password";
inline constexpr const char* kLogsFolder = "/logs";                ///< For key error logs.
inline constexpr const char* kScratchFolder = "/scratch";          ///< For data sources. Emptied at each opening.
inline constexpr const char* kRunFolder = "/run";                  ///< Likewise emptied.
inline constexpr const char* kRehearsalStore = "/run/rehearsals";  ///< Of dry runs. Nothing is ever committed to it.
/// Where a server takes the requests of local commands. Whoever can reach it owns the folder, so it asks for no login.
inline constexpr const char* kSocketFile = "/run/xmla.socket";

/// Locks the folder for this process and makes its parts, private to their owner. Null if somebody else has the lock.
std::unique_ptr<store::FileSystem::Lock> claim_data_folder(store::FileSystem& file_system, const std::string& folder);

/// The absolute path, with symbolic links resolved as far as it exists.
std::string resolve_path(const std::string& path);

}  // namespace ck::engine
