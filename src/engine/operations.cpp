#include "engine/operations.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/access/user_operations.h"
#include "engine/backup/run.h"
#include "engine/draft.h"
#include "engine/history/history.h"
#include "engine/jobs/operations.h"
#include "engine/objects.h"
#include "engine/refresh/operations.h"
#include "engine/transaction.h"
#include "engine/versions/operations.h"

namespace ck::engine {
namespace {

struct Entry {
  std::string_view name;
  Result (*run)(const Operation&);
};

constexpr auto kOperations = std::to_array<Entry>({
    {"addUser", access::add_user},
    {"alterUser", access::alter_user},
    {"removeUser", access::remove_user},
    {"listUsers", access::list_users},
    {"setPassword", access::set_password},
    {"addToken", access::add_token},
    {"removeToken", access::remove_token},
    {"listTokens", access::list_tokens},
    {"refreshChanges", refresh_changes},
    {"verify", verify},
    {"diff", diff},
    {"rollback", roll_back},
    {"history", list_history},
    {"setPolicy", set_policy},
    {"removePolicy", remove_policy},
    {"showPolicies", show_policies},
    {"freeze", freeze},
    {"thaw", thaw},
    {"replicaManifest", backup::replica_manifest},
    {"replicaBlocks", backup::replica_blocks},
    {"addCheck", add_check},
    {"removeCheck", remove_check},
    {"listChecks", list_checks},
    {"runChecks", run_checks},
    {"addSchedule", jobs::add_schedule},
    {"removeSchedule", jobs::remove_schedule},
    {"listSchedules", jobs::list_schedules},
    {"setWebhook", jobs::set_webhook},
    {"removeWebhook", jobs::remove_webhook},
    {"showWebhook", jobs::show_webhook},
    {"testWebhook", jobs::test_webhook},
});

const Entry* find_entry(const json::Value& command) {
  if (command.children.size() != 1) return nullptr;
  const auto found = std::ranges::find_if(
      kOperations, [&](const Entry& entry) { return equals_ignoring_case(entry.name, command.children[0].name); });
  return found != kOperations.end() ? &*found : nullptr;
}

refresh::Subject subject_of(const Definition& definition, std::shared_ptr<const data::Snapshot> snapshot) {
  return {std::move(snapshot), definition.assl, definition.tree.get()};
}

}  // namespace

std::shared_ptr<const DatabaseState> Operation::database() const {
  return server.named(arguments.required("database").string());
}

void Operation::change_database(const std::function<void(Draft&)>& work) const {
  const assl::Path path = database_path(database()->model().id);
  if (context.dry_run) {
    std::vector<Impact> impacts;
    Transaction rehearsal(context.catalog, context.session.listing(context.catalog), impacts);
    return work(rehearsal.delegate(context.session.marks.delegated).take(path, job()));
  }
  context.catalog.history().note_change(job(), *database());
  SessionWork::Turn turn(context.session, context.catalog, job());
  try {
    if (turn.is_explicit()) {
      fail(ErrorKind::Invalid, "{} commits by itself, so it cannot follow BeginTransaction.", arguments.name);
    }
    work(turn.transaction().take(path, job()));
    turn.conclude();
  } catch (const std::exception&) {
    turn.abort(current_error().what());
    throw;
  }
}

std::vector<std::string_view> operation_names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : kOperations) names.push_back(entry.name);
  return names;
}

bool is_operation(const json::Value& command) { return find_entry(command) != nullptr; }

Result run_operation(const json::Value& command, const CommandContext& context, const ServerView& server) {
  return find_entry(command)->run({command.children[0], context, server});
}

refresh::Subject subject_of(const DatabaseState& database) {
  return subject_of(*database.definition(), database.shared_snapshot());
}

refresh::Subject subject_of(Draft& draft) { return subject_of(*draft.definition(), draft.shared_snapshot()); }

}  // namespace ck::engine
