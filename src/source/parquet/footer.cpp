// The numbers of fields and types are those of the format's parquet.thrift.

#include "source/parquet/footer.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>

#include "base/date.h"
#include "base/text.h"
#include "source/parquet/thrift.h"

namespace ck::source::parquet {
namespace {

constexpr std::uint32_t kMaxFooterBytes = 256 << 20;
constexpr std::size_t kMaxKeptBytes = 128 << 20;

using Meaning = Leaf::Meaning;

struct SchemaElement {
  std::string_view name;
  std::int64_t children = 0;
  Leaf leaf;
};

Meaning read_converted_type(std::int64_t type, Leaf& leaf) {
  constexpr int kUtf8 = 0, kDecimal = 5, kDate = 6, kMillis = 9, kUint8 = 11, kUint64 = 14, kInt64 = 18;
  if (type == kUtf8) return Meaning::Text;
  if (type == kDecimal) return Meaning::Decimal;
  if (type == kDate) leaf.nanoseconds = kMicrosecondsPerDay * 1000;
  if (type == kMillis) leaf.nanoseconds = 1'000'000;
  if (type >= kUint8 && type <= kUint64) leaf.is_unsigned = true;
  return type == kDate || (type >= kMillis && type <= kInt64) ? Meaning::Ordered : Meaning::Other;
}

Meaning read_logical_type(Thrift& in, Leaf& leaf) {
  constexpr int kString = 1, kDecimal = 5, kDate = 6, kTimestamp = 8, kInteger = 10;
  Meaning meaning = Meaning::Other;
  in.fields([&](int kind) {
    if (kind == kString) meaning = Meaning::Text;
    if (kind == kDecimal) meaning = Meaning::Decimal;
    if (kind != kDate && kind != kTimestamp && kind != kInteger) return;
    meaning = Meaning::Ordered;
    if (kind == kDate) leaf.nanoseconds = kMicrosecondsPerDay * 1000;
    in.fields([&](int id) {
      if (id == 2 && kind == kInteger) leaf.is_unsigned = !in.boolean();
      if (id == 2 && kind == kTimestamp)
        in.fields([&](int unit) { leaf.nanoseconds = unit == 1 ? 1'000'000 : unit == 2 ? 1000 : 1; });
    });
  });
  return meaning;
}

SchemaElement read_schema_element(Thrift& in) {
  constexpr int kRequired = 0, kOptional = 1;
  SchemaElement element;
  Leaf& leaf = element.leaf;
  std::int64_t repetition = kRequired;
  const auto mean = [&](Meaning meaning) {
    leaf.meaning = leaf.meaning == Meaning::None || leaf.meaning == meaning ? meaning : Meaning::Other;
  };
  in.fields([&](int id) {
    switch (id) {
      case 1: leaf.physical = static_cast<Leaf::Physical>(in.integer()); break;
      case 2: leaf.length = in.integer(); break;
      case 3: repetition = in.integer(); break;
      case 4: element.name = in.bytes(); break;
      case 5: element.children = in.integer(); break;
      case 6: mean(read_converted_type(in.integer(), leaf)); break;
      case 10: mean(read_logical_type(in, leaf)); break;
      default: break;
    }
  });
  leaf.is_optional = repetition == kOptional;
  if (repetition != kRequired && !leaf.is_optional) leaf.meaning = Meaning::Other;
  if (leaf.physical != Leaf::Physical::Int32 && leaf.physical != Leaf::Physical::Int64) {
    if (leaf.meaning == Meaning::Ordered) leaf.meaning = Meaning::Other;
  } else if (leaf.meaning == Meaning::None) {
    leaf.meaning = Meaning::Ordered;
  }
  return element;
}

/// The elements are a tree, root first. Only the root's own children are a table's columns.
void read_schema(Thrift& in, Footer& footer, Contents& contents) {
  const char* start = in.position();
  std::uint64_t nested = 0;  // How many elements of the current column are yet to come.
  in.elements([&](std::size_t position) {
    SchemaElement element = read_schema_element(in);
    if (position == 0) return;
    if (nested == 0) contents.first_leaves.push_back(contents.leaves.size());
    if (nested > 0) element.leaf.meaning = Meaning::Other;
    nested += element.children - (nested > 0 ? 1 : 0);
    if (element.children != 0) return;
    contents.leaves.push_back(element.leaf);
    if (element.leaf.meaning == Meaning::Ordered) footer.ordered.emplace_back(element.name);
  });
  footer.columns = contents.leaves.size();
  footer.layout.assign(start, in.position());
}

/// `margin` makes up for nanoseconds, which a reader may round either way.
std::int64_t limit_of(std::string_view bytes, const Leaf& leaf, int margin) {
  const std::int64_t none = margin < 0 ? INT64_MIN : INT64_MAX;
  if (bytes.size() != sizeof(std::int32_t) && bytes.size() != sizeof(std::int64_t)) return none;
  std::uint64_t bits = 0;
  std::memcpy(&bits, bytes.data(), bytes.size());
  const Int128 value = leaf.is_unsigned                       ? Int128{bits}
                       : bytes.size() == sizeof(std::int32_t) ? static_cast<std::int32_t>(bits)
                                                              : static_cast<std::int64_t>(bits);
  const Int128 limit = value * leaf.nanoseconds / 1000 + (leaf.nanoseconds == 1 ? margin : 0);
  return static_cast<std::int64_t>(std::clamp<Int128>(limit, INT64_MIN, INT64_MAX));
}

/// Older writers give only fields 1 and 2, which they compared as signed numbers.
void read_statistics(Thrift& in, const Leaf& leaf, Footer::Extent& extent) {
  in.fields([&](int id) {
    if (id == 3) extent.may_have_nulls = in.integer() != 0;
    if (id == 5 || (id == 1 && !leaf.is_unsigned)) extent.high = limit_of(in.bytes(), leaf, 1);
    if (id == 6 || (id == 2 && !leaf.is_unsigned)) extent.low = limit_of(in.bytes(), leaf, -1);
  });
}

Chunk read_column_chunk(Thrift& in, const Leaf& leaf, std::vector<Footer::Extent>& extents) {
  const bool is_ordered = leaf.meaning == Meaning::Ordered;
  if (is_ordered) extents.emplace_back();
  Chunk chunk;
  std::int64_t dictionary = 0;
  bool is_elsewhere = false;
  in.fields([&](int chunk_id) {
    is_elsewhere |= chunk_id == 1;
    if (chunk_id != 3) return;
    in.fields([&](int id) {
      if (id == 4) chunk.codec = in.integer();
      if (id == 7) chunk.size = in.integer();
      if (id == 9) chunk.offset = in.integer();
      if (id == 11) dictionary = in.integer();
      if (id == 12 && is_ordered) read_statistics(in, leaf, extents.back());
    });
  });
  if (dictionary > 0) chunk.offset = dictionary;
  return is_elsewhere ? Chunk() : chunk;
}

void read_row_group(Thrift& in, Footer& footer, Contents& contents) {
  std::int64_t rows = -1;
  in.fields([&](int id) {
    if (id == 3) rows = in.integer();
    if (id != 1) return;
    in.elements([&](std::size_t column) {
      if (column < contents.leaves.size())
        contents.chunks.push_back(read_column_chunk(in, contents.leaves[column], footer.extents));
    });
  });
  footer.group_rows.push_back(rows);
  if (rows < 0 || rows > UINT32_MAX || footer.extents.size() != footer.group_rows.size() * footer.ordered.size())
    throw Thrift::Damaged();
}

/// A file ends with its footer, the footer's length and a mark.
std::string footer_bytes(const Descriptor& in, const File& file) {
  struct {
    std::uint32_t length = 0;
    std::array<char, 4> mark{};
  } tail;
  const auto read_last = [&](void* buffer, std::size_t size, off_t before_end) {
    return ::lseek(in.number(), file.stamp.size - before_end, SEEK_SET) >= 0 && in.read(buffer, size) == size;
  };
  read_last(&tail, sizeof tail, sizeof tail);
  const std::string_view mark(tail.mark);
  if (mark == "PARE") fail(ErrorKind::Unsupported, "The Parquet file '{}' is encrypted.", file.path);
  if (mark != "PAR1") {
    fail(ErrorKind::Source,
         "The file '{}' does not end as a Parquet file does. It is cut short, still being written, or of another kind.",
         file.path);
  }
  if (tail.length > std::min<std::int64_t>(kMaxFooterBytes, file.stamp.size)) throw Thrift::Damaged();
  std::string bytes(tail.length, '\0');
  if (!read_last(bytes.data(), bytes.size(), off_t{tail.length} + off_t{sizeof tail})) throw Thrift::Damaged();
  return bytes;
}

/// Footers by path. When they grow too many, all are forgotten.
class Kept {
 public:
  /// Null for those that must be read.
  std::vector<std::shared_ptr<const Footer>> find(std::span<const File> files) {
    std::vector<std::shared_ptr<const Footer>> found(files.size());
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0; i < files.size(); ++i) {
      const auto entry = footers_.find(files[i].path);
      if (entry != footers_.end() && entry->second->file.stamp == files[i].stamp) found[i] = entry->second;
    }
    return found;
  }

  void add(const std::shared_ptr<const Footer>& footer) {
    const std::scoped_lock lock(mutex_);
    bytes_ += sizeof(Footer) + 2 * (footer->file.path.size() + footer->layout.size()) +
              footer->extents.size() * sizeof(Footer::Extent) + footer->ordered.size() * sizeof(std::string);
    if (bytes_ > kMaxKeptBytes) {
      footers_.clear();
      bytes_ = 0;
    }
    footers_[footer->file.path] = footer;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const Footer>> footers_;
  std::size_t bytes_ = 0;
};

}  // namespace

bool Footer::allows(std::size_t group, std::string_view column, const sql::Range& range) const {
  const auto found =
      std::ranges::find_if(ordered, [&](const std::string& name) { return equals_ignoring_case(name, column); });
  if (found == ordered.end()) return true;
  const Extent& extent = extents[group * ordered.size() + (found - ordered.begin())];
  if (range.is_hole) return extent.may_have_nulls || extent.low < range.low || extent.high > range.high;
  return extent.high >= range.low && extent.low <= range.high;
}

Footer read_footer(const Descriptor& in, const std::string& path, Contents& contents) {
  Footer footer{{path, stamp_of(in.number(), "")}};
  const std::string bytes = footer_bytes(in, footer.file);
  Thrift thrift(bytes);
  thrift.fields([&](int id) {
    if (id == 2 && footer.layout.empty() && footer.group_rows.empty()) read_schema(thrift, footer, contents);
    if (id == 4) thrift.elements([&](std::size_t) { read_row_group(thrift, footer, contents); });
  });
  if (contents.leaves.empty()) throw Thrift::Damaged();
  return footer;
}

std::shared_ptr<const Footer> read_footer(const std::string& path) {
  try {
    Contents contents;
    return std::make_shared<const Footer>(read_footer(Descriptor(path, O_RDONLY | O_NONBLOCK), path, contents));
  } catch (const Thrift::Damaged&) {
    fail(ErrorKind::Source, "The Parquet file '{}' has a damaged footer.", path);
  } catch (const Error& error) {
    fail(error.kind() == ErrorKind::Storage ? ErrorKind::Source : error.kind(), "{}", error.what());
  }
}

std::vector<std::shared_ptr<const Footer>> footers(std::span<const File> files, const Job& job) {
  static Kept kept;
  std::vector<std::shared_ptr<const Footer>> result = kept.find(files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (result[i]) continue;
    job.cancellation.poll();
    const DateTime began = now_utc();
    result[i] = read_footer(files[i].path);
    if (result[i]->file.stamp.settled_by(began)) kept.add(result[i]);
  }
  return result;
}

}  // namespace ck::source::parquet
