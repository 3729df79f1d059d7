#include "engine/monitor/monitor.h"

#include "engine/engine.h"

namespace ck::engine {

Monitor::Monitor(Options& options) : traces(options.folder, options.background_listener) {
  options.background_listener = [this, outer = options.background_listener](const Event& event) {
    background_.hear(event);
    if (outer) outer(event);
  };
}

}  // namespace ck::engine
