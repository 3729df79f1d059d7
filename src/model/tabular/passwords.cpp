#include "model/tabular/passwords.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/cube/passwords.h"
#include "model/tabular/json.h"
#include "model/webhook.h"
#include "source/passwords.h"

namespace ck::tmsl {
namespace {

using source::kPasswordMask;

/// All else in a credential is taken for a secret.
constexpr auto kOpenCredentials = std::to_array<std::string_view>(
    {"authenticationkind", "kind", "path", "username", "encryptconnection", "privacysetting", "expires"});

bool is_secret(const json::Value& member) { return !std::ranges::contains(kOpenCredentials, ascii_lower(member.name)); }

void mask(json::Value& value) {
  if (value.kind == json::Value::Kind::String && !value.text.empty()) {
    const bool named_secret = assl::has_password(value.name + "=x");
    value.text = named_secret ? std::string(kPasswordMask) : source::without_passwords(value.text);
  }
  for (json::Value& child : value.children) mask(child);
}

/// Whether a text in M begins as a connection string or a URL does, as opposed to SQL or prose.
bool is_connection(std::string_view text) {
  const std::size_t end = text.find_first_of("=:");
  if (end == std::string_view::npos) return false;
  if (text[end] == ':') {
    // Only a user's password counts, not an @ in the path.
    return text.substr(end).starts_with("://") && !text.substr(0, end).contains(' ') &&
           (text.find('@') < text.find('/', end + 3) || text.contains('='));
  }
  return std::ranges::count(trim(text.substr(0, end)), ' ') <= 2;
}

/// The length of the comment that M text begins with, or 0.
std::size_t comment_length(std::string_view text) {
  if (!text.starts_with("//") && !text.starts_with("/*")) return 0;
  return std::min(text.find(text[1] == '/' ? "\n" : "*/", 2), text.size());
}

/// Whether M code ends as in `[PWD = ` or `Headers = [Authorization = `. A `Token` is too often no secret.
bool assigns_secret(std::string_view code) {
  constexpr std::string_view kNames[] = {"password", "pwd", "apikey", "api-key", "api_key", "authorization"};
  code = trim(code);
  if (!code.ends_with('=')) return false;
  code = trim(code.substr(0, code.size() - 1));
  if (code.ends_with('"')) code.remove_suffix(1);  // #"x-api-key"
  return std::ranges::any_of(kNames, [&](std::string_view name) {
    return code.size() >= name.size() && equals_ignoring_case(code.substr(code.size() - name.size()), name);
  });
}

/// Masks the passwords in the texts of M, those in comments included.
std::string mask_m(std::string_view text, bool in_comment = false) {
  std::string shown;
  while (!text.empty()) {
    std::size_t length = 1;
    if (const std::size_t comment = in_comment ? 0 : comment_length(text)) {
      length = comment;
      shown += mask_m(text.substr(0, length), true);
    } else if (text[0] == '"') {
      std::size_t end = text.find('"', 1);
      while (end != std::string_view::npos && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
      const std::string_view inner = text.substr(1, std::min(end, text.size()) - 1);
      length = std::min(inner.size() + 2, text.size());
      if (!inner.empty() && assigns_secret(shown)) {
        shown += '"' + std::string(kPasswordMask);
      } else {
        shown += '"' + (is_connection(inner) ? source::without_passwords(inner) : std::string(inner));
      }
      if (end != std::string_view::npos) shown += '"';
    } else {
      shown += text[0];
    }
    text.remove_prefix(length);
  }
  return shown;
}

/// The properties of an object that may hold a password.
std::vector<std::string_view> guarded(const Object& object) {
  switch (object.type()) {
    case Type::DataSource:
      return {"connectionString", "connectionDetails", "options", "credential", "contextExpression"};
    case Type::Expression: return {"expression"};
    case Type::RefreshPolicy: return {"sourceExpression", "pollingExpression"};
    case Type::Annotation:
      if (equals_ignoring_case(object.name(), assl::kPolicy) || equals_ignoring_case(object.name(), assl::kRows))
        return {"value"};
      if (equals_ignoring_case(object.name(), model::kWebhook)) return {"value"};
      return {};
    case Type::PartitionSource:
      if (object.text("type") == "m") return {"expression"};
      [[fallthrough]];
    default: return {};
  }
}

/// Its members may be M. One that has no password stays as it is written.
std::string mask_policy(std::string_view text) {
  json::Value value;
  try {
    value = json::parse(text);
  } catch (const Error&) {
    return source::without_passwords(text);
  }
  bool has_password = false;
  const auto mask_text = [&](json::Value& one) {
    std::string masked = mask_m(one.text);
    has_password |= masked != one.text;
    one.text = std::move(masked);
  };
  for (json::Value& member : value.children) {
    mask_text(member);
    std::ranges::for_each(member.children, mask_text);
  }
  return has_password ? json::write(value, false) : std::string(text);
}

std::string shown(const Object& object, std::string_view property) {
  const std::string_view text = object.text(property);
  if (text.empty()) return "";
  if (object.type() == Type::Annotation) {
    return equals_ignoring_case(object.name(), model::kWebhook) ? model::webhook_to_show(text) : mask_policy(text);
  }
  if (property == "connectionString") return source::without_passwords(text);
  if (info(object.type()).find(property)->kind != Property::Kind::Json) return mask_m(text);
  json::Value value = json::parse(text);
  if (property == "credential") std::erase_if(value.children, is_secret);
  mask(value);
  return json::write(value, false);
}

/// A credential that names the same user and has no secrets gets those of the stored one.
void restore_credential(Object& source, const Object& stored) {
  if (!source.has("credential") || !stored.has("credential")) return;
  json::Value given = json::parse(source.text("credential"));
  const json::Value old = json::parse(stored.text("credential"));
  if (given.kind != json::Value::Kind::Object || old.kind != given.kind) return;
  std::erase_if(given.children, [](const json::Value& member) { return member.text == kPasswordMask; });
  if (std::ranges::any_of(given.children, is_secret) || std::ranges::none_of(old.children, is_secret)) return;
  for (const std::string_view name : {"AuthenticationKind", "Username"}) {
    const auto value = [&](const json::Value& credential) {
      return credential.find(name) == nullptr ? "" : credential.find(name)->text;
    };
    if (!equals_ignoring_case(value(given), value(old))) return;
  }
  if (shown(source, "credential") == shown(stored, "credential")) {
    return source.set("credential", std::string(stored.text("credential")));
  }
  std::ranges::copy_if(old.children, std::back_inserter(given.children), is_secret);
  source.set("credential", json::write(given, false));
}

}  // namespace

Object without_passwords(Object object) {
  if (object.type() == Type::DataSource) object.erase("password");
  for (const std::string_view property : guarded(object)) {
    if (std::string text = shown(object, property); text != object.text(property))
      object.set(property, std::move(text));
  }
  for (const Property& property : info(object.type()).properties) {
    for (std::size_t i = 0; i < object.children(property).size(); ++i) {
      Object child = without_passwords(object.children(property)[i]);
      if (!child.shares(object.children(property)[i])) object.edit(property.name)[i] = std::move(child);
    }
  }
  return object;
}

bool same_connection(const Object& left, const Object& right) {
  return assl::same_connection(left.text("connectionString"), right.text("connectionString")) &&
         shown(left, "connectionDetails") == shown(right, "connectionDetails");
}

void restore_passwords(Object& object, const Object& stored) {
  const bool is_source = object.type() == Type::DataSource;
  const bool same_server = !is_source || same_connection(object, stored);
  if (is_source && same_server) {
    if ((!object.has("password") || object.text("password") == kPasswordMask) && stored.has("password") &&
        equals_ignoring_case(object.text("account"), stored.text("account"))) {
      object.set("password", std::string(stored.text("password")));
    }
    restore_credential(object, stored);
  }
  for (const std::string_view property : guarded(object)) {
    if (!object.text(property).contains(kPasswordMask)) continue;
    const std::string hidden = shown(stored, property);
    if (hidden == stored.text(property) || (!is_source && !hidden.contains(kPasswordMask))) continue;
    if (!same_server || (property != "connectionString" && hidden != object.text(property))) {
      fail(ErrorKind::Invalid, "The {} of {} was changed, but has {} in place of its password. Give the password.",
           property, object.type() == Type::PartitionSource ? "a partition" : describe(object), kPasswordMask);
    }
    object.set(property, std::string(stored.text(property)));
  }
}

std::string m_without_passwords(std::string_view text) { return mask_m(text); }

}  // namespace ck::tmsl
