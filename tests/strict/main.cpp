// Runs a command, and holds every XMLA response of the servers that it starts to the rules of xmla/strict.h.

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "base/files.h"
#include "http/recorder.h"
#include "support/folder.h"
#include "xmla/request.h"
#include "xmla/strict.h"

namespace ck::test {
namespace {

namespace fs = std::filesystem;

class Inspector {
 public:
  const std::string& folder() const { return folder_.path(); }

  /// Checks the responses that are whole, and removes them.
  void sweep() {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder())) {
      const std::string response = entry.path();
      if (!response.ends_with(http::kResponseEnding)) continue;
      const std::string request =
          ck::format("{}{}", response.substr(0, response.size() - http::kResponseEnding.size()), http::kRequestEnding);
      // A request that could not be read has no file.
      inspect(fs::exists(request) ? read_file(request) : xmla::write_request({}), read_file(response));
      fs::remove(request);
      fs::remove(response);
    }
  }

  /// Returns whether all were accepted.
  bool report() const {
    if (checked_ > 0) say(ck::format("A strict client would refuse {} of {} XMLA responses.", refused_, checked_));
    return refused_ == 0;
  }

 private:
  static constexpr std::size_t kMostShown = 20;

  static void say(const std::string& text) { std::fputs((text + "\n").c_str(), stderr); }

  void inspect(const std::string& request, const std::string& response) {
    ++checked_;
    const std::vector<std::string> faults = strict_faults(xmla::read_request(request), response);
    if (faults.empty() || ++refused_ > kMostShown) return;
    say(ck::format("A strict client {}.\n  Request: {:.2000}\n  Response: {:.4000}", join(faults, "; "), request,
                   response));
  }

  tools::TemporaryFolder folder_;
  std::size_t checked_ = 0;
  std::size_t refused_ = 0;
};

/// The command's exit status, or 1 if only a response is wrong.
int run(char** command) {
  constexpr int kPauseMicroseconds = 50'000;
  Inspector inspector;
  ::setenv(http::kRecordVariable, inspector.folder().c_str(), 1);
  pid_t child = 0;
  if (::posix_spawnp(&child, command[0], nullptr, nullptr, command, environ) != 0)
    fail(ErrorKind::NotFound, "Cannot run '{}'.", command[0]);
  int status = 0;
  for (; ::waitpid(child, &status, WNOHANG) == 0; ::usleep(kPauseMicroseconds)) inspector.sweep();
  inspector.sweep();
  const bool accepted = inspector.report();
  if (!WIFEXITED(status)) return 128 + WTERMSIG(status);
  return WEXITSTATUS(status) == 0 && !accepted ? 1 : WEXITSTATUS(status);
}

}  // namespace
}  // namespace ck::test

int main(int count, char** arguments) {
  if (count < 2) {
    std::fputs("usage: cubekiln-strict COMMAND [ARGUMENT]...\n", stderr);
    return 2;
  }
  try {
    return ck::test::run(arguments + 1);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
