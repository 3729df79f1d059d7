#include "engine/access/view.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/access/needs.h"
#include "engine/users.h"
#include "model/cube/object.h"

namespace ck::engine::access {
namespace {

constexpr std::size_t kMaxRoles = 1000;

ServerView view_for(const ServerView& server, std::optional<Need> stated, std::string_view what) {
  const Need need = stated.value_or(Need::ServerAdministrator);
  if (need == Need::ServerAdministrator) server.rights.require_server_administrator(what);
  ServerView view = narrowed(server, need);
  if (view.databases.empty() && !view.known.empty()) server.rights.require(need, *view.known.front(), what);
  return view;
}

}  // namespace

Rights rights_for(const Caller& caller, const Properties& properties, Users& users) {
  const Rights own = users.rights_of(caller);
  const std::string_view effective = properties.get("EffectiveUserName");
  const std::string_view listed = properties.get("Roles");
  if (effective.size() > Users::kMaxNameBytes || std::cmp_greater_equal(std::ranges::count(listed, ','), kMaxRoles)) {
    fail(ErrorKind::Limit, "EffectiveUserName takes at most {} bytes, and Roles at most {} roles.",
         Users::kMaxNameBytes, kMaxRoles);
  }
  std::vector<std::string> roles;
  for (const std::string_view name : assl::split(listed, ',')) roles.emplace_back(trim(name));
  // Taking that for no list would lift the very restriction that was asked for.
  if (roles.empty() && !listed.empty()) fail(ErrorKind::Invalid, "The property Roles names no role.");
  return own.acting_as(effective.empty() ? Rights::Identity() : users.identity_of(effective), std::move(roles),
                       std::string(properties.get("CustomData")));
}

ServerView restricted(ServerView whole) {
  const Rights& rights = whole.rights;
  if (rights.is_server_administrator()) return whole;
  for (const auto& database : whole.databases) {
    if (Collation().equal(database->model().label.name, whole.properties.get("Catalog"))) {
      rights.require_entitled(*database);
    }
    if (rights.has(Need::Login, *database)) whole.known.push_back(database);
  }
  whole.databases = whole.known;
  whole.damaged.clear();  // Their roles cannot be read.
  whole.sessions = [rights, all = std::move(whole.sessions)] {
    std::vector<SessionInfo> sessions = all();
    std::erase_if(sessions, [&](const SessionInfo& session) { return !rights.acts_for(session.user); });
    return sessions;
  };
  whole.locks = [rights, known = whole.known, all = std::move(whole.locks)] {
    std::vector<std::string> administered;
    for (const auto& database : known) {
      if (rights.has(Need::Administer, *database)) administered.push_back(ascii_lower(database->model().id));
    }
    std::vector<LockInfo> locks = all();
    std::erase_if(locks, [&](const LockInfo& lock) {
      return !std::ranges::contains(administered, ascii_lower(lock.object.id(assl::Kind::Database)));
    });
    return locks;
  };
  return whole;
}

ServerView narrowed(const ServerView& server, Need need) {
  ServerView view = server;
  if (view.rights.is_server_administrator()) return view;
  view.need = need;
  view.databases = view.known;
  std::erase_if(view.databases, [&](const auto& database) { return !view.rights.has(need, *database); });
  return view;
}

bool names_databases(std::string_view restriction) {
  constexpr std::string_view kNames[] = {"CATALOG_NAME",  "DATABASE_NAME", "DatabaseName",
                                         "TABLE_CATALOG", "MODEL_CATALOG", "STRUCTURE_CATALOG"};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return equals_ignoring_case(name, restriction); });
}

ServerView view_for_rowset(const ServerView& server, std::string_view rowset, const Discover& request) {
  if (server.rights.is_server_administrator()) return server;
  ServerView view = view_for(server, need_of_rowset(rowset), rowset);
  for (const auto& [restriction, values] : request.restrictions) {
    if (!names_databases(restriction)) continue;
    for (const std::string& name : values) view.find(name);
  }
  return view;
}

ServerView view_for_operation(const ServerView& server, std::string_view operation) {
  return view_for(server, need_of_operation(operation), operation);
}

}  // namespace ck::engine::access
