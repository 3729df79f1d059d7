#pragma once

// What DAX and MDX have in common when they turn roles into a view.

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"

namespace ck::model {
struct Role;
}

namespace ck::semantic {

using RoleList = std::span<const model::Role* const>;

/// What a view follows from beside the data and the roles, and so for whom and how long it holds.
struct Premises {
  bool caller = false;
  bool clock = false;
};

/// Runs work on a role's expressions. A failure denies access. It gives its cause only if it `tells_cause`, because
/// the work reads what the caller may not.
void evaluate_role(std::string_view role, bool tells_cause, const std::function<void()>& work);

/// For `deploy`.
std::string role_notice(std::string_view role, std::string_view cause);

/// `'A', 'B'`
std::string names_of(RoleList roles);

}  // namespace ck::semantic
