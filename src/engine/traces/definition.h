#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/xml.h"
#include "engine/traces/filter.h"

namespace ck::engine::traces {

struct LogOptions {
  std::string file;            ///< A bare name. Empty for no log.
  std::int64_t megabytes = 5;  ///< 0 for no limit.
  bool appends = false;
  bool rolls_over = false;
};

/// What a trace records, and where.
struct Trace {
  xml::Element element;  ///< As it was sent.
  std::string id;        ///< Empty for one that belongs to a single subscription.
  std::string name;
  std::map<EventClass, Set> events;   ///< With the columns of each.
  std::vector<std::string> unraised;  ///< The IDs of the events that it asks for in vain.
  Filter filter;
  LogOptions log;
  bool restarts = false;
  DateTime created_at;
  std::optional<DateTime> stop_time;

  bool has_stopped() const;
  /// The columns that it keeps of such an event. The notice of missed events comes whether or not it was asked for.
  Set columns_of(EventClass event) const;
};

/// Reads a `Trace` element.
Trace read_trace(const xml::Element& element);
/// The one that `Subscribe` gives if it names none.
Trace session_trace(std::string_view session_id);

/// In ASSL. Without `properties` it has only its name, ID and times.
xml::Element describe(const Trace& trace, bool properties);

}  // namespace ck::engine::traces
