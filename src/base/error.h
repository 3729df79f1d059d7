#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ck {

/// What went wrong, and so who must act.
enum class ErrorKind : std::uint8_t {
  Syntax,         ///< Text that does not parse: XML, MDX, SQL.
  Invalid,        ///< A request or model that parses but makes no sense.
  NotFound,       ///< An object that does not exist, or that the caller may not see.
  UnknownRowset,  ///< A request type or view that is not served.
  Unprocessed,    ///< An object that has no data yet.
  Unsupported,    ///< Valid for Analysis Services, but not implemented here.
  Connection,     ///< The data source cannot be reached, or refuses the login.
  Source,         ///< The data source failed, or sent a value that does not convert.
  Key,            ///< A missing, duplicate or null key that the error configuration does not allow.
  Duplicate,      ///< A repeated or blank value in a column of a tabular model that must be unique.
  Slice,          ///< A row outside its partition's slice.
  Conflict,       ///< A deadlock, or a change that the stored data rules out: a rigid relationship, a repeated append.
  Refused,        ///< A refresh that would lose data, or whose result fails one of the database's checks.
  Storage,        ///< The data folder cannot be read or written, or is damaged.
  Denied,         ///< The caller lacks the right.
  Limit,          ///< A stated limit of size or nesting was passed.
  Cancelled,
  Internal,  ///< A fault of ours.
};

/// Ends the current request. The message gives the cause first: object, value, and what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

std::string vformat(fmt::string_view format, fmt::format_args arguments);
[[noreturn]] void vfail(ErrorKind kind, fmt::string_view format, fmt::format_args arguments);

/// `fmt::format` without the cost of compiling its header.
template <typename... Args>
std::string format(fmt::format_string<const Args&...> text, const Args&... arguments) {
  return ck::vformat(text.get(), fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> text, const Args&... arguments) {
  vfail(kind, text.get(), fmt::make_format_args(arguments...));
}

/// Guards an invariant. A broken one fails the request; the server and its committed data carry on.
inline void check(bool holds, const char* invariant) {
  if (!holds) fail(ErrorKind::Internal, "Internal error: expected that {}.", invariant);
}

}  // namespace ck
