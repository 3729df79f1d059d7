#pragma once

// Making a model's SQL part of a larger statement without translating it. Text that could close the parentheses around
// it, or that holds a second statement, is an `Invalid` error.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ck::sql {

/// Whose rules say what is quoted and what is a comment.
enum class Lexis : std::uint8_t { TransactSql, PostgreSql, Standard };

/// A query, taken apart so that it can be a derived table. Only T-SQL has more than a `body`.
struct Embedded {
  struct CommonTable {
    std::string name;
    std::string definition;  ///< `name AS (...)`
  };

  std::vector<CommonTable> with;   ///< SQL Server allows these only before the whole statement,
  std::string hints;               ///< and what `OPTION (...)` holds only after it.
  std::string body;                ///< Without an `ORDER BY` that only sorts, which SQL Server would refuse.
  std::vector<std::string> names;  ///< The words and quoted names that stand after no point.
};

Embedded embed_query(std::string_view text, Lexis lexis);
/// Replaces each parameter of a query, `@name` or else `?` with the name "", by a literal. Where `literal` gives "",
/// the text stays.
std::string with_parameters(std::string_view text, Lexis lexis,
                            const std::function<std::string(std::string_view name)>& literal);

/// A query, as its rows and the conditions that they must all meet.
struct Filtered {
  struct Part {
    std::string text;
    std::string key;                 ///< The same whatever the spacing, the quotes of names, and their case.
    std::vector<std::string> names;  ///< The words and quoted names that are no number, function or qualifier.
  };
  Part rows;
  std::vector<Part> conditions;
};
/// Nothing if the `WHERE` clause does more than pick rows of the result, as it does before `GROUP BY`.
std::optional<Filtered> split_filter(std::string_view text, Lexis lexis);

/// An expression in parentheses.
std::string embed_expression(std::string_view text, Lexis lexis);

}  // namespace ck::sql
