#include "cli/inventory.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/collation.h"
#include "base/text.h"
#include "model/spellings.h"

namespace ck::cli {
namespace {

using assl::Kind;
using Item = Inventory::Item;

constexpr std::size_t kChoicesShown = 8;
constexpr int kFirstTmslLevel = 1200;

Item read_item(const engine::Rowset& rowset, std::size_t row) {
  Item item{.row = row, .is_tabular = rowset.at(row, "DATABASE_TYPE") == "Tabular"};
  item.takes_tmsl = item.is_tabular && rowset.at(row, "COMPATIBILITY_LEVEL").integer() >= kFirstTmslLevel;
  const auto add = [&](Kind kind, std::string_view prefix) {
    item.path.steps.push_back({kind, to_text(rowset.at(row, ck::format("{}_ID", prefix)))});
    item.names.push_back(to_text(rowset.at(row, ck::format("{}_NAME", prefix))));
  };
  const std::string type = to_text(rowset.at(row, "OBJECT_TYPE"));
  const auto info = std::ranges::find(assl::kinds(), type == "Table" ? "Dimension" : type, &assl::KindInfo::element);
  check(info != assl::kinds().end(), "every object has a known type");
  if (info->kind != Kind::Database) add(Kind::Database, "DATABASE");
  if (item.is_tabular) {
    if (info->kind == Kind::Partition) add(Kind::Dimension, "TABLE");
  } else {
    if (info->kind == Kind::MeasureGroup || info->kind == Kind::Partition) add(Kind::Cube, "CUBE");
    if (info->kind == Kind::Partition) add(Kind::MeasureGroup, "MEASUREGROUP");
    if (info->kind == Kind::MiningModel) add(Kind::MiningStructure, "STRUCTURE");
  }
  add(info->kind, "OBJECT");
  return item;
}

std::string database_id(const Inventory& inventory, std::string_view wanted) {
  std::vector<std::string> names;
  std::string by_id;
  std::string damage;  // A damaged database's name may be unreadable, so it may be the one that is wanted.
  for (const Item& item : inventory.items()) {
    if (item.path.kind() != Kind::Database) continue;
    if (Collation().equal(item.names[0], wanted)) return item.path.steps[0].id;
    if (equals_ignoring_case(item.path.steps[0].id, wanted)) by_id = item.path.steps[0].id;
    names.push_back(item.names[0]);
    if (const Value& error = inventory.at(item, "ERROR"); !error.is_null()) damage += " " + to_text(error);
  }
  if (!by_id.empty()) return by_id;
  fail(ErrorKind::NotFound, "There is no database '{}'. {}.{}", wanted,
       names.empty() ? "None is deployed" : "These are deployed: " + join(names, ", "), damage);
}

std::vector<std::string> spellings_of(const Item& item) {
  std::vector<model::NameAndId> path;
  for (std::size_t step = 1; step < item.names.size(); ++step)
    path.push_back({item.names[step], item.path.steps[step].id});
  return model::spellings_of(word_for(item), path);
}

}  // namespace

std::string_view word_for(const Item& item) { return item.noun().substr(item.noun().rfind(' ') + 1); }

std::string reference_to(const Item& item) {
  return ck::format("{}:{}", word_for(item), join(std::span(item.names).subspan(1), "/"));
}

Inventory::Inventory(Client& client, std::string_view database)
    : rowset_(client.send({.body = engine::Discover{"CUBEKILN_OBJECTS"}}).rowset()) {
  for (std::size_t row = 0; row < rowset_.rows.size(); ++row) items_.push_back(read_item(rowset_, row));
  if (database.empty()) return;
  const std::string id = database_id(*this, database);
  std::erase_if(items_, [&](const Item& item) { return item.path.steps[0].id != id; });
}

Table Inventory::table(const std::vector<Item>& items) const {
  engine::Rowset chosen{rowset_.columns};
  for (const Item& item : items) chosen.rows.push_back(rowset_.rows[item.row]);
  return table_of(chosen);
}

std::vector<Item> Inventory::resolve(const std::vector<std::string>& references) const {
  std::unordered_map<std::string, std::vector<std::size_t>> matches;
  for (const std::string& reference : references) matches[Collation().fold(reference)];
  for (std::size_t index = 0; index < items_.size(); ++index) {
    if (items_[index].path.kind() == Kind::Database) continue;
    for (const std::string& spelling : spellings_of(items_[index])) {
      if (const auto entry = matches.find(spelling); entry != matches.end()) entry->second.push_back(index);
    }
  }
  std::vector<Item> items;
  items.reserve(references.size());
  for (const std::string& reference : references)
    items.push_back(choose(reference, matches[Collation().fold(reference)]));
  return items;
}

std::vector<Item> Inventory::find(const std::vector<Item>& earlier) const {
  std::unordered_set<std::string> wanted;
  for (const Item& item : earlier) wanted.insert(assl::describe(item.path));
  std::vector<Item> found;
  for (const Item& item : items_) {
    if (wanted.contains(assl::describe(item.path))) found.push_back(item);
  }
  return found;
}

const Item& Inventory::choose(const std::string& reference, const std::vector<std::size_t>& matches) const {
  if (matches.empty()) {
    fail(ErrorKind::NotFound, "Database '{}' has no {} or partition '{}'. `cubekiln status` lists them.",
         items_.front().names[0], items_.front().is_tabular ? "table" : "dimension, cube, measure group", reference);
  }
  // A measure group is often named like its only partition. If the first match holds nothing but a single line of
  // descendants that takes in the last, they all mean the same.
  const auto depth = [&](std::size_t index) { return index < items_.size() ? items_[index].names.size() : 0; };
  std::size_t end = matches.front() + 1;
  while (depth(end) > depth(end - 1)) ++end;
  // A model often has the ID of its structure.
  const assl::Path& first = items_[matches.front()].path;
  const auto is_within = [&](std::size_t index) {
    return items_[index].path.id(Kind::MiningStructure) == first.steps.back().id;
  };
  if (first.kind() == Kind::MiningStructure && std::ranges::all_of(matches, is_within)) return items_[matches.front()];
  if (matches.size() == 1 || (matches.back() < end && depth(end) <= depth(matches.front()))) {
    return items_[matches.front()];
  }
  std::vector<std::string> choices;
  for (const std::size_t index : matches) {
    if (choices.size() < kChoicesShown) choices.push_back(quote(reference_to(items_[index]), '"', '"'));
  }
  fail(ErrorKind::Invalid, "'{}' names {} objects. Say which: {}.", reference, matches.size(), join(choices, ", "));
}

}  // namespace ck::cli
