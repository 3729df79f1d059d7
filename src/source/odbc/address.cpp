#include "source/postgres/address.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "source/database/login.h"
#include "source/odbc/drivers.h"

namespace ck::source {
namespace {

constexpr std::string_view kUseDsn = "Put it in a DSN in the server's odbc.ini, and name that with odbc:DSN=NAME.";

Address finish(OdbcString& out, const Login& login, int seconds) {
  out.add("PWD", login.password);
  return {Address::Driver::Odbc, out.text(), login.password, seconds, login.advice};
}

/// To some drivers, such as SQLite's, a database is a file.
std::string take_database(Options& options) {
  std::string name = options.take({"database", "initialcatalog"});
  struct stat file{};
  if (name.find_first_of("/:") != std::string::npos || (::stat(name.c_str(), &file) == 0 && S_ISREG(file.st_mode))) {
    fail(ErrorKind::Denied, "Its Database is a path. {}", kUseDsn);
  }
  return name;
}

/// A DSN is the administrator's and may hold a password, so a model cannot point it at another server.
Address dsn_address(Resolution& request, const std::string& name) {
  OdbcString out;
  out.add_bare("DSN", name);
  out.add_bare("Database", take_database(request.options));
  const int seconds = take_common_options(request.options);
  const Login login = take_login(request, name);
  request.options.refuse_rest("Beside a DSN, only the database and the login can be given. Put it in the DSN.");
  out.add_bare("UID", login.user);
  if (login.integrated) out.add("Trusted_Connection", "yes");
  return finish(out, login, seconds);
}

/// Takes the settings that nearly all drivers share, and writes all but the password.
Login take_server(Resolution& request, OdbcString& out) {
  Options& options = request.options;
  const std::string host = options.take({"server", "servername", "host"});
  const std::string port = take_port(options);
  const std::string database = take_database(options);
  if (host.empty()) fail(ErrorKind::Invalid, "It names no Server. A driver that needs none is reached by a DSN.");
  Login login = take_login(request, port.empty() ? host : ck::format("{}:{}", host, port));
  out.add_bare("Server", host);
  out.add("Port", port);
  out.add_bare("Database", database);
  out.add_bare("UID", login.user);
  return login;
}

Address psqlodbc_address(Resolution& request, const OdbcDriver& driver) {
  Options& options = request.options;
  OdbcString out;
  out.add_driver(driver);
  const Login login = take_server(request, out);
  const std::string mode = take_ssl_mode(options);
  out.add("SSLmode", mode.empty() ? "prefer" : mode);
  out.add("pqopt", take_libpq_options(request));
  // How rows are fetched and typed is the session's own business.
  options.take({"usedeclarefetch", "fetch", "boolsaschar", "textaslongvarchar", "unknownsaslongvarchar", "unknownsizes",
                "maxvarcharsize", "maxlongvarcharsize", "byteaaslongvarbinary", "useserversideprepare", "readonly"});
  const int seconds = take_common_options(options);
  options.refuse_rest(kUseDsn);
  // With no password at all, libpq would send PGPASSWORD to whatever host a model names.
  if (login.password.empty()) out.add("PWD", "none");
  return finish(out, login, seconds);
}

Address other_address(Resolution& request, const OdbcDriver& driver) {
  OdbcString out;
  out.add_driver(driver);
  const Login login = take_server(request, out);
  const int seconds = take_common_options(request.options);
  request.options.refuse_rest(kUseDsn);
  if (login.integrated) fail(ErrorKind::Unsupported, "Each ODBC driver asks for Kerberos in its own way. {}", kUseDsn);
  return finish(out, login, seconds);
}

std::string plain_path(const std::string& path) { return path.starts_with('/') ? local_path(path) : path; }

}  // namespace

Address odbc_address(Resolution& request) {
  if (const std::string name = request.options.take({"dsn"}); !name.empty()) return dsn_address(request, name);
  std::string wanted = request.options.take({"driver"});
  // Inside an OLE DB string, braces are part of the value.
  if (wanted.starts_with('{') && wanted.ends_with('}')) wanted = wanted.substr(1, wanted.size() - 2);
  if (wanted.empty()) fail(ErrorKind::Invalid, "An ODBC connection string needs a DSN or a Driver.");

  const std::vector<OdbcDriver> drivers = request.machine.odbc_drivers();
  auto driver = std::ranges::find_if(drivers, [&](const OdbcDriver& one) {
    return equals_ignoring_case(one.name, wanted) || plain_path(one.library) == plain_path(wanted);
  });
  const std::string name = wanted.contains('/') ? "" : ascii_lower(wanted);
  const bool encrypts = name.contains("driver 18");
  if (driver == drivers.end() && (name.contains("sql server") || name == "freetds")) {
    return sql_server_address(request, encrypts);
  }
  if (driver == drivers.end() ? name.starts_with("postgresql") : has_library(*driver, "psqlodbca")) {
    driver = std::ranges::find_if(drivers, [](const OdbcDriver& one) { return has_library(one, "psqlodbcw"); });
  }
  if (driver == drivers.end()) {
    fail(ErrorKind::Connection,
         "The ODBC driver '{:.200}' is not installed. Only drivers that are listed in the server's odbcinst.ini are "
         "loaded, besides the FreeTDS and psqlODBC that come with it.",
         wanted);
  }
  if (has_library(*driver, "libmsodbcsql") || has_library(*driver, "libtdsodbc")) {
    return sql_server_address(request, encrypts, &*driver);
  }
  return has_library(*driver, "psqlodbc") ? psqlodbc_address(request, *driver) : other_address(request, *driver);
}

}  // namespace ck::source
