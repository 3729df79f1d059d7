#pragma once

// The M that partitions under a policy read.

#include <string>
#include <string_view>

#include "base/value.h"
#include "model/tabular/object.h"

namespace ck::m {
struct Section;
}

namespace ck::tmsl {

/// An expression that is evaluated for one range of time after another.
class RangedExpression {
 public:
  RangedExpression(const m::Section& section, std::string_view expression);

  // Whether it reads them, directly or through shared expressions.
  bool uses_start() const { return uses_start_; }
  bool uses_end() const { return uses_end_; }
  /// The text in which `RangeStart` and `RangeEnd` have these values, also for the shared expressions that it reads.
  std::string over(DateTime start, DateTime end) const;

 private:
  std::string variables_;
  bool uses_start_ = false;
  bool uses_end_ = false;
};

/// `#datetime(2024, 1, 31, 0, 0, 0)`
std::string m_datetime(DateTime moment);
/// SQL for a structured data source.
std::string native_query(std::string_view source, std::string_view query);

/// Whether a `refreshPolicy` gives the partition its rows.
bool is_policy_range(const Object& partition);
/// What the name of a table that a policy has cut up stands for in M. Empty for other tables.
std::string expression_under_policy(const Object& table);

}  // namespace ck::tmsl
