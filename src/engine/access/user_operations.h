#pragma once

#include "engine/operations.h"

namespace ck::engine::access {

// Those that change a user answer with its row of `listUsers`.
Result add_user(const Operation& operation);
Result alter_user(const Operation& operation);
Result remove_user(const Operation& operation);
Result set_password(const Operation& operation);
Result list_users(const Operation& operation);

/// Its answer is the only place where the secret ever appears.
Result add_token(const Operation& operation);
Result remove_token(const Operation& operation);
Result list_tokens(const Operation& operation);

}  // namespace ck::engine::access
