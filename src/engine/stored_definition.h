#pragma once

// How a database's definition lies in its store, beside the data.

#include <optional>

#include "engine/database_state.h"

namespace ck::store {
class Version;
class Transaction;
class RecordReader;
struct RecordWriter;
}  // namespace ck::store

namespace ck::engine {

void store_definition(const Definition& definition, store::Transaction& transaction);
/// Without its `model`.
Definition load_definition(const store::Version& version);
/// Whether `store_definition` looks after the entry with this name.
bool is_definition_entry(std::string_view name);
// All that is stored of a definition but its model.
void write_deployment(const Definition& definition, store::RecordWriter& record);
void read_deployment(store::RecordReader& record, Definition& definition);
/// Whether two versions hold the same one, with the same times, redirections and folders.
bool same_definition(const store::Version& left, const store::Version& right);

}  // namespace ck::engine
