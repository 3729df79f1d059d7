#include "bench/server.h"

#include <fcntl.h>
#include <httplib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "base/files.h"
#include "bench/stopwatch.h"
#include "support/folder.h"
#include "xmla/request.h"
#include "xmla/response.h"

namespace ck::bench {
namespace {

using namespace std::chrono_literals;

/// The child ends with this process, however that ends.
pid_t start(const std::string& data_folder, const std::vector<std::string>& allowed_folders,
            const std::string& log_file) {
  const std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cubekiln");
  std::vector<const char*> arguments = {"cubekiln", "serve", "--data", data_folder.c_str(), "--listen", "127.0.0.1:0"};
  for (const std::string& folder : allowed_folders)
    arguments.insert(arguments.end(), {"--allow-files", folder.c_str()});
  arguments.push_back(nullptr);
  tools::write_file(log_file, "");
  const pid_t child = ::fork();
  if (child < 0) fail(ErrorKind::Internal, "Cannot start {}.", program);
  if (child > 0) return child;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  const int log = ::open(log_file.c_str(), O_WRONLY | O_APPEND);
  ::dup2(log, STDOUT_FILENO);
  ::dup2(log, STDERR_FILENO);
  ::execv(program.c_str(), const_cast<char* const*>(arguments.data()));
  ::_exit(127);
}

std::string random_password() {
  std::random_device random;
  return ck::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

int await_port(const std::string& log_file) {
  constexpr std::string_view kPrefix = "http://127.0.0.1:";
  std::string log;
  for (int attempt = 0; attempt < 1000; ++attempt, std::this_thread::sleep_for(20ms)) {
    log = read_file(log_file);
    const std::size_t at = log.find(kPrefix);
    if (at != std::string::npos && log.find("/xmla", at) != std::string::npos)
      return std::stoi(log.substr(at + kPrefix.size()));
  }
  fail(ErrorKind::Internal, "The server gave no address. It printed:\n{}", log);
}

std::uint64_t anonymous_bytes(pid_t process) {
  std::ifstream status(ck::format("/proc/{}/status", process));
  std::string word;
  while (status >> word && word != "RssAnon:") {
  }
  std::uint64_t kilobytes = 0;
  status >> kilobytes;
  return kilobytes * 1024;
}

}  // namespace

struct Server::State {
  pid_t process = 0;
  std::unique_ptr<httplib::Client> client;

  ~State() {
    client.reset();
    if (process <= 0) return;
    ::kill(process, SIGTERM);
    ::waitpid(process, nullptr, 0);
  }
};

Server::Server(const std::string& data_folder, const std::vector<std::string>& allowed_folders,
               const std::string& log_file)
    : state_(std::make_unique<State>()) {
  // A data folder keeps its first password, so a restart needs the same one.
  static const std::string password = random_password();
  ::setenv("CUBEKILN_ADMIN_PASSWORD", password.c_str(), 1);
  state_->process = start(data_folder, allowed_folders, log_file);
  state_->client = std::make_unique<httplib::Client>("127.0.0.1", await_port(log_file));
  state_->client->set_basic_auth("admin", password);
  state_->client->set_keep_alive(true);
  state_->client->set_tcp_nodelay(true);
  state_->client->set_read_timeout(1h);
  state_->client->set_payload_max_length(std::size_t{1} << 32);
}

Server::~Server() = default;

Server::Answer Server::send(const engine::Request& request) {
  const std::string body = xmla::write_request(request);
  httplib::Result result;
  const double milliseconds = milliseconds_of([&] { result = state_->client->Post("/xmla", body, "text/xml"); });
  if (!result) fail(ErrorKind::Internal, "The server did not answer: {}.", httplib::to_string(result.error()));
  return {milliseconds, std::move(result->body)};
}

engine::Response Server::Answer::response() const { return xmla::read_response(bytes).checked(); }

std::uint64_t Server::peak_memory_during(const std::function<void()>& action) const {
  std::uint64_t peak = 0;
  {
    const std::jthread sampler([&](const std::stop_token& token) {
      for (; !token.stop_requested(); std::this_thread::sleep_for(10ms)) {
        peak = std::max(peak, anonymous_bytes(state_->process));
      }
    });
    action();
  }
  return std::max(peak, anonymous_bytes(state_->process));
}

}  // namespace ck::bench
