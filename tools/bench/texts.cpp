#include "bench/texts.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "support/words.h"

namespace ck::bench {
namespace {

/// The query with one table in place of its `FROM` clause, which ends at the first line that is not indented.
std::string reading_from(const std::string& table, const std::string& sql) {
  const std::size_t begin = sql.find("\nFROM ");
  std::size_t end = sql.find('\n', begin + 1);
  while (sql.at(end + 1) == ' ') end = sql.find('\n', end + 1);
  return sql.substr(0, begin) + "\nFROM " + table + sql.substr(end);
}

}  // namespace

Texts::Texts(const std::vector<std::string>& files, bool awkward) {
  for (const std::string& file : files) steps_.append_range(tools::read_steps(file));
  std::erase_if(steps_, [&](const tools::Step& step) { return step.has("awkward") && !awkward; });
}

void Texts::set_path(const std::string& mark, const std::string& path) {
  const std::string literal = tools::sql_text(path);
  set(mark, literal.substr(1, literal.size() - 2));
}

void Texts::set_from(tools::Duck& duck, const std::string& keyword) {
  const std::string pairs =
      ck::format("FROM (SELECT COLUMNS(*)::TEXT FROM ({})) UNPIVOT (value FOR mark IN (COLUMNS(*)))", (*this)[keyword]);
  for (const auto& pair : duck.query(pairs)) set(pair[0].text(), pair[1].text());
}

std::string Texts::operator[](const std::string& keyword) const {
  const auto step = std::ranges::find(steps_.rbegin(), steps_.rend(), keyword, &tools::Step::keyword);
  if (step == steps_.rend()) fail(ErrorKind::Internal, "The benchmark has no text or mark '{}'.", keyword);
  return filled(step->text());
}

std::vector<Query> Texts::queries() const {
  std::vector<Query> queries;
  for (const tools::Step& step : steps_) {
    if (step.keyword == "query") queries.push_back({.name = step.rest, .ordered = !step.has("unordered")});
    if (queries.empty()) continue;
    Query& query = queries.back();
    if (step.keyword == "mdx") query.mdx = filled(step.text());
    if (step.keyword == "dax") query.dax = filled(step.text());
    if (step.keyword == "rollup-dax") query.rollup_dax = filled(step.text());
    if (step.keyword == "sql") query.sql = filled(step.text());
    if (step.keyword == "rollup") query.rollup_sql = reading_from(step.rest, query.sql);
  }
  return queries;
}

std::string Texts::filled(std::string_view text) const {
  std::string result;
  for (bool is_name = false; const std::string& part : tools::split(text, '@')) {
    if (!std::exchange(is_name, !is_name)) {
      result += part;
    } else {
      result += marks_.contains(part) ? marks_.at(part) : (*this)[ascii_lower(part)];
    }
  }
  return result;
}

}  // namespace ck::bench
