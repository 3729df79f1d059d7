#include "http/rest_views.h"

#include "base/date.h"
#include "base/text.h"

namespace ck::http {
namespace {

using engine::jobs::Message;
using engine::jobs::Record;
using engine::jobs::Status;

class View {
 public:
  View(const Record& job, Spelling spelling) : job_(job), is_power_bi_(spelling == Spelling::PowerBi) {}

  json::Value summary() const {
    json::Value view = json::object();
    add(view, "refreshId", job_.id);
    if (is_power_bi_) add(view, "requestId", job_.id);
    add(view, "refreshType", job_.schedule.empty() ? "ViaEnhancedApi" : "Scheduled");
    add_times(view, job_.started_at, job_.ended_at);
    // Power BI's clients poll for as long as this is Unknown, and read the rest from extendedStatus.
    const Status broad = job_.status == Status::TimedOut ? Status::Failed : job_.status;
    add(view, "status", !is_power_bi_ ? word(job_.status) : job_.has_ended() ? word(broad) : "Unknown");
    if (is_power_bi_) {
      add(view, "extendedStatus", word(job_.status));
      add_exception(view, job_.error);
    }
    add(view, "user", job_.user);
    add(view, "schedule", job_.schedule);
    return view;
  }

  json::Value details() const {
    json::Value view = summary();
    add(view, "type", word(name_of(job_.type)));
    add(view, "currentRefreshType", word(name_of(job_.type)));
    add(view, "commitMode", word(job_.in_batches ? "partialBatch" : "transactional"));
    view.add("numberOfAttempts", json::number(std::ssize(job_.attempts)));
    add_list(view, "refreshAttempts", job_.attempts, [&](json::Value& item, const Record::Attempt& attempt) {
      item.add("attemptId", json::number(&attempt - job_.attempts.data() + 1));
      add_times(item, attempt.started_at, attempt.ended_at);
      add_exception(item, attempt.error);
    });
    add_list(view, "objects", job_.objects, [&](json::Value& item, const Record::Object& object) {
      add(item, "cube", object.name.cube);
      add(item, "table", object.name.table);
      add(item, "partition", object.name.partition);
      add(item, "status", word(object.status));
    });
    if (job_.type == engine::jobs::Order::Type::Changes) {
      add_list(view, "steps", job_.steps, [](json::Value& item, const Record::Step& step) {
        add(item, "action", step.action);
        add(item, "object", step.object);
        add(item, "reason", step.reason);
      });
    }
    std::vector<Message> messages;
    if (job_.error) messages.push_back(*job_.error);
    for (const std::string& warning : job_.warnings) messages.push_back({"", warning});
    add_list(view, "messages", messages, [](json::Value& item, const Message& message) {
      add(item, "code", message.code);
      add(item, "message", message.text);
      add(item, "type", message.code.empty() ? "Warning" : "Error");
    });
    return view;
  }

 private:
  /// Leaves out what is empty.
  static void add(json::Value& object, std::string name, std::string text) {
    if (!text.empty()) object.add(std::move(name), json::string(std::move(text)));
  }

  static void add_list(json::Value& object, std::string name, const auto& items, const auto& fill) {
    json::Value& list = object.add(std::move(name), json::array());
    for (const auto& item : items) fill(list.children.emplace_back(json::object()), item);
  }

  static void add_times(json::Value& object, DateTime start, std::optional<DateTime> end) {
    add(object, "startTime", to_iso(start) + 'Z');
    if (end) add(object, "endTime", to_iso(*end) + 'Z');
  }

  static void add_exception(json::Value& object, const std::optional<Message>& error) {
    if (!error) return;
    json::Value exception = json::object();
    add(exception, "errorCode", error->code);
    add(exception, "errorDescription", error->text);
    add(object, "serviceExceptionJson", json::write(exception, false));
  }

  std::string word(std::string_view name) const {
    return is_power_bi_ ? ascii_upper(name.substr(0, 1)).append(name.substr(1)) : std::string(name);
  }

  std::string word(Status status) const {
    return word(is_power_bi_ && status == Status::Succeeded ? "completed" : name_of(status));
  }

  const Record& job_;
  bool is_power_bi_;
};

}  // namespace

json::Value view_of(const Record& job, Spelling spelling) { return View(job, spelling).details(); }

json::Value list_of(std::span<const Record> jobs, Spelling spelling) {
  json::Value list = json::array();
  for (const Record& job : jobs) list.children.push_back(View(job, spelling).summary());
  if (spelling == Spelling::Azure) return list;
  json::Value holder = json::object();
  holder.add("value", std::move(list));
  return holder;
}

void withhold_messages(Record& job) {
  const auto withhold = [](std::optional<Message>& error) {
    if (error) error->text = "Only the user who started this job, or an administrator, may read why.";
  };
  withhold(job.error);
  for (Record::Attempt& attempt : job.attempts) withhold(attempt.error);
  job.warnings.clear();
  job.steps.clear();
}

}  // namespace ck::http
