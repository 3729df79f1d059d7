#include "live/conversation.h"

namespace ck::live {

std::vector<Rows> united(std::vector<Rows> parts) {
  // Parsers take each further operand for a deeper level.
  constexpr std::size_t kMostOperands = 200;
  std::vector<Rows> unions;
  std::vector<std::size_t> operands;
  for (Rows& part : parts) {
    std::size_t place = 0;
    const auto fits = [&](const Rows& other) {
      return other.source == part.source && other.relation.types == part.relation.types && other.is_plain() &&
             part.is_plain() && operands[place] < kMostOperands;
    };
    while (place < unions.size() && !fits(unions[place])) ++place;
    if (place == unions.size()) {
      unions.push_back(std::move(part));
      operands.push_back(1);
      continue;
    }
    std::string& sql = unions[place].relation.sql;
    if (operands[place]++ == 1) sql = format("SELECT * FROM ({}) p", sql);
    sql += format(" UNION ALL SELECT * FROM ({}) p", part.relation.sql);
  }
  return unions;
}

const std::shared_ptr<source::Source>& Conversation::source(const source::Location& location) const {
  return sources_.get({location.id, location.url}, [&] { return connections_.open(location); });
}

std::span<const source::Batch> Conversation::ask(const Rows& from, const std::string& sql, std::size_t columns) const {
  return answers_.get({from.source, sql}, [&] {
    std::vector<source::Batch> batches;
    const auto stream = from.source->select(sql, columns, from.relation.subject, job);
    std::size_t rows = 0;
    for (source::Batch batch; stream->next(batch);) {
      rows += batches.emplace_back(std::exchange(batch, {})).rows;
      if (rows <= connections_.row_limit) continue;
      fail(ErrorKind::Limit,
           "The query needs more than {} groups of {}, which --max-live-rows sets. Ask for less detail, or store the "
           "rows.",
           connections_.row_limit, from.relation.subject);
    }
    return batches;
  });
}

}  // namespace ck::live
