#include "engine/refresh/operations.h"

namespace ck::engine {

Result refresh_changes(const Operation& operation) {
  fail(ErrorKind::Unsupported, "{} is not supported.", operation.arguments.name);
}

}  // namespace ck::engine
