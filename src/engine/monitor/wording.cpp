#include "engine/monitor/wording.h"

#include <algorithm>
#include <array>

#include "base/lexer.h"
#include "base/text.h"
#include "dax/query.h"
#include "dmx/statement.h"
#include "engine/dmv/dmv.h"
#include "engine/traces/tracer.h"
#include "source/passwords.h"

namespace ck::engine {
namespace {

using traces::clipped;
using traces::masked;

/// Other text may be anything, such as a command that has lost its first brace.
bool begins_as_query(std::string_view text) {
  std::string first;
  try {
    first = TokenStream(text, "MDX").peek().text;
  } catch (const Error&) {
    first = text.substr(0, text.find_first_of(" \t\r\n"));
  }
  return std::ranges::any_of(std::array{"SELECT", "WITH", "DRILLTHROUGH", "REFRESH"},
                             [&](const char* word) { return equals_ignoring_case(first, word); });
}

void write_item(std::string_view name, std::string_view value, std::string& out) {
  const std::string probe = ck::format("{}=x", name);
  const std::string element = xml::encode_name(name);
  out += '<' + element + '>';
  xml::escape(source::without_passwords(probe) == probe ? masked(value) : std::string(source::kPasswordMask), out);
  out += "</" + element + '>';
}

}  // namespace

Wording word(const Statement& query) {
  const std::string_view text = trim(query.text);
  if (dax::is_query(text)) return {"DAX", clipped(text)};
  if (!begins_as_query(text)) return {"MDX", "Text that does not begin as a query does"};
  if (dmx::classify(text, {}) == dmx::Kind::Query) return {"DMX", masked(text)};
  return dmv::is_meant(text) ? Wording{"SQL", masked(text)} : Wording{"MDX", clipped(text)};
}

Wording word(const Discover& discover) {
  std::string text;
  write_item("RequestType", discover.type, text);
  text += "<RestrictionList>";
  for (const auto& [name, values] : discover.restrictions) {
    for (const std::string& value : values) write_item(name, value, text);
  }
  return {discover.type, clipped(text + "</RestrictionList>")};
}

std::string word(const Properties& properties) {
  std::string text = "<PropertyList>";
  for (const auto& [name, value] : properties.items()) write_item(name, value, text);
  return clipped(text + "</PropertyList>");
}

std::string word_parameters(const Statement& query) {
  std::string text = "<Parameters>";
  for (const auto& [name, value] : query.parameters) write_item(name, to_text(value), text);
  return clipped(text + "</Parameters>");
}

}  // namespace ck::engine
