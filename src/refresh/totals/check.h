#pragma once

// What a database demands of its own data before a refresh may commit.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/tabular/json.h"
#include "refresh/subject.h"

namespace ck::refresh {

inline constexpr std::string_view kChecks = "Cubekiln.Checks";

/// The greatest part of a table's rows that is tolerated.
class Share {
 public:
  /// From `2.5%`, or a fraction below 1.
  explicit Share(const json::Value& value);
  /// Exact, so that 1 row of 100 is within 1%.
  bool admits(std::uint64_t part, std::uint64_t whole) const;
  /// `2.5%`
  std::string text() const;

 private:
  Decimal percent_;
};

/// It has either `max_unknown` or an `assertion`.
struct Check {
  std::string name;
  std::optional<Share> max_unknown;
  std::string table;      ///< Empty for each table.
  std::string link;       ///< Empty for any link.
  std::string assertion;  ///< An MDX or DAX expression or query.
  std::string cube;       ///< For an MDX expression. Empty if there is only one.

  /// What it demands, in words.
  std::string rule() const;
};

Check read_check(const json::Value& object);
/// Those that a database's annotation holds. Fails if that makes no sense.
std::vector<Check> read_checks(const Annotations& annotations);
/// The text of that annotation. Nothing for no checks.
std::optional<std::string> write_checks(std::span<const Check> checks);

}  // namespace ck::refresh
