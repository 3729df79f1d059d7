#pragma once

// The form in which the rows of a table move: some thousands at a time, column by column.

#include "base/column.h"
#include "source/m/value.h"

namespace ck::m {

inline constexpr std::size_t kChunkRows = 4096;
/// Stands for a row or a column that is not there, and gives nulls.
inline constexpr std::size_t kAbsent = SIZE_MAX;

/// One column of some rows. Cells from a source stay in its arrays until M code looks at them. Copies share them.
class Cells {
 public:
  Cells() = default;
  /// `dated` is the kind that a `DateTime` of the column stands for.
  explicit Cells(Column column, Kind dated = Kind::DateTime);
  /// The values may be lazy.
  explicit Cells(std::vector<Value> values);

  std::size_t size() const { return column_ ? column_->size() : values_ ? values_->size() : 0; }
  Value unforced(std::size_t row) const;
  Value at(std::size_t row) const { return column_ ? unforced(row) : (*values_)[row].forced(); }
  Cells pick(std::span<const std::size_t> rows) const;
  /// Adds the other's cells at the end.
  void append(const Cells& other);

  /// Null if it holds values.
  const Column* column() const { return column_.get(); }
  /// The same, which is moved unless a copy shares it.
  Column take_column();

 private:
  std::shared_ptr<Column> column_;
  Kind dated_ = Kind::DateTime;
  std::shared_ptr<std::vector<Value>> values_;
};

struct Chunk {
  std::size_t rows = 0;
  std::vector<Cells> columns;

  Chunk pick(std::span<const std::size_t> positions) const;
  Chunk slice(std::size_t first, std::size_t count) const;
  /// The columns at those positions.
  Chunk only(std::span<const std::size_t> positions) const;
  void append(const Chunk& other);
};

bool has_error(const Cells& cells, std::size_t row);
/// The cells of a row.
Value row_list(const Chunk& chunk, std::size_t row);

struct Feed;

/// One share of a table's rows. It must not outlive the table.
class Cursor {
 public:
  virtual ~Cursor() = default;
  /// Replaces the chunk by the next, which may have no rows. False at the end.
  virtual bool next(Chunk& chunk) = 0;
  /// The source's stream, if each chunk is made from one of its batches. Null otherwise.
  virtual std::shared_ptr<Feed> feed() const { return nullptr; }
};

/// One after the other they give the rows in order, and they may be read in parallel.
using Cursors = std::vector<std::unique_ptr<Cursor>>;

std::unique_ptr<Cursor> make_cursor(std::move_only_function<bool(Chunk&)> next);
Cursors one_cursor(std::move_only_function<bool(Chunk&)> next);
/// All as one, for work that depends on the rows before.
std::unique_ptr<Cursor> chain(Cursors cursors);
/// Passes each chunk through the function, which several threads may call at once.
Cursors map_chunks(Cursors cursors, const std::function<void(Chunk&)>& change);

}  // namespace ck::m
