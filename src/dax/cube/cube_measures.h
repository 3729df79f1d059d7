#pragma once

#include <optional>

#include "dax/cube/coordinates.h"
#include "dax/functions/core/candidates.h"
#include "dax/library.h"

namespace ck::dax {

/// The measures of a cube, as one query reads them.
class CubeMeasures {
 public:
  /// All three outlive it.
  CubeMeasures(const semantic::CubeTables& tables, semantic::CellEvaluator& cells, const semantic::Reader& reader)
      : tables_(tables), cells_(cells), locator_(tables, cells, reader) {}

  /// As `Library::CubeBinder`.
  Bound bind(const Library& library, tabular::MeasureId measure, bool is_format, const std::string& owner);
  /// As `core::find_groups`, if the support is of the cube's measures and the cube can tell where they are empty.
  std::optional<core::Groups> find_groups(const Batch& batch, std::span<const tabular::ColumnId> columns,
                                          const Support& support);

 private:
  using Part = semantic::CubeShape::Measure::Part;

  Vector evaluate(const semantic::Context& context, semantic::Node measure, Part part);
  void slice(semantic::Context context);

  const semantic::CubeTables& tables_;
  semantic::CellEvaluator& cells_;
  Locator locator_;
  // Measures side by side have the same filters.
  std::optional<semantic::Context> last_context_;
  std::vector<Locator::Located> last_located_;
};

}  // namespace ck::dax
