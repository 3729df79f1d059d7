#include "source/parquet/direct.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "source/parquet/thrift.h"
#include "source/parquet/values.h"

namespace ck::source::parquet {
namespace {

using Kind = sql::Expression::Kind;

/// How many ranges binding has noted for the condition, if it asks exactly what they do.
std::optional<std::size_t> count_limits(const sql::Expression& condition) {
  const std::vector<sql::Expression>& operands = condition.operands;
  if (condition.is(Kind::And)) {
    std::size_t count = 0;
    for (const sql::Expression& operand : operands) {
      const std::optional<std::size_t> own = count_limits(operand);
      if (!own) return {};
      count += *own;
    }
    return count;
  }
  const bool compares = condition.is(Kind::Compare) && condition.name != "<>";
  if (!compares && !condition.is(Kind::Between)) return {};
  const sql::Expression& subject = operands[compares && operands[1].is(Kind::Column) ? 1 : 0];
  const bool is_whole = subject.type.is(sql::Type::Kind::Integer);
  if (!subject.is(Kind::Column) || !(is_whole || subject.type.is_temporal())) return {};
  std::int64_t last = INT64_MIN;
  for (const sql::Expression& limit : operands) {
    if (&limit == &subject) continue;
    if (!limit.is(Kind::Literal) || limit.value.type() != (is_whole ? DataType::Integer : DataType::DateTime))
      return {};
    const std::int64_t value = is_whole ? limit.value.integer() : limit.value.date_time().microseconds;
    if (value < last || value == INT64_MIN || value == INT64_MAX) return {};
    last = value;
  }
  return 1;
}

/// Reads the selected rows of one file.
class FileReader {
 public:
  FileReader(const Selection& selection, const Part& part, const Footer& planned)
      : selection_(selection), part_(part), file_(planned.file.path, O_RDONLY | O_NONBLOCK) {
    footer_ = read_footer(file_, planned.file.path, contents_);
    const std::vector<sql::Field>& fields = selection.table->columns;
    require_usual(footer_.layout == planned.layout && contents_.first_leaves.size() == fields.size() &&
                  contents_.chunks.size() == footer_.group_rows.size() * footer_.columns);
    const auto use = [&](std::size_t column) -> Input& {
      const std::size_t leaf = contents_.first_leaves[column];
      require_usual(leaf < footer_.columns);
      if (!inputs_.contains(column))
        inputs_.emplace(column, Input{leaf, {contents_.leaves[leaf], fields[column].type, scratch_}});
      return inputs_.at(column);
    };
    for (std::size_t i = 0; i < selection.columns.size(); ++i) use(selection.columns[i]).outputs.push_back(i);
    for (const sql::Range& range : selection.ranges) use(range.column).ranges.push_back(range);
  }

  const File& file() const { return footer_.file; }

  /// False at the end. The batch may have no rows.
  bool next(Batch& batch) {
    while (left_ == 0) {
      if (!begin_group()) return false;
    }
    const std::size_t count = std::min<std::size_t>(left_, kBatchRows);
    left_ -= count;
    const std::vector<std::uint32_t>* listed = select(count);
    batch.rows = listed != nullptr ? listed->size() : count;
    batch.columns.resize(selection_.columns.size());
    for (auto& [column, input] : inputs_) {
      if (input.outputs.empty()) continue;
      Column& out = batch.columns[input.outputs.front()];
      if (input.ranges.empty()) {
        input.values.read(count, listed, out);
      } else {
        if (listed != nullptr) keep(*listed, input.tested);
        std::swap(out, input.tested);
      }
      for (const std::size_t output : std::span(input.outputs).subspan(1)) batch.columns[output] = out;
    }
    return true;
  }

 private:
  struct Input {
    std::size_t leaf;
    Values values;
    std::vector<std::size_t> outputs;
    std::vector<sql::Range> ranges;
    Column tested;  ///< All rows at hand, if it has ranges.
  };

  /// Of a column of whole numbers or dates, in which those rows are not null.
  static void keep(std::span<const std::uint32_t> rows, Column& column) {
    for (std::size_t i = 0; i < rows.size(); ++i) column.integers[i] = column.integers[rows[i]];
    column.integers.resize(rows.size());
    column.nulls.clear();
  }

  bool begin_group() {
    if (group_ == footer_.group_rows.size()) return false;
    const std::size_t group = group_++;
    const std::int64_t rows = footer_.group_rows[group];
    const std::int64_t first = std::exchange(row_, row_ + rows);
    const auto allows = [&](const sql::Range& range) {
      return footer_.allows(group, selection_.table->columns[range.column].name, range);
    };
    if (rows == 0 || first < part_.first_row || first >= part_.end_row) return true;
    if (!std::ranges::all_of(selection_.ranges, allows)) return true;
    for (auto& [column, input] : inputs_)
      input.values.begin(file_, contents_.chunks[group * footer_.columns + input.leaf]);
    left_ = rows;
    return true;
  }

  /// Reads the columns that have ranges, and lists the rows that pass. Null if all do.
  const std::vector<std::uint32_t>* select(std::size_t count) {
    if (selection_.ranges.empty()) return nullptr;
    std::array<std::uint8_t, kBatchRows> fails{};
    for (auto& [column, input] : inputs_) {
      if (input.ranges.empty()) continue;
      input.values.read(count, nullptr, input.tested);
      const std::int64_t* values = input.tested.integers.data();
      for (const sql::Range range : input.ranges) {
        for (std::size_t row = 0; row < count; ++row)
          fails[row] |= static_cast<int>(values[row] < range.low) | static_cast<int>(values[row] > range.high);
      }
      for (std::size_t row = 0; const std::uint8_t null : input.tested.nulls) fails[row++] |= null;
    }
    if (!std::ranges::contains(fails, 1)) return nullptr;
    listed_.resize(count);
    std::size_t passed = 0;
    for (std::uint32_t row = 0; row < count; passed += 1 - fails[row++]) listed_[passed] = row;
    listed_.resize(passed);
    return &listed_;
  }

  const Selection& selection_;
  const Part& part_;
  Descriptor file_;
  Contents contents_;
  Footer footer_;
  Buffer scratch_;
  std::map<std::size_t, Input> inputs_;  ///< By column of the table.
  std::size_t group_ = 0;                ///< The next one,
  std::int64_t row_ = 0;                 ///< and its first row.
  std::size_t left_ = 0;                 ///< Rows of the one at hand.
  std::vector<std::uint32_t> listed_;
};

class DirectStream final : public Stream {
 public:
  DirectStream(std::shared_ptr<const Selection> selection, Part part, std::string sql, std::unique_ptr<Stream> by_sql,
               const Job& job)
      : selection_(std::move(selection)),
        part_(std::move(part)),
        sql_(std::move(sql)),
        by_sql_(std::move(by_sql)),
        job_(job) {}

  bool next(Batch& batch) override {
    if (has_declined_) return next_by_sql(batch);
    bool more = false;
    try {
      more = next_directly(batch);
    } catch (const Declined&) {
      has_declined_ = true;
    } catch (const Thrift::Damaged&) {
      has_declined_ = true;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::Cancelled) throw;
      has_declined_ = true;
    }
    if (has_declined_) {
      reader_.reset();
      if (delivered_ == 0) opened_.clear();
      return next_by_sql(batch);
    }
    if (!sql_.empty()) job_.emit({.kind = Event::Kind::SourceQuery, .text = std::exchange(sql_, {})});
    job_.cancellation.poll();
    delivered_ += batch.rows;
    return more;
  }

 private:
  bool next_directly(Batch& batch) {
    for (batch.rows = 0; batch.rows == 0; job_.cancellation.poll()) {
      if (reader_ && reader_->next(batch)) continue;
      reader_.reset();
      if (opened_.size() == part_.files.size()) return false;
      opened_.push_back(reader_.emplace(*selection_, part_, *part_.files[opened_.size()]).file());
    }
    return true;
  }

  /// Passes over the rows that were delivered.
  bool next_by_sql(Batch& batch) {
    while (by_sql_->next(batch)) {
      const std::size_t skipped = std::min(delivered_, batch.rows);
      delivered_ -= skipped;
      if (skipped == 0) return true;
      if (skipped == batch.rows) continue;
      for (Column& column : batch.columns) {
        Column rest{column.type, column.scale};
        for (std::size_t row = skipped; row < batch.rows; ++row) rest.append(column.view(), row);
        column = std::move(rest);
      }
      batch.rows -= skipped;
      return true;
    }
    for (const File& file : opened_) {
      if (file_at(file.path).stamp != file.stamp)
        fail(ErrorKind::Source, "The file '{}' changed while it was being read.", file.path);
    }
    return false;
  }

  std::shared_ptr<const Selection> selection_;
  Part part_;
  std::string sql_;  ///< Until it is reported.
  std::unique_ptr<Stream> by_sql_;
  const Job& job_;
  std::optional<FileReader> reader_;
  std::vector<File> opened_;
  std::size_t delivered_ = 0;
  bool has_declined_ = false;
};

}  // namespace

std::shared_ptr<const Selection> Selection::of(const sql::Query& query, std::size_t count) {
  const sql::Source* only = sql::divisible_table(query);
  if (only == nullptr || count == 0) return nullptr;
  Selection selection{only->table, {std::from_range, std::views::iota(0UZ, count)}, only->ranges};
  std::size_t limits = 0;
  for (const sql::Query* level = &query; level != nullptr; level = level->from.front().query.get()) {
    const std::optional<std::size_t> own = level->where ? count_limits(*level->where) : 0;
    const auto is_column = [](const sql::Item& item) { return item.value.is(Kind::Column); };
    if (!own || !std::ranges::all_of(level->items, is_column)) return nullptr;
    limits += *own;
    const sql::Source& from = level->from.front();
    const std::vector<sql::Field>& fields = from.table ? from.table->columns : from.query->columns;
    for (std::size_t& column : selection.columns) {
      column = std::ranges::find(fields, level->items[column].value.name, &sql::Field::name) - fields.begin();
      if (column == fields.size()) return nullptr;
    }
  }
  return limits == selection.ranges.size() ? std::make_shared<const Selection>(std::move(selection)) : nullptr;
}

std::unique_ptr<Stream> read_directly(std::shared_ptr<const Selection> selection, const Part& part, std::string sql,
                                      std::unique_ptr<Stream> by_sql, const Job& job) {
  return std::make_unique<DirectStream>(std::move(selection), part, std::move(sql), std::move(by_sql), job);
}

}  // namespace ck::source::parquet
