#include "source/database/login.h"

#include <gssapi/gssapi_krb5.h>

#include <algorithm>
#include <charconv>

#include "base/files.h"
#include "base/text.h"

namespace ck::source {
namespace {

/// `CUBEKILN_SOURCE_SALES_DW_` for the ID `Sales DW`.
std::string variable_prefix(std::string_view id) {
  std::string name = ascii_upper(id);
  std::ranges::replace_if(name, [](char c) { return (c < 'A' || c > 'Z') && (c < '0' || c > '9'); }, '_');
  return ck::format("CUBEKILN_SOURCE_{}_", name);
}

std::string administrators_password(const Machine& machine, const std::string& prefix) {
  const std::string file = machine.variable(prefix + "PASSWORD_FILE");
  if (file.empty()) return machine.variable(prefix + "PASSWORD");
  std::string password;
  try {
    password = read_file(file);
  } catch (const Error& error) {
    fail(ErrorKind::Connection, "{} It is named by {}PASSWORD_FILE.", error.what(), prefix);
  }
  password.erase(password.find_last_not_of("\r\n") + 1);
  return password;
}

bool take_integrated_security(Options& options) {
  const std::string value = options.take({"integratedsecurity", "trustedconnection"});
  if (value.empty()) return false;
  const std::optional<bool> flag = equals_ignoring_case(value, "SSPI") ? true : read_flag(value);
  if (!flag) fail(ErrorKind::Invalid, "The connection setting 'Integrated Security' must be SSPI, true or false.");
  return *flag;
}

/// `allowed` is `host` or `host:port`. A server may have its port after a comma too, or an instance after a backslash.
bool covers(std::string_view allowed, std::string server) {
  const std::size_t mark = server.find_last_of(":,\\");
  const std::string_view tail = std::string_view(server).substr(mark + 1);
  std::uint16_t port = 0;
  std::from_chars(tail.data(), tail.data() + tail.size(), port);
  if (mark == std::string::npos || (server[mark] != '\\' && (port == 0 || std::to_string(port) != tail))) {
    return equals_ignoring_case(allowed, server);
  }
  if (server[mark] == ',') server[mark] = ':';
  return equals_ignoring_case(allowed, server) || equals_ignoring_case(allowed, server.substr(0, mark));
}

void require_approved(const Access& access, const std::string& server) {
  if (!access.approved_servers || std::ranges::contains(*access.approved_servers, ascii_lower(server))) return;
  if (std::ranges::any_of(access.allowed_hosts, [&](const std::string& host) { return covers(host, server); })) return;
  fail(ErrorKind::Denied,
       "No server administrator has named the server '{:.200}' in this database, which others have changed. One can "
       "allow it with --allow-host.",
       server);
}

}  // namespace

Login take_login(Resolution& request, const std::string& server) {
  request.server = server;
  require_approved(request.access, server);
  const Machine& machine = request.machine;
  Login login{request.options.take({"user", "userid", "username", "uid"}), request.options.take({"password", "pwd"})};
  const bool integrated = take_integrated_security(request.options);
  if (integrated) {
    // As on Windows, the string's own password then counts for nothing.
    const Properties& properties = request.location.properties;
    login.password = properties.account.empty() ? "" : properties.password;
    if (!login.password.empty()) login.user = properties.account;
  }
  if (!login.password.empty()) return login;

  const std::string prefix = variable_prefix(request.location.id);
  const std::string intended = machine.variable(prefix + "SERVER");
  if (equals_ignoring_case(intended, server)) {
    login.password = administrators_password(machine, prefix);
    if (std::string user = machine.variable(prefix + "USER"); !user.empty()) login.user = std::move(user);
    if (!login.password.empty()) return login;
  }
  login.integrated = integrated && machine.has_kerberos_ticket();
  if (login.integrated) return login;
  login.advice = ck::format(
      "To give it a login, set {0}SERVER={1}, {0}USER, and {0}PASSWORD or {0}PASSWORD_FILE in the server's "
      "environment.",
      prefix, quote(server, '\'', '\''));
  if (!intended.empty() && !equals_ignoring_case(intended, server)) {
    login.advice += " The login that is set there now is for another server.";
  }
  if (integrated) {
    fail(ErrorKind::Connection,
         "It asks for integrated security, and this server has no Kerberos ticket. {} For Kerberos, run kinit as the "
         "server's user, or set KRB5_CLIENT_KTNAME to a keytab.",
         login.advice);
  }
  return login;
}

bool has_kerberos_ticket() {
  OM_uint32 detail = 0;
  OM_uint32 seconds_left = 0;
  gss_cred_id_t credential = GSS_C_NO_CREDENTIAL;
  const OM_uint32 status = gss_acquire_cred(&detail, GSS_C_NO_NAME, GSS_C_INDEFINITE, gss_mech_set_krb5, GSS_C_INITIATE,
                                            &credential, nullptr, &seconds_left);
  gss_release_cred(&detail, &credential);
  return status == GSS_S_COMPLETE && seconds_left > 0;
}

}  // namespace ck::source
