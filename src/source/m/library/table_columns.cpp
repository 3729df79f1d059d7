// Table.*: the functions that choose, name, add and change columns.

#include <algorithm>
#include <unordered_set>

#include "source/m/library/arguments.h"
#include "source/m/library/families.h"
#include "source/source.h"

namespace ck::m {
namespace {

Value type_or_any(const Value& type) { return type.is_null() ? any_type() : type; }

/// Nothing if it is missing and to be ignored. With `UseNull`, a missing one is added to the outputs.
std::optional<std::size_t> locate(const Schema& schema, const std::string& name, MissingField missing,
                                  std::vector<Output>& outputs) {
  if (missing == MissingField::Error || schema.find(name)) return schema.require(name);
  if (missing == MissingField::UseNull) outputs.push_back({{name}});
  return missing == MissingField::UseNull ? std::optional(outputs.size() - 1) : std::nullopt;
}

/// Makes the output, which may have a rule already, pass through one more.
void then(Output& output, const Output::Rule& rule) {
  output.relabels.reset();
  if (!output.rule && !output.inputs.empty()) {
    output.rule = rule;
    return;
  }
  output.rule = [first = output.rule, rule](const Chunk& chunk) {
    checkpoint();
    return rule({chunk.rows, {first ? first(chunk) : Cells(std::vector<Value>(chunk.rows))}});
  };
}

TablePtr replace_column(TablePtr input, std::size_t column, std::vector<Output> replacements) {
  std::vector<Output> outputs = outputs_of(*input);
  outputs.insert_range(outputs.erase(outputs.begin() + static_cast<std::ptrdiff_t>(column)), std::move(replacements));
  return compute(std::move(input), std::move(outputs));
}

TablePtr add_column(TablePtr input, Output added) {
  std::vector<Output> outputs = outputs_of(*input);
  outputs.push_back(std::move(added));
  return compute(std::move(input), std::move(outputs));
}

TablePtr rename_all(TablePtr input, const std::function<std::string(const std::string&)>& rename) {
  std::vector<Output> outputs = outputs_of(*input);
  for (Output& output : outputs) output.field.name = rename(output.field.name);
  return compute(std::move(input), std::move(outputs));
}

Value remove_columns(const Call& call) {
  const TablePtr table = call[0].table();
  const Schema& schema = table->schema();
  const bool lenient = missing_field_in(call[2]) != MissingField::Error || schema.from_database();
  std::unordered_set<std::size_t> removed;
  for (const std::string& name : names_in(call[1])) {
    if (!lenient || schema.find(name)) removed.insert(schema.require(name));
  }
  std::vector<Output> outputs = outputs_of(*table);
  std::erase_if(outputs, [&](const Output& output) { return removed.contains(output.inputs.front()); });
  return compute(table, std::move(outputs));
}

Value rename_columns(const Call& call) {
  const TablePtr table = call[0].table();
  std::vector<Output> outputs = outputs_of(*table);
  for (const auto& entry : entries_in(call[1], 2, 2)) {
    if (const auto column = locate(table->schema(), entry[0].text(), missing_field_in(call[2]), outputs))
      outputs[*column].field = {entry[1].text(), outputs[*column].field.type};
  }
  return compute(table, std::move(outputs));
}

/// The named columns change places among themselves.
Value reorder_columns(const Call& call) {
  const TablePtr table = call[0].table();
  std::vector<Output> outputs = outputs_of(*table);
  MissingField missing = missing_field_in(call[2]);
  if (missing == MissingField::Error && table->schema().from_database()) missing = MissingField::Ignore;
  std::vector<std::size_t> columns;
  for (const std::string& name : names_in(call[1])) {
    if (const auto column = locate(table->schema(), name, missing, outputs)) columns.push_back(*column);
  }
  std::vector<std::size_t> places = columns;
  std::ranges::sort(places);
  std::vector<Output> reordered = outputs;
  for (std::size_t i = 0; i < columns.size(); ++i) reordered[places[i]] = outputs[columns[i]];
  if (std::ranges::adjacent_find(places) != places.end())
    fail(ErrorKind::Invalid, "The new order names a column twice.");
  return compute(table, std::move(reordered));
}

Value add_computed(const Call& call) {
  const TablePtr table = call[0].table();
  const RowReader reader(table->shared_schema(), {&call[2], 1});
  const auto rule = [reader, function = call[2], site = Site::current()](const Chunk& chunk) {
    const auto record = reader.records(chunk);
    return each_distinct_row(site, chunk, [&](std::size_t row) { return function.function()(record(row)); });
  };
  return add_column(table, {{call[1].text(), type_or_any(call[3])}, reader.columns(), rule});
}

Value add_index(const Call& call) {
  const TablePtr table = call[0].table();
  const std::size_t index = table->schema().size();
  std::vector<Field> fields = table->schema().fields();
  fields.push_back({call[1].text(), call[4].is_null() ? Value(Type{Kind::Number}) : call[4]});
  const Value start = call[2].is_null() ? Value(0) : call[2];
  const Value step = call[3].is_null() ? Value(1) : call[3];
  return make_table(table->schema().with(std::move(fields)), table.get(), [=](const Request& request) {
    if (!std::ranges::contains(request.columns, index, &Request::Wanted::column)) return table->open(request);
    Request inner = request.passed_on();
    std::vector<std::size_t> slots;
    for (const Request::Wanted& one : request.columns) slots.push_back(one.column == index ? kAbsent : inner.want(one));
    std::ranges::replace(slots, kAbsent, inner.columns.size());
    return one_cursor([=, all = chain(table->open(inner)), done = std::size_t{0}](Chunk& chunk) mutable {
      if (!all->next(chunk)) return false;
      std::vector<Value> numbers(chunk.rows);
      for (Value& number : numbers) number = add(start, multiply(step, done++));
      chunk.columns.emplace_back(std::move(numbers));
      chunk = chunk.only(slots);
      return true;
    });
  });
}

Value transform_columns(const Call& call) {
  const TablePtr table = call[0].table();
  std::vector<Output> outputs = outputs_of(*table);
  const auto apply = [](Output& output, const Value& function, const Value& type) {
    function.function().check_count(1);
    then(output, each_value([function](const Value& value) { return function.function()(value); }));
    output.field.type = type_or_any(type);
  };
  for (const auto& entry : entries_in(call[1], 2, 3)) {
    if (const auto column = locate(table->schema(), entry[0].text(), missing_field_in(call[3]), outputs))
      apply(outputs[*column], entry[1], entry[2]);
  }
  for (Output& output : outputs) {
    if (!output.rule && !call[2].is_null()) apply(output, call[2], {});
  }
  return compute(table, std::move(outputs));
}

/// Whether the source's values are of the type already, so that its batches and its filters can stay as they are.
bool has_type(const Origin& origin, const Type& type) {
  if (origin.heading == nullptr || origin.kind != type.kind) return false;
  const sql::Type& stored = origin.heading->field.type;
  if (type.facet == "Currency")
    return stored.is_exact() && stored.size > 0 && stored.size - stored.scale <= 15 && stored.scale <= 4;
  return type.facet.empty() || (type.facet == "Int64" && stored.is(sql::Type::Kind::Integer));
}

Value transform_types(const Call& call) {
  const TablePtr table = call[0].table();
  const Options options(call[2].is(Kind::Record) ? call[2] : Value(), {"Culture", "MissingField"});
  const Value culture = call[2].is(Kind::Record) ? options["Culture"] : call[2];
  call.culture(culture);
  std::vector<Output> outputs = outputs_of(*table);
  for (const auto& entry : entries_in(call[1], 2, 2)) {
    const auto column = locate(table->schema(), entry[0].text(), missing_field_in(options["MissingField"]), outputs);
    if (!column) continue;
    Output& output = outputs[*column];
    const Type& type = entry[1].type();
    const Origin origin = output.rule || output.inputs.empty() ? Origin() : table->origin(*column);
    output.field.type = entry[1];
    if (type.kind == Kind::Any || has_type(origin, type)) continue;
    then(output, each_value(conversion_to(call.context(), type, culture)));
    if (origin.kind == Kind::Date && type.kind == Kind::DateTime) output.relabels = type.kind;
    if (origin.heading != nullptr && type.kind == Kind::Text) output.expects = DataType::Text;
  }
  return compute(table, std::move(outputs));
}

/// The old and the new value may be functions of the row.
Value replace_value(const Call& call) {
  const TablePtr table = call[0].table();
  const std::array operands{call[1], call[2]};
  const RowReader reader(table->shared_schema(), operands);
  const auto rule = [reader, operands, replacer = call[3], site = Site::current()](const Chunk& chunk) {
    const auto record = reader.records(chunk);
    return each_distinct_row(site, chunk, [&](std::size_t row) {
      const auto of = [&](const Value& operand) {
        return operand.is(Kind::Function) ? operand.function()(record(row)) : operand;
      };
      return replacer.function()(chunk.columns.back().at(row), of(operands[0]), of(operands[1]));
    });
  };
  std::vector<Output> outputs = outputs_of(*table);
  for (const std::size_t column : table->schema().require(names_in(call[4]))) {
    outputs[column] = {outputs[column].field, reader.columns(), rule};
    outputs[column].inputs.push_back(column);
  }
  return compute(table, std::move(outputs));
}

Value replace_errors(const Call& call) {
  const TablePtr table = call[0].table();
  std::vector<Output> outputs = outputs_of(*table);
  for (const auto& entry : entries_in(call[1], 2, 2)) {
    outputs[table->schema().require(entry[0].text())].rule = [substitute = entry[1]](const Chunk& chunk) {
      const Cells& cells = chunk.columns.front();
      return each_row({}, chunk.rows,
                      [&](std::size_t row) { return has_error(cells, row) ? substitute : cells.at(row); });
    };
  }
  return compute(table, std::move(outputs));
}

Value combine_columns(const Call& call) {
  const TablePtr table = call[0].table();
  const std::vector<std::size_t> columns = table->schema().require(names_in(call[1]));
  if (columns.empty()) fail(ErrorKind::Invalid, "There are no columns to combine.");
  std::vector<Output> outputs;
  for (Output& output : outputs_of(*table)) {
    if (!std::ranges::contains(columns, output.inputs.front())) {
      outputs.push_back(std::move(output));
    } else if (output.inputs.front() == columns.front()) {
      outputs.push_back({{call[3].text()}, columns, [combiner = call[2], site = Site::current()](const Chunk& chunk) {
                           return each_distinct_row(
                               site, chunk, [&](std::size_t row) { return combiner.function()(row_list(chunk, row)); });
                         }});
    }
  }
  return compute(table, std::move(outputs));
}

std::vector<Field> new_fields(const Value& names, const Value& new_names) {
  std::vector<Field> fields = schema_of(names_in(new_names.is_null() ? names : new_names))->fields();
  if (fields.size() != names.list().size())
    fail(ErrorKind::Invalid, "There are {} new names for {} columns.", fields.size(), names.list().size());
  return fields;
}

Value expand_records(const Call& call) {
  const TablePtr table = call[0].table();
  const std::size_t column = table->schema().require(call[1].text());
  std::vector<Output> parts;
  for (const Field& field : new_fields(call[2], call[3])) {
    parts.push_back({field, {column}, each_value([name = call[2].list().at(parts.size()).text()](const Value& cell) {
                       const Value record = cell.is(Kind::Table) ? cell.table()->row(0) : cell;
                       return record.is_null() ? record : record.record().field_or_null(name);
                     })});
  }
  return replace_column(table, column, std::move(parts));
}

Value expand_tables(const Call& call) {
  const TablePtr table = call[0].table();
  const std::size_t column = table->schema().require(call[1].text());
  const std::vector<Field> fields = new_fields(call[2], call[3]);
  const TablePtr joined = expand_join(*table, column, names_in(call[2]), fields);
  return joined ? joined : expand(table, column, names_in(call[2]), fields);
}

Value aggregate_tables(const Call& call) {
  const TablePtr table = call[0].table();
  const std::size_t column = table->schema().require(call[1].text());
  std::vector<Output> parts;
  for (const auto& entry : entries_in(call[2], 3, 4)) {
    parts.push_back({{entry[2].text(), type_or_any(entry[3])}, {column}, each_value([entry](const Value& cell) {
                       if (cell.is_null()) return cell;
                       return entry[1].function()(
                           cell.table()->column(cell.table()->schema().require(entry[0].text())));
                     })});
  }
  return replace_column(table, column, std::move(parts));
}

Value columns_of_type(const Call& call) {
  const std::vector<Value> types = call[1].list().items();
  std::vector<Value> names;
  for (const Field& field : call[0].table()->schema().fields()) {
    const auto fits = [&](const Value& type) { return is_subtype(field.type.type(), type.type()); };
    if (std::ranges::any_of(types, fits)) names.emplace_back(field.name);
  }
  return Value::list(std::move(names));
}

}  // namespace

TablePtr split_column(TablePtr input, std::size_t column, const Value& splitter, const Value& columns,
                      const std::string& stem, const Value& absent, int extra) {
  std::vector<Output> outputs = outputs_of(*input);
  outputs[column].rule = each_value([splitter](const Value& value) { return splitter.function()(value); });
  const TablePtr lists = compute(std::move(input), std::move(outputs));
  std::size_t count = 1;
  if (columns.is_null()) {
    const Chunk first = drain(*lists, {{{column}}}, 1);
    if (first.rows > 0) count = first.columns.front().at(0).list().size();
  }
  const SchemaPtr schema = columns_in(columns, count, stem);
  std::vector<Output> parts;
  for (const Field& field : schema->fields()) {
    parts.push_back(
        {field, {column}, each_value([=, index = parts.size(), width = schema->size()](const Value& cell) -> Value {
           if (cell.is_null()) return absent;
           const List& list = cell.list();
           if (extra == kExtraAsError && list.size() > width)
             fail(ErrorKind::Invalid, "There were more columns in the result than expected: {}.", describe(cell));
           if (index >= list.size()) return absent;
           if (extra != kExtraAsList || index + 1 < width) return list.unforced(index);
           return Value::generated_list(list.size() - index,
                                        [=](std::size_t i) { return cell.list().unforced(index + i); });
         })});
  }
  return replace_column(lists, column, std::move(parts));
}

TablePtr promote_headers(Context& context, const TablePtr& input, bool all_scalars, const Value& culture) {
  const Chunk header = drain(*input, Request::all(*input), 1);
  if (header.rows == 0) return input;
  const auto to_name = conversion_to(context, {Kind::Text}, culture);
  std::unordered_set<std::string> taken;
  std::size_t column = 0;
  std::size_t repeats = 0;
  return rename_all(slice(input, 1), [&](const std::string& old) {
    const Cells& cells = header.columns[column++];
    const Value cell = has_error(cells, 0) ? Value() : cells.at(0);
    const bool names =
        cell.is(Kind::Text) || cell.is(Kind::Number) || (all_scalars && !cell.is_null() && cell.kind() < Kind::Text);
    const std::string stem = names ? to_name(cell).text() : old;
    std::string name = stem;
    while (!taken.insert(name).second) name = format("{}_{}", stem, ++repeats);
    return name;
  });
}

void add_table_columns(Library& library) {
  library.add("Table.ColumnNames(table as table)",
              [](const Call& call) { return list_of(call[0].table()->schema().names()); });
  library.add("Table.ColumnCount(table as table)", [](const Call& call) { return call[0].table()->schema().size(); });
  library.add("Table.Column(table as table, column as text)", [](const Call& call) {
    return call[0].table()->column(call[0].table()->schema().require(call[1].text()));
  });
  library.add("Table.HasColumns(table as table, columns)", [](const Call& call) {
    return std::ranges::all_of(
        names_in(call[1]), [&](const std::string& name) { return call[0].table()->schema().find(name).has_value(); });
  });
  library.add("Table.ColumnsOfType(table as table, listOfTypes as list)", columns_of_type);
  library.add("Table.SelectColumns(table as table, columns, optional missingField as number)", [](const Call& call) {
    return select_columns(call[0].table(), names_in(call[1]), missing_field_in(call[2]));
  });
  library.add("Table.RemoveColumns(table as table, columns, optional missingField as number)", remove_columns);
  library.add("Table.RenameColumns(table as table, renames as list, optional missingField as number)", rename_columns);
  library.add("Table.ReorderColumns(table as table, columnOrder as list, optional missingField as number)",
              reorder_columns);
  library.add("Table.TransformColumnNames(table as table, nameGenerator as function)", [](const Call& call) {
    return rename_all(call[0].table(), [&](const std::string& name) { return call[1].function()(name).text(); });
  });
  library.add("Table.PrefixColumns(table as table, prefix as text)", [](const Call& call) {
    return rename_all(call[0].table(), [&](const std::string& name) { return format("{}.{}", call[1].text(), name); });
  });
  library.add(
      "Table.DuplicateColumn(table as table, columnName as text, newColumnName as text, optional columnType as type)",
      [](const Call& call) {
        const TablePtr table = call[0].table();
        const std::size_t column = table->schema().require(call[1].text());
        return add_column(table,
                          {{call[2].text(), call[3].is_null() ? table->schema()[column].type : call[3]}, {column}});
      });
  library.add(
      "Table.AddColumn(table as table, newColumnName as text, columnGenerator as function, optional columnType as "
      "type)",
      add_computed);
  library.add(
      "Table.AddIndexColumn(table as table, newColumnName as text, optional initialValue as number, optional increment "
      "as number, optional columnType as type)",
      add_index);
  library.add(
      "Table.TransformColumns(table as table, transformOperations as list, optional defaultTransformation as function, "
      "optional missingField as number)",
      transform_columns);
  library.add("Table.TransformColumnTypes(table as table, typeTransformations as list, optional culture)",
              transform_types);
  library.add("Table.ReplaceValue(table as table, oldValue, newValue, replacer as function, columnsToSearch as list)",
              replace_value);
  library.add("Table.ReplaceErrorValues(table as table, errorReplacement as list)", replace_errors);
  library.add(
      "Table.SplitColumn(table as table, sourceColumn as text, splitter as function, optional columnNamesOrNumber, "
      "optional default, optional extraColumns as number)",
      [](const Call& call) {
        return split_column(call[0].table(), call[0].table()->schema().require(call[1].text()), call[2], call[3],
                            call[1].text() + ".", call[4], choice_of(call[5], "ExtraValues", 3, kExtraIgnored));
      });
  library.add("Table.CombineColumns(table as table, sourceColumns as list, combiner as function, column as text)",
              combine_columns);
  library.add(
      "Table.ExpandRecordColumn(table as table, column as text, fieldNames as list, optional newColumnNames as list)",
      expand_records);
  library.add(
      "Table.ExpandTableColumn(table as table, column as text, columnNames as list, optional newColumnNames as list)",
      expand_tables);
  library.add("Table.ExpandListColumn(table as table, column as text)", [](const Call& call) {
    return expand(call[0].table(), call[0].table()->schema().require(call[1].text()), std::nullopt, {{call[1].text()}});
  });
  library.add("Table.AggregateTableColumn(table as table, column as text, aggregations as list)", aggregate_tables);
  library.add("Table.PromoteHeaders(table as table, optional options as record)", [](const Call& call) {
    const Options options(call[1], {"PromoteAllScalars", "Culture"});
    return promote_headers(call.context(), call[0].table(), is_true(options["PromoteAllScalars"]), options["Culture"]);
  });
  library.add("Table.DemoteHeaders(table as table)", [](const Call& call) {
    const TablePtr table = call[0].table();
    const SchemaPtr numbered = columns_in({}, table->schema().size());
    std::size_t next = 0;
    return combine({stored(numbered, 1, [&](std::size_t, std::size_t column) { return table->schema()[column].name; }),
                    rename_all(table, [&](const std::string&) { return numbered->names()[next++]; })});
  });
  // Keys only tell Power Query's own engine how to join.
  library.add("Table.AddKey(table as table, columns as list, isPrimary as logical)", [](const Call& call) {
    call[0].table()->schema().require(names_in(call[1]));
    return call[0];
  });
  library.add_constant("ExtraValues.List", kExtraAsList);
  library.add_constant("ExtraValues.Error", kExtraAsError);
  library.add_constant("ExtraValues.Ignore", kExtraIgnored);
}

}  // namespace ck::m
