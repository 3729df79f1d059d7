// `cubekiln trace`

#include <algorithm>

#include "base/date.h"
#include "cli/arguments.h"
#include "cli/terminal.h"
#include "engine/row_sink.h"
#include "engine/traces/vocabulary.h"
#include "model/cube/path.h"

namespace ck::cli {
namespace {

using engine::traces::Column;
using engine::traces::EventClass;
using engine::traces::Set;
using engine::traces::set_of;

struct TraceOptions {
  std::string id;
  std::vector<std::string> groups;
  std::string database;
  std::string user;
  std::optional<std::int64_t> slower_than;
};

struct Group {
  std::string_view name;
  Set events;
  bool by_default = true;
};

constexpr Group kGroups[] = {
    {"commands", set_of(EventClass::CommandBegin, EventClass::CommandEnd)},
    {"queries", set_of(EventClass::QueryBegin, EventClass::QueryEnd)},
    {"progress", set_of(EventClass::ProgressEnd, EventClass::ProgressCurrent, EventClass::ProgressError)},
    {"errors", set_of(EventClass::Error, EventClass::Notification)},
    {"scans", set_of(EventClass::QuerySubcube), false},
    {"discovers", set_of(EventClass::DiscoverEnd), false},
};

xml::Element& add(xml::Element& parent, std::string_view name, std::string text = {}) {
  return parent.children.emplace_back(
      xml::Element{.space = parent.space, .name = std::string(name), .text = std::move(text)});
}

void define_trace(const TraceOptions& options, xml::Element& trace) {
  Set wanted = 0;
  for (const Group& group : kGroups) {
    if (options.groups.empty() ? group.by_default : std::ranges::contains(options.groups, group.name))
      wanted |= group.events;
  }
  xml::Element& events = add(trace, "Events");
  for (const engine::traces::EventInfo& event : engine::traces::events()) {
    if ((wanted & set_of(event.id)) == 0) continue;
    if (options.slower_than && (event.columns & set_of(Column::Duration)) == 0) continue;
    add(add(events, "Event"), "EventID", std::to_string(static_cast<int>(event.id)));
  }
  if (events.children.empty()) wrong_usage("--slower-than", "none of the chosen events has a duration");

  xml::Element all{.space = trace.space, .name = "And"};
  const auto require = [&](Column column, std::string_view test, const std::string& value) {
    xml::Element& condition = add(all, test);
    add(condition, "ColumnID", std::to_string(info(column).id));
    add(condition, "Value", value);
  };
  if (!options.database.empty()) require(Column::DatabaseName, "Equal", options.database);
  if (!options.user.empty()) require(Column::NTUserName, "Equal", options.user);
  if (options.slower_than) require(Column::Duration, "GreaterOrEqual", std::to_string(*options.slower_than));
  if (!all.children.empty()) add(trace, "Filter").children.push_back(std::move(all));
}

/// Prints events as they come.
class Printer : public engine::RowSink {
 public:
  explicit Printer(Format format) : format_(format) {}

  void begin(const engine::Rowset& heading, std::string_view) override {
    tell("Tracing. Press Ctrl+C to stop.");
    if (format_ == Format::Table) say(line("Time (UTC)", "SPID", "User", "Database", "Event", "Took", "Rows", "Text"));
    if (format_ == Format::Csv) print(named(heading), format_);
  }

  void take(const engine::Rowset& more) override {
    if (format_ != Format::Table) return print_lines(named(more), format_);
    std::string lines;
    for (const engine::Rowset::Row& row : more.rows) lines += printable(line_for(more, row)) + '\n';
    print(lines);
  }

 private:
  static std::string line(const auto&... fields) {
    return ck::format("{:<12}  {:>5}  {:<10}  {:<14}  {:<20}  {:>8}  {:>11}  {}", fields...);
  }

  /// Null if the trace lacks the column.
  static Value value_in(const engine::Rowset& rowset, const engine::Rowset::Row& row, Column column) {
    const auto found = std::ranges::find(rowset.columns, info(column).name, &engine::Rowset::Column::name);
    return found != rowset.columns.end() ? row[found - rowset.columns.begin()] : Value();
  }

  static std::string event_name(const engine::Rowset& rowset, const engine::Rowset::Row& row) {
    const Value id = value_in(rowset, row, Column::EventClass);
    const engine::traces::EventInfo* event = engine::traces::find_event(id.integer());
    return event != nullptr ? std::string(event->name) : to_text(id);
  }

  static Table named(const engine::Rowset& rowset) {
    Table table = table_of(rowset);
    table.columns.insert(table.columns.begin(), Table::Column{{"Event"}});
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      table.rows[i].insert(table.rows[i].begin(), event_name(rowset, rowset.rows[i]));
    }
    return table;
  }

  static std::string line_for(const engine::Rowset& rowset, const engine::Rowset::Row& row) {
    const auto at = [&](Column column) { return value_in(rowset, row, column); };
    std::string time;
    if (const Value moment = at(Column::CurrentTime); !moment.is_null()) {
      const Civil civil = to_civil(moment.date_time());
      time = ck::format("{:02}:{:02}:{:02}.{:03}", civil.hour, civil.minute, civil.second, civil.microsecond / 1000);
    }
    std::string event = event_name(rowset, row);
    if (const std::size_t filler = event.find("Report "); filler != std::string::npos) event.erase(filler, 7);
    if (event.starts_with("Progress")) {
      if (info(EventClass::ProgressEnd).subclass_name(at(Column::EventSubclass)) == "ExecuteSQL") event = "SQL";
    } else if (event.ends_with("End") && at(Column::Success) == Value(0)) {
      event += " (failed)";
    }
    const Value took = at(Column::Duration);
    const Value rows = at(Column::IntegerData);
    return line(time, to_text(at(Column::SPID)), to_text(at(Column::NTUserName)), to_text(at(Column::DatabaseName)),
                event, took.is_null() ? "" : duration_text(static_cast<double>(took.integer()) / 1000),
                rows.is_null() ? "" : with_commas(rows.integer()), to_text(at(Column::TextData)));
  }

  Format format_;
};

void trace(Client& client, const TraceOptions& options) {
  xml::Element command{.space = std::string(assl::kSpace), .name = "Subscribe"};
  // A trace of its own ends with the subscription, so none is left behind when this program is killed.
  if (options.id.empty()) {
    define_trace(options, add(add(command, "ObjectDefinition"), "Trace"));
  } else {
    add(add(command, "Object"), "TraceID", options.id);
  }
  Printer printer(client.format());
  try {
    client.subscribe({.body = engine::Command{std::move(command)}}, printer).checked();
    tell("The trace has ended.");
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Cancelled || !interruption().cancelled()) throw;
  }
}

}  // namespace

void add_trace(const Command& program) {
  const auto options = std::make_shared<TraceOptions>();
  const Command command = program.command("trace", "Watch what a server does, as it happens",
                                          [options](Client& client) { trace(client, *options); });
  std::vector<std::string> groups;
  for (const Group& group : kGroups) groups.emplace_back(group.name);
  const Argument id = command.add("TRACE", "The ID of an existing trace to follow", options->id);
  command.add("--event", "Only these events; by default all but scans and discovers", options->groups)
      .one_of(groups)
      .excludes(id);
  command.add("--database", "Only what concerns this database", options->database).shown_as("NAME").excludes(id);
  command.add("--user", "Only what this user asks for", options->user).shown_as("NAME").excludes(id);
  command.add("--slower-than", "Only what took at least this many milliseconds", options->slower_than).excludes(id);
}

}  // namespace ck::cli
