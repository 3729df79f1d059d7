#pragma once

// How a database's definition lies in its store, beside the data.

#include <optional>

#include "engine/database_state.h"

namespace ck::store {
class Version;
class Transaction;
}  // namespace ck::store

namespace ck::engine {

void store_definition(const Definition& definition, store::Transaction& transaction);
/// Without its `model`.
Definition load_definition(const store::Version& version);
/// Whether two versions hold the same one, with the same times, redirections and folders.
bool same_definition(const store::Version& left, const store::Version& right);

}  // namespace ck::engine
