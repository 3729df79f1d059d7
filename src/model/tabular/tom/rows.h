#pragma once

// The rowsets in the XML commands that TOM sends. Their columns are those of the TMSCHEMA rowsets.

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/xml.h"
#include "model/tabular/json.h"
#include "model/tabular/properties.h"

namespace ck::tom {

inline constexpr std::string_view kSpace = "http://schemas.microsoft.com/analysisservices/2014/engine";

/// An object, by its ID or else by a name for each type on the way to it.
struct Address {
  std::uint64_t id = 0;
  std::vector<std::pair<std::string_view, std::string_view>> names;
  int line = 0;

  /// An ID of 0 stands for no object.
  bool is_empty() const { return id == 0 && names.empty(); }
};

std::uint64_t read_id(const xml::Element& cell);

/// Each cell is taken once, so that one that nobody wants is noticed. It refers to the element.
class Row {
 public:
  Row(const xml::Element& element, tmsl::Type type);

  tmsl::Type type() const { return type_; }
  int line() const { return line_; }

  /// As a JSON string that knows its name and line.
  std::optional<json::Value> take(std::string_view column);
  /// The column, with those that continue its name after a dot. Nothing if the row has none of them.
  std::optional<Address> take_address(std::string_view column);
  /// Fails if any cell is left.
  void finish() const;

 private:
  tmsl::Type type_;
  int line_;
  std::vector<const xml::Element*> cells_;
};

/// The rows of all the rowsets in an element. Any other child must be one of `others`.
std::vector<Row> rows_in(const xml::Element& holder, std::initializer_list<std::string_view> others);

}  // namespace ck::tom
