#pragma once

#include <cstdlib>

#include "source/fixture.h"
#include "support/trino.h"

namespace ck::source {

/// The coordinator and worker that all tests share. Null where Trino is not installed, which in CI is a failure.
inline tools::Trino* shared_trino() {
  const char* ci = std::getenv("CI");
  if (tools::Trino::installation().empty() && (ci == nullptr || std::string_view(ci) != "true")) return nullptr;
  static tools::Trino trino({});
  return &trino;
}

inline Query native(const std::string& sql, const std::vector<std::string>& columns = {"v"}) {
  return query_of({.name = "q", .query = sql}, columns, sql::Dialect::Native);
}

}  // namespace ck::source
