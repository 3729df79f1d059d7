#pragma once

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <mutex>
#include <thread>

#include "support/fixtures.h"
#include "support/programs.h"

namespace ck::test {

/// An HTTP server on loopback that answers as a test says, however wrongly.
class MockServer {
 public:
  struct Request {
    std::string line;  ///< Such as `GET /path`.
    std::string head;
    std::string body;
    int connection = 0;
  };
  struct Reply {
    std::string body;
    int status = 200;
    std::string headers;      ///< Each ends with CRLF.
    std::size_t missing = 0;  ///< The connection closes this many bytes before the end.
  };

  MockServer(std::function<Reply(const Request&)> answer, bool tls) : answer_(std::move(answer)) {
    std::signal(SIGPIPE, SIG_IGN);
    if (tls) {
      tools::run_program(tools::certificate_command(folder.path("key"), certificate()), folder.path("log"));
      tls_.reset(SSL_CTX_new(TLS_server_method()));
      SSL_CTX_use_certificate_file(tls_.get(), certificate().c_str(), SSL_FILETYPE_PEM);
      SSL_CTX_use_PrivateKey_file(tls_.get(), folder.path("key").c_str(), SSL_FILETYPE_PEM);
    }
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* plain = reinterpret_cast<sockaddr*>(&address);
    check(::bind(listener_, plain, size) == 0 && ::getsockname(listener_, plain, &size) == 0 &&
              ::listen(listener_, 16) == 0,
          "a port is free");
    port = ntohs(address.sin_port);
    acceptor_ = std::thread([this] {
      for (int socket = 0; (socket = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
        sockets_.push_back(socket);
        servers_.emplace_back([this, socket] { serve(socket); });
      }
    });
  }

  ~MockServer() {
    ::shutdown(listener_, SHUT_RDWR);
    acceptor_.join();
    for (const int socket : sockets_) ::shutdown(socket, SHUT_RDWR);
    for (std::thread& server : servers_) server.join();
    for (const int socket : sockets_) ::close(socket);
    ::close(listener_);
  }

  std::string origin() const { return ck::format("{}://127.0.0.1:{}", tls_ ? "https" : "http", port); }
  std::string certificate() const { return folder.path("certificate"); }

  /// Those so far whose line begins so.
  std::vector<Request> requests(std::string_view start = "") {
    const std::scoped_lock lock(mutex_);
    std::vector<Request> found = requests_;
    std::erase_if(found, [&](const Request& request) { return !request.line.starts_with(start); });
    return found;
  }

  Scratch folder;
  int port = 0;

 private:
  void serve(int socket) {
    std::unique_ptr<BIO, decltype(&BIO_free_all)> stream(BIO_new_socket(socket, BIO_NOCLOSE), BIO_free_all);
    if (tls_) stream.reset(BIO_push(BIO_new_ssl(tls_.get(), 0), stream.release()));
    for (Request request; read(stream.get(), request);) {
      request.connection = socket;
      {
        const std::scoped_lock lock(mutex_);
        requests_.push_back(request);
      }
      const Reply reply = answer_(request);
      const std::string bytes = ck::format("HTTP/1.1 {} Mock\r\n{}Content-Length: {}\r\n\r\n{}", reply.status,
                                           reply.headers, reply.body.size() + reply.missing, reply.body);
      if (BIO_write(stream.get(), bytes.data(), static_cast<int>(bytes.size())) <= 0 || reply.missing > 0) break;
    }
    ::shutdown(socket, SHUT_RDWR);
  }

  static bool read(BIO* stream, Request& request) {
    request = {};
    const auto take_byte = [&](std::string& text) { return BIO_read(stream, &text.append(1, ' ').back(), 1) == 1; };
    while (!request.head.ends_with("\r\n\r\n")) {
      if (!take_byte(request.head)) return false;
    }
    request.line = request.head.substr(0, request.head.find(" HTTP/"));
    constexpr std::string_view kLength = "Content-Length: ";
    const std::size_t at = request.head.find(kLength);
    for (int left = at == std::string::npos ? 0 : std::stoi(request.head.substr(at + kLength.size())); left > 0;
         --left) {
      if (!take_byte(request.body)) return false;
    }
    return true;
  }

  std::function<Reply(const Request&)> answer_;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> tls_{nullptr, SSL_CTX_free};
  int listener_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::thread acceptor_;
  std::vector<int> sockets_;
  std::vector<std::thread> servers_;
  std::mutex mutex_;
  std::vector<Request> requests_;
};

}  // namespace ck::test
