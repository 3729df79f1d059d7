#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "engine/response.h"

namespace ck::engine {

/// Collects the warnings of one request from any thread, each text once.
class Warnings {
 public:
  void add(const Warning& warning) {
    const std::lock_guard lock(mutex_);
    if (seen_.insert(warning.text).second) list_.push_back(warning);
  }

  /// Those since the last call, in order of arrival.
  std::vector<Warning> take() {
    const std::lock_guard lock(mutex_);
    seen_.clear();
    std::vector<Warning> taken;
    taken.swap(list_);
    return taken;
  }

 private:
  std::mutex mutex_;
  std::set<std::string> seen_;
  std::vector<Warning> list_;
};

}  // namespace ck::engine
