#include "http/wire.h"

// The default backlog of 5 makes a burst of connections wait for seconds.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
// As a client, send bodies at once instead of waiting for leave.
#define CPPHTTPLIB_EXPECT_100_THRESHOLD 0
#define CPPHTTPLIB_OPENSSL_SUPPORT
#include <httplib.h>

#include <filesystem>
#include <future>
#include <list>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/files.h"

namespace ck::http {
namespace {

constexpr int kIdleSeconds = 300;
constexpr int kReadSeconds = 60;
constexpr int kWriteSeconds = 300;
constexpr int kConnectSeconds = 10;
constexpr int kAnswerSeconds = 20 * 24 * 3600;  // About the most that the library's milliseconds can hold.
/// So many connections beyond the limit are told of it. Any more are closed at once.
constexpr std::size_t kSurplusConnections = 64;
/// How long a client may hold up the end of the listener.
constexpr auto kPatienceAtEnd = std::chrono::seconds(2);

/// Whether this thread's connection is beyond the limit.
thread_local bool is_surplus = false;

/// The library's pools leave connections waiting behind idle ones.
class ThreadPerConnection : public httplib::TaskQueue {
 public:
  ThreadPerConnection(std::size_t limit, std::atomic<std::size_t>& open) : limit_(limit), open_(open) {}

  bool enqueue(std::function<void()> serve) override {
    workers_.remove_if([](const Worker& worker) { return worker.done.load(); });
    if (workers_.size() >= limit_ + kSurplusConnections) return false;
    const bool admitted = open_ < limit_;
    open_ += admitted;
    Worker& worker = workers_.emplace_back();
    try {
      worker.thread = std::jthread([this, &worker, admitted, serve = std::move(serve)] {
        is_surplus = !admitted;
        try {
          serve();
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it ends this connection, not the server.
        }
        open_ -= admitted;
        worker.done = true;
      });
    } catch (const std::system_error&) {
      open_ -= admitted;
      workers_.pop_back();
      return false;
    }
    return true;
  }

  void shutdown() override { workers_.clear(); }

 private:
  struct Worker {
    std::atomic<bool> done = false;
    std::jthread thread;
  };
  std::size_t limit_;
  std::atomic<std::size_t>& open_;
  std::list<Worker> workers_;
};

/// The name under which the library finds an address. That of a socket file must fit in 108 bytes, so it goes through
/// a descriptor of the file's folder.
class Endpoint {
 public:
  explicit Endpoint(const Address& address) : host(address.host) {
    if (!address.is_file) return;
    const std::size_t slash = host.rfind('/');
    folder_.emplace(host.substr(0, slash), O_PATH | O_DIRECTORY);
    host = format("/proc/self/fd/{}{}", folder_->number(), host.substr(slash));
  }

  std::string host;

 private:
  std::optional<Descriptor> folder_;
};

/// Breaks the connections that were accepted at this port or socket file. The library does not tell its sockets, so
/// they are looked for among the process's descriptors.
void cut_connections(const std::string& host, int port, bool is_file) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", unreadable)) {
    // The number may come to mean another socket at any time. A copy cannot.
    const int socket = ::fcntl(std::stoi(entry.path().filename()), F_DUPFD_CLOEXEC, 0);
    if (socket < 0) continue;
    sockaddr_un name{};
    socklen_t size = sizeof name;
    std::string ip;
    int local_port = 0;
    if (::getsockname(socket, reinterpret_cast<sockaddr*>(&name), &size) == 0) {
      httplib::detail::get_local_ip_and_port(socket, ip, local_port);
      if (is_file ? name.sun_family == AF_UNIX && host == name.sun_path : local_port == port) {
        ::shutdown(socket, SHUT_RDWR);
      }
    }
    ::close(socket);
  }
}

/// Where a header is repeated, the last is the one that a proxy added.
std::string last_header(const httplib::Request& request, const char* name) {
  return request.get_header_value(name, "", std::max<std::size_t>(request.get_header_value_count(name), 1) - 1);
}

/// The library would wait for the end of a first line that never comes, and then say nothing.
class PlainServer : public httplib::Server {
 public:
  explicit PlainServer(std::function<void(const std::string&)> on_native) : on_native_(std::move(on_native)) {}

 private:
  /// Its messages are DIME records: version 1, the first of a message, with a media type.
  static bool speaks_native(int socket) {
    std::array<unsigned char, 2> start{};
    return ::recv(socket, start.data(), start.size(), MSG_PEEK | MSG_DONTWAIT) == 2 && (start[0] & 0xFC) == 0x0C &&
           start[1] == 0x10;
  }

  bool process_and_close_socket(int socket) override {
    std::string peer;
    std::string local;
    int peer_port = 0;
    int local_port = 0;
    httplib::detail::get_remote_ip_and_port(socket, peer, peer_port);
    httplib::detail::get_local_ip_and_port(socket, local, local_port);
    bool is_first = true;
    const auto serve = [&](httplib::Stream& stream, bool is_last, bool& closed) {
      if (!std::exchange(is_first, false) || !speaks_native(socket)) {
        return process_request(stream, peer, peer_port, local, local_port, is_last, closed, nullptr);
      }
      if (on_native_) on_native_(peer);
      return false;
    };
    const bool served = httplib::detail::process_server_socket(
        svr_sock_, socket, keep_alive_max_count_, keep_alive_timeout_sec_, kReadSeconds, 0, kWriteSeconds, 0, serve);
    httplib::detail::shutdown_socket(socket);
    httplib::detail::close_socket(socket);
    return served;
  }

  std::function<void(const std::string&)> on_native_;
};

std::unique_ptr<httplib::Server> make_server(const ListenerOptions& options) {
  const auto& [chain, key] = options.certificate;
  if (chain.empty()) return std::make_unique<PlainServer>(options.on_native);
  // The library would not tell why a file cannot be read.
  for (const std::string& file : {chain, key}) read_file(file);
  // With no password at all, an encrypted key would make OpenSSL ask at the terminal.
  auto server = std::make_unique<httplib::SSLServer>(chain.c_str(), key.c_str(), nullptr, nullptr, "none");
  if (!server->is_valid()) {
    fail(ErrorKind::Invalid, "'{}' and '{}' are not a certificate and its unencrypted private key, in PEM format.",
         chain, key);
  }
  return server;
}

std::unique_ptr<httplib::ClientImpl> make_client(const std::string& host, int port, const Trust& trust) {
  if (!trust.uses_tls) return std::make_unique<httplib::ClientImpl>(host, port);
  auto client = std::make_unique<httplib::SSLClient>(host, port);
  if (!trust.authorities_file.empty()) client->set_ca_cert_path(trust.authorities_file);
  return client;
}

/// Fails if the error is one of TLS.
void explain_tls(httplib::Error error, const std::string& server) {
  using enum httplib::Error;
  if (error == SSLConnection) fail(ErrorKind::Invalid, "The server at {} does not speak TLS 1.2 or later.", server);
  if (error == SSLLoadingCerts) fail(ErrorKind::Invalid, "The trusted certificates cannot be read as PEM.");
  if (error == SSLServerHostnameVerification) {
    fail(ErrorKind::Denied, "The certificate of {} is for another host. Nothing was sent.", server);
  }
  if (error == SSLServerVerification) {
    fail(ErrorKind::Denied,
         "The certificate of {} is expired, is for another host, or comes from no trusted authority. Nothing was "
         "sent. --ca-file names an authority to trust.",
         server);
  }
}

void answer(const Listener::Handler& handler, const httplib::Request& request, httplib::Response& response,
            const httplib::ContentReader* reader) {
  bool unread = reader != nullptr && !request.is_multipart_form_data();
  const auto read_body = [&] {
    std::string body;
    const auto append = [&](const char* bytes, std::size_t size) { return body.append(bytes, size), true; };
    if (std::exchange(unread, false) && !(*reader)(append)) {
      fail(ErrorKind::Invalid, "The request's body could not be read to its end.");
    }
    return body;
  };
  Reply reply = handler({.method = request.method,
                         .path = request.path,
                         .target = request.target,
                         .peer = request.remote_addr,
                         .parameters = {request.params.begin(), request.params.end()},
                         .header = [&](const char* name) { return last_header(request, name); },
                         .read_body = read_body,
                         .client_is_gone = request.is_connection_closed});
  // A client that is still sending does not look for the reply, and its connection could not be used again.
  if (unread) (*reader)([](const char*, std::size_t) { return true; });
  response.status = reply.status;
  response.headers.insert(reply.headers.begin(), reply.headers.end());
  if (!reply.stream) return response.set_content(std::move(reply.body), reply.content_type);
  response.set_chunked_content_provider(
      reply.content_type, [stream = std::move(reply.stream)](std::size_t, httplib::DataSink& sink) {
        try {
          // To the library, an empty piece is the end.
          stream([&](std::string_view piece) { return piece.empty() || sink.write(piece.data(), piece.size()); });
        } catch (const std::exception&) {
          return false;  // This closes the connection, which is all that is left to tell the client.
        }
        sink.done();
        return true;
      });
}

}  // namespace

struct Listener::State {
  Endpoint endpoint;
  bool is_file = false;
  Handler handler;
  std::atomic<std::size_t> open_connections = 0;
  std::unique_ptr<httplib::Server> server;
  int port = 0;
  std::future<void> listening;
};

Listener::Listener(const ListenerOptions& options, Handler handler)
    : state_(new State{Endpoint(options.address), options.address.is_file}) {  // NOLINT(modernize-make-unique)
  const Address& address = options.address;
  const std::size_t max_body_bytes = options.max_body_bytes;
  const std::size_t max_connections = options.max_connections;
  state_->handler = [max_connections, handler = std::move(handler)](const Incoming& incoming) -> Reply {
    if (!is_surplus) return handler(incoming);
    return {.status = httplib::ServiceUnavailable_503,
            .body = format("The server has {} open connections, which is its limit.\n", max_connections),
            .headers = {{"Retry-After", "1"}}};
  };
  httplib::Server& server = *(state_->server = make_server(options));
  server.new_task_queue = [=, this] { return new ThreadPerConnection(max_connections, state_->open_connections); };
  if (address.is_file) server.set_address_family(AF_UNIX);
  server.set_tcp_nodelay(!address.is_file);
  // The default, SO_REUSEPORT, would let a second server share the port unnoticed.
  server.set_socket_options([](int socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });
  server.set_keep_alive_timeout(kIdleSeconds).set_keep_alive_max_count(1'000'000'000);
  server.set_read_timeout(kReadSeconds).set_write_timeout(kWriteSeconds);
  server.set_payload_max_length(max_body_bytes);
  server.set_default_headers({options.headers.begin(), options.headers.end()});

  // Reading the body ourselves also lifts the library's 8 KB limit on what curl labels as a form.
  const auto with_body = [this](const httplib::Request& request, httplib::Response& response,
                                const httplib::ContentReader& reader) {
    answer(state_->handler, request, response, &reader);
  };
  server.Post(".*", with_body).Delete(".*", with_body);
  const auto without_body = [this](const httplib::Request& request, httplib::Response& response) {
    answer(state_->handler, request, response, nullptr);
  };
  server.Get(".*", without_body).Options(".*", without_body).Post(".*", without_body);
  // The library would hold the whole body of any other method in memory, for a caller who has not logged in.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    const bool is_get = (request.method == "GET" || request.method == "HEAD" || request.method == "OPTIONS") &&
                        !httplib::detail::expect_content(request);
    if (is_get || request.method == "POST" || request.method == "DELETE") {
      // After a request that states no length, the library would take the connection's next request for its body.
      if (!is_get && !request.has_header("Content-Length") && !request.has_header("Transfer-Encoding")) {
        const_cast<httplib::Request&>(request).set_header("Content-Length", "0");
      }
      return httplib::Server::HandlerResponse::Unhandled;
    }
    response.status = httplib::MethodNotAllowed_405;
    return httplib::Server::HandlerResponse::Handled;
  });
  server.set_error_handler([max_body_bytes](const httplib::Request&, httplib::Response& response) {
    if (response.status != httplib::PayloadTooLarge_413 || !response.body.empty())
      return httplib::Server::HandlerResponse::Unhandled;
    response.set_content(format("The request is larger than the limit of {} bytes.\n", max_body_bytes), "text/plain");
    return httplib::Server::HandlerResponse::Handled;
  });
  // Microsoft's libraries send every request without a login first, and repeat it on the same connection.
  server.set_post_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    if (response.status == httplib::Unauthorized_401 && request.get_header_value("Connection") != "close") {
      response.headers.erase("Connection");
    }
  });

  const std::string& host = state_->endpoint.host;
  const bool any_port = address.port == 0 && !address.is_file;
  state_->port = any_port ? server.bind_to_any_port(host) : std::max(address.port, 1);
  if (any_port ? state_->port < 0 : !server.bind_to_port(host, state_->port)) {
    fail_with_errno("listen on", address.to_string());
  }
  state_->listening = std::async(std::launch::async, [&server] { server.listen_after_bind(); });
  server.wait_until_ready();
}

Listener::~Listener() {
  state_->server->stop();
  // A handler that is still at work may yet want to answer, so connections are cut only after a while.
  if (state_->listening.wait_for(kPatienceAtEnd) == std::future_status::timeout) {
    cut_connections(state_->endpoint.host, state_->port, state_->is_file);
  }
  state_->listening.wait();
}

int Listener::port() const { return state_->port; }

std::size_t Listener::open_connections() const { return state_->open_connections; }

struct Channel::State {
  State(const Address& to, const Trust& trust)
      : address(to), endpoint(to), client(make_client(endpoint.host, std::max(to.port, 1), trust)) {}

  Address address;
  Endpoint endpoint;
  std::unique_ptr<httplib::ClientImpl> client;
};

Channel::Channel(const Address& address, const Headers& headers, const Trust& trust)
    : state_(std::make_unique<State>(address, trust)) {
  std::signal(SIGPIPE, SIG_IGN);
  httplib::ClientImpl& client = *state_->client;
  if (address.is_file) client.set_address_family(AF_UNIX);
  client.set_tcp_nodelay(!address.is_file);
  client.set_keep_alive(true);
  client.set_connection_timeout(kConnectSeconds, 0);
  client.set_read_timeout(kAnswerSeconds, 0);
  client.set_write_timeout(kWriteSeconds, 0);
  client.set_payload_max_length(std::numeric_limits<std::size_t>::max());
  client.set_default_headers({headers.begin(), headers.end()});
}

Channel::~Channel() = default;

Reply Channel::post(const std::string& path, const Headers& headers, const std::string& xml, const Receiver& receive) {
  httplib::Request request;
  request.method = "POST";
  request.path = path;
  request.headers = {headers.begin(), headers.end()};
  request.set_header("Content-Type", "text/xml; charset=utf-8");
  request.body = xml;
  std::string body;
  bool passes_on = false;
  request.response_handler = [&](const httplib::Response& response) {
    passes_on = receive && response.status == httplib::OK_200;
    return true;
  };
  request.content_receiver = [&](const char* bytes, std::size_t size, std::size_t, std::size_t) {
    return passes_on ? receive({bytes, size}) : (body.append(bytes, size), true);
  };
  httplib::Result result = state_->client->send(request);
  explain_tls(result.error(), state_->address.to_string());
  if (!result &&
      (result.error() == httplib::Error::Connection || result.error() == httplib::Error::ConnectionTimeout)) {
    fail(ErrorKind::NotFound, "No server answers at {}.", state_->address.to_string());
  }
  if (!result) {
    fail(ErrorKind::Cancelled, "The connection to {} broke before the answer came: {}.", state_->address.to_string(),
         httplib::to_string(result.error()));
  }
  return {result->status,
          std::move(body),
          result->get_header_value("Content-Type"),
          {result->headers.begin(), result->headers.end()}};
}

void Channel::abort() { state_->client->stop(); }

}  // namespace ck::http
