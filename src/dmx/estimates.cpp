#include "dmx/estimates.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "base/arithmetic.h"
#include "base/date.h"
#include "dmx/values.h"
#include "mining/columns.h"

namespace ck::dmx {
namespace {

using mining::Outcome;

constexpr std::size_t kMaxSteps = 10'000;

Field value_field(const Focus& focus, std::size_t column) {
  const mining::Attribute* attribute = focus.attribute_of(column);
  const bool is_presence = attribute != nullptr && attribute->kind == mining::Attribute::Kind::Presence;
  return {.name = focus.model().columns[column].name,
          .type = is_presence ? DataType::Boolean : focus.source_of(column).type,
          .buckets = attribute,
          .is_state = true};
}

/// A field, and after it one for each statistic. Those before `shown` are shown.
void add_estimated(std::vector<Field>& fields, const Field& field, Statistic shown = Statistic::Support,
                   bool with_node = false) {
  fields.push_back(field);
  for (std::size_t i = 0; i < kStatisticNames.size(); ++i) {
    const bool is_node = static_cast<Statistic>(i) == Statistic::NodeId;
    const bool is_shown = is_node ? with_node : static_cast<Statistic>(i) < shown;
    fields.push_back({.name = std::string(kStatisticNames[i]),
                      .type = is_node ? DataType::Text : DataType::Double,
                      .access = is_shown ? Field::Access::Shown : Field::Access::Named,
                      .about = field.name});
  }
}

void add_estimated(std::vector<Field>& fields, const Field& field, const TableOptions& options) {
  add_estimated(fields, field, options.with_statistics ? Statistic::Variance : Statistic::Support, options.with_node);
}

void add_outcome(Focus& focus, const Outcome* outcome, Rows& rows) {
  rows.cells.push_back({outcome != nullptr ? focus.trained().value_of(*outcome) : Value()});
  for (std::size_t i = 0; i < kStatisticNames.size(); ++i)
    rows.cells.push_back({outcome != nullptr ? statistic_of(focus, *outcome, static_cast<Statistic>(i)) : Value()});
}

std::vector<Field> histogram_fields(const Focus& focus, std::size_t column) {
  std::vector<Field> fields;
  add_estimated(fields, value_field(focus, column), Statistic::NodeId);
  return fields;
}

Rows histogram_rows(Focus& focus, std::span<const Outcome> histogram) {
  Rows rows{.width = 1 + kStatisticNames.size()};
  rows.cells.reserve(rows.width * histogram.size());
  for (const Outcome& outcome : histogram) add_outcome(focus, &outcome, rows);
  return rows;
}

std::vector<std::size_t> predicted_columns(const Focus& focus, std::size_t table) {
  std::vector<std::size_t> columns = mining::value_columns(focus.structure(), focus.model(), table);
  std::erase_if(columns,
                [&](std::size_t column) { return !mining::is_predicted(focus.model().columns[column].usage); });
  return columns;
}

std::pair<std::size_t, std::size_t> steps_of(const TableOptions& options) {
  const std::size_t first = options.first ? options.first() : 1;
  const std::size_t last = options.last ? options.last() : 1;
  if (first < 1 || last < first) {
    fail(ErrorKind::Invalid,
         "The steps from {} to {} cannot be predicted. They count from 1, the first after the data.", first, last);
  }
  if (last > kMaxSteps) fail(ErrorKind::Limit, "A prediction cannot reach more than {} steps ahead.", kMaxSteps);
  return {first, last};
}

/// The rows that a nested table may have, as the attributes of their presence.
class Items {
 public:
  Items(const Focus& focus, std::size_t table)
      : table_(table), key_(mining::columns_with(focus.structure(), focus.model(), table, mining::Content::Key).at(0)) {
    const std::vector<mining::Attribute>& attributes = focus.trained().attributes();
    for (std::size_t i = 0; i < attributes.size(); ++i) {
      if (attributes[i].column == table) by_key_[key_of(attributes[i].key, focus.structure().collation)] = i;
    }
  }

  std::size_t key_column() const { return key_; }

  std::vector<Outcome> predict(Focus& focus, const TableOptions& options) const {
    const std::vector<std::size_t> given = in_case(focus);
    std::vector<Outcome> outcomes;
    if (!mining::is_predicted(focus.model().columns[table_].usage)) {
      for (const std::size_t attribute : given)
        outcomes.push_back({.attribute = attribute, .state = 1, .probability = 1, .adjusted_probability = 1});
      return outcomes;
    }
    outcomes = focus.predictor().rows(focus.index(), table_);
    if (options.rows != TableOptions::Rows::Inclusive) {
      std::erase_if(outcomes, [&](const Outcome& outcome) {
        return std::ranges::binary_search(given, outcome.attribute) == (options.rows == TableOptions::Rows::Exclusive);
      });
    }
    if (options.rank != Statistic::Probability) {
      std::ranges::stable_sort(outcomes, std::greater(),
                               options.rank == Statistic::Support ? &Outcome::support : &Outcome::adjusted_probability);
    }
    return outcomes;
  }

 private:
  std::vector<std::size_t> in_case(const Focus& focus) const {
    const std::vector<mining::ModelColumn>& columns = focus.model().columns;
    const auto [begin, end] = focus.cases().rows(columns[table_].source, focus.index());
    std::vector<std::size_t> given;
    for (std::size_t row = begin; row < end; ++row) {
      const Value key = focus.cases().value(columns[key_].source, row);
      const auto found = by_key_.find(key_of(key, focus.structure().collation));
      if (!key.is_null() && found != by_key_.end()) given.push_back(found->second);
    }
    std::ranges::sort(given);
    given.erase(std::ranges::unique(given).begin(), given.end());
    return given;
  }

  std::size_t table_;
  std::size_t key_;
  absl::flat_hash_map<std::string, std::size_t> by_key_;
};

/// The focus stands at the first series of a key.
std::vector<mining::Forecast> forecast(const Focus& focus, std::size_t column, std::size_t first, std::size_t last) {
  const std::vector<mining::Series>& series = focus.trained().series();
  for (std::size_t i = focus.index(); i < series.size() && series[i].key == series[focus.index()].key; ++i) {
    if (series[i].column == column) return focus.trained().forecast(i, first, last);
  }
  return {};
}

}  // namespace

Value statistic_of(Focus& focus, const Outcome& outcome, Statistic statistic) {
  switch (statistic) {
    case Statistic::Support: return outcome.support;
    case Statistic::Probability: return outcome.probability;
    case Statistic::AdjustedProbability: return outcome.adjusted_probability;
    case Statistic::Variance: return outcome.variance;
    case Statistic::Stdev: return std::sqrt(outcome.variance);
    case Statistic::NodeId: return outcome.node ? Value(focus.nodes()[*outcome.node].name) : Value();
  }
  std::unreachable();
}

bool is_missing(const Focus& focus, const Outcome& outcome) {
  return focus.trained().attributes()[outcome.attribute].is_continuous() ? std::isnan(outcome.number)
                                                                         : outcome.state == mining::kMissing;
}

const Outcome* likeliest(const Focus& focus, std::span<const Outcome> histogram, bool include_null) {
  for (const Outcome& outcome : histogram) {
    if (include_null || !is_missing(focus, outcome)) return &outcome;
  }
  return nullptr;
}

mining::State bucket_of(const mining::Attribute& attribute, const Value& value) {
  const double number = value.type() == DataType::DateTime
                            ? static_cast<double>(value.date_time().microseconds) / kMicrosecondsPerDay
                            : arithmetic::to_double(value);
  const auto first = attribute.edges.begin();
  return static_cast<mining::State>(std::upper_bound(first + 1, attribute.edges.end() - 1, number) - first);
}

bool is_predictable(const Focus& focus, std::size_t column) {
  return mining::is_predicted(focus.model().columns[column].usage) || !predicted_columns(focus, column).empty();
}

bool is_sequence(const Focus& focus, std::size_t column) {
  return !mining::columns_with(focus.structure(), focus.model(), column, mining::Content::KeySequence).empty();
}

std::size_t attribute_index(const Focus& focus, std::size_t column) {
  const mining::Attribute* attribute = focus.attribute_of(column);
  check(attribute != nullptr, "a predicted column has an attribute");
  return static_cast<std::size_t>(attribute - focus.trained().attributes().data());
}

Term predicted_value(const std::shared_ptr<Focus>& focus, std::size_t column, bool include_null) {
  const Field field = value_field(*focus, column);
  if (focus->kind() == Focus::Kind::Series) {
    return {field, [focus, column, type = field.type] {
              const std::optional<Outcome> step = next_step(*focus, column);
              return Cell{step ? mining::value_from(step->number, type) : Value()};
            }};
  }
  return {field, [focus, include_null, attribute = attribute_index(*focus, column)] {
            const Outcome* outcome = likeliest(*focus, focus->histogram(attribute), include_null);
            return Cell{outcome != nullptr ? focus->trained().value_of(*outcome) : Value()};
          }};
}

Term predicted_histogram(const std::shared_ptr<Focus>& focus, std::size_t column) {
  return table_term(histogram_fields(*focus, column), [focus, attribute = attribute_index(*focus, column)] {
    return histogram_rows(*focus, focus->histogram(attribute));
  });
}

Term predicted_rows(const std::shared_ptr<Focus>& focus, std::size_t table, const TableOptions& options) {
  const auto items = std::make_shared<const Items>(*focus, table);
  const std::vector<std::size_t> columns = predicted_columns(*focus, table);
  std::vector<Field> fields;
  add_estimated(fields, value_field(*focus, items->key_column()), options);
  for (const std::size_t column : columns) add_estimated(fields, value_field(*focus, column));
  return table_term(std::move(fields), [focus, items, columns, options] {
    const std::vector<Outcome> outcomes = items->predict(*focus, options);
    const std::size_t count = std::min(outcomes.size(), options.last ? options.last() : SIZE_MAX);
    Rows rows;
    for (const Outcome& outcome : std::span(outcomes).first(count)) {
      add_outcome(*focus, &outcome, rows);
      // The attributes of a row's columns follow that of its presence.
      std::size_t attribute = outcome.attribute;
      for (const std::size_t column : columns) {
        while (focus->trained().attributes().at(attribute).column != column) ++attribute;
        add_outcome(*focus, likeliest(*focus, focus->histogram(attribute), false), rows);
      }
    }
    return rows;
  });
}

Term predicted_steps(const std::shared_ptr<Focus>& focus, std::size_t table, const TableOptions& options) {
  const mining::Structure& structure = focus->structure();
  const std::size_t key = mining::columns_with(structure, focus->model(), table, mining::Content::KeySequence).at(0);
  const std::size_t column = mining::value_columns(structure, focus->model(), table).at(0);
  const auto wants_histogram = std::make_shared<bool>(false);
  std::vector<Field> fields = {{"$SEQUENCE", DataType::Integer}, value_field(*focus, key)};
  add_estimated(fields, value_field(*focus, column), options);
  fields.push_back({.name = std::string(kHistogramName),
                    .nested = histogram_fields(*focus, column),
                    .access = Field::Access::Withheld,
                    .about = focus->model().columns[column].name,
                    .is_wanted = wants_histogram});
  return table_term(std::move(fields), [focus, options, wants_histogram] {
    const auto [first, last] = steps_of(options);
    const std::vector<std::vector<Outcome>> steps = focus->predictor().continuation(focus->index(), last);
    Rows rows;
    for (std::size_t step = first; step <= steps.size(); ++step) {
      rows.cells.push_back({static_cast<std::int64_t>(step)});
      rows.cells.emplace_back();
      add_outcome(*focus, likeliest(*focus, steps[step - 1], false), rows);
      rows.cells.push_back(*wants_histogram ? table_cell(histogram_rows(*focus, steps[step - 1])) : Cell());
    }
    return rows;
  });
}

Term forecast_table(const std::shared_ptr<Focus>& focus, std::size_t column, const TableOptions& options) {
  const bool is_table = focus->source_of(column).content == mining::Content::Table;
  const std::vector<std::size_t> columns = is_table ? predicted_columns(*focus, column) : std::vector{column};
  std::vector<Field> fields = {{"$TIME"}};
  for (std::size_t i = 0; i < focus->model().columns.size(); ++i) {
    if (focus->source_of(i).content == mining::Content::KeyTime) fields[0].type = focus->source_of(i).type;
  }
  for (const std::size_t each : columns) {
    const Field field = value_field(*focus, each);
    fields.push_back(field);
    for (const Statistic statistic : {Statistic::Variance, Statistic::Stdev}) {
      fields.push_back({.name = std::string(kStatisticNames[std::to_underlying(statistic)]),
                        .type = DataType::Double,
                        .access = Field::Access::Named,
                        .about = field.name});
    }
  }
  const std::size_t width = fields.size();
  return table_term(std::move(fields), [focus, columns, options, width] {
    const auto [first, last] = steps_of(options);
    Rows rows;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::vector<mining::Forecast> steps = forecast(*focus, columns[i], first, last);
      rows.cells.resize(std::max(rows.cells.size(), steps.size() * width));
      for (std::size_t step = 0; step < steps.size(); ++step) {
        rows.cells[step * width].value = steps[step].time;
        Cell* cells = &rows.cells[step * width + 1 + 3 * i];
        cells[0].value = mining::value_from(steps[step].value, focus->source_of(columns[i]).type);
        cells[1].value = steps[step].variance;
        cells[2].value = std::sqrt(steps[step].variance);
      }
    }
    return rows;
  });
}

std::optional<Outcome> next_step(const Focus& focus, std::size_t column) {
  const std::vector<mining::Forecast> steps = forecast(focus, column, 1, 1);
  if (steps.empty()) return std::nullopt;
  return Outcome{.number = steps[0].value, .variance = steps[0].variance};
}

}  // namespace ck::dmx
