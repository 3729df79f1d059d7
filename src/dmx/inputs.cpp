#include "dmx/inputs.h"

#include "base/polling.h"
#include "dmx/names.h"
#include "dmx/values.h"
#include "mining/columns.h"
#include "model/trimming.h"

namespace ck::dmx {
namespace {

std::optional<std::size_t> find_field(const Term& table, std::string_view name) {
  const std::vector<Field>& fields = table.field.nested;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].is_shown() && same_name(fields[i].name, name)) return i;
  }
  return std::nullopt;
}

bool starts_with(const Expression& path, std::string_view name) {
  return path.kind == Expression::Kind::Path && path.words.size() > 1 && same_name(path.words[0], name);
}

}  // namespace

Inputs::Inputs(const Select& select, const Focus& focus, const Scope& scope)
    : structure_(focus.structure()), model_(focus.model()), position_(select.input.name.position) {
  if (select.on) add_condition(*select.on, select, scope);
  if (select.natural) match_names(scope);
  if (inputs_.empty()) {
    scope.context.job.emit(
        {.text = format("No column of the source has the name of one in the mining model '{}'.", model_.name)});
  }
  for (const auto& [source, input] : inputs_) {
    for (const std::size_t key : mining::columns_with(structure_, model_, input.column, mining::Content::Key)) {
      if (inputs_.contains(model_.columns[key].source)) continue;
      refuse(ErrorKind::Invalid, position_,
             format("the join gives the nested table '{}' without its key, '{}'", model_.columns[input.column].name,
                    model_.columns[key].name));
    }
  }
}

void Inputs::match_names(const Scope& scope) {
  for (std::size_t i = 0; i < model_.columns.size(); ++i) {
    const mining::ModelColumn& column = model_.columns[i];
    if (inputs_.contains(column.source)) continue;
    if (!column.table) {
      if (const Term* found = scope.find({&column.name, 1}).column) add({i, *found}, position_);
    } else if (const auto table = inputs_.find(model_.columns[*column.table].source); table != inputs_.end()) {
      if (const auto field = find_field(table->second.term, column.name))
        add({i, {table->second.term.field.nested[*field]}, *field}, position_);
    }
  }
}

void Inputs::add_condition(const Expression& condition, const Select& select, const Scope& scope) {
  if (condition.kind == Expression::Kind::And) {
    for (const Expression& operand : condition.operands) add_condition(operand, select, scope);
    return;
  }
  if (condition.kind != Expression::Kind::Comparison || condition.words[0] != "=")
    refuse(ErrorKind::Invalid, condition.position,
           "ON takes only pairs such as model.column = t.column, with AND between");
  const Expression& left = condition.operands[0];
  const Expression& right = condition.operands[1];
  const bool is_reversed = !starts_with(left, model_.name) &&
                           (left.kind != Expression::Kind::Path || starts_with(left, select.input.alias) ||
                            starts_with(right, model_.name) || starts_with(right, select.from.alias));
  Expression own = is_reversed ? right : left;
  if (starts_with(own, select.from.alias)) own.words[0] = model_.name;
  add_pair(own, is_reversed ? left : right, scope);
}

void Inputs::add_pair(const Expression& own, const Expression& given, const Scope& scope) {
  const std::size_t column = column_at(model_, own);
  const std::optional<std::size_t> table = model_.columns[column].table;
  if (mining::source_of(structure_, model_, column).content == mining::Content::Table)
    refuse(ErrorKind::Invalid, own.position, "ON pairs the columns of nested tables, and not the tables themselves");
  if (!table) {
    add({column, bind_scalar(given, scope)}, own.position);
    return;
  }
  if (given.kind != Expression::Kind::Path || given.words.size() < 2)
    refuse(ErrorKind::Invalid, given.position, "a nested table's column, such as t.table.column, is needed here");
  Expression path = given;
  path.words.pop_back();
  const Term rows = bind_table(path, scope);
  const std::optional<std::size_t> field = find_field(rows, given.words.back());
  if (!field) {
    std::vector<std::string_view> names;
    for (const Field& nested : rows.field.nested) {
      if (nested.is_shown()) names.emplace_back(nested.name);
    }
    unknown(format("the nested table '{}' has no column", rows.field.name), {given.words.back(), given.position},
            names);
  }
  const auto [known, is_new] = inputs_.try_emplace(model_.columns[*table].source, *table, rows);
  if (known->second.term.field.name != rows.field.name)
    refuse(ErrorKind::Invalid, given.position,
           "the columns of a nested table must all come from one table of the source");
  add({column, {rows.field.nested[*field]}, *field}, own.position);
}

void Inputs::add(const Input& input, Position position) {
  const std::size_t column = input.column;
  const mining::ModelColumn& own = model_.columns[column];
  const bool is_table = structure_.columns[own.source].content == mining::Content::Table;
  if (is_table != input.term.field.is_table()) {
    refuse(ErrorKind::Invalid, position,
           format("'{}' is a nested table in the {} but not in the {}", own.name, is_table ? "model" : "source",
                  is_table ? "source" : "model"));
  }
  // A model may have a structure's column under several names.
  const auto [known, is_new] = inputs_.try_emplace(own.source, input);
  if (!is_new && known->second.column == column)
    refuse(ErrorKind::Invalid, position, format("the column '{}' is given twice", own.name));
}

void Inputs::append(const Input& input, const Value& value, Column& column) const {
  if (value.type() == DataType::Text && column.type == DataType::Text) {
    // As the training cases were.
    const std::vector<star::Item>& items = structure_.columns[model_.columns[input.column].source].items;
    column.append_text(star::trimmed(value.text(), items.empty() ? star::Trimming::Right : items.front().trimming));
    return;
  }
  if (value.type() == column.type) {
    column.append(value);
    return;
  }
  const std::optional<Value> converted = coerce(value, column.type);
  if (!converted) {
    fail(ErrorKind::Invalid,
         "The value '{:.200}' does not suit the column '{}' of the mining model '{}', whose type is {}.",
         to_text(value), model_.columns[input.column].name, model_.name, to_string(column.type));
  }
  column.append(*converted);
}

mining::Cases Inputs::read(const Relation& source) const {
  std::vector<Column> columns;
  for (const mining::StructureColumn& column : structure_.columns) columns.push_back({.type = column.type});
  std::vector<std::shared_ptr<const Rows>> tables(columns.size());
  const std::size_t count = source.open();
  for (std::size_t row = 0; row < count; ++row) {
    pace(inputs_.size() + 1);
    source.seek(row);
    // A table comes before its columns.
    for (const auto& [index, input] : inputs_) {
      Column& column = columns[index];
      if (const std::optional<std::size_t> table = structure_.columns[index].table) {
        const Rows& rows = *tables[*table];
        for (std::size_t i = 0; i < rows.size(); ++i) append(input, rows[i][input.field].value, column);
      } else if (input.term.field.is_table()) {
        tables[index] = input.term.get().rows;
        column.integers.push_back((row == 0 ? 0 : column.integers.back()) +
                                  static_cast<std::int64_t>(tables[index]->size()));
      } else {
        append(input, input.term.value(), column);
      }
    }
  }
  return mining::Cases::of(count, std::move(columns));
}

}  // namespace ck::dmx
