#include "refresh/totals/check.h"

#include <set>

#include "base/text.h"

namespace ck::refresh {
namespace {

/// A millionth of a percent is one row in a hundred million.
constexpr int kMostPlaces = 8;

std::string text_of(const json::Value& object, std::string_view member) {
  const json::Value* value = object.find(member);
  if (value == nullptr) return "";
  std::string text(trim(value->lines()));
  if (text.empty()) value->reject("'{}' is empty", member);
  return text;
}

}  // namespace

Share::Share(const json::Value& value) {
  std::string_view text = trim(value.kind == json::Value::Kind::Number ? value.text : value.string());
  const bool is_percent = text.ends_with('%');
  if (is_percent) text = trim(text.substr(0, text.size() - 1));
  const std::optional<Decimal> number = Decimal::parse(text);
  // A bare 1 could be meant as 1%, and would let everything pass.
  if (!number || number->scale > kMostPlaces || number->units < 0 ||
      number->units > (is_percent ? 100 * power_of_ten(number->scale) : power_of_ten(number->scale) - 1)) {
    value.reject("'{:.50}' is no share. Write a percentage such as 0.5%, or a fraction below 1 such as 0.005",
                 value.text);
  }
  percent_ = {number->units * (is_percent ? 1 : 100), number->scale};
}

bool Share::admits(std::uint64_t part, std::uint64_t whole) const {
  return Int128{part} * 100 * power_of_ten(percent_.scale) <= percent_.units * whole;
}

std::string Share::text() const { return percent_.to_string() + "%"; }

std::string Check::rule() const {
  if (!max_unknown) return cube.empty() ? assertion : format("{} in cube '{}'", assertion, cube);
  return format("at most {} unknown{} in {}", max_unknown->text(), link.empty() ? "" : format(" by '{}'", link),
                table.empty() ? "each table" : format("'{}'", table));
}

Check read_check(const json::Value& object) {
  object.allow_only({"name", "maxUnknown", "table", "link", "assert", "cube"});
  object.required("name");
  Check result{.name = text_of(object, "name"),
               .table = text_of(object, "table"),
               .link = text_of(object, "link"),
               .assertion = text_of(object, "assert"),
               .cube = text_of(object, "cube")};
  if (const json::Value* share = object.find("maxUnknown")) result.max_unknown.emplace(*share);
  if (result.max_unknown.has_value() == !result.assertion.empty())
    object.reject("the check '{}' needs either 'maxUnknown' or 'assert'", result.name);
  if (result.max_unknown && !result.cube.empty())
    object.reject("'cube' goes with 'assert'. To count the rows of one cube, give its name as 'table'");
  if (!result.max_unknown && !(result.table.empty() && result.link.empty()))
    object.reject("'table' and 'link' go with 'maxUnknown'");
  return result;
}

std::vector<Check> read_checks(const Annotations& annotations) {
  std::vector<Check> checks;
  const std::string* text = annotations.find(kChecks);
  if (text == nullptr) return checks;
  try {
    const json::Value list = json::parse(*text);
    std::set<std::string> names;
    for (const json::Value& item : list.items()) {
      checks.push_back(read_check(item));
      if (!names.insert(Collation().fold(checks.back().name)).second)
        item.reject("two checks are named '{}'", checks.back().name);
    }
  } catch (const Error& error) {
    fail(ErrorKind::Invalid, "The annotation {} is wrong. {}", kChecks, error.what());
  }
  return checks;
}

std::optional<std::string> write_checks(std::span<const Check> checks) {
  if (checks.empty()) return std::nullopt;
  json::Value list = json::array();
  for (const Check& one : checks) {
    json::Value& object = list.children.emplace_back(json::object());
    const auto add = [&](const char* member, const std::string& text) {
      if (!text.empty()) object.add(member, json::string(text));
    };
    add("name", one.name);
    add("maxUnknown", one.max_unknown ? one.max_unknown->text() : "");
    add("table", one.table);
    add("link", one.link);
    add("assert", one.assertion);
    add("cube", one.cube);
  }
  return json::write(list, false);
}

}  // namespace ck::refresh
