#include <array>
#include <cmath>
#include <utility>

#include "dax/arithmetic.h"
#include "dax/binder.h"
#include "dax/catalog.h"
#include "dax/convert.h"
#include "dax/filters.h"
#include "dax/functions/core/scanning.h"
#include "dax/functions/table/headings.h"
#include "dax/functions/table/thinning.h"
#include "dax/listing.h"
#include "dax/rule.h"
#include "scan/formula.h"

namespace ck::dax::core {
namespace {

using Scanned = scan::Aggregate::Function;

enum class Fold : std::uint8_t { Sum, Average, Min, Max, Count, Product, CountRows, DistinctCount };

bool is_extreme(Fold fold) { return fold == Fold::Min || fold == Fold::Max; }
bool is_count(Fold fold) { return fold == Fold::Count || fold == Fold::CountRows || fold == Fold::DistinctCount; }

DataType type_of(Fold fold, DataType values) {
  if (is_count(fold)) return DataType::Integer;
  if (is_extreme(fold)) return values;
  if (fold == Fold::Average) return values == DataType::Decimal || values == DataType::Null ? values : DataType::Double;
  return values == DataType::Boolean ? DataType::Integer : values;
}

/// Folds the values of one set, which may come in several runs.
class Accumulator {
 public:
  Accumulator(Fold fold, const tabular::Model& model) : fold_(fold), model_(&model) {}

  void add(const Vector& values, std::uint32_t begin, std::uint32_t end) {
    const bool sums = fold_ == Fold::Sum || fold_ == Fold::Average;
    const ColumnView& view = values.entries().view;
    for (std::uint32_t i = begin; i < end; ++i) {
      const std::uint32_t entry = values.entry(i);
      if (values.entries().is_blank(entry)) continue;
      ++count_;
      if (sums && view.type == DataType::Double) {
        add_real(view.doubles[entry]);
      } else if (sums && view.type == DataType::Integer) {
        whole_ += view.integers[entry];
      } else if (fold_ != Fold::Count) {
        add_value(values.entries().value(entry));
      }
    }
  }

  Value result() const {
    if (count_ == 0) return {};
    if (fold_ == Fold::Count) return count_;
    if (fold_ != Fold::Sum && fold_ != Fold::Average) return best_;
    const double real = std::isfinite(real_) ? real_ + dropped_ : real_;
    if (fold_ == Fold::Average && !has_currency_)
      return (real + static_cast<double>(whole_)) / static_cast<double>(count_);
    Value sum = exact_number(whole_, DataType::Integer);
    if (has_currency_)
      sum = calculate(Arithmetic::Add, sum, exact_number(currency_, DataType::Decimal), model_->locale);
    if (has_real_) sum = calculate(Arithmetic::Add, sum, real, model_->locale);
    if (fold_ == Fold::Average) return calculate(Arithmetic::Divide, sum, count_, model_->locale);
    return has_date_ ? as_type(sum, DataType::DateTime, model_->locale) : sum;
  }

 private:
  /// Keeps what rounding drops, as the scan does.
  void add_real(double value) {
    const double sum = real_ + value;
    dropped_ += std::abs(real_) >= std::abs(value) ? (real_ - sum) + value : (value - sum) + real_;
    real_ = sum;
    has_real_ = true;
  }

  void add_value(const Value& value) {
    if (is_extreme(fold_)) {
      if (best_.is_null() || (fold_ == Fold::Min ? -1 : 1) * compare(value, best_, model_->collation) > 0)
        best_ = value;
      return;
    }
    if (value.type() == DataType::Text) fail(ErrorKind::Invalid, "The text '{:.60}' is not a number.", value.text());
    if (fold_ == Fold::Product) {
      best_ = best_.is_null() ? as_number(value, model_->locale)
                              : calculate(Arithmetic::Multiply, best_, value, model_->locale);
    } else if (value.type() == DataType::Decimal) {
      currency_ += value.decimal().units;
      has_currency_ = true;
    } else if (value.type() <= DataType::Integer) {
      whole_ += as_integer(value, model_->locale);
    } else {
      add_real(as_double(value, model_->locale));
      has_date_ |= value.type() == DataType::DateTime;
    }
  }

  Fold fold_;
  bool has_real_ = false;
  bool has_currency_ = false;
  bool has_date_ = false;
  const tabular::Model* model_;
  std::int64_t count_ = 0;
  Int128 whole_ = 0;
  Int128 currency_ = 0;
  double real_ = 0;
  double dropped_ = 0;
  Value best_;
};

struct Aggregation {
  Fold fold;
  ExpressionPtr table;
  Scope rows;
  ExpressionPtr value;          ///< Null for `CountRows`.
  std::optional<RowTerm> term;  ///< Set if the scan can do it.

  std::vector<scan::Aggregate> aggregates(const scan::Term& of) const {
    switch (fold) {
      case Fold::Sum: return {{Scanned::Sum, of}};
      case Fold::Average: return {{Scanned::Sum, of}, {Scanned::Count, of}};
      case Fold::Min: return {{Scanned::Min, of}};
      case Fold::Max: return {{Scanned::Max, of}};
      case Fold::Count: return {{Scanned::Count, of}};
      case Fold::DistinctCount: return {{Scanned::DistinctCount, of}};
      default: return {{}};
    }
  }

  void plan(const Library& library) {
    const std::optional<Listing>& listing = table->traits->listing;
    if (!listing || !listing->has_rows(library.model()) || fold == Fold::Product) return;
    if (!value) {
      term.emplace();
      return;
    }
    // The dimensions of a cube are not scanned, and can only be counted.
    if (library.is_of_cube() && fold != Fold::DistinctCount) return;
    const bool is_number = value->type >= DataType::Integer && value->type <= DataType::Decimal;
    if (is_count(fold) || is_number || (is_extreme(fold) && value->type == DataType::DateTime))
      term = RowTerm::of(value, rows);
  }

  std::optional<Vector> in_scan(const Batch& batch) const {
    const Listing& listing = *table->traits->listing;
    if (listing.with_blank_row && batch.reader().has_blank_row(listing.table)) return {};
    const std::optional<scan::Term> complete = term->complete(batch);
    const std::optional<semantic::Context> context = complete ? context_of(batch, listing) : std::nullopt;
    const auto totals = context ? scan_totals(batch, *context, listing.table, aggregates(*complete)) : std::nullopt;
    if (!totals) return {};
    if (fold != Fold::Average) return (*totals)[0];
    if (std::optional<Vector> averages = calculate(Arithmetic::Divide, (*totals)[0], (*totals)[1])) return averages;
    std::vector<Value> averages(batch.lanes());
    for (std::size_t i = 0; i < averages.size(); ++i)
      averages[i] = calculate(Arithmetic::Divide, (*totals)[0][i], (*totals)[1][i], 0);
    return Vector(std::move(averages));
  }

  Vector count_rows(const Batch& batch) const {
    const Tables tables = batch.tables(*table);
    Column counts;
    for (std::uint32_t set = 0; set < tables.sets(); ++set) {
      counts.integers.push_back(tables.size(set));
      counts.nulls.push_back(tables.size(set) == 0 ? 1 : 0);
    }
    return tables.by_lane(Vector(std::move(counts)), batch.lanes());
  }

  Vector iterate(const Batch& batch) const {
    // A listing has no repeated rows.
    const Iteration each(batch, rows,
                         table->traits->listing ? rows_with_data(batch, *table, *value) : batch.tables(*table),
                         std::array{value});
    const Tables& tables = each.table();
    std::vector<Value> results;
    Accumulator accumulator(fold, batch.model());
    const auto finish_before = [&](std::uint32_t row) {
      while (results.size() < tables.sets() && tables.ends[results.size()] <= row) {
        results.push_back(std::exchange(accumulator, {fold, batch.model()}).result());
      }
    };
    each.each_run(*value, [&](std::uint32_t first, const Vector& values) {
      const auto end = static_cast<std::uint32_t>(first + values.size());
      for (std::uint32_t row = first; row < end;) {
        finish_before(row);
        const std::uint32_t stop = std::min(end, tables.ends[results.size()]);
        accumulator.add(values, row - first, stop - first);
        row = stop;
      }
    });
    finish_before(tables.rows());
    return tables.by_lane(Vector(std::move(results)), batch.lanes());
  }

  Vector operator()(const Batch& batch) const {
    try {
      if (std::optional<Vector> scanned = term ? in_scan(batch) : std::nullopt) return *std::move(scanned);
    } catch (const scan::Overflow&) {
      // A currency divided by zero has a value, which the scan cannot hold.
      return iterate(batch);
    }
    check(fold != Fold::DistinctCount, "a scan counts the values of a column");
    return value ? iterate(batch) : count_rows(batch);
  }
};

ExpressionPtr bind_fold(Call& call, Fold fold, const Syntax& table_node, const Syntax* value_node) {
  Aggregation aggregation{fold, call.note(call.binder().table(table_node))};
  const Expression& table = *aggregation.table;
  Traits& traits = call.traits();
  traits.support = table.traits->support;
  if (value_node != nullptr) {
    aggregation.rows = call.rows(table);
    aggregation.value = call.scalar(*value_node, aggregation.rows);
    needs_value_at_rows(call, table, *aggregation.value);
  }
  aggregation.plan(call.binder().library());
  const std::optional<Listing>& listing = table.traits->listing;
  if (aggregation.term && aggregation.term->unknowns.empty() && listing->conditions.empty()) {
    traits.shares_lanes = false;
    for (const scan::Aggregate& aggregate : aggregation.aggregates(aggregation.term->term)) {
      if (!listing->ignores_filters && !listing->with_blank_row) traits.totals.push_back({listing->table, aggregate});
    }
  }
  if (value_node == nullptr && !aggregation.term) traits.shares_lanes = false;
  const DataType type = type_of(fold, aggregation.value ? aggregation.value->type : DataType::Null);
  return call.returns(type, std::move(aggregation));
}

template <Fold kFold>
ExpressionPtr bind_iterator(Call& call) {
  return bind_fold(call, kFold, call[0], &call[1]);
}

Syntax table_named(std::string_view name, Position position) {
  Syntax table = Syntax::named(name, position);
  table.is_quoted = true;
  return table;
}

/// The table that the first argument is a column of, and that column by its full name. Its type is `Null` if the query
/// defines it.
struct ColumnArgument {
  Syntax table;
  Syntax column;
  DataType type = DataType::Null;

  explicit ColumnArgument(Call& call) : column(call[0]) {
    const Position position = call[0].position;
    if (const std::optional<tabular::ColumnId> found = call.find_column(column)) {
      const Field field = Field::of(call.model(), *found);
      column = Syntax::column(field.table, field.name, position);
      type = field.type;
    } else if (Definitions* own = call.binder().setting().definitions;
               own == nullptr || (own->find_column(column) == nullptr && !own->find_variable(column.table, true))) {
      call.column(column);
    }
    table = table_named(column.table, position);
  }
};

template <Fold kFold>
ExpressionPtr bind_column(Call& call) {
  const ColumnArgument source(call);
  if ((source.type == DataType::Text && !is_extreme(kFold) && !is_count(kFold)) ||
      (source.type == DataType::Boolean && !is_count(kFold))) {
    call.fail(call[0],
              format("{} cannot work with a column of the type {}.", call.syntax().name, to_string(source.type)));
  }
  if (kFold == Fold::DistinctCount && source.type == DataType::Null) call.column(call[0]);
  if (source.type == DataType::Text && is_extreme(kFold)) {
    return bind_fold(call, kFold, Syntax::call("DISTINCT", {source.column}, call[0].position), &source.column);
  }
  return bind_fold(call, kFold, source.table, &source.column);
}

/// Booleans count as 1 and 0, and text as 0.
template <Fold kFold>
ExpressionPtr bind_any_column(Call& call) {
  const ColumnArgument source(call);
  if (source.type != DataType::Text && source.type != DataType::Boolean)
    return bind_fold(call, kFold, source.table, &source.column);
  const Position position = call[0].position;
  const Syntax number = source.type == DataType::Text
                            ? Syntax::literal(0, position)
                            : Syntax::call("*", {source.column, Syntax::literal(1, position)}, position);
  return bind_fold(call, kFold, source.table, &number);
}

template <Fold kFold>
ExpressionPtr bind_extreme(Call& call) {
  if (call.size() == 1) return bind_column<kFold>(call);
  const std::vector<ExpressionPtr> both{call.scalar(call[0]), call.scalar(call[1])};
  const DataType type = common_type(both);
  call.traits().support = either(both[0]->traits->support, both[1]->traits->support);
  return returns_rule(call, type, both, [type](const Arguments& given) {
    const int order = compare(given[0], given[1], given.model.collation);
    const Value& result = given[(order == 0 ? given[0].is_null() : (order < 0) != (kFold == Fold::Min)) ? 1 : 0];
    return common_type(result.type(), type) == type ? as_type(result, type, given.model.locale) : result;
  });
}

ExpressionPtr bind_count_rows(Call& call) {
  if (call.has(0)) return bind_fold(call, Fold::CountRows, call[0], nullptr);
  const std::optional<tabular::TableId>& home = call.binder().setting().home;
  if (!home) call.fail(call.syntax(), "COUNTROWS needs a table here, because the expression is not in one.");
  return bind_fold(call, Fold::CountRows, table_named(call.model().tables[*home].name, call.syntax().position),
                   nullptr);
}

ExpressionPtr bind_count_blank(Call& call) {
  const ColumnArgument source(call);
  const Position position = call[0].position;
  const Syntax test = source.type == DataType::Text
                          ? Syntax::call("=", {source.column, Syntax::literal("", position)}, position)
                          : Syntax::call("ISBLANK", {source.column}, position);
  return bind_fold(call, Fold::CountRows, Syntax::call("FILTER", {source.table, test}, position), nullptr);
}

ExpressionPtr bind_distinct_count_no_blank(Call& call) {
  const ColumnArgument source(call);
  const Position position = call[0].position;
  const Syntax test = Syntax::call("NOT", {Syntax::call("ISBLANK", {source.column}, position)}, position);
  call.column(call[0]);
  return bind_fold(call, Fold::DistinctCount, Syntax::call("FILTER", {source.table, test}, position), &source.column);
}

constexpr auto kRecords = std::to_array<FunctionRecord>({
    {"SUM(Column) -> any", "The sum of its values.", bind_column<Fold::Sum>},
    {"SUMX(Table, Expression) -> any", "The sum of an expression over the rows.", bind_iterator<Fold::Sum>},
    {"AVERAGE(Column) -> any", "The mean of its values that are not blank.", bind_column<Fold::Average>},
    {"AVERAGEA(Column) -> any", "AVERAGE, in which true is 1, and false and text are 0.",
     bind_any_column<Fold::Average>},
    {"AVERAGEX(Table, Expression) -> any", "The mean of an expression over the rows.", bind_iterator<Fold::Average>},
    {"MIN(ColumnOrValue, [Value]) -> any", "The least value of a column, or the lesser of two.",
     bind_extreme<Fold::Min>},
    {"MINA(Column) -> any", "MIN, in which true is 1, and false and text are 0.", bind_any_column<Fold::Min>},
    {"MINX(Table, Expression) -> any", "The least value of an expression over the rows.", bind_iterator<Fold::Min>},
    {"MAX(ColumnOrValue, [Value]) -> any", "The greatest value of a column, or the greater of two.",
     bind_extreme<Fold::Max>},
    {"MAXA(Column) -> any", "MAX, in which true is 1, and false and text are 0.", bind_any_column<Fold::Max>},
    {"MAXX(Table, Expression) -> any", "The greatest value of an expression over the rows.", bind_iterator<Fold::Max>},
    {"PRODUCT(Column) -> any", "The product of its values.", bind_column<Fold::Product>},
    {"PRODUCTX(Table, Expression) -> any", "The product of an expression over the rows.", bind_iterator<Fold::Product>},
    {"COUNT(Column) -> integer", "The number of rows in which it is not blank.", bind_column<Fold::Count>},
    {"COUNTA(Column) -> integer", "The same as COUNT.", bind_column<Fold::Count>},
    {"COUNTX(Table, Expression) -> integer", "The number of rows for which an expression is not blank.",
     bind_iterator<Fold::Count>},
    {"COUNTAX(Table, Expression) -> integer", "The same as COUNTX.", bind_iterator<Fold::Count>},
    {"COUNTBLANK(Column) -> integer", "The number of rows in which it is blank or empty text.", bind_count_blank},
    {"COUNTROWS([Table]) -> integer", "The number of rows.", bind_count_rows},
    {"DISTINCTCOUNT(Column) -> integer", "The number of its distinct values, the blank among them.",
     bind_column<Fold::DistinctCount>},
    {"DISTINCTCOUNTNOBLANK(Column) -> integer", "The number of its distinct values that are not blank.",
     bind_distinct_count_no_blank},
    {"APPROXIMATEDISTINCTCOUNT(Column) -> integer", "The same as DISTINCTCOUNT.", bind_column<Fold::DistinctCount>},
});

}  // namespace

Records aggregates() { return kRecords; }

}  // namespace ck::dax::core
