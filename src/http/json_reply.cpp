#include "http/json_reply.h"

#include "base/text.h"
#include "engine/jobs/record.h"
#include "engine/response.h"

namespace ck::http {
namespace {

int status_for(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::Denied: return 403;
    case ErrorKind::NotFound: return 404;
    case ErrorKind::Conflict: return 409;
    case ErrorKind::Limit: return 413;
    case ErrorKind::Storage:
    case ErrorKind::Internal: return 500;
    default: return 400;
  }
}

}  // namespace

Reply json_reply(int status, const json::Value& body) {
  return {status, json::write(body) + '\n', std::string(kJson), {{"Cache-Control", "no-store"}}};
}

Reply error_reply(int status, std::string_view code, std::string_view message) {
  json::Value body = json::object();
  json::Value& error = body.add("error", json::object());
  error.add("code", json::string(std::string(code)));
  error.add("message", json::string(std::string(trim(message))));
  return json_reply(status, body);
}

Reply current_error_reply() {
  const Error error = engine::current_error();
  return error_reply(status_for(error.kind()), engine::jobs::name_of(error.kind()), error.what());
}

Reply not_json_reply() {
  return error_reply(415, "UnsupportedMediaType", "Send the body with Content-Type: application/json.");
}

Reply wrong_method_reply(const std::vector<std::string>& allowed) {
  Reply reply = error_reply(405, "MethodNotAllowed", ck::format("This path takes {}.", join(allowed, " and ")));
  reply.headers.emplace_back("Allow", join(allowed, ", "));
  return reply;
}

}  // namespace ck::http
