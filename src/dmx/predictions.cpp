#include "dmx/estimates.h"
#include "dmx/inputs.h"
#include "dmx/names.h"
#include "dmx/select.h"
#include "dmx/views.h"

namespace ck::dmx {
namespace {

using mining::Content;

Term named(Term term, const Focus& focus, std::size_t column) {
  term.field.name = focus.model().columns[column].name;
  return term;
}

/// The key of the series, and the next step of each predicted column.
std::vector<Term> series_columns(const std::shared_ptr<Focus>& focus, std::optional<std::size_t> table) {
  std::vector<Term> columns;
  for (std::size_t i = 0; i < focus->model().columns.size(); ++i) {
    if (focus->model().columns[i].table != table) continue;
    const mining::StructureColumn& source = focus->source_of(i);
    if (source.content == Content::Key) {
      columns.push_back(named(
          scalar_term(source.type, [focus] { return focus->trained().series()[focus->index()].key; }), *focus, i));
    } else if (source.content == Content::Table) {
      Relation row{series_columns(focus, i), [] { return std::size_t{1}; }, [](std::size_t) {}};
      if (!row.columns.empty()) columns.push_back(named(table_of(std::move(row), 0), *focus, i));
    } else if (is_predictable(*focus, i)) {
      columns.push_back(predicted_value(focus, i, false));
    }
  }
  return columns;
}

Relation bind_series(const std::shared_ptr<Focus>& focus) {
  const std::vector<mining::Series>& series = focus->trained().series();
  const auto firsts = std::make_shared<std::vector<std::size_t>>();
  for (std::size_t i = 0; i < series.size(); ++i) {
    if (i == 0 || series[i].key != series[i - 1].key) firsts->push_back(i);
  }
  Relation relation = relation_at(focus, firsts->size());
  relation.seek = [focus, firsts](std::size_t row) { focus->seek((*firsts)[row]); };
  relation.columns = series_columns(focus, {});
  return relation;
}

Term prediction_of(const std::shared_ptr<Focus>& focus, std::size_t column) {
  if (focus->source_of(column).content != Content::Table) return predicted_value(focus, column, false);
  return named((is_sequence(*focus, column) ? predicted_steps : predicted_rows)(focus, column, {}), *focus, column);
}

/// Gives the relation the source's rows, and returns the source's columns.
std::vector<Term> join(const Select& select, const Context& context, Relation& relation) {
  const std::shared_ptr<Focus> focus = relation.focus;
  const Scope outer{.context = context, .collation = relation.collation};
  const auto source = std::make_shared<const Relation>(bind_rows(select.input, outer));
  relation.open = [focus, source, inputs = std::make_shared<const Inputs>(select, *focus, outer.within(*source))] {
    focus->set_cases(inputs->read(*source));
    return focus->cases().count;
  };
  relation.seek = [focus, source](std::size_t row) {
    source->seek(row);
    focus->seek(row);
  };
  return source->columns;
}

void qualify_by_model(std::span<Term> columns, const Source& from) {
  qualify(columns, from.name.text);
  qualify(columns, from.alias);
}

}  // namespace

Relation bind_predictions(const Select& select, const Scope& outer) {
  const Context& context = outer.context;
  std::shared_ptr<const mining::Trained> trained = context.host->model(select.from.name.text, Host::Use::Predict);
  const bool has_input = select.input.kind != Source::Kind::None;
  if (!trained->series().empty()) {
    if (has_input) {
      unsupported(select.input.name.position, "PREDICTION JOIN on a time series model",
                  "Process the model with the new data, and select from it alone.");
    }
    Relation relation = bind_series(std::make_shared<Focus>(Focus::Kind::Series, std::move(trained), context.job));
    qualify_by_model(relation.columns, select.from);
    return relation;
  }

  const auto focus = std::make_shared<Focus>(Focus::Kind::Prediction, std::move(trained), context.job);
  std::vector<Column> nothing;
  for (const mining::StructureColumn& column : focus->structure().columns) nothing.push_back({.type = column.type});
  focus->set_cases(mining::Cases::of(1, std::move(nothing)));
  Relation relation = relation_at(focus);
  const std::vector<Term> given = has_input ? join(select, context, relation) : std::vector<Term>();

  // A bare name is first a prediction, then a column of the source, and last what the model was given.
  std::vector<Term> inputs;
  for (std::size_t i = 0; i < focus->model().columns.size(); ++i) {
    if (focus->model().columns[i].table) continue;
    if (is_predictable(*focus, i)) {
      relation.columns.push_back(prediction_of(focus, i));
    } else if (has_input) {
      inputs.emplace_back(model_term(focus, i)).field.access = Field::Access::Named;
    }
  }
  qualify_by_model(relation.columns, select.from);
  qualify_by_model(inputs, select.from);
  std::ranges::copy(given, std::back_inserter(relation.columns));
  std::ranges::move(inputs, std::back_inserter(relation.columns));
  return relation;
}

}  // namespace ck::dmx
