#include "source/parquet/table.h"

#include <fcntl.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.h"
#include "source/parquet/footer.h"
#include "sql/print/printer.h"

namespace ck::source::parquet {
namespace {

using Footers = std::vector<std::shared_ptr<const Footer>>;
using Ranges = std::span<const sql::Range>;

/// A result is divided about so many ways, if its files are many or large enough.
constexpr std::int64_t kParts = 16;
/// DuckDB reads a file's footer again for each part, which must be worth it. The footer has an entry for each column of
/// each row group.
constexpr std::int64_t kLeastCutRows = 100'000;
constexpr std::int64_t kCutRowsPerEntry = 500;
constexpr std::size_t kMaxKeptLayouts = 1000;

std::string read_parquet(const Footers& files, bool by_name) {
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& footer : files) paths.push_back(footer->file.path);
  return ck::format("read_parquet({}, hive_partitioning = false{})", file_list(paths),
                    by_name ? ", union_by_name = true" : "");
}

/// Fails unless the file still has those columns.
void require_layout(const Footer& footer) {
  if (read_footer(footer.file.path)->layout == footer.layout) return;
  fail(ErrorKind::Source, "The columns of the file '{}', or their types, changed while it was being read.",
       footer.file.path);
}

/// The columns that files of different layouts have together. They depend on nothing else, so the process keeps them.
std::vector<sql::Field> columns_of(const Footers& samples, DuckDb& database, const Job& job) {
  static std::mutex mutex;
  static std::unordered_map<std::string, std::vector<sql::Field>> kept;
  std::string layouts;
  for (const auto& sample : samples) layouts += sample->layout;
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = kept.find(layouts); found != kept.end()) return found->second;
  }
  std::vector<sql::Field> columns = database.describe(read_parquet(samples, samples.size() > 1), job);
  for (const auto& sample : samples) require_layout(*sample);
  const std::scoped_lock lock(mutex);
  if (kept.size() >= kMaxKeptLayouts) kept.clear();
  return kept[layouts] = std::move(columns);
}

class ParquetTable final : public DividedTable {
 public:
  ParquetTable(DuckDb& database, Footers files, const Job& job) : files_(std::move(files)) {
    Footers samples;
    std::unordered_set<std::string_view> layouts;
    for (const auto& footer : files_) {
      if (layouts.insert(footer->layout).second) samples.push_back(footer);
    }
    uniform_ = samples.size() == 1;
    columns = columns_of(samples, database, job);
    if (uniform_) return;
    for (const auto& sample : samples) {
      std::vector<std::string> names;
      for (sql::Field& field : columns_of({sample}, database, job)) names.push_back(std::move(field.name));
      keep_columns_of(sample->file.path, names, *this);
    }
  }

  Part whole(Ranges ranges) const override {
    Footers files;
    for (const Match& match : matches(ranges)) files.push_back(match.footer);
    return part(std::move(files));
  }

  std::vector<Part> parts(Ranges ranges) const override {
    const std::vector<Match> found = matches(ranges);
    std::int64_t total = 0;
    for (const Match& match : found) total += match.rows;
    const std::int64_t share = std::min(total / kParts, kPartRows);
    std::vector<Part> result;
    Footers small;
    std::int64_t rows = 0;
    const auto finish_small = [&] {
      if (!small.empty()) result.push_back(part(std::exchange(small, {})));
      rows = 0;
    };
    for (const Match& match : found) {
      const std::vector<std::int64_t> firsts = cuts(*match.footer, ranges, share);
      const auto filters = row_filters(*this, "file_row_number", firsts);
      if (!filters.empty() || rows + match.rows > share) finish_small();
      for (std::size_t i = 0; i < filters.size(); ++i) {
        result.emplace_back(part({match.footer}, filters[i])).first_row = firsts[i];
        if (i + 1 < firsts.size()) result.back().end_row = firsts[i + 1];
      }
      if (!filters.empty()) continue;
      small.push_back(match.footer);
      rows += match.rows;
    }
    finish_small();
    return result;
  }

 private:
  struct Match {
    std::shared_ptr<const Footer> footer;
    std::int64_t rows = 0;  ///< Of the row groups that the ranges allow.
  };

  bool allows(const Footer& footer, std::size_t group, Ranges ranges) const {
    return std::ranges::all_of(
        ranges, [&](const sql::Range& range) { return footer.allows(group, columns[range.column].name, range); });
  }

  /// Never none, because a relation needs a file.
  std::vector<Match> matches(Ranges ranges) const {
    std::vector<Match> found;
    for (const auto& footer : files_) {
      std::int64_t rows = 0;
      for (std::size_t group = 0; group < footer->group_rows.size(); ++group)
        rows += allows(*footer, group, ranges) ? footer->group_rows[group] : 0;
      if (rows > 0) found.push_back({footer, rows});
    }
    if (found.empty()) found.push_back({files_.front()});
    return found;
  }

  /// The rows at which a file's parts begin. A cut inside a row group would have it decoded twice.
  std::vector<std::int64_t> cuts(const Footer& footer, Ranges ranges, std::int64_t share) const {
    const auto entries = static_cast<std::int64_t>(footer.columns * footer.group_rows.size());
    const std::int64_t least = std::max({share, kLeastCutRows, entries * kCutRowsPerEntry});
    std::vector<std::int64_t> firsts = {0};
    std::int64_t row = 0;
    std::int64_t held = 0;
    for (std::size_t group = 0; group < footer.group_rows.size(); row += footer.group_rows[group++]) {
      if (!allows(footer, group, ranges)) continue;
      if (held >= least) {
        firsts.push_back(row);
        held = 0;
      }
      held += footer.group_rows[group];
    }
    return firsts;
  }

  /// Left alone, DuckDB would round every file's values to the first file's types.
  Part part(Footers files, const std::string& filter = "") const {
    std::string relation = read_parquet(files, !uniform_);
    if (!filter.empty()) relation = ck::format("(FROM {} WHERE {})", relation, filter);
    if (!uniform_) {
      std::vector<std::string> items;
      items.reserve(columns.size());
      for (const sql::Field& field : columns) {
        const std::string name = sql::identifier(field.name);
        items.push_back(ck::format("{} AS {}", sql::cast(name, field.type), name));
      }
      relation = ck::format("(SELECT {} FROM {})", join(items, ", "), relation);
    }
    std::vector<File> origins;
    for (const auto& footer : files) origins.push_back(footer->file);
    return {std::move(relation), std::move(files), !filter.empty(), std::move(origins), uniform_};
  }

  Footers files_;
  bool uniform_ = true;
};

/// A file that is read whole may be replaced by one with the same columns: DuckDB reads the one or the other.
class WatchedStream final : public Stream {
 public:
  WatchedStream(std::unique_ptr<Stream> stream, Part part, std::string subject)
      : stream_(std::move(stream)), part_(std::move(part)), subject_(std::move(subject)) {}

  bool next(Batch& batch) override {
    if (opened_.empty()) opened_ = checked_stamps();
    bool more = false;
    try {
      more = stream_->next(batch);
    } catch (const Error& error) {
      // The change is the cause of whatever DuckDB made of it.
      if (error.kind() != ErrorKind::Cancelled) checked_stamps();
      throw;
    }
    if (!more) checked_stamps();
    return more;
  }

 private:
  std::vector<FileStamp> checked_stamps() const {
    std::vector<FileStamp> stamps;
    try {
      for (const auto& footer : part_.files) {
        const std::size_t position = stamps.size();
        const FileStamp& now = stamps.emplace_back(stamp_of(AT_FDCWD, footer->file.path.c_str()));
        if (now == footer->file.stamp) continue;
        require_layout(*footer);
        const FileStamp& before = part_.cut || opened_.empty() ? footer->file.stamp : opened_[position];
        const bool same_file = now.inode == before.inode;
        const bool written = now.size != before.size || now.modified != before.modified;
        if (part_.cut ? written || !same_file : written && same_file && !opened_.empty())
          fail(ErrorKind::Source, "The file '{}' changed while it was being read.", footer->file.path);
      }
    } catch (const Error& error) {
      fail_reading(error, subject_);
    }
    return stamps;
  }

  std::unique_ptr<Stream> stream_;
  Part part_;
  std::string subject_;
  std::vector<FileStamp> opened_;  ///< As the files were before the first batch.
};

}  // namespace

std::shared_ptr<sql::Table> table(DuckDb& database, std::span<const File> files, const Job& job) {
  return std::make_shared<ParquetTable>(database, footers(files, job), job);
}

std::unique_ptr<Stream> watch_files(std::unique_ptr<Stream> stream, Part part, std::string subject) {
  return std::make_unique<WatchedStream>(std::move(stream), std::move(part), std::move(subject));
}

}  // namespace ck::source::parquet
