#include "engine/unplaced.h"

#include "base/text.h"

namespace ck::engine {

Error without_place(const Error& error) {
  const std::string_view cause = error.what();
  if (!cause.starts_with("Line 1, column ") || !cause.contains(": ")) return error;
  const std::string_view rest = cause.substr(cause.find(": ") + 2);
  return {error.kind(), ascii_upper(rest.substr(0, 1)).append(rest.substr(1))};
}

}  // namespace ck::engine
