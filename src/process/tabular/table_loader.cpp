#include "process/tabular/table_loader.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/date.h"
#include "base/parallel.h"
#include "data/tabular/standing.h"
#include "model/overrides.h"
#include "process/reading.h"
#include "process/tabular/source_queries.h"
#include "process/tabular/table_encoder.h"
#include "source/m/query.h"

namespace ck::process {
namespace {

using tabular::ColumnId;
using tabular::TableId;
using Action = RefreshStep::Action;
using Steps = std::vector<const RefreshStep*>;

void limit(Reading& reading, std::size_t most) {
  reading.encode = [encode = reading.encode, most, rows = std::make_shared<std::atomic<std::size_t>>()](
                       const source::Batch& batch, SegmentBuilder& out) {
    if (rows->fetch_add(batch.rows) + batch.rows <= most) return encode(batch, out);
    fail(ErrorKind::Limit,
         "The query goes through the rows of a DirectQuery table one by one, and there are more than {}, which "
         "--max-live-rows sets. Aggregate its columns instead, or import it.",
         most);
  };
}

/// Opens the sources of one run's partitions. Safe for any number of threads.
class Sources {
 public:
  explicit Sources(const TableShop& shop) : workshop_(shop.workshop), model_(shop.model) {}

  Reading open(const RefreshStep& step, const TableEncoder& encoder) const {
    const tabular::Model& model = step.command->overrides ? *step.command->overrides : model_;
    const tabular::Partition& partition = model.tables[step.partition.table].partitions[step.partition.index];
    std::vector<source::DeclaredColumn> columns = source_columns(model, loaded_columns(model_, step.partition.table));
    std::vector<std::size_t> places;
    for (const ColumnId id : encoder.columns()) {
      require_one_source(model, id);
      const std::string& name = model.columns[id].source_column;
      places.push_back(std::ranges::find(columns, name, &source::DeclaredColumn::name) - columns.begin());
    }
    Reading reading{describe_object(step, model_), origin_of(model, partition), encoder.coded_columns(),
                    places.size() - encoder.coded_columns()};
    reading.encode = [&encoder, places, scratch = TableEncoder::Scratch()](const source::Batch& batch,
                                                                           SegmentBuilder& out) mutable {
      encoder.encode(batch, places, scratch, out);
      return batch.rows;
    };
    if (step.command->query_rows > 0) limit(reading, step.command->query_rows);
    reading.report = [](std::uint64_t rows) { return data::Report{now_utc(), rows}; };
    if (partition.kind == tabular::Partition::Kind::M) {
      open_m(model, partition, columns, reading);
    } else {
      open_query(model, *step.command, partition, std::move(columns), reading);
    }
    return reading;
  }

 private:
  void require_one_source(const tabular::Model& model, ColumnId id) const {
    for (const ColumnId other : model.table_of(id).columns) {
      if (model_.columns[other].storage != model_.columns[id].storage) continue;
      if (model.columns[other].source_column == model.columns[id].source_column) continue;
      fail(ErrorKind::Unsupported,
           "The columns {} and {} are stored once, so an override must give them the same source column.",
           model.full_name(id), model.full_name(other));
    }
  }

  void open_m(const tabular::Model& model, const tabular::Partition& partition,
              std::span<const source::DeclaredColumn> columns, Reading& reading) const {
    const Environment& environment = workshop_.environment;
    m::Evaluator& evaluator = *evaluators_.get(&model, [&] {
      return std::make_unique<m::Evaluator>(*model.section, environment.redirections, environment.access,
                                            workshop_.job);
    });
    m::Evaluator::Rows rows = evaluator.read(partition.text, columns, reading.object);
    reading.streams = std::move(rows.streams);
    reading.concurrency = rows.concurrency;
  }

  void open_query(const tabular::Model& model, const Refresh& command, const tabular::Partition& partition,
                  std::vector<source::DeclaredColumn> columns, Reading& reading) const {
    source::Source& source = *sources_.get({&model, partition.source}, [&] {
      const star::Overrides overrides{.given_sources = command.given_sources};
      const Environment& environment = workshop_.environment;
      return source::connect(environment.locate({.sources = model.sources, .tables = workshop_.schema.tables},
                                                partition.source, &overrides),
                             environment.access);
    });
    reading.concurrency = source.concurrency();
    reading.streams = source.read(source_query(model, partition, std::move(columns)), workshop_.job);
  }

  const Workshop& workshop_;
  const tabular::Model& model_;
  Memo<const tabular::Model*, std::unique_ptr<m::Evaluator>> evaluators_;
  Memo<std::pair<const tabular::Model*, star::SourceId>, std::unique_ptr<source::Source>> sources_;
};

void forget_checks(TableShop& shop, TableId id) {
  const tabular::Model& model = shop.model;
  shop.forget(data::Checked::attributes_of(model, model.tables[id]).key);
  for (const tabular::Hierarchy& hierarchy : model.tables[id].hierarchies)
    shop.forget(data::Checked::of(hierarchy).key);
  for (std::size_t r = 0; r < model.relationships.size(); ++r) {
    const data::Checked checked = data::Checked::of(model, tabular::RelationshipId(r));
    if (std::ranges::any_of(checked.columns, [&](ColumnId end) { return model.columns[end].table == id; })) {
      shop.forget(checked.key);
    }
  }
}

void erase_old_rows(TableShop& shop, const RefreshPlan& plan) {
  std::set<TableId> cleared;
  for (const RefreshStep& step : plan) {
    if (step.action != Action::Clear && step.action != Action::Load) continue;
    const tabular::Table& table = shop.model.tables[step.partition.table];
    if (data::is_calculated(table)) shop.forget(data::key_of(shop.model, table.row_number));
    if (step.action == Action::Load && data::is_calculated(table)) continue;
    if (step.action == Action::Clear) cleared.insert(step.partition.table);
    shop.replaced.insert(step.partition.table);
    shop.erase(step.partition);
  }
  for (const TableId id : cleared) forget_checks(shop, id);
  for (const TableId id : shop.replaced) {
    if (shop.table(id).rows() > 0) continue;
    data::Table::Dictionaries dictionaries = shop.table(id).dictionaries();
    for (auto& [storage, domain] : dictionaries) domain = nullptr;
    shop.put(id, dictionaries);
    for (const ColumnId column : shop.model.tables[id].columns) shop.forget(data::key_of(shop.model, column));
  }
}

/// A command's overrides may be for other partitions than this one.
bool is_overridden(const RefreshStep& step, const tabular::Model& model) {
  const Refresh& command = *step.command;
  const auto origin_in = [&](const tabular::Model& one) {
    return origin_of(one, one.tables[step.partition.table].partitions[step.partition.index]);
  };
  return command.overrides && (!command.given_sources.empty() || origin_in(*command.overrides) != origin_in(model));
}

/// `steps` are in the plan's order, and `loads` go with them.
void store_loads(TableShop& shop, const Steps& steps, std::span<data::Load> loads,
                 const std::map<TableId, data::Table::Dictionaries>& dictionaries) {
  const data::Tables& tables = shop.tables();
  std::map<Refresh::Partition, data::Partition> changed;
  for (std::size_t s = 0; s < steps.size(); ++s) {
    const RefreshStep& step = *steps[s];
    const auto [table, index] = step.partition;
    const auto& stored = tables.partitions(table)[index];
    const auto [place, is_first] = changed.try_emplace(step.partition, stored ? *stored : data::Partition());
    data::Partition& partition = place->second;
    partition.processed_at = now_utc();
    if (is_first && !stored) {
      partition.is_tabular = true;
      partition.signature = data::signature(shop.model, shop.model.tables[table].partitions[index]);
      if (step.action == Action::Append && step.command->overrides) {
        shop.warn(
            format("The {} had no data, so it now holds only the added rows.", describe_object(step, shop.model)));
      }
    } else if (loads[s].report.rows == 0) {
      continue;
    } else if (!step.command->allow_repeated_add) {
      shop.workshop.attempt([&] { return describe_object(step, shop.model); },
                            [&] { refuse_repeated_load(loads[s], partition, hashing_by(dictionaries.at(table))); });
      shop.workshop.rethrow_first_error();
    }
    if (stored) shop.appended.try_emplace(step.partition, std::exchange(partition.aggregations, {}));
    loads[s].serial = shop.next_serial();
    if (is_overridden(step, shop.model)) loads[s].origin = data::Load::Origin::Overridden;
    partition.loads.push_back(std::move(loads[s]));
    shop.loaded.insert(table);
  }
  for (const auto& [id, partition] : changed) shop.put(id, partition);
  for (const auto& [table, of_table] : dictionaries) shop.put(table, of_table);
}

void load_together(TableShop& shop, const Sources& sources, const Steps& steps) {
  if (steps.empty()) return;
  Workshop& workshop = shop.workshop;
  std::map<TableId, TableEncoder> encoders;
  for (const RefreshStep* step : steps)
    encoders.try_emplace(step->partition.table, shop.tables(), step->partition.table, true);
  std::vector<Reading> readings(steps.size());
  parallel_for(steps.size(), workshop.width(0), [&](std::size_t, std::size_t s) {
    workshop.attempt([&] { return describe_object(*steps[s], shop.model); },
                     [&] { readings[s] = sources.open(*steps[s], encoders.at(steps[s]->partition.table)); });
  });
  workshop.rethrow_first_error();
  std::vector<data::Load> loads = read_all(workshop, readings);
  for (std::size_t s = 0; s < steps.size(); ++s) {
    for (data::Piece& piece : loads[s].pieces) piece.columns = encoders.at(steps[s]->partition.table).storages();
  }
  std::map<TableId, data::Table::Dictionaries> dictionaries;
  for (auto& [table, encoder] : encoders) dictionaries[table] = encoder.finish();
  store_loads(shop, steps, loads, dictionaries);
}

}  // namespace

void load_tables(TableShop& shop, const RefreshPlan& plan, bool rehearsal) {
  erase_old_rows(shop, plan);
  Steps steps;
  for (const RefreshStep& step : plan) {
    const bool reads = step.action == Action::Load || step.action == Action::Append;
    if (reads && !data::is_calculated(shop.model.tables[step.partition.table])) steps.push_back(&step);
  }
  if (rehearsal) {
    std::vector<data::Load> loads(steps.size());
    return store_loads(shop, steps, loads, {});
  }
  // One sides go first, since foreign keys get their codes in the order of those rows.
  const auto is_one_side = [&](const RefreshStep* step) {
    return std::ranges::any_of(shop.model.relationships, [&](const tabular::Relationship& one) {
      return one.kind == tabular::Relationship::Kind::ManyToOne &&
             shop.model.columns[one.to].table == step->partition.table;
    });
  };
  const Steps later(std::from_range, std::ranges::stable_partition(steps, is_one_side));
  steps.resize(steps.size() - later.size());
  const Sources sources(shop);
  load_together(shop, sources, steps);
  load_together(shop, sources, later);
}

}  // namespace ck::process
