#include "bench/judge.h"

#include "base/error.h"

namespace ck::bench {

tools::Rows rows_with_values(tools::Duck& duck, const std::string& sql) {
  tools::Rows rows = duck.query(sql);
  std::erase_if(rows, [](const auto& row) { return row.back().is_null(); });
  return rows;
}

std::string with_blank_rows(std::string sql) {
  for (std::size_t at = sql.rfind(" JOIN "); at != std::string::npos; at = sql.rfind(" JOIN ", at))
    sql.insert(at, " LEFT");
  return "SET default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC';" + sql;
}

void expect_equal(const std::string& what, const tools::Rows& expected, const tools::Rows& actual, bool ordered) {
  const std::string difference = tools::difference(expected, actual, {.ordered = ordered, .exact = true});
  if (!difference.empty()) fail(ErrorKind::Invalid, "{} is wrong.\n{}", what, difference);
}

}  // namespace ck::bench
