// The rowsets of what the server is doing now.

#include <algorithm>
#include <map>

#include "base/date.h"
#include "engine/rowsets/answer.h"
#include "engine/rowsets/operating.h"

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

constexpr Field kConnectionColumns[] = {
    {"CONNECTION_ID", Int},
    {"CONNECTION_USER_NAME"},
    {"CONNECTION_IMPERSONATED_USER_NAME"},
    {"CONNECTION_HOST_NAME"},
    {"CONNECTION_HOST_APPLICATION"},
    {"CONNECTION_START_TIME", Type::DateTime},
    {"CONNECTION_ELAPSED_TIME_MS", Long},
    {"CONNECTION_LAST_COMMAND_START_TIME", Type::DateTime},
    {"CONNECTION_LAST_COMMAND_END_TIME", Type::DateTime},
    {"CONNECTION_LAST_COMMAND_ELAPSED_TIME_MS", Long},
    {"CONNECTION_IDLE_TIME_MS", Long},
    {"CONNECTION_BYTES_SENT", Long},
    {"CONNECTION_DATA_BYTES_SENT", Long},
    {"CONNECTION_BYTES_RECEIVED", Long},
    {"CONNECTION_DATA_BYTES_RECEIVED", Long},
};
constexpr Restriction kConnectionRestrictions[] = {
    {"CONNECTION_ID", Int},
    {"CONNECTION_USER_NAME"},
    {"CONNECTION_IMPERSONATED_USER_NAME"},
    {"CONNECTION_HOST_NAME"},
    {"CONNECTION_ELAPSED_TIME_MS", Long, AtLeast},
    {"CONNECTION_LAST_COMMAND_ELAPSED_TIME_MS", Long, AtLeast},
    {"CONNECTION_IDLE_TIME_MS", Long, AtLeast},
};

void list_connections(Answer& answer) {
  for (const SessionInfo& session : answer.server().sessions()) {
    const auto of_command = [&](const Value& value) { return session.last_command.empty() ? Value() : value; };
    answer.add({{"CONNECTION_ID", session.spid},
                {"CONNECTION_USER_NAME", session.user},
                {"CONNECTION_HOST_NAME", optional_text(session.host)},
                {"CONNECTION_HOST_APPLICATION", optional_text(session.application)},
                {"CONNECTION_START_TIME", session.started_at},
                {"CONNECTION_ELAPSED_TIME_MS", milliseconds(session.started_at)},
                {"CONNECTION_LAST_COMMAND_START_TIME", of_command(session.last_command_started_at)},
                {"CONNECTION_LAST_COMMAND_END_TIME", of_command(optional_time(session.last_command_ended_at))},
                {"CONNECTION_LAST_COMMAND_ELAPSED_TIME_MS",
                 of_command(milliseconds(session.last_command_started_at, session.last_command_ended_at))},
                {"CONNECTION_IDLE_TIME_MS", session.running ? 0 : milliseconds(session.last_used_at)}});
  }
}

constexpr Field kJobColumns[] = {
    {"SPID", Int},
    {"JOB_ID", Int},
    {"JOB_DESCRIPTION"},
    {"JOB_CREATION_TIME", Type::DateTime},
    {"JOB_TOTAL_TIME_MS", Long},
    {"JOB_START_TIME", Type::DateTime},
    {"JOB_EXECUTION_TIME_MS", Long},
    {"JOB_THREADPOOL_ID", Int},
};
constexpr Restriction kJobRestrictions[] = {
    {"SPID", Int},
    {"JOB_ID", Int},
    {"JOB_DESCRIPTION"},
    {"JOB_THREADPOOL_ID", Int},
    {"JOB_MIN_TOTAL_TIME_MS", Long, AtLeast, 0, "JOB_TOTAL_TIME_MS"},
};

void list_jobs(Answer& answer) {
  for (const SessionInfo& session : answer.server().sessions()) {
    if (session.last_command.empty() || session.last_command_ended_at) continue;
    const ck::DateTime start = session.last_command_started_at;
    answer.add({{"SPID", session.spid},
                {"JOB_ID", session.spid},
                {"JOB_DESCRIPTION", session.last_command},
                {"JOB_CREATION_TIME", start},
                {"JOB_TOTAL_TIME_MS", milliseconds(start)},
                {"JOB_START_TIME", start},
                {"JOB_EXECUTION_TIME_MS", milliseconds(start)}});
  }
}

constexpr Field kTransactionColumns[] = {
    {"TRANSACTION_ID"},
    {"TRANSACTION_SESSION_ID"},
    {"TRANSACTION_START_TIME", Type::DateTime},
    {"TRANSACTION_ELAPSED_TIME_MS", Long},
    {"TRANSACTION_CPU_TIME_MS", Long},
};
constexpr Restriction kTransactionRestrictions[] = {{"TRANSACTION_ID"}, {"TRANSACTION_SESSION_ID"}};

/// A transaction is known by its locks, and begins with the first.
void list_transactions(Answer& answer) {
  std::map<std::int64_t, std::string> session_ids;
  for (const SessionInfo& session : answer.server().sessions()) session_ids[session.spid] = session.id;
  std::map<std::string, LockInfo> first_locks;
  for (const LockInfo& lock : answer.server().locks()) {
    LockInfo& first = first_locks.try_emplace(lock.transaction_id, lock).first->second;
    if (lock.requested_at.microseconds < first.requested_at.microseconds) first = lock;
  }
  for (const auto& [id, lock] : first_locks) {
    answer.add({{"TRANSACTION_ID", id},
                {"TRANSACTION_SESSION_ID", optional_text(session_ids[lock.spid])},
                {"TRANSACTION_START_TIME", lock.requested_at},
                {"TRANSACTION_ELAPSED_TIME_MS", milliseconds(lock.requested_at)}});
  }
}

constexpr Schema kWork[] = {
    {"DISCOVER_CONNECTIONS", "A07CCD25-8148-11D0-87BB-00C04FC33942", "Where each session comes from.",
     kConnectionColumns, kConnectionRestrictions, list_connections},
    {"DISCOVER_JOBS", "A07CCD27-8148-11D0-87BB-00C04FC33942", "The queries and commands that are running.", kJobColumns,
     kJobRestrictions, list_jobs},
    {"DISCOVER_TRANSACTIONS", "A07CCD28-8148-11D0-87BB-00C04FC33942", "The transactions that hold or wait for locks.",
     kTransactionColumns, kTransactionRestrictions, list_transactions},
};

}  // namespace

std::span<const Schema> work_schemas() { return kWork; }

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
