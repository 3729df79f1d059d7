#pragma once

// A database's roles: who is in them, what they may do and which data they see. Plain data, whose ids are those of the
// model that it was read with.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/tabular/model.h"

namespace ck::xml {
struct Element;
}
namespace ck::tmsl {
class Object;
}

namespace ck::model {

struct Database;

struct Permission {
  bool process = false;
  bool read = false;
  bool read_definition = false;
  bool drillthrough = false;
  bool browse = false;  ///< The content of a mining model.
};

/// Which members of an attribute a role sees. Each text is MDX, and is empty if the role does not give it.
struct MemberRule {
  star::AttributeId attribute;  ///< Unused for the measures.
  std::string allowed;
  std::string denied;
  std::string default_member;
  std::string visual_totals;

  bool restricts() const { return !allowed.empty() || !denied.empty(); }
};

/// What a role sees of one cube.
struct CubeRules {
  bool read = false;
  /// By position in `Cube::dimensions`, with the rules that they inherit from the database's dimensions.
  std::vector<std::vector<MemberRule>> dimensions;
  MemberRule measures;
  bool secures_cells = false;  ///< Then a cell is read only where one of the conditions below holds.
  std::vector<std::string> readable_cells;
  std::vector<std::string> contingent_cells;

  /// Whether the role sees the cube in any other way than an administrator does.
  bool restricts() const;
};

/// What a role sees of a tabular model.
struct TableRules {
  struct RowFilter {
    tabular::TableId table;
    std::string expression;  ///< DAX.
  };
  /// `securityFilteringBehavior`
  enum class Flow : std::uint8_t { OneWay, Both, None };

  std::vector<RowFilter> filters;
  std::vector<Flow> flows;  ///< By relationship. Empty if there are no filters.
  std::vector<tabular::TableId> hidden_tables;
  std::vector<tabular::ColumnId> hidden_columns;

  bool hides_objects() const { return !hidden_tables.empty() || !hidden_columns.empty(); }
};

struct Role {
  std::string id;
  std::string name;
  std::vector<std::string> members;  ///< As written.
  bool administer = false;
  Permission database;
  // In ASSL only, by `ascii_lower` of the ID:
  std::map<std::string, Permission> cubes;
  std::map<std::string, Permission> dimensions;
  std::map<std::string, Permission> data_sources;
  std::map<std::string, Permission> mining_structures;
  std::map<std::string, std::map<std::string, Permission>> mining_models;  ///< By structure, then model.

  std::vector<CubeRules> cube_rules;  ///< By position in `Database::cubes`.
  TableRules table_rules;
  bool restricts_data = false;  ///< It has dimension, cell, row or object security.
  /// Why its permissions cannot be understood. It then has none, so it grants nothing.
  std::string unreadable;
};

using Roles = std::vector<Role>;

// Each takes the definition that `model` was lowered from. A fault in a role makes it `unreadable`, and is no error.
/// For cubes, and for tabular models of levels 1050 to 1103.
Roles read_roles(const xml::Element& database, const Database& model);
Roles read_roles(const tmsl::Object& database, const Database& model);

}  // namespace ck::model
