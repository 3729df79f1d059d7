#include "source/m/table/chunk.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "source/m/once.h"

namespace ck::m {
namespace {

class MadeCursor final : public Cursor {
 public:
  explicit MadeCursor(std::move_only_function<bool(Chunk&)> next) : next_(std::move(next)) {}
  bool next(Chunk& chunk) override {
    checkpoint();
    return next_(chunk);
  }

 private:
  std::move_only_function<bool(Chunk&)> next_;
};

class MappedCursor final : public Cursor {
 public:
  MappedCursor(std::unique_ptr<Cursor> input, std::shared_ptr<std::function<void(Chunk&)>> change)
      : input_(std::move(input)), change_(std::move(change)) {}
  bool next(Chunk& chunk) override {
    checkpoint();
    if (!input_->next(chunk)) return false;
    (*change_)(chunk);
    return true;
  }
  std::shared_ptr<Feed> feed() const override { return input_->feed(); }

 private:
  std::unique_ptr<Cursor> input_;
  std::shared_ptr<std::function<void(Chunk&)>> change_;
};

}  // namespace

Cells::Cells(Column column, Kind dated) : column_(std::make_shared<Column>(std::move(column))), dated_(dated) {}

Cells::Cells(std::vector<Value> values) : values_(std::make_shared<std::vector<Value>>(std::move(values))) {}

Value Cells::unforced(std::size_t row) const {
  if (!column_) return (*values_)[row];
  const Column& column = *column_;
  if (!column.nulls.empty() && column.nulls[row] != 0) return {};
  switch (column.type) {
    case DataType::Boolean: return column.integers[row] != 0;
    case DataType::Integer: return column.integers[row];
    case DataType::Double: return column.doubles[row];
    case DataType::Decimal: return Decimal{column.decimals[row], column.scale};
    case DataType::DateTime: return Value::temporal(dated_, column.integers[row]);
    default: return column.view().text(row);
  }
}

Cells Cells::pick(std::span<const std::size_t> rows) const {
  if (!column_) {
    std::vector<Value> values;
    values.reserve(rows.size());
    for (const std::size_t row : rows) values.push_back(row == kAbsent ? Value() : (*values_)[row]);
    return Cells(std::move(values));
  }
  const ColumnView from = column_->view();
  Column picked{from.type, from.scale};
  if (from.type == DataType::Integer && from.nulls.empty() && !std::ranges::contains(rows, kAbsent)) {
    picked.integers.resize(rows.size());
    std::ranges::transform(rows, picked.integers.begin(), [&](std::size_t row) { return from.integers[row]; });
    return Cells(std::move(picked), dated_);
  }
  for (const std::size_t row : rows) {
    if (row == kAbsent) {
      picked.append(ck::Value());
    } else {
      picked.append(from, row);
    }
  }
  return Cells(std::move(picked), dated_);
}

void Cells::append(const Cells& other) {
  if (other.size() == 0) return;
  if (size() == 0) {
    *this = other;
  } else if (column_ && other.column_ && column_->type == other.column_->type && dated_ == other.dated_) {
    if (column_.use_count() > 1) column_ = std::make_shared<Column>(*column_);
    column_->append(other.column_->view());
  } else {
    if (column_ || values_.use_count() > 1) {
      std::vector<Value> own(size());
      for (std::size_t row = 0; row < own.size(); ++row) own[row] = unforced(row);
      *this = Cells(std::move(own));
    }
    for (std::size_t row = 0; row < other.size(); ++row) values_->push_back(other.unforced(row));
  }
}

Column Cells::take_column() {
  if (column_.use_count() > 1) return *column_;
  return std::move(*std::exchange(column_, nullptr));
}

Chunk Chunk::pick(std::span<const std::size_t> positions) const {
  Chunk result{positions.size()};
  for (const Cells& cells : columns) result.columns.push_back(cells.pick(positions));
  return result;
}

Chunk Chunk::slice(std::size_t first, std::size_t count) const {
  if (first == 0 && count >= rows) return *this;
  std::vector<std::size_t> positions(std::min(count, rows - std::min(rows, first)));
  std::ranges::iota(positions, first);
  return pick(positions);
}

Chunk Chunk::only(std::span<const std::size_t> positions) const {
  Chunk result{rows};
  for (const std::size_t position : positions)
    result.columns.push_back(position == kAbsent ? Cells(std::vector<Value>(rows)) : columns[position]);
  return result;
}

void Chunk::append(const Chunk& other) {
  if (other.rows == 0) return;
  rows += other.rows;
  columns.resize(other.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].append(other.columns[i]);
}

bool has_error(const Cells& cells, std::size_t row) {
  try {
    if (cells.column() == nullptr) cells.at(row);
    return false;
  } catch (const Error& error) {
    if (!is_catchable(error)) throw;
    return true;
  }
}

Value row_list(const Chunk& chunk, std::size_t row) {
  std::vector<Value> values;
  values.reserve(chunk.columns.size());
  for (const Cells& cells : chunk.columns) values.push_back(cells.unforced(row));
  return Value::list(std::move(values));
}

std::unique_ptr<Cursor> make_cursor(std::move_only_function<bool(Chunk&)> next) {
  return std::make_unique<MadeCursor>(std::move(next));
}

Cursors one_cursor(std::move_only_function<bool(Chunk&)> next) {
  Cursors cursors;
  cursors.push_back(make_cursor(std::move(next)));
  return cursors;
}

std::unique_ptr<Cursor> chain(Cursors cursors) {
  return make_cursor([cursors = std::move(cursors), current = std::size_t{0}](Chunk& chunk) mutable {
    for (; current < cursors.size(); cursors[current++].reset()) {
      if (cursors[current]->next(chunk)) return true;
    }
    return false;
  });
}

Cursors map_chunks(Cursors cursors, const std::function<void(Chunk&)>& change) {
  const auto shared = std::make_shared<std::function<void(Chunk&)>>(change);
  for (std::unique_ptr<Cursor>& cursor : cursors) cursor = std::make_unique<MappedCursor>(std::move(cursor), shared);
  return cursors;
}

}  // namespace ck::m
