#include "random/history_source.h"

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "support/folder.h"

namespace ck::history {
namespace {

/// Keys are drawn from 1 to this. About two thirds of them are members at any time.
int key_limit(const std::string& table) {
  return table == "customer" ? 90 : table == "city" || table == "zone" ? 10 : 24;
}

std::string field(int value) { return value == kNull ? "" : std::to_string(value); }

}  // namespace

Source::Source(std::string folder, std::string drafts, std::string fact_table,
               const std::vector<std::string>& member_tables, unsigned seed)
    : folder_(std::move(folder)), drafts_(std::move(drafts)), fact_table_(std::move(fact_table)), dice_(seed) {
  for (const std::string& table : member_tables) {
    Members& members = members_[table];
    for (int id = 1; id <= kPinned; ++id) members[id] = {format("{} {}", table, id), id, id};
    for (int id = kPinned + 1; id <= key_limit(table) * 2 / 3; ++id) members[id] = make_member(table, id);
    write_members(table);
  }
}

Member Source::make_member(const std::string& table, int id) {
  Member member{format("{} {}.{}", table, id, ++names_), 1 + dice_.below(kPinned + 1), make_key("zone")};
  if (table == "customer") member.parent = dice_.pick(members_.at("city")).first;
  if (table == "day") member.parent = 1 + id % kPinned;
  // A boss has a lower key, so that no mixture of old and new rows has a cycle.
  if (table == "staff") member.parent = std::prev(members_.at(table).lower_bound(2 + dice_.below(id - 1)))->first;
  return member;
}

void Source::delete_member(const std::string& table, int id) {
  const int heir = table == "staff" ? members_.at(table).at(id).parent : 1;
  members_.at(table).erase(id);
  if (table != "staff" && table != "city") return;
  const std::string children = table == "city" ? "customer" : table;
  for (auto& [child, member] : members_.at(children)) {
    if (member.parent == id) member.parent = heir;
  }
  write_members(children);
}

void Source::change_members(const std::string& table, bool rigid_too) {
  Members& members = members_.at(table);
  const bool may_move = table != "day";
  for (int changes = dice_.below(4); changes > 0; --changes) {
    const int id = 1 + dice_.below(key_limit(table));
    const Member other = make_member(table, std::max(id, kPinned + 1));
    const auto [found, added] = members.try_emplace(id, other);
    if (added) continue;
    switch (id > kPinned && may_move ? dice_.below(4) : 0) {
      case 0: found->second.name = other.name; break;
      case 1: found->second.parent = other.parent; break;
      case 2: found->second.side = other.side; break;
      default: delete_member(table, id);
    }
  }
  if (rigid_too && dice_.one_in(2)) {
    members.erase(kPinned + 1);
  } else if (rigid_too) {
    ++members.at(kPinned + 1).parent;
  }
  write_members(table);
}

void Source::restore(const std::string& table, const Members& members) {
  members_.at(table) = members;
  write_members(table);
}

int Source::make_key(const std::string& table) { return 1 + dice_.below(key_limit(table)); }

int Source::insert_facts(int bucket, int count) {
  ++batches_;
  // So that a load brings keys and distinct values that no other has seen, whoever makes it.
  const int novel = 1000 + dice_.below(1'000'000);
  const auto key = [&](const std::string& table) {
    return dice_.one_in(25) ? kNull : dice_.one_in(15) ? novel : make_key(table);
  };
  const int run = count > 1000 ? 150 : 1;
  Fact fact{};
  for (int i = 0; i < count; ++i) {
    if (i == 0 || dice_.one_in(run)) fact.customer = key("customer");
    if (i == 0 || dice_.one_in(2 * run - 1)) fact.staff = key("staff");
    if (i == 0 || dice_.one_in(2 * run - 1)) fact.day = key("day");
    fact.amount = dice_.below(2'000'000) - 500'000;
    fact.code = dice_.one_in(3) ? novel + dice_.below(5) : dice_.below(30);
    rows_.push_back({bucket, batches_, fact});
  }
  write_facts();
  return batches_;
}

void Source::edit_and_delete_facts() {
  for (int i = 0; i < 10 && !rows_.empty(); ++i) {
    dice_.pick(rows_).fact.amount += 1 + dice_.below(1000);
    dice_.pick(rows_).fact.customer = make_key("customer");
    rows_.erase(rows_.begin() + dice_.below(rows_.size()));
  }
  write_facts();
}

std::string Source::query(int bucket, std::optional<int> batch) const {
  return format("SELECT * FROM {} WHERE bucket = {}{}", fact_table_, bucket,
                batch ? format(" AND batch = {}", *batch) : "");
}

Load Source::read(int bucket, std::optional<int> batch) const {
  Load load{query(bucket, batch)};
  for (const Row& row : rows_) {
    if (row.bucket == bucket && row.batch == batch.value_or(row.batch)) load.rows.push_back(row.fact);
  }
  return load;
}

void Source::write_members(const std::string& table) const {
  std::string text = "id,name,parent,side\n";
  for (const auto& [id, member] : members_.at(table))
    text += format("{},{},{},{}\n", id, member.name, member.parent, member.side);
  replace_file(table, text);
}

void Source::write_facts() const {
  std::string text = "bucket,batch,customer,staff,day,amount,code\n";
  for (const auto& [bucket, batch, fact] : rows_) {
    text += format("{},{},{},{},{},{},{}\n", bucket, batch, field(fact.customer), field(fact.staff), field(fact.day),
                   fact.amount, fact.code);
  }
  replace_file(fact_table_, text);
}

void Source::replace_file(const std::string& table, const std::string& text) const {
  const std::string draft = format("{}/{}", drafts_, table);
  tools::write_file(draft, text);
  check(std::rename(draft.c_str(), format("{}/{}.csv", folder_, table).c_str()) == 0, "a source file is replaced");
}

}  // namespace ck::history
