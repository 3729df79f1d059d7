#pragma once

#include "engine/monitor/counters.h"
#include "engine/traces/tracer.h"
#include "engine/traces/traces.h"

namespace ck::engine {

struct Options;

/// What watches an engine's work: its traces and its counters.
class Monitor {
 public:
  /// Makes the options' background listener feed it as well.
  explicit Monitor(Options& options);

  Counters counters;
  engine::traces::Traces traces;

 private:
  traces::Origin nobody_;
  traces::Tracer background_{traces.hub(), nobody_};
};

}  // namespace ck::engine
