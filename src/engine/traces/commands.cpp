#include "engine/traces/commands.h"

#include "base/date.h"
#include "base/text.h"
#include "base/xml_access.h"
#include "engine/command_syntax.h"
#include "engine/commands.h"
#include "engine/row_sink.h"
#include "engine/traces/traces.h"

namespace ck::engine::traces {
namespace {

/// Proxies close a connection that stays silent.
constexpr std::int64_t kHeartbeatMicroseconds = 1'000'000;

bool is_edit(const xml::Element& command) {
  if (command.name != "Create" && command.name != "Alter" && command.name != "Delete") return false;
  const xml::Element* object = command.child("Object");
  const xml::Element* definition = command.child("ObjectDefinition");
  return (object != nullptr && object->child("TraceID") != nullptr) ||
         (definition != nullptr && definition->child("Trace") != nullptr);
}

/// Empty if the command names no trace.
std::string_view named_id(const xml::Element& command) {
  const xml::Element* object = command.child("Object");
  if (object == nullptr) return {};
  allow_children(*object, {"TraceID", "ServerID"});
  return object->child_text("TraceID");
}

Trace defined_trace(const xml::Element& command, const Job& job) {
  const xml::Element& holder = required_child(command, "ObjectDefinition");
  allow_children(holder, {"Trace"});
  Trace trace = read_trace(required_child(holder, "Trace"));
  if (!trace.unraised.empty()) {
    job.emit(
        {.text = ck::format("This server raises no event with the ID {}. DISCOVER_TRACE_EVENT_CATEGORIES lists those "
                            "that it does.",
                            join(trace.unraised, ", "))});
  }
  return trace;
}

bool flag(const xml::Element& command, std::string_view name) { return read_flag(attribute(command, name), name); }

/// The work of one command, which has been checked as far as it can be by itself.
std::function<void()> read_edit(const xml::Element& command, Traces& traces, const Job& job) {
  require_namespace(command);
  const std::string_view id = named_id(command);
  if (command.name == "Delete") {
    allow_attributes(command, {"IgnoreFailures"});
    allow_children(command, {"Object"});
    return [&traces, id, lenient = flag(command, "IgnoreFailures")] {
      try {
        traces.remove(id);
      } catch (const Error& error) {
        if (!lenient || error.kind() != ErrorKind::NotFound) throw;
      }
    };
  }
  const bool creates = command.name == "Create";
  if (creates) {
    allow_attributes(command, {"AllowOverwrite"});
    allow_children(command, {"ParentObject", "ObjectDefinition"});
    if (const xml::Element* parent = command.child("ParentObject")) allow_children(*parent, {"ServerID"});
  } else {
    allow_attributes(command, {"AllowCreate", "ObjectExpansion"});
    allow_children(command, {"Object", "ObjectDefinition"});
  }
  Trace trace = defined_trace(command, job);
  if (!id.empty() && trace.element.child_text("ID").empty()) assl::set_property(trace.element, "ID", trace.id = id);
  if (trace.id.empty()) fail(ErrorKind::Invalid, "The Trace at line {} needs an ID or a Name.", trace.element.line);
  if (!id.empty() && !equals_ignoring_case(id, trace.id)) {
    fail(ErrorKind::Invalid, "Alter names the trace '{:.200}', but defines '{:.200}'. An ID cannot change.", id,
         trace.id);
  }
  if (trace.name.empty()) trace.name = trace.id;
  return [&traces, trace = std::move(trace), may_create = creates || flag(command, "AllowCreate"),
          may_replace = !creates || flag(command, "AllowOverwrite")] { traces.put(trace, may_create, may_replace); };
}

Response edit(const xml::Element& command, Traces& traces, const CommandContext& context) {
  const bool is_batch = command.name == "Batch";
  if (is_batch) {
    require_namespace(command);
    allow_attributes(command, {"Transaction", "ProcessAffectedObjects"});
  }
  const bool goes_on = is_batch && !read_flag(attribute(command, "Transaction"), "Transaction", true);
  Response response{.shape = is_batch ? Response::Shape::Batch : Response::Shape::Single};
  std::vector<std::function<void()>> edits;
  for (const xml::Element& each : is_batch ? std::span(command.children) : std::span(&command, 1)) {
    edits.push_back(read_edit(each, traces, context.job));
    response.results.push_back({.warnings = context.warnings.take()});
  }
  // No database is affected, which is what the analysis of an empty batch says.
  if (context.dry_run) return engine::run_command(xml::Element{.space = command.space, .name = "Batch"}, context);
  bool has_failed = false;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    response.results[i].abandoned = has_failed && !goes_on;
    try {
      if (!response.results[i].abandoned) edits[i]();
    } catch (const std::exception&) {
      response.results[i].error = current_error();
      has_failed = true;
    }
  }
  return response;
}

std::unique_ptr<Feed> open_feed(const xml::Element& command, Traces& traces, const Job& job,
                                std::string_view session_id) {
  allow_children(command, {"Object", "ObjectDefinition", "SubscriptionId"});
  std::string subscription(command.child_text("SubscriptionId"));
  const std::string_view id = named_id(command);
  if (command.child("ObjectDefinition") != nullptr) {
    Trace trace = defined_trace(command, job);
    if (!id.empty() || trace.restarts || !trace.log.file.empty()) {
      fail(ErrorKind::Invalid, "A Subscribe that defines its own trace takes no TraceID, LogFileName or AutoRestart.");
    }
    return traces.subscribe(std::move(trace), std::move(subscription));
  }
  if (!id.empty()) return traces.subscribe(id, std::move(subscription));
  if (session_id.empty()) fail(ErrorKind::Invalid, "Subscribe needs a TraceID, or a session whose work it can follow.");
  return traces.subscribe(session_trace(session_id), std::move(subscription));
}

void deliver(Feed& feed, const Job& job, const Subscriber& subscriber) {
  const Trace& trace = feed.trace();
  Set all = trace.columns_of(EventClass::Notification);
  for (const auto& [event, kept] : trace.events) all |= kept;
  Rowset rowset;
  std::vector<std::size_t> shown;
  for (std::size_t i = 0; i < kColumnCount; ++i) {
    if ((all & set_of(i)) == 0) continue;
    shown.push_back(i);
    rowset.columns.push_back({std::string(columns()[i].name), columns()[i].type});
  }
  subscriber.sink->begin(rowset, subscriber.session_id);
  DateTime last_sent = now_utc();
  while (const std::optional<Feed::Records> records = feed.take()) {
    // AMO holds back the rows that it has received until something follows them.
    const bool follows_rows = !rowset.rows.empty();
    if (!records->empty() || follows_rows ||
        now_utc().microseconds - last_sent.microseconds >= kHeartbeatMicroseconds) {
      subscriber.check_rights();
      rowset.rows.clear();
      for (const auto& record : *records) {
        const Set kept = trace.columns_of(record->event());
        Rowset::Row& row = rowset.rows.emplace_back();
        for (const std::size_t i : shown) row.push_back((kept & set_of(i)) != 0 ? record->values[i] : Value());
      }
      subscriber.sink->take(rowset);
      last_sent = now_utc();
    }
    job.cancellation.poll();
  }
}

Response subscribe(const xml::Element& command, Traces& traces, const CommandContext& context,
                   const Subscriber& subscriber) {
  if (subscriber.sink == nullptr) return Response::fault(unstreamed());
  const std::unique_ptr<Feed> feed = open_feed(command, traces, context.job, subscriber.session_id);
  Result result{.warnings = context.warnings.take()};
  try {
    deliver(*feed, context.job, subscriber);
  } catch (const std::exception&) {
    result.error = current_error();
  }
  return {.results = {std::move(result)}};
}

}  // namespace

bool is_trace_command(const xml::Element& command) {
  if (command.name == "Batch") return !command.children.empty() && std::ranges::all_of(command.children, is_edit);
  return command.name == "Subscribe" || command.name == "Unsubscribe" || is_edit(command);
}

Error unstreamed() {
  return {ErrorKind::Invalid,
          "The answer to Subscribe has no end. Use `cubekiln trace`, or send it to a server as the Command itself."};
}

Response run_command(const xml::Element& command, Traces& traces, const CommandContext& context,
                     const Subscriber& subscriber) {
  if (command.name != "Subscribe" && command.name != "Unsubscribe") return edit(command, traces, context);
  require_namespace(command);
  if (context.dry_run) fail(ErrorKind::Invalid, "{} has no impact to analyse.", command.name);
  if (command.name == "Subscribe") return subscribe(command, traces, context, subscriber);
  allow_children(command, {"SubscriptionId"});
  const std::string_view subscription = trim(required_child(command, "SubscriptionId").text);
  // One that has ended already is no error: its trace may have stopped a moment ago.
  traces.hub().close([&](const Feed& feed) { return !subscription.empty() && feed.subscription() == subscription; });
  return {.results = {Result{}}};
}

}  // namespace ck::engine::traces
