#pragma once

#include <map>
#include <vector>

#include "dmx/focus.h"
#include "dmx/scope.h"

namespace ck::dmx {

/// Which columns of a prediction join's source stand for which of the model's.
class Inputs {
 public:
  /// `scope` has the source's columns.
  Inputs(const Select& select, const Focus& focus, const Scope& scope);

  /// A case for each of the source's rows.
  mining::Cases read(const Relation& source) const;

 private:
  struct Input {
    std::size_t column = 0;  ///< In `Model::columns`.
    Term term;
    std::size_t field = 0;  ///< For a nested column, which has no term: where it is in its table's.
  };

  void match_names(const Scope& scope);
  void add_condition(const Expression& condition, const Select& select, const Scope& scope);
  void add_pair(const Expression& own, const Expression& given, const Scope& scope);
  void add(const Input& input, Position position);
  void append(const Input& input, const Value& value, Column& column) const;

  const mining::Structure& structure_;
  const mining::Model& model_;
  Position position_;
  std::map<std::size_t, Input> inputs_;  ///< By the structure's column.
};

}  // namespace ck::dmx
