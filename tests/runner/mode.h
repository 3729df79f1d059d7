#pragma once

#include <string_view>

#include "base/settings.h"

namespace ck::runner {

/// A way to run the engine that must not change any answer.
struct Mode {
  /// What stays in the source.
  enum class Live : std::uint8_t { Nothing, Facts, All };

  std::string_view name;
  Settings settings;
  bool restarts = false;
  bool portable = false;
  bool over_http = false;
  /// What `source any` means. A mode that sets it runs only the scripts that say so, unless it is a live one.
  std::string_view source;
  Live live = Live::Nothing;
};

inline constexpr Mode kModes[] = {
    {.name = "default"},
    {.name = "restart", .restarts = true},
    {.name = "no-aggregations", .settings = {.use_aggregations = false, .use_indexes = false}},
    {.name = "no-cache", .settings = {.cache_bytes = 0}},
    {.name = "tiny-segments", .settings = {.segment_rows = 3, .index_threshold = 0}},
    {.name = "cell-by-cell", .settings = {.bulk_evaluation = false}},
    {.name = "portable", .portable = true},
    {.name = "http", .over_http = true, .source = "parquet"},
    {.name = "postgresql", .source = "postgresql"},
    {.name = "odbc", .over_http = true, .source = "odbc"},
    {.name = "live", .live = Mode::Live::Facts},
    {.name = "live-duckdb", .settings = {.live_keys = 0}, .source = "duckdb", .live = Mode::Live::All},
    {.name = "live-postgresql", .settings = {.live_keys = 3}, .source = "postgresql", .live = Mode::Live::All},
};

}  // namespace ck::runner
