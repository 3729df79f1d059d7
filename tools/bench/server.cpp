#include "bench/server.h"

#include <httplib.h>

#include <atomic>
#include <filesystem>
#include <future>
#include <random>
#include <thread>

#include "bench/stopwatch.h"
#include "support/server_process.h"
#include "xmla/request.h"
#include "xmla/response.h"

namespace ck::bench {
namespace {

using namespace std::chrono_literals;

/// A data folder keeps its first password, so a restart needs the same one.
const std::string& password() {
  static const std::string chosen = [] {
    std::random_device random;
    return ck::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  }();
  return chosen;
}

httplib::Client connect(const tools::ServerProcess& process) {
  httplib::Client client("127.0.0.1", process.port());
  client.set_basic_auth("admin", password());
  client.set_keep_alive(true);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(1h);
  client.set_payload_max_length(std::size_t{1} << 32);
  return client;
}

Server::Answer post(httplib::Client& client, const engine::Request& request) {
  const std::string body = xmla::write_request(request);
  httplib::Result result;
  const double milliseconds = milliseconds_of([&] { result = client.Post("/xmla", body, "text/xml"); });
  if (!result) fail(ErrorKind::Internal, "The server did not answer: {}.", httplib::to_string(result.error()));
  return {milliseconds, std::move(result->body)};
}

}  // namespace

struct Server::State {
  explicit State(const tools::ServerProcess::Options& options) : process(options), client(connect(process)) {}

  tools::ServerProcess process;
  httplib::Client client;
};

std::string Server::program() { return std::filesystem::read_symlink("/proc/self/exe").replace_filename("cubekiln"); }

Server::Server(const std::string& data_folder, const std::vector<std::string>& arguments, const std::string& log_file)
    : state_(std::make_unique<State>(
          tools::ServerProcess::Options{program(), data_folder, log_file, password(), arguments})) {}

Server::~Server() {
  state_->client.stop();
  state_->process.stop();
}

Server::Answer Server::send(const engine::Request& request) { return post(state_->client, request); }

Server::Answer Server::send_aside(const engine::Request& request) const {
  httplib::Client client = connect(state_->process);
  return post(client, request);
}

std::vector<Server::Answer> Server::send_together(const std::vector<engine::Request>& requests, int clients) const {
  std::vector<Answer> answers(requests.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> senders(clients);
  for (auto& sender : senders) {
    sender = std::async(std::launch::async, [&] {
      httplib::Client client = connect(state_->process);
      for (std::size_t at = next++; at < requests.size(); at = next++) answers[at] = post(client, requests[at]);
    });
  }
  for (auto& sender : senders) sender.get();
  return answers;
}

void Server::run_job(const std::string& database, const std::string& body) {
  const std::string jobs = ck::format("/api/servers/any/models/{}/refreshes", database);
  const httplib::Result started = state_->client.Post(jobs, body, "application/json");
  if (!started || started->status != httplib::Accepted_202) {
    fail(ErrorKind::Internal, "The job did not start. {}", started ? started->body : "");
  }
  for (;; std::this_thread::sleep_for(1ms)) {
    const httplib::Result job = state_->client.Get(jobs + "/" + started->get_header_value("x-ms-request-id"));
    if (job && (job->body.contains("\"notStarted\"") || job->body.contains("\"inProgress\""))) continue;
    if (job && job->body.contains("\"succeeded\"")) return;
    fail(ErrorKind::Internal, "The job did not succeed. {}", job ? job->body : "");
  }
}

engine::Response Server::Answer::response() const { return xmla::read_response(bytes).checked(); }

std::int64_t Server::peak_memory_during(const std::function<void()>& action) const {
  std::int64_t peak = 0;
  {
    const std::jthread sampler([&](const std::stop_token& token) {
      for (; !token.stop_requested(); std::this_thread::sleep_for(10ms)) {
        peak = std::max(peak, state_->process.anonymous_bytes());
      }
    });
    action();
  }
  return std::max(peak, state_->process.anonymous_bytes());
}

}  // namespace ck::bench
