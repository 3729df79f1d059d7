#include "base/text.h"
#include "dmx/call.h"
#include "dmx/estimates.h"
#include "dmx/names.h"
#include "dmx/values.h"

namespace ck::dmx {
namespace {

using mining::Outcome;
using Needs = Function::Needs;

bool calls(const Expression& expression, std::string_view function, std::size_t arguments) {
  return expression.kind == Expression::Kind::Call && equals_ignoring_case(expression.words[0], function) &&
         expression.operands.size() == arguments;
}

/// `Predict(column)` stands for the column.
const Expression& subject_of(const Call& call) { return calls(call[0], "Predict", 1) ? call[0].operands[0] : call[0]; }

bool is_table(const Focus& focus, std::size_t column) {
  return focus.source_of(column).content == mining::Content::Table;
}

std::size_t predicted_column(const Call& call) {
  const Focus& focus = *call.predicting();
  Expression path = subject_of(call);
  // The model may go by an alias.
  if (path.kind == Expression::Kind::Path && path.words.size() == 2) {
    const Term* found = call.scope().find(path.words).column;
    if (found != nullptr && has_qualifiers(*found, {&focus.model().name, 1})) path.words.erase(path.words.begin());
  }
  const std::size_t column = column_at(focus.model(), path);
  const mining::ModelColumn& own = focus.model().columns[column];
  if (own.table && focus.kind() != Focus::Kind::Series) {
    call.refuse(format("reaches the nested column '{}' only in a sub-select on what is predicted for '{}'", own.name,
                       focus.model().columns[*own.table].name));
  }
  if (!is_predictable(focus, column)) call.refuse(format("needs a predictable column, and '{}' is not one", own.name));
  return column;
}

std::size_t predicted_scalar(const Call& call) {
  const std::size_t column = predicted_column(call);
  if (is_table(*call.predicting(), column))
    call.refuse("needs a column, not a nested table. Use it in a sub-select on that table's prediction");
  return column;
}

/// In a sub-select on a prediction, each row brings its own statistics.
std::optional<Term> statistic_of_row(const Call& call, std::string_view name) {
  const Expression& path = subject_of(call);
  if (path.kind != Expression::Kind::Path || call.size() > 1) return std::nullopt;
  const auto [column, scope] = call.scope().find(path.words);
  if (column == nullptr) return std::nullopt;
  const auto describes = [&](const Term& other) { return other.field.about == column->field.name; };
  if (std::ranges::none_of(scope->columns, describes)) return std::nullopt;
  for (const Term& other : scope->columns) {
    if (!describes(other) || other.field.name != name) continue;
    if (other.field.is_wanted) *other.field.is_wanted = true;
    return Term{{std::string(kUnnamed), other.field.type, other.field.nested}, other.get};
  }
  call.refuse("does not apply to the rows of this table");
}

const Outcome* outcome_for(Focus& focus, std::size_t attribute, const Value& given) {
  const mining::Attribute& own = focus.trained().attributes()[attribute];
  const std::optional<Value> state = own.edges.empty() ? given : coerce(given, own.states[0].type());
  if (!state) return nullptr;
  for (const Outcome& outcome : focus.histogram(attribute)) {
    if (state->is_null() != is_missing(focus, outcome)) continue;
    if (state->is_null() || own.is_continuous()) return &outcome;
    const bool matches = own.edges.empty()
                             ? equal_values(own.states[outcome.state - 1], *state, focus.structure().collation)
                             : outcome.state == bucket_of(own, *state);
    if (matches) return &outcome;
  }
  return nullptr;
}

Term statistic(Call& call, Statistic which) {
  if (auto term = statistic_of_row(call, kStatisticNames[std::to_underlying(which)])) return *std::move(term);
  const std::shared_ptr<Focus>& focus = call.predicting();
  const std::size_t column = predicted_scalar(call);
  const DataType type = which == Statistic::NodeId ? DataType::Text : DataType::Double;
  if (focus->kind() == Focus::Kind::Series) {
    return scalar_term(type, [=] {
      const std::optional<Outcome> step = next_step(*focus, column);
      return step ? statistic_of(*focus, *step, which) : Value();
    });
  }
  const std::size_t attribute = attribute_index(*focus, column);
  const Term state = call.size() > 1 ? call.scalar(1) : Term();
  return scalar_term(type, [=] {
    const Outcome* outcome = state.get ? outcome_for(*focus, attribute, state.value())
                                       : likeliest(*focus, focus->histogram(attribute), false);
    return outcome != nullptr ? statistic_of(*focus, *outcome, which) : Value();
  });
}

template <Statistic kWhich>
Term statistic(Call& call) {
  return statistic(call, kWhich);
}

Term histogram(Call& call) {
  if (calls(call[0], "Cluster", 0)) {
    call.scalar(0);
    return cluster_histogram(call.predicting());
  }
  if (auto term = statistic_of_row(call, kHistogramName)) return *std::move(term);
  return predicted_histogram(call.predicting(), predicted_scalar(call));
}

TableOptions with_counts(const Call& call) {
  TableOptions options;
  if (call.size() > 2) options.first = bind_count(call[1], call.scope());
  if (call.size() > 1) options.last = bind_count(call[call.size() - 1], call.scope());
  return options;
}

TableOptions with_columns(Call& call) {
  TableOptions options = with_counts(call);
  options.with_statistics = call.has("INCLUDE_STATISTICS");
  options.with_node = call.has("INCLUDE_NODE_ID");
  call.has("EXCLUDE_NULL");
  return options;
}

Term association(Call& call) {
  const std::size_t table = predicted_column(call);
  const std::shared_ptr<Focus>& focus = call.predicting();
  if (!is_table(*focus, table) || is_sequence(*focus, table))
    call.refuse("needs a nested table that is not a sequence");
  if (call.size() > 2) call.refuse("takes one number for this table: how many rows");
  TableOptions options = with_columns(call);
  options.rows = static_cast<TableOptions::Rows>(call.choose({"EXCLUSIVE", "INCLUSIVE", "INPUT_ONLY"}).value_or(0));
  if (const auto rank = call.choose({kStatisticNames[0], kStatisticNames[1], kStatisticNames[2]}))
    options.rank = static_cast<Statistic>(*rank);
  return predicted_rows(focus, table, options);
}

Term sequence(Call& call) {
  const std::size_t table = predicted_column(call);
  if (!is_sequence(*call.predicting(), table)) call.refuse("needs a nested table with a KEY SEQUENCE");
  return predicted_steps(call.predicting(), table, with_columns(call));
}

Term time_series(Call& call) {
  if (call.size() > 2 && call[1].kind == Expression::Kind::Negation)
    unsupported(call[1].position, "A prediction of past steps");
  return forecast_table(call.predicting(), predicted_column(call), with_counts(call));
}

Term predict(Call& call) {
  const std::shared_ptr<Focus>& focus = call.predicting();
  const std::size_t column = predicted_column(call);
  if (focus->kind() == Focus::Kind::Series && (call.size() > 1 || is_table(*focus, column))) return time_series(call);
  if (is_table(*focus, column)) return is_sequence(*focus, column) ? sequence(call) : association(call);
  if (call.size() > 1) call.refuse("takes a number of rows only for a nested table or a time series");
  Term term = predicted_value(focus, column, call.choose({"EXCLUDE_NULL", "INCLUDE_NULL"}) == 1);
  term.field.name = kUnnamed;
  return term;
}

constexpr auto kFlags = std::to_array<std::string_view>(
    {"EXCLUDE_NULL", "INCLUDE_NULL", "EXCLUSIVE", "INCLUSIVE", "INPUT_ONLY", "INCLUDE_STATISTICS", "INCLUDE_NODE_ID",
     "$SUPPORT", "$PROBABILITY", "$ADJUSTEDPROBABILITY", "EXTEND_MODEL_CASES", "REPLACE_MODEL_CASES"});

constexpr auto kFunctions = std::to_array<Function>({
    {"Predict", "Predict(column [, flags] [, count])",
     "The likeliest value of a column, or the predicted rows of a nested table or a time series.", 1, 3, predict, true,
     Needs::Nothing, kFlags},
    {"PredictAssociation", "PredictAssociation(table [, flags] [, count])",
     "The rows that a nested table is likeliest to have.", 1, 2, association, true, Needs::Rows, kFlags},
    {"PredictSequence", "PredictSequence(table [, [first,] last] [, flags])", "The likeliest next steps of a sequence.",
     1, 3, sequence, true, Needs::Sequences, kFlags},
    {"PredictTimeSeries", "PredictTimeSeries(column [, [first,] last])", "The forecast for the next steps of a series.",
     1, 3, time_series, true, Needs::Series, kFlags},
    {"PredictHistogram", "PredictHistogram(column | Cluster())",
     "Each state of a column, or each cluster, with its statistics, the likeliest first.", 1, 1, histogram, true,
     Needs::Cases},
    {"PredictProbability", "PredictProbability(column [, state])", "The probability of a state, or of the likeliest.",
     1, 2, statistic<Statistic::Probability>, false, Needs::Cases},
    {"PredictAdjustedProbability", "PredictAdjustedProbability(column [, state])",
     "The probability of a state, lowered if that state is common anyway.", 1, 2,
     statistic<Statistic::AdjustedProbability>, false, Needs::Cases},
    {"PredictSupport", "PredictSupport(column [, state])", "How many training cases lie behind a prediction.", 1, 2,
     statistic<Statistic::Support>, false, Needs::Cases},
    {"PredictVariance", "PredictVariance(column)", "The variance of a predicted number.", 1, 1,
     statistic<Statistic::Variance>},
    {"PredictStdev", "PredictStdev(column)", "The standard deviation of a predicted number.", 1, 1,
     statistic<Statistic::Stdev>},
    {"PredictNodeId", "PredictNodeId(column)", "The unique name of the node that a prediction comes from.", 1, 1,
     statistic<Statistic::NodeId>, false, Needs::Cases},
});

}  // namespace

std::span<const Function> prediction_functions() { return kFunctions; }

}  // namespace ck::dmx
