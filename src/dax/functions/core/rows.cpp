// The rows and values of tables, and the current rows.

#include <array>

#include "dax/binder.h"
#include "dax/catalog.h"
#include "dax/convert.h"
#include "dax/functions/table/matching.h"
#include "dax/listing.h"

namespace ck::dax::core {
namespace {

Tables distinct_rows(const Tables& tables, const semantic::Reader& reader) {
  std::vector<Vector> columns;
  for (const Cells& cells : tables.columns) columns.push_back(cells.values(reader));
  std::vector<std::uint8_t> flags(tables.rows());
  for (const std::uint32_t row : group_in_sets(tables, columns, reader).firsts) flags[row] = 1;
  return tables.keep(flags);
}

template <bool kIsDistinct>
ExpressionPtr bind_values(Call& call) {
  const tabular::Model& model = call.model();
  if (call[0].kind == Syntax::Kind::Column) {
    const tabular::ColumnId column = call.column(call[0]);
    return returns_listing(call, {model.columns[column].table, {column}, !kIsDistinct});
  }
  if (!kIsDistinct) {
    const std::optional<tabular::TableId> table = call.find_table(call[0]);
    return table ? returns_listing(call, {*table, {model.tables[*table].row_number}, true}) : call.table(call[0]);
  }
  const ExpressionPtr table = call.table(call[0]);
  call.traits().support = table->traits->support;
  return call.returns(table->heading,
                      [table](const Batch& batch) { return distinct_rows(batch.tables(*table), batch.reader()); });
}

ExpressionPtr bind_filter(Call& call) {
  const ExpressionPtr table = call.note(call.binder().table(call[0]));
  const Scope rows = call.rows(*table);
  return returns_filtered(call, table, rows, call.scalar(call[1], rows));
}

ExpressionPtr bind_related(Call& call) { return call.binder().related(call[0]); }

ExpressionPtr bind_related_table(Call& call) {
  return call.binder().table(Syntax::call("CALCULATETABLE", {call[0]}, call.syntax().position));
}

ExpressionPtr bind_outer(Call& call, std::uint32_t skipped) {
  if (call[0].kind != Syntax::Kind::Column) call.fail(call[0], "A column is expected here.");
  ExpressionPtr found = call.binder().find_current(call[0], skipped);
  if (!found)
    call.fail(call.syntax(),
              format("{} finds no row context that far out with the column [{}].", call.syntax().name, call[0].name));
  return found;
}

ExpressionPtr bind_earlier(Call& call) {
  const Value& levels = call.has(1) ? call[1].value : Value(1);
  if (levels.type() != DataType::Integer || levels.integer() < 1 || levels.integer() > TokenStream::kMaxDepth) {
    call.fail(call[1], "The number of row contexts to go back must be a constant whole number, from 1.");
  }
  return bind_outer(call, static_cast<std::uint32_t>(levels.integer()));
}

/// Numbers become the type that holds them all. Text can be compared only with text.
std::pair<Vector, Vector> comparable(const Vector& values, const Vector& column, const tabular::Model& model) {
  if (values.type() == column.type() || values.type() == DataType::Null || column.type() == DataType::Null)
    return {values, column};
  const auto sample = [&](DataType type) { return as_type(1, type, model.locale); };
  const auto is_quantity = [](DataType type) { return type >= DataType::Integer && type <= DataType::DateTime; };
  if (!is_quantity(values.type()) || !is_quantity(column.type()))
    compare(sample(values.type()), sample(column.type()), model.collation);
  const DataType common = common_type(values.type(), column.type());
  const DataType type = common == DataType::Null ? DataType::Double : common;
  return {converted(values, type, model.locale), converted(column, type, model.locale)};
}

Vector contains(const Batch& batch, const Expression& table, std::span<const ExpressionPtr> row) {
  const Tables tables = batch.tables(table);
  if (tables.rows() == 0) return Vector::constant(false, batch.lanes());
  // The tables' rows, then the lanes' own, are numbered together.
  std::vector<Vector> columns;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto [values, column] =
        comparable(batch.values(*row[i]), tables.columns[i].values(batch.reader()), batch.model());
    const semantic::LaneClasses distinct = group(std::array{identities(values)}, values.size());
    Indices places = sequence(column.size());
    for (const std::uint32_t place : distinct.class_of) places.push_back(tables.rows() + place);
    columns.push_back(concatenate(std::array{column, values.pick(distinct.firsts)}).pick(places));
  }
  const std::size_t size = tables.rows() + batch.lanes();
  SharedIndices sets = sets_by_row(tables);
  if (sets) {
    Indices all = *sets;
    for (std::size_t lane = 0; lane < batch.lanes(); ++lane) all.push_back(tables.set(lane));
    sets = share(std::move(all));
  }
  const semantic::LaneClasses classes =
      group(std::array{sets, share(group(columns, size, batch.reader()).class_of)}, size);
  std::vector<std::uint8_t> flags(batch.lanes());
  for (std::size_t lane = 0; lane < flags.size(); ++lane) {
    flags[lane] = classes.firsts[classes.class_of[tables.rows() + lane]] < tables.rows() ? 1 : 0;
  }
  return Vector::of_flags(flags);
}

ExpressionPtr bind_contains(Call& call, const Syntax& table_node, std::span<const Syntax> values) {
  std::vector<ExpressionPtr> row;
  for (const Syntax& value : values) row.push_back(call.scalar(value));
  const ExpressionPtr table = call.table(table_node);
  if (table->heading.size() != row.size()) {
    call.fail(table_node, format("The table has {} columns, and the row that is sought in it {}.",
                                 table->heading.size(), row.size()));
  }
  call.traits().shares_lanes = false;
  call.traits().operands = row;
  call.traits().operands.push_back(table);
  return call.returns(DataType::Boolean, [table, row](const Batch& batch) { return contains(batch, *table, row); });
}

ExpressionPtr bind_contains_row(Call& call) {
  return bind_contains(call, call[0], std::span(call.syntax().arguments).subspan(1));
}

/// That of all the values, which is text if they are text and others.
DataType constructed_type(std::span<const ExpressionPtr> values) {
  const DataType type = common_type(values);
  const auto is_unknown = [](const ExpressionPtr& value) { return value->type == DataType::Null && !value->is_blank; };
  if (type != DataType::Null || std::ranges::any_of(values, is_unknown)) return type;
  return std::ranges::contains(values, DataType::Text, &Expression::type) ? DataType::Text : DataType::Null;
}

/// By lane, then by value.
Vector constructed_column(const Batch& batch, std::span<const ExpressionPtr> values, DataType type) {
  std::vector<Vector> parts;
  for (const ExpressionPtr& value : values)
    parts.push_back(converted(batch.values(*value), type, batch.model().locale));
  Vector all = concatenate(parts);
  if (batch.lanes() == 1 || values.size() == 1) return all;
  Indices order;
  for (std::size_t lane = 0; lane < batch.lanes(); ++lane) {
    for (std::size_t row = 0; row < values.size(); ++row)
      order.push_back(static_cast<std::uint32_t>(row * batch.lanes() + lane));
  }
  return all.pick(order);
}

constexpr auto kRecords = std::to_array<FunctionRecord>({
    {"VALUES(TableOrColumn) -> table", "The rows or distinct values that the filters let through, with the blank row.",
     bind_values<false>},
    {"DISTINCT(TableOrColumn) -> table", "The distinct rows or values, without the blank row.", bind_values<true>},
    {"FILTER(Table, Condition) -> table", "The rows for which the condition holds.", bind_filter},
    {"RELATED(Column) -> any", "Its value in the row that the current row refers to.", bind_related},
    {"RELATEDTABLE(Table) -> table", "The rows that the current rows filter.", bind_related_table},
    {"EARLIER(Column, [Levels]) -> any", "Its value in an outer row context.", bind_earlier},
    {"EARLIEST(Column) -> any", "Its value in the outermost row context.",
     [](Call& call) { return bind_outer(call, kNone); }},
    {"CONTAINSROW(Table, Value...) -> boolean", "Whether the table has that row, as IN.", bind_contains_row},
});

}  // namespace

Records rows() { return kRecords; }

ExpressionPtr bind_membership(Call& call) {
  return bind_contains(call, call[1], call[0].kind == Syntax::Kind::Row ? call[0].arguments : std::span(&call[0], 1));
}

ExpressionPtr bind_constructor(Call& call) {
  std::vector<std::vector<ExpressionPtr>> columns(call[0].kind == Syntax::Kind::Row ? call[0].arguments.size() : 1);
  // A comma may follow the last row.
  const bool has_spare_comma = call.size() > 1 && !call.has(call.size() - 1);
  for (const Syntax& row : std::span(call.syntax().arguments).first(call.size() - (has_spare_comma ? 1 : 0))) {
    const std::span<const Syntax> values = row.kind == Syntax::Kind::Row ? row.arguments : std::span(&row, 1);
    if (values.size() != columns.size()) {
      call.fail(row, format("This row has {} values, and the table's first has {}.", values.size(), columns.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].push_back(call.note(call.binder().scalar(values[i])));
  }
  Heading heading;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    heading.push_back({.name = columns.size() == 1 ? "Value" : format("Value{}", i + 1),
                       .type = constructed_type(columns[i]),
                       .is_blank = std::ranges::all_of(columns[i], &Expression::is_blank)});
  }
  return call.returns(heading, [heading, columns](const Batch& batch) {
    const std::size_t count = columns[0].size();
    batch.reserve(std::uint64_t{batch.lanes()} * count);
    Tables result{.set_of = batch.lanes() > 1 ? share(sequence(batch.lanes())) : nullptr};
    for (std::size_t lane = 1; lane <= batch.lanes(); ++lane)
      result.ends.push_back(static_cast<std::uint32_t>(lane * count));
    for (std::size_t i = 0; i < columns.size(); ++i)
      result.columns.emplace_back(constructed_column(batch, columns[i], heading[i].type));
    return result;
  });
}

}  // namespace ck::dax::core
