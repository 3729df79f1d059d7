// Table.*: the functions that choose, order, count and fill rows.

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "source/m/library/arguments.h"
#include "source/m/library/families.h"
#include "source/m/table/key_numbers.h"

namespace ck::m {
namespace {

std::size_t count_rows(const Table& table, std::size_t limit = SIZE_MAX) {
  std::size_t rows = 0;
  Chunk chunk;
  for (const auto cursor = chain(table.open({})); rows < limit && cursor->next(chunk);) rows += chunk.rows;
  return rows;
}

/// All rows of the wanted columns, rearranged.
TablePtr rearrange(const TablePtr& input, const std::vector<std::size_t>& columns,
                   const std::function<std::vector<std::size_t>(const Chunk&)>& order) {
  return make_table(input->shared_schema(), input.get(), [=, site = Site::current()](const Request& request) {
    return when_read([=] {
      Request inner = request;
      const std::vector<std::size_t> slots = inner.want(columns);
      try {
        Chunk all = drain(*input, inner);
        const std::vector<std::size_t> positions = order(all.only(slots));
        all.columns.resize(request.columns.size());
        all.rows = positions.size();
        for (Cells& cells : all.columns) cells = cells.pick(positions);
        return all;
      } catch (const Error& error) {
        site.rethrow(error);
      }
    });
  });
}

std::vector<std::size_t> in_order(std::size_t rows) {
  std::vector<std::size_t> positions(rows);
  std::ranges::iota(positions, 0);
  return positions;
}

TablePtr reversed(const TablePtr& input) {
  return rearrange(input, {}, [](const Chunk& all) {
    std::vector<std::size_t> positions = in_order(all.rows);
    std::ranges::reverse(positions);
    return positions;
  });
}

/// The first rows, or all others. They are so many, or else those before the first that fails a condition.
TablePtr leading(const TablePtr& input, const Value& limit, bool keep) {
  if (!limit.is(Kind::Function)) {
    const std::size_t count = limit.is_null() ? 1 : count_of(limit, "count");
    return keep ? slice(input, 0, count) : slice(input, count);
  }
  const RowReader reader(input->shared_schema(), {&limit, 1});
  const auto test = [=, leads = true](const Chunk& chunk) mutable -> RowTest {
    return [&, record = reader.records(chunk)](std::size_t row) {
      leads = leads && is_true(limit.function()(record(row)));
      return leads == keep;
    };
  };
  return keep_rows(input, reader.columns(), test, true);
}

struct SortKey {
  Value by;  ///< The name of a column, or a function of the row.
  bool descending = false;
};

std::vector<SortKey> sort_keys(const Value& criteria) {
  const auto is_pair = [](const Value& value) {
    return value.is(Kind::List) && value.list().size() == 2 && value.list().at(1).is(Kind::Number);
  };
  std::vector<SortKey> keys;
  for (const Value& one :
       criteria.is(Kind::List) && !is_pair(criteria) ? criteria.list().items() : std::vector{criteria}) {
    keys.push_back(is_pair(one) ? SortKey{one.list().at(0), choice_of(one.list().at(1), "Order", 2) == 1}
                                : SortKey{one});
    if (keys.back().by.is(Kind::Function) && keys.back().by.function().required_count() > 1)
      fail(ErrorKind::Unsupported,
           "Sorting with a function that compares two rows is not supported. Give a function of one row.");
  }
  return keys;
}

TablePtr sorted(const TablePtr& input, const std::vector<SortKey>& keys) {
  std::vector<Value> functions;
  for (const SortKey& key : keys) functions.push_back(key.by);
  const RowReader reader(input->shared_schema(), functions);
  std::vector<std::size_t> columns = reader.columns();
  for (const SortKey& key : keys) {
    if (!key.by.is(Kind::Function)) columns.push_back(input->schema().require(key.by.text()));
  }
  return rearrange(input, columns, [keys, reader](const Chunk& all) {
    const auto record = reader.records(all);
    std::size_t slot = all.columns.size();
    std::vector<std::size_t> positions = in_order(all.rows);
    for (const SortKey& key : keys | std::views::reverse) {
      if (!key.by.is(Kind::Function)) {
        sort_rows(positions, all.columns[--slot], key.descending);
        continue;
      }
      std::vector<Value> values(all.rows);
      for (std::size_t row = 0; row < all.rows; ++row) values[row] = key.by.function()(record(row));
      sort_rows(positions, Cells(std::move(values)), key.descending);
    }
    return positions;
  });
}

TablePtr ranked(const Call& call, bool greatest_first) {
  std::vector<SortKey> keys = sort_keys(call[1]);
  for (SortKey& key : keys) key.descending = key.descending != greatest_first;
  return sorted(call[0].table(), keys);
}

Value first_row(const TablePtr& table, const Value& absent) {
  const Value row = buffer(*table, 1)->row(0);
  return row.is_null() ? absent : row;
}

Value distinct(const Call& call) {
  const TablePtr table = call[0].table();
  const auto is_pair = [](const Value& value) {
    return value.is(Kind::List) && value.list().size() == 2 && value.list().at(1).is(Kind::Function);
  };
  std::vector<std::size_t> columns;
  std::vector<bool> any_case;
  if (call[1].is_null() || call[1].is(Kind::Function)) {
    columns = in_order(table->schema().size());
    any_case.assign(columns.size(), compares_any_case(call[1]));
  } else {
    for (const Value& one :
         call[1].is(Kind::List) && !is_pair(call[1]) ? call[1].list().items() : std::vector{call[1]}) {
      columns.push_back(table->schema().require((is_pair(one) ? one.list().at(0) : one).text()));
      any_case.push_back(is_pair(one) && compares_any_case(one.list().at(1)));
    }
  }
  const auto test = [any_case, seen = KeyNumbers()](Chunk keys) mutable -> RowTest {
    for (std::size_t i = 0; i < any_case.size(); ++i) {
      if (any_case[i]) keys.columns[i] = in_upper_case(keys.columns[i]);
    }
    const std::uint32_t known = seen.size();
    return [numbers = seen.add(keys), next = known](std::size_t row) mutable {
      const bool is_new = numbers[row] == next;
      next += is_new ? 1 : 0;
      return is_new;
    };
  };
  return keep_rows(table, std::move(columns), test, true);
}

TablePtr by_errors(const Call& call, bool wanted) {
  const TablePtr table = call[0].table();
  const Schema& schema = table->schema();
  return keep_rows(table, call[1].is_null() ? in_order(schema.size()) : schema.require(names_in(call[1])),
                   [wanted](const Chunk& chunk) -> RowTest {
                     return [wanted, chunk](std::size_t row) {
                       return std::ranges::any_of(chunk.columns,
                                                  [&](const Cells& cells) { return has_error(cells, row); }) == wanted;
                     };
                   });
}

TablePtr fill_down(const TablePtr& input, const Value& names) {
  const std::vector<std::size_t> filled = input->schema().require(names_in(names));
  return make_table(input->shared_schema(), input.get(), [=](const Request& request) {
    return one_cursor([=, all = chain(input->open(request)),
                       above = std::vector<Value>(request.columns.size())](Chunk& chunk) mutable {
      if (!all->next(chunk)) return false;
      for (std::size_t i = 0; i < above.size(); ++i) {
        if (!std::ranges::contains(filled, request.columns[i].column)) continue;
        const Cells& cells = chunk.columns[i];
        chunk.columns[i] = each_row({}, chunk.rows, [&](std::size_t row) {
          if (has_error(cells, row) || !cells.at(row).is_null()) above[i] = cells.unforced(row);
          return above[i];
        });
      }
      return true;
    });
  });
}

/// The rows from `offset` on, `count` of them, give way to others.
TablePtr splice(const TablePtr& input, std::size_t offset, std::size_t count, const Value& records) {
  if (count_rows(*input, offset + count) < offset + count)
    fail(ErrorKind::Invalid, "The table has fewer than the {} rows that the offset and the count need.",
         offset + count);
  return combine({slice(input, 0, offset), from_records(records, input->shared_schema(), MissingField::Error),
                  slice(input, offset + count)});
}

bool any_row(const Call& call, bool wanted) {
  const RowReader reader(call[0].table()->shared_schema(), {&call[1], 1});
  const auto test = [&](const Chunk& chunk) -> RowTest {
    return [&, record = reader.records(chunk)](std::size_t row) {
      return is_true(call[1].function()(record(row))) == wanted;
    };
  };
  return count_rows(*keep_rows(call[0].table(), reader.columns(), test), 1) > 0;
}

/// The rows that have, or that lack, the values of one of the records.
TablePtr matching(const TablePtr& input, const std::vector<Value>& records, bool wanted) {
  const RowReader reader(input->shared_schema());
  return keep_rows(input, reader.columns(), [=](const Chunk& chunk) -> RowTest {
    return [&, record = reader.records(chunk)](std::size_t row) {
      const Value own = record(row);
      return wanted == std::ranges::any_of(records, [&](const Value& sought) {
               return std::ranges::all_of(sought.record().names(), [&](const std::string& name) {
                 return equals(own.record().field(name), sought.record().field(name));
               });
             });
    };
  });
}

Value alternate_rows(const Call& call) {
  const std::size_t offset = count_of(call[1], "offset");
  const std::size_t skip = count_of(call[2], "count");
  const std::size_t period = std::max<std::size_t>(1, skip + count_of(call[3], "count"));
  const auto test = [=, seen = std::size_t{0}](const Chunk& chunk) mutable -> RowTest {
    return [=, first = std::exchange(seen, seen + chunk.rows)](std::size_t row) {
      return first + row < offset || (first + row - offset) % period >= skip;
    };
  };
  return keep_rows(call[0].table(), {}, test, true);
}

}  // namespace

void add_table_rows(Library& library) {
  library.add("Table.SelectRows(table as table, condition as function)",
              [](const Call& call) { return select_rows(call[0].table(), call[1]); });
  library.add("Table.RowCount(table as table)", [](const Call& call) { return count_rows(*call[0].table()); });
  library.add("Table.IsEmpty(table as table)", [](const Call& call) { return count_rows(*call[0].table(), 1) == 0; });
  library.add("Table.MatchesAnyRows(table as table, condition as function)",
              [](const Call& call) { return any_row(call, true); });
  library.add("Table.MatchesAllRows(table as table, condition as function)",
              [](const Call& call) { return !any_row(call, false); });
  library.add("Table.FirstN(table as table, countOrCondition)",
              [](const Call& call) { return leading(call[0].table(), call[1], true); });
  for (const char* name : {"Skip", "RemoveFirstN"}) {
    library.add(format("Table.{}(table as table, optional countOrCondition)", name),
                [](const Call& call) { return leading(call[0].table(), call[1], false); });
  }
  library.add("Table.LastN(table as table, countOrCondition)",
              [](const Call& call) { return reversed(leading(reversed(call[0].table()), call[1], true)); });
  library.add("Table.RemoveLastN(table as table, optional countOrCondition)",
              [](const Call& call) { return reversed(leading(reversed(call[0].table()), call[1], false)); });
  library.add("Table.Range(table as table, offset as number, optional count as number)", [](const Call& call) {
    return slice(call[0].table(), count_of(call[1], "count"),
                 call[2].is_null() ? SIZE_MAX : count_of(call[2], "count"));
  });
  library.add("Table.RemoveRows(table as table, offset as number, optional count as number)", [](const Call& call) {
    return splice(call[0].table(), count_of(call[1], "count"), call[2].is_null() ? 1 : count_of(call[2], "count"),
                  Value::list({}));
  });
  library.add("Table.InsertRows(table as table, offset as number, rows as list)",
              [](const Call& call) { return splice(call[0].table(), count_of(call[1], "count"), 0, call[2]); });
  library.add("Table.ReplaceRows(table as table, offset as number, count as number, rows as list)",
              [](const Call& call) {
                return splice(call[0].table(), count_of(call[1], "count"), count_of(call[2], "count"), call[3]);
              });
  library.add("Table.First(table as table, optional default)",
              [](const Call& call) { return first_row(call[0].table(), call[1]); });
  library.add("Table.Last(table as table, optional default)",
              [](const Call& call) { return first_row(reversed(call[0].table()), call[1]); });
  library.add("Table.FirstValue(table as table, optional default)", [](const Call& call) {
    const Value row = first_row(call[0].table(), {});
    return row.is_null() || row.record().size() == 0 ? call[1] : row.record().at(0);
  });
  library.add("Table.SingleRow(table as table)", [](const Call& call) {
    const TablePtr first = buffer(*call[0].table(), 2);
    if (count_rows(*first) != 1) fail(ErrorKind::Invalid, "The table does not have exactly one row.");
    return first->row(0);
  });
  library.add("Table.Contains(table as table, row as record)",
              [](const Call& call) { return count_rows(*matching(call[0].table(), {call[1]}, true), 1) > 0; });
  library.add("Table.RemoveMatchingRows(table as table, rows as list)",
              [](const Call& call) { return matching(call[0].table(), call[1].list().items(), false); });
  library.add("Table.AlternateRows(table as table, offset as number, skip as number, take as number)", alternate_rows);
  library.add("Table.ReverseRows(table as table)", [](const Call& call) { return reversed(call[0].table()); });
  library.add("Table.Sort(table as table, comparisonCriteria)", [](const Call& call) { return ranked(call, false); });
  for (const bool greatest : {false, true}) {
    const std::string_view name = greatest ? "Max" : "Min";
    library.add(format("Table.{}(table as table, comparisonCriteria, optional default)", name),
                [greatest](const Call& call) { return first_row(ranked(call, greatest), call[2]); });
    library.add(format("Table.{}N(table as table, comparisonCriteria, countOrCondition)", name),
                [greatest](const Call& call) { return leading(ranked(call, greatest), call[2], true); });
  }
  library.add("Table.Distinct(table as table, optional equationCriteria)", distinct);
  library.add("Table.RemoveRowsWithErrors(table as table, optional columns as list)",
              [](const Call& call) { return by_errors(call, false); });
  library.add("Table.SelectRowsWithErrors(table as table, optional columns as list)",
              [](const Call& call) { return by_errors(call, true); });
  library.add("Table.FillDown(table as table, columns as list)",
              [](const Call& call) { return fill_down(call[0].table(), call[1]); });
  library.add("Table.FillUp(table as table, columns as list)",
              [](const Call& call) { return reversed(fill_down(reversed(call[0].table()), call[1])); });
  library.add("Table.Combine(tables as list, optional columns)", [](const Call& call) {
    std::vector<TablePtr> tables;
    for (const Value& table : call[0].list().items()) tables.push_back(table.table());
    return combine(std::move(tables), call[1].is_null() ? nullptr : columns_in(call[1], 0));
  });
  library.add("Table.Repeat(table as table, count as number)", [](const Call& call) {
    const Value copies =
        Value::generated_list(count_of(call[1], "count"), [table = call[0]](std::size_t) { return table; });
    const Schema& schema = call[0].table()->schema();
    if (count_rows(*call[0].table(), 1) == 0) return call[0].table();
    return expand(from_list(copies), 0, schema.names(), schema.fields());
  });
  library.add("Table.Buffer(table as table, optional options as record)", [](const Call& call) {
    const Options options(call[1], {"BufferMode"});
    return buffer(*call[0].table());
  });
  library.add_constant("BufferMode.Eager", 1);
  library.add_constant("BufferMode.Delayed", 2);
  library.add("Table.StopFolding(table as table)", [](const Call& call) {
    const TablePtr table = call[0].table();
    return make_table(table->shared_schema(), table.get(),
                      [table](const Request& request) { return table->open(request); });
  });
}

}  // namespace ck::m
