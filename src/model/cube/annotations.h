#pragma once

// Cubekiln's own settings travel as annotations, because Microsoft's libraries reject elements that they do not know.

#include <optional>
#include <string>
#include <string_view>

#include "base/xml.h"

namespace ck::assl {

inline constexpr std::string_view kAllowRepeatedAdd = "AllowRepeatedAdd";
inline constexpr std::string_view kPolicy = "Cubekiln.Policy";
inline constexpr std::string_view kFrozen = "Cubekiln.Frozen";
// A policy writes these itself.
inline constexpr std::string_view kRows = "Cubekiln.Rows";    ///< Of a table: the rows that its partitions share.
inline constexpr std::string_view kRange = "Cubekiln.Range";  ///< Of a partition: its share of them.

/// What `Cubekiln.Rows` says, as JSON. With no expression, query or table, they are those of the fact table.
struct SharedRows {
  std::string partition;  ///< That they were taken from, if there was just one. A deployment then takes them anew.
  std::string expression;
  std::string data_source;
  std::string query;
  std::string schema;
  std::string table;

  static SharedRows read(std::string_view text);
  std::string write() const;
};
/// Begins the words for the partitions that a deployment keeps in place of its own, which it could not follow.
inline constexpr std::string_view kPolicyPartitions = "partitions, which a policy has made, of ";

/// Whether the name begins with `Cubekiln.`, in any case.
bool is_own_annotation(std::string_view name);
/// Null if there is none. Names ignore case.
const xml::Element* find_annotation(const xml::Element& object, std::string_view name);
/// With no text, removes it.
void set_annotation(xml::Element& object, std::string_view name, const std::optional<std::string>& text);

/// Whether an object's annotation of this name is true. One that is neither true nor false is an error.
bool annotation_flag(const xml::Element& object, std::string_view name);
/// The same, from the annotation's value.
bool read_annotation_flag(std::string_view name, std::string_view value);

}  // namespace ck::assl
