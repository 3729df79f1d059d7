#pragma once

// What the sender of one request may do. `Engine::execute` checks every request by the tables in needs.cpp, so only
// code that answers outside it, or that shows rows of several databases from elsewhere, needs to ask.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ck::assl {
struct Path;
}
namespace ck::model {
struct Permission;
}
namespace ck::engine {
class DatabaseState;
}

namespace ck::engine::access {

/// The right that something needs. All but the first are rights on one database, whose administrators have them all.
enum class Need : std::uint8_t {
  ServerAdministrator,  ///< Also for whatever states no need.
  Administer,
  Process,         ///< The whole database.
  ProcessPart,     ///< The database, or any cube or dimension of it.
  ReadDefinition,  ///< Of the whole database.
  Read,
  Login,  ///< No more than a login. It shows the databases on which the caller has any right.
};

/// The members of a role that stand for every user who has logged in.
inline constexpr std::string_view kEveryone[] = {"Everyone", "Authenticated Users",
                                                 "NT AUTHORITY\\Authenticated Users"};
/// The name under which schedules run. No user can have it.
inline constexpr std::string_view kScheduleUser = "schedule";

/// Whose view of the data a query gets.
struct Viewer {
  bool unrestricted = false;  ///< An administrator, to whom no role applies.
  std::string user;           ///< For `USERNAME()`.
  std::string custom_data;
  std::vector<std::size_t> roles;  ///< Positions among the database's roles of those in force that may read it.
  bool tells_causes = false;  ///< The login administers the database, so it may learn why a role's expression failed.
};

/// A value: it stays as it was made, and any thread may use it. Roles are looked up in the state that is passed.
class Rights {
 public:
  /// A user, as the members of roles are compared with it.
  struct Identity {
    std::string name;
    std::vector<std::string> groups;
    bool server_administrator = false;
  };

  /// Of one who may do nothing.
  Rights() = default;
  /// `steward_of` is as in `Caller`.
  explicit Rights(Identity login, std::string steward_of = {});
  /// For the server's own work, such as a database's checks.
  static Rights unlimited(std::string user = {});

  /// What is left under the properties `EffectiveUserName`, `Roles` and `CustomData`. Each may be empty.
  Rights acting_as(Identity effective, std::vector<std::string> roles, std::string custom_data) const;

  /// Who logged in.
  const std::string& login() const { return login_.name; }
  /// The effective user, or else the one who logged in.
  const std::string& user() const { return effective_.name.empty() ? login_.name : effective_.name; }
  bool is_server_administrator() const;
  /// Whether that user's sessions and logins are the caller's to see and change. One who acts as another has none.
  bool acts_for(std::string_view user) const;

  bool has(Need need, const DatabaseState& database) const;
  /// These fail with `ErrorKind::Denied`. `what` begins a sentence: "Backup".
  void require(Need need, const DatabaseState& database, std::string_view what) const;
  void require_server_administrator(std::string_view what) const;

  /// `cube` is a position in `model().cubes`.
  bool may_read(const DatabaseState& database, std::size_t cube) const;
  /// With only the roles that may drill through the cube, so that none lends its rows to another's permission.
  /// Nothing if there is no such role.
  std::optional<Rights> for_drillthrough(const DatabaseState& database, std::size_t cube) const;
  /// Of a mining structure, a mining model or a data source: whether one role may read it and has this right on it.
  bool may_use(const DatabaseState& database, const assl::Path& object, bool model::Permission::* right) const;
  /// By a permission on the object or above it.
  bool may_process(const DatabaseState& database, const assl::Path& object) const;
  bool may_read_definition(const DatabaseState& database, const assl::Path& object) const;

  Viewer viewer(const DatabaseState& database) const;
  /// The names of the roles in force.
  std::vector<std::string> role_names(const DatabaseState& database) const;
  /// Fails if the caller may see the database, but may not act there as the properties ask.
  void require_entitled(const DatabaseState& database) const;

 private:
  struct Standing;
  Standing standing(const DatabaseState& database) const;

  Identity login_;
  std::string steward_of_;
  Identity effective_;
  std::vector<std::string> roles_;
  std::string custom_data_;
};

}  // namespace ck::engine::access
