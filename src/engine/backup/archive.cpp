#include "engine/backup/archive.h"

#include <sodium.h>
#include <zstd.h>

#include <array>

#include "base/error.h"
#include "store/blocks.h"

namespace ck::engine::backup {
namespace {

constexpr std::string_view kMagic = "CUBEKILN BACKUP\n";
constexpr int kCompressionLevel = 1;  // Most of the bytes are bit-packed already.
constexpr std::size_t kSealBytes = crypto_secretstream_xchacha20poly1305_ABYTES;
// Of Argon2id. They are part of the format, so that no file can ask for more.
constexpr unsigned kPasses = 3;
constexpr std::size_t kKeyMemory = std::size_t{64} << 20;

using Cipher = crypto_secretstream_xchacha20poly1305_state;
using Key = std::array<unsigned char, crypto_secretstream_xchacha20poly1305_KEYBYTES>;

struct Header {
  std::array<char, kMagic.size()> magic{};
  std::uint32_t format_version = store::kFormatVersion;
  std::uint32_t is_encrypted = 0;
  std::uint64_t owner = 0;
  std::array<unsigned char, crypto_pwhash_SALTBYTES> salt{};
  std::array<unsigned char, crypto_secretstream_xchacha20poly1305_HEADERBYTES> nonce{};
};

template <typename T>
std::string_view text_of(const T& object) {
  return {reinterpret_cast<const char*>(&object), sizeof object};
}

const unsigned char* raw(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }
unsigned char* room_in(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

/// Each checksum covers the one before, so no chunk can be left out or moved.
std::uint64_t chained(std::uint64_t previous, std::string_view bytes) {
  const std::array both = {previous, store::checksum(store::as_bytes(bytes))};
  return store::checksum(store::as_bytes(text_of(both)));
}

Key key_of(std::string_view password, const Header& header) {
  Key key{};
  if (crypto_pwhash(key.data(), key.size(), password.data(), password.size(), header.salt.data(), kPasses, kKeyMemory,
                    crypto_pwhash_ALG_ARGON2ID13) != 0) {
    throw std::bad_alloc();
  }
  return key;
}

void start_sodium() { check(sodium_init() >= 0, "libsodium starts"); }

}  // namespace

std::string pack(std::string_view bytes, bool compresses) {
  check(bytes.size() <= kChunkBytes, "a chunk is within its limit");
  if (compresses) {
    std::string packed(1 + ZSTD_compressBound(bytes.size()), '\1');
    const std::size_t size =
        ZSTD_compress(&packed[1], packed.size() - 1, bytes.data(), bytes.size(), kCompressionLevel);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    packed.resize(1 + size);
    if (size < bytes.size()) return packed;
  }
  return '\0' + std::string(bytes);
}

std::optional<std::string> unpack(std::string_view packed) {
  if (packed.size() < 2 || packed.size() > 1 + kChunkBytes) return {};
  const std::string_view body = packed.substr(1);
  if (packed[0] == '\0') return std::string(body);
  const unsigned long long size = ZSTD_getFrameContentSize(body.data(), body.size());
  if (packed[0] != '\1' || size == 0 || size > kChunkBytes) return {};
  std::string bytes(size, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), body.data(), body.size()) != size) return {};
  return bytes;
}

struct ArchiveWriter::State {
  std::unique_ptr<store::FileSystem::Output> output;
  Header header;
  std::optional<Cipher> cipher;
  std::uint64_t checksum = 0;

  void write_checked(std::string bytes) {
    checksum = chained(checksum, bytes);
    bytes += text_of(checksum);
    output->append(store::as_bytes(bytes));
  }

  /// An empty one is the last.
  void write_chunk(std::string_view packed) {
    const auto size = static_cast<std::uint32_t>(packed.size() + (cipher ? kSealBytes : 0));
    std::string frame(text_of(size));
    if (cipher) {
      frame.resize(sizeof size + size);
      crypto_secretstream_xchacha20poly1305_push(&*cipher, room_in(frame) + sizeof size, nullptr, raw(packed),
                                                 packed.size(), raw(text_of(header)), sizeof header, 0);
    } else {
      frame += packed;
    }
    write_checked(std::move(frame));
  }
};

ArchiveWriter::ArchiveWriter(std::unique_ptr<store::FileSystem::Output> output, std::uint64_t owner,
                             std::string_view password)
    : state_(std::make_unique<State>(std::move(output))) {
  Header& header = state_->header;
  kMagic.copy(header.magic.data(), kMagic.size());
  header.owner = owner;
  if (!password.empty()) {
    start_sodium();
    header.is_encrypted = 1;
    randombytes_buf(header.salt.data(), header.salt.size());
    crypto_secretstream_xchacha20poly1305_init_push(&state_->cipher.emplace(), header.nonce.data(),
                                                    key_of(password, header).data());
  }
  state_->write_checked(std::string(text_of(header)));
}

ArchiveWriter::~ArchiveWriter() = default;

void ArchiveWriter::add(std::string_view packed) { state_->write_chunk(packed); }

void ArchiveWriter::finish() {
  state_->write_chunk("");
  state_->output.reset();
}

struct ArchiveReader::State {
  std::unique_ptr<store::FileSystem::Contents> contents;
  std::string name;
  std::string_view rest = store::as_text(contents->bytes());
  Header header;
  std::optional<Cipher> cipher;
  std::uint64_t checksum = 0;
  bool has_read_any = false;

  std::string_view read_checked(std::size_t size, const ArchiveReader& reader) {
    if (rest.size() < size + sizeof checksum) reader.damaged("it is cut short");
    const std::string_view bytes = rest.substr(0, size);
    checksum = chained(checksum, bytes);
    if (rest.substr(size, sizeof checksum) != text_of(checksum)) {
      reader.damaged(format("the part at byte {} fails its checksum", contents->bytes().size() - rest.size()));
    }
    rest.remove_prefix(size + sizeof checksum);
    return bytes;
  }
};

ArchiveReader::ArchiveReader(std::unique_ptr<store::FileSystem::Contents> contents, std::string name)
    : state_(std::make_unique<State>(std::move(contents), std::move(name))) {
  State& state = *state_;
  if (!state.rest.starts_with(kMagic)) {
    fail(ErrorKind::Invalid,
         "The file '{}' is not a Cubekiln backup, or its beginning is damaged. A backup of Analysis Services cannot be "
         "restored here. To move that database, script it in Management Studio (Script Database as, CREATE To) or take "
         "its project, pass that to `cubekiln deploy`, and load it with `cubekiln refresh`.",
         state.name);
  }
  state.read_checked(sizeof(Header), *this).copy(reinterpret_cast<char*>(&state.header), sizeof(Header));
  if (state.header.format_version != store::kFormatVersion) {
    fail(ErrorKind::Storage,
         "The backup '{}' has format version {}, but this Cubekiln reads version {}. Use a newer one.", state.name,
         state.header.format_version, store::kFormatVersion);
  }
}

ArchiveReader::~ArchiveReader() = default;

std::uint64_t ArchiveReader::owner() const { return state_->header.owner; }
bool ArchiveReader::is_encrypted() const { return state_->header.is_encrypted != 0; }

void ArchiveReader::unlock(std::string_view password) {
  // One who gives a password relies on it to vouch for the file.
  if (password.empty() == is_encrypted()) {
    fail(ErrorKind::Invalid, "The backup '{}' is {}", state_->name,
         is_encrypted() ? "encrypted. Give its password." : "not encrypted. Leave the password out.");
  }
  if (password.empty()) return;
  start_sodium();
  crypto_secretstream_xchacha20poly1305_init_pull(&state_->cipher.emplace(), state_->header.nonce.data(),
                                                  key_of(password, state_->header).data());
}

std::string ArchiveReader::next() {
  State& state = *state_;
  std::uint32_t size = 0;
  state.rest.copy(reinterpret_cast<char*>(&size), sizeof size);
  if (size > 1 + kChunkBytes + kSealBytes) damaged("a part is too long");
  std::string_view packed = state.read_checked(sizeof size + size, *this).substr(sizeof size);
  std::string opened(state.cipher ? size : 0, '\0');
  if (state.cipher) {
    if (crypto_secretstream_xchacha20poly1305_pull(&*state.cipher, room_in(opened), nullptr, nullptr, raw(packed), size,
                                                   raw(text_of(state.header)), sizeof(Header)) != 0) {
      if (state.has_read_any) damaged("it was altered after it was encrypted");
      fail(ErrorKind::Invalid, "The password of the backup '{}' is wrong.", state.name);
    }
    packed = std::string_view(opened).substr(0, size - kSealBytes);
  }
  state.has_read_any = true;
  if (packed.empty()) {
    if (!state.rest.empty()) damaged("bytes follow its end");
    return {};
  }
  std::optional<std::string> bytes = unpack(packed);
  if (!bytes) damaged("a part cannot be unpacked");
  return *std::move(bytes);
}

void ArchiveReader::damaged(std::string_view how) const {
  fail(ErrorKind::Storage, "The backup '{}' is damaged: {}. Nothing was changed.", state_->name, how);
}

}  // namespace ck::engine::backup
