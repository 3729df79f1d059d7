// SQL Server's many kinds of connection string, told to Microsoft's ODBC driver or to FreeTDS.

#include <algorithm>

#include "base/text.h"
#include "source/database/login.h"
#include "source/odbc/drivers.h"

namespace ck::source {
namespace {

struct Server {
  std::string host;
  std::string instance;
  std::string port;

  /// A port makes the instance's name needless.
  std::string text() const { return host + (!port.empty() ? "," + port : instance.empty() ? "" : "\\" + instance); }
};

/// Removes the separator's last occurrence and what follows, and returns the latter.
std::string cut_last(std::string& text, char separator) {
  const std::size_t at = text.rfind(separator);
  if (at == std::string::npos) return "";
  std::string tail(trim(std::string_view(text).substr(at + 1)));
  text = std::string(trim(std::string_view(text).substr(0, at)));
  return tail;
}

/// `[tcp:]host[\instance][,port]`, or a URL's `host[\instance][:port]`.
Server take_server(Options& options) {
  Server server{options.take({"authority"}), options.take({"instance", "instancename"}), take_port(options)};
  std::string port = server.host.ends_with(']') ? "" : cut_last(server.host, ':');
  if (server.host.empty()) {
    server.host = options.take({"datasource", "server", "address", "addr", "networkaddress"});
    if (scheme_of(server.host) == "tcp") server.host.erase(0, std::string_view("tcp:").size());
    port = cut_last(server.host, ',');
  }
  if (!port.empty()) require_port(server.port = port);
  if (server.host.contains('\\')) server.instance = cut_last(server.host, '\\');
  const std::string host = ascii_lower(server.host);
  const std::string network = ascii_lower(options.take({"networklibrary", "network", "net"}));
  if (host.empty()) fail(ErrorKind::Invalid, "It names no server.");
  if (host.starts_with("np:") || host.starts_with("lpc:") || host.starts_with("admin:") || host.starts_with('\\') ||
      host == "(localdb)" || (!network.empty() && network != "dbmssocn")) {
    fail(ErrorKind::Unsupported,
         "SQL Server can be reached only by TCP, not by named pipes, shared memory or LocalDB.");
  }
  if (host == "." || host == "(local)") server.host = "localhost";
  if (host.starts_with('[') && host.ends_with(']')) server.host = server.host.substr(1, host.size() - 2);
  return server;
}

struct Encryption {
  std::string mode;  ///< `no`, `yes` or `strict`.
  bool trusts_certificate = false;
};

Encryption take_encryption(Options& options, bool encrypts) {
  std::string mode = ascii_lower(options.take({"encrypt", "useencryptionfordata", "encryption"}));
  if (mode.empty()) mode = encrypts ? "yes" : "no";
  if (mode == "mandatory" || mode == "require" || read_flag(mode) == true) mode = "yes";
  if (mode == "optional" || mode == "request" || read_flag(mode) == false) mode = "no";
  if (mode != "yes" && mode != "no" && mode != "strict") {
    fail(ErrorKind::Invalid, "The connection setting 'Encrypt' must be true, false or strict.");
  }
  // A provider that does not ask for encryption does not check the certificate of a server that insists on it.
  return {mode, options.take_flag({"trustservercertificate"}).value_or(mode == "no")};
}

/// Microsoft's newest, unless the login is a Windows account with its password, which only FreeTDS can use.
OdbcDriver choose_driver(const Machine& machine, bool windows_account) {
  std::optional<OdbcDriver> microsoft;
  std::optional<OdbcDriver> free_tds;
  for (const OdbcDriver& driver : machine.odbc_drivers()) {
    if (has_library(driver, "libmsodbcsql") && (!microsoft || driver.name > microsoft->name)) microsoft = driver;
    if (has_library(driver, "libtdsodbc") && !free_tds) free_tds = driver;
  }
  if (microsoft && !(windows_account && free_tds)) return *microsoft;
  if (!free_tds)
    fail(ErrorKind::Connection, "No ODBC driver for SQL Server is installed. Install msodbcsql18 or FreeTDS.");
  return *free_tds;
}

void write_for_free_tds(OdbcString& out, const Server& server, const Encryption& encryption) {
  if (encryption.mode == "yes" && !encryption.trusts_certificate) {
    fail(ErrorKind::Connection,
         "It asks for the server's certificate to be checked, which FreeTDS does only with Encrypt=strict. Set that, "
         "install Microsoft's driver msodbcsql18, or accept any certificate with TrustServerCertificate=true.");
  }
  out.add("Server", server.text());
  if (server.port.empty() && server.instance.empty()) out.add("Port", "1433");
  out.add("TDS_Version", "7.4");
  out.add("ClientCharset", "UTF-8");
  out.add("Encryption", encryption.mode == "yes" ? "require" : encryption.mode == "no" ? "request" : "strict");
}

}  // namespace

Address sql_server_address(Resolution& request, bool encrypts, const OdbcDriver* driver) {
  Options& options = request.options;
  // Some tools write sqlserver://HOST/INSTANCE?database=NAME.
  const bool path_is_instance = options.has({"database"});
  const std::string path = options.take({"path"});
  Server server = take_server(options);
  if (path_is_instance && !path.empty()) server.instance = path;
  const Encryption encryption = take_encryption(options, encrypts);
  const Login login = take_login(request, server.text());
  if (!login.integrated && login.password.empty()) fail(ErrorKind::Connection, "It has no password. {}", login.advice);
  // FreeTDS would take this to mean Kerberos.
  if (!login.integrated && login.user.empty()) fail(ErrorKind::Connection, "It has a password but no user.");

  const OdbcDriver chosen = driver != nullptr ? *driver : choose_driver(request.machine, login.user.contains('\\'));
  const std::optional<bool> subnets = options.take_flag({"multisubnetfailover"});
  OdbcString out;
  out.add_driver(chosen);
  if (has_library(chosen, "libtdsodbc")) {
    write_for_free_tds(out, server, encryption);
  } else {
    out.add("Server", "tcp:" + server.text());
    out.add("Encrypt", encryption.mode);
    out.add("TrustServerCertificate", encryption.trusts_certificate ? "yes" : "no");
    out.add("MultiSubnetFailover", subnets == true ? "yes" : "");
  }
  const std::string database = options.take({"initialcatalog", "database"});
  const std::string application = options.take({"applicationname", "app", "appname"});
  out.add("Database", database.empty() ? path : database);
  out.add("APP", application.empty() ? "Cubekiln" : application);
  out.add("WSID", options.take({"workstationid", "wsid"}));
  out.add("Language", options.take({"currentlanguage", "language"}));
  out.add("ApplicationIntent", options.take({"applicationintent"}));
  out.add("HostNameInCertificate", options.take({"hostnameincertificate"}));
  out.add("ServerSPN", options.take({"serverspn"}));
  if (login.integrated) out.add("Trusted_Connection", "yes");
  out.add("UID", login.integrated ? "" : login.user);
  out.add("PWD", login.password);

  const int seconds = take_common_options(options);
  const std::string authentication = ascii_lower(options.take({"authentication"}));
  if (!authentication.empty() && authentication != "sqlpassword" && authentication != "sql password") {
    fail(ErrorKind::Unsupported,
         "Its kind of Authentication is not supported. Put it in a DSN in the server's odbc.ini.");
  }
  // These tune Windows' providers, and change neither the rows nor who can read them.
  options.take({"autotranslate", "packetsize", "useprocedureforprepare", "tagwithcolumncollationwhenpossible",
                "marsconnection", "marsconn", "multipleactiveresultsets", "datatypecompatibility", "typesystemversion",
                "connectretrycount", "connectretryinterval", "asynchronousprocessing", "transparentnetworkipresolution",
                "usefmtonly", "tdsversion", "clientcharset"});
  options.refuse_rest();
  return {Address::Driver::Odbc, out.text(), login.password, seconds};
}

}  // namespace ck::source
