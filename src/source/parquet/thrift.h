#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace ck::source::parquet {

/// Reads Thrift's compact encoding, one value after another. A visitor reads the value that it is called for, or leaves
/// it to be skipped. Bytes that are no such encoding, and a value of another type than is asked for, throw `Damaged`.
class Thrift {
 public:
  struct Damaged : std::exception {};

  /// At a struct.
  explicit Thrift(std::string_view bytes) : rest_(bytes) {}

  void fields(const std::function<void(int id)>& visit);
  void elements(const std::function<void(std::size_t position)>& visit);
  std::int64_t integer();
  bool boolean();
  std::string_view bytes();

  const char* position() const { return rest_.data(); }

 private:
  enum class Type : std::uint8_t {
    Read,
    True,
    False,
    Byte,
    I16,
    I32,
    I64,
    Double,
    Bytes,
    List,
    Set,
    Map,
    Struct,
    Uuid
  };

  /// Claims the value at hand, which must have one of those types.
  Type begin(Type first, Type last);
  void skip();
  std::string_view take(std::uint64_t count);
  std::uint8_t byte();
  std::uint64_t varint();
  std::int64_t zigzag();

  std::string_view rest_;
  Type type_ = Type::Struct;
  int depth_ = 0;
};

}  // namespace ck::source::parquet
