#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/xml.h"

namespace ck::assl {

inline constexpr std::string_view kSpace = "http://schemas.microsoft.com/analysisservices/2003/engine";

/// The major objects: those that commands can address.
enum class Kind : std::uint8_t {
  Server,
  Database,
  DataSource,
  DataSourcePermission,
  DataSourceView,
  Dimension,
  DimensionPermission,
  Cube,
  CubePermission,
  MdxScript,
  Perspective,
  MeasureGroup,
  AggregationDesign,
  Partition,
  MiningStructure,
  MiningStructurePermission,
  MiningModel,
  MiningModelPermission,
  Role,
  Assembly,
  DatabasePermission,
};

struct KindInfo {
  Kind kind;
  Kind parent;
  std::string_view element;     ///< `MeasureGroup`. With `ID` appended, its name in a path.
  std::string_view collection;  ///< `MeasureGroups`
  std::string_view noun;        ///< `measure group`
};

/// In the order of `Kind`, so parents come before their children.
std::span<const KindInfo> kinds();
const KindInfo& info(Kind kind);

/// The IDs that lead to a major object, from its database down. Empty for the server.
struct Path {
  struct Step {
    Kind kind;
    std::string id;
  };
  std::vector<Step> steps;

  Kind kind() const { return steps.empty() ? Kind::Server : steps.back().kind; }
  /// "" if the path has no such step.
  std::string_view id(Kind kind) const;
  Path parent() const;
  Path child(Kind kind, std::string_view id) const;
};

/// Reads the `DatabaseID`, `CubeID`... children of an `Object` or `ParentObject` element, in any order.
/// Fails unless they form one unbroken chain.
Path read_path(const xml::Element& reference);
/// The inverse of `read_path`, as an `Object` element.
xml::Element write_path(const Path& path);
/// "partition 'P' of measure group 'G' of cube 'C' of database 'D'"
std::string describe(const Path& path);
/// Without the database, unless that is all.
std::string describe_within(const Path& path);

/// An object's ID, which defaults to its name, and its name, which defaults to its ID.
std::string_view id_of(const xml::Element& object);
std::string_view name_of(const xml::Element& object);
/// Sets the text of a child, adding the child if it is missing.
void set_property(xml::Element& object, std::string_view name, std::string_view text);
/// The child with this name, added if it is missing.
xml::Element& collection(xml::Element& object, std::string_view name);

/// The object at a path in this database. IDs ignore the case of A to Z. Fails with the first ID that is missing.
const xml::Element& find(const xml::Element& database, const Path& path);
/// Null where `find` would fail.
const xml::Element* try_find(const xml::Element& database, const Path& path);

}  // namespace ck::assl
