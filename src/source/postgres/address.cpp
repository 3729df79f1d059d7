#include "source/postgres/address.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "source/database/login.h"
#include "source/folder.h"

namespace ck::source {
namespace {

/// Settings of libpq that name no file and no other server.
constexpr std::array<std::string_view, 15> kPassedOn = {"channel_binding",
                                                        "gssencmode",
                                                        "keepalives",
                                                        "keepalives_count",
                                                        "keepalives_idle",
                                                        "keepalives_interval",
                                                        "krbsrvname",
                                                        "load_balance_hosts",
                                                        "options",
                                                        "require_auth",
                                                        "ssl_max_protocol_version",
                                                        "ssl_min_protocol_version",
                                                        "sslsni",
                                                        "target_session_attrs",
                                                        "tcp_user_timeout"};

std::string pair(std::string_view keyword, std::string_view value) {
  std::string text = ck::format("{}='", keyword);
  for (const char c : value) {
    if (c == '\\' || c == '\'') text += '\\';
    text += c;
  }
  return text + "' ";
}

struct Hosts {
  std::vector<std::string> names;
  std::vector<std::string> ports;
  std::vector<std::string> servers;  ///< Each as an administrator's login names it.
};

/// `one:5432,[::1]:5433,other`
Hosts read_hosts(std::string_view list, const std::string& default_port) {
  Hosts hosts;
  for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
    end = std::min(list.find(',', begin), list.size());
    std::string_view name = trim(list.substr(begin, end - begin));
    std::string port = default_port;
    const std::size_t colon = name.rfind(':');
    if (colon != std::string_view::npos && (colon == name.find(':') || name[colon - 1] == ']')) {
      port = name.substr(colon + 1);
      require_port(port);
      name = name.substr(0, colon);
    }
    hosts.servers.push_back(port.empty() ? std::string(name) : ck::format("{}:{}", name, port));
    if (name.starts_with('[') && name.ends_with(']')) name = name.substr(1, name.size() - 2);
    if (name.empty()) fail(ErrorKind::Invalid, "It names no host.");
    hosts.names.emplace_back(name);
    hosts.ports.push_back(port);
  }
  return hosts;
}

}  // namespace

std::string take_ssl_mode(Options& options) {
  std::string mode = ascii_lower(options.take({"sslmode"}));
  if (mode == "verifyca" || mode == "verifyfull") mode.insert(std::string_view("verify").size(), "-");
  constexpr std::array kModes = {"", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"};
  if (!std::ranges::contains(kModes, mode)) {
    fail(ErrorKind::Invalid, "The sslmode must be disable, allow, prefer, require, verify-ca or verify-full.");
  }
  // Npgsql, told not to trust the certificate, checks it.
  if (options.take_flag({"trustservercertificate"}) == false && mode == "require") mode = "verify-full";
  return mode;
}

std::string take_libpq_options(Resolution& request) {
  Options& options = request.options;
  // Left alone, libpq would offer the passwords in ~/.pgpass to whatever host a model names.
  std::string text = pair("passfile", "/dev/null/none") + pair("application_name", "Cubekiln");
  if (const std::string file = options.take({"sslrootcert", "rootcertificate"}); !file.empty()) {
    text += pair("sslrootcert", file == "system" ? file : allowed_path(file, request.access));
  }
  // Npgsql's. Inside libpq's `options`, a space would begin another argument.
  if (const std::string path = options.take({"searchpath"}); !path.empty()) {
    std::string argument = options.take({"options"}) + " -c search_path=";
    for (const char c : path) argument += c == ' ' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += pair("options", argument);
  }
  for (const std::string_view keyword : kPassedOn) {
    std::string plain(keyword);
    std::erase(plain, '_');
    if (const std::string value = options.take({plain}); !value.empty()) text += pair(keyword, value);
  }
  return text;
}

Address postgres_address(Resolution& request) {
  Options& options = request.options;
  const std::string port = take_port(options);
  const Hosts hosts = read_hosts(options.take({"authority", "host", "server", "datasource"}), port);
  const std::string database = options.take({"path", "dbname", "database", "db", "initialcatalog", "location"});
  const int seconds = take_common_options(options);
  std::string text = pair("host", join(hosts.names, ",")) + pair("port", join(hosts.ports, ",")) +
                     pair("connect_timeout", std::to_string(seconds)) + pair("client_encoding", "UTF8") +
                     take_libpq_options(request);
  if (!database.empty()) text += pair("dbname", database);
  if (const std::string mode = take_ssl_mode(options); !mode.empty()) text += pair("sslmode", mode);
  const Login login = take_login(request, join(hosts.servers, ","));
  options.refuse_rest("For a client certificate, set PGSSLCERT and PGSSLKEY in the server's environment.");
  if (!login.user.empty()) text += pair("user", login.user);
  // Even an empty one keeps PGPASSWORD out.
  text += pair("password", login.password);
  return {Address::Driver::Libpq, text, login.password, seconds, login.advice};
}

}  // namespace ck::source
