#include "semantic/role_evaluation.h"

#include "base/text.h"
#include "model/roles.h"

namespace ck::semantic {

void evaluate_role(std::string_view role, bool tells_cause, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Cancelled) throw;
    const char* hint = error.kind() == ErrorKind::Unprocessed
                           ? "Data that it needs has not been processed."
                           : "An administrator sees the cause by connecting with Roles or EffectiveUserName.";
    fail(ErrorKind::Denied, "Access is denied, because the role '{}' cannot be evaluated. {}", role,
         tells_cause ? error.what() : hint);
  }
}

std::string role_notice(std::string_view role, std::string_view cause) {
  return format("The role '{}' cannot be evaluated, so it denies access. {}", role, cause);
}

std::string names_of(RoleList roles) {
  std::vector<std::string> names;
  for (const model::Role* role : roles) names.push_back(quote(role->name, '\'', '\''));
  return join(names, ", ");
}

}  // namespace ck::semantic
