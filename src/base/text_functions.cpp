#include "base/text_functions.h"

#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>
#include <vector>

#include "base/error.h"

namespace ck::vba {
namespace {

bool begins_character(char byte) { return (byte & 0xC0) != 0x80; }

/// The bytes that the first `count` characters take.
std::size_t bytes_of(std::string_view text, std::int64_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if ((i == 0 || begins_character(text[i])) && count-- <= 0) return i;
  }
  return text.size();
}

void require_at_least(std::int64_t least, std::int64_t given, std::string_view argument, std::string_view function) {
  if (given < least)
    fail(ErrorKind::Invalid, "The {} of {} must be {} or more, not {}.", argument, function, least, given);
}

/// Character by character, so the length never changes.
std::string map_characters(std::string_view text, UChar32 (*map)(UChar32)) {
  const auto input = icu::UnicodeString::fromUTF8({text.data(), static_cast<std::int32_t>(text.size())});
  icu::UnicodeString output;
  for (std::int32_t i = 0; i < input.length(); i = input.moveIndex32(i, 1)) output += map(input.char32At(i));
  std::string result;
  return output.toUTF8String(result);
}

/// Finds the occurrences of one text in another, from left to right and without overlap.
class Search {
 public:
  struct Match {
    std::size_t begin;
    std::size_t end;
  };

  Search(std::string_view text, std::string_view sought, const Collation* collation)
      : text_(fold(text, collation, &origins_)), sought_(fold(sought, collation, nullptr)) {}

  /// In bytes of the original text.
  std::optional<Match> next() {
    while (!sought_.empty()) {
      const void* found = memmem(text_.data() + from_, text_.size() - from_, sought_.data(), sought_.size());
      if (found == nullptr) break;
      const std::size_t begin = static_cast<const char*>(found) - text_.data();
      const std::size_t end = begin + sought_.size();
      from_ = end;
      if (origins_.empty()) return Match{begin, end};
      if (origins_[begin] != kInside && origins_[end] != kInside) return Match{origins_[begin], origins_[end]};
      from_ = begin + 1;
    }
    return {};
  }

 private:
  /// A folded character can be several, as é is e and an accent; a match must take all of them or none.
  static constexpr std::uint32_t kInside = UINT32_MAX;

  static std::string fold(std::string_view text, const Collation* collation, std::vector<std::uint32_t>* origins) {
    if (collation == nullptr) return std::string(text);
    std::string folded;
    for (std::size_t i = 0;;) {
      if (origins != nullptr) {
        origins->resize(folded.size() + 1, kInside);
        origins->back() = i;
      }
      if (i == text.size()) return folded;
      const std::size_t size = bytes_of(text.substr(i), 1);
      collation->fold(text.substr(i, size), folded);
      i += size;
    }
  }

  std::vector<std::uint32_t> origins_;  ///< For each folded byte, where its character was. Empty with no collation.
  std::string text_;
  std::string sought_;
  std::size_t from_ = 0;
};

}  // namespace

std::int64_t len(std::string_view text) { return std::ranges::count_if(text, begins_character); }

std::string_view left(std::string_view text, std::int64_t length) {
  require_at_least(0, length, "length", "Left");
  return text.substr(0, bytes_of(text, length));
}

std::string_view right(std::string_view text, std::int64_t length) {
  require_at_least(0, length, "length", "Right");
  return text.substr(bytes_of(text, len(text) - length));
}

std::string_view mid(std::string_view text, std::int64_t start, std::int64_t length) {
  require_at_least(1, start, "start", "Mid");
  require_at_least(0, length, "length", "Mid");
  return left(text.substr(bytes_of(text, start - 1)), length);
}

std::string_view trim(std::string_view text) { return ltrim(rtrim(text)); }
std::string_view ltrim(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(' '), text.size()));
}
std::string_view rtrim(std::string_view text) { return text.substr(0, text.find_last_not_of(' ') + 1); }

std::string squeeze(std::string_view text) {
  std::string result(trim(text));
  result.erase(std::ranges::unique(result, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), result.end());
  return result;
}

std::string ucase(std::string_view text) { return map_characters(text, u_toupper); }
std::string lcase(std::string_view text) { return map_characters(text, u_tolower); }

std::int64_t instr(std::string_view text, std::string_view sought, std::int64_t start, const Collation* collation) {
  require_at_least(1, start, "start", "InStr");
  text = mid(text, start);
  if (sought.empty()) return text.empty() ? 0 : start;
  const auto match = Search(text, sought, collation).next();
  return match ? start + len(text.substr(0, match->begin)) : 0;
}

std::string replace(std::string_view text, std::string_view sought, std::string_view replacement, std::int64_t start,
                    std::int64_t count, const Collation* collation) {
  require_at_least(1, start, "start", "Replace");
  require_at_least(-1, count, "count", "Replace");
  text = mid(text, start);
  Search search(text, sought, collation);
  std::string result;
  std::size_t copied = 0;
  for (std::int64_t done = 0; done != count; ++done) {
    const auto match = search.next();
    if (!match) break;
    if (result.size() + replacement.size() + text.size() - copied > kMaxTextBytes) {
      fail(ErrorKind::Limit, "Replace would make a text of more than {} bytes.", kMaxTextBytes);
    }
    result.append(text.substr(copied, match->begin - copied)).append(replacement);
    copied = match->end;
  }
  return result.append(text.substr(copied));
}

double val(std::string_view text) {
  std::string packed;
  for (const char c : text) {
    if (!std::string_view(" \t\r\n").contains(c)) packed += c;
  }
  const char* begin = packed.c_str();
  const char* end = begin + packed.size();
  if (packed.size() > 2 && packed[0] == '&' && std::string_view("HhOo").contains(packed[1])) {
    std::uint64_t bits = 0;
    std::from_chars(begin + 2, end, bits, (packed[1] | 0x20) == 'h' ? 16 : 8);
    // These are the bits of the smallest signed type that holds them.
    if (bits <= UINT16_MAX) return static_cast<std::int16_t>(bits);
    return bits <= UINT32_MAX ? static_cast<std::int32_t>(bits) : static_cast<double>(static_cast<std::int64_t>(bits));
  }
  const bool negative = *begin == '-';
  if (negative || *begin == '+') ++begin;
  if (*begin != '.' && (*begin < '0' || *begin > '9')) return 0;
  double number = 0;
  if (std::from_chars(begin, end, number).ec == std::errc::result_out_of_range) {
    fail(ErrorKind::Invalid, "Val cannot hold the number '{:.200}' in a double.", text);
  }
  return negative ? -number : number;
}

}  // namespace ck::vba
