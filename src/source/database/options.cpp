#include "source/database/options.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace ck::source {
namespace {

constexpr std::size_t kMaxLength = 16'384;
constexpr std::size_t kNone = std::string_view::npos;
constexpr std::string_view kSpace = " \t\r\n";

void require_plain(std::string_view text) {
  if (text.size() > kMaxLength) fail(ErrorKind::Limit, "The connection string is longer than {} bytes.", kMaxLength);
  if (text.contains('\0')) fail(ErrorKind::Invalid, "The connection string holds a NUL character.");
}

/// Removes and returns what comes before the separator, and removes that too.
std::string_view cut(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// Removes a value and its semicolon from the front of the text. Nothing if its quotes are broken.
std::optional<std::string> cut_value(std::string_view& text, Options::Syntax syntax) {
  skip(text, kSpace);
  const std::string_view openers = syntax == Options::Syntax::Odbc ? "{" : "\"'";
  if (text.empty() || !openers.contains(text.front())) return std::string(trim(cut(text, ';')));
  const char close = text.front() == '{' ? '}' : text.front();
  text.remove_prefix(1);
  std::string value;
  for (;; text.remove_prefix(1)) {
    if (!text.contains(close)) return {};
    value += cut(text, close);
    if (!text.starts_with(close)) break;
    value += close;
  }
  if (!trim(cut(text, ';')).empty()) return {};
  return value;
}

[[noreturn]] void refuse_url() {
  fail(ErrorKind::Invalid,
       "The URL is not of the form SCHEME://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE. Inside a part, write % as "
       "%25, / as %2F, ? as %3F, & as %26 and @ as %40.");
}

std::string unescaped(std::string_view text) {
  std::string plain;
  while (text.contains('%')) {
    plain += cut(text, '%');
    unsigned char byte = 0;
    if (text.size() < 2 || std::from_chars(&text[0], &text[1] + 1, byte, 16).ptr != &text[1] + 1) refuse_url();
    plain += static_cast<char>(byte);
    text.remove_prefix(2);
  }
  plain += text;
  require_plain(plain);
  return plain;
}

}  // namespace

std::optional<bool> read_flag(std::string_view text) {
  const std::string word = ascii_lower(text);
  if (word == "true" || word == "yes") return true;
  if (word == "false" || word == "no") return false;
  return {};
}

std::string scheme_of(std::string_view url) {
  const std::size_t end = url.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+");
  return end != kNone && url[end] == ':' ? ascii_lower(url.substr(0, end)) : "";
}

Options Options::parse(std::string_view text, Syntax syntax) {
  require_plain(text);
  Options options;
  // What follows a password without quotes may be the rest of it.
  bool may_be_secret = false;
  for (skip(text, "; \t\r\n"); !text.empty(); skip(text, "; \t\r\n")) {
    const std::size_t number = options.settings_.size() + 1;
    const bool has_value = text.substr(0, text.find(';')).contains('=');
    const std::string_view keyword = trim(cut(text, '='));
    const bool quoted = trim(text).find_first_of("\"'{") == 0;
    std::optional<std::string> value = cut_value(text, syntax);
    if (!has_value || keyword.empty() || !value) {
      fail(ErrorKind::Invalid,
           "Setting {} of the connection string is not of the form KEYWORD=VALUE. Put a value that holds a semicolon "
           "in {}, and double the closing one inside it.",
           number, syntax == Syntax::Odbc ? "braces" : "quotes");
    }
    options.add(keyword, *std::move(value));
    Setting& setting = options.settings_.back();
    if (may_be_secret) setting.label = ck::format("number {}", number);
    may_be_secret = !quoted && (setting.keyword == "password" || setting.keyword == "pwd");
  }
  return options;
}

Options Options::parse_url(std::string_view url) {
  require_plain(url);
  cut(url, ':');
  if (!url.starts_with("//")) refuse_url();
  url.remove_prefix(2);
  std::string_view path = cut(url, '?');
  std::string_view authority = cut(path, '/');
  // Otherwise part of a password would pass for a host or a setting.
  if (path.contains('@') || url.contains('@')) refuse_url();
  Options options;
  if (const std::size_t at = authority.rfind('@'); at != kNone) {
    std::string_view login = authority.substr(0, at);
    options.add("user", unescaped(cut(login, ':')));
    options.add("password", unescaped(login));
    authority.remove_prefix(at + 1);
  }
  if (!authority.empty()) options.add("authority", unescaped(authority));
  if (!path.empty()) options.add("path", unescaped(path));
  while (!url.empty()) {
    std::string_view value = cut(url, '&');
    if (!value.contains('=')) refuse_url();
    const std::string_view keyword = cut(value, '=');
    options.add(keyword, unescaped(value));
  }
  return options;
}

void Options::add(std::string_view keyword, std::string value) {
  std::string plain = ascii_lower(keyword);
  std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  settings_.push_back({std::move(plain), std::move(value), ck::format("'{:.100}'", keyword)});
}

void Options::append(const Options& other) {
  settings_.insert(settings_.end(), other.settings_.begin(), other.settings_.end());
}

bool Options::has(Keywords keywords) const {
  return std::ranges::any_of(settings_,
                             [&](const Setting& one) { return std::ranges::contains(keywords, one.keyword); });
}

std::optional<Options::Setting> Options::take_setting(Keywords keywords) {
  const auto named = [&](const Setting& setting) { return std::ranges::contains(keywords, setting.keyword); };
  std::optional<Setting> last;
  for (const Setting& setting : settings_) {
    if (named(setting) && !setting.value.empty()) last = setting;
  }
  std::erase_if(settings_, named);
  return last;
}

std::string Options::take(Keywords keywords) { return take_setting(keywords).value_or(Setting()).value; }

std::optional<bool> Options::take_flag(Keywords keywords) {
  const auto setting = take_setting(keywords);
  if (!setting) return {};
  const std::optional<bool> flag = read_flag(setting->value);
  if (!flag) fail(ErrorKind::Invalid, "The connection setting {} must be true or false.", setting->label);
  return flag;
}

std::optional<int> Options::take_number(Keywords keywords) {
  const auto setting = take_setting(keywords);
  if (!setting) return {};
  const std::string& text = setting->value;
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || number < 0) {
    fail(ErrorKind::Invalid, "The connection setting {} must be a whole number.", setting->label);
  }
  return number;
}

void Options::refuse_rest(std::string_view advice) const {
  for (const Setting& setting : settings_) {
    // Visual Studio writes many settings with no value.
    if (setting.value.empty()) continue;
    fail(ErrorKind::Unsupported, "The connection setting {} is not supported.{}{}", setting.label,
         advice.empty() ? "" : " ", advice);
  }
}

}  // namespace ck::source
