#include "http/compression.h"

#include <zlib.h>

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/text.h"

namespace ck::http {
namespace {

constexpr std::size_t kOnePacket = 1400;

}  // namespace

bool takes_gzip(const Incoming& incoming) {
  // As in `br, gzip;q=0.5`, where a weight of 0 declines.
  std::string encodings = incoming.header("Accept-Encoding");
  std::erase(encodings, ' ');
  for (const auto part : std::views::split(encodings, ',')) {
    const std::string item = ascii_lower(std::string_view(part));
    if (item == "gzip" || (item.starts_with("gzip;q=") && item.find_first_of("123456789") != std::string::npos)) {
      return true;
    }
  }
  return false;
}

void compress(const Incoming& incoming, Reply& reply) {
  std::string& body = reply.body;
  if (body.size() < kOnePacket || body.size() > std::numeric_limits<int>::max()) return;
  reply.headers.emplace_back("Vary", "Accept-Encoding");
  if (!takes_gzip(incoming) || std::ranges::contains(reply.headers | std::views::keys, "Content-Encoding")) return;

  constexpr int kWithGzipHeader = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kWithGzipHeader, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    return;
  }
  std::string packed;
  packed.resize_and_overwrite(body.size(), [&](char* bytes, std::size_t size) {
    stream.next_in = reinterpret_cast<Bytef*>(body.data());
    stream.next_out = reinterpret_cast<Bytef*>(bytes);
    stream.avail_in = stream.avail_out = size;
    return deflate(&stream, Z_FINISH) == Z_STREAM_END ? stream.total_out : 0;
  });
  deflateEnd(&stream);
  if (packed.empty()) return;
  body = std::move(packed);
  reply.headers.emplace_back("Content-Encoding", "gzip");
}

}  // namespace ck::http
