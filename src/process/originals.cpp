#include "process/originals.h"

#include <algorithm>

namespace ck::process {

void Originals::append(const ColumnView& raw, const ColumnView& cleaned) {
  const bool text_may_differ = raw.type == DataType::Text && raw.integers.data() != cleaned.integers.data();
  for (std::uint32_t row = 0; row < raw.size && (text_may_differ || !raw.nulls.empty()); ++row) {
    if (raw.is_null(row)) {
      values_.append(Value());
    } else if (text_may_differ && (cleaned.type != DataType::Text || raw.text(row) != cleaned.text(row))) {
      values_.append(raw, row);
    } else {
      continue;
    }
    rows_.push_back(size_ + row);
  }
  size_ += raw.size;
}

void Originals::append(const Originals& next) {
  for (const std::uint32_t row : next.rows_) rows_.push_back(size_ + row);
  values_.append(next.values_.view());
  size_ += next.size_;
}

std::optional<Value> Originals::find(std::size_t row) const {
  const auto found = std::ranges::lower_bound(rows_, row);
  if (found == rows_.end() || *found != row) return {};
  return values_.view().value(found - rows_.begin());
}

}  // namespace ck::process
