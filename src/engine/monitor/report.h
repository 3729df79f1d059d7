#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "engine/response.h"

namespace ck::engine {

enum class RequestKind : std::uint8_t { Query, Discover, Command, Refresh, Subscription };
enum class Outcome : std::uint8_t { Ok, Failed, Cancelled };
/// In lower case.
std::string_view to_string(RequestKind kind);
std::string_view to_string(Outcome outcome);

/// A request that has ended. It is valid only during the call that it is passed to.
struct RequestReport {
  RequestKind kind = RequestKind::Query;
  Outcome outcome = Outcome::Ok;
  std::int64_t spid = 0;
  std::string_view user;
  std::string_view host;
  std::string_view database;
  double seconds = 0;
  const Response& response;
  /// The query, or a summary of the command. It holds no password.
  std::function<std::string()> text;
};

}  // namespace ck::engine
