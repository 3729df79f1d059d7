#include "cli/serve.h"

#include "cli/terminal.h"
#include "http/client.h"

namespace ck::cli {
namespace {

constexpr std::int64_t kYear = 365 * 24 * 3600;

void add_limits(const Command& command, ServeOptions& options) {
  engine::Options& engine = options.engine;
  command.add("--query-timeout", "Cancel a query after this long; 0 for never", engine.queries.seconds, 0, kYear)
      .shown_as("SECONDS");
  command.add("--max-rows", "Refuse an answer with more rows", engine.queries.rows, 1, 1'000'000'000);
  command.add("--max-live-rows", "Refuse a live query for which a source sends more rows", engine.queries.live_rows, 1,
              1'000'000'000);
  command.add("--max-cells", "Refuse an answer with more cells", engine.queries.cells, 1, 1'000'000'000);
  command.add_size("--max-request-size", "Refuse a larger request", options.server.max_body_bytes, 10'000);
  command.add("--max-connections", "Refuse further connections", options.server.max_connections, 1, 100'000);
  command.add("--max-sessions", "Refuse further sessions", engine.sessions.count, 1, 1'000'000);
  command.add("--session-timeout", "End a session that is idle for this long", engine.sessions.idle_seconds, 1, kYear)
      .shown_as("SECONDS");
  command.add_size("--cache-size", "The most that each database's cache may hold", engine.settings.cache_bytes, 0);
  command.add("--keep-versions", "How many earlier versions each database keeps", engine.kept_versions, 0, 100);
}

void add_logging(const Command& command, LogOptions& log) {
  command.add("--log-format", "How the log is written; by default as text", log.format).one_of({"text", "json"});
  command.add("--log-level", "What the log holds; by default info", log.level)
      .one_of({"error", "warning", "info", "debug"});
  command
      .add("--slow-query", "Log each query that takes at least this long", log.slow_query_milliseconds, 0, kYear * 1000)
      .shown_as("MILLISECONDS");
}

}  // namespace

void add_serve_options(const Command& command, ServeOptions& options) {
  command.add("--behind-proxy", "Listen beyond loopback, behind a proxy that adds TLS", options.server.behind_proxy);
  command.add("--allow-origin", "A site whose web pages may use the server", options.server.allowed_origins)
      .shown_as("URL");
  const Argument certificate =
      command.add("--tls-certificate", "Serve HTTPS with this PEM certificate chain", options.server.tls_certificate);
  const Argument key = command.add("--tls-key", "The certificate's private key", options.server.tls_key);
  certificate.shown_as("FILE").needs(key);
  key.shown_as("FILE").needs(certificate);
  command.add("--record", "Write each XMLA request and response to this folder", options.server.record_folder)
      .shown_as("DIR");
  add_limits(command, options);
  add_logging(command, options.log);
}

void serve(const ServeOptions& options) {
  // From here on a signal means a clean stop, even one that comes before the server is up.
  interruption();
  using Level = ServerLog::Level;
  const ServerLog log(options.log);
  engine::Options opening = options.engine;
  opening.folder = options.folder;
  opening.connect = http::connect_to_peer;
  opening.background_listener = [&](const Event& event) {
    if (event.kind == Event::Kind::Warning) log.note(Level::Warning, "background", event.text);
  };
  opening.request_listener = std::bind_front(&ServerLog::report, &log);
  http::ServerOptions serving = options.server;
  serving.on_refusal = [&](std::string_view message) { log.note(Level::Warning, "refusal", message); };
  serving.on_record_failure = [&](std::string_view message) { log.note(Level::Warning, "background", message); };
  {
    engine::Engine engine(opening);
    const http::Server server(engine, serving);
    if (!server.record_folder().empty()) say(ck::format("Recording XMLA in {}", server.record_folder()));
    say(ck::format("Serving {} at {}\nThe console is at {}\n{}\nPress Ctrl+C to stop.", engine.folder(), server.url(),
                   server.url().substr(0, server.url().rfind('/') + 1), server.login_hint()));
    log.note(Level::Info, "start", ck::format("Serving at {}", server.url()));
    wait_for_interruption();
    log.note(Level::Info, "stopping", "Work that is running is cancelled and rolled back.");
  }
  log.note(Level::Info, "stop", "Stopped.");
}

}  // namespace ck::cli
