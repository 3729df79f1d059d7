#include <algorithm>
#include <numeric>

#include "base/scramble.h"
#include "data/dimension.h"
#include "data/key_index.h"
#include "data/stored_members.h"
#include "process/mining/case_rows.h"
#include "process/mining/plan.h"
#include "scan/remote.h"
#include "scan/scanner.h"

namespace ck::process {
namespace {

using mining::Structure;
using mining::StructureColumn;
using Members = std::vector<star::Member>;

star::Field key_of(const Structure& structure, std::optional<std::size_t> table) {
  return std::ranges::find_if(structure.columns,
                              [&](const StructureColumn& column) { return column.table == table && column.is_key(); })
      ->field.value();
}

class CubeReader {
 public:
  CubeReader(const Workshop& workshop, const Structure& structure)
      : workshop_(workshop),
        snapshot_(*workshop.snapshot()),
        structure_(structure),
        case_key_(key_of(structure, std::nullopt)) {}

  CaseTable cases() const {
    Members all(dimension(case_key_).unknown(case_key_.attribute));
    std::ranges::iota(all, 0);
    CaseTable table = filled(std::nullopt, {{case_key_}, {all}});
    for (const ColumnView& part : dimension(case_key_).key_columns(case_key_.attribute)) {
      table.member.push_back(add(table, "", data::gather(part, all)));
    }
    return table;
  }

  /// A row for each pair of real members that have facts.
  CaseTable nested(std::size_t holder, const CaseTable& cases) const {
    const std::vector<star::Field> keys{case_key_, key_of(structure_, holder)};
    const scan::Scanner scanner(workshop_.snapshot(), workshop_.environment.settings, nullptr,
                                workshop_.environment.remote(workshop_.snapshot()));
    const auto groups = scanner.run({structure_.columns[holder].fact.value(), keys}, workshop_.job);
    CubeCells pairs{keys, {{}, {}}};
    for (std::size_t row = 0; row < groups->rows; ++row) {
      const auto is_real = [&](std::size_t k) {
        return groups->members[k][row] < dimension(keys[k]).unknown(keys[k].attribute);
      };
      if (!is_real(0) || !is_real(1)) continue;
      for (std::size_t k = 0; k < keys.size(); ++k) pairs.members[k].push_back(groups->members[k][row]);
    }
    CaseTable table = filled(holder, pairs);
    table.foreign_key = {add(table, "", numbers(pairs.members.front()))};
    table.case_key = cases.key;
    return table;
  }

 private:
  const data::Dimension& dimension(star::Field field) const {
    return *snapshot_.dimension(snapshot_.schema().roles[field.role].dimension);
  }

  static Column numbers(const Members& members) { return {.integers = {members.begin(), members.end()}}; }

  std::size_t add(CaseTable& table, const std::string& name, Column column) const {
    table.items.push_back({.column = name,
                           .type = column.type,
                           .nulls = star::NullProcessing::Preserve,
                           .collation = structure_.collation});
    table.columns.push_back(std::move(column));
    return table.items.size() - 1;
  }

  /// The last of the fields is the table's own key.
  CaseTable filled(std::optional<std::size_t> holder, const CubeCells& rows) const {
    CaseTable table{.table = holder, .name = holder ? structure_.columns[*holder].name : structure_.name};
    for (std::size_t c = 0; c < structure_.columns.size(); ++c) {
      const StructureColumn& column = structure_.columns[c];
      if (column.table != holder || column.content == mining::Content::Table) continue;
      Column values{.type = column.type};
      for (const Value& value :
           column.measure ? workshop_.environment.read_cells(workshop_.snapshot(), *column.measure, rows, workshop_.job)
                          : attribute(column, rows)) {
        const std::optional<Value> converted = try_convert(value, column.type);
        if (!converted)
          fail(ErrorKind::Source, "The value '{:.200}' does not convert to the type of column '{}'.", to_text(value),
               column.name);
        values.append(*converted);
      }
      table.values.emplace_back(c, add(table, column.name, std::move(values)));
    }
    table.key = {add(table, "", numbers(rows.members.back()))};
    return table;
  }

  /// A bucket stands for the highest value in it.
  std::vector<Value> attribute(const StructureColumn& column, const CubeCells& rows) const {
    const star::AttributeId id = column.field->attribute;
    const data::Dimension& stored = dimension(*column.field);
    const std::span<const star::Member> map = stored.map(rows.fields.back().attribute, id);
    const std::optional<ColumnView> limits = stored.stored(id).bucket_limits();
    std::vector<Value> values;
    values.reserve(rows.members.back().size());
    for (const star::Member key : rows.members.back()) {
      const star::Member member = map[key];
      if (member == stored.unknown(id)) {
        values.emplace_back();
      } else if (column.reads_name) {
        values.emplace_back(stored.name(id, member));
      } else {
        values.push_back(limits ? limits->value(stored.key(id, member).front().integer()) : stored.value(id, member));
      }
    }
    return values;
  }

  const Workshop& workshop_;
  const data::Snapshot& snapshot_;
  const Structure& structure_;
  star::Field case_key_;
};

}  // namespace

CaseRows read_cube_rows(const Workshop& workshop, const Structure& structure) {
  const CubeReader reader(workshop, structure);
  CaseRows rows{{reader.cases()}, {cube_fingerprint(*workshop.snapshot(), structure)}};
  for (std::size_t c = 0; c < structure.columns.size(); ++c) {
    if (structure.columns[c].fact) rows.tables.push_back(reader.nested(c, rows.tables.front()));
  }
  return rows;
}

source::Fingerprint cube_fingerprint(const data::Snapshot& snapshot, const Structure& structure) {
  source::Fingerprint all;
  const auto add = [&](const std::optional<data::Report>& report, std::uint64_t object) {
    if (!report) return;
    // Partitions add up, so merging or cutting them anew changes nothing.
    const auto time = static_cast<std::uint64_t>(report->processed_at.microseconds);
    const source::Fingerprint own = report->fingerprint.value_or(source::Fingerprint{report->rows, time});
    all += {own.rows, own.sum * (scramble(object) | 1)};
  };
  for (const star::DimensionId id : dimensions_read(*snapshot.model(), structure)) add(snapshot.report(id), 0);
  for (std::uint64_t place = 1; const star::FactId fact : facts_read(*snapshot.model(), structure)) {
    for (std::size_t p = 0; p < snapshot.partitions(fact).size(); ++p) add(snapshot.report(fact, p), place);
    ++place;
  }
  return all;
}

}  // namespace ck::process
