#pragma once

// What a database shows to queries, on top of its star schema. Plain data, like model/star.h.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/star.h"

namespace ck::tabular {
struct Model;
}

namespace ck::model {

struct Label {
  std::string name;
  std::string description;
  std::string display_folder;
  bool visible = true;
};

/// An attribute as one cube dimension shows it.
struct Attribute {
  Label label;                                       ///< `visible` is that of its hierarchy.
  bool has_hierarchy = true;                         ///< Otherwise it is only a member property.
  bool aggregatable = true;                          ///< Whether it has an All member.
  std::string type;                                  ///< As in ASSL: `Regular`, `Years`, `Months`, `City`...
  std::string default_member;                        ///< MDX; empty for All, or else the first member.
  std::vector<star::AttributeId> hidden_properties;  ///< Related attributes that are not listed as member properties.
  // For a parent attribute:
  std::string naming_template;
  std::string data_member_caption;
  bool data_members_visible = true;
};

struct Level {
  Label label;
  star::AttributeId attribute;
  std::string hide_member_if;  ///< As in ASSL; empty for `Never`.
};

struct Hierarchy {
  Label label;
  std::string all_member_name;
  std::vector<Level> levels;
};

/// What a query's name of a member that does not exist means: `MdxMissingMemberMode`.
enum class MissingMembers : std::uint8_t { Default, Ignore, Error };

struct CubeDimension {
  Label label;
  star::RoleId role;
  std::string type;             ///< As in ASSL: `Regular`, `Time`...
  std::string all_member_name;  ///< Of the attribute hierarchies.
  bool unknown_visible = false;
  bool unique_names_by_path = false;  ///< `MemberUniqueNameStyle` is `NamePath`.
  MissingMembers missing_members = MissingMembers::Default;
  std::vector<Attribute> attributes;  ///< By `star::AttributeId`.
  std::vector<Hierarchy> hierarchies;
};

struct Measure {
  Label label;
  star::FactId fact;
  star::MeasureId stored;
  std::string aggregate_function;  ///< As in ASSL.
  std::string format_string;
  std::string unsupported;  ///< If set, the message with which reading the measure is refused.
};

struct MeasureGroup {
  Label label;
  star::FactId fact;
  bool ignore_unrelated_dimensions = true;
  std::vector<star::RoleId> fact_dimensions;  ///< The degenerate ones.
};

/// Presentation for a member or set of the script.
struct CalculationProperty {
  std::string reference;
  Label label;
  std::string measure_group;
};

struct Cube {
  std::string id;
  Label label;
  Collation collation;
  std::vector<CubeDimension> dimensions;
  std::vector<MeasureGroup> measure_groups;
  std::vector<Measure> measures;
  std::string default_measure;        ///< MDX; empty for the first.
  std::optional<std::string> script;  ///< The commands of the default script. Absent means `CALCULATE`.
  std::vector<CalculationProperty> calculation_properties;
  std::string unsupported;  ///< If set, the message with which queries are refused.
};

struct Database {
  std::string id;
  Label label;
  int compatibility_level = 1100;
  star::Schema schema;
  std::vector<Cube> cubes;
  /// Null for a multidimensional database. A tabular one has no cubes, and its schema only describes its sources.
  std::shared_ptr<const tabular::Model> tabular;
  /// Each feature of the definition that is not implemented, with its object and what happens instead.
  std::vector<std::string> notices;
};

}  // namespace ck::model
