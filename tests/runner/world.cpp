#include "runner/world.h"

#include <mutex>
#include <utility>

#include "base/text.h"
#include "engine/users.h"
#include "http/basic_login.h"
#include "http/server.h"
#include "http/wire.h"
#include "support/unsynced_files.h"
#include "support/words.h"
#include "xmla/request.h"
#include "xmla/response.h"
#include "xmla/strict.h"

namespace ck::runner {

/// The real server on loopback, and a client's connection to it.
struct World::Front {
  static constexpr const char* kPassword = "only for this test";

  explicit Front(engine::Engine& engine)
      : server(engine, {.listen = "127.0.0.1:0", .admin_password = kPassword}),
        channel(http::Address::parse(tools::split(server.url(), '/').at(2)), {}) {}

  http::Server server;
  http::Channel channel;
};

World::World(const Mode& mode) : mode_(mode), warehouse_(folder_.path() + "/source") { restart(mode.settings); }

World::~World() = default;

void World::restart(const Settings& settings) {
  static test::UnsyncedFiles files;
  front_.reset();
  engine_.reset();
  session_ids_.clear();
  settings_ = settings;
  engine::Options options{.folder = data_folder(), .settings = settings_, .file_system = &files};
  options.queries.live_rows = 100'000;  // Low enough for a script to pass it.
  if (mode_.over_http) options.allowed_folders = {warehouse_.folder()};
  engine_ = std::make_unique<engine::Engine>(options);
  if (mode_.over_http) front_ = std::make_unique<Front>(*engine_);
}

void World::use_user(const engine::access::Rights::Identity& identity) {
  user_ = identity.name;
  if (user_.empty()) return;
  token_ = engine::new_token_secret();
  engine_->users().change([&](engine::Users::Table& users) {
    users[engine::Users::key_of(user_)] = {identity, "", {{"script", engine::token_digest(token_)}}};
  });
}

Outcome World::send_command(const std::string& text, const engine::Properties& properties) {
  return exchange({.body = engine::Command{{.name = "Placeholder"}}, .properties = properties}, text);
}

Outcome World::exchange(engine::Request request, const std::string& command) {
  const auto* statement = std::get_if<engine::Statement>(&request.body);
  const bool may_commit = statement != nullptr ? trim(statement->text).starts_with('{')
                                               : !std::holds_alternative<engine::Discover>(request.body);
  warehouse_.publish();
  if (!session_.empty()) {
    request.session_id = session_ids_[session_];
    request.session = request.session_id.empty() ? engine::Request::Session::Begin : engine::Request::Session::Use;
  }
  std::string envelope = xmla::write_request(request);
  if (!command.empty()) {
    const std::size_t begin = envelope.find("<Placeholder");
    envelope.replace(begin, envelope.find("</Command>") - begin, command);
  }

  const auto logged_before = warehouse_.logged_queries();
  const http::Headers login = {
      {"Authorization", user_.empty() ? http::write_login({"admin", Front::kPassword}) : "Bearer " + token_}};
  Outcome outcome = front_ ? Outcome{front_->channel.post("/xmla", login, envelope).body} : call_engine(envelope);
  const std::vector<std::string> faults = test::strict_faults(request, outcome.bytes);
  if (!faults.empty()) fail(ErrorKind::Invalid, "A strict client would refuse the response:\n{}", join(faults, "\n"));
  outcome.response = xmla::read_response(outcome.bytes);
  if (request.session == engine::Request::Session::Begin) session_ids_[session_] = outcome.response.session_id;
  const Error* error = outcome.response.error();
  if (error != nullptr && error->kind() == ErrorKind::Internal) throw *error;

  // The SQL of a query is told only to those who see everything.
  const bool has_roles = !user_.empty() || !request.properties.get("Roles").empty() ||
                         !request.properties.get("EffectiveUserName").empty();
  if (has_roles && !may_commit) outcome.queries.reset();
  if (auto logged = warehouse_.logged_queries()) {
    logged->erase(logged->begin(), logged->begin() + std::ssize(*logged_before));
    if (error == nullptr && outcome.queries && outcome.queries->size() != logged->size()) {
      fail(ErrorKind::Invalid, "The server reported {} queries, but the source's log has {}:\n  {}",
           outcome.queries->size(), logged->size(), join(*logged, "\n  "));
    }
    outcome.queries = std::move(logged);
  }
  if (may_commit && mode_.restarts && session_ids_.empty()) restart(settings_);
  return outcome;
}

Outcome World::call_engine(const std::string& envelope) {
  Outcome outcome{.queries = std::vector<std::string>()};
  std::mutex mutex;
  Job job;
  job.listener = [&](const Event& event) {
    const std::scoped_lock lock(mutex);
    outcome.events.push_back(event);
    if (event.kind == Event::Kind::SourceQuery) outcome.queries->push_back(event.text);
  };
  try {
    const engine::Request request = xmla::read_request(envelope);
    outcome.bytes = xmla::write_response(
        request, engine_->execute(request, {.user = user_.empty() ? "admin" : user_, .local = user_.empty()}, job));
  } catch (const Error& error) {
    outcome.bytes = xmla::write_fault(error);
  }
  return outcome;
}

}  // namespace ck::runner
