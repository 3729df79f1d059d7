#pragma once

#include <optional>
#include <span>
#include <string>

#include "refresh/policy/filter.h"

namespace ck::refresh::policy {

/// What a policy noted of the source when it last loaded or examined a partition. It is kept with the last load, so it
/// is committed, rolled back and restored with the rows, and any load by another command ends it.
struct Bookmark {
  bool is_closed = false;  ///< The partition was up to date when it had left the look-back window.
  std::string method;      ///< Stands for the way in which the rest was found. Empty if there is no more.
  std::string value;       ///< A polled value, or the fingerprint of the row versions.
  Census census;           ///< Of the source's rows up to a watermark. Its `highest` is the mark.
  std::uint64_t gone = 0;  ///< Rows up to the watermark that the source has lost since they were loaded.

  /// For the partition with this entry, when it reads these rows.
  std::string write(const std::string& entry, const Origin& rows) const;
};

/// Nothing unless the text was written for this partition and its present rows.
std::optional<Bookmark> read_bookmark(const std::string& text, const Part& part, const Origin& rows);
/// That of its last load.
std::optional<Bookmark> bookmark_of(const Part& part, const model::Database& model);
/// The polled value in a bookmark's text, for people. Empty if it has none.
std::string polled_value(const std::string& text);

/// Of partitions that were up to date at the same time. Only watermarks can be combined.
Bookmark combined(std::span<const Bookmark> bookmarks);

/// A short text that stands for a longer one.
std::string digest_of(std::string_view text);

}  // namespace ck::refresh::policy
