#pragma once

// A model as Power BI sees it: the entities and associations of CSDLBI. Objects refer to each other by the names that
// DAX knows them by. A reference to what is not there is left out, so what roles hide need only be omitted.

#include <optional>
#include <string>
#include <vector>

#include "base/collation.h"
#include "base/value.h"
#include "model/model.h"

namespace ck::engine::csdl {

using Names = std::vector<std::string>;
/// Attributes or elements by their names in CSDLBI. One with an empty value is left out.
using Settings = std::vector<std::pair<std::string_view, std::string>>;

struct Kpi {
  model::Label label;
  // Measures of the same entity.
  std::string goal;
  std::string status;
  std::string trend;

  std::string status_graphic;
  std::string trend_graphic;
};

/// The date table behind a column.
struct Variation {
  std::string name;
  bool is_default = false;
  std::string association;
  std::string hierarchy;  ///< Of the entity that it leads to, like the next.
  std::string column;
};

struct ExtendedProperty {
  std::string name;
  bool is_json = false;
  std::string value;
};

struct Property {
  model::Label label;
  std::optional<model::Label> captioned_as;  ///< If its caption is that of something else.
  DataType type = DataType::Null;            ///< `Null` is binary for a column, and any type for a measure.
  bool is_measure = false;
  bool is_nullable = true;
  Settings settings;
  std::vector<ExtendedProperty> extended;
  // Of a column:
  std::string default_value;
  Names group_by;
  Names filter_nulls_by;
  Names order_by;
  Names related_to;
  std::vector<Variation> variations;
  // Of a measure:
  std::string format_by;
  std::string culture_by;
  std::optional<Kpi> kpi;
};

struct Level {
  model::Label label;
  std::string column;
  Settings settings;
  std::string hides_members;  ///< As `HideMemberIf`. Empty for never.
};

/// It is left out unless the columns of all its levels are there.
struct Hierarchy {
  model::Label label;
  Settings settings;
  std::vector<Level> levels;
};

struct Entity {
  model::Label label;
  std::string contents;
  Settings settings;
  std::string row_number = "RowNumber";
  Names key;  ///< Unless all of these are there, it is the row number.
  std::vector<Property> properties;
  std::vector<Hierarchy> hierarchies;
  Names display_key;
  Names default_details;
  Names default_image;
};

struct Association {
  struct End {
    std::string entity;
    std::string column;  ///< Empty if the caller may not know it, or there is none.
    bool is_many = false;
  };
  std::string name;  ///< Only for variations to refer to.
  End from;
  End to;
  bool is_active = true;
  bool filters_both_ways = false;
};

struct Schema {
  model::Label label;
  int locale = 1033;
  Collation collation;
  Settings capabilities;
  Settings functions;
  std::vector<Entity> entities;
  std::vector<Association> associations;
};

/// In tenths.
enum class Version : std::uint8_t { First = 10, WithHierarchies = 11, WithCapabilities = 20, WithConstraints = 25 };

/// The `Schema` element. `locale` chooses the translations; 0 takes none.
std::string write(const Schema& schema, Version version, int locale);

}  // namespace ck::engine::csdl
