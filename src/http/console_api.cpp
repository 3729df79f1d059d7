#include "http/console_api.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <filesystem>
#include <ranges>

#include "base/date.h"
#include "base/text.h"
#include "engine/data_folder.h"
#include "engine/database_state.h"
#include "http/json_reply.h"
#include "http/login.h"
#include "http/origins.h"

namespace ck::http {
namespace {

using engine::access::Need;

constexpr std::string_view kSession = "/api/session";
constexpr std::string_view kBackups = "/api/backups";
constexpr const char* kProofHeader = "X-CSRF-Token";
constexpr std::size_t kMaxLoginBytes = 16 << 10;

constexpr std::pair<Need, const char*> kRights[] = {{Need::Read, "read"},
                                                    {Need::ProcessPart, "processPart"},
                                                    {Need::Process, "process"},
                                                    {Need::Administer, "administer"}};

/// A browser keeps cookies by host alone, so two servers on one host need two names.
std::string cookie_name(const Incoming& incoming) {
  const std::string host = incoming.header("Host");
  const std::size_t end = host.find_last_not_of("0123456789");
  return "cubekiln" + (end != std::string::npos && host[end] == ':' ? host.substr(end + 1, 5) : "");
}

BrowserSessions::Secrets secrets_of(const Incoming& incoming) {
  const std::string cookies = incoming.header("Cookie");
  const std::string start = cookie_name(incoming) + '=';
  for (const auto part : std::views::split(cookies, ';')) {
    const std::string_view cookie = trim(std::string_view(part));
    if (cookie.starts_with(start)) return {std::string(cookie.substr(start.size())), incoming.header(kProofHeader)};
  }
  return {};
}

/// The challenge is none that a browser answers with a dialog of its own.
Reply unauthorized(std::string message) {
  return {.status = 401, .body = std::move(message), .headers = {{"WWW-Authenticate", R"(Cookie realm="Cubekiln")"}}};
}

/// The sender is not known yet, so the size is judged before anything is read.
json::Value read_login_body(const Incoming& incoming) {
  const std::string length = incoming.header("Content-Length");
  std::size_t bytes = kMaxLoginBytes + 1;
  std::from_chars(length.data(), length.data() + length.size(), bytes);
  if (bytes > kMaxLoginBytes || !incoming.header("Transfer-Encoding").empty() ||
      !incoming.header("Content-Encoding").empty()) {
    fail(ErrorKind::Limit, "A login needs a Content-Length of at most {} bytes, and no encoding.", kMaxLoginBytes);
  }
  json::Value body = json::parse(incoming.read_body());
  body.allow_only({"user", "password"});
  return body;
}

json::Value describe_caller(engine::Engine& engine, const engine::Caller& caller) {
  const engine::access::Rights rights = engine.rights(caller);
  json::Value view = json::object();
  view.add("user", json::string(caller.user));
  view.add("serverAdministrator", json::boolean(rights.is_server_administrator()));
  json::Value& databases = view.add("databases", json::array());
  const engine::Response response = engine.execute({engine::Discover{"DBSCHEMA_CATALOGS"}}, caller, Job());
  const engine::Rowset& catalogs = response.rowset();
  for (std::size_t row = 0; row < catalogs.rows.size(); ++row) {
    const std::string name = to_text(catalogs.at(row, "CATALOG_NAME"));
    std::shared_ptr<const engine::DatabaseState> database;
    try {
      database = engine.database(name);
    } catch (const Error&) {
      continue;  // It is damaged, or was deleted just now.
    }
    json::Value& item = databases.children.emplace_back(json::object());
    item.add("name", json::string(name));
    item.add("tabular", json::boolean(database->model().tabular != nullptr));
    json::Value& held = item.add("rights", json::array());
    for (const auto& [need, word] : kRights) {
      if (rights.has(need, *database)) held.children.push_back(json::string(word));
    }
  }
  return view;
}

json::Value list_backups(const std::string& folder) {
  namespace fs = std::filesystem;
  using namespace std::chrono;
  std::multimap<std::int64_t, json::Value, std::greater<>> by_time;
  if (!fs::exists(folder)) return json::array();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    std::error_code no_size;
    std::error_code no_time;
    const auto bytes = static_cast<std::int64_t>(entry.file_size(no_size));
    const fs::file_time_type written = entry.last_write_time(no_time);
    // A backup that is still being written has a hidden name.
    if (no_size || no_time || name.starts_with('.')) continue;
    const auto time = duration_cast<microseconds>(file_clock::to_sys(written).time_since_epoch()).count();
    json::Value& item = by_time.emplace(time, json::object())->second;
    item.add("file", json::string(name));
    item.add("bytes", json::number(bytes));
    item.add("modifiedTime", json::string(to_iso(DateTime{time}) + 'Z'));
  }
  json::Value list = json::array();
  list.children.append_range(by_time | std::views::values);
  return list;
}

}  // namespace

std::vector<Rest::Route> ConsoleApi::routes() {
  return {{"POST", "/session"}, {"GET", "/session"}, {"DELETE", "/session"}, {"GET", "/backups"}};
}

bool ConsoleApi::serves(std::string_view path) { return path == kSession || path == kBackups; }

bool ConsoleApi::is_login(const Incoming& incoming) { return incoming.path == kSession && incoming.method == "POST"; }

bool ConsoleApi::claims_session(const Incoming& incoming) { return !incoming.header(kProofHeader).empty(); }

Reply ConsoleApi::with_cookie(Reply reply, const Incoming& incoming, std::string_view value) const {
  reply.headers.emplace_back("Set-Cookie",
                             ck::format("{}={}; Path=/; HttpOnly; SameSite=Strict{}{}", cookie_name(incoming), value,
                                        is_secure_ ? "; Secure" : "", value.empty() ? "; Max-Age=0" : ""));
  return reply;
}

Reply ConsoleApi::log_in(const Incoming& incoming, std::string_view address) {
  try {
    refuse_other_sites(incoming);
    // No form on a web page can send this type.
    if (!ascii_lower(incoming.header("Content-Type")).starts_with("application/json")) return not_json_reply();
    const json::Value body = read_login_body(incoming);
    BrowserSessions::Secrets secrets;
    const engine::Admission admission =
        sessions_.begin(body.required("user").string(), body.required("password").string(), address, secrets);
    if (admission.wait_seconds > 0) return Rest::as_error(throttled_reply(admission.wait_seconds));
    if (admission.user.empty()) return Rest::as_error(unauthorized("The user or the password is wrong."));
    json::Value view = describe_caller(engine_, {.user = admission.user, .token = admission.token});
    view.add("csrfToken", json::string(secrets.proof));
    return with_cookie(json_reply(200, view), incoming, secrets.cookie);
  } catch (const std::exception&) {
    return current_error_reply();
  }
}

std::variant<engine::Caller, Reply> ConsoleApi::identify(const Incoming& incoming) {
  if (std::optional<engine::Caller> caller = sessions_.resume(secrets_of(incoming))) return *std::move(caller);
  return unauthorized("The session has ended. Log in again.\n");
}

Reply ConsoleApi::answer(const Incoming& incoming, const engine::Caller& caller) {
  try {
    refuse_other_sites(incoming);
    const bool reads = incoming.method == "GET" || incoming.method == "HEAD";
    if (incoming.path == kBackups) {
      if (!reads) return wrong_method_reply({"GET"});
      engine_.rights(caller).require_server_administrator("Listing backups");
      return json_reply(200, list_backups(engine_.folder() + engine::kBackupsFolder));
    }
    if (reads) return json_reply(200, describe_caller(engine_, caller));
    sessions_.end(secrets_of(incoming));
    return with_cookie({.status = 204}, incoming, "");
  } catch (const std::exception&) {
    return current_error_reply();
  }
}

}  // namespace ck::http
