#include "process/slice.h"

#include <utility>

#include "base/text.h"
#include "data/keys.h"
#include "process/key_errors.h"
#include "scan/filters.h"
#include "scan/pass.h"

namespace ck::process {
namespace {

/// The number of rows that have each combination of members.
scan::Result count_rows(const data::Snapshot& snapshot, star::FactId fact, std::span<const star::Field> fields,
                        const data::Partition& loaded, const Job& job) {
  scan::Pass pass{.aggregates = {{star::Measure::Function::Count, DataType::Integer}}};
  for (const data::Load& load : loaded.loads) {
    for (const data::Piece& piece : load.pieces) piece.table.append_segments(pass.segments);
  }
  const data::Keys& keys = *snapshot.keys(fact);
  for (const star::Field field : fields) {
    const std::size_t link = data::link_to(snapshot.schema().facts[fact], field.role);
    const data::Runs& map = keys.runs(link, field.attribute);
    pass.groupings.push_back({*keys.layout().link_columns[link], map.code_count(), &map});
  }
  scan::prune(pass);
  return scan::run_pass(pass, job);
}

std::string describe_member(const data::Snapshot& snapshot, star::Field field, star::Member member) {
  const star::Role& role = snapshot.schema().roles[field.role];
  const data::Dimension& dimension = *snapshot.dimension(role.dimension);
  const std::string attribute =
      format("attribute '{}' of dimension '{}'", dimension.definition().attributes[field.attribute].name, role.name);
  if (member == dimension.unknown(field.attribute)) return "the unknown member of " + attribute;
  std::vector<std::string> key;
  for (const Value& part : dimension.key(field.attribute, member)) key.push_back(describe_value(part));
  return format("the member {} (key {}) of {}", describe_value(dimension.name(field.attribute, member)),
                join(key, ", "), attribute);
}

}  // namespace

void check_slice(const Workshop& workshop, const std::shared_ptr<const data::Snapshot>& snapshot, PartitionRef id,
                 const data::Partition& loaded) {
  const star::Partition& partition = snapshot->schema().facts[id.fact].partitions[id.index];
  if (partition.slice.empty()) return;
  check(workshop.environment.read_slice != nullptr, "slices can be read");
  const std::vector<scan::Filter> filters =
      scan::simplified(*snapshot, {id.fact, {}, workshop.environment.read_slice(snapshot, id, workshop.job)}).filters;
  if (filters.empty() || loaded.rows() == 0) return;

  std::vector<star::Field> fields;
  for (const scan::Filter& filter : filters) fields.append_range(filter.fields);
  const scan::Result groups = count_rows(*snapshot, id.fact, fields, loaded, workshop.job);
  std::vector<std::size_t> passed(groups.rows);
  for (auto columns = groups.members.begin(); const scan::Filter& filter : filters) {
    const auto first = std::exchange(columns, columns + std::ssize(filter.fields));
    for (const std::uint32_t group : scan::passing_rows(filter, {first, columns})) ++passed[group];
  }

  std::int64_t outside = 0;
  std::vector<star::Member> example;  // The lowest, so that the message does not depend on the order of the rows.
  for (std::size_t group = 0; group < groups.rows; ++group) {
    if (passed[group] == filters.size()) continue;
    outside += groups.totals.front().value(group).integer();
    std::vector<star::Member> members;
    for (const auto& column : groups.members) members.push_back(column[group]);
    if (example.empty() || members < example) example = std::move(members);
  }
  if (outside == 0) return;
  std::vector<std::string> names;
  for (std::size_t f = 0; f < fields.size(); ++f) names.push_back(describe_member(*snapshot, fields[f], example[f]));
  fail(ErrorKind::Slice,
       "The slice of partition '{}' is {:.300}, but {} of the {} rows loaded {} outside it. One has {}. Correct the "
       "partition's query or its slice.",
       partition.name, partition.slice, outside, loaded.rows(), outside == 1 ? "lies" : "lie", join(names, " and "));
}

}  // namespace ck::process
