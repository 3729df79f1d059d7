#pragma once

#include "engine/data_folder.h"
#include "engine/database_state.h"
#include "engine/engine.h"
#include "process/run.h"

namespace ck::engine {

/// Where a database's sources are, and which files they may read.
inline process::Environment source_environment(const Options& options, const Definition& definition) {
  process::Environment environment{.settings = options.settings,
                                   .access = {options.allowed_folders, options.folder + kScratchFolder,
                                              options.allowed_hosts, definition.approved_servers},
                                   .redirections = definition.redirections};
  environment.access.allowed_folders.append_range(definition.allowed_folders);
  return environment;
}

}  // namespace ck::engine
