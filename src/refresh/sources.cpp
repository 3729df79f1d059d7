#include "refresh/sources.h"

#include <algorithm>

#include "base/text.h"
#include "process/mining/case_rows.h"
#include "process/source_queries.h"
#include "process/tabular/source_queries.h"

namespace ck::refresh {
namespace {

using Kind = Table::Kind;

std::string label_of(const Table& table, const Origin& origin) {
  return origin.rows.name.empty() ? table.describe()
                                  : format("partition '{}' of {}", origin.rows.name, table.describe());
}

process::SourceQuery fact_query(const star::Schema& schema, const Table& table, const Origin& origin) {
  return process::source_query(schema, star::FactId(table.index), {.source = origin.source, .rows = origin.rows});
}

}  // namespace

Origin origin_of(const model::Database& model, const Part& part) {
  if (part.table->kind == Kind::MeasureGroup) {
    const star::Partition& partition = model.schema.facts[part.table->index].partitions[part.index];
    return {partition.source, false, partition.rows};
  }
  const tabular::Partition& partition = model.tabular->tables[part.table->index].partitions[part.index];
  return {partition.source, partition.kind == tabular::Partition::Kind::M, process::rows_of(partition)};
}

Sources::Sources(const model::Database& database, process::Environment surroundings, const Job& caller)
    : model(database), environment(std::move(surroundings)), job(caller) {}

source::Source& Sources::source(star::SourceId id) const {
  return *sources_.get(
      id, [&] { return source::connect(environment.locate(model.schema, id, nullptr), environment.access); });
}

m::Evaluator& Sources::evaluator() const {
  return *evaluator_.get(0, [&] {
    return std::make_unique<m::Evaluator>(*model.tabular->section, environment.redirections, environment.access, job);
  });
}

star::SourceId Sources::find(std::string_view name) const { return process::source_named(model.schema, name); }

Sources::Rows Sources::read(star::SourceId id, const source::Query& query) const {
  return {source(id).read(query, job), source(id).concurrency()};
}

std::vector<Sources::Rows> Sources::open(const Part& part) const {
  std::vector<Rows> all;
  if (part.table->kind == Kind::MiningStructure) {
    const auto connect = [&](star::SourceId id) -> source::Source& { return source(id); };
    for (const auto& query :
         process::case_queries(model.schema, mining::structures_of(model)[part.table->index], nullptr, connect, job))
      all.push_back(read(query.asked.source, query.asked.query));
    return all;
  }
  if (part.table->kind != Kind::Dimension) {
    all.push_back(open(*part.table, origin_of(model, part)));
    return all;
  }
  for (const auto& asked : process::source_queries(model.schema, star::DimensionId(part.table->index)))
    all.push_back(read(asked.source, asked.query));
  return all;
}

source::Stamp Sources::stamp(const Part& part) const {
  if (part.table->kind != Kind::Tabular) return source::kNoStamp;
  const Origin origin = origin_of(model, part);
  if (!origin.is_m) return source::kNoStamp;
  const auto loaded = process::loaded_columns(*model.tabular, tabular::TableId(part.table->index));
  return evaluator().stamp(origin.rows.query, process::source_columns(*model.tabular, loaded));
}

Sources::Rows Sources::open(const Table& table, const Origin& origin) const {
  if (table.kind == Kind::MeasureGroup) return read(origin.source, fact_query(model.schema, table, origin).query);
  const auto loaded = process::loaded_columns(*model.tabular, tabular::TableId(table.index));
  return open(table, origin, process::source_columns(*model.tabular, loaded));
}

Sources::Rows Sources::open(const Table& table, const Origin& origin, std::span<const source::DeclaredColumn> columns,
                            bool distinct) const {
  if (origin.is_m) return evaluator().read(origin.rows.query, columns, label_of(table, origin));
  source::Query query;
  if (table.kind == Kind::MeasureGroup) {
    query = fact_query(model.schema, table, origin).query;
    query.tables.resize(1);
    query.joins.clear();
    query.select.clear();
    for (const source::DeclaredColumn& column : columns) query.select.push_back({0, column.name});
  } else {
    query = process::source_query(*model.tabular, {.source = origin.source, .table = origin.rows},
                                  {columns.begin(), columns.end()});
  }
  query.distinct = distinct;
  return read(origin.source, query);
}

std::vector<std::vector<Value>> Sources::fetch(star::SourceId id, const source::Table& rows,
                                               std::span<const std::string> columns) const {
  source::Query query{model.schema.sources[id].dialect, model.schema.collation, {rows}};
  for (const std::string& column : columns) query.select.push_back({0, column});
  if (columns.empty()) {
    for (const source::Heading& heading : source(id).headings(query, job))
      query.select.push_back({0, heading.field.name});
  }
  std::vector<std::vector<Value>> result;
  for (const auto& stream : source(id).read(query, job)) {
    for (source::Batch batch; stream->next(batch);) {
      if (result.size() + batch.rows > kMostFetchedRows)
        fail(ErrorKind::Limit, "'{}' gives more than the {} rows that it may.", rows.name, kMostFetchedRows);
      for (std::size_t row = 0; row < batch.rows; ++row) {
        std::vector<Value>& values = result.emplace_back();
        for (const Column& column : batch.columns) values.push_back(column.view().value(row));
      }
    }
  }
  return result;
}

}  // namespace ck::refresh
