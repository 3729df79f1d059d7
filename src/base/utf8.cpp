#include "base/utf8.h"

#include <unicode/unistr.h>

namespace ck {

std::string valid_utf8(std::string_view text) {
  std::string out;
  return icu::UnicodeString::fromUTF8(text).toUTF8String(out);
}

}  // namespace ck
