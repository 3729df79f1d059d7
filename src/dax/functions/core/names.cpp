// Functions whose argument is an object of the model, and not its value.

#include <algorithm>
#include <array>

#include "base/text.h"
#include "dax/binder.h"
#include "dax/catalog.h"
#include "dax/detail_rows.h"
#include "dax/functions/core/restriction.h"
#include "dax/functions/table/headings.h"
#include "dax/rule.h"

namespace ck::dax::core {
namespace {

struct Object {
  tabular::TableId table;
  std::string name;  ///< Empty for a table.
  bool is_measure = false;
};

Object bind_object(Call& call) {
  const tabular::Model& model = call.model();
  const Syntax& node = call[0];
  if (node.kind == Syntax::Kind::Name) return {bind_model_table(call, node)};
  const std::optional<tabular::TableId> table = model.find_table(node.table);
  if (node.kind == Syntax::Kind::Column && !(table && model.find_column(*table, node.name))) {
    const Definitions* query = node.is_of_model ? nullptr : call.binder().setting().definitions;
    for (const auto& own : query != nullptr ? query->all() : std::span<const QuerySyntax::Definition>()) {
      const std::optional<tabular::TableId> home = model.find_table(own.table);
      if (own.kind == Definitions::Kind::Measure && home && is_same_name(own.name, node.name))
        return {*home, own.name, true};
    }
    if (const std::optional<tabular::MeasureId> measure = model.find_measure(node.name))
      return {model.measures[*measure].table, model.measures[*measure].name, true};
  }
  const tabular::Column& column = model.columns[call.column(node)];
  return {column.table, column.name};
}

bool is_plain_name(std::string_view name) {
  const auto is_plain = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
  return std::ranges::all_of(name, is_plain) && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
}

ExpressionPtr bind_name_of(Call& call) {
  enum Part : std::uint8_t { Full, Self, Table, Parent, Column, Measure, Calendar };
  enum Escape : std::uint8_t { Always, Never, IfNeeded };
  const Object object = bind_object(call);
  const std::size_t part =
      call.has(1) ? call.word(call[1], {"FULL", "SELF", "TABLE", "PARENT", "COLUMN", "MEASURE", "CALENDAR"}) : 0;
  const std::size_t escape = call.has(2) ? call.word(call[2], {"ESCAPED", "UNESCAPED", "MINIMALLYESCAPED"}) : 0;
  const bool is_table = object.name.empty();
  if (part == Calendar || (part >= Parent && is_table) || (part >= Column && object.is_measure != (part == Measure)))
    call.fail(call[1], format("A {} has no such part.", is_table ? "table" : object.is_measure ? "measure" : "column"));
  const auto spelled = [&](const std::string& name, char open, char close) {
    return escape == Never || (escape == IfNeeded && is_plain_name(name)) ? name : quote(name, open, close);
  };
  const std::string table = spelled(call.model().tables[object.table].name, '\'', '\'');
  if (is_table || part == Table || part == Parent) return returns_constant(call, table);
  if (part != Full) return returns_constant(call, spelled(object.name, '[', ']'));
  if (escape == Never) call.fail(call[2], "A full name needs its brackets.");
  return returns_constant(call, table + quote(object.name, '[', ']'));
}

ExpressionPtr bind_table_of(Call& call) {
  return call.table(table_syntax(call.model(), bind_object(call).table, call.syntax().position));
}

ExpressionPtr bind_detail_rows(Call& call) {
  const Object object = bind_object(call);
  if (!object.is_measure) call.fail(call[0], "A measure is expected here.");
  const std::optional<tabular::MeasureId> id = call.binder().find_measure(call[0])->id;
  if (!id || call.model().measures[*id].detail_rows.empty()) {
    const Position position = call.syntax().position;
    return call.table(Syntax::call("CALCULATETABLE", {table_syntax(call.model(), object.table, position)}, position));
  }
  const Bound& rows = bound_detail_rows(call.binder().library(), *id);
  call.binder().dependencies().add(rows.dependencies);
  call.binder().dependencies().texts.insert(call.model().measures[*id].detail_rows);
  Traits& traits = call.traits();
  traits.add(*rows.expression->traits);
  traits.reads_after.insert_all(std::exchange(traits.reads, {}));
  call.transits();
  return call.returns(rows.expression->heading,
                      [&rows](const Batch& batch) { return batch.transited().tables(*rows.expression); });
}

constexpr auto kRecords = std::to_array<FunctionRecord>({
    {"NAMEOF(Object, [Component], [Escaped]) -> text", "The name of a table, column or measure.", bind_name_of},
    {"TABLEOF(Object) -> table", "The table that a column or measure is in.", bind_table_of},
    {"DETAILROWS(Measure) -> table", "The measure's detail rows, or else those of its table.", bind_detail_rows},
});

}  // namespace

Records names() { return kRecords; }

}  // namespace ck::dax::core
