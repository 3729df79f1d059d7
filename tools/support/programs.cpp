#include "support/programs.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"

namespace ck::tools {
namespace {

/// Runs the server until its own input closes. Without a line on it first, the owner died, and the files go too.
constexpr const char* kKeeper = R"(
  folder=$1; signal=$2; shift 2
  trap '' INT TERM HUP
  "$@" </dev/null & server=$!
  read -r farewell
  kill -$signal $server; wait $server
  [ -n "$farewell" ] || rm -rf "$folder")";

/// The program's output is appended to the file `log`.
pid_t spawn(std::vector<std::string> command, const std::string& log, int input = STDIN_FILENO) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  errno = ::posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (errno != 0) fail_with_errno("start", command[0]);
  return child;
}

}  // namespace

std::string environment_program(std::string_view name) { return ck::format("{}/bin/{}", CUBEKILN_ENVIRONMENT, name); }

void run_program(const std::vector<std::string>& command, const std::string& log) {
  int status = 0;
  ::waitpid(spawn(command, log), &status, 0);
  if (status != 0) fail(ErrorKind::Internal, "{} failed:\n{}", command[0], read_file(log));
}

int free_port() {
  const int probe = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  check(probe >= 0, "a socket can be made");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  const bool bound = ::bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0 &&
                     ::getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size) == 0;
  ::close(probe);
  check(bound, "a loopback port is free");
  return ntohs(address.sin_port);
}

std::vector<std::string> certificate_command(const std::string& key, const std::string& certificate) {
  return {environment_program("openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
          // The address must be among the alternative names.
          "-noenc", "-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out",
          certificate};
}

KeptProgram::KeptProgram(std::vector<std::string> command, std::string_view signal, const std::string& folder,
                         const std::string& log) {
  std::array<int, 2> ends{};
  check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0, "a pair of sockets can be made");
  command.insert(command.begin(), {"sh", "-c", kKeeper, "keeper", folder, std::string(signal)});
  keeper_ = spawn(command, log, ends[0]);
  ::close(ends[0]);
  lifeline_ = ends[1];
}

KeptProgram::~KeptProgram() {
  ::send(lifeline_, "stop\n", 5, MSG_NOSIGNAL);
  ::close(lifeline_);
  ::waitpid(keeper_, nullptr, 0);
}

}  // namespace ck::tools
