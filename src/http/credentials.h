#pragma once

#include <string>

namespace ck::http {

/// How a client proves itself, and what it expects of the server.
struct Credentials {
  std::string user;
  std::string password;
  std::string token;             ///< In place of those two.
  std::string authorities_file;  ///< Whose certificates are trusted, in place of the system's authorities.
  bool plain_http = false;       ///< Allows `http://` beyond loopback.
};

}  // namespace ck::http
