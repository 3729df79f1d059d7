#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "engine/rowset.h"

namespace ck::mdx {
struct CellSet;
}

namespace ck::engine {

struct Warning {
  std::string text;
  bool key_error = false;  ///< It reports one bad key.
};

/// The outcome of one query or command. At most one of `rowset`, `cellset` and `error` is set.
struct Result {
  std::optional<Rowset> rowset;
  std::shared_ptr<const mdx::CellSet> cellset;
  std::optional<Error> error;
  std::vector<Warning> warnings;
  bool abandoned = false;  ///< The command was left undone, because another of its transaction failed.
  std::string_view name;   ///< Of a TMSCHEMA rowset among several: the type of its objects. TOM goes by it.
};

struct Response {
  enum class Shape : std::uint8_t {
    Single,    ///< One result.
    Batch,     ///< A result for each command or `EVALUATE`, in their order.
    Fault,     ///< One result, with an error: a query failed, or a command could not start.
    Affected,  ///< For each type of object, the rows that TOM's commands changed.
  };

  Shape shape = Shape::Single;
  std::vector<Result> results;
  std::string session_id;  ///< Of the session that the request began or used.

  struct Versions {
    std::string database;
    std::uint64_t before = 0;
    std::uint64_t after = 0;
  };
  Versions affected;  ///< With the shape of that name.

  static Response fault(const Error& error);

  /// The first error of any result, or null.
  const Error* error() const;
  /// Those of all results.
  std::vector<std::string> warnings() const;
  // Each of these throws the first error, if there is one.
  const Response& checked() const;
  const Rowset& rowset() const;
  const mdx::CellSet& cellset() const;
};

/// The exception being handled, whatever its type, as an error for the caller.
Error current_error();

}  // namespace ck::engine
