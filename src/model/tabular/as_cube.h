#pragma once

// A tabular model as MDX sees it: a table is a dimension and a measure group, and a column is an attribute.

#include <optional>
#include <string>
#include <vector>

#include "model/model.h"
#include "model/tabular/model.h"
#include "model/tabular/object.h"

namespace ck::tabular {

struct AsCube {
  struct Formula {
    std::string value;                 ///< DAX.
    std::optional<TableId> table;      ///< The placeholder has none.
    std::optional<MeasureId> measure;  ///< Nothing for one that is added.
  };

  model::Cube cube;
  /// Every measure has a fact of its own, which bears its table's name, because each has its own empty cells. All are
  /// described as distinct counts, because none can be added up from its parts.
  star::Schema schema;
  /// By role and attribute. The key, which has no hierarchy, is the row number.
  std::vector<std::vector<ColumnId>> columns;
  std::vector<Formula> formulas;  ///< By position in the cube's measures.
};

/// `shown` is the model of `database`, or what roles leave of it.
AsCube as_cube(const Model& shown, const tmsl::Object& database);

/// The hidden measure, always 1, at which a query is that names no other.
std::string_view placeholder_measure(const tmsl::Object& database);

}  // namespace ck::tabular
