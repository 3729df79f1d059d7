#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/events.h"

namespace ck::fuzz {

/// One family of parsers, with as much of what follows them as can run without reaching any source.
struct Target {
  enum class Syntax : std::uint8_t { Expression, Json, Xml, Lines, Binary };

  Syntax syntax = Syntax::Expression;
  std::vector<std::string> seeds;
  std::vector<std::string> functions;  ///< Names that the seeds may lack.
  /// It may refuse the input with any `Error` but an internal one. The job is cancelled if it takes long.
  std::function<void(std::string_view input, const Job& job)> run;
};

// They take their seeds from the other tests, so the working folder must be the repository.
Target mdx_target();
Target dax_target();
Target dmx_target();
Target m_target();
Target sql_target();
Target tmsl_target();
Target tmdl_target();
Target tom_target();
Target xmla_target();
Target csv_target();
Target parquet_target();
Target values_target();
Target records_target();

struct NamedTarget {
  std::string_view name;
  Target (*make)();
};
inline constexpr NamedTarget kTargets[] = {
    {"mdx", mdx_target},       {"dax", dax_target},         {"m", m_target},
    {"sql", sql_target},       {"tmsl", tmsl_target},       {"tmdl", tmdl_target},
    {"xmla", xmla_target},     {"csv", csv_target},         {"parquet", parquet_target},
    {"values", values_target}, {"records", records_target}, {"tom", tom_target},
    {"dmx", dmx_target},
};

struct Trial {
  bool accepted = false;
  std::string finding;  ///< Empty if the input was accepted or properly refused.
};
Trial try_input(const Target& target, std::string_view input);

/// For a target that gives one input to several readers. Fails only if all of them refuse it, or with a finding.
void try_each(std::initializer_list<std::function<void()>> readers);

}  // namespace ck::fuzz
