#include "engine/jobs/order.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/date.h"
#include "base/text.h"
#include "refresh/options.h"

namespace ck::engine::jobs {
namespace {

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"full", "clearValues", "calculate", "dataOnly", "automatic", "defragment", "refreshChanges"});

Order::Type read_type(const json::Value& value) {
  if (equals_ignoring_case(value.string(), "add")) value.reject("the type add is not for REST. Send it as TMSL.");
  const auto& names = kTypeNames;
  return static_cast<Order::Type>(value.choice({names[0], names[1], names[2], names[3], names[4], names[5], names[6]}));
}

/// An empty name is usually an unset variable, and must not pass for "all".
std::string read_name(const json::Value* value) {
  if (value == nullptr) return "";
  if (trim(value->string()).empty()) value->reject("\"{}\" must not be empty.", value->name);
  return value->string();
}

ObjectName read_object(const json::Value& value) {
  value.allow_only({"cube", "table", "partition"});
  ObjectName object{read_name(value.find("cube")), read_name(value.find("table")), read_name(value.find("partition"))};
  if (object.cube.empty() || !object.partition.empty()) value.required("table");
  return object;
}

/// As `refreshChanges` writes it: `Cube/Group/Partition`.
json::Value as_reference(const json::Value& value) {
  if (value.kind != json::Value::Kind::Object) return value;
  ObjectName object = read_object(value);
  std::vector steps{std::move(object.cube), std::move(object.table), std::move(object.partition)};
  std::erase(steps, "");
  return json::string(join(steps, "/"));
}

json::Value options_in(const json::Value& body) {
  json::Value options = body;
  std::erase_if(options.children, [](const json::Value& member) {
    const bool is_empty_list = member.kind == json::Value::Kind::Array && member.children.empty();
    const std::string name = ascii_lower(member.name);
    return name == "type" || name == "retrycount" || name == "timeout" || name == "commitmode" ||
           name == "notifyoption" || (name == "objects" && is_empty_list);
  });
  for (json::Value& member : options.children) {
    if (!equals_ignoring_case(member.name, "objects")) continue;
    for (json::Value& object : member.children) object = as_reference(object);
  }
  check_options(options);
  return options;
}

}  // namespace

std::string_view name_of(Order::Type type) { return kTypeNames[std::to_underlying(type)]; }

Order read_order(const json::Value& body) {
  Order order;
  body.members();
  if (const json::Value* type = body.find("type")) order.type = read_type(*type);
  if (const json::Value* retries = body.find("retryCount")) order.retries = read_retries(*retries);
  if (const json::Value* timeout = body.find("timeout")) order.timeout_seconds = read_duration(*timeout);
  if (const json::Value* notice = body.find("notifyOption")) {
    order.asks_for_mail = notice->choice({"NoNotification", "MailOnFailure", "MailOnCompletion"}) > 0;
  }
  const json::Value* mode = body.find("commitMode");
  order.in_batches = mode != nullptr && mode->choice({"transactional", "partialBatch", "default"}) == 1;
  if (order.type == Order::Type::Changes) {
    if (order.in_batches) mode->reject("refreshChanges is one transaction, so it cannot commit in batches.");
    order.options = options_in(body);
    return order;
  }

  body.allow_only({"type", "commitMode", "maxParallelism", "retryCount", "objects", "applyRefreshPolicy",
                   "effectiveDate", "timeout", "notifyOption"});
  if (const json::Value* limit = body.find("maxParallelism")) {
    order.max_parallel = limit->integer();
    if (order.max_parallel < 0) limit->reject("maxParallelism must be 0, for no limit, or more.");
  }
  if (const json::Value* objects = body.find("objects")) {
    std::ranges::transform(objects->items(), std::back_inserter(order.objects), read_object);
  }
  const json::Value* policy = body.find("applyRefreshPolicy");
  order.applies_policy = policy != nullptr ? policy->boolean() : !order.in_batches;
  if (order.applies_policy && order.in_batches) policy->reject("applyRefreshPolicy must be false with partialBatch.");
  order.effective_date = read_name(body.find("effectiveDate"));
  return order;
}

void check_options(const json::Value& options) {
  refresh::read_options(options);
  for (const std::string_view name : {"database", "script"}) {
    if (const json::Value* member = options.find(name)) member->reject("a job takes no \"{}\".", name);
  }
}

std::int64_t read_retries(const json::Value& value) {
  if (value.integer() < 0 || value.integer() > Order::kMostRetries) {
    value.reject("give from 0 to {} retries.", Order::kMostRetries);
  }
  return value.integer();
}

std::int64_t read_duration(const json::Value& value) {
  constexpr std::int64_t kYear = std::int64_t{366} * 86'400;
  const std::string& text = value.string();
  std::optional<std::int64_t> seconds = refresh::parse_age(text);
  if (const auto clock = parse_iso((text.size() == 7 ? "1970-01-01T0" : "1970-01-01T") + text);
      clock && text.size() > 6) {
    seconds = clock->microseconds / 1'000'000;
  }
  if (!seconds || *seconds <= 0 || *seconds > kYear) {
    value.reject("'{:.100}' is no length of time from a second to a year. Write it as in 30m, 5h or 05:00:00.", text);
  }
  return *seconds;
}

std::string write_duration(std::int64_t seconds) {
  for (const auto& [length, unit] : {std::pair(86'400, 'd'), {3600, 'h'}, {60, 'm'}}) {
    if (seconds % length == 0) return ck::format("{}{}", seconds / length, unit);
  }
  return ck::format("{}s", seconds);
}

}  // namespace ck::engine::jobs
