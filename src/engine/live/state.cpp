#include "engine/live/state.h"

#include <algorithm>

#include "engine/catalog.h"
#include "engine/live/notices.h"
#include "engine/source_environment.h"
#include "live/cube/facts.h"
#include "model/tabular/model.h"
#include "process/plan.h"
#include "scan/remote.h"
#include "scan/scanner.h"
#include "store/store.h"

namespace ck::engine {
namespace {

using View = LiveState::View;

std::shared_ptr<const View> make_view(const DatabaseState& database, std::shared_ptr<const data::Snapshot> snapshot,
                                      std::shared_ptr<live::Connections> connections, View view) {
  const Settings settings = connections->environment.settings;
  auto facts =
      std::make_shared<const live::Facts>(snapshot, std::move(connections), view.overdue.partitions, view.unread);
  view.state = std::make_shared<const DatabaseState>(database.definition(), std::move(snapshot), settings,
                                                     database.scanner()->query_log(), std::move(facts));
  return std::make_shared<const View>(std::move(view));
}

/// Updates the dimension in a transaction that is never committed. A query does not stop at key errors.
std::shared_ptr<const data::Snapshot> updated(const std::shared_ptr<const data::Snapshot>& snapshot,
                                              star::DimensionId id, const Catalog& catalog,
                                              const process::Environment& environment, const Job& job) {
  using Reaction = star::ErrorPolicy::Reaction;
  const star::ErrorPolicy lenient{Reaction::Ignore,
                                  Reaction::Ignore,
                                  Reaction::Ignore,
                                  Reaction::Ignore,
                                  snapshot->schema().dimensions[id].errors.discard_rows,
                                  -1};
  const process::Command update{.type = process::Command::Type::Update,
                                .object = process::Command::Object::Dimension,
                                .dimensions = {id},
                                .errors = lenient};
  const auto transaction = catalog.begin_rehearsal();
  data::rebase(*transaction, snapshot->version());
  const process::Plan plan = process::make_plan(*snapshot, {&update, 1}, environment.settings);
  return process::run(plan, snapshot, environment, *transaction, scan::telling_only_sql(job)).snapshot;
}

}  // namespace

bool may_be_live(const model::Database& model) {
  if (model.tabular) return std::ranges::any_of(model.tabular->tables, &tabular::Table::is_live);
  const auto may_be_read = [](const star::Dimension& dimension) { return dimension.is_live || dimension.caching; };
  return std::ranges::any_of(model.schema.dimensions, may_be_read) ||
         std::ranges::any_of(model.schema.facts, &star::Fact::may_be_live);
}

std::shared_ptr<live::Connections> LiveState::connections(const DatabaseState& database, const Catalog& catalog) {
  const Options& options = catalog.options();
  const std::scoped_lock lock(mutex_);
  if (!connections_) {
    connections_ = std::make_shared<live::Connections>(source_environment(options, *database.definition()),
                                                       options.queries.live_rows);
  }
  return connections_;
}

std::shared_ptr<const View> LiveState::view(const DatabaseState& database, const Catalog& catalog, bool needs_members) {
  const auto sources = connections(database, catalog);
  Overdue overdue = catalog.notices().overdue(database, catalog.options().clock());
  const std::scoped_lock lock(mutex_);
  if (!view_ || view_->overdue != overdue) {
    View fresh{.unread = overdue.dimensions, .overdue = std::move(overdue)};
    for (std::size_t d = 0; d < database.model().schema.dimensions.size(); ++d) {
      const star::DimensionId id(d);
      if (database.model().schema.dimensions[id].is_live && database.snapshot().dimension(id)) fresh.unread.insert(id);
    }
    view_ = make_view(database, database.shared_snapshot(), sources, std::move(fresh));
    metadata_view_.reset();
  }
  if (needs_members || view_->unread.empty()) return view_;
  if (!metadata_view_)
    metadata_view_ = make_view(database, database.shared_snapshot(), sources, {.overdue = view_->overdue});
  return metadata_view_;
}

std::shared_ptr<const View> LiveState::with_dimension(const DatabaseState& database, const Catalog& catalog,
                                                      const std::shared_ptr<const View>& earlier, star::DimensionId id,
                                                      const Job& job) {
  std::unique_lock turn(reading_, std::defer_lock);
  while (!turn.try_lock_for(std::chrono::milliseconds(20))) job.cancellation.poll();
  // Another query may have read it meanwhile.
  std::shared_ptr<const View> latest = view(database, catalog, true);
  if (!latest->unread.contains(id)) return latest;
  // If the cache is cleared again and again, a query must still get all its dimensions.
  const std::shared_ptr<const View> base = latest->unread.size() <= earlier->unread.size() ? latest : earlier;
  const auto sources = connections(database, catalog);
  View next{.unread = base->unread, .overdue = base->overdue, .has_read_dimensions = true};
  next.unread.erase(id);
  auto made = make_view(database, updated(base->state->shared_snapshot(), id, catalog, sources->environment, job),
                        sources, std::move(next));
  const std::scoped_lock lock(mutex_);
  if (view_ == base) view_ = made;
  return made;
}

void LiveState::clear() {
  std::shared_ptr<const View> retired;
  const std::scoped_lock lock(mutex_);
  if (!view_) return;
  const auto& facts = view_->state->model().schema.facts;
  // A script that has read nothing of a source need not be evaluated again.
  if (!view_->has_read_dimensions && std::ranges::none_of(facts, &star::Fact::may_be_live)) {
    view_->state->scanner()->clear_cache();
    retired = std::exchange(view_, std::make_shared<const View>(*view_));
    return;
  }
  retired = std::exchange(view_, nullptr);
  metadata_view_.reset();
}

std::size_t LiveState::cache_bytes() {
  const std::scoped_lock lock(mutex_);
  return view_ ? view_->state->scanner()->cache_bytes() : 0;
}

}  // namespace ck::engine
