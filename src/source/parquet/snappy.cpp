// After the output's length come elements. The two lowest bits of an element's first byte say whether bytes follow as
// they are, or how far back in the output they are to be found.

#include "source/parquet/snappy.h"

#include <cstdint>
#include <cstring>

namespace ck::source::parquet {
namespace {

constexpr std::size_t kShort = 16;
constexpr std::size_t kLongestInTag = 60;

std::size_t little_endian(const char* bytes, std::size_t count) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word & ((std::uint64_t{1} << 8 * count) - 1);
}

/// Bytes that are nearer than their length repeat.
void copy_back(char* out, std::size_t distance, std::size_t length) {
  if (length <= kShort && distance >= length) {
    std::memmove(out, out - distance, kShort);
  } else if (distance >= sizeof(std::uint64_t)) {
    for (std::size_t i = 0; i < length; i += sizeof(std::uint64_t))
      std::memcpy(out + i, out + i - distance, sizeof(std::uint64_t));
  } else {
    for (std::size_t i = 0; i < length; ++i) out[i] = *(out + i - distance);
  }
}

}  // namespace

bool decompress_snappy(std::string_view input, std::span<char> output) {
  const char* in = input.data();
  const char* const end = in + input.size();
  std::size_t size = 0;
  for (int shift = 0, byte = 0x80; byte >= 0x80 && shift < 35; shift += 7) {
    byte = static_cast<std::uint8_t>(*in++);
    size |= std::size_t{byte & 0x7FU} << shift;
  }
  if (size != output.size()) return false;
  char* const start = output.data();
  std::size_t done = 0;
  while (in < end) {
    const std::size_t tag = static_cast<std::uint8_t>(*in++);
    const std::size_t kind = tag % 4;
    std::size_t length = tag / 4 + 1;
    if (kind == 0) {
      if (length > kLongestInTag) {
        const std::size_t count = length - kLongestInTag;
        length = little_endian(in, count) + 1;
        in += count;
      }
      if (static_cast<std::ptrdiff_t>(length) > end - in || length > size - done) return false;
      length <= kShort ? std::memcpy(start + done, in, kShort) : std::memcpy(start + done, in, length);
      in += length;
    } else {
      const std::size_t count = kind + kind / 3;
      const std::size_t distance = little_endian(in, count) + (kind == 1 ? tag / 32 << 8 : 0);
      length = kind == 1 ? tag / 4 % 8 + 4 : length;
      in += count;
      if (distance - 1 >= done || length > size - done) return false;
      copy_back(start + done, distance, length);
    }
    done += length;
  }
  return in == end && done == size;
}

}  // namespace ck::source::parquet
