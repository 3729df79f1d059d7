#include "engine/engine.h"

#include <algorithm>
#include <array>

#include "base/date.h"
#include "base/memory.h"
#include "base/polling.h"
#include "base/text.h"
#include "base/watchdog.h"
#include "engine/access/guard.h"
#include "engine/access/view.h"
#include "engine/answer_limits.h"
#include "engine/commands.h"
#include "engine/connection.h"
#include "engine/data_folder.h"
#include "engine/history/recorder.h"
#include "engine/jobs/jobs.h"
#include "engine/lazy_builder.h"
#include "engine/mining/changes.h"
#include "engine/monitor/metrics.h"
#include "engine/monitor/monitor.h"
#include "engine/monitor/observation.h"
#include "engine/monitor/wording.h"
#include "engine/operations.h"
#include "engine/outline.h"
#include "engine/query.h"
#include "engine/rowsets/discover.h"
#include "engine/sessions.h"
#include "engine/tabular/affected.h"
#include "engine/tasks.h"
#include "engine/traces/commands.h"
#include "engine/users.h"

namespace ck::engine {
namespace {

/// A property that changes what a request means, and the values of it that are implemented. Any other property only
/// describes the client or tunes the server.
struct Choice {
  std::string_view property;
  std::array<std::string_view, 3> supported;
};

constexpr auto kChoices = std::to_array<Choice>({
    {"EffectiveRoles"},
    {"Format", {"Native", "Tabular", "Multidimensional"}},
    {"AxisFormat", {"TupleFormat", "CustomFormat"}},
    {"Content", {"SchemaData", "Data", "Schema"}},
    {"BeginRange", {"-1", "0"}},
    {"EndRange", {"-1"}},
    {"ExecutionMode", {"Execute"}},
    {"DbpropMsmdAutoExists", {"0", "1"}},
    {"VisualMode", {"0", "2"}},
    {"DbpropMsmdFlattened2", {"false", "0"}},
    {"ReturnCellProperties", {"false", "0"}},
    {"MdxMissingMemberMode", {"Default", "Error", "Ignore"}},
});

constexpr std::string_view kAffected = "ReturnAffectedObjects";

void refuse_unsupported(const Properties& properties) {
  for (const auto& [property, supported] : kChoices) {
    const std::string_view value = properties.get(property);
    const auto matches = [&](std::string_view other) { return equals_ignoring_case(value, other); };
    if (value.empty() || std::ranges::any_of(supported, matches)) continue;
    fail(ErrorKind::Unsupported, "The property {}={:.100} is not supported. Leave it out of the connection or request.",
         property, value);
  }
}

bool is_query(const Request& request) {
  if (const auto* statement = std::get_if<Statement>(&request.body)) return !statement->is_command();
  const auto* command = std::get_if<Command>(&request.body);
  return command != nullptr ? command->only_discovers() : std::holds_alternative<Discover>(request.body);
}

/// Whether the request is meant to change something.
bool is_command(const Request& request) {
  const std::string_view analysis = request.properties.get("ImpactAnalysis");
  return analysis != "1" && !equals_ignoring_case(analysis, "true") && !is_query(request);
}

Options resolved(Options options) {
  options.folder = resolve_path(options.folder);
  for (std::string& folder : options.allowed_folders) folder = resolve_path(folder);
  if (!options.clock) options.clock = now_utc;
  if (!options.sessions.clock) options.sessions.clock = now_utc;
  if (options.file_system == nullptr) options.file_system = &store::local_file_system();
  return options;
}

/// One statement has one result, however many commands it came to.
Response as_one_result(Response batch) {
  if (batch.shape != Response::Shape::Batch) return batch;
  Result result;
  for (Result& part : batch.results) {
    if (part.error) result.error = std::move(part.error);
    result.warnings.append_range(part.warnings);
  }
  return {.results = {std::move(result)}};
}

/// One request on its way through the engine.
class Execution {
 public:
  Execution(Catalog& catalog, Sessions& sessions, Users& users, Monitor& monitor, const Request& request,
            const Caller& caller, const Job& outer, RowSink* sink)
      : catalog_(catalog),
        sessions_(sessions),
        users_(users),
        monitor_(monitor),
        request_(request),
        caller_(caller),
        sink_(sink),
        properties_(request.properties),
        job_{Cancellation(&outer.cancellation), [this, &outer](const Event& event) {
               if (event.kind == Event::Kind::Warning) warnings_.add({event.text, event.key_error});
               if (recorder_) recorder_->hear(event);
               observation_.hear(event);
               if (guard_.lets_pass(event)) outer.emit(event);
             }} {
    if (is_command(request)) recorder_.emplace(catalog, job_, caller, properties_);
  }

  Response run(Watchdog& watchdog, jobs::Jobs& jobs) {
    jobs_ = &jobs;
    Response response;
    try {
      enter_session();
      if (visit_) observation_.enter(visit_->introduce(caller_.host, properties_.get("SspropInitAppName")));
      admit();
      response = run_until_timeout(watchdog);
    } catch (const std::exception&) {
      response = Response::fault(current_error());
    }
    if (recorder_) recorder_->finish(response);
    observation_.end(response);
    // A command that could not start has failed like any other, and what follows it must not commit.
    if (visit_ && response.shape == Response::Shape::Fault && is_command(request_) && !stands_apart_) {
      visit_->work().abort(response.error()->what());
    }
    // A client whose first request fails does not come back to end its session.
    const bool stillborn = request_.session == Request::Session::Begin && response.shape == Response::Shape::Fault;
    if (visit_ && (stillborn || request_.session == Request::Session::End)) {
      visit_->end();
    } else if (visit_) {
      response.session_id = session_id_;
    }
    guard_.censor(response);
    return response;
  }

  void hand_over(Response response, const std::function<void(Response&)>& deliver) const {
    if (!is_query(request_) || response.error() != nullptr) return deliver(response);
    try {
      const Polling polling(job_.cancellation);
      deliver(response);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Cancelled) throw;
      Response fault = Response::fault(error);
      fault.session_id = response.session_id;
      deliver(fault);
    }
  }

 private:
  void enter_session() {
    if (request_.session == Request::Session::None) {
      if (std::holds_alternative<Discover>(request_.body)) return;
      visit_.emplace(sessions_, caller_.user, job_.cancellation).use_database(properties_.get("Catalog"));
      return;
    }
    session_id_ = request_.session == Request::Session::Begin ? sessions_.begin(caller_.user) : request_.session_id;
    visit_.emplace(sessions_, session_id_, caller_.user, job_.cancellation);
    if (const std::string_view name = properties_.get("Catalog"); name.empty()) {
      properties_.set("Catalog", visit_->database());
    } else {
      visit_->use_database(name);
    }
  }

  void admit() {
    if (visit_) visit_->recall_identity(properties_);
    rights_ = access::rights_for(caller_, properties_, users_);
    if (rights_.is_server_administrator()) return;
    try {
      guard_.admit(request_, view(), visit_ ? &visit_->work() : nullptr);
    } catch (const Error& error) {
      if (recorder_ && error.kind() == ErrorKind::Denied) record_denied();
      throw;
    }
  }

  void record_denied() {
    if (const auto* command = std::get_if<Command>(&request_.body)) return record(command->element);
    if (const auto* deployment = std::get_if<Deploy>(&request_.body)) return record(*deployment);
    const std::string_view text = trim(std::get<Statement>(request_.body).text);
    if (text.starts_with('<')) return record(parse_request(text));
    if (json::is_json(text)) record(json::parse(text));
  }

  Response run_until_timeout(Watchdog& watchdog) {
    refuse_unsupported(properties_);
    const std::int64_t asked = read_number(properties_.get("Timeout"), "Timeout");
    const std::int64_t allowed = is_query(request_) ? catalog_.options().queries.seconds : 0;
    const bool is_capped = allowed > 0 && (asked <= 0 || asked > allowed);
    const std::int64_t seconds = is_capped ? allowed : asked;
    const std::function<DateTime()>& clock = catalog_.options().sessions.clock;
    std::atomic<bool> timed_out = false;
    std::optional<Watchdog::Watch> watch;
    if (seconds > 0) {
      watch.emplace(watchdog, [&, start = clock()] {
        timed_out = (clock().microseconds - start.microseconds) / 1'000'000 >= seconds;
        if (timed_out) job_.cancellation.cancel();
      });
    }
    const memory::Claim claim(job_.cancellation);
    const Polling polling(job_.cancellation);
    Response response;
    try {
      response = std::visit([this](const auto& body) { return answer(body); }, request_.body);
    } catch (const Error& error) {
      response = Response::fault(error);
    }
    for (Result& result : response.results) {
      if (!result.error || result.error->kind() != ErrorKind::Cancelled) continue;
      if (claim.exceeded()) result.error.emplace(ErrorKind::Limit, memory::shortage_message());
      if (!timed_out) continue;
      result.error.emplace(
          ErrorKind::Cancelled,
          is_capped ? ck::format("The query was cancelled at the server's limit of {} s, which --query-timeout sets.",
                                 seconds)
                    : ck::format("The request was cancelled at its Timeout of {} s.", seconds));
    }
    return response;
  }

  ServerView view() {
    const auto listing = visit_ ? visit_->work().listing(catalog_) : catalog_.listing();
    std::vector<std::shared_ptr<const DatabaseState>> databases = listing->databases;
    std::erase_if(databases, [&](const auto& database) {
      return caller_.mode == (database->model().tabular ? ServerMode::Multidimensional : ServerMode::Tabular);
    });
    ServerView view{caller_,
                    properties_,
                    job_,
                    catalog_.options().settings,
                    std::move(databases),
                    listing->damaged,
                    [this] { return sessions_.list(); },
                    [this] { return catalog_.locks().list(); },
                    &catalog_.options(),
                    &monitor_,
                    rights_};
    view.users = &users_;
    view.open_sessions = &sessions_;
    view.catalog = &catalog_;
    if (visit_) view.session_cubes = &visit_->work().cubes;
    return access::restricted(std::move(view));
  }

  Response single(Result result) {
    Response response;
    response.results.emplace_back(std::move(result)).warnings = warnings_.take();
    return response;
  }

  /// It comes before any check of the command, so that the history has those that are turned away too.
  void record(const auto& command) {
    observation_.begin(command);
    if (recorder_) recorder_->begin(history::summary_of(command), visit_->work());
  }

  CommandContext command_context() {
    if (equals_ignoring_case(properties_.get("Content"), "Schema")) {
      fail(ErrorKind::Unsupported, "The property Content=Schema is not supported with a command.");
    }
    const auto flag = [&](std::string_view name) { return read_flag(properties_.get(name), name); };
    return {.catalog = catalog_,
            .session = visit_->work(),
            .job = job_,
            .warnings = warnings_,
            .session_lasts = request_.session == Request::Session::Begin || request_.session == Request::Session::Use,
            .dry_run = flag("ImpactAnalysis"),
            .allow_repeated_add = flag("AllowRepeatedAdd"),
            .jobs = jobs_,
            .is_local = caller_.local,
            .is_server_administrator = rights_.is_server_administrator()};
  }

  Response answer(const Discover& discover) {
    observation_.begin(discover);
    return single({.rowset = rowsets::discover(discover, view())});
  }

  Response answer(const Statement& statement) {
    const std::string_view text = trim(statement.text);
    if (text.starts_with('<')) return answer(Command{parse_request(text)});
    if (json::is_json(text)) {
      const json::Value command = json::parse(statement.text);
      visit_->describe(outline(command));
      record(command);
      if (is_operation(command)) return operate(command);
      return run_command(command, command_context());
    }
    if (const std::optional<Command> change = statement.is_command() ? mining_command(text, view()) : std::nullopt) {
      return as_one_result(answer(*change));
    }
    if (!text.empty()) {
      visit_->describe(outline(word(statement).text));
      const ServerView server = access::narrowed(view(), access::Need::Read);
      observation_.begin_query(server);
      Response response{.results = run_query(statement, server)};
      require_within(catalog_.options().queries, response);
      if (response.results.size() > 1) response.shape = Response::Shape::Batch;
      response.results.front().warnings = warnings_.take();
      return response;
    }
    // This is how clients open a connection, and so the time to tell them of a wrong database name.
    if (request_.session == Request::Session::Begin && !properties_.get("Catalog").empty()) view().current();
    return single({});
  }

  /// Its failure comes with the warnings, as that of any command does.
  Response operate(const json::Value& command) {
    const CommandContext context = command_context();
    try {
      return single(run_operation(command, context, access::view_for_operation(view(), command.children[0].name)));
    } catch (const std::exception&) {
      return single({.error = current_error()});
    }
  }

  Response answer(const Deploy& deployment) {
    visit_->describe("<Deploy/>");
    record(deployment);
    return run_deployment(deployment, caller_, command_context());
  }

  Response run_trace_command(const xml::Element& command) {
    const auto check_rights = [&] {
      access::rights_for(caller_, properties_, users_).require_server_administrator("Tracing");
    };
    check_rights();
    // A subscription is the background of its session, whose last command stays what it was.
    if (command.name != "Subscribe" || session_id_.empty()) visit_->describe(outline(command));
    return traces::run_command(command, monitor_.traces, command_context(), {sink_, session_id_, check_rights});
  }

  /// TOM is told what its commands changed, if it asks.
  Response run_scripted(const xml::Element& command) {
    const CommandContext context = command_context();
    const std::int64_t since = read_number(properties_.get(kAffected), kAffected);
    if (since == 0 || context.dry_run) return run_command(command, context);
    const xml::Element& last = command.name == "Batch" && !command.children.empty() ? command.children.back() : command;
    const ServerView before = view();
    Response response = run_command(command, context);
    return with_affected_objects(std::move(response), last.child_text("DatabaseID"), since, before, view());
  }

  Response answer(const Command& command) {
    if (command.only_discovers()) {
      observation_.begin_discoveries(command.element);
      return rowsets::discover_all(command.element, view());
    }
    const bool is_on_traces = traces::is_trace_command(command.element);
    stands_apart_ = is_on_traces || command.element.name == "Cancel";
    if (!stands_apart_) {
      visit_->describe(outline(command.element));
      record(command.element);
      return run_scripted(command.element);
    }
    observation_.begin(command.element);
    if (is_on_traces) return run_trace_command(command.element);
    const Cancel cancel = read_cancel(command.element);
    // Its plan is that of an empty batch.
    if (command_context().dry_run) return run_scripted({.space = std::string(kCommandSpace), .name = "Batch"});
    visit_->cancel(cancel, rights_);
    return single({});
  }

  Catalog& catalog_;
  Sessions& sessions_;
  Users& users_;
  Monitor& monitor_;
  const Request& request_;
  const Caller& caller_;
  RowSink* sink_;
  Observation observation_{monitor_, catalog_, request_, caller_};
  Properties properties_;
  access::Rights rights_;
  access::Guard guard_;
  Warnings warnings_;
  Job job_;
  std::string session_id_;
  std::optional<Sessions::Visit> visit_;  ///< Only a `Discover` can be without.
  std::optional<history::Recorder> recorder_;
  jobs::Jobs* jobs_ = nullptr;
  bool stands_apart_ = false;  ///< From the session's transaction.
};

class LocalConnection : public Connection {
 public:
  LocalConnection(std::shared_ptr<Engine> engine, Background background)
      : engine_(std::move(engine)), background_(background) {}

  Response execute(const Request& request, const Job& job) override {
    Response response = engine_->execute(request, {std::string(kAdministrator), true}, job);
    if (background_ == Background::Awaited && is_command(request)) engine_->finish_background_work(job);
    return response;
  }

 private:
  std::shared_ptr<Engine> engine_;
  Background background_;
};

}  // namespace

struct Engine::State {
  /// Null if the folder is taken.
  static std::unique_ptr<State> open(Options options) {
    options = resolved(std::move(options));
    auto lock = claim_data_folder(*options.file_system, options.folder);
    return lock ? std::make_unique<State>(std::move(options), std::move(lock)) : nullptr;
  }

  Options options;
  std::unique_ptr<store::FileSystem::Lock> lock;
  Monitor monitor{options};
  Catalog catalog{options};
  Users users{options.folder, options.clock};
  Sessions sessions{options.sessions};
  Watchdog watchdog{};
  LazyBuilder lazy_builder{catalog};
  jobs::Jobs jobs{catalog, users};
};

Engine::Engine(std::unique_ptr<State> state) : state_(std::move(state)) {}

Engine::Engine(const Options& options) : state_(State::open(options)) {
  if (!state_) fail(ErrorKind::Storage, "The data folder '{}' is in use by another process.", options.folder);
}

std::unique_ptr<Engine> Engine::try_open(const Options& options) {
  auto state = State::open(options);
  return std::unique_ptr<Engine>(state ? new Engine(std::move(state)) : nullptr);
}

Engine::~Engine() = default;

Response Engine::execute(const Request& request, const Caller& caller, const Job& job, RowSink* sink) {
  return Execution(state_->catalog, state_->sessions, state_->users, state_->monitor, request, caller, job, sink)
      .run(state_->watchdog, state_->jobs);
}

void Engine::answer(const Request& request, const Caller& caller, const Job& job,
                    const std::function<void(Response&)>& deliver) {
  Execution execution(state_->catalog, state_->sessions, state_->users, state_->monitor, request, caller, job, nullptr);
  execution.hand_over(execution.run(state_->watchdog, state_->jobs), deliver);
}

std::string Engine::metrics() const {
  const Caller nobody;
  const Properties none;
  const Job job;
  return write_metrics(measure({.caller = nobody,
                                .properties = none,
                                .job = job,
                                .settings = state_->options.settings,
                                .databases = state_->catalog.listing()->databases,
                                .damaged = state_->catalog.listing()->damaged,
                                .sessions = [this] { return state_->sessions.list(); },
                                .locks = [this] { return state_->catalog.locks().list(); },
                                .monitor = &state_->monitor}));
}

void Engine::finish_background_work(const Job& job) {
  state_->catalog.lazy().wait_until_idle(job);
  state_->jobs.notifier.wait_until_idle(job.cancellation);
}

jobs::Jobs& Engine::jobs() { return state_->jobs; }

std::shared_ptr<const DatabaseState> Engine::database(std::string_view name) const {
  return database(name, {.local = true}, access::Need::Administer);
}

std::shared_ptr<const DatabaseState> Engine::database(std::string_view name, const Caller& caller,
                                                      access::Need need) const {
  const auto listing = state_->catalog.listing();
  const Properties none;
  const Job job;
  const ServerView server = access::restricted({.caller = caller,
                                                .properties = none,
                                                .job = job,
                                                .settings = state_->options.settings,
                                                .databases = listing->databases,
                                                .damaged = listing->damaged,
                                                .rights = rights(caller)});
  auto found = server.named(name);
  server.rights.require(need, *found, "This request");
  return found;
}

access::Rights Engine::rights(const Caller& caller) const { return state_->users.rights_of(caller); }

Users& Engine::users() { return state_->users; }

const std::string& Engine::folder() const { return state_->options.folder; }

std::unique_ptr<Connection> connect(std::shared_ptr<Engine> engine, Background background) {
  return std::make_unique<LocalConnection>(std::move(engine), background);
}

}  // namespace ck::engine
