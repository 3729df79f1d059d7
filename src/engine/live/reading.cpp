#include "engine/live/reading.h"

#include <algorithm>
#include <deque>

#include "data/tabular/dependencies.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "data/unread.h"
#include "dax/query.h"
#include "engine/catalog.h"
#include "engine/live/state.h"
#include "engine/tabular/calculator.h"
#include "live/tabular/sources.h"
#include "process/tabular/refresh.h"
#include "scan/remote.h"
#include "store/store.h"

namespace ck::engine {
namespace {

using tabular::TableId;

/// The table's partitions, and those that its calculated columns need.
std::vector<process::Refresh::Partition> partitions_to_read(const data::Tables& tables, TableId first) {
  const tabular::Model& model = tables.model();
  std::vector<TableId> wanted{first};
  std::vector<process::Refresh::Partition> partitions;
  for (std::size_t next = 0; next < wanted.size(); ++next) {
    const TableId id = wanted[next];
    const tabular::Table& table = model.tables[id];
    for (std::size_t p = 0; p < table.partitions.size(); ++p) {
      if (!table.is_live || table.partitions[p].mode == tabular::Partition::Mode::DirectQuery)
        partitions.push_back({id, p});
    }
    for (const data::Needs& needs : tables.dependencies().all()) {
      if (model.columns[needs.object].table != id) continue;
      for (const auto* read : {&needs.tables, &needs.related}) {
        for (const TableId other : *read) {
          if (tables.table(other).is_remote() && !std::ranges::contains(wanted, other)) wanted.push_back(other);
        }
      }
    }
  }
  return partitions;
}

/// One request's way to one database.
class Reading {
 public:
  Reading(const DatabaseState& database, const Catalog& catalog, const Job& job, bool needs_members)
      : database_(database),
        catalog_(catalog),
        job_(job),
        connections_(database.live()->connections(database, catalog)) {
    if (!database.model().tabular) {
      view_ = database.live()->view(database, catalog, needs_members);
      state_ = view_->state;
      return;
    }
    const auto terms = [program = database.definition()->program](tabular::ColumnId id) { return program->term(id); };
    sources_ = std::make_shared<live::TableSources>(database.model(), terms, *connections_, job);
    show(database.shared_snapshot());
  }
  ~Reading() {
    if (sources_) sources_->close();
  }
  Reading(const Reading&) = delete;
  Reading& operator=(const Reading&) = delete;

  const DatabaseState& database() const { return database_; }
  const std::shared_ptr<const DatabaseState>& state() const { return state_; }
  bool owns(const data::Unread& unread) const {
    return unread.owner == &database_.model().schema || unread.owner == database_.model().tabular.get();
  }
  void forget_connections() const { connections_->forget(); }

  void read(const data::Unread& unread) {
    constexpr int kMostRepeats = 5;
    if (++reads_[{unread.kind, unread.id}] > kMostRepeats) {
      fail(ErrorKind::Conflict, "A source of the database '{}' kept changing during the query. Send it again.",
           database_.model().label.name);
    }
    if (unread.kind == data::Unread::Kind::Dimension) {
      view_ = database_.live()->with_dimension(database_, catalog_, view_, star::DimensionId(unread.id), job_);
      state_ = view_->state;
    } else {
      show(unread.kind == data::Unread::Kind::Table ? with_rows(TableId(unread.id)) : state_->shared_snapshot());
    }
  }

 private:
  void show(std::shared_ptr<const data::Snapshot> snapshot) {
    state_ = std::make_shared<const DatabaseState>(database_.definition(), std::move(snapshot),
                                                   catalog_.options().settings, nullptr, nullptr, sources_);
  }

  std::shared_ptr<const data::Snapshot> with_rows(TableId table) const {
    const std::shared_ptr<const data::Snapshot>& snapshot = state_->shared_snapshot();
    const process::Refresh refresh{.partitions = partitions_to_read(*snapshot->tables(), table),
                                   .query_rows = connections_->row_limit};
    const auto transaction = catalog_.begin_rehearsal();
    data::rebase(*transaction, snapshot->version());
    return process::run(process::make_plan(*snapshot->tables(), {&refresh, 1}), snapshot, connections_->environment,
                        calculator_for(*database_.definition()->program, catalog_.options().settings), *transaction,
                        scan::telling_only_sql(job_), false);
  }

  const DatabaseState& database_;
  const Catalog& catalog_;
  const Job& job_;
  std::shared_ptr<live::Connections> connections_;
  std::shared_ptr<const LiveState::View> view_;  ///< Of a multidimensional database.
  std::shared_ptr<live::TableSources> sources_;  ///< Of a tabular one.
  std::shared_ptr<const DatabaseState> state_;
  std::map<std::pair<data::Unread::Kind, std::size_t>, int> reads_;
};

bool is_of_source(const Error& error) {
  return error.kind() == ErrorKind::Connection || error.kind() == ErrorKind::Source;
}

void repeat(std::deque<Reading>& readings, const std::function<void()>& work) {
  try {
    while (true) {
      try {
        return work();
      } catch (const data::Unread& unread) {
        const auto owner = std::ranges::find_if(readings, [&](const Reading& one) { return one.owns(unread); });
        check(owner != readings.end(), "only a live database lacks data");
        owner->read(unread);
      }
    }
  } catch (const Error& error) {
    if (is_of_source(error)) std::ranges::for_each(readings, &Reading::forget_connections);
    throw;
  }
}

}  // namespace

void read_live(const ServerView& server, const std::function<void(const ServerView&)>& work, bool needs_members) {
  std::deque<Reading> readings;
  for (const auto& database : server.databases) {
    if (database->live() != nullptr) readings.emplace_back(*database, *server.catalog, server.job, needs_members);
  }
  if (readings.empty()) return work(server);
  try {
    repeat(readings, [&] {
      ServerView live = server;
      for (auto reading = readings.begin(); auto& database : live.databases) {
        if (database->live() != nullptr) database = reading++->state();
      }
      work(live);
    });
  } catch (const Error& error) {
    const auto is_told = [&](const Reading& one) { return server.rights.viewer(one.database()).tells_causes; };
    if ((!is_of_source(error) && error.kind() != ErrorKind::Duplicate) || std::ranges::all_of(readings, is_told)) throw;
    fail(
        error.kind(),
        "A data source that the query reads live cannot be reached, or has failed. The message may quote data, so only "
        "an administrator of the database sees it, by sending the query.");
  }
}

void read_live(const DatabaseState& database, const Catalog& catalog, const Job& job,
               const std::function<void(const DatabaseState&)>& work) {
  if (database.live() == nullptr) return work(database);
  std::deque<Reading> readings;
  const Reading& reading = readings.emplace_back(database, catalog, job, true);
  repeat(readings, [&] { work(*reading.state()); });
}

void forget_live_reads(const DatabaseState& database) {
  if (database.live() != nullptr) database.live()->clear();
}

}  // namespace ck::engine
