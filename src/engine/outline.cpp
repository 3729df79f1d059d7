#include "engine/outline.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ck::engine {
namespace {

constexpr std::size_t kLength = 4000;

std::string_view beginning(std::string_view text) {
  if (text.size() <= kLength) return text;
  std::size_t end = kLength;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Within a UTF-8 character.
  return text.substr(0, end);
}

void write_outline(const xml::Element& element, std::string& out) {
  out += '<' + element.name + '>';
  if (element.name.ends_with("ID") || element.name.ends_with("Type")) xml::escape(beginning(element.text), out);
  for (const xml::Element& child : element.children) {
    if (out.size() > kLength) return;
    if (child.name != "schema") write_outline(child, out);
  }
  out += "</" + element.name + '>';
}

constexpr auto kShownHolders =
    std::to_array<std::string_view>({"create", "createOrReplace", "alter", "delete", "refresh", "sequence",
                                     "mergePartitions", "operations", "object", "parentObject", "objects", "target"});
constexpr auto kShownTexts =
    std::to_array<std::string_view>({"type", "database", "table", "partition", "dataSource", "role"});
constexpr std::size_t kShownItems = 100;

json::Value shown_part(const json::Value& value) {
  json::Value shown{.kind = value.kind, .name = value.name, .text = value.text};
  for (const json::Value& child : value.children) {
    const auto is_it = [&](std::string_view name) { return equals_ignoring_case(child.name, name); };
    const bool is_shown = child.children.empty() ? std::ranges::any_of(kShownTexts, is_it)
                                                 : child.name.empty() || std::ranges::any_of(kShownHolders, is_it);
    if (is_shown && shown.children.size() < kShownItems) shown.children.push_back(shown_part(child));
  }
  return shown;
}

}  // namespace

std::string outline(const xml::Element& command) {
  std::string out;
  write_outline(command, out);
  return std::string(beginning(out));
}

std::string outline(const json::Value& command) {
  // The command's own name is shown whatever it is.
  json::Value shown = json::object();
  for (const json::Value& named : command.children) {
    if (named.kind == json::Value::Kind::Object) shown.children.push_back(shown_part(named));
  }
  return std::string(beginning(json::write(shown, false)));
}

std::string outline(std::string_view statement) { return std::string(beginning(statement)); }

}  // namespace ck::engine
