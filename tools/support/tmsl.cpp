#include "support/tmsl.h"

#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "model/cube/path.h"
#include "model/tabular/tom/rows.h"
#include "support/tabular_sketch.h"
#include "support/words.h"

namespace ck::tools {
namespace {

/// Takes the word off the front of `text`, if it is there.
bool take_if(std::string_view& text, std::string_view word) {
  std::string_view rest = text;
  if (trim(rest).empty() || take_word(rest).value != word) return false;
  text = rest;
  return true;
}

}  // namespace

TabularPath take_tabular_object(std::string_view& text) {
  if (trim(text).empty() || take_if(text, "database")) return {};
  TabularPath path{take_word(text).value};
  const std::string names = take_word(text).value;
  if (names.empty()) fail(ErrorKind::Invalid, "'{}' is not database, table T or partition T/P.", path.kind);
  const std::size_t slash = path.kind == "table" ? std::string::npos : names.find('/');
  path.table = names.substr(0, slash);
  if (path.kind != "table") path.name = names.substr(slash + 1);
  return path;
}

std::string TmslWriter::object(const TabularPath& path) const {
  std::string members = R"("database": )" + json_text(database);
  if (!path.table.empty()) members += R"(, "table": )" + json_text(path.table);
  if (!path.name.empty()) members += format(R"(, "{}": {})", path.kind, json_text(path.name));
  return "{" + members + "}";
}

std::string TmslWriter::refresh(std::string_view text) const {
  const std::string type = take_word(text).value;
  std::vector<std::string> objects;
  std::string overrides;
  do {
    objects.push_back(object(take_tabular_object(text)));
    const bool is_m = take_if(text, "m");
    if (!take_if(text, "as")) continue;
    overrides = format(R"(, "overrides": [{{"partitions": [{{"originalObject": {}, "source": {{{}: {}}}}}]}}])",
                       objects.back(), is_m ? R"("type": "m", "expression")" : R"("query")", json_text(trim(text)));
    break;
  } while (!trim(text).empty());
  return format(R"({{"refresh": {{"type": {}, "objects": [{}]{}}}}})", json_text(type), join(objects, ", "), overrides);
}

std::string TmslWriter::create_or_replace(std::string_view definition) const {
  return format(R"({{"createOrReplace": {{"object": {}, "database": {}}}}})", object({}), definition);
}

std::string TmslWriter::tom(std::string_view lines) const {
  const auto element = [](std::string_view name, std::string_view text = "") {
    return xml::Element{.space = std::string(tom::kSpace), .name = std::string(name), .text = std::string(text)};
  };
  xml::Element batch{.space = std::string(assl::kSpace), .name = "Batch"};
  const auto command = [&](std::string_view name) -> xml::Element& {
    if (batch.children.empty() || batch.children.back().name != name) {
      batch.children.emplace_back(element(name)).children = {element("DatabaseID", database)};
    }
    return batch.children.back();
  };
  for (const std::string& line : split(lines, '\n')) {
    const std::vector<Word> words = words_of(line);
    xml::Element& rowset = command(words.at(0).value).children.emplace_back(element(words.at(1).value));
    xml::Element& row = rowset.children.emplace_back(element("row"));
    for (const Word& cell : std::span(words).subspan(2)) row.children.push_back(element(cell.name, cell.value));
  }
  command("SequencePoint");
  return xml::to_string(batch);
}

std::string TmslWriter::expand(std::string_view text) const {
  constexpr std::string_view kMacros[] = {"object", "refresh", "text"};
  return expand_macros(text, kMacros, [&](std::string_view name, std::string_view argument) {
    return name == "refresh" ? refresh(argument)
           : name == "text"  ? json_text(argument)
                             : object(take_tabular_object(argument));
  });
}

}  // namespace ck::tools
