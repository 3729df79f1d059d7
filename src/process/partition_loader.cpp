#include "process/partition_loader.h"

#include "base/parallel.h"
#include "model/overrides.h"
#include "process/declared_types.h"
#include "process/fact_encoder.h"

namespace ck::process {
namespace {

star::Overrides::Rows rows_of(const Step& step, const star::Schema& schema) {
  const auto [fact, index] = step.partition;
  if (step.overrides) {
    const auto given = step.overrides->partitions.find({fact, index});
    if (given != step.overrides->partitions.end()) return given->second;
  }
  const star::Partition& partition = schema.facts[fact].partitions[index];
  return {partition.source, partition.rows};
}

/// One partition's load. Each thread that reads one of its streams writes a file of its own.
class PartitionLoad {
 public:
  PartitionLoad(const Workshop& workshop, const FactEncoder& encoder, const FactColumns& columns, const Step& step)
      : workshop_(workshop),
        encoder_(encoder),
        columns_(columns),
        object_(describe_object(step, workshop.model)),
        errors_(step.errors, workshop.job, workshop.environment.log_folder, object_) {
    const auto [source_id, rows] = rows_of(step, columns.schema);
    load_.query = origin_of(rows);
    source::Source& source = workshop.source(step, source_id);
    width_ = workshop.width(source.concurrency());
    query_ = columns.query(source_id, rows);
    streams_ = source.read(query_.query, workshop.job);
    unfinished_ = task_count();
  }

  /// How many streams its source serves at once.
  std::size_t width() const { return width_; }
  void expect_workers(std::size_t count) { builders_.resize(count); }

  /// A table with no files has no streams, yet its load must begin and end.
  std::size_t task_count() const { return std::max<std::size_t>(streams_.size(), 1); }

  void run(std::size_t task, std::size_t worker) {
    if (!begun_.test_and_set()) workshop_.job.emit({Event::Kind::StepBegin, object_});
    if (task < streams_.size()) read(*streams_[task], builders_[worker]);
    if (--unfinished_ == 0) finish();
  }

  data::Load take() { return std::move(load_); }

 private:
  void read(source::Stream& stream, std::unique_ptr<SegmentBuilder>& builder) {
    if (!builder) {
      builder = std::make_unique<SegmentBuilder>(columns_.layout.keys.size(), columns_.layout.values.size(),
                                                 workshop_.environment.settings.segment_rows, workshop_.transaction);
    }
    FactEncoder::Scratch scratch;
    for (source::Batch batch; stream.next(batch);) {
      workshop_.job.cancellation.poll();
      require_declared_types(query_, batch);
      rows_ += encoder_.encode(columns_, batch, errors_, scratch, *builder);
    }
    builder->mark_gap();
  }

  void finish() {
    streams_.clear();
    for (auto& builder : builders_) {
      if (auto piece = builder ? builder->finish() : std::nullopt) load_.pieces.push_back(*std::move(piece));
      builder.reset();
    }
    load_.report = errors_.finish(rows_);
    workshop_.job.emit({Event::Kind::StepEnd, object_, "", rows_});
  }

  const Workshop& workshop_;
  const FactEncoder& encoder_;
  const FactColumns& columns_;
  std::string object_;
  KeyErrors errors_;
  SourceQuery query_;
  std::vector<std::unique_ptr<source::Stream>> streams_;
  std::vector<std::unique_ptr<SegmentBuilder>> builders_;  ///< By worker.
  std::size_t width_ = 1;
  std::atomic_flag begun_;
  std::atomic<std::size_t> unfinished_ = 0;
  std::atomic<std::uint64_t> rows_ = 0;
  data::Load load_;
};

}  // namespace

std::string origin_of(const source::Table& rows) {
  if (!rows.query.empty()) return rows.query;
  return rows.schema.empty() ? rows.name : rows.schema + "." + rows.name;
}

std::vector<data::Load> load_partitions(Workshop& workshop, std::span<const Step> steps) {
  std::map<star::FactId, FactEncoder> encoders;
  std::map<std::pair<star::FactId, const star::Schema*>, FactColumns> columns;
  const auto columns_key = [&](const Step& step) {
    return std::pair(step.partition.fact, &workshop.source_schema(step));
  };
  for (const Step& step : steps) {
    workshop.attempt(step, [&] {
      const star::FactId fact = step.partition.fact;
      const auto own = columns.try_emplace(columns_key(step), workshop.source_schema(step), fact).first;
      encoders.try_emplace(fact, *workshop.snapshot(), fact).first->second.require_fit(own->second);
    });
  }
  std::vector<std::unique_ptr<PartitionLoad>> loads(steps.size());
  workshop.for_each(steps, [&](std::size_t s) {
    loads[s] = std::make_unique<PartitionLoad>(workshop, encoders.at(steps[s].partition.fact),
                                               columns.at(columns_key(steps[s])), steps[s]);
  });

  // One list of all streams keeps every core busy, whether there is one partition of many files or the reverse.
  std::vector<std::pair<std::size_t, std::size_t>> tasks;
  std::size_t width = 1;
  for (std::size_t s = 0; s < steps.size(); ++s) {
    width = std::max(width, loads[s]->width());
    for (std::size_t task = 0; task < loads[s]->task_count(); ++task) tasks.emplace_back(s, task);
  }
  for (const auto& load : loads) load->expect_workers(std::min(width, tasks.size()));
  parallel_for(tasks.size(), width, [&](std::size_t worker, std::size_t t) {
    const auto [s, task] = tasks[t];
    workshop.attempt(steps[s], [&] { loads[s]->run(task, worker); });
  });
  workshop.rethrow_first_error();

  for (const auto& [fact, encoder] : encoders) encoder.put_keys(workshop.transaction);
  std::vector<data::Load> loaded;
  loaded.reserve(loads.size());
  for (const auto& load : loads) loaded.push_back(load->take());
  return loaded;
}

}  // namespace ck::process
