#include "source/passwords.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ck::source {
namespace {

/// Keys are recognised by their ending, so that `Jet OLEDB:Database Password` and those inside
/// `Extended Properties="..."` or a URL's query count too.
bool ends_with_secret_key(std::string_view text) {
  constexpr std::array<std::string_view, 6> kEndings = {"password", "pwd", "secret", "token", "accountkey", "apikey"};
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return std::ranges::any_of(kEndings, [&](std::string_view ending) {
    return text.size() >= ending.size() && equals_ignoring_case(text.substr(text.size() - ending.size()), ending);
  });
}

/// The length of the value that the text begins with. Where that is in doubt, it errs on the long side.
std::size_t value_length(std::string_view text) {
  std::size_t end = std::min(text.find_first_not_of(" \t\r\n"), text.size());
  if (end < text.size() && std::string_view("\"'{").contains(text[end])) {
    const char close = text[end] == '{' ? '}' : text[end];
    for (++end; end < text.size(); ++end) {
      if (text[end] != close) continue;
      ++end;
      if (end == text.size() || text[end] != close) break;  // A doubled one is part of the value.
    }
    // Anything but the next pair here means that the quotes belonged to an enclosing value.
    if (const std::string_view rest = trim(text.substr(end)); !rest.empty() && rest[0] != ';') return text.size();
  }
  return std::min(text.find(';', end), text.size());
}

}  // namespace

std::string without_passwords(std::string_view connection_string) {
  std::string shown;
  std::string_view rest = connection_string;
  for (std::size_t equals = 0; (equals = rest.find('=')) != std::string_view::npos;) {
    const bool secret = ends_with_secret_key(rest.substr(0, equals));
    shown += rest.substr(0, equals + 1);
    rest.remove_prefix(equals + 1);
    if (const std::size_t length = secret ? value_length(rest) : 0; length > 0) {
      shown += kPasswordMask;
      rest.remove_prefix(length);
    }
  }
  shown += rest;

  // scheme://user:password@host
  if (const std::size_t scheme = shown.find("://"); scheme != std::string::npos) {
    const std::size_t colon = shown.find(':', scheme + 3);
    const std::size_t at = shown.rfind('@');
    if (at != std::string::npos && colon < at) shown.replace(colon + 1, at - colon - 1, kPasswordMask);
  }
  return shown;
}

}  // namespace ck::source
