#pragma once

// The star schema: what is stored and how it joins. Every kind of model lowers to this, and processing and scanning
// know nothing else. It is plain data, fully resolved: defaults are applied, inheritance is done and ids are valid.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/collation.h"
#include "base/id.h"
#include "base/value.h"
#include "source/query.h"

namespace ck::star {

using SourceId = Id<struct SourceTag>;        ///< In `Schema::sources`.
using TableId = Id<struct TableTag>;          ///< In `Schema::tables`.
using DimensionId = Id<struct DimensionTag>;  ///< In `Schema::dimensions`.
using AttributeId = Id<struct AttributeTag>;  ///< In `Dimension::attributes`.
using RoleId = Id<struct RoleTag>;            ///< In `Schema::roles`.
using FactId = Id<struct FactTag>;            ///< In `Schema::facts`.
using MeasureId = Id<struct MeasureTag>;      ///< In `Fact::measures`.

/// A member's place in its attribute's order. The last member of every attribute is its unknown member.
using Member = std::uint32_t;
/// In a tuple or coordinate: the attribute is not constrained.
inline constexpr Member kAll = 0xFFFF'FFFF;

struct DataSource {
  std::string id;
  std::string name;
  std::string connection_string;
  sql::Dialect dialect = sql::Dialect::Native;
  source::Properties properties;
};

struct Table {
  std::string id;
  SourceId source;
  source::Table definition;
  std::vector<std::string> primary_key;
};

/// A foreign key, along which a snowflake's tables join.
struct Relation {
  TableId child;
  std::vector<std::string> child_columns;
  TableId parent;
  std::vector<std::string> parent_columns;
};

enum class NullProcessing : std::uint8_t { ZeroOrBlank, Preserve, Error, UnknownMember };
enum class Trimming : std::uint8_t { Right, Left, Both, None };
enum class InvalidXml : std::uint8_t { Preserve, Remove, Replace };

/// A source column and how its values are cleaned.
struct Item {
  TableId table;
  std::string column;
  DataType type = DataType::Text;  ///< Currency is `Decimal`; binary is `Null`, and is not read.
  NullProcessing nulls = NullProcessing::ZeroOrBlank;
  Trimming trimming = Trimming::Right;
  InvalidXml invalid_xml = InvalidXml::Preserve;
  Collation collation;
  bool operator==(const Item&) const = default;
};

struct ErrorPolicy {
  enum class Reaction : std::uint8_t { Ignore, ReportAndContinue, ReportAndStop };
  Reaction key_not_found = Reaction::ReportAndContinue;
  Reaction key_duplicate = Reaction::Ignore;
  Reaction null_converted_to_unknown = Reaction::Ignore;
  Reaction null_not_allowed = Reaction::ReportAndContinue;
  bool discard_rows = false;  ///< Otherwise a row with a bad key goes to the unknown member.
  std::int64_t limit = 0;     ///< Reported errors that are tolerated; -1 for any number.
  bool stop_at_limit = true;  ///< Otherwise only the reporting stops.
  std::string log_file;       ///< As the model or command gives it. Empty for none.
  bool operator==(const ErrorPolicy&) const = default;
};

struct Caching;  // See model/caching.h.

/// A position in `model::Database::mining_structures`, and one among that structure's models.
struct MiningModelRef {
  std::size_t structure = 0;
  std::size_t index = 0;
  auto operator<=>(const MiningModelRef&) const = default;
};

struct Attribute {
  enum class Order : std::uint8_t { Key, Name, RelatedKey, RelatedName };
  enum class Discretization : std::uint8_t { None, EqualAreas, Clusters };
  struct Relationship {
    AttributeId to;
    bool rigid = false;
    bool operator==(const Relationship&) const = default;
  };

  std::string id;
  std::string name;
  std::vector<Item> keys;
  std::optional<Item> name_column;
  std::optional<Item> value_column;
  Order order = Order::Name;
  AttributeId order_by;  ///< For the `Related` orders: a target of `relationships`.
  Discretization discretization = Discretization::None;
  int buckets = 0;  ///< 0 means the square root of the number of values.
  /// The attributes that this one determines. They form no cycle, and the key reaches all but the parent attribute.
  std::vector<Relationship> relationships;
  /// The model does not declare it: it holds one more text for each member of another, such as a unary operator.
  /// Companions come after all other attributes.
  bool is_companion = false;
  bool operator==(const Attribute&) const = default;
};

/// The attribute whose `keys` name each key member's parent. It has the key attribute's members under the same
/// numbers, and there a member stands for itself and its descendants. No relationship leads to or from it.
struct ParentChild {
  AttributeId attribute;
  bool root_if_blank = true;
  bool root_if_self = true;
  bool root_if_missing = true;
  bool rigid = false;
  bool operator==(const ParentChild&) const = default;
};

struct Dimension {
  std::string id;
  std::string name;
  std::vector<Attribute> attributes;
  AttributeId key;
  std::optional<ParentChild> parent_child;
  /// The levels of each user hierarchy, top first. Only the order of fact codes depends on them.
  std::vector<std::vector<AttributeId>> hierarchies;
  std::string unknown_name = "Unknown";
  ErrorPolicy errors;
  std::string unsupported;  ///< If set, the message with which processing is refused. Likewise below.
  bool is_live = false;     ///< ROLAP: queries see its members as the source has them, not as they were processed.
  std::shared_ptr<const Caching> caching;  ///< Null unless it is proactive. Likewise below.
  std::optional<MiningModelRef> mined;     ///< The model whose nodes are its members.

  /// The attributes from `from` to `to`, both included, along the longest chain of relationships. Empty if `from` does
  /// not determine `to`. All roll-ups follow this one path, so totals agree even where the source contradicts itself.
  std::vector<AttributeId> path(AttributeId from, AttributeId to) const;
  /// The number of attributes that are no companions.
  std::size_t declared() const;
  bool is_parent(AttributeId attribute) const { return parent_child && parent_child->attribute == attribute; }
  /// Whether every relationship on the path is rigid.
  bool is_rigid(AttributeId from, AttributeId to) const;
  bool operator==(const Dimension&) const = default;
};

/// One use of a dimension in one cube, such as Date as Ship Date.
struct Role {
  std::string id;
  std::string name;
  DimensionId dimension;
  std::vector<AttributeId> unindexed;  ///< Attributes for which partitions build no bitmap index.
};

/// An attribute in a role: what facts are grouped and filtered by.
struct Field {
  RoleId role;
  AttributeId attribute;
  auto operator<=>(const Field&) const = default;
};

/// How a fact table reaches a role.
struct Link {
  enum class Kind : std::uint8_t {
    Direct,     ///< Through `keys`. Fact (degenerate) dimensions are direct too.
    Reference,  ///< Through `via`, whose key is a key of `granularity`.
    Bridge,     ///< Many-to-many, through the roles that this fact table shares with `bridge`.
  };
  Kind kind = Kind::Direct;
  RoleId role;
  AttributeId granularity;   ///< Unused by a bridge.
  std::vector<Item> keys;    ///< One for each key of `granularity`.
  Field via;                 ///< In the role of a direct or reference link that is earlier in `Fact::links`.
  bool materialized = true;  ///< Whether a reference that finds no member is a key error.
  FactId bridge;
};

struct Measure {
  enum class Function : std::uint8_t { Sum, Count, Min, Max, DistinctCount };
  std::string id;
  std::string name;
  /// What is stored. A measure that queries must finish, such as a semi-additive one, is stored as its sum.
  Function function = Function::Sum;
  std::optional<Item> column;         ///< Absent for a count of rows.
  DataType type = DataType::Integer;  ///< Of the result.
};

/// A stored roll-up: at most a few fields per role, all of direct or reference links. Other roles are at All.
struct Aggregation {
  std::string id;
  std::string name;
  std::vector<Field> fields;
};

struct AggregationDesign {
  std::string id;
  std::vector<Aggregation> aggregations;
};

enum class Storage : std::uint8_t {
  Molap,
  Rolap,  ///< Its rows stay in the source.
  Holap,  ///< Likewise, but its aggregations are stored.
};

struct Partition {
  std::string id;
  std::string name;
  SourceId source;
  /// Stands in for the fact's own table. With no `columns`, it has those of that table, named calculations included.
  source::Table rows;
  std::optional<std::size_t> design;  ///< In `Fact::designs`.
  std::string slice;                  ///< MDX for the members that all rows must belong to. Empty for any.
  bool lazy = false;                  ///< Indexes and aggregations are built after the commit, in the background.
  ErrorPolicy errors;
  std::string unsupported;
  Storage storage = Storage::Molap;
  std::shared_ptr<const Caching> caching;
};

/// What a linked measure group stands for, in a cube of the same database.
struct Linkage {
  FactId fact;                                   ///< It is not linked itself.
  std::vector<std::pair<RoleId, RoleId>> roles;  ///< For each direct or reference link, its own and the other's.
  std::vector<MeasureId> measures;               ///< By its own.
};

/// A measure group.
struct Fact {
  std::string cube_id;
  std::string id;
  std::string name;
  TableId table;
  std::vector<Link> links;
  std::vector<Measure> measures;
  std::vector<Partition> partitions;
  std::vector<AggregationDesign> designs;
  std::string unsupported;
  bool may_be_live = false;  ///< Whether queries may read one of its partitions in the source.
  /// Set if the model does not declare it: it is the bridge from a mining model's cases to the nodes that they fall in.
  /// Its links are to those two, and it comes after the measure groups of its cube.
  std::optional<MiningModelRef> mined;
  std::shared_ptr<const Linkage> linkage;  ///< Set if it has no partitions, but reads those of another.

  /// Null if the role is unrelated.
  const Link* link(RoleId role) const;
};

struct Schema {
  Collation collation;
  std::vector<DataSource> sources;
  std::vector<Table> tables;
  std::vector<Relation> relations;
  std::vector<Dimension> dimensions;
  std::vector<Role> roles;
  std::vector<Fact> facts;

  const Dimension& dimension_of(RoleId role) const { return dimensions[roles[role].dimension]; }
  /// The fact table whose partitions hold the rows of this one.
  FactId holder(FactId fact) const { return facts[fact].linkage ? facts[fact].linkage->fact : fact; }
  /// Whether the fact table's rows can be grouped and filtered by the field: its role is related, and the attribute is
  /// at or above the granularity.
  bool reaches(FactId fact, Field field) const;
};

}  // namespace ck::star
