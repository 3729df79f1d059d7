#include "random/history_judge.h"

#include "base/error.h"
#include "base/text.h"
#include "support/folder.h"

namespace ck::history {
namespace {

struct Attribute {
  std::string_view mdx, key, caption;
};
/// By dimension. A fact whose key is not in a dimension has nulls there.
const std::vector<Attribute> kAttributes[] = {
    {{"[Customer].[Customer]", "customer.id", "customer.name"},
     {"[Customer].[City]", "city.id", "city.name"},
     {"[Customer].[Country]", "city.parent", "city.parent"}},
    {{"[Zone].[Zone]", "zone.id", "zone.name"}, {"[Zone].[Area]", "zone.parent", "zone.parent"}},
    {{"[Day].[Day]", "day.id", "day.name"}, {"[Day].[Month]", "day.parent", "day.parent"}},
    {{"[Staff].[Tree]", "chief.id", "chief.name"}},
};

struct Measure {
  std::string_view name, aggregate, group;
};
constexpr Measure kMeasures[] = {
    {"Codes", "count(DISTINCT code)", "Sales"},
    {"Amount", "sum(amount)", "Sales"},
    {"Rows", "count(*)", "Sales"},
    {"Least", "min(amount)", "Sales"},
    {"Most", "max(amount)", "Sales"},
    {"Visitors", "count(DISTINCT facts.customer)", "Visits"},
    {"Total", "sum(amount)", "Totals"},
    {"Lines", "count(*)", "Totals"},
};

/// Pairs each member of the staff with itself and with everyone above it.
constexpr std::string_view kChiefs = R"(
  LEFT JOIN (WITH RECURSIVE up(member, id, name, parent) AS (
      SELECT id, id, name, parent FROM staff
      UNION SELECT up.member, staff.id, staff.name, staff.parent FROM up JOIN staff ON staff.id = up.parent)
    FROM up) chief ON chief.member = facts.staff)";

}  // namespace

Question::Question(Dice& dice) {
  std::vector<std::string> sets, filters, columns, conditions = {"true"};
  std::string_view chiefs;
  for (const std::vector<Attribute>& dimension : kAttributes) {
    const int use = dice.below(7);
    if (use > 2) continue;
    const auto& [name, key, caption] = dice.pick(dimension);
    if (key == "chief.id") chiefs = kChiefs;
    if (use == 0) {
      sets.push_back(format("({0}.Members - {0}.[All])", name));
      columns.push_back(format("coalesce({}::TEXT, 'Unknown')", caption));
    } else if (dice.one_in(5)) {
      filters.push_back(format("{}.UnknownMember", name));
      conditions.push_back(format("{} IS NULL", key));
    } else {
      const int pinned = 1 + dice.below(kPinned);
      filters.push_back(format("{}.&[{}]", name, pinned));
      conditions.push_back(format("{} = {}", key, pinned));
    }
  }
  // A distinct count beside other measures needs the facts, so most questions leave it out.
  const bool codes = dice.one_in(4);
  std::vector<std::string> measures;
  for (const auto& [name, aggregate, group] : std::span(kMeasures).subspan(codes ? 0 : 1)) {
    measures.push_back(format("[{}]", name));
    columns.push_back(format("if(bool_or(part = '{0}'), {1} FILTER (part = '{0}'), NULL)", group, aggregate));
  }
  mdx = format("SELECT {{{}}} ON 0{} FROM [C]{}", join(measures, ", "),
               sets.empty() ? "" : ", NON EMPTY " + join(sets, " * ") + " ON 1",
               filters.empty() ? "" : " WHERE (" + join(filters, ", ") + ")");
  sql = format(
      "SELECT {} FROM facts LEFT JOIN customer ON customer.id = facts.customer "
      "LEFT JOIN city ON city.id = customer.parent LEFT JOIN zone ON zone.id = customer.side "
      "LEFT JOIN day ON day.id = facts.day {} WHERE {} GROUP BY ALL HAVING count(*) > 0",
      join(columns, ", "), chiefs, join(conditions, " AND "));
}

Judge::Judge(std::span<const Version> versions, const std::string& folder) {
  std::string facts = "load,part,customer,staff,day,amount,code\n", members = "state,id,name,parent,side\n";
  const auto is_new = [&](const void* item) { return ids_.try_emplace(item, ids_.size()).second; };
  const auto add = [&](const Holdings& holdings) {
    for (const auto& [name, table] : holdings.tables) {
      if (!is_new(table.get())) continue;
      for (const auto& [id, member] : *table)
        members += format("{},{},{},{},{}\n", ids_[table.get()], id, member.name, member.parent, member.side);
    }
    for (const auto& [name, partition] : holdings.partitions) {
      for (const auto& load : partition.loads) {
        if (!is_new(load.get())) continue;
        for (const auto& [customer, staff, day, amount, code] : load->rows) {
          facts +=
              format("{},{},{},{},{},{},{}\n", ids_[load.get()], partition.group, customer, staff, day, amount, code);
        }
      }
    }
  };
  for (const Version& version : versions) {
    for (const auto& holdings : version) add(*holdings);
  }
  tools::write_file(folder + "/facts.csv", facts);
  tools::write_file(folder + "/members.csv", members);
  duck_.run(
      format("SET threads = 1; SET file_search_path = {}; CREATE TABLE all_facts AS FROM 'facts.csv'; "
             "CREATE TABLE all_members AS FROM 'members.csv'",
             tools::sql_text(folder)));
}

const tools::Rows& Judge::answer(const Question& question, const Version& version) {
  std::string tables, loads;
  for (const auto& holdings : version) {
    for (const auto& [name, table] : holdings->tables)
      tables += format("{} AS (FROM all_members WHERE state = {}), ", name, ids_.at(table.get()));
    for (const auto& [name, partition] : holdings->partitions) {
      for (const auto& load : partition.loads) loads += format("{}, ", ids_.at(load.get()));
    }
  }
  const std::string sql =
      format("WITH {} facts AS (FROM all_facts WHERE list_contains([{}], load)) {}", tables, loads, question.sql);
  const auto found = answers_.find(sql);
  return found != answers_.end() ? found->second : answers_[sql] = duck_.query(sql);
}

}  // namespace ck::history
