#include "base/wording.h"

#include <algorithm>

#include "base/error.h"
#include "base/format_string.h"
#include "base/text.h"

namespace ck {

std::string with_commas(std::int64_t number) { return FormatString("#,##0").apply(number); }

std::string count_of(std::uint64_t count, std::string_view noun) {
  return format("{} {}{}", with_commas(static_cast<std::int64_t>(count)), noun, count == 1 ? "" : "s");
}

std::string some_of(std::span<const std::string> things) {
  constexpr std::size_t kExamples = 3;
  const std::string shown = join(things.first(std::min(things.size(), kExamples)), "; ");
  return things.size() > kExamples ? format("{}; and {} more", shown, things.size() - kExamples) : shown;
}

}  // namespace ck
