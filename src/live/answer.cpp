#include "live/answer.h"

#include <algorithm>

#include "live/statement.h"
#include "scan/group_table.h"
#include "scan/relation.h"

namespace ck::live {
namespace {

using Form = Statement::Form;

bool is_distinct(const Total& total) { return total.function == Function::DistinctCount; }

/// `width` is the number of member columns.
scan::Result joined(const Question& question, std::size_t width, std::vector<scan::Result> parts) {
  if (parts.size() == 1) return std::move(parts.front());
  if (!parts.empty()) return scan::concatenate(parts);
  scan::Result nothing{0, std::vector<Codes>(width)};
  for (const Total& total : question.totals) nothing.totals.push_back({total.type});
  return nothing;
}

/// Whether the source tells apart no values that the item takes for equal, unless they are beyond ASCII.
bool can_count(const Question& question, const Total& total) {
  if (!is_distinct(total) || total.item.type != DataType::Text) return true;
  const sql::Type& raw = question.table(total.values.table).relation.types[total.values.columns.front()];
  return raw.is(sql::Type::Kind::Text) && total.item.collation.locale() != "tr";
}

/// Distinct counts cannot be added, so the source's hold only if each of its groups turns out to be one of ours.
std::optional<scan::Result> counted_there(const Question& question, const Conversation& conversation) {
  if (std::ranges::any_of(question.groups, &Key::merges)) return {};
  if (!std::ranges::all_of(question.totals, [&](const Total& total) { return can_count(question, total); })) return {};
  const Statement statement(question, Form::Closed, conversation);
  if (statement.tests_later() || statement.is_void()) return {};
  std::vector<scan::Result> parts;
  for (const source::Batch& batch : conversation.ask(question.rows, statement.sql(), statement.width())) {
    if (statement.has_doubt(batch)) return {};
    parts.push_back(statement.read(batch));
  }
  scan::Result all = joined(question, question.groups.size(), std::move(parts));
  const std::size_t groups =
      scan::first_rows(scan::number_rows({all.members.begin(), all.members.end()}, all.rows)).size();
  return groups == all.rows ? std::optional(std::move(all)) : std::nullopt;
}

}  // namespace

scan::Result answer(std::span<const Question> questions, bool open, const Conversation& conversation) {
  const Question& first = questions.front();
  const auto counts = static_cast<std::size_t>(std::ranges::count_if(first.totals, is_distinct));
  if (counts > 0 && !open && questions.size() == 1) {
    if (std::optional<scan::Result> result = counted_there(first, conversation)) return *std::move(result);
  }
  std::vector<scan::Result> parts;
  for (const Question& question : questions) {
    const Statement statement(question, Form::Open, conversation);
    if (statement.is_void()) continue;
    for (const source::Batch& batch : conversation.ask(question.rows, statement.sql(), statement.width())) {
      conversation.job.cancellation.poll();
      parts.push_back(statement.read(batch));
    }
  }
  scan::Result all = joined(first, first.groups.size() + counts, std::move(parts));
  if (open) return all;
  std::vector<Function> functions;
  for (const Total& total : first.totals) functions.push_back(total.function);
  return scan::regroup(all, first.groups.size(), functions);
}

scan::Remote::Cursor fetch(std::vector<Question> questions, std::shared_ptr<const Conversation> conversation) {
  struct State {
    std::shared_ptr<const Conversation> conversation;
    std::vector<Question> questions;
    std::size_t next = 0;
    std::unique_ptr<Statement> statement;
    std::unique_ptr<source::Stream> stream;
  };
  return [state = std::make_shared<State>(std::move(conversation), std::move(questions))](scan::Result& result) {
    source::Batch batch;
    while (!state->stream || !state->stream->next(batch)) {
      state->stream.reset();
      if (state->next == state->questions.size()) return false;
      const Question& question = state->questions[state->next++];
      state->statement = std::make_unique<Statement>(question, Form::EachRow, *state->conversation);
      state->stream = question.rows.source->select(state->statement->sql(), state->statement->width(),
                                                   question.rows.relation.subject, state->conversation->job);
    }
    result = state->statement->read(batch);
    return true;
  };
}

}  // namespace ck::live
