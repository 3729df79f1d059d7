#include "engine/access/user_operations.h"

#include <algorithm>

#include "base/date.h"
#include "base/text.h"
#include "engine/sessions.h"
#include "engine/users.h"

namespace ck::engine::access {
namespace {

using enum Rowset::Type;

constexpr std::size_t kLeastPasswordBytes = 8;
constexpr std::size_t kMaxGroups = 1000;
constexpr std::size_t kMaxTokens = 100;
constexpr std::int64_t kMaxDays = 36'500;

bool same_name(std::string_view left, std::string_view right) { return Users::key_of(left) == Users::key_of(right); }

const std::string& read_name(const json::Value& value) {
  const std::string& name = value.string();
  const bool has_control = std::ranges::any_of(name, [](unsigned char c) { return c < ' ' || c == 0x7F; });
  if (Users::key_of(name).empty() || name.size() > Users::kMaxNameBytes || has_control || trim(name) != name) {
    value.reject("a name has 1 to {} bytes, no control characters, and no space at either end.", Users::kMaxNameBytes);
  }
  return name;
}

/// No error repeats it.
std::string read_password_hash(const json::Value& value) {
  const std::size_t size = value.text.size();
  if (value.kind != json::Value::Kind::String || size < kLeastPasswordBytes || size > Users::kMaxPasswordBytes) {
    value.reject("a password is text of {} to {} bytes.", kLeastPasswordBytes, Users::kMaxPasswordBytes);
  }
  return hash_password(value.text);
}

void read_standing(const json::Value& arguments, Rights::Identity& identity) {
  if (const json::Value* flag = arguments.find("administrator")) identity.server_administrator = flag->boolean();
  // Local commands run under that name, and a session belongs to a name.
  if (same_name(identity.name, kAdministrator) && !identity.server_administrator) {
    fail(ErrorKind::Invalid, "A user named '{}' is always an administrator.", kAdministrator);
  }
  const json::Value* groups = arguments.find("groups");
  if (groups == nullptr) return;
  if (groups->items().size() > kMaxGroups) groups->reject("a user has at most {} groups.", kMaxGroups);
  identity.groups.clear();
  for (const json::Value& group : groups->items()) identity.groups.push_back(read_name(group));
}

User& find_user(Users::Table& table, std::string_view name) {
  const auto found = table.find(Users::key_of(name));
  if (found != table.end()) return found->second;
  fail(ErrorKind::NotFound, "There is no user '{:.256}'. `cubekiln user list` lists them.", name);
}

/// The user whose password or tokens are meant. A token that could make others would outlast its own removal.
std::string owner_of(const Operation& operation) {
  const ServerView& server = operation.server;
  const json::Value* named = operation.arguments.find("user");
  const std::string& name = named != nullptr ? named->string() : server.rights.login();
  if (!server.rights.acts_for(name) || !server.caller.steward_of.empty()) {
    server.rights.require_server_administrator(ck::format("{} for another user", operation.arguments.name));
  }
  if (!server.caller.token.empty()) {
    server.rights.require_server_administrator(ck::format("{} after a login by token", operation.arguments.name));
  }
  return name;
}

Rowset user_rowset() {
  return {{{"USER_NAME"}, {"ADMINISTRATOR", Boolean}, {"GROUPS"}, {"HAS_PASSWORD", Boolean}, {"TOKENS", Long}}};
}

Rowset::Row row_of(const User& user) {
  const auto& [name, groups, administers] = user.identity;
  return {name, administers, groups.empty() ? Value() : Value(join(groups, ", ")), !user.password_hash.empty(),
          static_cast<std::int64_t>(user.tokens.size())};
}

Rowset token_rowset() {
  return {{{"USER_NAME"}, {"TOKEN_NAME"}, {"CREATED", Rowset::Type::DateTime}, {"EXPIRES", Rowset::Type::DateTime}}};
}

Rowset::Row row_of(const User& user, const Token& token) {
  return {user.identity.name, token.name, token.created_at, token.expires_at ? Value(*token.expires_at) : Value()};
}

/// `edit` returns the row to answer with.
Result change(const Operation& operation, Rowset answer, const std::function<Rowset::Row(Users::Table&)>& edit) {
  operation.server.users->change([&](Users::Table& table) { answer.rows.push_back(edit(table)); },
                                 operation.context.dry_run);
  return {.rowset = std::move(answer)};
}

/// What the user began under its old login or rights stops too.
Result logging_out(const Operation& operation, Result result, std::string_view reason) {
  if (!operation.context.dry_run) {
    operation.server.open_sessions->end_all_of(result.rowset->rows[0][0].text(), std::string(reason),
                                               operation.job().cancellation);
  }
  return result;
}

std::optional<ck::DateTime> read_expiry(const json::Value& arguments, ck::DateTime now) {
  const json::Value* days = arguments.find("days");
  const json::Value* moment = arguments.find("expires");
  if (days != nullptr && moment != nullptr) days->reject("give \"days\" or \"expires\", not both.");
  if (days != nullptr) {
    if (days->integer() < 1 || days->integer() > kMaxDays) days->reject("a token lasts 1 to {} days.", kMaxDays);
    return ck::DateTime{now.microseconds + days->integer() * kMicrosecondsPerDay};
  }
  if (moment == nullptr) return {};
  const std::optional<ck::DateTime> expiry = parse_iso(moment->string());
  if (!expiry) moment->reject("the expiry is a day or a time in UTC, as in 2030-01-31 or 2030-01-31T18:00.");
  if (expiry->microseconds <= now.microseconds) moment->reject("the expiry {} has passed.", to_iso(*expiry));
  return expiry;
}

}  // namespace

Result add_user(const Operation& operation) {
  const json::Value& arguments = operation.arguments;
  arguments.allow_only({"user", "password", "administrator", "groups"});
  const json::Value& named = arguments.required("user");
  User user{{read_name(named)}};
  const std::string& name = user.identity.name;
  if (name.contains(':')) named.reject("a user's name cannot hold a colon, which ends it in an HTTP login.");
  const auto is_it = [&](std::string_view other) { return same_name(name, other); };
  if (is_it(kScheduleUser) || std::ranges::any_of(kEveryone, is_it)) named.reject("the name '{}' is reserved.", name);
  read_standing(arguments, user.identity);
  if (const json::Value* password = arguments.find("password")) user.password_hash = read_password_hash(*password);
  return change(operation, user_rowset(), [&](Users::Table& table) {
    const auto [entry, is_new] = table.try_emplace(Users::key_of(name), user);
    if (!is_new) fail(ErrorKind::Conflict, "There is already a user '{}'.", entry->second.identity.name);
    return row_of(user);
  });
}

Result alter_user(const Operation& operation) {
  operation.arguments.allow_only({"user", "administrator", "groups"});
  bool loses = false;
  Result result = change(operation, user_rowset(), [&](Users::Table& table) {
    User& user = find_user(table, operation.arguments.required("user").string());
    const Rights::Identity before = user.identity;
    read_standing(operation.arguments, user.identity);
    const auto is_kept = [&](const std::string& group) { return std::ranges::contains(user.identity.groups, group); };
    loses = (before.server_administrator && !user.identity.server_administrator) ||
            !std::ranges::all_of(before.groups, is_kept);
    return row_of(user);
  });
  if (!loses) return result;
  return logging_out(operation, std::move(result), "Its user has lost rights.");
}

Result remove_user(const Operation& operation) {
  operation.arguments.allow_only({"user"});
  const std::string& name = operation.arguments.required("user").string();
  Result result = change(operation, user_rowset(), [&](Users::Table& table) {
    Rowset::Row row = row_of(find_user(table, name));
    table.erase(Users::key_of(name));
    return row;
  });
  return logging_out(operation, std::move(result), "Its user was removed.");
}

Result set_password(const Operation& operation) {
  operation.arguments.allow_only({"user", "password"});
  const std::string name = owner_of(operation);
  const std::string hash = read_password_hash(operation.arguments.required("password"));
  Result result = change(operation, user_rowset(), [&](Users::Table& table) {
    User& user = find_user(table, name);
    user.password_hash = hash;
    return row_of(user);
  });
  return logging_out(operation, std::move(result), "Its user's password was changed.");
}

Result list_users(const Operation& operation) {
  operation.arguments.allow_only({});
  Rowset answer = user_rowset();
  for (const auto table = operation.server.users->table(); const auto& [key, user] : *table) {
    answer.rows.push_back(row_of(user));
  }
  return {.rowset = std::move(answer)};
}

Result add_token(const Operation& operation) {
  const json::Value& arguments = operation.arguments;
  arguments.allow_only({"user", "name", "days", "expires"});
  const std::string owner = owner_of(operation);
  const std::string secret = new_token_secret();
  const ck::DateTime now = operation.server.users->now();
  const Token token{read_name(arguments.required("name")), token_digest(secret), now, read_expiry(arguments, now)};
  Rowset answer = token_rowset();
  answer.columns.push_back({"TOKEN"});
  return change(operation, std::move(answer), [&](Users::Table& table) {
    User& user = find_user(table, owner);
    if (std::ranges::any_of(user.tokens, [&](const Token& other) { return same_name(other.name, token.name); })) {
      fail(ErrorKind::Conflict, "The user '{}' already has a token '{}'.", user.identity.name, token.name);
    }
    if (user.tokens.size() >= kMaxTokens) fail(ErrorKind::Limit, "A user has at most {} tokens.", kMaxTokens);
    user.tokens.push_back(token);
    Rowset::Row row = row_of(user, token);
    row.push_back(operation.context.dry_run ? Value() : Value(secret));
    return row;
  });
}

Result remove_token(const Operation& operation) {
  operation.arguments.allow_only({"user", "name"});
  const std::string owner = owner_of(operation);
  const std::string& name = operation.arguments.required("name").string();
  return change(operation, token_rowset(), [&](Users::Table& table) {
    User& user = find_user(table, owner);
    const auto found = std::ranges::find_if(user.tokens, [&](const Token& one) { return same_name(one.name, name); });
    // What was given is not repeated, as it may be the secret itself.
    if (found == user.tokens.end()) {
      fail(ErrorKind::NotFound, "The user '{}' has no token of that name. `cubekiln user token list` lists them.",
           user.identity.name);
    }
    Rowset::Row row = row_of(user, *found);
    user.tokens.erase(found);
    return row;
  });
}

Result list_tokens(const Operation& operation) {
  operation.arguments.allow_only({"user"});
  const std::string owner = owner_of(operation);
  Users::Table table = *operation.server.users->table();
  const bool of_all = operation.arguments.find("user") == nullptr && operation.server.rights.is_server_administrator();
  if (!of_all) table = {{"", find_user(table, owner)}};
  Rowset answer = token_rowset();
  for (const auto& [key, user] : table) {
    for (const Token& token : user.tokens) answer.rows.push_back(row_of(user, token));
  }
  return {.rowset = std::move(answer)};
}

}  // namespace ck::engine::access
