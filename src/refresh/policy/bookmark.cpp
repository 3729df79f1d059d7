#include "refresh/policy/bookmark.h"

#include <algorithm>

#include "data/partition.h"
#include "process/source_queries.h"
#include "store/blocks.h"
#include "store/record.h"

namespace ck::refresh::policy {
namespace {

/// A merge by another command leaves the last source's bookmark at the end of the target, where it must not count.
std::string owner_of(const std::string& entry, const Origin& rows) {
  return digest_of(entry + '\n' + process::origin_of(rows.rows));
}

Bookmark read(store::RecordReader& record) {
  Bookmark bookmark{record.number() != 0,
                    std::string(record.text()),
                    std::string(record.text()),
                    {record.number(), record.number(), record.number()},
                    record.number()};
  const auto type = static_cast<DataType>(record.number());
  const auto rank = static_cast<std::int64_t>(record.number());
  if (type != DataType::Null)
    bookmark.census.highest = type == DataType::DateTime ? Value(DateTime{rank}) : Value(rank);
  return bookmark;
}

}  // namespace

std::string digest_of(std::string_view text) { return format("{:016x}", store::checksum(store::as_bytes(text))); }

std::string Bookmark::write(const std::string& entry, const Origin& rows) const {
  store::RecordWriter record;
  record.add(owner_of(entry, rows)).add(is_closed ? 1 : 0).add(method).add(value);
  record.add(census.below).add(census.at).add(census.unmarked).add(gone);
  record.add(static_cast<int>(census.highest.type())).add(rank_of(census.highest));
  return std::move(record.bytes);
}

std::optional<Bookmark> read_bookmark(const std::string& text, const Part& part, const Origin& rows) {
  store::RecordReader record(text);
  if (text.empty() || record.text() != owner_of(part.entry, rows)) return std::nullopt;
  return read(record);
}

std::optional<Bookmark> bookmark_of(const Part& part, const model::Database& model) {
  if (part.stored == nullptr || part.stored->loads.empty()) return std::nullopt;
  return read_bookmark(part.stored->loads.back().bookmark, part, origin_of(model, part));
}

std::string polled_value(const std::string& text) {
  if (text.empty()) return "";
  store::RecordReader record(text);
  record.text();
  return read(record).value;
}

Bookmark combined(std::span<const Bookmark> bookmarks) {
  const auto rank = [](const Bookmark& one) { return rank_of(one.census.highest); };
  const Bookmark& newest = *std::ranges::max_element(bookmarks, {}, rank);
  Bookmark all{.method = newest.method, .census = {.highest = newest.census.highest}};
  for (const Bookmark& one : bookmarks) {
    if (one.method != all.method || !one.value.empty()) return {};
    (rank(one) == rank(newest) ? all.census.at : all.census.below) += one.census.at;
    all.census.below += one.census.below;
    all.census.unmarked += one.census.unmarked;
    all.gone += one.gone;
  }
  return all;
}

}  // namespace ck::refresh::policy
