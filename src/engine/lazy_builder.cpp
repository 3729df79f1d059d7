#include "engine/lazy_builder.h"

#include "base/memory.h"
#include "engine/objects.h"
#include "engine/read_only.h"
#include "engine/transaction.h"
#include "process/indexes.h"

namespace ck::engine {

void find_lazy_work(const DatabaseState& database, const Settings& settings, LazyChanges& changes) {
  if (is_read_only(*database.snapshot().version())) return;
  const star::Schema& schema = database.model().schema;
  for (std::size_t fact = 0; fact < schema.facts.size(); ++fact) {
    const auto& stored = database.snapshot().partitions(star::FactId(fact));
    for (std::size_t i = 0; i < stored.size(); ++i) {
      const process::PartitionRef id{star::FactId(fact), i};
      if (!schema.facts[fact].partitions[i].lazy || !stored[i]) continue;
      if (process::missing_indexes(schema, id, *stored[i], settings).empty()) continue;
      const assl::Path path = database.definition()->objects->path(id);
      changes.try_emplace(key_of(path), path);
    }
  }
}

LazyBuilder::LazyBuilder(Catalog& catalog) : catalog_(catalog) {
  LazyChanges lacking;
  for (const auto listing = catalog_.listing(); const auto& database : listing->databases) {
    find_lazy_work(*database, catalog_.options().settings, lacking);
  }
  catalog_.lazy().update(lacking);
  catalog_.lazy().wake();
  thread_ = std::jthread([this] {
    while (const auto round = catalog_.lazy().next_round()) {
      for (const assl::Path& partition : *round) {
        if (!stopping_.cancelled()) build(partition);
      }
    }
  });
}

LazyBuilder::~LazyBuilder() {
  stopping_.cancel();
  catalog_.lazy().close();
}

void LazyBuilder::build(const assl::Path& partition) {
  Job job{Cancellation(&stopping_), catalog_.options().background_listener};
  const memory::Claim claim(job.cancellation);
  // The queue is changed only under the partition's lock, so that a later writer's word stands.
  Transaction transaction(catalog_, 0, &job.cancellation);
  try {
    const Task task{.action = Parallel{{{.object = partition, .type = process::Command::Type::Indexes}}}};
    transaction.lock_for({&task, 1}, job);
    transaction.reserve_commit(partition, job);
    const auto database = catalog_.listing()->find(folder_of(partition)).state;
    const auto id = database ? database->definition()->objects->partition(partition) : std::nullopt;
    if (id && database->model().schema.facts[id->fact].partitions[id->index].lazy &&
        !is_read_only(*database->snapshot().version()) && database->snapshot().partitions(id->fact)[id->index] &&
        catalog_.lazy().contains(partition)) {
      transaction.process(std::get<Parallel>(task.action), job);
      transaction.commit(job, store::Commit::Amendment);
    }
  } catch (const std::exception&) {
    const Error error = claim.exceeded() ? Error(ErrorKind::Limit, memory::shortage_message()) : current_error();
    if (error.kind() == ErrorKind::Cancelled) return;
    job.emit({.text = format("{} The lazy aggregations of {} were not built. ProcessIndexes tries again.", error.what(),
                             assl::describe(partition))});
  }
  catalog_.lazy().remove(partition);
}

}  // namespace ck::engine
