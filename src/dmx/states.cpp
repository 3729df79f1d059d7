#include <cmath>

#include "dmx/focus.h"
#include "dmx/names.h"
#include "dmx/views.h"
#include "mining/columns.h"

namespace ck::dmx {
namespace {

void find_one_column(const Expression& expression, const mining::Model& model, std::optional<std::size_t>& column) {
  for (const Expression& operand : expression.operands) find_one_column(operand, model, column);
  if (expression.kind != Expression::Kind::Path) return;
  const std::size_t named = column_at(model, expression);
  if (column && column != named)
    refuse(ErrorKind::Invalid, expression.position, "SELECT DISTINCT takes only one column");
  column = named;
}

/// One bucket, from the least to the greatest value that the model was trained on.
mining::Attribute whole_range(const Focus& focus, std::size_t column, const Context& context) {
  const mining::Cases cases =
      training_cases(focus.structure(), focus.model(), context.host->cases(focus.structure()), context.job);
  const ColumnView& values = cases.columns[focus.model().columns[column].source];
  double least = NAN;
  double most = NAN;
  for (std::size_t row = 0; row < values.size; ++row) {
    least = std::fmin(least, mining::number_at(values, row));
    most = std::fmax(most, mining::number_at(values, row));
  }
  if (std::isnan(least)) return {};
  return {.states = {mining::value_from(least / 2 + most / 2, values.type)}, .edges = {least, most}};
}

mining::Attribute states_of(const Focus& focus, std::size_t column, Position position, const Context& context) {
  const mining::ModelColumn& own = focus.model().columns[column];
  const mining::Content content = focus.source_of(column).content;
  if (content == mining::Content::Continuous && !own.existence_only) return whole_range(focus, column, context);
  if (content == mining::Content::Key && own.table) {
    mining::Attribute keys;
    for (const mining::Attribute& attribute : focus.trained().attributes()) {
      if (attribute.column == own.table) keys.states.push_back(attribute.key);
    }
    return keys;
  }
  if (content >= mining::Content::Key)
    refuse(ErrorKind::Invalid, position,
           format("the model keeps no states of '{}', which is a key or a table", own.name));
  const mining::Attribute* attribute = focus.attribute_of(column);
  return attribute != nullptr ? *attribute : mining::Attribute();
}

}  // namespace

Relation bind_states(const Select& select, const Context& context) {
  const auto focus = std::make_shared<Focus>(
      Focus::Kind::States, context.host->model(select.from.name.text, Host::Use::Browse), context.job);
  const mining::Model& model = focus->model();
  std::optional<std::size_t> column;
  for (const Select::Item& item : select.items) find_one_column(item.expression, model, column);
  if (!column) refuse(ErrorKind::Invalid, select.position, "SELECT DISTINCT needs a column of the model");

  const auto attribute =
      std::make_shared<const mining::Attribute>(states_of(*focus, *column, select.position, context));
  const mining::ModelColumn& own = model.columns[*column];
  Term term = scalar_term(
      attribute->kind == mining::Attribute::Kind::Presence ? DataType::Boolean : focus->source_of(*column).type,
      [focus, attribute] {
        return focus->index() == mining::kMissing ? Value() : attribute->states[focus->index() - 1];
      },
      own.name);
  term.field.buckets = attribute.get();
  term.field.is_state = true;
  if (own.table) term.qualifiers = {model.columns[*own.table].name};
  Relation relation = relation_at(focus);
  relation.open = [attribute] { return attribute->state_count(); };
  relation.columns = {std::move(term)};
  qualify(relation.columns, model.name);
  return relation;
}

}  // namespace ck::dmx
