#include <algorithm>
#include <numeric>
#include <ranges>

#include "source/m/library/entries.h"
#include "source/m/table/folding.h"
#include "source/m/table/key_numbers.h"
#include "source/m/table/steps.h"

namespace ck::m {
namespace {

class ComputedTable final : public Table {
 public:
  ComputedTable(SchemaPtr schema, TablePtr input, std::vector<Output> outputs)
      : Table(std::move(schema), input.get()), input_(std::move(input)), outputs_(std::move(outputs)) {}

  Cursors open(const Request& request) const override {
    checkpoint();
    Request inner = request.passed_on();
    if (std::ranges::all_of(request.columns,
                            [&](const Request::Wanted& one) { return passes(outputs_[one.column]); })) {
      inner.columns = request.columns;
      for (Request::Wanted& one : inner.columns) one.column = outputs_[one.column].inputs.front();
      return input_->open(inner);
    }
    std::vector<std::pair<const Output*, std::vector<std::size_t>>> work;
    for (const Request::Wanted& one : request.columns) {
      const Output& output = outputs_[one.column];
      if (passes(output)) inner.want({output.inputs.front(), one.type, one.whole_days});
      if (output.expects != DataType::Null) inner.want({output.inputs.front(), output.expects});
      work.emplace_back(&output, inner.want(output.inputs));
    }
    return map_chunks(input_->open(inner), [work](Chunk& chunk) {
      std::vector<Cells> columns;
      for (const auto& [output, slots] : work) {
        columns.push_back(output->rule    ? output->rule(chunk.only(slots))
                          : slots.empty() ? Cells(std::vector<Value>(chunk.rows))
                                          : chunk.columns[slots.front()]);
      }
      chunk.columns = std::move(columns);
    });
  }

  Origin origin(std::size_t column) const override {
    const Output& output = outputs_[column];
    if (!passes(output) && !output.relabels) return {};
    const Origin inner = input_->origin(output.inputs.front());
    return {inner.heading, output.relabels.value_or(inner.kind)};
  }

 private:
  static bool passes(const Output& output) { return !output.rule && !output.inputs.empty(); }

  TablePtr input_;
  std::vector<Output> outputs_;
};

class FilteredTable final : public Table {
 public:
  FilteredTable(TablePtr input, std::vector<std::size_t> columns, std::function<RowTest(const Chunk&)> test,
                bool ordered, Folded folded)
      : Table(input->shared_schema(), input.get()),
        input_(std::move(input)),
        columns_(std::move(columns)),
        test_(std::move(test)),
        ordered_(ordered),
        folded_(std::move(folded)) {}

  Cursors open(const Request& request) const override {
    checkpoint();
    Request inner = request;
    if (folded_.condition) inner.conditions.push_back(folded_.condition);
    if (folded_.exact) return input_->open(inner);
    for (const Request::Wanted& hint : folded_.hints) {
      // Compared with a value of another kind, every cell would silently differ.
      DataType& type = inner.columns[inner.want(hint)].type;
      if (hint.type != DataType::Decimal || type < DataType::Integer || type > DataType::Decimal) type = hint.type;
    }
    const std::vector<std::size_t> slots = inner.want(columns_);
    Cursors cursors = input_->open(inner);
    if (ordered_) cursors = one_cursor([all = chain(std::move(cursors))](Chunk& chunk) { return all->next(chunk); });
    return map_chunks(std::move(cursors), [this, slots, test = test_, width = request.columns.size()](Chunk& chunk) {
      std::vector<std::size_t> kept;
      try {
        const RowTest stays = test(chunk.only(slots));
        for (std::size_t row = 0; row < chunk.rows; ++row) {
          if (stays(row)) kept.push_back(row);
        }
      } catch (const Error& error) {
        site_.rethrow(error);
      }
      chunk.columns.resize(width);
      if (kept.size() < chunk.rows) chunk = chunk.pick(kept);
    });
  }

  Origin origin(std::size_t column) const override { return ordered_ ? Origin() : input_->origin(column); }

 private:
  TablePtr input_;
  std::vector<std::size_t> columns_;
  std::function<RowTest(const Chunk&)> test_;
  bool ordered_;
  Folded folded_;
  Site site_ = Site::current();
};

/// The table's columns at those positions, of which some may be absent.
Cursors open_some(const Table& table, const Request& request,
                  const std::function<std::size_t(std::size_t)>& position_of) {
  Request inner = request.passed_on();
  std::vector<std::size_t> slots;
  for (Request::Wanted one : request.columns) {
    one.column = position_of(one.column);
    slots.push_back(one.column == kAbsent ? kAbsent : inner.columns.size());
    if (one.column != kAbsent) inner.columns.push_back(one);
  }
  if (inner.columns.size() == slots.size()) return table.open(inner);
  return map_chunks(table.open(inner), [slots](Chunk& chunk) { chunk = chunk.only(slots); });
}

class CombinedTable final : public Table {
 public:
  CombinedTable(SchemaPtr schema, std::vector<TablePtr> inputs)
      : Table(std::move(schema), inputs.empty() ? nullptr : std::ranges::max(inputs, {}, &Table::depth).get()),
        inputs_(std::move(inputs)) {}

  Cursors open(const Request& request) const override {
    checkpoint();
    Cursors cursors;
    for (const TablePtr& input : inputs_) {
      for (auto& cursor : open_some(*input, request, [&](std::size_t column) { return position(*input, column); }))
        cursors.push_back(std::move(cursor));
    }
    return cursors;
  }

  /// Each input gets all conditions, so only a column that is alike in all of them has an origin.
  Origin origin(std::size_t column) const override {
    checkpoint();
    Origin first;
    for (const TablePtr& input : inputs_) {
      const std::size_t own = position(*input, column);
      const Origin origin = own == kAbsent ? Origin() : input->origin(own);
      if (origin.heading == nullptr || (first.heading != nullptr && !folds_alike(first, origin))) return {};
      first = origin;
    }
    return first;
  }

 private:
  std::size_t position(const Table& input, std::size_t column) const {
    return input.schema().find(schema()[column].name).value_or(kAbsent);
  }

  std::vector<TablePtr> inputs_;
};

class Expander final : public Cursor {
 public:
  struct Plan {
    Site site;
    std::size_t nested = 0;                         ///< Its place in the outer chunks.
    std::optional<std::vector<std::string>> names;  ///< The wanted columns of nested tables.
    std::vector<std::size_t> order;                 ///< The result, among the outer columns and then the inner.
  };
  Expander(std::unique_ptr<Cursor> outer, std::shared_ptr<const Plan> plan)
      : outer_(std::move(outer)), plan_(std::move(plan)) {}

  bool next(Chunk& chunk) override {
    checkpoint();
    if (row_ == rows_.rows) {
      row_ = 0;
      if (!outer_->next(rows_)) {
        rows_ = {};
        return false;
      }
    }
    const std::size_t width = plan_->names ? plan_->names->size() : 1;
    Chunk inner{0, std::vector<Cells>(width)};
    std::vector<std::size_t> owners;
    try {
      while (row_ < rows_.rows && inner.rows < kChunkRows / 4) {
        if (!nested_) open();
        Chunk part;
        const bool more = nested_->next(part);
        // An empty table or list gives one row of nulls.
        if (!more && !any_) part = Chunk{1}.only(std::vector(width, kAbsent));
        if (more || !any_) {
          inner.append(part);
          owners.resize(inner.rows, row_);
        }
        any_ = more && (any_ || part.rows > 0);
        if (more) continue;
        nested_.reset();
        ++row_;
      }
    } catch (const Error& error) {
      plan_->site.rethrow(error);
    }
    chunk = {inner.rows};
    for (const std::size_t slot : plan_->order) {
      const std::size_t outer = rows_.columns.size();
      chunk.columns.push_back(slot < outer ? rows_.columns[slot].pick(owners) : inner.columns[slot - outer]);
    }
    return true;
  }

 private:
  void open() {
    held_ = rows_.columns[plan_->nested].at(row_);
    if (held_.is_null()) {
      nested_ = chain({});
    } else if (plan_->names) {
      const TablePtr table = held_.table();
      Request request;
      for (std::size_t i = 0; i < plan_->names->size(); ++i) request.columns.push_back({i});
      nested_ = chain(open_some(
          *table, request, [&](std::size_t i) { return table->schema().find((*plan_->names)[i]).value_or(kAbsent); }));
    } else {
      if (held_.is(Kind::Table)) held_ = records_of(*held_.table());
      nested_ = make_cursor([&list = held_.list(), done = std::size_t{0}](Chunk& part) mutable {
        std::vector<Value> items(std::min(kChunkRows, list.size() - done));
        for (Value& item : items) item = list.unforced(done++);
        part = {items.size()};
        part.columns.emplace_back(std::move(items));
        return part.rows > 0;
      });
    }
  }

  std::unique_ptr<Cursor> outer_;
  std::shared_ptr<const Plan> plan_;
  Chunk rows_;
  std::size_t row_ = 0;
  Value held_;
  std::unique_ptr<Cursor> nested_;
  bool any_ = false;
};

/// Whether a sample has rows that repeat, and no function could tell those apart. It could tell 0 from -0, or
/// values by their form or metadata.
bool repeats_exactly(const Chunk& inputs) {
  constexpr std::size_t kSampleRows = 256;
  const auto is_exact = [](const Cells& cells) {
    const Column* column = cells.column();
    if (column != nullptr && column->type != DataType::DateTime) return column->type != DataType::Double;
    return std::ranges::all_of(std::views::iota(std::size_t{0}, cells.size()), [&](std::size_t row) {
      const Value value = Site().attempt([&] { return cells.unforced(row); });
      const bool is_plain = value.is(Kind::Number) ? value.number_form() == DataType::Integer
                                                   : value.kind() <= Kind::Text && !value.is(Kind::DateTimeZone);
      return is_plain && !value.has_metadata();
    });
  };
  if (!std::ranges::all_of(inputs.columns, is_exact)) return false;
  const Chunk sample = inputs.slice(0, kSampleRows);
  KeyNumbers distinct;
  distinct.add(sample);
  return distinct.size() * 16 < sample.rows * 15;
}

}  // namespace

Value records_of(const Table& table) {
  Chunk all = drain(table, Request::all(table));
  const std::size_t rows = all.rows;
  return Value::generated_list(rows, RowReader(table.shared_schema()).records(std::move(all)));
}

std::vector<Output> outputs_of(const Table& table) {
  std::vector<Output> outputs;
  for (const Field& field : table.schema().fields()) outputs.push_back({field, {outputs.size()}});
  return outputs;
}

TablePtr compute(TablePtr input, std::vector<Output> outputs) {
  std::vector<Field> fields;
  for (const Output& output : outputs) fields.push_back(output.field);
  SchemaPtr schema = input->schema().with(std::move(fields));
  return std::make_shared<ComputedTable>(std::move(schema), std::move(input), std::move(outputs));
}

Cells each_row(const Site& site, std::size_t rows, const std::function<Value(std::size_t)>& cell) {
  std::vector<Value> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) values.push_back(site.attempt([&] { return cell(row); }));
  return Cells(std::move(values));
}

Cells each_distinct_row(const Site& site, const Chunk& inputs, const std::function<Value(std::size_t)>& cell) {
  if (!repeats_exactly(inputs)) return each_row(site, inputs.rows, cell);
  KeyNumbers distinct;
  const std::vector<std::uint32_t> numbers = distinct.add(inputs);
  std::vector<std::optional<Value>> known(distinct.size());
  return each_row(site, inputs.rows, [&](std::size_t row) {
    std::optional<Value>& shared = known[numbers[row]];
    if (shared) return *shared;
    const std::uint64_t chances = chance_calls();
    Value value = cell(row);
    // A list, a record or metadata may draw its random numbers later.
    if (chance_calls() == chances && value.kind() <= Kind::Text && !value.has_metadata()) shared = value;
    return value;
  });
}

Output::Rule each_value(std::function<Value(const Value&)> change) {
  return [site = Site::current(), change = std::move(change)](const Chunk& chunk) {
    return each_distinct_row(site, chunk, [&](std::size_t row) { return change(chunk.columns.front().at(row)); });
  };
}

TablePtr select_columns(const TablePtr& input, std::span<const std::string> names, MissingField missing) {
  const Schema& schema = input->schema();
  std::vector<Output> outputs;
  for (const std::string& name : names) {
    if (missing == MissingField::Error || schema.find(name)) {
      const std::size_t column = schema.require(name);
      outputs.push_back({{name, schema[column].type, schema[column].any_case}, {column}});
    } else if (missing == MissingField::UseNull) {
      outputs.push_back({{name}});
    }
  }
  return compute(input, std::move(outputs));
}

TablePtr keep_rows(TablePtr input, std::vector<std::size_t> columns, std::function<RowTest(const Chunk&)> test,
                   bool ordered) {
  return std::make_shared<FilteredTable>(std::move(input), std::move(columns), std::move(test), ordered, Folded());
}

TablePtr select_rows(TablePtr input, const Value& condition) {
  const RowReader reader(input->shared_schema(), {&condition, 1});
  Folded folded = fold(*input, condition.function());
  const auto test = [reader, condition](const Chunk& chunk) -> RowTest {
    return [record = reader.records(chunk), &function = condition.function()](std::size_t row) {
      return is_true(function(record(row)));
    };
  };
  return std::make_shared<FilteredTable>(std::move(input), reader.columns(), test, false, std::move(folded));
}

TablePtr slice(const TablePtr& input, std::size_t skipped, std::size_t count) {
  return make_table(input->shared_schema(), input.get(), [=](const Request& request) {
    return one_cursor([all = chain(input->open(request)), skip = skipped, left = count](Chunk& chunk) mutable {
      if (left == 0) all.reset();
      if (left == 0 || !all->next(chunk)) return false;
      const std::size_t first = std::min(skip, chunk.rows);
      chunk = chunk.slice(first, left);
      skip -= first;
      left -= chunk.rows;
      return true;
    });
  });
}

TablePtr combine(std::vector<TablePtr> inputs, SchemaPtr schema) {
  if (!schema) {
    schema = inputs.empty() ? schema_of({}) : inputs.front()->shared_schema();
    for (const TablePtr& input : inputs) {
      std::vector<Field> added;
      for (const Field& field : input->schema().fields()) {
        if (!schema->find(field.name)) added.push_back(field);
      }
      if (added.empty()) continue;
      added.insert_range(added.begin(), schema->fields());
      schema = schema->with(std::move(added));
    }
  }
  return std::make_shared<CombinedTable>(std::move(schema), std::move(inputs));
}

SchemaPtr replace_field(const Schema& schema, std::size_t column, std::span<const Field> fields) {
  std::vector<Field> all = schema.fields();
  all.insert_range(all.erase(all.begin() + static_cast<std::ptrdiff_t>(column)), fields);
  return schema.with(std::move(all));
}

TablePtr expand(const TablePtr& input, std::size_t column, const std::optional<std::vector<std::string>>& names,
                std::vector<Field> fields) {
  SchemaPtr schema = replace_field(input->schema(), column, fields);
  return make_table(
      std::move(schema), input.get(), [=, count = fields.size(), site = Site::current()](const Request& request) {
        const auto is_inner = [&](std::size_t position) { return position >= column && position < column + count; };
        const auto outer = [&](Request::Wanted one) {
          if (one.column >= column) one.column = one.column - count + 1;
          return one;
        };
        Request inner = request.passed_on();
        auto plan = std::make_shared<Expander::Plan>(site, inner.want({column}));
        if (names) plan->names.emplace();
        for (const Request::Wanted& one : request.columns) {
          if (!is_inner(one.column)) inner.want(outer(one));
        }
        for (const Request::Wanted& one : request.columns) {
          plan->order.push_back(is_inner(one.column) ? inner.columns.size() + (names ? plan->names->size() : 0)
                                                     : inner.want(outer(one)));
          if (names && is_inner(one.column)) plan->names->push_back((*names)[one.column - column]);
        }
        Cursors cursors = input->open(inner);
        for (auto& cursor : cursors) cursor = std::make_unique<Expander>(std::move(cursor), plan);
        return cursors;
      });
}

}  // namespace ck::m
