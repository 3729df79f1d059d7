#pragma once

// A cube as a tabular model: what DAX queries name, and what its CSDL describes. mdx/tabular_shape.h makes it.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/kpi.h"
#include "model/tabular/model.h"
#include "semantic/cube.h"

namespace ck::semantic {

/// It holds only what the cube's view shows. What a perspective leaves out is here too, but is not `is_listed`.
struct CubeShape {
  static constexpr std::uint32_t kNoGrain = 0xFFFF'FFFF;

  struct Calculated {
    Node node = 0;
    std::string caption;
    std::string unique_name;
  };

  /// The members that some columns describe: those of an attribute hierarchy, or of one level of a parent-child one.
  /// A row that ends above that level has its own last member there, and blanks in the level's columns.
  struct Grain {
    const Hierarchy* hierarchy = nullptr;
    std::uint32_t depth = 0;
    tabular::ColumnId ordinal;           ///< The column that tells its members apart, in their order.
    std::vector<Calculated> calculated;  ///< Those that are rows of the table.
    Node default_member = kNoNode;       ///< `kNoNode` unless it is one of these members.
  };

  struct Column {
    enum class Part : std::uint8_t { None, Name, Key, UniqueName, Value, Ordinal };
    Part part = Part::None;  ///< A row number has none, nor has the nameless many side of a relationship.
    std::uint32_t grain = kNoGrain;
    star::AttributeId attribute;  ///< Not the grain's own if it is a member property, with no hierarchy.
    std::uint32_t key = 0;        ///< Which of the attribute's keys.
    model::Label label;
    bool is_listed = true;
    bool is_aggregatable = true;  ///< Whether there is a total over its values.
    /// What clients must group by as well, because two members can have the same value here.
    std::vector<tabular::ColumnId> group_by;
  };

  /// A dimension, or else a home for measures, which has neither columns nor rows.
  struct Table {
    const Dimension* dimension = nullptr;
    const model::MeasureGroup* group = nullptr;
    model::Label label;
    bool is_listed = true;
    std::vector<std::uint32_t> grains;
    struct Hierarchy {
      const semantic::Hierarchy* source = nullptr;
      bool is_listed = true;
    };
    std::vector<Hierarchy> hierarchies;  ///< As in `tabular::Table::hierarchies`.
  };

  struct Measure {
    enum class Part : std::uint8_t { Value, FormatString, Culture };
    Node node = 0;
    model::Label label;
    bool is_listed = true;
    Part part = Part::Value;  ///< What it gives of the node's cells.
    /// The hidden measures with the other parts, which can differ from cell to cell.
    std::optional<tabular::MeasureId> format_string, culture;
  };

  struct Kpi {
    model::Kpi definition;
    bool is_listed = true;
    /// All in one table. No other KPI has the same `value`.
    std::optional<tabular::MeasureId> value, goal, status, trend;
  };

  /// What the column shows for a member of its grain, with names in the language `locale`.
  Value value(tabular::ColumnId column, Node member, int locale) const;

  std::shared_ptr<const Cube> cube;
  /// A measure's `type` is what it stores, though a script may give a cell any other. A relationship leads to the
  /// ordinal column of the granularity, and only says which dimensions a measure group has.
  tabular::Model model;
  // By the ids of `model`:
  std::vector<Table> tables;
  std::vector<Column> columns;
  std::vector<Measure> measures;

  std::vector<Grain> grains;
  std::vector<Kpi> kpis;
};

}  // namespace ck::semantic
