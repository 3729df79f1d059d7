#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace ck::http {

struct ServerOptions {
  std::string listen = "127.0.0.1:2383";  ///< Port 0 picks a free one.
  bool behind_proxy = false;              ///< Allows an address beyond loopback.
  std::string tls_certificate;  ///< A PEM file, like the next. With them the address may be beyond loopback too.
  std::string tls_key;
  /// For the first start in a data folder. Empty means `CUBEKILN_ADMIN_PASSWORD`, or without that a random one.
  std::string admin_password;
  std::size_t max_body_bytes = std::size_t{128} << 20;
  std::size_t max_connections = 512;
  std::vector<std::string> allowed_origins;  ///< The sites whose pages may use the server: `https://example.com`.
  /// Hears of each login or protocol that is refused. Any thread may call it.
  std::function<void(std::string_view)> on_refusal;
  /// Takes a copy of each XMLA request and response. Empty means `CUBEKILN_RECORD`, or without that none.
  std::string record_folder;
  /// Hears of each copy that could not be written. Any thread may call it.
  std::function<void(std::string_view)> on_record_failure;
};

/// Serves an engine over HTTP, on threads of its own, from construction to destruction. The destructor cancels the
/// requests that are running and waits for them.
class Server {
 public:
  /// Fails if the address is taken or not allowed. The engine outlives the server.
  Server(engine::Engine& engine, const ServerOptions& options);
  ~Server();

  /// `http://127.0.0.1:2383/xmla`
  const std::string& url() const;
  /// A sentence that says which user to log in as and where the password is.
  const std::string& login_hint() const;
  /// The file that holds the generated password of `admin`; empty if the operator chose the password.
  std::string password_file() const;
  /// Empty if nothing is recorded.
  const std::string& record_folder() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ck::http
