#pragma once

#include <string>
#include <string_view>

namespace ck::source::trino {

/// Fails because an answer does not follow the protocol.
[[noreturn]] void fail_malformed();

/// Reads JSON from front to back without building anything, so a large array can be read a part at a time. Numbers
/// stay text, and so stay exact.
class JsonCursor {
 public:
  explicit JsonCursor(std::string_view text = {}) : at_(text.data()), end_(text.data() + text.size()) {}

  /// The next character that is not white space, or NUL at the end.
  char peek() {
    while (at_ != end_ && static_cast<unsigned char>(*at_) <= ' ') ++at_;
    return at_ == end_ ? '\0' : *at_;
  }
  bool accept(char mark) {
    if (peek() != mark) return false;
    ++at_;
    return true;
  }
  void expect(char mark) {
    if (!accept(mark)) fail_malformed();
  }
  bool accept_null();

  /// A string without its escapes, or any other value as it is written. The next call may overwrite it.
  std::string_view text();
  /// Passes over a value of any depth, and returns it as it is written.
  std::string_view skip();

  /// Calls `read` with the name of each member of an object. It must take the value.
  template <typename Read>
  void members(Read read) {
    expect('{');
    if (accept('}')) return;
    do {
      const std::string name(text());
      expect(':');
      if (!accept_null()) read(name);
    } while (accept(','));
    expect('}');
  }

 private:
  /// From an opening quote. Returns whether there were escapes.
  bool skip_string();
  void unescape(std::string_view escaped);

  const char* at_;
  const char* end_;
  std::string unescaped_;
};

}  // namespace ck::source::trino
