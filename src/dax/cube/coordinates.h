#pragma once

// Where in a cube the filters of DAX lead.

#include <span>
#include <vector>

#include "dax/sorted_set.h"
#include "semantic/cell_evaluator.h"
#include "semantic/tabular/cube_tables.h"
#include "semantic/tabular/reader.h"

namespace ck::dax {

/// A filter stands for the members that its columns describe, and says nothing of other attributes: a formula that
/// moves along one hierarchy then stays within the filters on the others, as it does in MDX.
class Locator {
 public:
  using Grains = SortedSet<std::uint32_t>;
  struct Located {
    semantic::Indices lanes;
    semantic::Coordinates cells;  ///< One for each of those.
  };

  /// All three outlive it.
  Locator(const semantic::CubeTables& tables, const semantic::CellEvaluator& cells, const semantic::Reader& reader)
      : tables_(tables), shape_(tables.shape()), cells_(cells), reader_(reader) {}

  /// Each lane is in one of them.
  std::vector<Located> locate(const semantic::Context& context) const;

  /// The fewest grains whose members decide the values of these columns. They are of different hierarchies.
  Grains grains_of(std::span<const tabular::ColumnId> columns) const;
  semantic::HierarchyId hierarchy_of(std::uint32_t grain) const { return shape_.grains[grain].hierarchy->id(); }

 private:
  struct Cluster;
  using TableSet = SortedSet<tabular::TableId>;

  tabular::TableId table_of(std::uint32_t grain) const;
  TableSet tables_of(const Grains& grains) const;
  /// Keeps only the deepest level of a hierarchy.
  void add(std::uint32_t grain, Grains& grains) const;
  bool needs_formulas(std::uint32_t grain) const;
  std::vector<Cluster> clusters(const semantic::Context& context, TableSet whole) const;
  semantic::Coordinates::Part part_of(const Cluster& cluster, semantic::Context context) const;
  bool needs_whole(const Cluster& cluster, const semantic::NodeSets& sets) const;

  const semantic::CubeTables& tables_;
  const semantic::CubeShape& shape_;
  const semantic::CellEvaluator& cells_;
  const semantic::Reader& reader_;
};

}  // namespace ck::dax
