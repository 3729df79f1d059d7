#include "process/partition_loader.h"

#include "model/overrides.h"
#include "process/declared_types.h"
#include "process/fact_encoder.h"
#include "process/reading.h"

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

Reading reading_of(const Workshop& workshop, const FactEncoder& encoder, const FactColumns& columns, const Step& step) {
  const auto [source_id, rows] = rows_of(step, columns.schema);
  Reading reading{describe_object(step, workshop.model), origin_of(rows), columns.layout.keys.size(),
                  columns.layout.values.size()};
  const auto errors =
      std::make_shared<KeyErrors>(step.errors, workshop.job, workshop.environment.log_folder, reading.object);
  const auto query = std::make_shared<const SourceQuery>(columns.query(source_id, rows));
  source::Source& source = workshop.source(step, source_id);
  reading.concurrency = source.concurrency();
  reading.report = [errors](std::uint64_t kept) { return errors->finish(kept); };
  const star::Storage storage = workshop.schema.facts[step.partition.fact].partitions[step.partition.index].storage;
  if (storage == star::Storage::Rolap) {
    source.describe(query->query, workshop.job);
    return reading;
  }
  reading.streams = source.read(query->query, workshop.job);
  if (storage == star::Storage::Holap) return reading;
  reading.encode = [&encoder, &columns, errors, query, scratch = FactEncoder::Scratch()](const source::Batch& batch,
                                                                                         SegmentBuilder& out) mutable {
    require_declared_types(*query, batch);
    return encoder.encode(columns, batch, *errors, scratch, out);
  };
  return reading;
}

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
  std::vector<Reading> readings(steps.size());
  workshop.for_each(steps, [&](std::size_t s) {
    readings[s] =
        reading_of(workshop, encoders.at(steps[s].partition.fact), columns.at(columns_key(steps[s])), steps[s]);
  });
  std::vector<data::Load> loads = read_all(workshop, readings);
  for (const auto& [fact, encoder] : encoders) encoder.put_keys(workshop.transaction);
  return loads;
}

}  // namespace ck::process
