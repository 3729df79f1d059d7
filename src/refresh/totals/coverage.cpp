#include "refresh/totals/coverage.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "base/text.h"
#include "base/wording.h"
#include "process/key_errors.h"
#include "refresh/totals/common_rows.h"
#include "refresh/totals/recount.h"
#include "refresh/totals/row_ledger.h"
#include "refresh/totals/streams.h"
#include "source/changes/row_hashes.h"
#include "source/changes/tally.h"

namespace ck::refresh {
namespace {

using Status = Remark::Status;
using Positions = std::vector<std::uint32_t>;  ///< Of partitions, in order.

/// Further combinations of partitions that overlap share one remark.
constexpr std::size_t kMostOverlaps = 50;
constexpr std::size_t kExampleColumns = 6;

/// Rows that are wrong in the same way.
struct Misfits {
  std::uint64_t rows = 0;
  std::uint64_t example = UINT64_MAX;  ///< The lowest key, so that every run shows the same row.

  void add(const Misfits& other) {
    rows += other.rows;
    example = std::min(example, other.example);
  }
};

struct Comparison {
  std::uint64_t held_rows = 0;  ///< By the underlying table.
  Misfits gap;
  std::map<Positions, Misfits> overlaps;
  std::uint64_t other_overlaps = 0;
  std::optional<std::uint32_t> stranger;  ///< The first partition with a row that the underlying table lacks.

  /// The partitions come first in `counts`, and then the underlying table if it has the row.
  void add(std::uint64_t key, std::span<const RowLedger::Count> counts, std::uint64_t held, std::uint64_t returned) {
    if (returned < held) return gap.add({held - returned, key});
    if (held == 0) {
      stranger = std::min(stranger.value_or(UINT32_MAX), counts.front().query);
      return;
    }
    Positions partitions;
    for (const RowLedger::Count& count : counts.first(counts.size() - 1)) partitions.push_back(count.query);
    overlaps[partitions].add({returned - held, key});
    if (overlaps.size() <= kMostOverlaps) return;
    other_overlaps += overlaps.rbegin()->second.rows;
    overlaps.erase(std::prev(overlaps.end()));
  }
};

class Coverage {
 public:
  Coverage(const Table& table, source::Fingerprint returned, const Sources& sources)
      : table_(table), returned_(returned), sources_(sources) {
    for (const Part& part : table.parts) origins_.push_back(origin_of(sources.model, part));
  }

  std::vector<Remark> check(const std::optional<Origin>& policy_rows) {
    for (const Origin& whole : policy_rows ? std::vector{*policy_rows} : candidates()) {
      if (origins_.size() == 1 && is_same_origin(whole, origins_.front())) return {};
      try {
        std::vector<Remark> remarks = check_against(whole, policy_rows.has_value());
        if (!remarks.empty()) return remarks;
      } catch (const Error& error) {
        if (!concerns_one_query(error)) throw;
        obstacle_ = format("the underlying table cannot be read. {}", error.what());
      }
    }
    if (defines_its_rows(policy_rows.has_value())) return {};
    std::vector<Remark> remarks = twins();
    remarks.push_back({Status::Unchecked, table_.path(), "coverage was not checked: " + obstacle_});
    return remarks;
  }

 private:
  /// A tabular table has no view beside its partitions, so a single one says which rows are meant.
  bool defines_its_rows(bool has_policy) const {
    return table_.kind == Table::Kind::Tabular && origins_.size() == 1 && !has_policy;
  }

  /// What the partitions may be dividing, most likely first.
  std::vector<Origin> candidates() const {
    std::vector<Origin> all;
    if (table_.kind == Table::Kind::MeasureGroup) {
      const star::Schema& schema = sources_.model.schema;
      const star::Table& view = schema.tables[schema.facts[table_.index].table];
      all.push_back({view.source, false, view.definition});
    }
    if (origins_.empty()) return all;
    if (std::optional<Origin> common = common_rows(origins_)) all.push_back(*std::move(common));
    return all;
  }

  /// Empty if the partitions turn out not to divide these rows.
  std::vector<Remark> check_against(const Origin& whole, bool has_policy) {
    const Comparison found = fingerprint_of(whole) == returned_ ? Comparison{returned_.rows} : compare(whole);
    if (found.stranger) {
      obstacle_ = format("partition '{}' returns rows that the underlying table does not hold",
                         table_.parts[*found.stranger].name);
      return {};
    }
    std::vector<Remark> remarks;
    for (const auto& [partitions, misfits] : found.overlaps) {
      Remark& remark = remarks.emplace_back(overlap(partitions));
      remark.affected_rows = misfits.rows;
      remark.detail = format("{} {} too many", remark.detail, count_of(misfits.rows, "row"));
      remark.example = example(origins_[partitions.front()], misfits.example);
    }
    if (found.other_overlaps > 0) {
      remarks.push_back({Status::Overlap, table_.path(),
                         format("other partitions overlap by {}", count_of(found.other_overlaps, "row"))});
      remarks.back().affected_rows = found.other_overlaps;
    }
    if (found.gap.rows > 0) remarks.push_back(gap(whole, found.gap, found.held_rows, defines_its_rows(has_policy)));
    if (remarks.empty()) {
      remarks.push_back({Status::Ok, table_.path(), "each source row is in one partition"});
      remarks.back().source_rows = found.held_rows;
    }
    return remarks;
  }

  /// Its detail is the beginning of a sentence.
  Remark overlap(const Positions& partitions) const {
    Remark remark{Status::Overlap, table_.path()};
    std::vector<std::string> quoted;
    for (const std::uint32_t position : partitions) {
      remark.partitions.push_back(table_.parts[position].name);
      quoted.push_back(format("'{}'", remark.partitions.back()));
    }
    constexpr std::size_t kNamed = 4;
    if (quoted.size() > kNamed) quoted[kNamed - 1] = format("{} others", quoted.size() - kNamed + 1);
    quoted.resize(std::min(quoted.size(), kNamed));
    const std::string others = join(std::span(quoted).first(quoted.size() - 1), ", ");
    remark.detail =
        others.empty() ? quoted.back() + " returns" : format("{} and {} together return", others, quoted.back());
    return remark;
  }

  Remark gap(const Origin& whole, const Misfits& missing, std::uint64_t held, bool is_meant) const {
    return {.status = Status::Gap,
            .object = table_.path(),
            .detail = format("no partition returns {}{}", count_of(missing.rows, "row"),
                             is_meant ? ", which the filter of its only one is taken to mean" : ""),
            .is_excused = is_meant,
            .source_rows = held,
            .affected_rows = missing.rows,
            .example = example(whole, missing.example)};
  }

  /// Partitions with the same table or query overlap, whatever else is unknown.
  std::vector<Remark> twins() const {
    std::map<std::string, Positions> by_text;
    for (std::uint32_t p = 0; p < origins_.size(); ++p) {
      const source::Table& rows = origins_[p].rows;
      Positions& alike = by_text[rows.query.empty() ? ascii_lower(rows.name) : std::string(trim(rows.query))];
      if (alike.empty() || is_same_origin(origins_[alike.front()], origins_[p])) alike.push_back(p);
    }
    std::vector<Remark> remarks;
    for (const auto& [text, partitions] : by_text) {
      const std::uint64_t rows = partitions.size() > 1 ? rows_of(origins_[partitions.front()]) : 0;
      if (rows == 0) continue;
      Remark& remark = remarks.emplace_back(overlap(partitions));
      remark.affected_rows = rows * (partitions.size() - 1);
      remark.detail += format(" {} too many: they have the same source", count_of(*remark.affected_rows, "row"));
    }
    return remarks;
  }

  std::uint64_t rows_of(const Origin& origin) const {
    Sources::Rows rows = sources_.open(table_, origin);
    std::atomic<std::uint64_t> count = 0;
    for_each_stream({&rows, 1}, sources_, [&](std::size_t, source::Stream& stream) {
      for (source::Batch batch; stream.next(batch); sources_.job.cancellation.poll()) count += batch.rows;
    });
    return count;
  }

  /// No row travels where the source can work it out.
  source::Fingerprint fingerprint_of(const Origin& origin) const {
    Sources::Rows rows = sources_.open(table_, origin);
    std::mutex mutex;
    source::Fingerprint total;
    for_each_stream({&rows, 1}, sources_, [&](std::size_t, source::Stream& stream) {
      const std::optional<source::Fingerprint> probed = stream.probe();
      const source::Fingerprint own = probed ? *probed : source::read_through(stream, sources_.job).fingerprint;
      const std::scoped_lock lock(mutex);
      total += own;
    });
    return total;
  }

  Comparison compare(const Origin& whole) const {
    const std::size_t underlying = origins_.size();
    if (underlying >= RowLedger::kMostQueries)
      fail(ErrorKind::Limit, "The {} has too many partitions to verify.", table_.describe());
    std::vector<Sources::Rows> queries;
    for (const Origin& origin : origins_) queries.push_back(sources_.open(table_, origin));
    queries.push_back(sources_.open(table_, whole));
    RowLedger ledger(sources_.environment.access.scratch_folder);
    std::atomic<std::uint64_t> held_rows = 0;
    for_each_stream(queries, sources_, [&](std::size_t query, source::Stream& stream) {
      for (source::Batch batch; stream.next(batch); sources_.job.cancellation.poll()) {
        ledger.add(query, source::row_hashes(batch));
        if (query == underlying) held_rows += batch.rows;
      }
    });

    Comparison found{held_rows};
    std::mutex mutex;
    const auto visit = [&](std::uint64_t key, std::span<const RowLedger::Count> counts) {
      std::uint64_t held = 0;
      std::uint64_t returned = 0;
      for (const auto [query, times] : counts) (query == underlying ? held : returned) += times;
      const std::scoped_lock lock(mutex);
      found.add(key, counts, held, returned);
    };
    ledger.visit_mismatches(underlying, visit, sources_.job);
    return found;
  }

  /// Empty if the row has gone meanwhile.
  std::string example(const Origin& origin, std::uint64_t key) const {
    Sources::Rows rows = sources_.open(table_, origin);
    std::atomic<bool> is_found = false;
    std::string text;
    for_each_stream({&rows, 1}, sources_, [&](std::size_t, source::Stream& stream) {
      for (source::Batch batch; !is_found && stream.next(batch); sources_.job.cancellation.poll()) {
        const std::vector<std::uint64_t> hashes = source::row_hashes(batch);
        const auto row = std::ranges::find(hashes, key, RowLedger::key_of);
        if (row != hashes.end() && !is_found.exchange(true)) text = describe_row(batch, row - hashes.begin());
      }
    });
    return text;
  }

  /// The columns that a partition's filter names come first, since they say where the row belongs.
  std::string describe_row(const source::Batch& batch, std::size_t row) const {
    const std::string query = origins_.empty() ? "" : ascii_lower(origins_.back().rows.query);
    const std::size_t start = query.rfind(origins_.empty() || !origins_.back().is_m ? "where" : "selectrows");
    const std::string_view filter = std::string_view(query).substr(std::min(start, query.size()));
    const std::vector<std::string> names = source_column_names(sources_.model, table_);
    std::map<std::pair<bool, std::string>, std::string> fields;
    for (std::size_t c = 0; c < names.size(); ++c) {
      const std::string name = ascii_lower(names[c]);
      fields[{!filter.contains(name), name}] =
          format("{} = {:.60}", names[c], process::describe_value(batch.columns[c].view().value(row)));
    }
    std::vector<std::string> shown;
    for (const auto& [order, field] : fields) {
      if (shown.size() < kExampleColumns) shown.push_back(field);
    }
    return join(shown, ", ") + (shown.size() < fields.size() ? ", ..." : "");
  }

  const Table& table_;
  source::Fingerprint returned_;
  const Sources& sources_;
  std::vector<Origin> origins_;  ///< By partition.
  std::string obstacle_ = "its partitions do not all filter one table";
};

}  // namespace

std::vector<Remark> check_coverage(const Table& table, const std::optional<Origin>& policy_rows,
                                   source::Fingerprint returned, const Sources& sources) {
  // A linked measure group has neither partitions nor a table.
  if (table.kind == Table::Kind::MeasureGroup && !sources.model.schema.facts[table.index].unsupported.empty())
    return {};
  return Coverage(table, returned, sources).check(policy_rows);
}

}  // namespace ck::refresh
