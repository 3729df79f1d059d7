#pragma once

// `Create`, `Alter` and `Delete` of traces, `Subscribe` and `Unsubscribe`. They take no part in transactions.

#include <functional>
#include <string_view>

#include "base/xml.h"
#include "engine/response.h"

namespace ck::engine {
struct CommandContext;
class RowSink;
}  // namespace ck::engine

namespace ck::engine::traces {

class Traces;

/// Whether it is one of these, or a `Batch` of nothing else.
bool is_trace_command(const xml::Element& command);

/// For a `Subscribe` that was sent in a way that waits for the whole answer.
Error unstreamed();

struct Subscriber {
  RowSink* sink = nullptr;
  std::string_view session_id;  ///< Empty outside a session.
  /// Called before each delivery. It fails if the caller has lost the right to trace.
  std::function<void()> check_rights;
};

Response run_command(const xml::Element& command, Traces& traces, const CommandContext& context,
                     const Subscriber& subscriber);

}  // namespace ck::engine::traces
