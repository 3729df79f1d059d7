#include "model/cube/feed.h"

#include <array>

#include "model/tabular/json.h"

namespace ck::assl {
namespace {

using Rows = mining::Feed::Rows;

constexpr auto kTexts = std::to_array<std::pair<const char*, std::string Rows::*>>({{"dataSource", &Rows::source},
                                                                                    {"query", &Rows::query},
                                                                                    {"table", &Rows::table},
                                                                                    {"relate", &Rows::case_column},
                                                                                    {"to", &Rows::own_column}});

Rows read_rows(const json::Value& object) {
  object.allow_only({"dataSource", "query", "columns", "table", "relate", "to"});
  Rows rows;
  for (const auto& [name, member] : kTexts) {
    if (const json::Value* value = object.find(name)) rows.*member = value->lines();
  }
  for (const json::Value& column : object.required("columns").items()) rows.targets.push_back(column.string());
  return rows;
}

}  // namespace

mining::Feed read_feed(std::string_view text) {
  mining::Feed feed;
  try {
    const json::Value object = json::parse(text);
    object.allow_only({"rows"});
    for (const json::Value& item : object.required("rows").items()) {
      const bool is_first = feed.rows.empty();
      if (feed.rows.emplace_back(read_rows(item)).table.empty() != is_first) {
        item.reject("the rows of the cases come first, and all others name a nested table");
      }
    }
    if (feed.rows.empty()) object.reject("it has no rows");
  } catch (const Error& error) {
    fail(ErrorKind::Invalid, "The feed of a mining structure cannot be read. {}", error.what());
  }
  return feed;
}

std::string write_feed(const mining::Feed& feed) {
  json::Value all = json::array();
  for (const Rows& rows : feed.rows) {
    json::Value& object = all.children.emplace_back(json::object());
    for (const auto& [name, member] : kTexts) {
      if (!(rows.*member).empty()) object.add(name, json::string(rows.*member));
    }
    json::Value& columns = object.add("columns", json::array());
    for (const std::string& target : rows.targets) columns.children.push_back(json::string(target));
  }
  json::Value whole = json::object();
  whole.add("rows", std::move(all));
  return json::write(whole, false);
}

}  // namespace ck::assl
