#include "process/source_check.h"

#include <algorithm>
#include <map>

#include "process/mining/case_rows.h"
#include "process/source_queries.h"
#include "process/tabular/source_queries.h"
#include "source/m/query.h"

namespace ck::process {
namespace {

using Verdict = Finding::Verdict;

struct Doubt {
  Verdict verdict;
  std::string_view consequence;
};

/// What stands against loading values of one type as another.
std::optional<Doubt> doubt_about(DataType found, DataType wanted) {
  if (found == wanted || wanted == DataType::Text || wanted == DataType::Null) return {};
  if (found == DataType::DateTime) return Doubt{Verdict::Failed, "Dates do not convert to that."};
  if (found == DataType::Text)
    return Doubt{Verdict::Warning, "Any text that does not spell such a value stops the load."};
  if (wanted == DataType::DateTime) return Doubt{Verdict::Warning, "Numbers count as days since 30 December 1899."};
  if (found == DataType::Double && wanted == DataType::Integer)
    return Doubt{Verdict::Warning, "Fractions are rounded."};
  return {};
}

class Checker {
 public:
  Checker(const star::Schema& schema, const Environment& environment, const Job& job)
      : schema_(schema), environment_(environment), job_(job) {}

  /// `source` is the one to name if the queries cannot even be made. `unsupported` says why processing refuses the
  /// object, if it does.
  void check(std::string_view kind, const std::string& object, star::SourceId source, const std::string& unsupported,
             const std::function<std::vector<SourceQuery>()>& make_queries) {
    std::vector<Finding> own;
    const auto report = [&](Verdict verdict, std::string message) {
      if (std::ranges::contains(own, message, &Finding::message)) return;
      own.push_back({schema_.sources[source].name, kind, object, verdict, std::move(message)});
    };
    std::vector<SourceQuery> queries;
    if (!unsupported.empty()) {
      report(Verdict::Warning, unsupported);
    } else if (const auto error = attempt([&] { queries = make_queries(); })) {
      report(Verdict::Failed, *error);
    }
    bool complete = true;
    for (const SourceQuery& query : queries) {
      source::Source* open = connection(source = query.source);
      complete &= open != nullptr;
      if (open == nullptr) continue;
      std::vector<DataType> types;
      if (const auto error = attempt([&] { types = open->describe(query.query, job_); }))
        report(Verdict::Failed, *error);
      for (std::size_t i = 0; i < types.size(); ++i) {
        const auto doubt = doubt_about(types[i], query.types[i]);
        if (!doubt) continue;
        const source::ColumnRef& column = query.query.select[i];
        report(doubt->verdict, format("The column '{}' of '{}' is {} in the source and {} in the model. {}",
                                      column.column, query.query.tables[column.table].name, to_string(types[i]),
                                      to_string(query.types[i]), doubt->consequence));
      }
    }
    if (own.empty() && complete) report(Verdict::Passed, "");
    objects_.append_range(own);
  }

  /// M tells what it gives only by running, so its first rows are read.
  void check_m(const std::string& object, const std::function<m::Evaluator::Rows()>& open) {
    const auto error = attempt([&] {
      const m::Evaluator::Rows rows = open();
      source::Batch batch;
      if (!rows.streams.empty()) rows.streams.front()->next(batch);
    });
    note(object, error ? Verdict::Failed : Verdict::Passed, error.value_or(""));
  }

  /// For a partition that names no data source.
  void note(const std::string& object, Verdict verdict, const std::string& message) {
    objects_.push_back({"", "Partition", object, verdict, message});
  }

  std::vector<Finding> finish() {
    logins_.append_range(objects_);
    return std::move(logins_);
  }

 private:
  /// The error's message, if there is one.
  std::optional<std::string> attempt(const std::function<void()>& action) const {
    try {
      action();
      return {};
    } catch (const Error& error) {
      job_.cancellation.poll();
      return error.what();
    }
  }

  /// Null if it has failed.
  source::Source* connection(star::SourceId id) {
    job_.cancellation.poll();
    const auto [entry, is_new] = sources_.try_emplace(id);
    if (!is_new) return entry->second.get();
    std::string identity;
    const auto error = attempt([&] {
      auto source = source::connect(environment_.locate(schema_, id, nullptr), environment_.access);
      identity = source->identify(job_);
      entry->second = std::move(source);
    });
    const std::string& name = schema_.sources[id].name;
    logins_.push_back({name, "DataSource", name, error ? Verdict::Failed : Verdict::Passed, error.value_or(identity)});
    return entry->second.get();
  }

  const star::Schema& schema_;
  const Environment& environment_;
  const Job& job_;
  std::map<star::SourceId, std::unique_ptr<source::Source>> sources_;
  std::vector<Finding> logins_;
  std::vector<Finding> objects_;
};

void check_tables(const tabular::Model& model, const Environment& environment, const Job& job, Checker& checker) {
  m::Evaluator evaluator(*model.section, environment.redirections, environment.access, job);
  for (const tabular::Table& table : model.tables) {
    if (table.formula || table.calculation_group) continue;
    std::vector<source::DeclaredColumn> columns;
    std::vector<DataType> types;
    for (const tabular::ColumnId id : table.columns) {
      const tabular::Column& column = model.columns[id];
      if (column.kind != tabular::Column::Kind::Data || column.type == DataType::Null) continue;
      if (std::ranges::contains(columns, column.source_column, &source::DeclaredColumn::name)) continue;
      columns.push_back({column.source_column, column.type});
      types.push_back(column.type);
    }
    for (const tabular::Partition& partition : table.partitions) {
      const std::string object = format("{}/{}", table.name, partition.name);
      if (!partition.unsupported.empty()) {
        checker.note(object, Verdict::Warning, partition.unsupported);
      } else if (partition.kind == tabular::Partition::Kind::M) {
        checker.check_m(object,
                        [&] { return evaluator.read(partition.text, columns, format("partition '{}'", object)); });
      } else if (origin_of(model, partition).empty()) {
        checker.note(object, Verdict::Failed, "It has no query.");
      } else {
        checker.check("Partition", object, partition.source, "", [&] {
          return std::vector{SourceQuery{partition.source, source_query(model, partition, columns), types}};
        });
      }
    }
  }
}

}  // namespace

std::vector<Finding> check_sources(const model::Database& model, const Environment& environment, const Job& job) {
  const star::Schema& schema = model.schema;
  Checker checker(schema, environment, job);
  if (model.tabular) check_tables(*model.tabular, environment, job, checker);
  for (std::size_t d = 0; d < schema.dimensions.size(); ++d) {
    const star::Dimension& dimension = schema.dimensions[d];
    if (dimension.mined) continue;
    const star::TableId table = dimension.attributes[dimension.key].keys.front().table;
    checker.check("Dimension", dimension.name, schema.tables[table].source, dimension.unsupported,
                  [&] { return source_queries(schema, star::DimensionId(d)); });
  }
  for (const model::Cube& cube : model.cubes) {
    for (const model::MeasureGroup& group : cube.measure_groups) {
      const star::Fact& fact = schema.facts[group.fact];
      for (const star::Partition& partition : fact.partitions) {
        checker.check("Partition", format("{}/{}/{}", cube.label.name, fact.name, partition.name), partition.source,
                      fact.unsupported.empty() ? partition.unsupported : fact.unsupported,
                      [&] { return std::vector{source_query(schema, group.fact, partition)}; });
      }
    }
  }
  for (const mining::Structure& structure : mining::structures_of(model)) {
    if (structure.origin != mining::Structure::Origin::View) continue;
    checker.check("MiningStructure", structure.name, star::SourceId(0), structure.unsupported, [&] {
      std::vector<SourceQuery> queries;
      for (CaseQuery& query : case_queries(schema, structure, nullptr, {}, job))
        queries.push_back(std::move(query.asked));
      return queries;
    });
  }
  return checker.finish();
}

}  // namespace ck::process
