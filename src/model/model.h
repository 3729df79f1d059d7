#pragma once

// What a database shows to queries, on top of its star schema. Plain data, like model/star.h.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/star.h"

namespace ck::mining {
struct Structure;
}
namespace ck::tabular {
struct Model;
}

namespace ck::model {

struct Kpi;
struct Action;
struct Perspective;

/// What is empty is not translated.
struct Translation {
  int language = 0;  ///< An LCID.
  std::string caption;
  std::string description;
  std::string display_folder;
};

struct Label {
  std::string name;
  std::string description;
  std::string display_folder;
  bool visible = true;
  std::vector<Translation> translations;
};

/// An attribute as one cube dimension shows it.
struct Attribute {
  Label label;                                       ///< `visible` is that of its hierarchy.
  bool has_hierarchy = true;                         ///< Otherwise it is only a member property.
  bool aggregatable = true;                          ///< Whether it has an All member.
  std::string type;                                  ///< As in ASSL: `Regular`, `Years`, `Months`, `City`...
  std::string default_member;                        ///< MDX; empty for All, or else the first member.
  std::vector<star::AttributeId> hidden_properties;  ///< Related attributes that are not listed as member properties.
  // The companions that hold these texts for each member: see `star::Attribute::is_companion`.
  std::optional<star::AttributeId> unary_operator;
  std::optional<star::AttributeId> custom_rollup;
  std::optional<star::AttributeId> custom_rollup_properties;
  std::vector<std::pair<int, star::AttributeId>> member_captions;  ///< By LCID.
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
  std::vector<Translation> all_member_translations;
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
  std::vector<Translation> all_member_translations;
  std::vector<Translation> unknown_member_translations;
};

/// How queries finish a stored sum. From `FirstChild` on, that is along time only.
enum class Aggregation : std::uint8_t {
  AsStored,
  None,  ///< Only the cells at the measure group's granularity have values.
  ByAccount,
  FirstChild,
  LastChild,
  FirstNonEmpty,
  LastNonEmpty,
  AverageOfChildren,
};

/// Scales a measure by one of another group, at the granularity that the two share.
struct MeasureExpression {
  bool divides = false;
  star::FactId fact;
  star::MeasureId operand;
};

struct Measure {
  Label label;
  star::FactId fact;
  star::MeasureId stored;
  std::string aggregate_function;  ///< As in ASSL.
  std::string format_string;
  std::string unsupported;  ///< If set, the message with which reading the measure is refused.
  Aggregation aggregation = Aggregation::AsStored;
  std::optional<MeasureExpression> expression;
  std::vector<std::pair<std::string, std::string>> cell_properties;  ///< `FORE_COLOR` and the like, with their MDX.
};

struct MeasureGroup {
  Label label;
  star::FactId fact;
  bool ignore_unrelated_dimensions = true;
  std::vector<star::RoleId> fact_dimensions;  ///< The degenerate ones.
  /// MDX tuples at which a many-to-many dimension is not joined, nor a measure expression applied.
  std::vector<std::pair<star::RoleId, std::string>> direct_slices;
  std::optional<star::Field> time;          ///< The granularity along which its semi-additive measures do not add.
  std::optional<star::Field> account_type;  ///< Whose members' names decide for `ByAccount`.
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
  bool ignores_script_errors = false;
  // Null if there are none. See model/kpi.h, model/action.h and model/perspective.h.
  std::shared_ptr<const std::vector<Kpi>> kpis;
  std::shared_ptr<const std::vector<Action>> actions;
  std::shared_ptr<const std::vector<Perspective>> perspectives;

  /// In `measures`, that of the measure which declares this stored one.
  std::size_t position(star::FactId fact, star::MeasureId stored) const {
    std::size_t first = 0;
    while (measures[first].fact != fact) ++first;
    return first + stored;
  }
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
  /// For `ByAccount`: each name and alias of an account type, and how it aggregates along time.
  std::vector<std::pair<std::string, Aggregation>> account_types;
  /// Null if there are none. See model/mining.h.
  std::shared_ptr<const std::vector<mining::Structure>> mining_structures;
};

}  // namespace ck::model
