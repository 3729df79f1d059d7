#include "http/server.h"

#include <unistd.h>

#include <future>

#include <cstdlib>

#include "base/text.h"
#include "engine/data_folder.h"
#include "engine/monitor/metrics.h"
#include "engine/users.h"
#include "http/compression.h"
#include "http/console_api.h"
#include "http/console_pages.h"
#include "http/login.h"
#include "http/origins.h"
#include "http/rest.h"
#include "http/wire.h"
#include "http/xmla_route.h"

namespace ck::http {
namespace {

/// Nothing for a path at which XMLA is not served.
std::optional<engine::ServerMode> mode_at(std::string_view path) {
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::string lower = ascii_lower(path);
  if (lower == "/xmla/tabular") return engine::ServerMode::Tabular;
  if (lower == "/xmla/multidimensional") return engine::ServerMode::Multidimensional;
  if (lower == "/xmla" || lower.ends_with("msmdpump.dll")) return engine::ServerMode::Both;
  return std::nullopt;
}

/// Whether clients come by HTTPS.
bool is_secure(const ServerOptions& options) { return options.behind_proxy || !options.tls_certificate.empty(); }

Address allowed_address(const ServerOptions& options) {
  Address address = Address::parse(options.listen);
  if (!is_secure(options) && !address.is_loopback()) {
    fail(ErrorKind::Denied,
         "Listening on {} would send passwords and data over the network unencrypted. Listen on 127.0.0.1; or pass "
         "--tls-certificate and --tls-key; or put a "
         "proxy with TLS in front and pass --behind-proxy.",
         options.listen);
  }
  return address;
}

std::string option_or_variable(const std::string& option, const char* variable) {
  const char* from_environment = std::getenv(variable);
  return option.empty() && from_environment != nullptr ? from_environment : option;
}

std::string hint_for_login(engine::Users& users, const std::string& chosen) {
  if (!users.identity_of(engine::kAdministrator).server_administrator)
    return "`cubekiln user list` shows who may log in.";
  const std::string file = users.password_file();
  std::string hint = format("Log in as {}, with the password {}.", engine::kAdministrator,
                            file.empty() ? "that was set for it" : "in " + file);
  if (!chosen.empty() && users.log_in(engine::kAdministrator, chosen).user.empty()) {
    hint += " The one given now is different and is not in use: `cubekiln user password` changes it.";
  }
  return hint;
}

}  // namespace

struct Server::State {
  State(engine::Engine& served, const ServerOptions& options)
      : engine(served),
        address(allowed_address(options)),
        behind_proxy(options.behind_proxy),
        origins(options.allowed_origins),
        on_refusal(options.on_refusal),
        recorder(option_or_variable(options.record_folder, kRecordVariable), options.on_record_failure),
        rest(engine, is_secure(options)),
        console(engine, is_secure(options)) {}

  /// Answers a caller who has logged in.
  using Route = std::function<Reply(const Incoming&, engine::Caller)>;

  Reply answer(const Incoming& incoming, bool local);
  /// Empty if nothing is served at the path.
  Route route_to(std::string_view path);
  /// The caller, or the reply that turns the request away.
  std::variant<engine::Caller, Reply> identify(const Incoming& incoming, bool local);
  void report_refusal(const Incoming& incoming) const;
  Reply show_metrics(const Incoming& incoming, const engine::Caller& caller) const;

  engine::Engine& engine;
  Address address;
  bool behind_proxy;
  Origins origins;
  std::function<void(std::string_view)> on_refusal;
  std::string url;
  std::string login_hint;
  Cancellation stopping;
  Recorder recorder;
  XmlaRoute xmla{engine, stopping, recorder};
  Rest rest;
  ConsoleApi console;
  std::optional<Listener> network;
  std::optional<Listener> socket_file;
};

Reply Server::State::answer(const Incoming& incoming, bool local) {
  if (incoming.path == "/healthz") return {.body = "ok\n"};
  if (std::optional<Reply> page = console_page(incoming)) return *std::move(page);
  const Route route = route_to(incoming.path);
  if (!route) return {404, "There is nothing here. XMLA is served at /xmla, and the console at /.\n"};
  if (incoming.method == "OPTIONS") return origins.answer_preflight(incoming);
  if (mode_at(incoming.path) && incoming.method != "POST") {
    return {.status = 405, .body = "XMLA requests are sent with POST.\n", .headers = {{"Allow", "POST"}}};
  }
  const auto refuse = [&](Reply reply) {
    return Rest::serves(incoming.path) ? Rest::as_error(std::move(reply)) : reply;
  };
  if (origins.forbids(incoming)) return refuse({403, "Web pages of other origins may not use this server.\n"});
  if (ConsoleApi::is_login(incoming)) {
    Reply reply = console.log_in(incoming, address_of(incoming, behind_proxy));
    if (reply.status == 401) report_refusal(incoming);
    return reply;
  }
  std::variant<engine::Caller, Reply> caller = identify(incoming, local);
  if (Reply* refusal = std::get_if<Reply>(&caller)) {
    // Microsoft's libraries send each request without a login first.
    if (refusal->status == 401 && !incoming.header("Authorization").empty()) report_refusal(incoming);
    return refuse(std::move(*refusal));
  }
  std::get<engine::Caller>(caller).host = local ? "" : address_of(incoming, behind_proxy);
  return route(incoming, std::get<engine::Caller>(std::move(caller)));
}

void Server::State::report_refusal(const Incoming& incoming) const {
  // A name is not shown, as it may be a password.
  if (on_refusal) on_refusal(format("A login from {} was refused.", address_of(incoming, behind_proxy)));
}

Server::State::Route Server::State::route_to(std::string_view path) {
  if (const std::optional<engine::ServerMode> mode = mode_at(path)) {
    return [this, mode](const Incoming& incoming, engine::Caller caller) {
      caller.mode = *mode;
      return xmla.answer(incoming, caller);
    };
  }
  if (ConsoleApi::serves(path)) return std::bind_front(&ConsoleApi::answer, &console);
  if (Rest::serves(path)) return std::bind_front(&Rest::answer, &rest);
  if (path == "/metrics") return std::bind_front(&State::show_metrics, this);
  return {};
}

Reply Server::State::show_metrics(const Incoming& incoming, const engine::Caller& caller) const {
  if (incoming.method != "GET" && incoming.method != "HEAD") {
    return {.status = 405, .body = "Metrics are read with GET.\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (!engine.rights(caller).is_server_administrator()) return {403, "Metrics are for the server's administrators.\n"};
  const engine::Metric connections{"cubekiln_connections",
                                   "gauge",
                                   "Open connections over the network.",
                                   {{"cubekiln_connections", static_cast<double>(network->open_connections())}}};
  return {200, engine.metrics() + engine::write_metrics({connections}), "text/plain; version=0.0.4; charset=utf-8"};
}

std::variant<engine::Caller, Reply> Server::State::identify(const Incoming& incoming, bool local) {
  if (local) return engine::Caller{std::string(engine::kAdministrator), true};
  if (ConsoleApi::claims_session(incoming)) return console.identify(incoming);
  return log_in(engine.users(), incoming, behind_proxy);
}

Server::Server(engine::Engine& engine, const ServerOptions& options)
    : state_(std::make_unique<State>(engine, options)) {
  State& state = *state_;
  const std::string chosen = option_or_variable(options.admin_password, "CUBEKILN_ADMIN_PASSWORD");
  engine.users().ensure_administrator(chosen);
  state.login_hint = hint_for_login(engine.users(), chosen);
  // The flags decline binary XML and its compression.
  ListenerOptions listening{
      .address = state.address,
      .max_body_bytes = options.max_body_bytes,
      .max_connections = options.max_connections,
      .headers = {{"X-Transport-Caps-Negotiation-Flags", "0,0,0,0,0"}, {"X-Content-Type-Options", "nosniff"}},
      .certificate = {options.tls_certificate, options.tls_key}};
  std::promise<std::string> url;
  listening.on_native = [&state, known = url.get_future().share()](const std::string& peer) {
    if (!state.on_refusal) return;
    state.on_refusal(
        format("A client at {} tried the native protocol of Analysis Services, which is not served. In "
               "place of a server's name, give it the URL {}",
               peer, known.get()));
  };
  state.network.emplace(listening, [&state](const Incoming& incoming) {
    Reply reply = state.answer(incoming, false);
    state.origins.mark(incoming, reply);
    compress(incoming, reply);
    return reply;
  });
  state.url = format("{}://{}/xmla", options.tls_certificate.empty() ? "http" : "https",
                     Address{state.address.host, state.network->port()}.to_string());
  url.set_value(state.url);
  listening.address = {.host = engine.folder() + engine::kSocketFile, .is_file = true};
  listening.certificate = {};
  state.socket_file.emplace(listening, [&state](const Incoming& incoming) { return state.answer(incoming, true); });
  state.rest.start_schedules();
}

Server::~Server() {
  state_->stopping.cancel();
  ::unlink((state_->engine.folder() + engine::kSocketFile).c_str());
}

const std::string& Server::url() const { return state_->url; }
const std::string& Server::login_hint() const { return state_->login_hint; }
std::string Server::password_file() const { return state_->engine.users().password_file(); }
const std::string& Server::record_folder() const { return state_->recorder.folder(); }

}  // namespace ck::http
