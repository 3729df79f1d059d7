#include "process/mining/structure_loader.h"

#include <algorithm>
#include <numeric>

#include "base/scramble.h"
#include "base/text.h"
#include "data/key_index.h"
#include "data/mining.h"
#include "data/ordering.h"
#include "process/key_errors.h"
#include "process/mining/case_rows.h"
#include "store/blocks.h"
#include "store/store.h"

namespace ck::process {
namespace {

using mining::Structure;
using Rows = std::vector<std::uint32_t>;

/// Some of a table's items, with their values.
struct Key {
  Key(const CaseTable& table, std::span<const std::size_t> places) : table_name(table.name) {
    for (const std::size_t place : places) {
      items.push_back(table.items[place]);
      columns.push_back(table.columns[place].view());
    }
  }
  bool is_null(std::size_t row) const {
    return std::ranges::any_of(columns, [&](const ColumnView& part) { return part.is_null(row); });
  }
  std::string describe(std::size_t row) const { return describe_row(table_name, items, columns, row); }

  std::string table_name;
  std::vector<star::Item> items;
  std::vector<ColumnView> columns;
};

class Assembly {
 public:
  Assembly(const Structure& structure, const star::ErrorPolicy& policy, KeyErrors& errors)
      : structure_(structure), policy_(policy), errors_(errors) {
    for (const mining::StructureColumn& column : structure.columns) columns.push_back({.type = column.type});
  }

  void add_cases(const CaseTable& table) {
    cases = kept_rows(table, {});
    if (cases.empty()) fail(ErrorKind::Source, "The source gives no cases.");
    take(table, cases);
    for (const std::size_t place : table.member) members.push_back(data::gather(table.columns[place].view(), cases));
  }

  void add_nested(const CaseTable& table, const CaseTable& of_cases) {
    const Key theirs(of_cases, table.case_key);
    std::vector<Column> keys;
    for (const ColumnView& part : theirs.columns) keys.push_back(data::gather(part, cases));
    data::KeyIndex index(theirs.items);
    Rows owners(cases.size());
    index.add(data::views_of(keys), owners.data());
    if (index.size() < cases.size())
      fail(ErrorKind::Key, "Several cases have the same value in the column that the rows of '{}' relate to.",
           table.name);
    const Key own(table, table.foreign_key);
    owners.resize(own.columns.front().size);
    index.find(own.columns, owners.data());
    for (std::size_t row = 0; row < owners.size(); ++row) {
      if (owners[row] != data::KeyIndex::kMissing) continue;
      if (policy_.key_not_found == star::ErrorPolicy::Reaction::ReportAndStop) {
        fail(ErrorKind::Key, "Key not found: no case has {}. Correct the source, or allow KeyNotFound.",
             own.describe(row));
      }
      // As in a join, a query may well bring the rows of more cases than were asked for.
      errors_.note_discarded(1, errors_.discarded_rows == 0 ? format("No case has {}.", own.describe(row)) : "");
    }
    const Rows rows = kept_rows(table, owners);
    std::vector<std::int64_t>& ends = columns[*table.table].integers;
    ends.assign(cases.size(), 0);
    for (const std::uint32_t row : rows) ++ends[owners[row]];
    std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
    take(table, rows);
  }

  Rows cases;  ///< The source row of each.
  std::vector<Column> columns;
  std::vector<Column> members;

 private:
  /// One row for each key, in the order of their owners and then of the keys.
  Rows kept_rows(const CaseTable& table, const Rows& owners) {
    const Key key(table, table.key);
    const std::size_t count = key.columns.front().size;
    if (count >= data::KeyIndex::kMissing)
      fail(ErrorKind::Limit, "'{}' has {} rows, and the limit is {}.", table.name, count, data::KeyIndex::kMissing - 1);
    std::vector<data::Ranks> criteria;
    if (table.table) criteria.emplace_back(owners.begin(), owners.end());
    for (std::size_t k = 0; k < key.items.size(); ++k)
      criteria.push_back(data::ranks_of(key.columns[k], key.items[k].collation));
    Rows kept;
    for (const std::uint32_t row : data::sorted_rows(criteria, count)) {
      if (table.table && owners[row] == data::KeyIndex::kMissing) break;
      if (key.is_null(row)) {
        errors_.report(
            Fault::NullNotAllowed, [&] { return format("Null key not allowed: {}.", key.describe(row)); },
            "The row was discarded.");
        ++errors_.discarded_rows;
      } else if (kept.empty() || std::ranges::any_of(criteria, [&](const data::Ranks& ranks) {
                   return ranks[row] != ranks[kept.back()];
                 })) {
        kept.push_back(row);
      } else {
        errors_.report(Fault::Duplicate, [&] {
          return format("Duplicate key: {} comes twice{}.", key.describe(row), table.table ? " in one case" : "");
        });
        if (precedes(table, row, kept.back())) kept.back() = row;
      }
    }
    return kept;
  }

  /// Decides between rows with one key, so that their order in the source does not.
  static bool precedes(const CaseTable& table, std::size_t a, std::size_t b) {
    static const Collation kExact = Collation::named("Latin1_General_BIN2");
    for (const Column& column : table.columns) {
      if (const auto order = data::compare_rows(column.view(), kExact, a, b); order != 0) return order < 0;
    }
    return false;
  }

  void take(const CaseTable& table, const Rows& rows) {
    for (const auto& [c, place] : table.values) {
      columns[c] = data::gather(table.columns[place].view(), rows);
      const bool is_required =
          structure_.columns[c].not_null || table.items[place].nulls == star::NullProcessing::Error;
      const std::size_t null = std::ranges::find(columns[c].nulls, 1) - columns[c].nulls.begin();
      if (!is_required || null == columns[c].nulls.size()) continue;
      fail(ErrorKind::Source, "The column '{}' may not be null, but is so for {}.", structure_.columns[c].name,
           Key(table, table.key).describe(rows[null]));
    }
  }

  const Structure& structure_;
  const star::ErrorPolicy& policy_;
  KeyErrors& errors_;
};

/// The test cases are those whose places come first in a seeded shuffle.
std::vector<std::uint8_t> hold_out(const Structure& structure, std::size_t count) {
  std::size_t wanted =
      structure.holdout_percent > 0 ? count * structure.holdout_percent / 100 : structure.holdout_cases;
  if (structure.holdout_cases > 0)
    wanted = std::min<std::size_t>({wanted, static_cast<std::size_t>(structure.holdout_cases), count});
  if (wanted == 0) return {};
  const std::uint64_t seed = structure.holdout_seed != 0 ? scramble(structure.holdout_seed)
                                                         : store::checksum(store::as_bytes(ascii_lower(structure.id)));
  Rows places(count);
  std::ranges::iota(places, 0);
  std::ranges::nth_element(places, places.begin() + static_cast<std::ptrdiff_t>(wanted - 1), {},
                           [&](std::uint32_t place) { return scramble(seed + place); });
  std::vector<std::uint8_t> flags(count);
  for (const std::uint32_t place : std::span(places).first(wanted)) flags[place] = 1;
  return flags;
}

}  // namespace

void load_structure(const Workshop& workshop, const Step& step) {
  const Structure& structure = mining::structures_of(workshop.model)[step.model.structure];
  const std::string object = describe_object(step, workshop.model);
  workshop.job.emit({Event::Kind::StepBegin, object});
  const CaseRows rows = structure.origin == Structure::Origin::Cube && !step.feed ? read_cube_rows(workshop, structure)
                                                                                  : read_source_rows(workshop, step);
  KeyErrors errors(step.errors, workshop.job, workshop.environment.log_folder, object);
  Assembly assembly(structure, step.errors, errors);
  assembly.add_cases(rows.tables.front());
  for (const CaseTable& table : std::span(rows.tables).subspan(1)) assembly.add_nested(table, rows.tables.front());

  const std::size_t count = assembly.cases.size();
  data::Report report = errors.finish(count);
  report.fingerprint = rows.tally.fingerprint;
  report.stamp = rows.tally.stamp;
  const mining::Cases cases = mining::Cases::of(count, std::move(assembly.columns), hold_out(structure, count));
  const data::Signature signature = workshop.snapshot()->mining()->signature(step.model.structure);
  workshop.transaction.put(
      data::structure_entry(structure),
      data::StoredStructure::write(signature, report, cases, assembly.members, workshop.transaction));
  workshop.job.emit({Event::Kind::StepEnd, object, "", count});
}

}  // namespace ck::process
