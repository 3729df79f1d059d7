#include "http/rest.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "engine/catalog.h"
#include "engine/jobs/ledger.h"
#include "engine/jobs/scheduler.h"
#include "http/json_reply.h"
#include "http/origins.h"
#include "http/rest_views.h"
#include "model/cube/object.h"
#include "source/web.h"

namespace ck::http {
namespace {

namespace jobs = engine::jobs;
using engine::access::Need;

constexpr std::size_t kMaxBodyBytes = std::size_t{4} << 20;

constexpr unsigned char kOpenApi[] = {
#embed "openapi.json"
};

/// A path that stands for a database, which its last step names. The other steps in braces may be anything.
struct Base {
  std::string_view path;
  Spelling spelling;
};

constexpr auto kBases = std::to_array<Base>({
    {"/servers/{server}/models/{model}", Spelling::Azure},
    {"/v1.0/myorg/groups/{group}/datasets/{dataset}", Spelling::PowerBi},
    {"/v1.0/myorg/datasets/{dataset}", Spelling::PowerBi},
});

/// One request for the jobs of one database.
class Call {
 public:
  Call(engine::Engine& engine, jobs::Runner& runner, const Incoming& incoming, const engine::Caller& caller,
       std::string_view database, Spelling spelling)
      : runner_(runner),
        incoming_(incoming),
        caller_(caller),
        spelling_(spelling),
        database_(engine.database(database, caller, Need::Process)),
        administers_(engine.rights(caller).has(Need::Administer, *database_)) {}

  std::string id;   ///< Of the job that the path names.
  std::string url;  ///< That was asked for, without its query.

  Reply start() {
    const std::string type = ascii_lower(incoming_.header("Content-Type"));
    std::size_t announced = 0;
    const std::string length = incoming_.header("Content-Length");
    std::from_chars(length.data(), length.data() + length.size(), announced);
    const std::string text = announced <= kMaxBodyBytes ? incoming_.read_body() : "";
    if (std::max(announced, text.size()) > kMaxBodyBytes) {
      fail(ErrorKind::Limit, "The body is larger than the limit of {} bytes.", kMaxBodyBytes);
    }
    // No form on a web page can send this type.
    if (type.starts_with("multipart/") || (!trim(text).empty() && !type.starts_with("application/json"))) {
      return not_json_reply();
    }
    const json::Value body = trim(text).empty() ? json::object() : json::parse(text);
    jobs::Order order = jobs::read_order(body);
    // Power BI calls this a standard refresh, which reloads the data.
    const auto is_notice = [](const json::Value& member) { return equals_ignoring_case(member.name, "notifyOption"); };
    if (spelling_ == Spelling::PowerBi && std::ranges::all_of(body.children, is_notice)) {
      order.type = jobs::Order::Type::Full;
    }
    const std::optional<std::string> started = runner_.start(database_, order, caller_);
    if (!started) {
      const auto other = runner_.running(engine::folder_name(database_->model().id));
      fail(ErrorKind::Conflict, "Database '{}' is being refreshed{}. Wait for that to end, or cancel it.",
           database_->model().label.name, other ? " by the job " + *other : "");
    }
    id = *started;
    Reply reply = json_reply(202, view_of(job(), spelling_));
    reply.headers.append_range(Headers{{"Location", url + '/' + id}, {"x-ms-request-id", id}, {"RequestId", id}});
    return reply;
  }

  Reply list() {
    std::size_t count = jobs::Ledger::kMostRecords;
    for (const auto& [name, value] : incoming_.parameters) {
      if (!equals_ignoring_case(name, "$top"))
        fail(ErrorKind::Invalid, "The only parameter is $top, not '{:.100}'.", name);
      const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), count);
      if (error != std::errc() || *end != '\0' || count == 0) {
        fail(ErrorKind::Invalid, "$top must be 1 or more, not '{:.100}'.", value);
      }
    }
    std::vector<jobs::Record> all = runner_.latest(*database_, count);
    for (jobs::Record& one : all) {
      if (!owns(one)) withhold_messages(one);
    }
    return json_reply(200, list_of(all, spelling_));
  }

  Reply poll() {
    const jobs::Record record = job();
    return json_reply(spelling_ == Spelling::PowerBi && !record.has_ended() ? 202 : 200, view_of(record, spelling_));
  }

  Reply cancel() {
    if (!owns(job())) fail(ErrorKind::Denied, "Only an administrator may cancel the job of another user.");
    if (!runner_.cancel(*database_, id)) fail(ErrorKind::Conflict, "The job {} has already ended.", id);
    return json_reply(200, view_of(job(), spelling_));
  }

 private:
  bool owns(const jobs::Record& record) const {
    return administers_ || (record.schedule.empty() && record.user == caller_.user);
  }

  jobs::Record job() const {
    std::optional<jobs::Record> record = runner_.find(*database_, id);
    if (!record) {
      fail(ErrorKind::NotFound, "Database '{}' has had no job '{:.100}' in the last {} days.",
           database_->model().label.name, id, jobs::Ledger::kKeptDays);
    }
    if (!owns(*record)) withhold_messages(*record);
    return *std::move(record);
  }

  jobs::Runner& runner_;
  const Incoming& incoming_;
  const engine::Caller& caller_;
  const Spelling spelling_;
  const std::shared_ptr<const engine::DatabaseState> database_;
  const bool administers_;
};

struct Action {
  std::string_view method;
  std::string_view path;  ///< After a base.
  Reply (Call::*run)();
};

constexpr auto kActions = std::to_array<Action>({
    {"POST", "/refreshes", &Call::start},
    {"GET", "/refreshes", &Call::list},
    {"GET", "/refreshes/{refreshId}", &Call::poll},
    {"DELETE", "/refreshes/{refreshId}", &Call::cancel},
});

/// Whether the steps are those of the pattern.
bool matches(std::span<const std::string> steps, std::string_view pattern) {
  return std::ranges::equal(steps, assl::split(pattern, '/'), [](const std::string& step, std::string_view wanted) {
    return wanted.starts_with('{') || equals_ignoring_case(step, wanted);
  });
}

}  // namespace

struct Rest::State {
  Reply answer(const Incoming& incoming, const engine::Caller& caller);

  engine::Engine& engine;
  bool is_secure = false;
  jobs::Runner runner{engine};
  std::optional<jobs::Scheduler> scheduler;
};

Reply Rest::State::answer(const Incoming& incoming, const engine::Caller& caller) {
  refuse_other_sites(incoming);
  // Each step is unescaped by itself, since a name may hold a slash.
  std::vector<std::string> all_steps;
  std::string url = incoming.header("Host");
  if (!url.empty()) url = ck::format("{}://{}", is_secure ? "https" : "http", web::escaped(url, ":[]"));
  for (const std::string_view step : assl::split(incoming.target.substr(0, incoming.target.find('?')), '/')) {
    url += '/' + web::escaped(all_steps.emplace_back(web::unescaped(step)));
  }
  const bool is_under_api = !all_steps.empty() && equals_ignoring_case(all_steps.front(), "api");
  const std::span<const std::string> steps = std::span(all_steps).subspan(is_under_api ? 1 : 0);
  const std::string_view method = incoming.method == "HEAD" ? "GET" : incoming.method;

  std::vector<std::string> allowed;
  if (steps.empty() || matches(steps, "/openapi.json")) {
    if (method == "GET") return {200, {std::begin(kOpenApi), std::end(kOpenApi)}, std::string(kJson)};
    allowed.emplace_back("GET");
  }
  for (const Base& base : kBases) {
    const std::size_t length = std::ranges::count(base.path, '/');
    if (steps.size() <= length || !matches(steps.first(length), base.path)) continue;
    if (matches(steps.subspan(length), "/sync")) {
      return error_reply(501, "Unsupported", "/sync is not supported. Send Synchronize to each replica.");
    }
    for (const Action& action : kActions) {
      if (!matches(steps.subspan(length), action.path)) continue;
      allowed.emplace_back(action.method);
      if (action.method != method) continue;
      Call call(engine, runner, incoming, caller, steps[length - 1], base.spelling);
      call.id = steps.back();
      call.url = url;
      return (call.*action.run)();
    }
  }
  if (allowed.empty()) fail(ErrorKind::NotFound, "There is nothing here. /api/openapi.json lists the routes.");
  return wrong_method_reply(allowed);
}

std::vector<Rest::Route> Rest::routes() {
  std::vector<Route> routes;
  for (const Base& base : kBases) {
    for (const Action& action : kActions) {
      routes.push_back({std::string(action.method), ck::format("{}{}", base.path, action.path)});
    }
  }
  return routes;
}

bool Rest::serves(std::string_view path) {
  const std::string lower = ascii_lower(path) + '/';
  return lower.starts_with("/api/") || lower.starts_with("/servers/") || lower.starts_with("/v1.0/");
}

Reply Rest::as_error(Reply refusal) {
  const std::string_view code = refusal.status == 401 ? "Unauthorized" : refusal.status == 403 ? "Denied" : "Limit";
  Reply reply = error_reply(refusal.status, code, refusal.body);
  reply.headers.append_range(std::move(refusal.headers));
  return reply;
}

Rest::Rest(engine::Engine& engine, bool is_secure) : state_(std::make_unique<State>(engine, is_secure)) {}

Rest::~Rest() = default;

void Rest::start_schedules() { state_->scheduler.emplace(state_->engine, state_->runner); }

Reply Rest::answer(const Incoming& incoming, const engine::Caller& caller) {
  try {
    return state_->answer(incoming, caller);
  } catch (const std::exception&) {
    return current_error_reply();
  }
}

}  // namespace ck::http
