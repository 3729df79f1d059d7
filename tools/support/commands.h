#pragma once

// XMLA commands from the short notation of docs/testing.md.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ck::tools {

/// `database`, `dimension D`, `cube C`, `group C/G`, `partition C/G/P`, `structure S` or `model S/M`.
struct ObjectPath {
  std::string kind = "database";
  std::vector<std::string> ids;

  /// What ASSL calls the object that has this ID: `MeasureGroup`.
  std::string_view element(std::size_t depth) const;
};

/// Writes commands on one database, as text without namespace declarations. Mistakes in the notation are thrown.
struct CommandWriter {
  std::string database;
  std::string source = "Source";
  /// Optional. Gives the whole path of a measure group or partition that was named by its own ID alone.
  std::function<ObjectPath(const ObjectPath&)> complete;
  /// Optional. Gives the `DataSourceView` in which a query stands for a dimension's table.
  std::function<std::string(const std::string& dimension, const std::string& sql)> view;

  /// Takes an object off the front of `text`.
  ObjectPath take_object(std::string_view& text) const;
  /// `TYPE [OBJECT] [Name=Value]... [as SQL]`
  std::string process(std::string_view text) const;
  /// A `Batch` with these `Name=Value` settings and a `process` for each line. Deeper lines continue the one above.
  std::string batch(std::string_view settings, std::string_view lines, bool parallel) const;
  /// The text with each `@macro(...)` replaced.
  std::string expand(std::string_view text) const;
};

}  // namespace ck::tools
