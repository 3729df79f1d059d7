#include "refresh/polling.h"

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "refresh/policy/bookmark.h"
#include "refresh/policy/policy.h"
#include "sql/embedding.h"
#include "sql/print/printer.h"

namespace ck::refresh {
namespace {

constexpr std::string_view kUnchanged = "its polling query answers as before";

/// Null unless the part polls incrementally, by one query, and has no policy to say otherwise.
const star::Partition* polling_partition(const Part& part, const model::Database& model) {
  if (part.table->kind != Table::Kind::MeasureGroup || part.is_live) return nullptr;
  const star::Partition& partition = model.schema.facts[part.table->index].partitions[part.index];
  const bool polls = partition.caching && partition.caching->is_incremental() && partition.caching->polls.size() == 1;
  return polls && !policy::policy_of(*part.table) ? &partition : nullptr;
}

std::string literal(const Value& value, sql::Dialect dialect) {
  if (value.is_null()) return "NULL";
  if (value.is_number()) return format("({})", to_text(value));
  std::string text = sql::text_literal(to_text(value));
  if (value.type() != DataType::DateTime) return text;
  if (dialect != sql::Dialect::TransactSql) return format("CAST({} AS timestamp)", text);
  // SQL Server's `datetime` has thirds of a millisecond, which only its own type gives back.
  const std::int64_t fraction = value.date_time().microseconds % 10'000;
  return format("CAST({} AS {})", text, fraction == 3000 || fraction == 7000 ? "datetime" : "datetime2");
}

/// Whether a query for the rows between two literals can find all that came. Null compares with nothing, and a value
/// that fell has lost rows. Dates are in the order of their spelling.
bool has_risen(const std::string& from, const std::string& to) {
  if (from == "NULL" || to == "NULL") return false;
  if (!from.starts_with('(') || !to.starts_with('(')) return from < to;
  return std::strtold(from.substr(1).c_str(), nullptr) < std::strtold(to.substr(1).c_str(), nullptr);
}

policy::Bookmark polled(const star::Partition& partition, const Sources& sources) {
  const star::Caching::Poll& poll = partition.caching->polls.front();
  const auto rows = sources.fetch(partition.source, {.name = "polling query", .query = poll.query});
  if (rows.size() > 1 || (rows.size() == 1 && rows.front().size() != 1)) {
    fail(ErrorKind::Invalid, "The polling query of partition '{}' must give one value.", partition.name);
  }
  return {
      .method = policy::digest_of(poll.query + '\n' + poll.new_rows),
      .value = literal(rows.empty() ? Value() : rows[0][0], sources.model.schema.sources[partition.source].dialect)};
}

std::string new_rows(const star::Partition& partition, const std::string& from, const std::string& to,
                     const model::Database& model) {
  const bool is_transact = model.schema.sources[partition.source].dialect == sql::Dialect::TransactSql;
  int parameters = 0;
  std::string query =
      sql::with_parameters(partition.caching->polls.front().new_rows,
                           is_transact ? sql::Lexis::TransactSql : sql::Lexis::PostgreSql, [&](std::string_view name) {
                             return !name.empty() ? "" : ++parameters == 1 ? from : to;
                           });
  if (parameters == 2) return query;
  fail(
      ErrorKind::Invalid,
      "The ProcessingQuery of partition '{}' must have two ?, for the earlier polled value and the present one, and it "
      "has {}.",
      partition.name, parameters);
}

}  // namespace

std::string poll(const star::Caching& caching, star::SourceId source, const Sources& sources) {
  std::vector<std::string> rows;
  for (std::size_t p = 0; p < caching.polls.size(); ++p) {
    for (const auto& row : sources.fetch(source, {.name = "polling query", .query = caching.polls[p].query})) {
      rows.push_back(std::to_string(p));
      for (const Value& value : row) rows.back() += ' ' + literal(value, sql::Dialect::Native);
    }
  }
  std::ranges::sort(rows);
  return policy::digest_of(join(rows, "\n"));
}

void judge_by_polling(std::span<Verdict> verdicts, const Sources& sources) {
  for (Verdict& verdict : verdicts) {
    const Part& part = *verdict.part;
    const star::Partition* partition = polling_partition(part, sources.model);
    if (partition == nullptr) continue;
    const policy::Bookmark now = polled(*partition, sources);
    verdict.bookmark = now.write(part.entry, origin_of(sources.model, part));
    const std::optional<policy::Bookmark> last = policy::bookmark_of(part, sources.model);
    if (!verdict.reason.empty() || !last || last->method != now.method) continue;
    if (last->value == now.value) verdict.reason = kUnchanged;
    if (!has_risen(last->value, now.value)) continue;
    verdict.action = Verdict::Action::Append;
    verdict.reason = format("its polling query has gone from {:.100} to {:.100}", last->value, now.value);
    verdict.rows = new_rows(*partition, last->value, now.value, sources.model);
  }
}

void confirm_polling(std::span<Verdict> verdicts, const Sources& sources) {
  for (Verdict& verdict : verdicts) {
    const Part& part = *verdict.part;
    const star::Partition* partition = polling_partition(part, sources.model);
    if (partition == nullptr || !verdict.bookmark || verdict.rows || verdict.reason == kUnchanged) continue;
    if (polled(*partition, sources).write(part.entry, origin_of(sources.model, part)) != verdict.bookmark)
      verdict.bookmark = "";
  }
}

}  // namespace ck::refresh
