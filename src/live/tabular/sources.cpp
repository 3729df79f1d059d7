#include "live/tabular/sources.h"

#include <algorithm>

#include "data/ordering.h"
#include "data/tabular/table.h"
#include "data/tabular/tables.h"
#include "data/unread.h"
#include "live/answer.h"
#include "live/statement.h"
#include "live/tabular/planner.h"
#include "process/cleaning.h"
#include "process/tabular/source_queries.h"
#include "source/m/query.h"

namespace ck::live {
namespace {

using tabular::ColumnId;
using tabular::TableId;
using Mode = tabular::Partition::Mode;

/// The values come in order, so that neither their members nor the spelling that stands for several vary by chance.
std::shared_ptr<const data::Domain> extended(std::shared_ptr<const data::Domain> domain, const ColumnView& values) {
  const data::Ranks ranks = data::ranks_of(values, Collation::named("Latin1_General_BIN2"));
  const Column sorted = data::gather(values, data::sorted_rows({&ranks, 1}, values.size));
  data::DomainBuilder builder(std::move(domain));
  builder.encode(sorted.view(), Codes(values.size).data());
  return builder.finish();
}

bool divides(const Number& number) {
  return number.kind == scan::Term::Kind::Divide || std::ranges::any_of(number.operands, divides);
}

}  // namespace

star::Item item_of(const tabular::Model& model, ColumnId column) {
  return {.column = model.columns[column].name,
          .type = model.columns[column].type,
          .nulls = star::NullProcessing::Preserve,
          .collation = model.collation};
}

struct TableSources::State {
  struct Known {
    std::mutex mutex;
    /// The latest last. Earlier ones stay, since other threads may still be reading them.
    std::vector<std::shared_ptr<const data::Domain>> domains;
  };

  const star::Schema& schema;
  Conversation conversation;
  Memo<int, std::unique_ptr<m::Evaluator>> evaluator;
  Memo<TableId, std::vector<source::DeclaredColumn>> columns;
  Memo<TableId, std::vector<Rows>> rows;
  Memo<ColumnId, std::unique_ptr<Known>> known;

  const std::vector<source::DeclaredColumn>& columns_of(const tabular::Model& model, TableId table) const {
    return columns.get(table, [&] { return process::source_columns(model, process::loaded_columns(model, table)); });
  }
  Known& known_of(ColumnId column) const { return *known.get(column, std::make_unique<Known>); }
};

TableSources::TableSources(const model::Database& database, Terms terms, Connections& connections, const Job& job)
    : model_(*database.tabular), terms_(std::move(terms)), state_(new State{database.schema, {connections, job}}) {}

TableSources::~TableSources() = default;

void TableSources::close() { state_.reset(); }

const TableSources::State& TableSources::state() const {
  check(state_ != nullptr, "a source is read only during the query");
  return *state_;
}

std::optional<std::vector<Rows>> TableSources::rows_of(const tabular::Partition& partition, TableId table) const {
  if (!partition.unsupported.empty()) fail(ErrorKind::Unsupported, "{}", partition.unsupported);
  const Conversation& conversation = state().conversation;
  const process::Environment& environment = conversation.environment();
  const std::vector<source::DeclaredColumn>& columns = state().columns_of(model_, table);
  std::optional<std::vector<m::Evaluator::Scan>> scans;
  if (partition.kind == tabular::Partition::Kind::M) {
    m::Evaluator& evaluator = *state().evaluator.get(0, [&] {
      auto made = std::make_unique<m::Evaluator>(*model_.section, environment.redirections, environment.access,
                                                 conversation.job);
      made->connect_by([&conversation](const source::Location& location) { return conversation.source(location); });
      return made;
    });
    scans = evaluator.fold(partition.text, columns,
                           format("partition '{}' of table '{}'", partition.name, model_.tables[table].name));
  } else {
    const source::Location location =
        environment.locate({.sources = model_.sources, .tables = state().schema.tables}, partition.source, nullptr);
    scans.emplace().push_back({conversation.source(location).get(), process::source_query(model_, partition, columns)});
  }
  if (!scans) return {};
  std::vector<Rows> rows;
  for (const auto& [source, query, condition] : *scans)
    rows.push_back({source, source->relation(query, condition.get(), conversation.job)});
  return rows;
}

std::span<const Rows> TableSources::rows_of(TableId table) const {
  return state().rows.get(table, [&]() -> std::vector<Rows> {
    const tabular::Table& definition = model_.tables[table];
    std::vector<Rows> all;
    for (const tabular::Partition& partition : definition.partitions) {
      if (!definition.is_live && partition.mode != Mode::Dual) return {};
      if (definition.is_live && partition.mode != Mode::DirectQuery) continue;
      std::optional<std::vector<Rows>> rows = rows_of(partition, table);
      if (!rows) return {};
      all.append_range(*std::move(rows));
    }
    return united(std::move(all));
  });
}

std::span<const Rows> TableSources::required_rows(TableId table) const {
  const std::span<const Rows> rows = rows_of(table);
  if (rows.empty()) throw data::Unread(data::Unread::Kind::Table, table, &model_);
  return rows;
}

std::optional<std::size_t> TableSources::place_of(ColumnId column) const {
  const tabular::Column& definition = model_.columns[column];
  if (definition.kind != tabular::Column::Kind::Data || definition.type == DataType::Null) return {};
  const std::vector<source::DeclaredColumn>& columns = state().columns_of(model_, definition.table);
  return std::ranges::find(columns, definition.source_column, &source::DeclaredColumn::name) - columns.begin();
}

std::shared_ptr<const data::Domain> TableSources::domain(const data::Table& table, ColumnId column) const {
  State::Known& known = state().known_of(column);
  const std::scoped_lock lock(known.mutex);
  if (!known.domains.empty()) return known.domains.back();
  if (model_.columns[column].type == DataType::Null) return table.stored_domain(column);
  const std::optional<std::size_t> place = place_of(column);
  if (!place) throw data::Unread(data::Unread::Kind::Table, table.id(), &model_);
  const star::Item item = item_of(model_, column);
  Column values = process::column_for(item);
  Column scratch;
  for (const Rows& rows : required_rows(table.id())) {
    for (const source::Batch& batch : distinct_rows(rows, {&*place, 1}, state().conversation))
      values.append(process::clean(batch.columns.front().view(), item, scratch));
  }
  return known.domains.emplace_back(extended(table.stored_domain(column), values.view()));
}

Codes TableSources::members_of(const data::Table& table, ColumnId column, const ColumnView& raw) const {
  Codes members(raw.size, tabular::kBlank);
  if (!raw.nulls.empty() && !std::ranges::contains(raw.nulls, 0)) return members;
  Column scratch;
  const ColumnView values = process::clean(raw, item_of(model_, column), scratch);
  if (table.domain(column)->find(values, members.data())) return members;
  // What is stored of a dual table is older than its source.
  if (!table.is_remote()) throw data::Unread(data::Unread::Kind::Table, table.id(), &model_);
  State::Known& known = state().known_of(column);
  const std::scoped_lock lock(known.mutex);
  known.domains.push_back(extended(known.domains.back(), values));
  throw data::Unread(data::Unread::Kind::Values, table.id(), &model_);
}

bool TableSources::has_orphans(const data::Tables& tables, const tabular::Hop& hop) const {
  const tabular::Table& target = model_.table_of(hop.to);
  const TableId table = model_.columns[hop.from].table;
  const bool is_joined = place_of(hop.to) && !rows_of(model_.columns[hop.to].table).empty();
  const scan::TableRequest::Filter is_blank{{{{hop}, is_joined ? hop.to : target.row_number}}, {tabular::kBlank}};
  return scan(tables, {.table = table, .filters = {is_blank}}).rows > 0;
}

scan::Result TableSources::scan(const data::Tables& tables, const scan::TableRequest& request) const {
  const std::vector<Question> questions = plan(*this, tables, request, required_rows(request.table));
  try {
    return answer(questions, false, state().conversation);
  } catch (const Error& error) {
    // Currency has no infinity in any source, and SQL Server has none at all.
    const auto may_be_infinite = [](const Total& total) { return total.number && divides(*total.number); };
    if (error.kind() != ErrorKind::Source || std::ranges::none_of(questions.front().totals, may_be_infinite)) throw;
    throw data::Unread(data::Unread::Kind::Table, request.table, &model_);
  }
}

}  // namespace ck::live
