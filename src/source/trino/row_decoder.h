#pragma once

#include <string_view>
#include <vector>

#include "source/source.h"
#include "source/trino/json_cursor.h"

namespace ck::source::trino {

/// Turns the rows of pages into batches. Arrays, maps and rows arrive as their JSON.
class RowDecoder {
 public:
  /// Of the first columns. The others are passed over.
  explicit RowDecoder(std::vector<sql::Field> fields) : fields_(std::move(fields)) {}

  /// Goes on to a `Page::data`, which lasts until its rows are taken.
  void open(std::string_view data);
  bool has_rows() const { return has_rows_; }
  /// Refills the batch with the next rows of the page.
  void decode(Batch& batch);

 private:
  void append(const sql::Field& field, Column& column);

  std::vector<sql::Field> fields_;
  JsonCursor json_;
  bool has_rows_ = false;
};

}  // namespace ck::source::trino
