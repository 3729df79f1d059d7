// The rows that a chart needs, out of more than it can draw.

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "dax/convert.h"
#include "dax/functions/table/families.h"
#include "dax/functions/table/headings.h"
#include "dax/functions/table/lanes.h"
#include "dax/functions/table/ordering.h"

namespace ck::dax {
namespace {

using Rows = std::span<const std::uint32_t>;
/// By row. NaN stands for a blank, and for what is not finite.
using Numbers = std::vector<double>;

/// No screen has more.
constexpr std::int64_t kMaxBins = 1 << 24;

Numbers numbers_of(const Vector& values, const Batch& batch) {
  Numbers numbers(values.size(), NAN);
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (values.is_blank(row)) continue;
    if (const double number = as_double(values[row], batch.model().locale); std::isfinite(number))
      numbers[row] = number;
  }
  return numbers;
}

/// The range that some rows have on an axis.
class Axis {
 public:
  Axis(const Numbers& numbers, Rows rows) : numbers_(numbers) {
    for (const std::uint32_t row : rows) {
      least_ = std::fmin(least_, numbers[row]);
      most_ = std::fmax(most_, numbers[row]);
    }
  }

  /// Which of so many equal bins has the row. Blanks have one of their own, after those.
  std::int64_t bin(std::uint32_t row, std::int64_t bins) const {
    if (std::isnan(numbers_[row])) return bins;
    const double share = most_ > least_ ? (numbers_[row] / 2 - least_ / 2) / (most_ / 2 - least_ / 2) : 0;
    return std::min(static_cast<std::int64_t>(share * static_cast<double>(bins)), bins - 1);
  }

 private:
  const Numbers& numbers_;
  double least_ = NAN;
  double most_ = NAN;
};

/// What `choose` gives for about the most bins at which that is not more than `size` rows.
Indices finest(std::size_t size, std::int64_t most_bins, const std::function<Indices(std::int64_t bins)>& choose) {
  Indices best = choose(1);
  for (std::int64_t fits = 1, too_many = most_bins + 1; too_many - fits > std::max<std::int64_t>(1, fits / 64);) {
    const std::int64_t bins = std::min(fits * 8, (fits + too_many) / 2);
    Indices rows = choose(bins);
    (rows.size() <= size ? fits : too_many) = bins;
    if (rows.size() <= size) best = std::move(rows);
  }
  best.resize(std::min(best.size(), size));
  return best;
}

std::int64_t count_at(const Vector& values, std::uint32_t lane, const Batch& batch) {
  return std::clamp<std::int64_t>(as_integer(values[lane], batch.model().locale), 0, kMaxBins);
}

/// A function whose first arguments are a size and a table. `prepare` evaluates what it needs at all rows, and gives
/// what chooses among those of one set. It is not called if no set is too large.
using Chooser = std::function<Indices(Rows rows, std::size_t size, std::uint32_t lane)>;
ExpressionPtr returns_sample(Call& call, const ExpressionPtr& table, const Scope& scope,
                             std::vector<ExpressionPtr> arguments,
                             const std::function<Chooser(const Batch&, const Iteration&)>& prepare) {
  const ExpressionPtr size = arguments.emplace_back(call.scalar(call[0]));
  takes_rows_of(call, *table);
  return call.returns(table->heading, [=](const Batch& batch) {
    const Iteration each(batch, scope, batch.tables(*table), arguments);
    const Tables& all = each.table();
    const Vector sizes = batch.values(*size);
    const Indices rows = sequence(all.rows());
    Indices kept;
    Chooser choose;
    for (std::uint32_t set = 0; set < all.sets(); ++set) {
      const auto wanted = static_cast<std::size_t>(count_at(sizes, each.lane_of(set), batch));
      const Rows own = Rows(rows).subspan(all.begin(set), all.size(set));
      if (own.size() <= wanted) {
        kept.append_range(own);
      } else if (wanted > 0) {
        if (!choose) choose = prepare(batch, each);
        kept.append_range(choose(own, wanted, each.lane_of(set)));
      }
    }
    return keep_rows(all, kept);
  });
}

/// The rows at which a measure is least or greatest, in each run of rows that have the same series and bin.
Indices local_extremes(Rows rows, const RowOrder& series, const Axis& axis, std::span<const Numbers> measures,
                       std::int64_t bins) {
  Indices kept;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::find_if(first, rows.end(), [&, bin = axis.bin(*first, bins)](std::uint32_t row) {
      return axis.bin(row, bins) != bin || series.before(*first, row);
    });
    const auto before = std::ssize(kept);
    for (const Numbers& values : measures) {
      for (const double sign : {1, -1}) {
        const std::uint32_t row = *std::ranges::min_element(
            first, end, {}, [&](std::uint32_t one) { return std::isnan(values[one]) ? HUGE_VAL : sign * values[one]; });
        if (!std::ranges::contains(kept.begin() + before, kept.end(), row)) kept.push_back(row);
      }
    }
    first = end;
  }
  return kept;
}

ExpressionPtr sample_axis(Call& call) {
  const ExpressionPtr table = call.table(call[1]);
  const Scope scope = call.rows(*table);
  std::size_t at = 2;
  const auto bind_columns = [&] {
    std::vector<ExpressionPtr> columns;
    while (call.find_field(call[at], table->heading)) columns.push_back(call.scalar(call[at++], scope));
    return columns;
  };
  const std::vector<ExpressionPtr> drawn = bind_columns();  // The axis, then the measures.
  if (drawn.size() < 2) call.fail(call[at], "A column of the table is expected here, as the axis or a measure.");
  const ExpressionPtr least_points = call.scalar(call[at++]);
  const std::vector<ExpressionPtr> series = bind_columns();
  if (series.empty() && !call.has(at)) ++at;
  if (call.has(at)) call.word(call[at], {"NONE", "ALPHABETICAL"});
  const Direction direction{is_descending(call, call[at + 1], false)};
  const ExpressionPtr most_points = scalar_or(call, at + 2, kMaxBins), most_series = scalar_or(call, at + 3, kMaxBins);
  scalar_or(call, at + 4, 0);  // The search for the bins needs no bound.
  if (call.size() > at + 5) call.fail(call[at + 5], "This argument is one too many.");

  std::vector<ExpressionPtr> all{least_points, most_points, most_series};
  all.append_range(drawn);
  all.append_range(series);
  return returns_sample(call, table, scope, all, [=](const Batch& batch, const Iteration& each) -> Chooser {
    std::vector<Numbers> numbers;
    for (const ExpressionPtr& column : drawn) numbers.push_back(numbers_of(each.values(*column), batch));
    RowOrder lines;
    for (const ExpressionPtr& column : series) lines.add(each.values(*column), direction, batch.reader());
    RowOrder along = lines;
    along.add(each.values(*drawn[0]), {.blanks = Blanks::Last}, batch.reader());
    const std::vector<Vector> limits = values_of(batch, std::span(all).first(3));
    return [=, &batch, sorted = along.sorted(each.table())](Rows own, std::size_t size, std::uint32_t lane) {
      // Each line that is drawn must have room for its least number of points.
      const std::int64_t room =
          static_cast<std::int64_t>(size) / std::max<std::int64_t>(1, count_at(limits[0], lane, batch));
      std::int64_t left = std::max<std::int64_t>(1, std::min(room, count_at(limits[2], lane, batch)));
      Rows rows = Rows(sorted).subspan(own.front(), own.size());
      const auto is_past_last = [&](std::uint32_t one, std::uint32_t next) {
        return lines.before(one, next) && --left == 0;
      };
      if (const auto last = std::ranges::adjacent_find(rows, is_past_last); last != rows.end())
        rows = {rows.begin(), last + 1};
      if (rows.size() <= size) return Indices(rows.begin(), rows.end());
      const Axis axis(numbers[0], rows);
      return finest(size, count_at(limits[1], lane, batch) / 2, [&](std::int64_t bins) {
        batch.reserve(0);
        return local_extremes(rows, lines, axis, std::span(numbers).subspan(1), bins);
      });
    };
  });
}

ExpressionPtr sample_points(Call& call) {
  const ExpressionPtr table = call.table(call[1]);
  const Scope scope = call.rows(*table);
  const std::vector<ExpressionPtr> columns{call.scalar(call[2], scope), call.scalar(call[3], scope),
                                           call.has(4) ? call.scalar(call[4], scope) : scalar_or(call, 4, 1)};
  for (std::size_t ratio = 5; ratio < 7 && call.has(4); ++ratio) {
    const std::optional<Value> value = scalar_or(call, ratio, 0)->constant;
    if (value && as_double(*value, call.model().locale) <= 1)
      call.fail(call[ratio], "With a radius, both ratios must be given, and be above 1.");
  }
  return returns_sample(call, table, scope, columns, [=](const Batch& batch, const Iteration& each) -> Chooser {
    const auto read = [&](std::size_t column) { return numbers_of(each.values(*columns[column]), batch); };
    return [&batch, xs = read(0), ys = read(1), radii = read(2)](Rows rows, std::size_t size, std::uint32_t /*lane*/) {
      const Axis across(xs, rows), up(ys, rows);
      // In each square of a grid, the largest point covers the others.
      return finest(size, kMaxBins, [&](std::int64_t bins) {
        batch.reserve(0);
        std::unordered_map<std::int64_t, std::size_t> places;
        Indices kept;
        for (const std::uint32_t row : rows) {
          const auto [entry, is_new] =
              places.try_emplace(across.bin(row, bins) * (bins + 1) + up.bin(row, bins), kept.size());
          if (is_new) kept.push_back(row);
          if (kept.size() > size) break;
          std::uint32_t& largest = kept[entry->second];
          if (radii[row] > radii[largest] || std::isnan(radii[largest])) largest = row;
        }
        return kept;
      });
    };
  });
}

constexpr FunctionRecord kRecords[] = {
    {"SAMPLEAXISWITHLOCALMINMAX(Size, Table, Axis, Measure..., MinResolution, [Series]..., [Criterion], [Order], "
     "[MaxResolution], [MaxSeries], [MaxIterations]) -> table",
     "For a line chart: the rows at which a measure is least or greatest, in equal bins of the axis.", sample_axis},
    {"SAMPLECARTESIANPOINTSBYCOVER(Size, Table, X, Y, [Radius], [MaxMinRatio], [MaxBlankRatio]) -> table",
     "For a scatter chart: the points that no other one covers.", sample_points},
};

}  // namespace

FunctionFamily chart_functions() { return {"Table", kRecords}; }

}  // namespace ck::dax
