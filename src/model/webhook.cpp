#include "model/webhook.h"

#include "model/tabular/json.h"
#include "source/passwords.h"
#include "source/web.h"

namespace ck::model {

std::string webhook_url_to_show(std::string_view url) {
  return format("{}/{}", web::Url(url).origin(), source::kPasswordMask);
}

std::string webhook_to_show(std::string_view value) {
  try {
    const json::Value given = json::parse(value);
    json::Value shown = json::object();
    shown.add("url", json::string(webhook_url_to_show(given.required("url").string())));
    if (const json::Value* age = given.find("staleAfter")) shown.add("staleAfter", json::string(age->string()));
    return json::write(shown, false);
  } catch (const Error&) {
    return std::string(source::kPasswordMask);
  }
}

}  // namespace ck::model
