#include "engine/users.h"

#include <sodium.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/collation.h"
#include "base/date.h"
#include "base/files.h"
#include "engine/data_folder.h"
#include "engine/request.h"
#include "model/tabular/json.h"

namespace ck::engine {
namespace {

constexpr std::int64_t kFormat = 1;
constexpr std::string_view kTokenPrefix = "ckt_";

bool exists(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

void start_sodium() {
  static const bool started = sodium_init() >= 0;
  check(started, "libsodium starts");
}

const unsigned char* bytes_of(std::string_view text) { return reinterpret_cast<const unsigned char*>(text.data()); }

std::string to_hex(std::span<const unsigned char> bytes) {
  std::string hex(2 * bytes.size(), '0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

bool has_administrator(const Users::Table& table) {
  return std::ranges::any_of(table, [](const auto& entry) { return entry.second.identity.server_administrator; });
}

std::string_view administrators_hash(const Users::Table& table) {
  const auto found = table.find(Users::key_of(kAdministrator));
  return found == table.end() ? std::string_view() : found->second.password_hash;
}

json::Value to_json(const User& user) {
  json::Value value = json::object();
  value.add("name", json::string(user.identity.name));
  value.add("administrator", json::boolean(user.identity.server_administrator));
  value.add("passwordHash", json::string(user.password_hash));
  json::Value groups = json::array();
  for (const std::string& group : user.identity.groups) groups.children.push_back(json::string(group));
  value.add("groups", std::move(groups));
  json::Value tokens = json::array();
  for (const Token& token : user.tokens) {
    json::Value& item = tokens.children.emplace_back(json::object());
    item.add("name", json::string(token.name));
    item.add("digest", json::string(token.digest));
    item.add("created", json::number(token.created_at.microseconds));
    if (token.expires_at) item.add("expires", json::number(token.expires_at->microseconds));
  }
  value.add("tokens", std::move(tokens));
  return value;
}

User read_user(const json::Value& value) {
  User user{
      {.name = value.required("name").string(), .server_administrator = value.required("administrator").boolean()},
      value.required("passwordHash").string()};
  for (const json::Value& group : value.required("groups").items()) user.identity.groups.push_back(group.string());
  for (const json::Value& item : value.required("tokens").items()) {
    Token& token = user.tokens.emplace_back(item.required("name").string(), item.required("digest").string(),
                                            DateTime{item.required("created").integer()});
    if (const json::Value* expiry = item.find("expires")) token.expires_at = DateTime{expiry->integer()};
  }
  return user;
}

Users::Table read_table(const std::string& path) {
  Users::Table table;
  if (!exists(path)) return table;
  const std::string text = read_file(path);
  try {
    const json::Value file = json::parse_own(text);
    check(file.required("format").integer() == kFormat, "the format is known");
    for (const json::Value& value : file.required("users").items()) {
      table[Users::key_of(value.required("name").string())] = read_user(value);
    }
  } catch (const Error&) {
    // The cause could quote a hash.
    fail(ErrorKind::Storage,
         "'{}' is damaged. Put back a copy of it; or remove it, and the next start creates '{}' anew.", path,
         kAdministrator);
  }
  return table;
}

void write_table(const Users::Table& table, const std::string& path) {
  json::Value file = json::object();
  file.add("format", json::number(kFormat));
  json::Value& users = file.add("users", json::array());
  for (const auto& [key, user] : table) users.children.push_back(to_json(user));
  write_private_file(path, json::write(file));
}

bool is_valid(const Token& token, DateTime now) {
  return !token.expires_at || now.microseconds < token.expires_at->microseconds;
}

}  // namespace

std::string random_hex(std::size_t bytes) {
  start_sodium();
  std::vector<unsigned char> random(bytes);
  randombytes_buf(random.data(), bytes);
  return to_hex(random);
}

std::string hash_password(std::string_view password) {
  start_sodium();
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  if (crypto_pwhash_str(hash.data(), password.data(), password.size(), crypto_pwhash_OPSLIMIT_INTERACTIVE,
                        crypto_pwhash_MEMLIMIT_INTERACTIVE) != 0) {
    throw std::bad_alloc();
  }
  return hash.data();
}

std::string new_token_secret() { return std::string(kTokenPrefix) + random_hex(32); }

std::string token_digest(std::string_view secret) {
  std::array<unsigned char, crypto_generichash_BYTES> digest{};
  crypto_generichash(digest.data(), digest.size(), bytes_of(secret), secret.size(), nullptr, 0);
  return to_hex(digest);
}

struct Users::Stored {
  explicit Stored(Table users) : table(std::move(users)) {
    for (const auto& [key, user] : table) {
      for (const Token& token : user.tokens) tokens[token.digest] = {&user, &token};
    }
  }

  const User* find(const std::string& key) const {
    const auto found = table.find(key);
    return found == table.end() ? nullptr : &found->second;
  }

  Table table;
  std::map<std::string, std::pair<const User*, const Token*>> tokens;  ///< By digest.
};

std::string Users::key_of(std::string_view name) { return Collation().fold(name); }

Users::Users(std::string data_folder, std::function<DateTime()> clock)
    : folder_(std::move(data_folder)), clock_(clock ? std::move(clock) : now_utc) {
  start_sodium();
  randombytes_buf(key_.data(), key_.size());
}

std::shared_ptr<const Users::Stored> Users::stored() {
  const std::lock_guard lock(mutex_);
  if (!stored_) stored_ = std::make_shared<const Stored>(read_table(folder_ + kUsersFile));
  return stored_;
}

std::shared_ptr<const Users::Table> Users::table() {
  const auto current = stored();
  return {current, &current->table};
}

void Users::change(const std::function<void(Table&)>& edit, bool dry_run) {
  const std::lock_guard turn(changing_mutex_);
  const auto before = table();
  Table after = *before;
  edit(after);
  if (has_administrator(*before) && !has_administrator(after)) {
    fail(ErrorKind::Conflict, "That would leave the server without an administrator. Make another user one first.");
  }
  if (dry_run) return;
  write_table(after, folder_ + kUsersFile);
  const std::string_view old_hash = administrators_hash(*before);
  if (!old_hash.empty() && old_hash != administrators_hash(after)) ::unlink((folder_ + kAdminPasswordFile).c_str());
  auto next = std::make_shared<const Stored>(std::move(after));
  const std::lock_guard lock(mutex_);
  stored_ = std::move(next);
}

void Users::ensure_administrator(std::string password) {
  if (has_administrator(*table())) return;
  // The password file is settled first, so that a crash never leaves a password that nobody knows.
  const std::string file = folder_ + kAdminPasswordFile;
  ::unlink(file.c_str());
  if (password.empty()) {
    password = random_hex(16);
    write_private_file(file, password + "\n");
  }
  const User user{{.name = std::string(kAdministrator), .server_administrator = true}, hash_password(password)};
  change([&](Table& users) { users[key_of(kAdministrator)] = user; });
}

std::string Users::password_file() const {
  const std::string file = folder_ + kAdminPasswordFile;
  return exists(file) ? file : "";
}

/// With the hash in it, all that is remembered of a guess lapses when the password changes.
access::Throttle::Guess Users::guess_of(std::string_view hash, std::string_view password) const {
  const std::string text = format("{}\n{}", hash, password);
  access::Throttle::Guess guess{};
  crypto_generichash(guess.data(), guess.size(), bytes_of(text), text.size(), key_.data(), key_.size());
  return guess;
}

bool Users::is_proven(const std::string& key, const access::Throttle::Guess& guess) {
  const std::lock_guard lock(mutex_);
  const auto found = proven_.find(key);
  return found != proven_.end() && found->second == guess;
}

Admission Users::log_in(std::string_view user, std::string_view password, std::string_view address) {
  if (user.size() > kMaxNameBytes || password.size() > kMaxPasswordBytes) return {};
  const std::string key = key_of(user);
  if (Admission admission = log_in_by_token(password); !admission.user.empty()) {
    return key_of(admission.user) == key ? admission : Admission();
  }
  const auto current = stored();
  const User* found = current->find(key);
  const std::string hash = found != nullptr ? found->password_hash : "";
  const access::Throttle::Attempt attempt{std::string(address), key, guess_of(hash, password)};
  if (const std::int64_t seconds = throttle_.admit(attempt, now()); seconds > 0) return {.wait_seconds = seconds};

  bool matches = is_proven(key, attempt.guess);
  if (!matches && !throttle_.is_refuted(attempt)) {
    const std::lock_guard turn(hashing_mutex_);
    matches = is_proven(key, attempt.guess);  // A burst of connections hashes once.
    if (!matches && !throttle_.is_refuted(attempt)) {
      // An unknown user costs as much as a wrong password, so that timing does not tell them apart.
      if (hash.empty()) hash_password(password);
      matches = !hash.empty() && crypto_pwhash_str_verify(hash.c_str(), password.data(), password.size()) == 0;
      if (!matches) throttle_.refute(attempt);
      const std::lock_guard lock(mutex_);
      if (matches) proven_[key] = attempt.guess;
    }
    // The password may have changed during the wait.
    const auto latest = stored();
    matches = matches && latest->find(key) != nullptr && latest->find(key)->password_hash == hash;
  }
  if (!matches) return {};
  throttle_.confirm(attempt);
  return {found->identity.name};
}

Admission Users::log_in_by_token(std::string_view secret) {
  if (!secret.starts_with(kTokenPrefix)) return {};
  const auto current = stored();
  const auto found = current->tokens.find(token_digest(secret));
  if (found == current->tokens.end() || !is_valid(*found->second.second, now())) return {};
  return {found->second.first->identity.name, found->second.second->name};
}

access::Rights Users::rights_of(const Caller& caller) {
  if (!caller.steward_of.empty()) return access::Rights({caller.user}, caller.steward_of);
  if (caller.local) return access::Rights::unlimited(caller.user);
  const auto current = stored();
  const User* user = current->find(key_of(caller.user));
  if (user == nullptr) fail(ErrorKind::Denied, "The user '{:.256}' does not exist any more.", caller.user);
  const auto is_used = [&](const Token& token) { return token.name == caller.token && is_valid(token, now()); };
  if (!caller.token.empty() && std::ranges::none_of(user->tokens, is_used)) {
    fail(ErrorKind::Denied, "The token '{}' of the user '{}' has expired or was removed.", caller.token, caller.user);
  }
  return access::Rights(user->identity);
}

access::Rights::Identity Users::identity_of(std::string_view name) {
  const auto current = stored();
  const User* user = current->find(key_of(name));
  return user != nullptr ? user->identity : access::Rights::Identity{std::string(name)};
}

}  // namespace ck::engine
