#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/xml.h"
#include "support/statement.h"

namespace ck::tools {

class Duck;

/// A multidimensional database in the short notation of docs/testing.md. Mistakes in it are thrown.
class Sketch {
 public:
  Sketch() = default;
  explicit Sketch(std::string_view text) { merge(text); }

  /// Adds statements, and changes those that have the same keyword and name.
  void merge(std::string_view text);

  std::string database_id() const;
  std::string database_name() const;
  std::string source_id() const;
  std::string first_cube_name() const;
  /// The `Database` element of ASSL. Its data source declares SQL Server, and is meant to be redirected.
  xml::Element assl() const;
  /// Gives another database the roles of this one.
  void add_roles_to(xml::Element& database) const;
  /// The `DataSourceView`, with a query in place of the dimension's table.
  xml::Element view_with_query(const std::string& dimension, const std::string& sql) const;

 private:
  Statement root_;
};

/// A `table` statement for each table and view of the database.
std::string declare_tables(Duck& duck);

/// A `Process` command. The words are those of a script's `process` step: `full dimension Product KeyErrorLimit=-1`.
xml::Element process_command(const std::string& database, std::string_view words);

}  // namespace ck::tools
