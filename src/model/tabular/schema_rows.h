#pragma once

// A definition as the rows of the TMSCHEMA rowsets. `types()` lists them.

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/value.h"
#include "model/tabular/object.h"

namespace ck::tmsl {

struct SchemaColumn {
  /// `Id` is `unsignedLong`; `Choice` is `long` and `Integer` is `int`. The cells of all three are integers.
  enum class Kind : std::uint8_t { Id, Choice, Integer, Boolean, Text, Time };
  std::string_view name;
  Kind kind = Kind::Text;
};
/// `ID` first.
std::vector<SchemaColumn> schema_columns(Type type);

struct SchemaRow {
  const Object* object = nullptr;
  const Object* parent = nullptr;
  const Object* table = nullptr;  ///< The one that it is, or is in. Null if there is none.
  /// By column. Those that the definition does not decide are null, for the caller to fill in: `State`, `ErrorMessage`,
  /// `RefreshedTime`, `Version`, `InferredDataType`, a measure's `DataType` and the IDs of storage.
  std::vector<Value> cells;
};
/// In the order of the definition, implied objects included, and without passwords. `wanted` is asked of a row that
/// has no cells yet, unless it is a translation's.
void for_each_row(const Object& database, Type type, const std::function<void(SchemaRow&)>& visit,
                  const std::function<bool(const SchemaRow&)>& wanted = {});

}  // namespace ck::tmsl
