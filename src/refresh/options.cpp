#include "refresh/options.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/date.h"
#include "base/text.h"
#include "base/time_zone.h"

namespace ck::refresh {
namespace {

constexpr std::int64_t kMostMonths = 12'000;

std::optional<Period> parse_period(std::string_view text) {
  text = trim(text);
  return text.find_first_not_of("0123456789-") == std::string_view::npos && text.size() <= 10 ? period_in_name(text)
                                                                                              : std::nullopt;
}

Period read_range(const json::Value& value) {
  const std::string_view text = value.string();
  const std::size_t dots = text.find("..");
  const auto first = parse_period(text.substr(0, dots));
  const auto last = dots == std::string_view::npos ? first : parse_period(text.substr(dots + 2));
  if (!first || !last) {
    value.reject("'{:.100}' is no period. Write a year, month or day, or two with .. between: 2024-01-15..2024-03.",
                 text);
  }
  if (last->to.microseconds <= first->from.microseconds) value.reject("the period '{}' ends before it begins.", text);
  return {first->from, last->to};
}

DateTime read_day(const json::Value& value) {
  if (const auto day = parse_iso(trim(value.string()))) return *day;
  value.reject("'{:.100}' is no date. Write it as in 2024-10-31.", value.string());
}

/// An empty text is usually an unset variable, and must not pass for "all".
std::string read_name(const json::Value& value) {
  if (trim(value.string()).empty()) value.reject("a name must not be empty.");
  return value.string();
}

}  // namespace

std::optional<std::int64_t> parse_age(std::string_view text) {
  constexpr std::string_view kUnits = "smhdw";
  constexpr std::array<std::int64_t, 5> kSeconds = {1, 60, 3600, 86'400, 7 * 86'400};
  text = trim(text);
  std::uint32_t count = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), count);
  const std::string unit = ascii_lower(trim({rest, text.end()}));
  if (error != std::errc() || unit.size() != 1 || !kUnits.contains(unit)) return std::nullopt;
  return count * kSeconds[kUnits.find(unit)];
}

Options read_options(const json::Value& arguments) {
  arguments.allow_only({"database", "objects", "cube", "full", "last", "restate", "controlTable", "controlSource",
                        "unprocessed", "olderThan", "effectiveDate", "maxParallelism", "allowDataLoss", "skipChecks",
                        "script", "onlyIfChanged"});
  const auto flag = [&](std::string_view name) { return arguments.find(name) && arguments.find(name)->boolean(); };
  const auto name = [&](std::string_view member) {
    return arguments.find(member) ? read_name(*arguments.find(member)) : "";
  };
  Options options{.cube = name("cube"),
                  .full = flag("full"),
                  .control_table = name("controlTable"),
                  .unprocessed = flag("unprocessed"),
                  .only_if_changed = flag("onlyIfChanged"),
                  .control_source = name("controlSource"),
                  .today = to_local(now_utc()),
                  .allow_data_loss = flag("allowDataLoss"),
                  .skip_checks = flag("skipChecks"),
                  .script = flag("script")};
  if (const json::Value* objects = arguments.find("objects")) {
    if (objects->items().empty()) objects->reject("\"objects\" must name something, or be left out.");
    std::ranges::transform(objects->items(), std::back_inserter(options.objects), read_name);
  }
  if (const json::Value* last = arguments.find("last")) {
    if (last->integer() < 1 || last->integer() > kMostMonths) last->reject("give from 1 to {} months.", kMostMonths);
    options.last_months = last->integer();
  }
  if (const json::Value* range = arguments.find("restate")) options.restated = read_range(*range);
  if (const json::Value* age = arguments.find("olderThan")) {
    options.older_than_seconds = parse_age(age->string());
    if (!options.older_than_seconds) age->reject("'{:.100}' is no age. Write it as in 30m, 12h or 7d.", age->string());
  }
  if (const json::Value* day = arguments.find("effectiveDate")) options.today = read_day(*day);
  if (const json::Value* limit = arguments.find("maxParallelism")) {
    if (limit->integer() < 0) limit->reject("maxParallelism must be 0, for no limit, or more.");
    options.max_parallel = limit->integer();
  }
  if (options.full && (options.goes_by_period() || options.goes_by_object())) {
    arguments.find("full")->reject("a full refresh reloads everything, so it takes no option that picks objects.");
  }
  if (options.only_if_changed && options.objects.empty())
    arguments.find("onlyIfChanged")->reject("onlyIfChanged needs objects.");
  if (!options.control_source.empty() && options.control_table.empty())
    arguments.find("controlSource")->reject("controlSource needs a controlTable.");
  return options;
}

}  // namespace ck::refresh
