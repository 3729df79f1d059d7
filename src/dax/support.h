#pragma once

// Where an expression can be other than blank, so that SUMMARIZECOLUMNS need not look anywhere else.

#include <optional>
#include <vector>

#include "dax/sorted_set.h"
#include "dax/vector.h"
#include "model/tabular/graph.h"

namespace ck::dax {

/// Columns, some of them named by way of their tables.
struct ColumnSet {
  SortedSet<tabular::ColumnId> columns;  ///< A row number stands for all columns of its table.
  SortedSet<tabular::TableId> expanded;

  bool empty() const { return columns.empty() && expanded.empty(); }
  void add(const ColumnSet& other);
  /// With the row numbers of the expanded tables.
  std::vector<tabular::ColumnId> resolve(const tabular::Model& model, const tabular::Graph& graph) const;
  /// All that `resolve` can give, whichever relationships are in force.
  std::vector<tabular::ColumnId> at_most(const tabular::Model& model) const;
  bool operator==(const ColumnSet&) const = default;
};

/// All that the table's expanded table can hold, whichever relationships are in force.
std::vector<tabular::TableId> widest_expansion(const tabular::Model& model, tabular::TableId table);

/// `USERELATIONSHIP`, or with a flow `CROSSFILTER`.
struct GraphChange {
  tabular::RelationshipId relationship;
  std::optional<tabular::Graph::Flow> flow;
  bool operator==(const GraphChange&) const = default;
};
std::shared_ptr<const tabular::Graph> changed(std::shared_ptr<const tabular::Graph> graph,
                                              std::span<const GraphChange> changes);

/// Set for a table whose rows are among those that some filters let through: `kNone` for the filters in force, or the
/// slot of a variable for those at its definition.
using Visibility = std::optional<std::uint32_t>;

/// The claim that a table has rows, under the filters in force less those on some columns.
struct Source {
  std::optional<tabular::TableId> table;  ///< Nothing in a calculation item: whatever the selected measure has.
  bool with_blank_row = false;
  ColumnSet loosened;  ///< Their filters may be replaced by any.
  ColumnSet narrowed;  ///< Their filters may be replaced, but only by values that those let through.
  std::vector<GraphChange> changes;
  /// The slot of the outermost variable that it comes through and that is defined outside the expression. The claim is
  /// about the filters at that place.
  std::uint32_t variable = kNone;
  /// Replaced by visible tables that variables hold: loosened inside the block whose slot is `holder`, narrowed
  /// outside.
  ColumnSet held;
  std::uint32_t holder = kNone;
  /// In place of a table: the cube does not find this measure empty, under exactly the filters in force.
  std::optional<tabular::MeasureId> cube_measure;

  bool is_plain() const { return loosened.empty() && narrowed.empty() && held.empty() && changes.empty(); }
  /// Makes the `held` columns narrowed or loosened.
  void settle(bool only_narrows);
  bool operator==(const Source&) const = default;
};

/// A value is blank, and a table empty, unless one of the sources holds. Nothing if that cannot be said.
using Support = std::optional<std::vector<Source>>;

/// Of what needs only one of two things.
Support either(const Support& one, const Support& other);
/// Of what needs both: the more telling of the two.
Support both(const Support& one, const Support& other);
/// Of an expression that is evaluated after the filters on these columns are replaced by a table.
Support under(Support support, const ColumnSet& columns, Visibility visibility);

}  // namespace ck::dax
