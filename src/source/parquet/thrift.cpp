#include "source/parquet/thrift.h"

#include <utility>

namespace ck::source::parquet {
namespace {

constexpr int kMaxDepth = 32;

void require(bool holds) {
  if (!holds) throw Thrift::Damaged();
}

}  // namespace

void Thrift::fields(const std::function<void(int id)>& visit) {
  begin(Type::Struct, Type::Struct);
  require(++depth_ <= kMaxDepth);
  std::int16_t id = 0;
  for (std::uint8_t header = byte(); header != 0; header = byte()) {
    id = static_cast<std::int16_t>(header >> 4 == 0 ? zigzag() : id + (header >> 4));
    type_ = static_cast<Type>(header & 15);
    visit(id);
    skip();
  }
  --depth_;
}

void Thrift::elements(const std::function<void(std::size_t position)>& visit) {
  begin(Type::List, Type::Set);
  require(++depth_ <= kMaxDepth);
  const std::uint8_t header = byte();
  const std::uint64_t count = header >> 4 == 15 ? varint() : header >> 4;
  require(count <= rest_.size());
  for (std::size_t i = 0; i < count; ++i) {
    // In a list, a boolean takes a byte.
    type_ = std::max(static_cast<Type>(header & 15), Type::Byte);
    visit(i);
    skip();
  }
  --depth_;
}

std::int64_t Thrift::integer() { return begin(Type::Byte, Type::I64) == Type::Byte ? byte() : zigzag(); }

bool Thrift::boolean() { return begin(Type::True, Type::False) == Type::True; }

std::string_view Thrift::bytes() {
  begin(Type::Bytes, Type::Bytes);
  return take(varint());
}

Thrift::Type Thrift::begin(Type first, Type last) {
  require(type_ >= first && type_ <= last);
  return std::exchange(type_, Type::Read);
}

/// Parquet has no maps.
void Thrift::skip() {
  switch (type_) {
    case Type::Read:
    case Type::True:
    case Type::False: break;
    case Type::Double: take(8); break;
    case Type::Uuid: take(16); break;
    case Type::Bytes: bytes(); break;
    case Type::List:
    case Type::Set: elements([](std::size_t) {}); break;
    case Type::Struct: fields([](int) {}); break;
    default: integer();
  }
  type_ = Type::Read;
}

std::string_view Thrift::take(std::uint64_t count) {
  require(count <= rest_.size());
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::uint8_t Thrift::byte() { return take(1).front(); }

std::uint64_t Thrift::varint() {
  std::uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    require(shift < 64);
    const std::uint8_t next = byte();
    value |= std::uint64_t{next & 0x7FU} << shift;
    if (next < 0x80) return value;
  }
}

std::int64_t Thrift::zigzag() {
  const std::uint64_t value = varint();
  return static_cast<std::int64_t>((value >> 1) ^ -(value & 1));
}

}  // namespace ck::source::parquet
