#pragma once

// The INFO functions, which give the server's schema rowsets as tables.

#include <string>
#include <string_view>
#include <vector>

#include "dax/query.h"

namespace ck::dax {

struct FunctionFamily;

/// The schema rowsets, as one caller may see them.
class Rowsets {
 public:
  using Restrictions = std::vector<std::pair<std::string, std::string>>;

  virtual ~Rowsets() = default;
  /// `rowset` is the name of one, or for a view that of its function.
  virtual std::vector<Answer::Column> columns(std::string_view rowset) const = 0;
  virtual std::vector<std::vector<Value>> rows(std::string_view rowset, const Restrictions& restrictions) const = 0;
};

FunctionFamily info_functions();

}  // namespace ck::dax
