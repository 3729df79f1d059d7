#include "source/trino/json_cursor.h"

#include <charconv>

#include "base/characters.h"
#include "base/error.h"

namespace ck::source::trino {
namespace {

bool ends_word(char c) { return c == ',' || c == ']' || c == '}' || static_cast<unsigned char>(c) <= ' '; }

/// Takes the four digits that follow `\u`.
char32_t take_code_unit(std::string_view& text) {
  std::uint16_t unit = 0;
  if (text.size() < 4 || std::from_chars(&text[0], &text[3] + 1, unit, 16).ptr != &text[3] + 1) fail_malformed();
  text.remove_prefix(4);
  return unit;
}

char32_t take_code_point(std::string_view& text) {
  constexpr char32_t kHigh = 0xD800, kLow = 0xDC00, kHalf = 0x400, kReplacement = 0xFFFD;
  const char32_t first = take_code_unit(text);
  if (first - kHigh >= 2 * kHalf) return first;
  if (first >= kLow || !text.starts_with("\\u")) return kReplacement;
  std::string_view rest = text.substr(2);
  const char32_t second = take_code_unit(rest);
  if (second - kLow >= kHalf) return kReplacement;
  text = rest;
  return 0x10000 + (first - kHigh) * kHalf + (second - kLow);
}

}  // namespace

void fail_malformed() { fail(ErrorKind::Source, "The server's answer does not follow Trino's protocol."); }

bool JsonCursor::accept_null() {
  if (peek() != 'n') return false;
  if (skip() != "null") fail_malformed();
  return true;
}

bool JsonCursor::skip_string() {
  bool escapes = false;
  for (const char* next = at_ + 1; next < end_; ++next) {
    if (*next == '"') {
      at_ = next + 1;
      return escapes;
    }
    if (*next != '\\') continue;
    escapes = true;
    if (++next == end_) break;
  }
  fail_malformed();
}

std::string_view JsonCursor::text() {
  if (peek() != '"') return skip();
  const char* const begin = at_ + 1;
  const bool escapes = skip_string();
  const std::string_view inside(begin, at_ - 1);
  if (!escapes) return inside;
  unescape(inside);
  return unescaped_;
}

void JsonCursor::unescape(std::string_view escaped) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  unescaped_.clear();
  for (std::size_t mark = 0; (mark = escaped.find('\\')) != std::string_view::npos;) {
    unescaped_ += escaped.substr(0, mark);
    const char letter = escaped[mark + 1];
    escaped.remove_prefix(mark + 2);
    if (letter == 'u') {
      unescaped_ += to_utf8(take_code_point(escaped));
    } else if (kLetters.contains(letter)) {
      unescaped_ += kMeanings[kLetters.find(letter)];
    } else {
      fail_malformed();
    }
  }
  unescaped_ += escaped;
}

std::string_view JsonCursor::skip() {
  const char first = peek();
  const char* const begin = at_;
  if (first != '[' && first != '{' && first != '"') {
    while (at_ != end_ && !ends_word(*at_)) ++at_;
    if (at_ == begin) fail_malformed();
    return {begin, at_};
  }
  std::size_t depth = 0;
  do {
    if (at_ == end_) fail_malformed();
    if (*at_ == '"') {
      skip_string();
      continue;
    }
    const char c = *at_++;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  } while (depth > 0);
  return {begin, at_};
}

}  // namespace ck::source::trino
