#pragma once

// HTTP itself, with no knowledge of XMLA. Only wire.cpp includes the HTTP library, which is slow to compile.

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ck::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

/// A TCP address, or a socket file.
struct Address {
  std::string host;  ///< Or the file's path.
  int port = 0;
  bool is_file = false;

  /// Reads `host:port` or `[::1]:port`.
  static Address parse(std::string_view text);
  std::string to_string() const;
  /// Whether every address that the host stands for is this machine's loopback.
  bool is_loopback() const;
};

/// A request whose headers have arrived.
struct Incoming {
  std::string_view method;                              ///< `GET`, `HEAD`, `OPTIONS`, `POST` or `DELETE`.
  std::string_view path;                                ///< Decoded.
  std::string_view target;                              ///< The path and the query, as they were sent.
  std::string_view peer;                                ///< The client's IP address. Empty on a socket file.
  Headers parameters;                                   ///< Of the URL's query, decoded.
  std::function<std::string(const char* name)> header;  ///< "" if it is absent.
  /// Fails if the body is cut short or too long. A body that the handler does not read is thrown away.
  std::function<std::string()> read_body;
  std::function<bool()> client_is_gone;  ///< Any thread may ask.
};

/// Takes the next piece of a body. False means that no more can be taken.
using Receiver = std::function<bool(std::string_view)>;

struct Reply {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  Headers headers;
  /// In place of `body`: sends it piece by piece, for as long as it likes. It runs after the handler, on its thread.
  std::function<void(const Receiver&)> stream;
};

/// What a server proves itself with: two PEM files.
struct Certificate {
  std::string chain_file;  ///< Empty for no TLS.
  std::string key_file;
};

struct ListenerOptions {
  Address address;  ///< Port 0 picks a free one.
  std::size_t max_body_bytes = 0;
  std::size_t max_connections = 0;  ///< Further ones are answered with status 503.
  Headers headers;                  ///< They go with every reply.
  Certificate certificate;
  /// Without TLS: hears the address of a client that begins the native protocol of Analysis Services, and is hung up
  /// on.
  std::function<void(const std::string&)> on_native;
};

/// Accepts connections from construction to destruction, and gives each a thread.
class Listener {
 public:
  using Handler = std::function<Reply(const Incoming&)>;

  Listener(const ListenerOptions& options, Handler handler);
  /// Waits for the handlers that are running. A client that is slow to send or to read is cut off.
  ~Listener();

  int port() const;
  std::size_t open_connections() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// With TLS, the server's certificate must be valid, be for its host, and come from a trusted authority.
struct Trust {
  bool uses_tls = false;
  std::string authorities_file;  ///< PEM. Empty means those of the system.
};

/// A client's connection, kept alive between requests.
class Channel {
 public:
  /// `headers` go with every request.
  Channel(const Address& address, const Headers& headers, const Trust& trust = {});
  ~Channel();

  /// Waits as long as the server takes. Fails if there is no reply. The body of a reply with status 200 goes to
  /// `receive` as it arrives, if that is given.
  Reply post(const std::string& path, const Headers& headers, const std::string& xml, const Receiver& receive = {});
  /// Makes a `post` that is running on another thread fail.
  void abort();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::http
