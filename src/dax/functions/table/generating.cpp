// Tables that are made from nothing but their arguments.

#include <algorithm>
#include <array>
#include <cmath>

#include "base/date.h"
#include "dax/convert.h"
#include "dax/functions/table/families.h"
#include "dax/functions/table/headings.h"
#include "dax/functions/table/lanes.h"
#include "dax/functions/time/days.h"

namespace ck::dax {
namespace {

DataType declared_type(Call& call, const Syntax& node) {
  using enum DataType;
  constexpr DataType kTypes[] = {Boolean, Boolean, Decimal, Decimal, DateTime, Double, Integer, Integer, Text, Text};
  return kTypes[call.word(
      node, {"BOOLEAN", "LOGICAL", "CURRENCY", "DECIMAL", "DATETIME", "DOUBLE", "INTEGER", "INT64", "STRING", "TEXT"})];
}

ExpressionPtr data_table(Call& call) {
  const Syntax& rows = call[call.size() - 1];
  if (call.size() % 2 == 0 || rows.kind != Syntax::Kind::Rows)
    call.fail(rows, "Expected a name and a type for each column, and then the rows, as in {{1, \"a\"}, {2, \"b\"}}.");
  Heading heading;
  for (std::size_t i = 0; i + 1 < call.size(); i += 2)
    add_field(call, call[i], heading, {.name = call.text(call[i]), .type = declared_type(call, call[i + 1])});

  std::vector<ExpressionPtr> cells;  // Row by row. Null where a value is left out.
  for (const Syntax& row : rows.arguments) {
    if (row.kind != Syntax::Kind::Rows || row.arguments.size() != heading.size())
      call.fail(row, ck::format("Expected a row of {} values between braces.", heading.size()));
    for (const Syntax& cell : row.arguments)
      cells.push_back(cell.kind == Syntax::Kind::Omitted ? nullptr : call.scalar(cell));
    for (std::size_t i = 0; i < heading.size(); ++i) {
      const ExpressionPtr& cell = cells[cells.size() - heading.size() + i];
      if (cell && !cell->constant && !cell->is_blank) call.fail(row.arguments[i], "Expected a constant.");
    }
  }
  return call.returns(heading, [=](const Batch& batch) {
    Tables result{.ends = {static_cast<std::uint32_t>(cells.size() / heading.size())}};
    for (std::size_t i = 0; i < heading.size(); ++i) {
      std::vector<Value> values;
      for (std::size_t cell = i; cell < cells.size(); cell += heading.size())
        values.push_back(cells[cell] ? cells[cell]->constant.value_or(Value()) : Value());
      result.columns.emplace_back(converted(Vector(std::move(values)), heading[i].type, batch.model().locale));
    }
    return result;
  });
}

/// Evenly spaced values, in the units in which a column stores them.
struct Series {
  Int128 start = 0, step = 0;
  double real_start = 0, real_step = 0;
  std::uint64_t size = 0;

  static constexpr std::uint64_t kEndless = std::uint64_t{1} << 40;

  static Series whole(Int128 start, Int128 end, Int128 step) {
    if (step <= 0) fail(ErrorKind::Invalid, "The increment must be above zero.");
    const Int128 size = end < start ? 0 : (end - start) / step + 1;
    return {.start = start, .step = step, .size = static_cast<std::uint64_t>(std::min<Int128>(size, kEndless))};
  }

  static Series real(double start, double end, double step) {
    if (!(step > 0)) fail(ErrorKind::Invalid, "The increment must be above zero.");
    // An end that the steps miss only by rounding is reached.
    const double steps = std::floor((end - start) / step + 1e-9);
    if (std::isnan(steps)) fail(ErrorKind::Invalid, "The start and the end must be numbers.");
    return {.real_start = start,
            .real_step = step,
            .size = static_cast<std::uint64_t>(std::clamp(steps + 1, 0.0, static_cast<double>(kEndless)))};
  }

  static Series days(Day first, Day last) {
    return whole(start_of(first).microseconds, start_of(last).microseconds, kMicrosecondsPerDay);
  }

  void append_to(Column& column) const {
    for (std::uint64_t i = 0; i < size; ++i) {
      if (column.type == DataType::Double) {
        column.doubles.push_back(real_start + static_cast<double>(i) * real_step);
      } else if (column.type == DataType::Decimal) {
        column.decimals.push_back(start + i * step);
      } else {
        column.integers.push_back(static_cast<std::int64_t>(start + i * step));
      }
    }
  }
};

/// A table of one column, with the series that `rule` makes of each lane's arguments.
ExpressionPtr series_table(Call& call, const Field& field, const std::vector<ExpressionPtr>& arguments,
                           const std::function<Series(const Batch&, std::span<const Value>)>& rule) {
  return call.returns(Heading{field}, [=](const Batch& batch) {
    const std::vector<Vector> vectors = values_of(batch, arguments);
    semantic::LaneClasses classes = alike(batch, {}, vectors);
    Column column;
    column.reset(field.type, field.type == DataType::Decimal ? Decimal::kCurrencyScale : 0);
    Tables result{.set_of = share(std::move(classes.class_of))};
    for (const std::uint32_t lane : classes.firsts) {
      std::vector<Value> values;
      for (const Vector& vector : vectors) {
        if (vector.is_blank(lane)) fail(ErrorKind::Invalid, "No argument may be blank.");
        values.push_back(vector[lane]);
      }
      const Series series = rule(batch, values);
      batch.reserve(result.rows() + series.size);
      series.append_to(column);
      result.ends.push_back(static_cast<std::uint32_t>(column.size()));
    }
    result.columns.emplace_back(Vector(std::move(column)));
    return result;
  });
}

DataType series_type(std::span<const ExpressionPtr> arguments) {
  const auto has = [&](DataType type) {
    return std::ranges::any_of(arguments, [&](const ExpressionPtr& argument) { return argument->type == type; });
  };
  if (arguments[0]->type == DataType::DateTime || arguments[1]->type == DataType::DateTime) return DataType::DateTime;
  if (has(DataType::Double) || has(DataType::Null) || has(DataType::Text)) return DataType::Double;
  return has(DataType::Decimal) ? DataType::Decimal : DataType::Integer;
}

ExpressionPtr generate_series(Call& call) {
  const std::vector arguments = {call.scalar(call[0]), call.scalar(call[1]), scalar_or(call, 2, 1)};
  const DataType type = series_type(arguments);
  return series_table(call, {.name = "Value", .type = type}, arguments,
                      [=](const Batch& batch, std::span<const Value> values) {
                        const int locale = batch.model().locale;
                        const auto real = [&](std::size_t i) { return as_double(values[i], locale); };
                        if (type == DataType::Double) return Series::real(real(0), real(1), real(2));
                        const auto units = [&](std::size_t i) -> Int128 {
                          if (type == DataType::Integer) return as_integer(values[i], locale);
                          if (type == DataType::Decimal) return as_type(values[i], type, locale).decimal().units;
                          if (i < 2) return as_date(values[i], locale).microseconds;
                          return as_integer(real(i) * kMicrosecondsPerDay, locale);
                        };
                        return Series::whole(units(0), units(1), units(2));
                      });
}

const Field kDateField = {.name = "Date", .type = DataType::DateTime};

ExpressionPtr calendar(Call& call) {
  return series_table(call, kDateField, {call.scalar(call[0]), call.scalar(call[1])},
                      [](const Batch& batch, std::span<const Value> values) {
                        const DateTime first = as_date(values[0], batch.model().locale);
                        const DateTime last = as_date(values[1], batch.model().locale);
                        if (day_of(first) > day_of(last))
                          fail(ErrorKind::Invalid, "The start, {}, is after the end, {}.", to_iso(first), to_iso(last));
                        return Series::days(day_of(first), day_of(last));
                      });
}

ExpressionPtr calendar_auto(Call& call) {
  const tabular::Model& model = call.model();
  const Position position = call.syntax().position;
  std::vector<ExpressionPtr> extremes;
  for (const tabular::Table& table : model.tables) {
    for (const tabular::ColumnId id : table.columns) {
      const tabular::Column& column = model.columns[id];
      if (column.name.empty()) continue;
      if (table.formula || column.kind != tabular::Column::Kind::Data || column.type != DataType::DateTime) continue;
      for (const char* function : {"MIN", "MAX"})
        extremes.push_back(call.scalar(Syntax::call(function, {column_syntax(model, id, position)}, position)));
    }
  }
  return series_table(
      call, kDateField, {scalar_or(call, 0, 12)}, [=](const Batch& batch, std::span<const Value> values) {
        const std::int64_t last_month = as_integer(values[0], batch.model().locale);
        if (last_month < 1 || last_month > 12)
          fail(ErrorKind::Invalid, "The last month of the year must be from 1 to 12, not {}.", last_month);
        std::vector<Day> days;
        for (const Vector& extreme : values_of(unfiltered(batch), extremes)) {
          if (!extreme.is_blank(0)) days.push_back(day_of(extreme[0].date_time()));
        }
        if (days.empty()) fail(ErrorKind::Invalid, "The model has no dates outside calculated columns and tables.");
        const Periods years = Periods::years_ending(static_cast<int>(last_month), 31);
        return Series::days(years.around(std::ranges::min(days)).first, years.around(std::ranges::max(days)).last);
      });
}

constexpr FunctionRecord kRecords[] = {
    {"DATATABLE(Name, Type, [Name, Type]..., Rows) -> table", "A table of constants, with typed columns.", data_table},
    {"GENERATESERIES(Start, End, [Increment]) -> table",
     "A column [Value] of evenly spaced numbers or dates, from the start up to the end.", generate_series},
    {"CALENDAR(Start, End) -> table", "A column [Date] of all days from the start to the end.", calendar},
    {"CALENDARAUTO([LastMonthOfYear]) -> table",
     "A column [Date] of the whole years that span the dates in the model's source columns.", calendar_auto},
};

}  // namespace

FunctionFamily generating_functions() { return {"Table", kRecords}; }

}  // namespace ck::dax
