#include "cli/serve.h"

#include "cli/terminal.h"
#include "http/client.h"

namespace ck::cli {

void add_serve_options(const Command& command, ServeOptions& options) {
  command.add("--behind-proxy", "Listen beyond loopback, behind a proxy that adds TLS", options.server.behind_proxy);
  const Argument certificate =
      command.add("--tls-certificate", "Serve HTTPS with this PEM certificate chain", options.server.tls_certificate);
  const Argument key = command.add("--tls-key", "The certificate's private key", options.server.tls_key);
  certificate.shown_as("FILE").needs(key);
  key.shown_as("FILE").needs(certificate);
}

void serve(const ServeOptions& options) {
  // From here on a signal means a clean stop, even one that comes before the server is up.
  interruption();
  engine::Options opening = options.engine;
  opening.folder = options.folder;
  opening.background_listener = tell_if_warning;
  opening.connect = http::connect_to_peer;
  engine::Engine engine(opening);
  {
    const http::Server server(engine, options.server);
    say(ck::format("Serving {} at {}\n{}\nPress Ctrl+C to stop.", engine.folder(), server.url(), server.login_hint()));
    wait_for_interruption();
  }
  tell("Stopped.");
}

}  // namespace ck::cli
