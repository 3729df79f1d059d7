#include "store/blocks.h"

#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/error.h"

namespace ck::store {
namespace {

static_assert(std::endian::native == std::endian::little, "files are read in place, and are little-endian");

constexpr std::size_t kAlignment = 64;
/// A file is written in whole stretches of this size. The system caches each in one large page, and under a hypervisor
/// larger ones than these are often memory that the host must first hand back.
constexpr std::size_t kStretch = std::size_t{64} << 10;

struct Header {
  std::array<char, 8> magic = {'C', 'U', 'B', 'E', 'K', 'I', 'L', 'N'};
  std::uint32_t format_version = kFormatVersion;
  std::array<char, kAlignment - 12> zeros{};
};

struct Trailer {
  std::uint64_t block_count;
  std::uint64_t places_checksum;
};

template <typename T>
Bytes bytes_of(const T& object) {
  return std::as_bytes(std::span(&object, 1));
}

template <typename T>
T object_at(Bytes bytes) {
  T object;
  std::memcpy(&object, bytes.data(), sizeof(T));
  return object;
}

}  // namespace

std::uint64_t checksum(Bytes bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

BlockWriter::BlockWriter(std::unique_ptr<FileSystem::Output> output) : output_(std::move(output)) {
  write(bytes_of(Header()));
}

std::size_t BlockWriter::add(Bytes block) {
  static constexpr std::array<std::byte, kAlignment> kZeros{};
  places_.push_back({size_, block.size(), checksum(block)});
  write(block);
  write(std::span(kZeros).first(-size_ % kAlignment));
  return places_.size() - 1;
}

std::uint64_t BlockWriter::finish() {
  const Bytes places = std::as_bytes(std::span(places_));
  write(places);
  write(bytes_of(Trailer{places_.size(), checksum(places)}));
  flush();
  output_.reset();
  return size_;
}

void BlockWriter::write(Bytes bytes) {
  size_ += bytes.size();
  for (std::size_t size = 0; !bytes.empty(); bytes = bytes.subspan(size)) {
    if (pending_.empty() && bytes.size() >= kStretch) {
      size = kStretch;
      output_->append(bytes.first(size));
    } else {
      size = std::min(bytes.size(), kStretch - pending_.size());
      pending_.reserve(kStretch);
      pending_.insert(pending_.end(), bytes.data(), bytes.data() + size);
      if (pending_.size() == kStretch) flush();
    }
  }
}

void BlockWriter::flush() {
  if (!pending_.empty()) output_->append(pending_);
  pending_.clear();
}

BlockReader::BlockReader(FileSystem& file_system, std::string path)
    : path_(std::move(path)), contents_(file_system.read(path_)) {
  const Bytes bytes = contents_->bytes();
  if (bytes.size() < sizeof(Header) + sizeof(Trailer)) damaged("it is cut short");
  const auto header = object_at<Header>(bytes);
  if (header.magic != Header().magic) damaged("it does not begin as a Cubekiln file does");
  if (header.format_version != kFormatVersion) {
    fail(ErrorKind::Storage,
         "The file '{}' has format version {}, but this Cubekiln reads version {}. Use a newer one.", path_,
         header.format_version, kFormatVersion);
  }
  if (header.zeros != Header().zeros) damaged("its header has stray bytes");
  const auto trailer = object_at<Trailer>(bytes.last(sizeof(Trailer)));
  const Bytes body = bytes.first(bytes.size() - sizeof(Trailer));
  if (body.size() % alignof(BlockPlace) != 0 || trailer.block_count > body.size() / sizeof(BlockPlace)) {
    damaged("its list of blocks is missing");
  }
  const Bytes places = body.last(trailer.block_count * sizeof(BlockPlace));
  if (checksum(places) != trailer.places_checksum) damaged("its list of blocks fails the checksum");
  places_ = {reinterpret_cast<const BlockPlace*>(places.data()), trailer.block_count};
  verified_ = std::vector<std::atomic<bool>>(places_.size());
}

Bytes BlockReader::block(std::size_t number) const {
  const Bytes file = contents_->bytes();
  if (number >= places_.size() || places_[number].offset > file.size() ||
      places_[number].size > file.size() - places_[number].offset) {
    damaged(format("block {} is missing", number));
  }
  const Bytes bytes = file.subspan(places_[number].offset, places_[number].size);
  if (!verified_[number].load(std::memory_order_relaxed)) {
    if (checksum(bytes) != places_[number].checksum) damaged(format("block {} fails its checksum", number));
    const Bytes rest = file.subspan(places_[number].offset + bytes.size());
    for (const std::byte padding : rest.first(std::min(-bytes.size() % kAlignment, rest.size()))) {
      if (padding != std::byte{}) damaged(format("block {} is followed by stray bytes", number));
    }
    verified_[number].store(true, std::memory_order_relaxed);
  }
  return bytes;
}

void BlockReader::expect_size(std::uint64_t size) const {
  const std::size_t found = contents_->bytes().size();
  if (found != size) damaged(format("it has {} bytes, but {} were written", found, size));
}

void BlockReader::damaged(std::string_view how) const {
  fail(ErrorKind::Storage, "The file '{}' is damaged: {}.", path_, how);
}

}  // namespace ck::store
