#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/type.h"

namespace ck::source::trino {

/// One answer of the coordinator about a statement: the document `QueryResults`.
struct Page {
  /// The body outlives the page.
  explicit Page(std::string_view body);

  std::string id;
  std::string next;   ///< The URL of the following page. The last has none.
  std::string state;  ///< Such as `RUNNING`.
  std::string error;  ///< Why the statement failed, if it did.
  std::string_view columns;
  std::string_view data;  ///< An array of rows, or nothing.
};

/// From `Page::columns`. Timestamps that have a zone or more than six places are `DateTime2`, with the places as their
/// size. `char` and `uuid` are padded text.
std::vector<sql::Field> read_columns(std::string_view columns);

}  // namespace ck::source::trino
