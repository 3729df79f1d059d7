#include "engine/tabular/affected.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "engine/rowsets/discover.h"
#include "model/tabular/properties.h"
#include "store/version.h"

namespace ck::engine {
namespace {

const DatabaseState* administered(std::string_view id, const ServerView& server) {
  for (const auto& database : server.databases) {
    if (!equals_ignoring_case(database->model().id, id) || !database->definition()->tree) continue;
    return server.rights.has(access::Need::Administer, *database) ? database.get() : nullptr;
  }
  return nullptr;
}

Rowset rows_of(const tmsl::TypeInfo& type, const DatabaseState& database, const ServerView& server) {
  return rowsets::discover({std::string(type.rowset), {{"DatabaseName", {database.model().label.name}}}}, server);
}

/// Rows begin with their ID.
Rowset difference(Rowset before, Rowset after) {
  constexpr int kChanged = 0;
  constexpr int kDeleted = 1;
  std::map<std::int64_t, Rowset::Row> old;
  for (Rowset::Row& row : before.rows) old[row.front().integer()].swap(row);

  Rowset changes{.columns = std::move(after.columns)};
  changes.columns.push_back({"ImpactType", Rowset::Type::Int});
  for (Rowset::Row& row : after.rows) {
    const auto twin = old.extract(row.front().integer());
    if (!twin || twin.mapped() != row) changes.rows.emplace_back(std::move(row)).emplace_back(kChanged);
  }
  for (auto& [id, row] : old) changes.rows.emplace_back(std::move(row)).emplace_back(kDeleted);
  return changes;
}

}  // namespace

Response with_affected_objects(Response response, std::string_view database_id, std::int64_t since,
                               const ServerView& before, const ServerView& after) {
  const DatabaseState* old = administered(database_id, before);
  const DatabaseState* now = administered(database_id, after);
  if (old == nullptr || now == nullptr || response.error() != nullptr ||
      (since > 0 && std::cmp_not_equal(since, old->snapshot().version()->number))) {
    response.shape = Response::Shape::Batch;
    return response;
  }

  Response affected{
      .shape = Response::Shape::Affected,
      .affected = {now->model().label.name, old->snapshot().version()->number, now->snapshot().version()->number}};
  for (const tmsl::TypeInfo& type : tmsl::types()) {
    if (type.rowset.empty()) continue;
    Rowset changes = difference(rows_of(type, *old, before), rows_of(type, *now, after));
    if (changes.rows.empty() && type.type != tmsl::Type::Model) continue;
    affected.results.push_back({.rowset = std::move(changes), .name = type.name});
  }
  for (const Result& result : response.results) affected.results.front().warnings.append_range(result.warnings);
  return affected;
}

}  // namespace ck::engine
