#include "source/database/address.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "source/database/login.h"
#include "source/folder.h"
#include "source/trino/endpoint.h"

namespace ck::source {
namespace {

constexpr std::size_t kMaxPageBytes = std::size_t{128} << 20;
/// A coordinator answers each request within a second or two, whether it has rows or not.
constexpr long kRequestMilliseconds = 120'000;

struct Host {
  std::string name;
  std::string port;  ///< May be empty.
};

/// The name holds nothing that could make it another part of a URL.
Host read_host(std::string_view authority) {
  Host host{ascii_lower(authority)};
  if (const std::size_t colon = authority.rfind(':'); colon != std::string_view::npos && !authority.ends_with(']')) {
    host.port = authority.substr(colon + 1);
    require_port(host.port);
    host.name.erase(colon);
  }
  const bool bracketed = host.name.starts_with('[') && host.name.ends_with(']');
  const std::string inside = bracketed ? host.name.substr(1, host.name.size() - 2) : host.name;
  const char* allowed = bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz._-";
  if (inside.empty() || inside.find_first_not_of(allowed) != std::string::npos)
    fail(ErrorKind::Invalid, "It does not name one host.");
  return host;
}

/// Leaves out one without a value.
void add_header(web::Request& request, std::string_view name, std::string_view value, std::string_view what) {
  if (!std::ranges::all_of(value, [](char c) { return c >= ' ' && c <= '~'; }))
    fail(ErrorKind::Invalid, "For Trino, the {} may hold only printable characters of ASCII.", what);
  if (!value.empty()) request.headers.push_back(ck::format("{}: {}", name, value));
}

/// From `name:value;name:value`, as Trino's JDBC driver has it.
std::string session_properties(std::string_view text) {
  std::vector<std::string> properties;
  for (const auto part : std::views::split(text, ';')) {
    const std::string_view property(part);
    const std::size_t colon = property.find(':');
    if (colon == std::string_view::npos)
      fail(ErrorKind::Invalid, "The sessionProperties must be of the form NAME:VALUE;NAME:VALUE.");
    properties.push_back(web::escaped(property.substr(0, colon)) + "=" + web::escaped(property.substr(colon + 1)));
  }
  return join(properties, ",");
}

void take_session(Options& options, trino::Endpoint& endpoint) {
  const std::string path = options.take({"path"});
  const std::size_t slash = std::min(path.find('/'), path.size());
  endpoint.schema = path.substr(std::min(slash + 1, path.size()));
  if (slash == 0 || endpoint.schema.contains('/'))
    fail(ErrorKind::Invalid, "A URL for Trino is of the form trino://USER:PASSWORD@HOST:PORT/CATALOG/SCHEMA.");
  web::Request& request = endpoint.request;
  // Without the capability, timestamps would be rounded to milliseconds.
  request.headers = {"Content-Type: text/plain; charset=utf-8",
                     "Expect:",
                     "X-Trino-Source: Cubekiln",
                     "X-Trino-Time-Zone: UTC",
                     "X-Trino-Language: en-US",
                     "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME"};
  add_header(request, "X-Trino-Catalog", path.substr(0, slash), "catalog");
  add_header(request, "X-Trino-Schema", endpoint.schema, "schema");
  add_header(request, "X-Trino-Client-Tags", options.take({"clienttags"}), "clientTags");
  add_header(request, "X-Trino-Session", session_properties(options.take({"sessionproperties"})), "sessionProperties");
}

void add_login(const Login& login, const std::string& method, web::Request& request) {
  if (login.integrated) fail(ErrorKind::Unsupported, "Kerberos is not supported for Trino. Use a password or a JWT.");
  if (method == "jwt") {
    if (login.password.empty())
      fail(ErrorKind::Connection, "With auth=jwt, the password is the token. {}", login.advice);
    add_header(request, "Authorization", "Bearer " + login.password, "token");
    add_header(request, "X-Trino-User", login.user, "user");
  } else if (!method.empty() && method != "basic") {
    fail(ErrorKind::Invalid, "The connection setting 'auth' must be basic or jwt.");
  } else if (login.password.empty()) {
    add_header(request, "X-Trino-User", login.user.empty() ? "cubekiln" : login.user, "user");
  } else if (login.user.empty() || login.user.contains(':')) {
    fail(ErrorKind::Invalid, "A password needs a user, whose name has no colon.");
  } else {
    request.user = login.user;
    request.password = login.password;
  }
}

}  // namespace

Address trino_address(Resolution& request) {
  Options& options = request.options;
  const std::string server = options.take({"authority"});
  Host host = read_host(server);
  const Login login = take_login(request, server);
  const int seconds = take_common_options(options);

  trino::Endpoint endpoint{.request = {.milliseconds = kRequestMilliseconds,
                                       .max_answer_bytes = kMaxPageBytes,
                                       .compressed = options.take_flag({"compression"}).value_or(true),
                                       .connect_milliseconds = seconds * 1000L},
                           .secret = login.password};
  endpoint.retry_seconds = options.take_number({"retrytimeout"}).value_or(endpoint.retry_seconds);
  take_session(options, endpoint);
  add_login(login, ascii_lower(options.take({"auth"})), endpoint.request);

  const std::string authorities = options.take({"sslrootcert"});
  if (!authorities.empty() && authorities != "system")
    endpoint.request.authorities = allowed_path(authorities, request.access);
  const bool encrypts =
      options.take_flag({"ssl"}).value_or(!login.password.empty() || !authorities.empty() || host.port == "443");
  if (!encrypts && !login.password.empty())
    fail(ErrorKind::Invalid, "A password or token is sent to Trino only over TLS. Remove ssl=false.");
  options.refuse_rest();
  if (host.port.empty()) host.port = encrypts ? "443" : "8080";
  endpoint.origin = web::Url(ck::format("{}://{}:{}", encrypts ? "https" : "http", host.name, host.port)).origin();
  return {.driver = Address::Driver::Trino,
          .password = login.password,
          .connect_seconds = seconds,
          .advice = login.advice,
          .endpoint = std::make_shared<const trino::Endpoint>(std::move(endpoint))};
}

}  // namespace ck::source
