#pragma once

// The namespaces, type names and error codes that requests and responses share.

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/value.h"
#include "base/xml.h"
#include "engine/error_codes.h"
#include "engine/rowset.h"

namespace ck::xmla {

inline constexpr std::string_view kSoapSpace = "http://schemas.xmlsoap.org/soap/envelope/";
inline constexpr std::string_view kXmlaSpace = "urn:schemas-microsoft-com:xml-analysis";
inline constexpr std::string_view kEmptySpace = "urn:schemas-microsoft-com:xml-analysis:empty";
inline constexpr std::string_view kRowsetSpace = "urn:schemas-microsoft-com:xml-analysis:rowset";
inline constexpr std::string_view kCellSetSpace = "urn:schemas-microsoft-com:xml-analysis:mddataset";
inline constexpr std::string_view kExceptionSpace = "urn:schemas-microsoft-com:xml-analysis:exception";
inline constexpr std::string_view kResultsSpace =
    "http://schemas.microsoft.com/analysisservices/2003/xmla-multipleresults";
inline constexpr std::string_view kTypePrefixes =
    R"( xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xmlns:xsd="http://www.w3.org/2001/XMLSchema")";

using engine::error_code;
using engine::error_kind;

/// `xsd:int`. Empty for a variant or a list.
std::string_view type_name(engine::Rowset::Type type);
std::string_view type_name(DataType type);
/// The column type for such a name, whatever its prefix. No name means a variant, and an unknown one text.
engine::Rowset::Type column_type(std::string_view name);
/// `Null` stands for a variant.
DataType data_type(engine::Rowset::Type type);

/// Elements for the columns or properties of one record. Clients tell them apart by element, so no two share one, even
/// if their names are equal.
struct ElementNames {
  void add(std::string_view name);

  std::vector<std::string> list;
  std::set<std::string> taken;
};

/// The element's text as a value of this type; for a variant, of its `xsi:type`.
Value read_value(const xml::Element& element, engine::Rowset::Type type = engine::Rowset::Type::Variant);

}  // namespace ck::xmla
