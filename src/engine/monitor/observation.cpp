#include "engine/monitor/observation.h"

#include <algorithm>
#include <chrono>
#include <ctime>

#include "base/memory.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/engine.h"
#include "engine/history/summary.h"
#include "engine/monitor/monitor.h"
#include "engine/monitor/wording.h"
#include "engine/outline.h"
#include "mdx/cell_set.h"

namespace ck::engine {
namespace {

using traces::Column;
using traces::EventClass;
using traces::Record;

/// Of the calling thread.
std::int64_t processor_milliseconds() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
}

/// Rows or cells.
std::int64_t size_of(const Response& response) {
  std::size_t size = 0;
  for (const Result& result : response.results) {
    size += result.rowset ? result.rowset->rows.size() : result.cellset ? result.cellset->ordinals.size() : 0;
  }
  return static_cast<std::int64_t>(size);
}

}  // namespace

struct Observation::State {
  State(Monitor& of, const Catalog& in, const Request& sent, const Caller& caller)
      : monitor(of), catalog(in), request(sent), origin{.user = caller.user, .host = caller.host} {
    origin.application = request.properties.get("SspropInitAppName");
    origin.process_id = request.properties.get("ClientProcessID");
    origin.database = request.properties.get("Catalog");
  }

  EventClass event(bool ending) const {
    if (kind == RequestKind::Query) return ending ? EventClass::QueryEnd : EventClass::QueryBegin;
    if (kind == RequestKind::Discover) return ending ? EventClass::DiscoverEnd : EventClass::DiscoverBegin;
    return ending ? EventClass::CommandEnd : EventClass::CommandBegin;
  }

  /// That of a query is worked out only if somebody wants it.
  const Wording& worded() {
    if (!wording)
      wording =
          kind == RequestKind::Query ? word(std::get<Statement>(request.body)) : word(std::get<Discover>(request.body));
    return *wording;
  }

  void fill(Record& record) {
    const traces::EventInfo& event = info(record.event());
    const Value subclass = event.subclass(worded().subclass);
    record[Column::EventSubclass] = subclass.is_null() ? event.subclass("Other") : subclass;
    record[Column::TextData] = worded().text;
    record[Column::RequestProperties] = word(request.properties);
    const auto* statement = std::get_if<Statement>(&request.body);
    if (kind == RequestKind::Query && !statement->parameters.empty()) {
      record[Column::RequestParameters] = word_parameters(*statement);
    }
  }

  void begin(RequestKind as) {
    kind = as;
    if (monitor.traces.hub().is_idle()) return;
    const memory::Scope unlimited = memory::must_finish();
    processor_at_start = processor_milliseconds();
    tracer.raise(event(false), [&](Record& record) { fill(record); });
  }

  /// Commands give a database's ID or its name.
  void resolve_database() {
    const auto listing = catalog.listing();
    for (const bool by_id : {false, true}) {
      for (const auto& database : listing->databases) {
        const model::Database& model = database->model();
        if (!equals_ignoring_case(by_id ? model.id : model.label.name, origin.database)) continue;
        origin.database = model.label.name;
        database_exists = true;
        return;
      }
    }
  }

  void begin_command(Wording words, const history::Summary& summary) {
    if (!summary.databases.empty()) origin.database = summary.databases.front();
    resolve_database();
    const std::string_view analysis = request.properties.get("ImpactAnalysis");
    const bool is_plan = analysis == "1" || equals_ignoring_case(analysis, "true");
    brief = traces::masked(!summary.words.empty() ? summary.words : words.subclass);
    if (is_plan) brief = "Plan of " + brief;
    const bool subscribes = words.subclass == "Subscribe";
    wording = std::move(words);
    begin(subscribes                      ? RequestKind::Subscription
          : summary.processes && !is_plan ? RequestKind::Refresh
                                          : RequestKind::Command);
  }

  Monitor& monitor;
  const Catalog& catalog;
  const Request& request;
  traces::Origin origin;
  traces::Tracer tracer{monitor.traces.hub(), origin};
  std::optional<RequestKind> kind;
  std::optional<Wording> wording;
  std::string brief;  ///< Of a command, for the log.
  bool database_exists = false;
  DateTime started_at = now_utc();
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  std::optional<std::int64_t> processor_at_start;
};

Observation::Observation(Monitor& monitor, const Catalog& catalog, const Request& request, const Caller& caller)
    : state_(std::make_unique<State>(monitor, catalog, request, caller)) {}

Observation::~Observation() = default;

void Observation::enter(const SessionInfo& session) {
  traces::Origin& origin = state_->origin;
  origin.spid = session.spid;
  origin.session_id = session.id;
  origin.database = session.database;
  origin.application = session.application;
}

void Observation::begin(const xml::Element& command) {
  state_->begin_command({command.name, outline(command)}, history::summary_of(command));
}

void Observation::begin(const json::Value& command) {
  state_->begin_command({"JSON", outline(command)}, history::summary_of(command));
}

void Observation::begin(const Deploy& deployment) {
  state_->begin_command({"Deploy", "<Deploy/>"}, history::summary_of(deployment));
}

void Observation::begin(const Discover&) { state_->begin(RequestKind::Discover); }

void Observation::begin_discoveries(const xml::Element& batch) {
  state_->wording = {batch.name, outline(batch)};
  state_->begin(RequestKind::Discover);
}

void Observation::begin_query(const ServerView& server) {
  std::string& database = state_->origin.database;
  if (database.empty() && !server.databases.empty()) database = server.databases.front()->model().label.name;
  state_->begin(RequestKind::Query);
}

void Observation::hear(const Event& event) {
  state_->monitor.counters.hear(event);
  state_->tracer.hear(event);
}

void Observation::end(const Response& response) {
  State& state = *state_;
  const memory::Scope unlimited = memory::must_finish();
  const Error* error = response.error();
  if (!state.kind) {
    // What is left is the empty statement with which clients open and close their sessions.
    if (error == nullptr) return;
    const Request& request = state.request;
    const auto* statement = std::get_if<Statement>(&request.body);
    if (const auto* command = std::get_if<Command>(&request.body)) {
      begin(command->element);
    } else if (std::holds_alternative<Discover>(request.body)) {
      state.begin(RequestKind::Discover);
    } else if (statement != nullptr && !statement->is_command()) {
      state.begin(RequestKind::Query);
    } else {
      state.begin_command({"Other", "A command that was turned away unread"}, {});
    }
    // One who may not refresh a database must not be able to raise its alarms.
    state.database_exists = false;
  }
  const bool cancelled = error != nullptr && error->kind() == ErrorKind::Cancelled;
  // That is how most subscriptions end.
  if (cancelled && state.kind == RequestKind::Subscription) error = nullptr;
  if (error != nullptr) state.tracer.fail(*error);
  state.tracer.raise(state.event(true), [&](Record& record) {
    state.fill(record);
    set_outcome(record, state.started_at, error);
    record[Column::IntegerData] = size_of(response);
    if (state.processor_at_start) record[Column::CPUTime] = processor_milliseconds() - *state.processor_at_start;
  });
  const RequestReport report{
      .kind = *state.kind,
      .outcome = error == nullptr ? Outcome::Ok
                 : cancelled      ? Outcome::Cancelled
                                  : Outcome::Failed,
      .spid = state.origin.spid,
      .user = state.origin.user,
      .host = state.origin.host,
      .database = state.origin.database,
      .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - state.start).count(),
      .response = response,
      .text = [&] { return state.brief.empty() ? state.worded().text : state.brief; }};
  state.monitor.counters.count(report, state.database_exists);
  if (const auto& listener = state.catalog.options().request_listener) listener(report);
}

}  // namespace ck::engine
