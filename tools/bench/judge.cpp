#include "bench/judge.h"

#include "base/error.h"

namespace ck::bench {

tools::Rows rows_with_values(tools::Duck& duck, const std::string& sql) {
  tools::Rows rows = duck.query(sql);
  std::erase_if(rows, [](const auto& row) { return row.back().is_null(); });
  return rows;
}

void expect_equal(const std::string& what, const tools::Rows& expected, const tools::Rows& actual) {
  const std::string difference = tools::difference(expected, actual, {.ordered = true, .exact = true});
  if (!difference.empty()) fail(ErrorKind::Invalid, "{} is wrong.\n{}", what, difference);
}

}  // namespace ck::bench
