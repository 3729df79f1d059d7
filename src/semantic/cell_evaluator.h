#pragma once

// How a query in another language reads the cells of a cube, with its script and its cell security.

#include <optional>
#include <span>
#include <vector>

#include "base/value.h"
#include "semantic/hierarchy.h"
#include "semantic/tuple_index.h"

namespace ck::semantic {

/// Sets of tuples over the same hierarchies. Members may be calculated ones, and no set has a tuple twice.
struct NodeSets {
  std::vector<HierarchyId> hierarchies;
  std::vector<std::vector<Node>> nodes;  ///< By hierarchy, then by tuple.
  Rows ends;                             ///< By set: where its tuples end.

  std::uint32_t begin(std::uint32_t set) const { return set == 0 ? 0 : ends[set - 1]; }
  std::uint32_t size(std::uint32_t set) const { return ends[set] - begin(set); }
  bool operator==(const NodeSets&) const = default;
};

/// Cells, each of which has one set of each part, as if all were in a WHERE clause. What no part names is at its
/// default member, and a cell with an empty set is empty.
struct Coordinates {
  struct Part {
    NodeSets sets;
    Rows set_of;  ///< By cell.
    /// No other part names a hierarchy of its dimensions, so a set's cell can be added up from those of its tuples.
    /// It must be so where a set of several tuples has a calculated member, or a hierarchy with unary operators.
    bool is_whole = false;
    bool operator==(const Part&) const = default;
  };
  std::size_t cells = 1;
  std::vector<Part> parts;
  bool operator==(const Coordinates&) const = default;
};

/// Serves one query. Measures are members of `kMeasures`, stored or calculated.
class CellEvaluator {
 public:
  virtual ~CellEvaluator() = default;

  virtual bool has_operators(HierarchyId hierarchy) const = 0;
  /// Whether `slice` can change any cell.
  virtual bool has_dynamic_sets() const = 0;

  /// The query will read it, so scans for other measures should fetch what it needs too.
  virtual void expect(Node measure) = 0;
  /// One cell, at which dynamic named sets are evaluated from now on.
  virtual void slice(const Coordinates& slicer) = 0;
  /// Fails if any of the cells does.
  virtual std::vector<Value> values(Node measure, const Coordinates& cells) = 0;
  virtual std::vector<Value> format_strings(Node measure, const Coordinates& cells) = 0;
  /// Those that the formats are meant for, such as `en-US`: each cell's `LANGUAGE`, or else the caller's.
  virtual std::vector<Value> cultures(Node measure, const Coordinates& cells) = 0;
  /// The combinations of a tuple from each axis outside of which all the measures are empty: for each axis, its tuple
  /// in each combination. An axis is one set that is not empty, and `slicer` is one cell. Nothing if it cannot be told.
  virtual std::optional<std::vector<Rows>> occupied(std::span<const Node> measures, const Coordinates& slicer,
                                                    std::span<const NodeSets> axes) = 0;
};

}  // namespace ck::semantic
