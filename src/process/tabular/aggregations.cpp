#include "process/tabular/aggregations.h"

#include <algorithm>

#include "base/parallel.h"
#include "data/tabular/dependencies.h"
#include "process/aggregation_builder.h"
#include "process/compaction.h"
#include "process/tabular/moves.h"
#include "process/tabular/summary.h"
#include "scan/tabular/aggregated.h"
#include "store/file.h"
#include "store/store.h"

namespace ck::process {
namespace {

using data::AggregationShape;
using Parts = std::vector<data::Table::Part>;

/// A part that an aggregation is to gain.
struct Task {
  const AggregationShape* shape;
  data::Aggregation* aggregation;
  Parts parts;
  bool reads_aggregation = false;
};

std::size_t write_part(const data::Table& table, const AggregationShape& shape, const scan::Result& result,
                       std::size_t segment_rows, store::FileWriter& file) {
  const std::vector<std::uint32_t> order = storing_order(result, segment_rows);
  store::TableWriter writer(file);
  for (std::size_t first = 0; first < order.size(); first += segment_rows) {
    const auto rows = std::span(order).subspan(first, std::min(segment_rows, order.size() - first));
    for (std::size_t g = 0; g < shape.grains.size(); ++g)
      write_members(table, shape.grains[g].column, scan::pick(result.members[g], rows), writer);
    for (const scan::Totals& totals : result.totals) {
      store::Numbers numbers = numbers_of(totals, rows);
      writer.add(numbers);
    }
  }
  return writer.finish();
}

/// The tasks are of one partition, and share a file.
void build(const Workshop& workshop, const data::Tables& tables, std::vector<Task> tasks) {
  std::erase_if(tasks, [](const Task& task) { return task.parts.empty(); });
  if (tasks.empty()) return;
  std::uint64_t rows = 0;
  for (const data::Table::Part& part : tasks.front().parts) rows += part.piece->rows;
  const Job quiet{Cancellation(&workshop.job.cancellation)};
  const auto writer = workshop.transaction.create_file();
  parallel_for(tasks.size(), rows <= kFewRows ? worker_count() : 1, [&](std::size_t, std::size_t t) {
    const auto& [shape, built, parts, reads_aggregation] = tasks[t];
    const scan::Result result = summarize(tables, *shape, parts, reads_aggregation, quiet);
    const std::size_t block =
        write_part(tables.table(shape->table), *shape, result, workshop.environment.settings.segment_rows, *writer);
    built->parts.push_back({{nullptr, block, built->key_columns.size()}, result.rows});
  });
  const auto file = writer->finish();
  for (const Task& task : tasks) task.aggregation->parts.back().table.file = file;
}

Parts parts_of(const data::Partition& partition, std::uint64_t after_serial) {
  Parts parts;
  for (const data::Load& load : partition.loads) {
    if (load.serial <= after_serial) continue;
    for (const data::Piece& piece : load.pieces) parts.push_back({&piece});
  }
  return parts;
}

/// Of what was built before the refresh.
struct Verdict {
  const AggregationShape* shape;
  bool holds = false;
  std::optional<Move> move;  ///< If that alone keeps it from holding.
};

Verdict judge(const data::Tables& before, const data::Tables& tables, const AggregationShape& shape,
              const data::Ledger::Record& now) {
  const data::Ledger::Record* known = tables.ledger().find({data::Ledger::Subject::Aggregation, shape.checksum});
  if (known == nullptr || known->stamp != now.stamp) return {&shape};
  if (known->generation == now.generation) return {&shape, true};
  if (!shape.is_current(before)) return {&shape};
  std::vector<std::size_t> regrouped;
  for (std::size_t g = 0; g < shape.grains.size(); ++g) {
    if (shape.grains[g].related.empty()) continue;
    // Only a dictionary's codes mean the same in both versions.
    const auto dictionary = tables.table(shape.table).dictionary(shape.grains[g].column);
    const auto old = data::stand_ins(before, shape, g);
    if (!dictionary || dictionary->size() < old->code_count()) return {&shape};
    if (!data::determined(*old, *data::stand_ins(tables, shape, g))) regrouped.push_back(g);
  }
  if (regrouped.empty()) return {&shape, true};
  return {&shape, false, Move(before, tables, shape, regrouped)};
}

/// Nothing if the partition needs no change.
std::optional<data::Partition> updated(const TableShop& shop, const data::Tables& tables, Refresh::Partition id,
                                       std::span<const Verdict> verdicts, const TableAmender& amender) {
  const auto& stored = tables.partitions(id.table)[id.index];
  const auto appended = shop.appended.find(id);
  const auto is_there = [&](const Verdict& one) {
    return one.holds && data::find_built(*stored, *one.shape) != nullptr;
  };
  if (!stored || std::ranges::all_of(verdicts, is_there)) return {};
  data::Partition partition = *stored;
  if (appended != shop.appended.end()) partition.aggregations = appended->second;
  // Those that are not ready are judged when they are, unless they would then lack rows.
  std::erase_if(partition.aggregations, [&](const data::Aggregation& built) {
    const auto verdict =
        std::ranges::find(verdicts, data::checksum_of(built), [](const Verdict& one) { return one.shape->checksum; });
    const bool has_new_rows = appended != shop.appended.end();
    return verdict != verdicts.end() ? !verdict->holds && (!verdict->move || has_new_rows) : has_new_rows;
  });
  if (appended == shop.appended.end()) amender.amend(partition, parts_of(*stored, 0));
  std::vector<Task> tasks;
  partition.aggregations.reserve(partition.aggregations.size() + verdicts.size());
  for (const Verdict& verdict : verdicts) {
    const auto checksum_of = [](const data::Aggregation& built) { return data::checksum_of(built); };
    const auto built = std::ranges::find(partition.aggregations, verdict.shape->checksum, checksum_of);
    if (built == partition.aggregations.end()) {
      tasks.push_back({verdict.shape, &partition.aggregations.emplace_back(verdict.shape->empty(shop.model)),
                       parts_of(*stored, 0)});
    } else if (appended != shop.appended.end()) {
      tasks.push_back({verdict.shape, &*built, parts_of(*stored, shop.before().ledger().last_serial)});
    }
  }
  build(shop.workshop, tables, std::move(tasks));
  return partition;
}

}  // namespace

void update_aggregations(TableShop& shop) {
  const auto tables = shop.shared_tables();
  for (std::size_t t = 0; t < shop.model.tables.size(); ++t) {
    const tabular::TableId table(t);
    std::vector<Verdict> verdicts;
    for (const AggregationShape& shape : tables->dependencies().aggregations(table)) {
      const auto now = shape.record(*tables);
      if (!now) continue;
      verdicts.push_back(judge(shop.before(), *tables, shape, *now));
      if (!shape.is_current(*tables)) shop.record({data::Ledger::Subject::Aggregation, shape.checksum}, *now);
    }
    if (verdicts.empty()) continue;
    std::vector<const Move*> moves;
    for (const Verdict& verdict : verdicts) {
      if (verdict.move) moves.push_back(&*verdict.move);
    }
    const TableAmender amender(shop.workshop, *tables, std::move(moves));
    std::vector<std::optional<data::Partition>> changed(tables->partitions(table).size());
    parallel_for(changed.size(), shop.workshop.width(0), [&](std::size_t, std::size_t p) {
      changed[p] = updated(shop, *tables, {table, p}, verdicts, amender);
    });
    for (std::size_t p = 0; p < changed.size(); ++p) {
      if (changed[p]) shop.put({table, p}, *changed[p]);
    }
  }
}

bool compact_aggregations(TableShop& shop, tabular::TableId table, data::Partition& partition) {
  const data::Tables& tables = shop.tables();
  const auto shapes = tables.dependencies().aggregations(table);
  std::vector<scan::Aggregated> tails;
  tails.reserve(partition.aggregations.size());
  std::vector<Task> tasks;
  for (data::Aggregation& built : partition.aggregations) {
    const auto first = static_cast<std::ptrdiff_t>(first_to_join(built.parts));
    const auto shape = std::ranges::find(shapes, data::checksum_of(built), &AggregationShape::checksum);
    if (first == std::ssize(built.parts) || !shape->is_current(tables)) continue;
    data::Aggregation tail = built;
    tail.parts.erase(tail.parts.begin(), tail.parts.begin() + first);
    built.parts.resize(first);
    tasks.push_back(
        {&*shape, &built, tails.emplace_back(*shape, std::vector<const data::Aggregation*>{&tail}).parts(), true});
  }
  build(shop.workshop, tables, std::move(tasks));
  return !tails.empty();
}

}  // namespace ck::process
