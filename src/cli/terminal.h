#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/events.h"
#include "base/wording.h"

namespace ck::cli {

/// All of the standard input.
std::string read_input();
/// Writes to the standard output, and fails if that cannot be done.
void print(std::string_view bytes);
/// A line for people on the standard output, and on the standard error.
void say(std::string_view line);
void tell(std::string_view line);
/// For the events of work that no request waits for.
void tell_if_warning(const Event& event);
/// Replaces control characters, so that names and data cannot steer the terminal.
std::string printable(std::string_view text, bool keep_lines = false);
/// `2.4 MB`
std::string size_text(std::int64_t bytes);
/// `12 ms`, `3.4 s`
std::string duration_text(double seconds);

/// From the first call, SIGINT or SIGTERM sets this. A second signal ends the process at once.
const Cancellation& interruption();
void wait_for_interruption();

class Stopwatch {
 public:
  Stopwatch();
  std::string elapsed() const;

 private:
  double start_;
};

/// While it lives, shows how long work has run and which step it is at, if the standard error is a terminal.
class Progress {
 public:
  Progress();
  ~Progress();
  /// Any thread may call this.
  void hear(const Event& event);

 private:
  struct Display;
  std::unique_ptr<Display> display_;
};

}  // namespace ck::cli
