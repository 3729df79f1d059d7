#pragma once

#include <string>
#include <vector>

#include "base/events.h"
#include "model/model.h"
#include "process/command.h"

namespace ck::engine {

/// Why some of the database's mining models cannot be trained, and which of their parameters have no effect.
std::vector<std::string> mining_notices(const model::Database& database);

/// Of the structures and models that a command on the database passes over.
void warn_of_mining(const process::Command& command, const model::Database& database, const Job& job);

}  // namespace ck::engine
