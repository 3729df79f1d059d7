#include "dmx/query.h"

#include "base/polling.h"
#include "dmx/parser.h"
#include "dmx/select.h"
#include "dmx/views.h"

namespace ck::dmx {
namespace {

Answer::Heading heading_of(const Field& field) {
  Answer::Heading heading{field.name, field.type};
  for (const Field& nested : field.nested) {
    if (nested.is_shown()) heading.nested.push_back(heading_of(nested));
  }
  return heading;
}

Value value_of(const Field& field, Cell cell, Answer& answer) {
  if (!field.is_table()) return std::move(cell.value);
  std::vector<Answer::Row> table(cell.rows->size());
  for (std::size_t row = 0; row < table.size(); ++row) {
    for (std::size_t i = 0; i < field.nested.size(); ++i) {
      if (field.nested[i].is_shown()) table[row].push_back(value_of(field.nested[i], (*cell.rows)[row][i], answer));
    }
  }
  answer.tables.push_back(std::move(table));
  return static_cast<std::int64_t>(answer.tables.size() - 1);
}

Answer answer_of(const Relation& relation, std::size_t max_cells) {
  Answer answer;
  for (const Term& column : relation.columns) answer.headings.push_back(heading_of(column.field));
  CellCount count(max_cells);
  for (std::size_t row = 0, size = relation.open(); row < size; ++row) {
    relation.seek(row);
    Answer::Row values;
    values.reserve(relation.columns.size());
    for (const Term& column : relation.columns) {
      Cell cell = column.get();
      count.add(column.field, cell);
      values.push_back(value_of(column.field, std::move(cell), answer));
    }
    answer.rows.push_back(std::move(values));
  }
  return answer;
}

}  // namespace

Answer run_query(std::string_view text, const Host& host, const Parameters& parameters, std::size_t max_cells,
                 const Job& job) {
  job.cancellation.poll();
  const Polling polling(job.cancellation);
  TokenStream tokens(text, kLanguage);
  const Select select = read_select(tokens, false);
  read_end(tokens);
  const Context context{job, &host, &parameters, max_cells};
  return answer_of(bind_select(select, {.context = context}), max_cells);
}

Answer content_of(const mining::Trained& model, std::string_view database_name, bool for_dimension) {
  const std::shared_ptr<const mining::Trained> borrowed(std::shared_ptr<void>(), &model);
  return answer_of(content_relation(borrowed, database_name, for_dimension, {}), 0);
}

}  // namespace ck::dmx
