#pragma once

#include <string>

#include "support/duck.h"

namespace ck::bench {

/// The rows that MDX would give: SQL has a row even for a sum of nothing but nulls, where MDX has none.
tools::Rows rows_with_values(tools::Duck& duck, const std::string& sql);
/// The query with outer joins and nulls first: facts with no member are on a tabular model's blank row.
std::string with_blank_rows(std::string sql);
/// Fails unless the rows are exactly the expected ones, in order unless that is waived.
void expect_equal(const std::string& what, const tools::Rows& expected, const tools::Rows& actual, bool ordered = true);

}  // namespace ck::bench
