#pragma once

// Answers and errors as everything under /api has them.

#include <string_view>

#include "http/wire.h"
#include "model/tabular/json.h"

namespace ck::http {

inline constexpr std::string_view kJson = "application/json; charset=utf-8";

Reply json_reply(int status, const json::Value& body);
Reply error_reply(int status, std::string_view code, std::string_view message);
/// For the exception that is being handled.
Reply current_error_reply();
Reply not_json_reply();
Reply wrong_method_reply(const std::vector<std::string>& allowed);

}  // namespace ck::http
