#include "engine/access/rights.h"

#include "base/text.h"
#include "engine/database_state.h"

namespace ck::engine::access {

Rights::Rights(Identity login, std::string steward_of) : login_(std::move(login)), steward_of_(std::move(steward_of)) {}

Rights Rights::unlimited(std::string user) { return Rights({.name = std::move(user), .server_administrator = true}); }

bool Rights::is_server_administrator() const { return login_.server_administrator; }

bool Rights::has(Need need, const DatabaseState& database) const {
  return is_server_administrator() ||
         (need != Need::ServerAdministrator && equals_ignoring_case(steward_of_, database.model().id));
}

void Rights::require(Need need, const DatabaseState& database, std::string_view what) const {
  if (!has(need, database)) fail(ErrorKind::Denied, "{} is not permitted to the user '{}'.", what, user());
}

void Rights::require_server_administrator(std::string_view what) const {
  if (!is_server_administrator()) fail(ErrorKind::Denied, "{} is for server administrators.", what);
}

bool Rights::may_read(const DatabaseState& database, std::size_t) const { return has(Need::Administer, database); }

Viewer Rights::viewer(const DatabaseState& database) const {
  return {.unrestricted = has(Need::Administer, database), .user = user(), .custom_data = custom_data_};
}

}  // namespace ck::engine::access
