#include "http/browser_sessions.h"

#include <algorithm>
#include <vector>

namespace ck::http {
namespace {

using engine::Users;

constexpr std::size_t kSecretBytes = 32;

std::string key_of(const BrowserSessions::Secrets& secrets) {
  return engine::token_digest(secrets.cookie + '\n' + secrets.proof);
}

std::int64_t seconds_between(DateTime from, DateTime to) { return (to.microseconds - from.microseconds) / 1'000'000; }

/// The hash of a user's password, or of the token with this name. Empty if there is none, or it has expired.
std::string credential_of(const Users::Table& users, std::string_view name, std::string_view token_name, DateTime now) {
  const auto user = users.find(Users::key_of(name));
  if (user == users.end()) return "";
  if (token_name.empty()) return user->second.password_hash;
  const auto token = std::ranges::find(user->second.tokens, token_name, &engine::Token::name);
  if (token == user->second.tokens.end()) return "";
  return token->expires_at && token->expires_at->microseconds <= now.microseconds ? "" : token->digest;
}

}  // namespace

bool BrowserSessions::is_live(const Session& session, const Users::Table& users, DateTime now) {
  return seconds_between(session.used_at, now) < kIdleSeconds &&
         seconds_between(session.begun_at, now) < kLongestSeconds && !session.credential.empty() &&
         session.credential == credential_of(users, session.user, session.token, now);
}

engine::Admission BrowserSessions::begin(std::string_view user, std::string_view password, std::string_view address,
                                         Secrets& secrets) {
  // Taken first, so that a password which changes during the login does not pass the session on to the new one.
  const auto before = users_.table();
  engine::Admission admission = users_.log_in(user, password, address);
  if (admission.user.empty()) return admission;
  secrets = {engine::random_hex(kSecretBytes), engine::random_hex(kSecretBytes)};

  const std::scoped_lock lock(mutex_);
  const DateTime now = users_.now();
  const auto users = users_.table();
  std::erase_if(sessions_, [&](const auto& entry) { return !is_live(entry.second, *users, now); });
  std::vector<decltype(sessions_)::iterator> own;
  for (auto entry = sessions_.begin(); entry != sessions_.end(); ++entry) {
    if (entry->second.user == admission.user) own.push_back(entry);
  }
  if (own.size() >= kMostPerUser) {
    sessions_.erase(std::ranges::min(own, {}, [](const auto& entry) { return entry->second.used_at.microseconds; }));
  }
  sessions_[key_of(secrets)] = {admission.user, admission.token,
                                credential_of(*before, admission.user, admission.token, now), now, now};
  return admission;
}

std::optional<engine::Caller> BrowserSessions::resume(const Secrets& secrets) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(key_of(secrets));
  if (found == sessions_.end()) return std::nullopt;
  Session& session = found->second;
  const DateTime now = users_.now();
  if (!is_live(session, *users_.table(), now)) {
    sessions_.erase(found);
    return std::nullopt;
  }
  session.used_at = now;
  return engine::Caller{.user = session.user, .token = session.token};
}

void BrowserSessions::end(const Secrets& secrets) {
  const std::scoped_lock lock(mutex_);
  sessions_.erase(key_of(secrets));
}

}  // namespace ck::http
