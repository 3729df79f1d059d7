#include "random/history_writer.h"

#include <algorithm>

#include "base/error.h"

namespace ck::history {

const char* const kSketch = R"(
table customer id:int name:text parent:int side:int
table city id:int name:text parent:int side:int
table zone id:int name:text parent:int side:int
table staff id:int name:text parent:int side:int
table day id:int name:text parent:int side:int
table facts0 bucket:int batch:int customer:int staff:int day:int amount:int code:int
table facts1 bucket:int batch:int customer:int staff:int day:int amount:int code:int
table facts2 bucket:int batch:int customer:int staff:int day:int amount:int code:int
relation customer.parent city.id
dimension Customer customer UnknownMember=Visible
  attribute Customer id name=name
  attribute City city.id name=city.name
  attribute Country city.parent
  attribute Zone side
  relate Customer City Country
  hierarchy Places Country City Customer
dimension Zone zone UnknownMember=Visible
  attribute Zone id name=name
  attribute Area parent
dimension Staff staff UnknownMember=Visible
  attribute Person id name=name
  attribute Tree parent Usage=Parent MembersWithData=NonLeafDataHidden
dimension Day day UnknownMember=Visible
  attribute Day id name=name
  attribute Month parent
  relate Day Month RelationshipType=Rigid
cube C
  group Sales facts0 ErrorConfiguration.KeyErrorLimit=-1
    measure Amount amount
    measure Rows
    measure Least amount AggregateFunction=Min
    measure Most amount AggregateFunction=Max
    measure Codes code AggregateFunction=DistinctCount
    link Customer customer
    link Staff staff KeyColumn.NullProcessing=UnknownMember
    link Day day
    reference Zone via=Customer.Zone
    aggregation Cities Customer.City
    aggregation Countries Customer.Country Day.Month
    aggregation Areas Zone.Area Day.Month
    aggregation People Staff.Person
    aggregation Days Day.Day
  group Visits facts0 ErrorConfiguration.KeyErrorLimit=-1
    measure Visitors customer AggregateFunction=DistinctCount
    link Customer customer
    link Staff staff KeyColumn.NullProcessing=UnknownMember
    link Day day
    reference Zone via=Customer.Zone
    aggregation Countries Customer.Country Day.Month
    aggregation Zones Zone.Zone
    aggregation People Staff.Person
  group Totals facts0 ErrorConfiguration.KeyErrorLimit=-1
    measure Total amount
    measure Lines
    link Customer customer
    link Staff staff KeyColumn.NullProcessing=UnknownMember
    link Day day
    reference Zone via=Customer.Zone
    aggregation Customers Customer.Customer
    aggregation Cities Customer.City Zone.Zone
    aggregation Countries Customer.Country Zone.Area Day.Month
    aggregation People Staff.Person Day.Month
    aggregation Days Day.Day
)";

namespace {

const std::vector<std::string> kDimensions[kWriters] = {{"Customer"}, {"Staff"}, {"Zone", "Day"}};
const std::vector<std::string> kTables[kWriters] = {{"city", "customer"}, {"staff"}, {"zone", "day"}};
/// Their measures differ, since that decides how aggregations are built and amended.
constexpr const char* kGroups[] = {"Sales", "Visits", "Totals"};
constexpr std::size_t kMaxPartitions = 8;

/// A writer's first partition in each measure group always has data, since a group with none cannot answer.
bool is_anchor(const Partition& partition) { return partition.bucket < std::ssize(kGroups); }

/// Without the columns that the measure group does not read.
std::vector<Fact> as_read(std::vector<Fact> rows, const Partition& partition) {
  for (Fact& row : rows) {
    if (partition.group != "Sales") row.code = 0;
    if (partition.group == "Visits") row.amount = 0;
  }
  std::ranges::sort(rows);
  return rows;
}

/// `ProcessAdd` inserts members and refreshes names, but neither moves nor deletes.
Members extended(Members members, const Members& source) {
  for (const auto& [id, member] : source) members.try_emplace(id, member).first->second.name = member.name;
  return members;
}

}  // namespace

Writer::Writer(int number, const std::string& folder, const std::string& drafts, unsigned seed)
    : number_(number),
      dice_(seed),
      dimensions_(kDimensions[number]),
      source_(folder, drafts, format("facts{}", number), kTables[number], seed + 1) {}

Holdings Writer::first_holdings(bool large) {
  Holdings holdings;
  for (const std::string& table : kTables[number_])
    holdings.tables[table] = std::make_shared<Members>(source_.members(table));
  for (; buckets_ < 6; ++buckets_) {
    source_.insert_facts(buckets_, (large && buckets_ % 2 == 0 && buckets_ < 4 ? 4200 : 20) + dice_.below(100));
    holdings.partitions[format("P{}-{}", number_, buckets_)] = {
        kGroups[buckets_ % 3], buckets_, {std::make_shared<Load>(source_.read(buckets_))}};
  }
  return holdings;
}

std::string Writer::sketch(const Holdings& holdings) const {
  std::string text;
  for (const auto& [id, partition] : holdings.partitions) {
    text += format("cube C\n  group {}\n    partition {} ProcessingMode={} as {}\n", partition.group, id,
                   partition.bucket == 3 ? "LazyAggregations" : "Regular", source_.query(partition.bucket));
  }
  return text;
}

std::string Writer::path(const Entry& entry) const {
  return format("partition C/{}/{}", entry.second.group, entry.first);
}

std::vector<std::string> Writer::tables_of(const std::string& dimension) const {
  if (dimensions_.size() == 1) return kTables[number_];
  return {dimension == "Zone" ? "zone" : "day"};
}

Command Writer::next(Holdings& draft, std::set<std::string>& busy) {
  while (true) {
    const int choice = dice_.below(20);
    if (choice < 5) {
      const std::string& dimension = dice_.pick(dimensions_);
      if (busy.insert(dimension).second) return process_dimension(dimension, draft);
      continue;
    }
    if (choice < 7 && (draft.partitions.size() < kMaxPartitions || !busy.empty())) return create(draft);
    Entry& entry = dice_.pick(draft.partitions);
    if (!busy.insert(entry.first).second) continue;
    if (choice < 9) return merge(draft, entry, busy);
    if (choice > 9 || is_anchor(entry.second)) return process_partition(entry);
    const Command command{.xml = commands_.expand(format("<Delete>@object({})</Delete>", path(entry))),
                          .parallel = false};
    draft.partitions.erase(std::string(entry.first));
    return command;
  }
}

Command Writer::process_dimension(const std::string& dimension, Holdings& draft) {
  const bool adds = dice_.one_in(3);
  for (const std::string& table : tables_of(dimension)) source_.change_members(table);
  for (const std::string& table : tables_of(dimension)) {
    const Members& rows = source_.members(table);
    draft.tables[table] = std::make_shared<Members>(adds ? extended(*draft.tables[table], rows) : rows);
  }
  return {commands_.process(format("{} dimension {}", adds ? "add" : "update", dimension))};
}

Command Writer::process_partition(Entry& entry) {
  Partition& partition = entry.second;
  constexpr std::string_view kTypes[] = {"add",     "add",     "add",     "add",     "add",
                                         "data",    "full",    "indexes", "indexes", "clear-indexes",
                                         "default", "default", "clear",   "replay"};
  const std::string_view type = dice_.pick(kTypes);
  if (type == "replay" && last_batches_.contains(partition.bucket))
    return append(entry, last_batches_[partition.bucket]);
  if (type == "replay") return append(entry, {});
  const int batch = source_.insert_facts(partition.bucket, dice_.one_in(10) ? 0 : 1 + dice_.below(40));
  if (type == "add" || (type == "clear" && is_anchor(partition))) return append(entry, batch);

  Command command{commands_.process(format("{} {}", type, path(entry)))};
  if (type == "indexes" && partition.loads.empty()) command.refusal = "process";
  if (type == "clear") partition.loads.clear();
  if (type == "data" || type == "full" || (type == "default" && partition.loads.empty()))
    partition.loads = {std::make_shared<Load>(source_.read(partition.bucket))};
  return command;
}

Command Writer::append(Entry& entry, std::optional<int> batch) {
  Partition& partition = entry.second;
  const auto load = std::make_shared<Load>(source_.read(partition.bucket, batch));
  if (batch) last_batches_[partition.bucket] = *batch;
  const bool repeats = !load->rows.empty() && std::ranges::any_of(partition.loads, [&](const auto& earlier) {
    return earlier->query == load->query && as_read(earlier->rows, partition) == as_read(load->rows, partition);
  });
  partition.loads.push_back(load);
  return {commands_.process(format("add {}{}", path(entry), batch ? " as " + load->query : "")),
          repeats ? "AllowRepeatedAdd" : ""};
}

Command Writer::create(Holdings& draft) {
  const int bucket = buckets_++;
  const std::string id = format("P{}-{}", number_, bucket), group = dice_.pick(kGroups);
  draft.partitions[id] = {group, bucket};
  return {.xml = commands_.expand(
              format("<Create><ParentObject>@path(group C/{0})</ParentObject><ObjectDefinition><Partition>"
                     "<ID>{1}</ID><Name>{1}</Name>@query({2})<AggregationDesignID>Design"
                     "</AggregationDesignID></Partition></ObjectDefinition></Create>",
                     group, id, source_.query(bucket))),
          .parallel = false};
}

Command Writer::merge(Holdings& draft, Entry& target, std::set<std::string>& busy) {
  std::string sources;
  std::erase_if(draft.partitions, [&](const Entry& entry) {
    const Partition& partition = entry.second;
    if (busy.contains(entry.first) || partition.group != target.second.group || is_anchor(partition)) return false;
    if (partition.loads.empty() || target.second.loads.empty() || dice_.one_in(3)) return false;
    target.second.loads.append_range(partition.loads);
    sources += format("<Source>@path({})</Source>", path(entry));
    return true;
  });
  if (sources.empty()) return process_partition(target);
  return {
      .xml = commands_.expand(format(
          "<MergePartitions><Sources>{}</Sources><Target>@path({})</Target></MergePartitions>", sources, path(target))),
      .parallel = false};
}

Command Writer::trickle(Holdings& draft) {
  Entry& entry = *draft.partitions.find(format("P{}-{}", number_, number_));
  return append(entry, source_.insert_facts(entry.second.bucket, 1 + dice_.below(3)));
}

Command Writer::doomed(const Holdings& draft) {
  const Entry& entry = dice_.pick(draft.partitions);
  const int choice = dice_.below(4);
  if (choice == 0 && std::ranges::contains(dimensions_, "Day")) {
    unbroken_days_ = source_.members("day");
    source_.change_members("day", true);
    return {.xml = commands_.process("update dimension Day"), .refusal = "rigid", .parallel = false};
  }
  if (choice == 1)
    return {.xml = commands_.process("full partition C/Sales/Absent"), .refusal = "Absent", .parallel = false};
  if (choice == 2)
    return {.xml = commands_.process(format("full {} as SELECT * FROM absent", path(entry))),
            .refusal = "absent",
            .parallel = false};
  return {.xml = commands_.process(format("add {} KeyErrorLimit=0 as SELECT 7654321 AS customer, 1 AS staff, 1 AS day, "
                                          "5 AS amount, 7654321 AS code",
                                          path(entry))),
          .refusal = "7654321",
          .parallel = false};
}

void Writer::stir() {
  if (unbroken_days_) source_.restore("day", *unbroken_days_);
  unbroken_days_.reset();
  if (dice_.one_in(3)) source_.edit_and_delete_facts();
}

}  // namespace ck::history
