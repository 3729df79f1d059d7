#include "engine/error_codes.h"

#include <algorithm>
#include <array>

namespace ck::engine {
namespace {

struct Code {
  ErrorKind kind;
  std::uint32_t number;
};

/// Those that Analysis Services has for the same condition, then our own from 0xC1FF0001.
constexpr auto kCodes = std::to_array<Code>({
    {ErrorKind::Internal, 0xC100'0007},
    {ErrorKind::Source, 0xC106'0000},
    {ErrorKind::Connection, 0xC112'0064},
    {ErrorKind::Duplicate, 0xC136'003E},
    {ErrorKind::Slice, 0xC11F'0039},
    {ErrorKind::Conflict, 0xC1FF'0008},
    {ErrorKind::UnknownRowset, 0xC10C'0021},
    {ErrorKind::NotFound, 0xC114'0004},
    {ErrorKind::Cancelled, 0xC11C'0002},
    {ErrorKind::Key, 0xC11F'0006},
    {ErrorKind::Syntax, 0xC1FF'0001},
    {ErrorKind::Invalid, 0xC1FF'0002},
    {ErrorKind::Unprocessed, 0xC1FF'0003},
    {ErrorKind::Unsupported, 0xC1FF'0004},
    {ErrorKind::Storage, 0xC1FF'0005},
    {ErrorKind::Denied, 0xC1FF'0006},
    {ErrorKind::Limit, 0xC1FF'0007},
    {ErrorKind::Refused, 0xC1FF'0009},
});

}  // namespace

std::uint32_t error_code(ErrorKind kind) {
  const auto found = std::ranges::find(kCodes, kind, &Code::kind);
  return (found != kCodes.end() ? *found : kCodes.front()).number;
}

ErrorKind error_kind(std::string_view decimal_code) {
  const auto found =
      std::ranges::find(kCodes, decimal_code, [](const Code& code) { return std::to_string(code.number); });
  return found != kCodes.end() ? found->kind : ErrorKind::Internal;
}

}  // namespace ck::engine
