#include "http/basic_login.h"

#include "base/text.h"
#include "source/base64.h"

namespace ck::http {
namespace {

constexpr std::string_view kScheme = "Basic ";

}  // namespace

std::string write_login(const Login& login) {
  return std::string(kScheme) + source::to_base64(login.user + ":" + login.password);
}

std::optional<Login> read_login(std::string_view header) {
  if (!equals_ignoring_case(header.substr(0, kScheme.size()), kScheme)) return std::nullopt;
  const std::string plain = source::from_base64(header.substr(kScheme.size()), " ").value_or("");
  const std::size_t colon = plain.find(':');
  if (colon == std::string::npos) return std::nullopt;
  return Login{plain.substr(0, colon), plain.substr(colon + 1)};
}

}  // namespace ck::http
