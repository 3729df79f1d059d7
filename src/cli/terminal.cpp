#include "cli/terminal.h"

#include <semaphore.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <thread>

#include "base/descriptor.h"

namespace ck::cli {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval(250);

Cancellation interrupted;
sem_t interruptions;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void write_error(std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); }

}  // namespace

std::string read_input() {
  std::string bytes;
  char piece[BUFSIZ];
  for (std::size_t count = sizeof piece; count == sizeof piece;) {
    count = std::fread(piece, 1, sizeof piece, stdin);
    bytes.append(piece, count);
  }
  if (std::ferror(stdin) != 0) fail_with_errno("read", "standard input");
  return bytes;
}

void print(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0) {
    fail_with_errno("write to", "standard output");
  }
}

void say(std::string_view line) { print(printable(line, true) + "\n"); }
void tell_if_warning(const Event& event) {
  if (event.kind == Event::Kind::Warning) tell("Warning: " + event.text);
}

void tell(std::string_view line) { write_error(printable(line, true) + "\n"); }

std::string printable(std::string_view text, bool keep_lines) {
  std::string result(text);
  for (std::size_t index = 0; index < result.size(); ++index) {
    const auto byte = static_cast<unsigned char>(result[index]);
    if ((byte < 0x20 && !(keep_lines && byte == '\n')) || byte == 0x7F) result[index] = ' ';
    // U+0080 to U+009F are controls too. They become U+00A0, a space.
    if (index > 0 && result[index - 1] == '\xC2' && byte < 0xA0) result[index] = '\xA0';
  }
  return result;
}

std::string size_text(std::int64_t bytes) {
  if (bytes < 1000) return ck::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1000;
  const char* unit = "kMGTPE";
  while (size >= 999.95) {
    size /= 1000;
    ++unit;
  }
  return ck::format("{:.1f} {}B", size, *unit);
}

std::string duration_text(double seconds) {
  return seconds < 1 ? ck::format("{:.0f} ms", seconds * 1000) : ck::format("{:.1f} s", seconds);
}

const Cancellation& interruption() {
  static std::once_flag once;
  std::call_once(once, [] {
    ::sem_init(&interruptions, 0, 0);
    struct sigaction action{};
    action.sa_handler = [](int) {
      interrupted.cancel();
      ::sem_post(&interruptions);
    };
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &action, nullptr);
  });
  return interrupted;
}

void wait_for_interruption() {
  while (!interruption().cancelled()) ::sem_wait(&interruptions);
}

Stopwatch::Stopwatch() : start_(seconds_now()) {}

std::string Stopwatch::elapsed() const { return duration_text(seconds_now() - start_); }

struct Progress::Display {
  void run() {
    std::unique_lock lock(mutex);
    bool drawn = false;
    while (!wake.wait_for(lock, kRedrawInterval, [this] { return finished; })) {
      std::string line = stopwatch.elapsed();
      if (!step.empty()) line += ck::format("  {} done, {} rows; now {}", steps, with_commas(rows), printable(step));
      winsize size{};
      const bool known = ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1;
      write_error(ck::format("\r{:.{}}\x1B[K", line, known ? size.ws_col - 1 : 79));
      drawn = true;
    }
    if (drawn) write_error("\r\x1B[K");
  }

  Stopwatch stopwatch;
  std::mutex mutex;
  std::condition_variable wake;
  bool finished = false;
  std::string step;
  std::int64_t steps = 0;
  std::int64_t rows = 0;
  std::thread thread{&Display::run, this};
};

Progress::Progress() : display_(::isatty(STDERR_FILENO) != 0 ? std::make_unique<Display>() : nullptr) {}

Progress::~Progress() {
  if (!display_) return;
  {
    const std::scoped_lock lock(display_->mutex);
    display_->finished = true;
  }
  display_->wake.notify_one();
  display_->thread.join();
}

void Progress::hear(const Event& event) {
  if (!display_) return;
  const std::scoped_lock lock(display_->mutex);
  if (event.kind == Event::Kind::StepBegin) display_->step = event.object;
  if (event.kind == Event::Kind::StepEnd) {
    ++display_->steps;
    display_->rows += static_cast<std::int64_t>(event.rows);
  }
}

}  // namespace ck::cli
