#include "model/cube/passwords.h"

#include <algorithm>

#include "base/text.h"
#include "model/cube/annotations.h"
#include "model/cube/object.h"
#include "model/cube/path.h"
#include "model/webhook.h"
#include "source/passwords.h"

namespace ck::assl {
namespace {

using source::kPasswordMask;

bool is_webhook(const xml::Element& element) {
  return element.name == "Annotation" && equals_ignoring_case(element.child_text("Name"), model::kWebhook);
}

void mask(xml::Element& element) {
  if (is_webhook(element)) set_property(element, "Value", model::webhook_to_show(element.child_text("Value")));
  std::erase_if(element.children, [](const xml::Element& child) { return child.name == "Password"; });
  if (element.name.ends_with("ConnectionString")) element.text = source::without_passwords(element.text);
  for (xml::Element& child : element.children) mask(child);
}

std::vector<std::string> settings_but_passwords(std::string_view connection_string) {
  std::string shown = source::without_passwords(trim(connection_string));
  if (const std::size_t at = shown.find(ck::format(":{}@", kPasswordMask)); at != std::string::npos) {
    shown.erase(at, 1 + kPasswordMask.size());
  }
  std::vector<std::string> settings;
  for (std::string_view setting : split(shown, ';')) {
    setting = trim(setting);
    // A URL is one setting, and may end in its password.
    const bool secret = setting.ends_with(kPasswordMask) && std::ranges::count(setting, '=') == 1;
    if (!setting.empty() && (!secret || setting.contains("://"))) settings.emplace_back(setting);
  }
  return settings;
}

void restore_connection(xml::Element& source, const xml::Element& stored) {
  const std::string_view given = source.child_text("ConnectionString");
  const std::string_view old = stored.child_text("ConnectionString");
  const bool masked = given.contains(kPasswordMask);
  const bool removed = source.child_text("ConnectionStringSecurity") == "PasswordRemoved" && !has_password(given);
  if (!(masked || removed) || !has_password(old)) return;
  if (same_connection(given, old)) return set_property(source, "ConnectionString", old);
  if (!masked) return;
  fail(ErrorKind::Invalid,
       "The connection string of data source '{}' was changed, but has {} in place of its password. Give the password.",
       name_of(source), kPasswordMask);
}

void restore_account(xml::Element& impersonation, const xml::Element* stored) {
  if (stored == nullptr || impersonation.child("Password") != nullptr) return;
  const xml::Element* password = stored->child("Password");
  if (password != nullptr && equals_ignoring_case(impersonation.child_text("Account"), stored->child_text("Account"))) {
    impersonation.children.push_back(*password);
  }
}

void restore_webhook(xml::Element& object, const xml::Element& stored) {
  const xml::Element* given = find_annotation(object, model::kWebhook);
  const xml::Element* old = find_annotation(stored, model::kWebhook);
  if (given == nullptr || old == nullptr || !given->child_text("Value").contains(kPasswordMask)) return;
  if (given->child_text("Value") != model::webhook_to_show(old->child_text("Value"))) {
    fail(ErrorKind::Invalid, "The annotation {} was changed, but has {} in its URL. Give the whole URL.",
         model::kWebhook, kPasswordMask);
  }
  set_annotation(object, model::kWebhook, std::string(old->child_text("Value")));
}

}  // namespace

xml::Element without_passwords(xml::Element element) {
  mask(element);
  return element;
}

bool same_connection(std::string_view left, std::string_view right) {
  return settings_but_passwords(left) == settings_but_passwords(right);
}

bool has_password(std::string_view connection_string) {
  return !connection_string.contains(kPasswordMask) &&
         source::without_passwords(connection_string) != connection_string;
}

void restore_passwords(xml::Element& object, const xml::Element& stored) {
  restore_connection(object, stored);
  restore_webhook(object, stored);
  for (xml::Element& child : object.children) {
    if (child.name.ends_with("ImpersonationInfo")) restore_account(child, stored.child(child.name));
    if (child.name != "DataSources" && child.name != "Assemblies") continue;
    const Siblings old(stored.items(child.name));
    for (xml::Element& item : child.children) {
      if (const xml::Element* twin = old.find(id_of(item))) restore_passwords(item, *twin);
    }
  }
}

void note_masked_passwords(model::Database& database) {
  for (const star::DataSource& source : database.schema.sources) {
    if (!source.connection_string.contains(kPasswordMask)) continue;
    database.notices.push_back(
        ck::format("Data source '{}' has {} in place of its password. Set the password, or redirect the source.",
                   source.name, kPasswordMask));
  }
}

}  // namespace ck::assl
