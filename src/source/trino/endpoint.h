#pragma once

#include <string>

#include "source/web.h"

namespace ck::source::trino {

/// A coordinator, and what each request to it says.
struct Endpoint {
  static constexpr int kDefaultRetrySeconds = 60;

  std::string origin;    ///< `https://host:port`. Nothing is sent anywhere else.
  web::Request request;  ///< The login and the session's settings.
  std::string secret;    ///< The password or token, which no message may show.
  std::string schema;
  int retry_seconds = kDefaultRetrySeconds;
};

}  // namespace ck::source::trino
