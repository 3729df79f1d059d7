// Table.*: the functions that join, group and turn tables.

#include <algorithm>
#include <array>

#include "source/m/library/arguments.h"
#include "source/m/library/families.h"
#include "source/m/table/key_numbers.h"

namespace ck::m {
namespace {

Join join_of(const Call& call, const Value& kind, JoinKind absent) {
  const TablePtr left = call[0].table();
  const TablePtr right = (call[2].is(Kind::Function) ? call[2].function()() : call[2]).table();
  return {left, left->schema().require(names_in(call[1])), right, right->schema().require(names_in(call[3])),
          static_cast<JoinKind>(
              choice_of(kind, "JoinKind", static_cast<int>(JoinKind::RightSemi) + 1, static_cast<int>(absent)))};
}

Value flat_join(const Call& call) {
  Join how = join_of(call, call[4], JoinKind::Inner);
  const bool only_left = how.kind == JoinKind::LeftSemi;
  const bool only_right = how.kind == JoinKind::RightSemi;
  std::vector<JoinedColumn> columns;
  for (std::size_t i = 0; !only_right && i < how.left->schema().size(); ++i)
    columns.push_back({how.left->schema()[i], i});
  for (std::size_t i = 0; !only_left && i < how.right->schema().size(); ++i) {
    const Field& field = how.right->schema()[i];
    // An inner join keeps one of two keys that have the same name.
    const auto key = static_cast<std::size_t>(std::ranges::find(how.right_keys, i) - how.right_keys.begin());
    const bool shared = how.kind == JoinKind::Inner && key < std::min(how.left_keys.size(), how.right_keys.size()) &&
                        how.left->schema()[how.left_keys[key]].name == field.name;
    if (!shared) columns.push_back({field, kAbsent, i});
  }
  return join_tables(std::move(how), std::move(columns));
}

using Groups = std::vector<std::vector<std::size_t>>;

/// The rows of each key, in the order in which the keys first occur.
Groups group_all(const Chunk& keys) {
  KeyNumbers distinct;
  const std::vector<std::uint32_t> numbers = distinct.add(keys);
  std::vector<std::size_t> sizes(distinct.size());
  for (const std::uint32_t number : numbers) ++sizes[number];
  Groups groups(sizes.size());
  for (std::size_t group = 0; group < sizes.size(); ++group) groups[group].reserve(sizes[group]);
  for (std::size_t row = 0; row < keys.rows; ++row) groups[numbers[row]].push_back(row);
  return groups;
}

Groups group_runs(const Chunk& keys, const std::function<bool(std::size_t first, std::size_t row)>& belongs) {
  Groups groups;
  for (std::size_t row = 0; row < keys.rows; ++row) {
    if (row == 0 || !belongs(groups.back().front(), row)) groups.emplace_back();
    groups.back().push_back(row);
  }
  return groups;
}

Chunk keys_of_groups(const Chunk& keys, const Groups& groups) {
  std::vector<std::size_t> firsts;
  for (const auto& rows : groups) firsts.push_back(rows.front());
  return keys.pick(firsts);
}

struct Grouping {
  TablePtr input;
  std::vector<std::size_t> keys;
  std::vector<Value> aggregates;
  bool local = false;
  Value comparer;
  bool single_key = false;  ///< A comparer gets its values, and not records.
  Site site = Site::current();

  SchemaPtr schema_for(std::span<const std::size_t> columns) const {
    std::vector<Field> fields;
    for (const std::size_t column : columns) fields.push_back(input->schema()[column]);
    return input->schema().with(std::move(fields));
  }

  Groups divide(Chunk values) const {
    if (local && !comparer.is_null()) {
      const auto record = RowReader(schema_for(keys)).records(values);
      const auto key = [&](std::size_t row) { return single_key ? key_of(values, row) : record(row); };
      return group_runs(values, [&](std::size_t first, std::size_t row) {
        return equals(comparer.function()(key(first), key(row)), 0);
      });
    }
    if (compares_any_case(comparer)) std::ranges::transform(values.columns, values.columns.begin(), in_upper_case);
    if (!local) return group_all(values);
    return group_runs(values, [&](std::size_t first, std::size_t row) {
      return ValueEqual()(key_of(values, first), key_of(values, row));
    });
  }

  Chunk run(const Request& request) const {
    std::vector<Value> wanted;
    for (const Request::Wanted& one : request.columns) {
      if (one.column >= keys.size()) wanted.push_back(aggregates[one.column - keys.size()]);
    }
    const RowReader reader(input->shared_schema(), wanted);
    Request inner = request.passed_on();
    const std::vector<std::size_t> slots = inner.want(reader.columns());
    for (const Request::Wanted& one : request.columns) {
      if (one.column < keys.size()) inner.want({keys[one.column], one.type});
    }
    const std::vector<std::size_t> key_slots = inner.want(keys);
    const Chunk all = drain(*input, inner);
    const Groups groups = divide(all.only(key_slots));
    const Chunk firsts = keys_of_groups(all.only(key_slots), groups);
    const auto rows = std::make_shared<const Chunk>(all.only(slots));
    const SchemaPtr schema = schema_for(reader.columns());
    Chunk result{groups.size()};
    for (const Request::Wanted& one : request.columns) {
      const auto aggregate = [&](std::size_t group) {
        return aggregates[one.column - keys.size()].function()(stored(schema, rows, groups[group]));
      };
      result.columns.push_back(one.column < keys.size() ? firsts.columns[one.column]
                                                        : each_row(site, groups.size(), aggregate));
    }
    return result;
  }
};

/// A table that is computed as a whole.
TablePtr whole(SchemaPtr schema, const Table& input, const std::function<Chunk(const Request&)>& run) {
  return make_table(std::move(schema), &input, [run, site = Site::current()](const Request& request) {
    return when_read([&run, site, request] {
      try {
        return run(request);
      } catch (const Error& error) {
        site.rethrow(error);
      }
    });
  });
}

Value group(const Call& call) {
  const TablePtr table = call[0].table();
  Grouping grouping{table,   table->schema().require(names_in(call[1])),
                    {},      choice_of(call[3], "GroupKind", 2, 1) == 0,
                    call[4], call[1].is(Kind::Text)};
  std::vector<Field> fields = grouping.schema_for(grouping.keys)->fields();
  for (const auto& entry : entries_in(call[2], 2, 3)) {
    entry[1].function().check_count(1);
    fields.push_back({entry[0].text(), entry[2].is_null() ? any_type() : entry[2]});
    grouping.aggregates.push_back(entry[1]);
  }
  return whole(std::make_shared<Schema>(std::move(fields)), *table,
               [grouping](const Request& request) { return grouping.run(request); });
}

std::vector<std::size_t> columns_but(const Schema& schema, std::span<const std::size_t> left_out) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    if (!std::ranges::contains(left_out, i)) columns.push_back(i);
  }
  return columns;
}

Value pivot_cell(const Value& aggregate, std::vector<Value> values) {
  if (!aggregate.is_null()) return aggregate.function()(Value::list(std::move(values)));
  if (values.size() > 1)
    fail(ErrorKind::Invalid, "There are {} values for one cell. Give Table.Pivot a function such as List.Sum.",
         values.size());
  return values.empty() ? Value() : values.front();
}

Value pivot(const Call& call) {
  const TablePtr table = call[0].table();
  const std::array pair{table->schema().require(call[2].text()), table->schema().require(call[3].text())};
  const std::vector<std::size_t> keys = columns_but(table->schema(), pair);
  std::vector<Field> fields;
  for (const std::size_t key : keys) fields.push_back(table->schema()[key]);
  for (const std::string& name : names_in(call[1])) fields.push_back({name});
  const auto schema = std::make_shared<const Schema>(std::move(fields));
  return whole(schema, *table, [=, aggregate = call[4], site = Site::current()](const Request& request) {
    Request inner = Request::all(*table);
    inner.side_read = request.side_read;
    const Chunk all = drain(*table, inner);
    const Groups groups = group_all(all.only(keys));
    const Chunk firsts = keys_of_groups(all.only(keys), groups);
    // For each new column, its groups and rows, last first.
    KeyMap<std::vector<std::pair<std::size_t, std::size_t>>> places;
    for (std::size_t group = groups.size(); group-- > 0;) {
      for (std::size_t i = groups[group].size(); i-- > 0;)
        places[all.columns[pair[0]].at(groups[group][i])].emplace_back(group, groups[group][i]);
    }
    Chunk result{groups.size()};
    for (const Request::Wanted& one : request.columns) {
      if (one.column < keys.size()) {
        result.columns.push_back(firsts.columns[one.column]);
        continue;
      }
      auto rest = places[(*schema)[one.column].name];
      result.columns.push_back(each_row(site, groups.size(), [&](std::size_t group) {
        checkpoint();
        std::vector<Value> values;
        for (; !rest.empty() && rest.back().first == group; rest.pop_back())
          values.push_back(all.columns[pair[1]].unforced(rest.back().second));
        return pivot_cell(aggregate, std::move(values));
      }));
    }
    return result;
  });
}

/// A row for each cell of those columns that is not null.
TablePtr unpivot(const Call& call, const std::vector<std::size_t>& turned) {
  const TablePtr table = call[0].table();
  const std::vector<std::size_t> kept = columns_but(table->schema(), turned);
  std::vector<Field> fields;
  for (const std::size_t column : kept) fields.push_back(table->schema()[column]);
  fields.push_back({call[2].text(), Type{Kind::Text}});
  fields.push_back({call[3].text()});
  std::vector<Value> names;
  for (const std::size_t column : turned) names.emplace_back(table->schema()[column].name);
  return make_table(table->schema().with(std::move(fields)), table.get(), [=](const Request& request) {
    Request inner = request.passed_on();
    inner.want(turned);
    std::vector<std::size_t> slots;
    for (const Request::Wanted& one : request.columns)
      slots.push_back(one.column < kept.size() ? inner.want({kept[one.column], one.type}) : kAbsent);
    return map_chunks(table->open(inner), [=](Chunk& chunk) {
      std::vector<std::size_t> rows;
      std::array<std::vector<Value>, 2> added;
      for (std::size_t row = 0; row < chunk.rows; ++row) {
        for (std::size_t i = 0; i < names.size(); ++i) {
          if (!has_error(chunk.columns[i], row) && chunk.columns[i].at(row).is_null()) continue;
          rows.push_back(row);
          added[0].push_back(names[i]);
          added[1].push_back(chunk.columns[i].unforced(row));
        }
      }
      Chunk result{rows.size()};
      for (std::size_t i = 0; i < slots.size(); ++i)
        result.columns.push_back(slots[i] == kAbsent ? Cells(added[request.columns[i].column - kept.size()])
                                                     : chunk.columns[slots[i]].pick(rows));
      chunk = std::move(result);
    });
  });
}

/// In the table's order, each once.
std::vector<std::size_t> others(const Call& call) {
  const Schema& schema = call[0].table()->schema();
  return columns_but(schema, schema.require(names_in(call[1])));
}

}  // namespace

void add_table_shapes(Library& library) {
  library.add(
      "Table.Join(table1 as table, key1, table2 as table, key2, optional joinKind as number, optional joinAlgorithm as "
      "number)",
      flat_join);
  library.add(
      "Table.NestedJoin(table1 as table, key1, table2, key2, newColumnName as text, optional joinKind as number)",
      [](const Call& call) { return nested_join(join_of(call, call[5], JoinKind::LeftOuter), call[4].text()); });
  library.add("Table.AddJoinColumn(table1 as table, key1, table2, key2, newColumnName as text)",
              [](const Call& call) { return nested_join(join_of(call, {}, JoinKind::LeftOuter), call[4].text()); });
  library.add(
      "Table.Group(table as table, key, aggregatedColumns as list, optional groupKind as number, optional comparer as "
      "function)",
      group);
  library.add(
      "Table.Pivot(table as table, pivotValues as list, attributeColumn as text, valueColumn as text, optional "
      "aggregationFunction as function)",
      pivot);
  library.add("Table.Unpivot(table as table, pivotColumns as list, attributeColumn as text, valueColumn as text)",
              [](const Call& call) { return unpivot(call, columns_but(call[0].table()->schema(), others(call))); });
  library.add(
      "Table.UnpivotOtherColumns(table as table, pivotColumns as list, attributeColumn as text, valueColumn as text)",
      [](const Call& call) { return unpivot(call, others(call)); });
  library.add("Table.Transpose(table as table, optional columns)", [](const Call& call) {
    const Chunk all = drain(*call[0].table(), Request::all(*call[0].table()), kMaxColumns + 1);
    const SchemaPtr schema = columns_in(call[1], all.rows);
    if (schema->size() != all.rows)
      fail(ErrorKind::Invalid, "There are {} columns for {} rows.", schema->size(), all.rows);
    return stored(schema, all.columns.size(),
                  [&](std::size_t row, std::size_t column) { return all.columns[row].unforced(column); });
  });
  add_enumeration(library, "JoinKind",
                  {"Inner", "LeftOuter", "RightOuter", "FullOuter", "LeftAnti", "RightAnti", "LeftSemi", "RightSemi"});
  add_enumeration(library, "JoinAlgorithm",
                  {"Dynamic", "PairwiseHash", "SortMerge", "LeftHash", "RightHash", "LeftIndex", "RightIndex"});
  add_enumeration(library, "GroupKind", {"Local", "Global"});
}

}  // namespace ck::m
