#pragma once

// From what a model or a URL says to what a driver is told. Remote clients write models, so only known settings pass:
// none of them names a library to load or a file to read or write outside what the administrator has provided.

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "source/database/options.h"
#include "source/source.h"

namespace ck::source {

namespace trino {
struct Endpoint;
}

struct OdbcDriver {
  std::string name;  ///< Empty for one that came with the program.
  std::string library;
};

/// What the administrator has provided on this machine.
struct Machine {
  std::function<std::string(const std::string& name)> variable;  ///< Of the environment; empty if it is not set.
  std::function<bool()> has_kerberos_ticket;
  std::function<std::vector<OdbcDriver>()> odbc_drivers;  ///< Those in `odbcinst.ini` first.
};
Machine this_machine();

/// How to open a connection.
struct Address {
  enum class Driver : std::uint8_t { Libpq, Odbc, Trino };
  static constexpr int kDefaultConnectSeconds = 60;

  Driver driver = Driver::Odbc;
  std::string text;  ///< In the driver's syntax. It holds the password.
  std::string password;
  int connect_seconds = kDefaultConnectSeconds;     ///< 0 for no limit.
  std::string advice;                               ///< What to add if the login fails.
  std::shared_ptr<const trino::Endpoint> endpoint;  ///< For Trino, in place of `text`.
};

/// Touches no database server. Fails on a setting that cannot be honoured, and if a needed login is missing.
Address resolve(const Location& location, const Access& access, const Machine& machine);

/// The server or DSN that `resolve` would name. Empty for files, and for a location that makes no sense.
std::string server_of(const Location& location);

/// Fails on a server's URL that no machine could resolve: a malformed one, or one whose scheme has no connector.
void check_url(const std::string& url);

// The steps of `resolve`.

struct Resolution {
  const Location& location;
  const Access& access;
  const Machine& machine;
  Options options;
  std::string server;  ///< Once it is known.
};

Address postgres_address(Resolution& request);
/// `encrypts` is the provider's default. `driver` is one that the string has chosen, if any.
Address sql_server_address(Resolution& request, bool encrypts, const OdbcDriver* driver = nullptr);
Address odbc_address(Resolution& request);
Address trino_address(Resolution& request);

/// Takes the connection time-out, and the settings of pools and the like, which change nothing here.
int take_common_options(Options& options);
/// Takes the TCP port. Empty if there is none.
std::string take_port(Options& options);
/// Fails unless the text is a port's number.
void require_port(std::string_view text);

}  // namespace ck::source
