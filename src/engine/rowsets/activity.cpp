// The rowsets of what the server is doing now.

#include <algorithm>

#include "base/date.h"
#include "engine/rowsets/answer.h"

namespace ck::engine::rowsets {
namespace {

using enum Rowset::Type;
using enum Restriction::Test;

constexpr Field kSessionColumns[] = {
    {"SESSION_COMMAND_COUNT", Int},
    {"SESSION_CONNECTION_ID", Int},
    {"SESSION_CPU_TIME_MS", UnsignedLong},
    {"SESSION_CURRENT_DATABASE"},
    {"SESSION_ELAPSED_TIME_MS", UnsignedLong},
    {"SESSION_ID"},
    {"SESSION_IDLE_TIME_MS", UnsignedLong},
    {"SESSION_LAST_COMMAND"},
    {"SESSION_LAST_COMMAND_CPU_TIME_MS", UnsignedLong},
    {"SESSION_LAST_COMMAND_ELAPSED_TIME_MS", UnsignedLong},
    {"SESSION_LAST_COMMAND_END_TIME", Type::DateTime},
    {"SESSION_LAST_COMMAND_START_TIME", Type::DateTime},
    {"SESSION_PROPERTIES"},
    {"SESSION_READ_KB", UnsignedLong},
    {"SESSION_READS", UnsignedLong},
    {"SESSION_SPID", Int},
    {"SESSION_START_TIME", Type::DateTime},
    {"SESSION_STATUS", Int},
    {"SESSION_USED_MEMORY", Int},
    {"SESSION_USER_NAME"},
    {"SESSION_WRITE_KB", UnsignedLong},
    {"SESSION_WRITES", UnsignedLong},
};
constexpr Restriction kSessionRestrictions[] = {
    {"SESSION_ID"},
    {"SESSION_SPID", Int},
    {"SESSION_CONNECTION_ID", Int},
    {"SESSION_USER_NAME"},
    {"SESSION_CURRENT_DATABASE"},
    {"SESSION_ELAPSED_TIME_MS", UnsignedLong, AtLeast},
    {"SESSION_CPU_TIME_MS", UnsignedLong, AtLeast},
    {"SESSION_IDLE_TIME_MS", UnsignedLong, AtLeast},
    {"SESSION_STATUS", Int},
};

/// Until now, if there is no end yet.
std::int64_t milliseconds(ck::DateTime start, std::optional<ck::DateTime> end = {}) {
  return std::max<std::int64_t>(end.value_or(now_utc()).microseconds - start.microseconds, 0) / 1000;
}

Value optional_time(std::optional<ck::DateTime> time) { return time ? Value(*time) : Value(); }

void list_sessions(Answer& answer) {
  for (const SessionInfo& session : answer.server().sessions()) {
    const auto of_command = [&](const Value& value) { return session.last_command.empty() ? Value() : value; };
    answer.add({{"SESSION_COMMAND_COUNT", session.requests},
                {"SESSION_CONNECTION_ID", session.spid},
                {"SESSION_CURRENT_DATABASE", optional_text(session.database)},
                {"SESSION_ELAPSED_TIME_MS", milliseconds(session.started_at)},
                {"SESSION_ID", session.id},
                {"SESSION_IDLE_TIME_MS", session.running ? 0 : milliseconds(session.last_used_at)},
                {"SESSION_LAST_COMMAND", optional_text(session.last_command)},
                {"SESSION_LAST_COMMAND_ELAPSED_TIME_MS",
                 of_command(milliseconds(session.last_command_started_at, session.last_command_ended_at))},
                {"SESSION_LAST_COMMAND_END_TIME", of_command(optional_time(session.last_command_ended_at))},
                {"SESSION_LAST_COMMAND_START_TIME", of_command(session.last_command_started_at)},
                {"SESSION_SPID", session.spid},
                {"SESSION_START_TIME", session.started_at},
                {"SESSION_STATUS", session.running ? 1 : 0},
                {"SESSION_USER_NAME", session.user}});
  }
}

constexpr Field kCommandColumns[] = {
    {"SESSION_SPID", Int},
    {"SESSION_COMMAND_COUNT", Int},
    {"COMMAND_START_TIME", Type::DateTime},
    {"COMMAND_ELAPSED_TIME_MS", Long},
    {"COMMAND_CPU_TIME_MS", Long},
    {"COMMAND_READS", Long},
    {"COMMAND_READ_KB", Long},
    {"COMMAND_WRITES", Long},
    {"COMMAND_WRITE_KB", Long},
    {"COMMAND_TEXT"},
    {"COMMAND_END_TIME", Type::DateTime},
};
constexpr Restriction kCommandRestrictions[] = {{"SESSION_SPID", Int}};

void list_commands(Answer& answer) {
  for (const SessionInfo& session : answer.server().sessions()) {
    if (session.last_command.empty()) continue;
    answer.add(
        {{"SESSION_SPID", session.spid},
         {"SESSION_COMMAND_COUNT", session.requests},
         {"COMMAND_START_TIME", session.last_command_started_at},
         {"COMMAND_ELAPSED_TIME_MS", milliseconds(session.last_command_started_at, session.last_command_ended_at)},
         {"COMMAND_TEXT", session.last_command},
         {"COMMAND_END_TIME", optional_time(session.last_command_ended_at)}});
  }
}

constexpr Field kLockColumns[] = {
    {"SPID", Int},
    {"LOCK_ID", Uuid},
    {"LOCK_TRANSACTION_ID", Uuid},
    {"LOCK_OBJECT_ID"},
    {"LOCK_STATUS", Int},
    {"LOCK_TYPE", Int},
    {"LOCK_CREATION_TIME", Type::DateTime},
    {"LOCK_GRANT_TIME", Type::DateTime},
};
constexpr Restriction kLockRestrictions[] = {
    {"SPID", Int},        {"LOCK_TRANSACTION_ID"},    {"LOCK_OBJECT_ID"},
    {"LOCK_STATUS", Int}, {"LOCK_TYPE", Int, AnyBit}, {"LOCK_MIN_TOTAL_MS", Long, AtLeast},
};

void list_locks(Answer& answer) {
  for (const LockInfo& lock : answer.server().locks()) {
    if (!answer.allows("LOCK_MIN_TOTAL_MS", milliseconds(lock.requested_at))) continue;
    answer.add({{"SPID", lock.spid},
                {"LOCK_ID", lock.id},
                {"LOCK_TRANSACTION_ID", lock.transaction_id},
                {"LOCK_OBJECT_ID", xml::to_string(assl::write_path(lock.object))},
                {"LOCK_STATUS", lock.granted_at ? 1 : 0},
                {"LOCK_TYPE", static_cast<int>(lock.type)},
                {"LOCK_CREATION_TIME", lock.requested_at},
                {"LOCK_GRANT_TIME", optional_time(lock.granted_at)}});
  }
}

}  // namespace

const Schema kSessions{"DISCOVER_SESSIONS",  "A07CCD26-8148-11D0-87BB-00C04FC33942",
                       "The open sessions.", kSessionColumns,
                       kSessionRestrictions, list_sessions};
const Schema kCommands{"DISCOVER_COMMANDS",
                       "A07CCD34-8148-11D0-87BB-00C04FC33942",
                       "The running or last command of each session.",
                       kCommandColumns,
                       kCommandRestrictions,
                       list_commands};
const Schema kLocks{"DISCOVER_LOCKS",
                    "A07CCD24-8148-11D0-87BB-00C04FC33942",
                    "The locks that transactions hold or wait for.",
                    kLockColumns,
                    kLockRestrictions,
                    list_locks};

}  // namespace ck::engine::rowsets
