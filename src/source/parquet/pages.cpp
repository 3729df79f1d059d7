// The numbers of fields, codecs and encodings are those of the format's parquet.thrift.

#include "source/parquet/pages.h"

#include <snappy.h>
#include <unistd.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/memory.h"
#include "source/parquet/thrift.h"

namespace ck::source::parquet {
namespace {

constexpr int kUncompressed = 0, kSnappy = 1, kZstandard = 6;
constexpr int kData = 0, kDictionary = 2, kDataVersion2 = 3;
constexpr int kPlain = 0, kPlainDictionary = 2, kRuns = 3, kRunsDictionary = 8;
constexpr std::size_t kMaxHeaderBytes = 4096;

struct Header {
  std::int64_t type = -1;
  std::int64_t size = -1;
  std::int64_t stored_size = -1;
  std::int64_t count = -1;
  std::int64_t encoding = -1;
  std::int64_t level_encoding = -1;
  std::int64_t repetition_encoding = -1;
  std::int64_t level_bytes = 0;  ///< In version 2, where they come first and are never compressed.
  bool is_compressed = true;
};

Header read_header(Thrift& in) {
  constexpr int kOfData = 5, kOfDictionary = 7, kOfVersion2 = 8;
  Header header;
  in.fields([&](int id) {
    if (id == 1) header.type = in.integer();
    if (id == 2) header.size = in.integer();
    if (id == 3) header.stored_size = in.integer();
    if (id != kOfData && id != kOfDictionary && id != kOfVersion2) return;
    in.fields([&](int inner) {
      if (inner == 1) header.count = in.integer();
      if (inner == (id == kOfVersion2 ? 4 : 2)) header.encoding = in.integer();
      if (id == kOfData && inner == 3) header.level_encoding = in.integer();
      if (id == kOfData && inner == 4) header.repetition_encoding = in.integer();
      if (id != kOfVersion2) return;
      if (inner == 5) header.level_bytes = in.integer();
      if (inner == 6) require_usual(in.integer() == 0);
      if (inner == 7) header.is_compressed = in.boolean();
    });
  });
  const bool is_data = header.type == kData && header.level_encoding >= 0 && header.repetition_encoding >= 0;
  require_usual(is_data || header.type == kDictionary || header.type == kDataVersion2);
  require_usual(header.count >= 0 && header.count <= INT32_MAX && header.level_bytes >= 0 &&
                header.level_bytes <= std::min(header.size, header.stored_size));
  return header;
}

Page::Encoding encoding_of(const Header& header) {
  if (header.encoding == kPlainDictionary && header.type == kDictionary) return Page::Encoding::Plain;
  if (header.encoding == kPlainDictionary || header.encoding == kRunsDictionary) return Page::Encoding::Dictionary;
  require_usual(header.encoding == kPlain || header.encoding == kRuns);
  return header.encoding == kPlain ? Page::Encoding::Plain : Page::Encoding::Runs;
}

void decompress(std::int64_t codec, std::string_view stored, char* out, std::size_t size) {
  if (codec == kZstandard) return require_usual(ZSTD_decompress(out, size, stored.data(), stored.size()) == size);
  std::size_t stated = 0;
  require_usual(snappy::GetUncompressedLength(stored.data(), stored.size(), &stated) && stated == size &&
                snappy::RawUncompress(stored.data(), stored.size(), out));
}

}  // namespace

char* Buffer::resize(std::size_t size) {
  if (!bytes_ || size > capacity_) {
    // DuckDB has memory of its own.
    require_usual(size < memory::available() / 16);
    capacity_ = size + size / 8;
    bytes_ = std::make_unique_for_overwrite<char[]>(capacity_ + kSlack);
  }
  std::memset(bytes_.get() + size, 0, kSlack);
  return bytes_.get();
}

Pages::Pages(const Descriptor& file, const Leaf& leaf, const Chunk& chunk)
    : file_(&file), is_optional_(leaf.is_optional), rest_(chunk) {
  require_usual(chunk.codec == kUncompressed || chunk.codec == kSnappy || chunk.codec == kZstandard);
  require_usual(chunk.offset > 0 && chunk.size > 0 && chunk.size < INT64_MAX - chunk.offset);
}

std::string_view Pages::take(std::size_t size, Buffer& buffer) const {
  require_usual(std::cmp_less_equal(size, rest_.size));
  char* bytes = buffer.resize(size);
  require_usual(std::cmp_equal(::pread(file_->number(), bytes, size, rest_.offset), size));
  return {bytes, size};
}

Page Pages::next(Buffer& dictionary, Buffer& data, Buffer& scratch) {
  const auto pass = [&](std::int64_t size) { rest_ = {rest_.codec, rest_.offset + size, rest_.size - size}; };
  const std::string_view start = take(std::min<std::size_t>(kMaxHeaderBytes, rest_.size), scratch);
  Thrift thrift(start);
  const Header header = read_header(thrift);
  pass(thrift.position() - start.data());

  Page page{header.type == kDictionary, encoding_of(header), static_cast<std::size_t>(header.count)};
  Buffer& buffer = page.is_dictionary ? dictionary : data;
  std::size_t level_bytes = header.level_bytes;
  if (rest_.codec == kUncompressed || !header.is_compressed) {
    page.values = take(header.stored_size, buffer);
  } else {
    const std::string_view stored = take(header.stored_size, scratch);
    char* bytes = buffer.resize(header.size);
    page.values = {bytes, static_cast<std::size_t>(header.size)};
    stored.copy(bytes, level_bytes);
    decompress(rest_.codec, stored.substr(level_bytes), bytes + level_bytes, page.values.size() - level_bytes);
  }
  pass(header.stored_size);

  if (header.type == kData && is_optional_) {
    std::uint32_t length = 0;
    require_usual(header.level_encoding == kRuns && page.values.size() >= sizeof length);
    std::memcpy(&length, page.values.data(), sizeof length);
    page.values.remove_prefix(sizeof length);
    require_usual(length <= page.values.size());
    level_bytes = length;
  }
  page.levels = page.values.substr(0, level_bytes);
  page.values.remove_prefix(level_bytes);
  return page;
}

}  // namespace ck::source::parquet
