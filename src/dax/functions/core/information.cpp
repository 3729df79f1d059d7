// Questions about the filters in force and about the caller.

#include <array>

#include "base/text.h"
#include "base/unicode.h"
#include "dax/binder.h"
#include "dax/catalog.h"
#include "dax/evaluator.h"
#include "dax/filters.h"
#include "dax/functions/core/restriction.h"
#include "dax/query.h"
#include "dax/rule.h"

namespace ck::dax::core {
namespace {

using tabular::ColumnId;

/// The column that the argument names, or those of its table.
std::vector<ColumnId> bind_columns(Call& call) {
  call.traits().reshapes = true;
  const bool is_table = call[0].kind == Syntax::Kind::Name;
  std::vector<ColumnId> columns =
      is_table ? call.model().tables[bind_model_table(call, call[0])].columns : std::vector{call.column(call[0])};
  if (columns.empty()) call.fail(call[0], "The table has no columns.");
  return columns;
}

template <bool kOnlyGroups>
ExpressionPtr bind_is_filtered(Call& call) {
  return call.returns(DataType::Boolean, [columns = bind_columns(call)](const Batch& batch) {
    const auto is_on_them = [&](const semantic::Filter& filter) {
      return (!kOnlyGroups || filter.tag == kGroupingTag) &&
             std::ranges::any_of(columns, [&](ColumnId column) { return filter.restricts(batch.model(), column); });
    };
    return Vector::constant(std::ranges::any_of(batch.filters.filters, is_on_them), batch.lanes());
  });
}

ExpressionPtr bind_is_cross_filtered(Call& call) {
  return call.returns(DataType::Boolean,
                      [table = call.model().columns[bind_columns(call)[0]].table](const Batch& batch) {
                        return Vector::constant(!batch.reader().reaching(table, batch.filters).empty(), batch.lanes());
                      });
}

ExpressionPtr bind_filters(Call& call) {
  const ColumnId column = call.column(call[0]);
  const tabular::TableId table = call.model().columns[column].table;
  call.reads(table);
  call.traits().reshapes = true;
  return call.returns({Field::of(call.model(), column)}, [=](const Batch& batch) {
    Batch direct = batch;
    direct.filters.filters.clear();
    project(batch.model(), batch.filters.filters, column_flags(batch.model(), std::array{column}),
            direct.filters.filters);
    return direct.list(table, std::array{column}, true);
  });
}

Syntax of_first(const Call& call, std::string_view function) {
  return Syntax::call(function, {call[0]}, call.syntax().position);
}

Syntax has_one_row(const Call& call, std::string_view function) {
  const Position position = call.syntax().position;
  return Syntax::call(
      "=", {Syntax::call("COUNTROWS", {of_first(call, function)}, position), Syntax::literal(1, position)}, position);
}

ExpressionPtr bind_has_one_value(Call& call) {
  call.column(call[0]);
  return call.scalar(has_one_row(call, "VALUES"));
}

ExpressionPtr bind_has_one_filter(Call& call) {
  return call.scalar(
      Syntax::call("&&", {of_first(call, "ISFILTERED"), has_one_row(call, "FILTERS")}, call.syntax().position));
}

ExpressionPtr bind_selected_value(Call& call) {
  const Position position = call.syntax().position;
  if (call.has(1))
    return call.scalar(
        Syntax::call("IF", {of_first(call, "HASONEVALUE"), of_first(call, "VALUES"), call[1]}, position));
  call.column(call[0]);
  const ExpressionPtr table = call.table(of_first(call, "VALUES"));
  call.traits().support = table->traits->support;
  call.traits().shares_lanes = false;
  return call.returns(table->heading[0].type, [table](const Batch& batch) {
    const Tables values = batch.tables(*table);
    Indices rows;
    for (std::uint32_t set = 0; set < values.sets(); ++set)
      rows.push_back(values.size(set) == 1 ? values.begin(set) : kNone);
    return values.by_lane(values.columns[0].pick(rows).values(batch.reader()), batch.lanes());
  });
}

std::string user_of(const Caller& caller) { return caller.user; }
std::string custom_data_of(const Caller& caller) { return caller.custom_data; }
std::string culture_of(const Caller& caller) { return culture_of_locale(caller.locale); }

template <std::string (*kRead)(const Caller&)>
ExpressionPtr bind_caller(Call& call) {
  call.binder().dependencies().reads_caller = true;
  return call.returns(DataType::Text, [](const Batch& batch) {
    const Caller* caller = batch.evaluator().caller;
    if (caller == nullptr) fail(ErrorKind::Invalid, "Stored values are calculated for no user.");
    const std::string text = kRead(*caller);
    return Vector::constant(text.empty() ? Value() : Value(text), batch.lanes());
  });
}

constexpr auto kRecords = std::to_array<FunctionRecord>({
    {"USERNAME() -> text", "The name under which the caller has logged in.", bind_caller<user_of>},
    {"USERPRINCIPALNAME() -> text", "The same as USERNAME.", bind_caller<user_of>},
    {"USEROBJECTID() -> text", "The same as USERNAME.", bind_caller<user_of>},
    {"USERCULTURE() -> text", "The request's locale, such as en-US.", bind_caller<culture_of>},
    {"CUSTOMDATA() -> text", "The request's CustomData property, or blank.", bind_caller<custom_data_of>},
    {"ISFILTERED(TableOrColumn) -> boolean", "Whether a filter is on it directly.", bind_is_filtered<false>},
    {"ISCROSSFILTERED(TableOrColumn) -> boolean", "Whether any filter reaches its table.", bind_is_cross_filtered},
    {"ISINSCOPE(Column) -> boolean", "Whether the result is grouped by it.", bind_is_filtered<true>},
    {"FILTERS(Column) -> table", "The values that the filters directly on it let through.", bind_filters},
    {"HASONEVALUE(Column) -> boolean", "Whether the filters leave it one value.", bind_has_one_value},
    {"HASONEFILTER(Column) -> boolean", "Whether the filters directly on it leave it one value.", bind_has_one_filter},
    {"SELECTEDVALUE(Column, [Alternative]) -> any", "The one value that the filters leave it, or else the alternative.",
     bind_selected_value},
});

}  // namespace

Records information() { return kRecords; }

}  // namespace ck::dax::core
