// Random requests, answered by the scanner on processed data and by looking at each sale in turn.

#include <map>
#include <set>

#include "data/dimension.h"
#include "process/run.h"
#include "process/warehouse.h"
#include "scan/scanner.h"
#include "store/store.h"

namespace ck::test {
namespace {

using Group = std::vector<star::Member>;
using Answer = std::map<Group, std::vector<std::string>>;
using Keys = std::array<std::optional<unsigned>, 5>;

/// Every way in which a sale's roles can be filled. A bridge that has no row for it leaves its role empty.
std::vector<Keys> paths_of(const Warehouse& warehouse, const Warehouse::Sale& sale) {
  std::vector<Keys> paths{{sale.keys[0], sale.keys[1], sale.keys[2]}};
  for (const std::size_t role : {Warehouse::Owner, Warehouse::Club}) {
    for (Keys path : std::vector(paths)) {
      for (const auto& [from, to] : role == Warehouse::Owner ? warehouse.holdings : warehouse.memberships) {
        path[role] = to;
        if (path[role - 1] == from) paths.push_back(path);
      }
    }
  }
  return paths;
}

std::set<Group> groups_of(const Warehouse& warehouse, const Warehouse::Sale& sale, const scan::Request& request) {
  std::set<Group> found;
  for (const Keys& path : paths_of(warehouse, sale)) {
    const auto members = [&](star::Field field) {
      return path[field.role] ? warehouse.members(field, *path[field.role]) : Group();
    };
    const auto passes = [&](const scan::Filter& filter) {
      for (std::size_t start = 0; start < filter.members.size(); start += filter.fields.size()) {
        bool matches = true;
        for (std::size_t i = 0; matches && i < filter.fields.size(); ++i) {
          const star::Member member = filter.members[start + i];
          matches = member == star::kAll || std::ranges::contains(members(filter.fields[i]), member);
        }
        if (matches) return true;
      }
      return false;
    };
    if (!std::ranges::all_of(request.filters, passes)) continue;
    std::vector<Group> groups(1);
    for (const star::Field field : request.group_by) {
      for (const Group& start : std::exchange(groups, {})) {
        for (const star::Member member : members(field)) groups.emplace_back(start).push_back(member);
      }
    }
    found.insert(groups.begin(), groups.end());
  }
  return found;
}

std::vector<std::string> measures_of(const std::vector<Warehouse::Sale>& sales) {
  Decimal amount{0, 2};
  Decimal sum;
  std::multiset<std::int64_t> large;
  std::set<unsigned> tickets;
  std::set<unsigned> accounts;
  for (const auto& sale : sales) {
    amount.units += sale.cents;
    sum.units += sale.large.value_or(0);
    if (sale.large) large.insert(*sale.large);
    tickets.insert(sale.ticket);
    accounts.insert(sale.keys[Warehouse::Account]);
  }
  using std::to_string;
  return {to_string(sales.size()),
          amount.to_string(),
          large.empty() ? "" : sum.to_string(),
          large.empty() ? "" : to_string(*large.begin()),
          large.empty() ? "" : to_string(*large.rbegin()),
          to_string(large.size()),
          to_string(tickets.size()),
          to_string(accounts.size())};
}

Answer expected(const Warehouse& warehouse, const scan::Request& request) {
  std::map<Group, std::vector<Warehouse::Sale>> groups;
  for (const auto& sale : warehouse.sales) {
    for (const Group& group : groups_of(warehouse, sale, request)) groups[group].push_back(sale);
  }
  Answer answer;
  for (const auto& [group, sales] : groups) {
    const auto all = measures_of(sales);
    auto& values = answer[group];
    for (const star::MeasureId measure : request.measures) values.push_back(all[measure]);
  }
  return answer;
}

Answer actual(const scan::Result& result) {
  Answer answer;
  for (std::size_t row = 0; row < result.rows; ++row) {
    Group group;
    for (const auto& members : result.members) group.push_back(members[row]);
    auto& values = answer[group];
    for (const auto& totals : result.totals) values.push_back(to_text(totals.value(row)));
  }
  return answer;
}

scan::Request random_request(std::mt19937& random, const data::Snapshot& snapshot) {
  const auto fields = [&](std::size_t count, bool one_role) {
    std::set<star::Field> chosen;
    star::RoleId role;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == 0 || !one_role) role = star::RoleId(random() % 8 % 5);
      chosen.insert({role, star::AttributeId(random() % snapshot.schema().dimension_of(role).attributes.size())});
    }
    return std::vector(chosen.begin(), chosen.end());
  };
  scan::Request request{Warehouse::kSales, fields(random() % 4, false)};
  for (auto count = random() % 3; count > 0; --count) {
    scan::Filter& filter = request.filters.emplace_back(fields(1 + random() % 5 / 2, random() % 2 == 0));
    for (auto tuples = random() % 12; tuples > 0; --tuples) {
      for (const star::Field field : filter.fields) {
        const star::Member count_with_unknown =
            snapshot.dimension(star::DimensionId(field.role))->unknown(field.attribute) + 1;
        filter.members.push_back(filter.fields.size() > 1 && random() % 4 == 0 ? star::kAll
                                                                               : random() % count_with_unknown);
      }
    }
  }
  for (std::size_t m = 0, limit = random() % 3 == 0 ? 8 : 6; m < limit; ++m) {
    if (random() % 4 != 0) request.measures.emplace_back(m);
  }
  return request;
}

/// Each partition has a transaction of its own, so the dictionaries grow in steps.
std::shared_ptr<const data::Snapshot> process_all(const Warehouse& warehouse, store::Store& store,
                                                  const process::Environment& environment) {
  auto snapshot = std::make_shared<data::Snapshot>(warehouse.model, store.current());
  for (std::size_t f = 0; f < snapshot->schema().facts.size(); ++f) {
    for (std::size_t p = 0; p < snapshot->schema().facts[f].partitions.size(); ++p) {
      const process::Command command{.partitions = {{star::FactId(f), p}}};
      const auto transaction = store.begin();
      process::run(process::make_plan(*snapshot, {&command, 1}, environment.settings), snapshot, environment,
                   *transaction, {});
      snapshot = std::make_shared<data::Snapshot>(warehouse.model, store.commit(*transaction), snapshot.get());
    }
  }
  return snapshot;
}

class RandomScan : public testing::TestWithParam<unsigned> {};

TEST_P(RandomScan, EqualsLookingAtEachRow) {
  std::mt19937 random(GetParam());
  const Scratch files;
  const Scratch data;
  const Warehouse warehouse(random, files);
  const Settings settings{.segment_rows = std::array<std::size_t, 3>{7, 64, 1000}[GetParam() % 3]};
  store::Store store(store::local_file_system(), data.path("db"));
  const auto snapshot = process_all(warehouse, store, {settings, {{files.path()}, data.path()}});
  const scan::Scanner scanner(snapshot, settings);
  std::map<Event::Kind, int> events;
  const Job job{{}, [&](const Event& event) { ++events[event.kind]; }};

  for (int round = 0; round < 120; ++round) {
    std::vector requests(2, random_request(random, *snapshot));
    if (!requests[0].group_by.empty()) requests[0].group_by.pop_back();
    const auto results = scanner.run(requests, job);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      ASSERT_EQ(actual(*results[i]), expected(warehouse, requests[i])) << "round " << round;
    }
  }
  EXPECT_GT(events[Event::Kind::ScanAggregation], 10);
  EXPECT_GT(events[Event::Kind::CacheHit], 10);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomScan, testing::Range(0U, 6U));

}  // namespace
}  // namespace ck::test
