#include "engine/outline.h"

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
  if (element.name.ends_with("ID") || element.name == "Type") xml::escape(beginning(element.text), out);
  for (const xml::Element& child : element.children) {
    if (out.size() > kLength) return;
    write_outline(child, out);
  }
  out += "</" + element.name + '>';
}

}  // namespace

std::string outline(const xml::Element& command) {
  std::string out;
  write_outline(command, out);
  return std::string(beginning(out));
}

std::string outline(std::string_view statement) {
  return statement.starts_with('{') ? "{...}" : std::string(beginning(statement));
}

}  // namespace ck::engine
