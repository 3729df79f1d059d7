#include "engine/access/rights.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/database_state.h"
#include "model/roles.h"

namespace ck::engine::access {
namespace {

using model::Permission;
using model::Role;

bool is_usable(const Role& role) { return role.unreadable.empty(); }

bool same_name(std::string_view left, std::string_view right) { return Collation().equal(left, right); }

bool is_member(const Rights::Identity& user, const Role& role) {
  return std::ranges::any_of(role.members, [&](const std::string& member) {
    const auto is_it = [&](std::string_view name) { return same_name(member, name); };
    return is_it(user.name) || std::ranges::any_of(user.groups, is_it) || std::ranges::any_of(kEveryone, is_it);
  });
}

bool grants(const std::map<std::string, Permission>& objects, std::string_view id, bool Permission::* right) {
  const auto found = objects.find(ascii_lower(id));
  return !id.empty() && found != objects.end() && found->second.*right;
}

bool grants_on_model(const Role& role, const assl::Path& object, bool Permission::* right) {
  const auto models = role.mining_models.find(ascii_lower(object.id(assl::Kind::MiningStructure)));
  return models != role.mining_models.end() && grants(models->second, object.id(assl::Kind::MiningModel), right);
}

/// On the object, or on what holds it.
bool grants(const Role& role, const assl::Path& object, bool Permission::* right) {
  return role.database.*right || grants(role.cubes, object.id(assl::Kind::Cube), right) ||
         grants(role.dimensions, object.id(assl::Kind::Dimension), right) ||
         grants(role.mining_structures, object.id(assl::Kind::MiningStructure), right) ||
         grants_on_model(role, object, right);
}

bool grants_anywhere(const Role& role, bool Permission::* right) {
  const auto has_it = [&](const auto& entry) { return entry.second.*right; };
  return role.database.*right || std::ranges::any_of(role.cubes, has_it) ||
         std::ranges::any_of(role.dimensions, has_it) || std::ranges::any_of(role.mining_structures, has_it) ||
         std::ranges::any_of(role.mining_models,
                             [&](const auto& models) { return std::ranges::any_of(models.second, has_it); });
}

bool meets(const Role& role, Need need) {
  switch (need) {
    case Need::ServerAdministrator:
    case Need::Administer: return false;
    case Need::Process: return role.database.process;
    case Need::ProcessPart: return grants_anywhere(role, &Permission::process);
    case Need::ReadDefinition: return role.database.read_definition;
    case Need::Read: return role.database.read;
    case Need::Login:
      return role.database.read || meets(role, Need::ProcessPart) ||
             grants_anywhere(role, &Permission::read_definition);
  }
  std::unreachable();
}

std::string_view words_for(Need need) {
  switch (need) {
    case Need::ServerAdministrator:
    case Need::Administer: return "Administer";
    case Need::Process:
    case Need::ProcessPart: return "Process";
    case Need::ReadDefinition: return "ReadDefinition";
    case Need::Read:
    case Need::Login: return "Read";
  }
  std::unreachable();
}

}  // namespace

/// What the caller is in one database.
struct Rights::Standing {
  Standing() = default;
  Standing(const Identity& user, const model::Roles& all, bool is_administrator) : administers(is_administrator) {
    for (const Role& role : all) {
      if (!user.name.empty() && is_member(user, role)) take(role);
    }
  }

  static Standing refused(std::string reason) {
    Standing none;
    none.refusal = std::move(reason);
    return none;
  }

  void take(const Role& role) {
    if (!is_usable(role) || std::ranges::contains(roles, &role)) return;
    roles.push_back(&role);
    administers |= role.administer;
  }

  template <typename Test>
  bool allows(const Test& test) const {
    return administers || std::ranges::any_of(roles, [&](const Role* role) { return test(*role); });
  }

  bool administers = false;
  std::vector<const Role*> roles;
  std::string refusal;  ///< Why the properties leave the caller nothing here.
};

Rights::Rights(Identity login, std::string steward_of) : login_(std::move(login)), steward_of_(std::move(steward_of)) {}

Rights Rights::unlimited(std::string user) { return Rights({.name = std::move(user), .server_administrator = true}); }

Rights Rights::acting_as(Identity effective, std::vector<std::string> roles, std::string custom_data) const {
  Rights rights = *this;
  if (!same_name(effective.name, login_.name)) rights.effective_ = std::move(effective);
  // Acting as another never adds a right.
  rights.effective_.server_administrator &= login_.server_administrator;
  rights.roles_ = std::move(roles);
  rights.custom_data_ = std::move(custom_data);
  return rights;
}

bool Rights::is_server_administrator() const {
  return roles_.empty() && (effective_.name.empty() ? login_ : effective_).server_administrator;
}

bool Rights::acts_for(std::string_view user) const {
  return is_server_administrator() || (effective_.name.empty() && roles_.empty() && same_name(user, login_.name));
}

Rights::Standing Rights::standing(const DatabaseState& database) const {
  const model::Roles& all = *database.definition()->roles;
  const std::string& name = database.model().label.name;
  Standing standing(steward_of_.empty() ? login_ : Identity(), all,
                    login_.server_administrator || equals_ignoring_case(steward_of_, database.model().id));
  if (effective_.name.empty() && roles_.empty()) return standing;
  if (!standing.allows([](const Role& role) { return meets(role, Need::Login); })) return {};

  if (!effective_.name.empty()) {
    if (!standing.administers) {
      return Standing::refused(format("EffectiveUserName is for administrators of the database '{}'.", name));
    }
    standing = Standing(effective_, all, effective_.server_administrator);
  }
  if (roles_.empty()) return standing;
  Standing chosen;
  for (const std::string& wanted : roles_) {
    const auto role = std::ranges::find_if(all, [&](const Role& one) { return same_name(one.name, wanted); });
    if (role == all.end() || !(standing.administers || std::ranges::contains(standing.roles, &*role))) {
      return Standing::refused(
          format("The database '{}' has no role '{:.200}' that the user '{}' may take.", name, wanted, user()));
    }
    chosen.take(*role);
  }
  return chosen;
}

bool Rights::has(Need need, const DatabaseState& database) const {
  if (is_server_administrator()) return true;
  return need != Need::ServerAdministrator &&
         standing(database).allows([&](const Role& role) { return meets(role, need); });
}

void Rights::require(Need need, const DatabaseState& database, std::string_view what) const {
  if (need == Need::ServerAdministrator) return require_server_administrator(what);
  if (has(need, database)) return;
  fail(ErrorKind::Denied, "{} needs the permission {} on the database '{}', which the user '{}' lacks.", what,
       words_for(need), database.model().label.name, user());
}

void Rights::require_server_administrator(std::string_view what) const {
  if (!is_server_administrator()) fail(ErrorKind::Denied, "{} is for server administrators.", what);
}

bool Rights::may_read(const DatabaseState& database, std::size_t cube) const {
  return is_server_administrator() || standing(database).allows([&](const Role& role) {
    return role.database.read && grants(role.cubes, database.model().cubes[cube].id, &Permission::read);
  });
}

std::optional<Rights> Rights::for_drillthrough(const DatabaseState& database, std::size_t cube) const {
  if (is_server_administrator()) return *this;
  const Standing here = standing(database);
  if (here.administers) return *this;
  Rights narrowed = *this;
  narrowed.roles_.clear();
  for (const Role* role : here.roles) {
    if (role->database.read && grants(role->cubes, database.model().cubes[cube].id, &Permission::drillthrough))
      narrowed.roles_.push_back(role->name);
  }
  return narrowed.roles_.empty() ? std::nullopt : std::optional(narrowed);
}

bool Rights::may_use(const DatabaseState& database, const assl::Path& object, bool Permission::* right) const {
  return is_server_administrator() || standing(database).allows([&](const Role& role) {
    if (!role.database.read) return false;
    if (object.kind() == assl::Kind::MiningModel) return grants_on_model(role, object, right);
    return grants(object.kind() == assl::Kind::DataSource ? role.data_sources : role.mining_structures,
                  object.steps.back().id, right);
  });
}

bool Rights::may_process(const DatabaseState& database, const assl::Path& object) const {
  return is_server_administrator() ||
         standing(database).allows([&](const Role& role) { return grants(role, object, &Permission::process); });
}

bool Rights::may_read_definition(const DatabaseState& database, const assl::Path& object) const {
  return is_server_administrator() || standing(database).allows([&](const Role& role) {
    return grants(role, object, &Permission::read_definition);
  });
}

Viewer Rights::viewer(const DatabaseState& database) const {
  Viewer viewer{.unrestricted = is_server_administrator(), .user = user(), .custom_data = custom_data_};
  viewer.tells_causes = Rights(login_, steward_of_).has(Need::Administer, database);
  if (viewer.unrestricted) return viewer;
  const Standing here = standing(database);
  viewer.unrestricted = here.administers;
  for (const Role* role : here.roles) {
    if (role->database.read && !here.administers) viewer.roles.push_back(role - database.definition()->roles->data());
  }
  std::ranges::sort(viewer.roles);
  return viewer;
}

std::vector<std::string> Rights::role_names(const DatabaseState& database) const {
  std::vector<std::string> names;
  for (const Role* role : standing(database).roles) names.push_back(role->name);
  return names;
}

void Rights::require_entitled(const DatabaseState& database) const {
  if (const Standing here = standing(database); !here.refusal.empty()) throw Error(ErrorKind::Denied, here.refusal);
}

}  // namespace ck::engine::access
