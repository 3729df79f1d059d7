#include "engine/traces/definition.h"

#include "base/date.h"
#include "base/text.h"
#include "base/xml_access.h"
#include "engine/command_syntax.h"
#include "engine/request.h"
#include "process/key_error_log.h"

namespace ck::engine::traces {
namespace {

constexpr std::int64_t kMaxLogMegabytes = 1'000'000;

void read_events(const xml::Element& list, Trace& trace) {
  allow_children(list, {"Event"});
  if (list.children.empty()) fail(ErrorKind::Invalid, "Events at line {} needs an Event.", list.line);
  for (const xml::Element& event : list.children) {
    allow_children(event, {"EventID", "Columns"});
    const xml::Element& named = required_child(event, "EventID");
    const std::int64_t id = read_number(trim(named.text), "EventID");
    if (!is_event(id)) {
      fail(ErrorKind::Invalid,
           "The EventID at line {} is {}, which is no event. DISCOVER_TRACE_EVENT_CATEGORIES lists them.", named.line,
           id);
    }
    Set wanted = 0;
    if (const xml::Element* columns = event.child("Columns")) allow_children(*columns, {"ColumnID"});
    for (const xml::Element& column : event.items("Columns")) wanted |= set_of(read_column(column));
    if (const EventInfo* raised = find_event(id)) {
      trace.events[raised->id] |= wanted != 0 ? wanted | set_of(Column::EventClass) : raised->columns;
    } else if (!std::ranges::contains(trace.unraised, std::to_string(id))) {
      trace.unraised.push_back(std::to_string(id));
    }
  }
}

LogOptions read_log(const xml::Element& element) {
  LogOptions log;
  if (const std::string_view path = element.child_text("LogFileName"); !path.empty()) {
    log.file = process::file_name_in(path, "LogFileName", "queries.log");
  }
  log.megabytes = read_number(element.child_text("LogFileSize"), "LogFileSize", log.megabytes);
  if (log.megabytes < 0 || log.megabytes > kMaxLogMegabytes) {
    fail(ErrorKind::Invalid, "LogFileSize is in megabytes, from 1 to {}, or 0 for no limit; not {}.", kMaxLogMegabytes,
         log.megabytes);
  }
  log.appends = read_flag(element.child_text("LogFileAppend"), "LogFileAppend");
  log.rolls_over = read_flag(element.child_text("LogFileRollover"), "LogFileRollover");
  return log;
}

}  // namespace

bool Trace::has_stopped() const { return stop_time && now_utc().microseconds >= stop_time->microseconds; }

Set Trace::columns_of(EventClass event) const {
  const auto found = events.find(event);
  const Set asked = found != events.end() ? found->second : 0;
  if (event != EventClass::Notification) return asked;
  return asked | set_of(Column::EventClass, Column::CurrentTime, Column::IntegerData, Column::TextData);
}

Trace read_trace(const xml::Element& element) {
  if (element.child("XEvent") != nullptr) {
    fail(ErrorKind::Unsupported, "Extended events (XEvent) are not supported. Define the trace with Events.");
  }
  if (read_flag(element.child_text("Audit"), "Audit")) {
    fail(ErrorKind::Unsupported,
         "A trace with Audit is not supported: work never waits for a trace, which drops events instead.");
  }
  allow_children(element, {"ID", "Name", "Description", "CreatedTimestamp", "LastSchemaUpdate", "Annotations",
                           "LogFileName", "LogFileAppend", "LogFileSize", "LogFileRollover", "Audit", "AutoRestart",
                           "StopTime", "Filter", "Events"});
  Trace trace{.element = element,
              .id = std::string(assl::id_of(element)),
              .name = std::string(assl::name_of(element)),
              .log = read_log(element),
              .restarts = read_flag(element.child_text("AutoRestart"), "AutoRestart"),
              .created_at = now_utc()};
  read_events(required_child(element, "Events"), trace);
  if (element.child("Filter") != nullptr) trace.filter = Filter::read(required_child(element, "Filter"));
  if (!element.child_text("StopTime").empty()) trace.stop_time = read_time(*element.child("StopTime"));
  return trace;
}

Trace session_trace(std::string_view session_id) {
  Trace trace{.filter = Filter::equal(Column::SessionID, session_id)};
  for (const EventInfo& event : events()) {
    if (event.category != "Discover Events" && event.category != "Query Processing") {
      trace.events[event.id] = event.columns;
    }
  }
  return trace;
}

xml::Element describe(const Trace& trace, bool properties) {
  xml::Element element = properties ? trace.element : xml::Element{.space = trace.element.space, .name = "Trace"};
  assl::set_property(element, "Name", trace.name);
  assl::set_property(element, "ID", trace.id);
  assl::set_property(element, "CreatedTimestamp", to_iso(trace.created_at));
  assl::set_property(element, "LastSchemaUpdate", to_iso(trace.created_at));
  return element;
}

}  // namespace ck::engine::traces
