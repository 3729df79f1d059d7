#pragma once

// Runs the real program, as a user would.

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string>
#include <vector>

#include "base/files.h"
#include "http/recorder.h"
#include "support/fixtures.h"

namespace ck::test {

using Words = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< 128 plus the signal, if one ended the program.
  std::string out;
  std::string err;
};

struct Launch {
  Words environment;
  std::string input;
  bool terminal = false;    ///< All three streams are one terminal, whose text arrives as `out`.
  std::string output_file;  ///< Takes the standard output instead.
};

class Program {
 public:
  /// It runs in `folder`, and sees no variables but those given and the one that `cubekiln-strict` sets.
  Program(const std::string& folder, Words arguments, Launch launch = {}) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    ::posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
    int theirs = -1;
    if (launch.terminal) {
      output_ = ::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
      check(output_ >= 0 && ::grantpt(output_) == 0 && ::unlockpt(output_) == 0, "a terminal can be made");
      theirs = ::open(::ptsname(output_), O_RDWR | O_NOCTTY | O_CLOEXEC);
      for (const int stream : {0, 1, 2}) ::posix_spawn_file_actions_adddup2(&actions, theirs, stream);
    } else {
      int ends[2];
      check(::pipe2(ends, O_CLOEXEC) == 0, "a pipe can be made");
      output_ = ends[0];
      theirs = ends[1];
      ::posix_spawn_file_actions_addopen(&actions, 0, files_.write("in", launch.input).c_str(), O_RDONLY, 0);
      ::posix_spawn_file_actions_adddup2(&actions, theirs, 1);
      ::posix_spawn_file_actions_addopen(&actions, 2, errors_.c_str(), O_WRONLY, 0);
    }
    if (!launch.output_file.empty()) {
      ::posix_spawn_file_actions_addopen(&actions, 1, launch.output_file.c_str(), O_WRONLY, 0);
    }
    if (const char* records = std::getenv(http::kRecordVariable))
      launch.environment.push_back(ck::format("{}={}", http::kRecordVariable, records));
    arguments.insert(arguments.begin(), CUBEKILN_PROGRAM);
    const int failure = ::posix_spawn(&process_, CUBEKILN_PROGRAM, &actions, nullptr, pointers(arguments).data(),
                                      pointers(launch.environment).data());
    ::posix_spawn_file_actions_destroy(&actions);
    ::close(theirs);
    check(failure == 0, "the program starts");
  }
  ~Program() {
    if (process_ != 0) {
      ::kill(process_, SIGKILL);
      ::waitpid(process_, nullptr, 0);
    }
    ::close(output_);
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  pid_t id() const { return process_; }

  /// All the output so far, once it holds the text or has ended.
  const std::string& await(std::string_view text) {
    while (!out_.contains(text) && read_more()) {
    }
    return out_;
  }

  /// Waits for the end, after sending the signal if there is one.
  Outcome finish(int signal = 0) {
    ::kill(process_, signal);
    while (read_more()) {
    }
    int status = 0;
    ::waitpid(std::exchange(process_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out_, read_file(errors_)};
  }

 private:
  static constexpr int kPatienceMilliseconds = 300'000;

  static std::vector<char*> pointers(Words& words) {
    std::vector<char*> result(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index) result[index] = words[index].data();
    return result;
  }

  bool read_more() {
    pollfd ready{output_, POLLIN};
    check(::poll(&ready, 1, kPatienceMilliseconds) == 1, "the program does not hang");
    char piece[1 << 16];
    const ssize_t count = ::read(output_, piece, sizeof piece);
    if (count > 0) out_.append(piece, count);
    return count > 0;
  }

  Scratch files_;
  std::string errors_ = files_.write("err", "");
  pid_t process_ = 0;
  int output_ = -1;
  std::string out_;
};

/// A working folder, in which the default data folder is made.
class ProgramTest : public testing::Test {
 protected:
  Outcome run(const Words& arguments, const Launch& launch = {}) const {
    return Program(home_.path(), arguments, launch).finish();
  }
  /// The output of a command that must succeed.
  std::string done(const Words& arguments, const Launch& launch = {}) const {
    const Outcome outcome = run(arguments, launch);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }
  /// The errors of a command that must end with this status.
  std::string failed(const Words& arguments, int status = 1, const Launch& launch = {}) const {
    const Outcome outcome = run(arguments, launch);
    EXPECT_EQ(outcome.status, status) << testing::PrintToString(arguments) << outcome.out << outcome.err;
    return outcome.err;
  }

  Scratch home_;
};

/// The address that a server announces.
inline std::string url_of(Program& server) {
  const std::string& text = server.await("Ctrl+C");
  const std::size_t start = text.rfind("http", text.find("://"));
  check(start != std::string::npos, "the server announces its address");
  return text.substr(start, text.find_first_of("\r\n", start) - start);
}

}  // namespace ck::test
