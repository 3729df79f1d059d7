#include "engine/history/run.h"

#include <array>
#include <utility>

#include "store/record.h"

namespace ck::engine::history {
namespace {

std::uint64_t number_of(const std::optional<DateTime>& time) { return time ? time->microseconds : 0; }

std::optional<DateTime> read_time(store::RecordReader& record) {
  const auto microseconds = static_cast<std::int64_t>(record.number());
  return microseconds != 0 ? std::optional(DateTime{microseconds}) : std::nullopt;
}

}  // namespace

std::string_view name_of(Outcome outcome) {
  constexpr std::array kNames = {"Running", "Succeeded", "Uncommitted", "Failed",
                                 "Refused", "Denied",    "Cancelled",   "Interrupted"};
  return kNames.at(std::to_underlying(outcome));
}

void Run::write(store::RecordWriter& record) const {
  record.add(id).add(user).add(via).add(application).add(request_id).add(command).add(processes ? 1 : 0);
  record.add(number_of(started_at)).add(number_of(ended_at)).add(std::to_underlying(outcome)).add(error);
  record.add(targets.size());
  for (const Target& target : targets) {
    record.add(target.id).add(target.name).add(target.version).add(number_of(target.committed_at));
  }
  record.add(step_count).add(warning_count).add(steps.size());
  for (const Step& step : steps) {
    record.add(step.object).add(step.reason).add(number_of(step.started_at)).add(number_of(step.ended_at));
    record.add(step.rows);
  }
  record.add(warnings.size());
  for (const std::string& warning : warnings) record.add(warning);
}

void Run::read_head(store::RecordReader& record) {
  id = record.number();
  for (std::string* text : {&user, &via, &application, &request_id, &command}) *text = record.text();
  processes = record.number() != 0;
  started_at = read_time(record).value_or(DateTime());
  ended_at = read_time(record);
  outcome = static_cast<Outcome>(record.number());
  error = record.text();
  for (auto count = record.number(); count > 0; --count) {
    targets.push_back({std::string(record.text()), std::string(record.text()), record.number(),
                       read_time(record).value_or(DateTime())});
  }
  step_count = record.number();
  warning_count = record.number();
}

void Run::read_details(store::RecordReader& record) {
  for (auto count = record.number(); count > 0; --count) {
    steps.push_back({std::string(record.text()), std::string(record.text()), read_time(record), read_time(record),
                     record.number()});
  }
  for (auto count = record.number(); count > 0; --count) warnings.emplace_back(record.text());
}

}  // namespace ck::engine::history
