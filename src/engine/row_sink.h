#pragma once

#include <string_view>

#include "engine/rowset.h"

namespace ck::engine {

/// Takes an answer that has no end, as it comes. A call may block. One that throws ends the request.
class RowSink {
 public:
  virtual ~RowSink() = default;
  /// Once, with the columns and no rows. Whatever happens after this call is in the answer.
  virtual void begin(const Rowset& heading, std::string_view session_id) = 0;
  /// It has no rows if nothing has happened for a while.
  virtual void take(const Rowset& more) = 0;
};

}  // namespace ck::engine
