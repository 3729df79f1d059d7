#pragma once

#include <string>

#include "source/database/address.h"

namespace ck::source {

struct Login {
  std::string user;
  std::string password;
  bool integrated = false;  ///< The server's own Kerberos ticket stands in for both.
  std::string advice;       ///< Where there is neither a password nor a ticket: how to provide one.
};

/// Takes the user, password and `Integrated Security` from the options. Where they hold no password, it uses the login
/// that the administrator set for this data source at `server`: a model that names another server cannot have that
/// password sent there. Fails if integrated security is asked for and there is no such login and no ticket,
/// or if the server is not approved.
Login take_login(Resolution& request, const std::string& server);

/// Whether this process can log in by Kerberos.
bool has_kerberos_ticket();

}  // namespace ck::source
