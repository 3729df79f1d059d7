// The rowsets that list traces, and that tell tools what a trace can record.

#include "engine/monitor/monitor.h"
#include "engine/rowsets/models.h"
#include "engine/rowsets/operating.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;

constexpr Field kTraceFields[] = {
    {"TraceID"},
    {"TraceName"},
    {"LogFileName"},
    {"LogFileSize", Long},
    {"LogFileRollover", Boolean},
    {"AutoRestart", Boolean},
    {"CreationTime", Type::DateTime},
    {"StopTime", Type::DateTime},
    {"Type"},
};
constexpr Restriction kTraceRestrictions[] = {{"TraceID"}, {"Type"}};

void list_traces(Answer& answer) {
  for (const auto& trace : answer.server().monitor->traces.list()) {
    answer.add({{"TraceID", trace->id},
                {"TraceName", trace->name},
                {"LogFileName", optional_text(trace->log.file)},
                {"LogFileSize", trace->log.megabytes},
                {"LogFileRollover", trace->log.rolls_over},
                {"AutoRestart", trace->restarts},
                {"CreationTime", Value(trace->created_at)},
                {"StopTime", optional_time(trace->stop_time)},
                {"Type", "Classic"}});
  }
}

/// Each row of the other rowsets is one XML document, sent as text.
constexpr Field kDocument[] = {{"Data"}};

std::string tag(std::string_view name, std::string_view markup) { return ck::format("<{0}>{1}</{0}>", name, markup); }
std::string tag(std::string_view name, int number) { return tag(name, std::to_string(number)); }

int type_number(const traces::ColumnInfo& column) {
  return column.type == Int ? 1 : column.type == Long ? 2 : column.type == Type::DateTime ? 5 : 8;
}

void list_columns(Answer& answer) {
  for (const traces::ColumnInfo& column : traces::columns()) {
    answer.add(
        {{"Data", tag("COLUMN", tag("ID", column.id) + tag("TYPE", type_number(column)) + tag("NAME", column.name) +
                                    tag("DESCRIPTION", column.name) + tag("FILTERABLE", "true") +
                                    tag("REPEATABLE", "false") + tag("REPEATEDBASE", "false"))}});
  }
}

std::string describe_event(const traces::EventInfo& event) {
  std::string subclasses;
  for (const auto& [id, name] : event.subclasses)
    subclasses += tag("EVENTCOLUMNSUBCLASS", tag("ID", id) + tag("NAME", name));
  std::string columns;
  for (std::size_t i = 0; i < traces::kColumnCount; ++i) {
    if ((event.columns & traces::set_of(i)) == 0) continue;
    const bool is_subclass = static_cast<traces::Column>(i) == traces::Column::EventSubclass;
    columns += tag("EVENTCOLUMN", tag("ID", traces::columns()[i].id) +
                                      (is_subclass ? tag("EVENTCOLUMNSUBCLASSLIST", subclasses) : ""));
  }
  return tag("EVENT", tag("ID", static_cast<int>(event.id)) + tag("NAME", event.name) + tag("DESCRIPTION", event.name) +
                          tag("EVENTCOLUMNLIST", columns));
}

void list_categories(Answer& answer) {
  const std::span<const traces::EventInfo> events = traces::events();
  for (auto event = events.begin(); event != events.end();) {
    const std::string_view category = event->category;
    const int type = event->id == traces::EventClass::Error ? 2 : 0;
    std::string list;
    for (; event != events.end() && event->category == category; ++event) list += describe_event(*event);
    answer.add({{"Data", tag("EVENTCATEGORY", tag("NAME", category) + tag("TYPE", type) + tag("DESCRIPTION", category) +
                                                  tag("EVENTLIST", list))}});
  }
}

void describe_provider(Answer& answer) {
  std::string version;
  std::string_view rest = kServerVersion;
  for (const char* part : {"MAJOR", "MINOR", "BUILDNUMBER"}) {
    version += tag(part, rest.substr(0, rest.find('.')));
    rest.remove_prefix(rest.find('.') + 1);
  }
  answer.add({{"Data", tag("TRACEPROVIDER", tag("NAME", kServerName) + tag("VERSION", version) + tag("TYPE", "OLAP") +
                                                tag("DESCRIPTION", kServerName))}});
}

constexpr Schema kSchemas[] = {
    {"DISCOVER_TRACES", "A07CCD1A-8148-11D0-87BB-00C04FC33942", "The traces that are running.", kTraceFields,
     kTraceRestrictions, list_traces},
    {"DISCOVER_TRACE_COLUMNS",
     "A07CCD18-8148-11D0-87BB-00C04FC33942",
     "The columns of trace events.",
     kDocument,
     {},
     list_columns},
    {"DISCOVER_TRACE_EVENT_CATEGORIES",
     "A07CCD19-8148-11D0-87BB-00C04FC33942",
     "The events that a trace can record.",
     kDocument,
     {},
     list_categories},
    {"DISCOVER_TRACE_DEFINITION_PROVIDERINFO",
     "A07CCD1B-8148-11D0-87BB-00C04FC33942",
     "The server's name and version.",
     kDocument,
     {},
     describe_provider},
};

}  // namespace

std::span<const Schema> trace_schemas() { return kSchemas; }

}  // namespace ck::engine::rowsets
