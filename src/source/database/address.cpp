#include "source/database/address.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/text.h"
#include "source/database/login.h"
#include "source/odbc/drivers.h"

namespace ck::source {
namespace {

using Syntax = Options::Syntax;

bool mentions(std::string_view text, Options::Keywords words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
}

Options options_of(std::string_view url, const std::string& scheme) {
  if (scheme == "odbc") return Options::parse(url.substr(scheme.size() + 1), Syntax::Odbc);
  if (scheme != "postgresql" && scheme != "postgres" && scheme != "sqlserver" && scheme != "trino") {
    fail(ErrorKind::Unsupported,
         "There is no connector for '{:.40}:'. There are connectors for postgresql://, sqlserver://, trino://, odbc:, "
         "folders and .duckdb files.",
         scheme);
  }
  return Options::parse_url(url);
}

Address from_url(Resolution& request, const std::string& scheme) {
  request.options = options_of(request.location.url, scheme);
  if (scheme == "odbc") return odbc_address(request);
  if (scheme == "trino") return trino_address(request);
  return scheme == "sqlserver" ? sql_server_address(request, true) : postgres_address(request);
}

/// OLE DB's bridge to ODBC, whose `Data Source` is a DSN.
Address from_odbc_bridge(Resolution& request) {
  if (const std::string name = request.options.take({"datasource"}); !name.empty()) {
    request.options.append(Options::parse("DSN=" + quote(name, '{', '}'), Syntax::Odbc));
  }
  return odbc_address(request);
}

Address from_connection_string(Resolution& request) {
  const std::string& text = request.location.url;
  const std::string managed = ascii_lower(request.location.properties.managed_provider);
  const std::string start = ascii_lower(trim(std::string_view(text).substr(0, text.find('='))));
  if (managed.ends_with(".odbc") || start == "driver" || start == "dsn") {
    request.options = Options::parse(text, Syntax::Odbc);
    return odbc_address(request);
  }
  Options& options = request.options = Options::parse(text, Syntax::OleDb);
  std::string provider = options.take({"provider"});
  if (provider.empty()) provider = request.location.properties.managed_provider;
  const std::string kind = ascii_lower(provider);
  options.append(Options::parse(options.take({"extendedproperties", "providerstring"}), Syntax::Odbc));
  if (kind.starts_with("msdasql")) return from_odbc_bridge(request);
  if (mentions(kind, {"npgsql", "postgres", "pgnp"})) return postgres_address(request);
  if (!kind.empty() && !mentions(kind, {"sqlclient", "sqlncli", "sqloledb", "msoledbsql"})) {
    fail(ErrorKind::Unsupported,
         "There is no connector for the provider '{:.100}'. An ODBC driver for that database can be used with an odbc: "
         "URL.",
         provider);
  }
  return sql_server_address(request, mentions(kind, {"msoledbsql19", "microsoft.data.sqlclient"}));
}

Address address_for(Resolution& request) {
  const std::string scheme = scheme_of(request.location.url);
  return scheme.empty() ? from_connection_string(request) : from_url(request, scheme);
}

}  // namespace

Machine this_machine() {
  const auto variable = [](const std::string& name) -> std::string {
    const char* value = std::getenv(name.c_str());
    return value != nullptr ? value : "";
  };
  return {variable, has_kerberos_ticket, installed_odbc_drivers};
}

Address resolve(const Location& location, const Access& access, const Machine& machine) {
  Resolution request{location, access, machine};
  return address_for(request);
}

std::string server_of(const Location& location) {
  if (location.url.empty() || !local_path(location.url).empty()) return "";
  // With no server approved, the resolution ends as soon as it has found one.
  const Access none{.approved_servers = std::vector<std::string>()};
  const Machine machine = this_machine();
  Resolution request{location, none, machine};
  try {
    address_for(request);
  } catch (const Error&) {
    return request.server;
  }
  return request.server;
}

void check_url(const std::string& url) {
  const std::string scheme = scheme_of(url);
  if (!scheme.empty() && local_path(url).empty()) options_of(url, scheme);
}

int take_common_options(Options& options) {
  options.take({"persistsecurityinfo", "pooling", "minpoolsize", "maxpoolsize", "minimumpoolsize", "maximumpoolsize",
                "connectionlifetime", "connectionidlelifetime", "loadbalancetimeout", "enlist", "oledbservices",
                "commandtimeout", "generaltimeout", "description", "applicationname", "app", "appname"});
  return options.take_number({"connecttimeout", "connectiontimeout", "logintimeout", "timeout"})
      .value_or(Address::kDefaultConnectSeconds);
}

void require_port(std::string_view text) {
  std::uint16_t port = 0;
  std::from_chars(text.data(), text.data() + text.size(), port);
  if (port == 0 || std::to_string(port) != text) fail(ErrorKind::Invalid, "The port is not a number from 1 to 65535.");
}

std::string take_port(Options& options) {
  std::string port = options.take({"port"});
  if (!port.empty()) require_port(port);
  return port;
}

}  // namespace ck::source
