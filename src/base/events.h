#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/cancellation.h"

namespace ck {

/// Something that happened during a request, for progress displays, logs and tests.
struct Event {
  enum class Kind : std::uint8_t {
    StepBegin,        ///< Processing of `object` starts.
    StepEnd,          ///< It has ended; `rows` were stored.
    SourceQuery,      ///< `text` is the SQL.
    ScanFacts,        ///< A scan of the fact table `object` read `rows` fact rows, after pruning.
    ScanAggregation,  ///< A scan of `object` read `rows` rows of the aggregation named by `text`.
    CacheHit,         ///< A scan of `object` was answered from earlier results.
    Decision,         ///< A refresh has chosen the step `object`, for the reason `text`.
    Warning,          ///< `text` goes to the caller with the answer.
  };
  Kind kind = Kind::Warning;
  std::string object;
  std::string text;
  std::uint64_t rows = 0;
  bool key_error = false;  ///< Of a warning: it reports one bad key.
};

/// What every layer needs to know of the request that it works for.
struct Job {
  Cancellation cancellation;
  std::function<void(const Event&)> listener;  ///< Optional. Any thread may call it, several at once.

  void emit(const Event& event) const {
    if (listener) listener(event);
  }
};

}  // namespace ck
