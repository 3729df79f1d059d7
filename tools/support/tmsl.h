#pragma once

// TMSL commands from the short notation of docs/testing.md.

#include <string>
#include <string_view>

namespace ck::tools {

/// `database`, `table T`, or a kind and `T/NAME`.
struct TabularPath {
  std::string kind = "database";
  std::string table;
  std::string name;
};

/// Takes an object off the front of `text`. With none there, it is the database.
TabularPath take_tabular_object(std::string_view& text);

/// Writes commands on one database. Mistakes in the notation are thrown.
struct TmslWriter {
  std::string database;

  std::string object(const TabularPath& path) const;
  /// `TYPE [OBJECT]... [as SQL | m as M]`
  std::string refresh(std::string_view text) const;
  /// Of the whole database, from its JSON.
  std::string create_or_replace(std::string_view definition) const;
  /// A batch of TOM's XML commands, from lines of `COMMAND ROWSET [Column=Value]...`.
  std::string tom(std::string_view lines) const;
  /// The text with each `@macro(...)` replaced.
  std::string expand(std::string_view text) const;
};

}  // namespace ck::tools
