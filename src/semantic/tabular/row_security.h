#pragma once

#include <memory>
#include <span>
#include <vector>

#include "scan/tabular/request.h"
#include "semantic/tabular/context.h"

namespace ck::semantic {

class Reader;

/// The rows that a caller may see, as filters that every scan carries. They are no part of any filter context, so no
/// expression can lift them, and they are part of every request, so no cached result or aggregation can bypass them.
/// A visible row refers only to visible rows, along every relationship that carries security.
/// Immutable, and safe for any number of threads.
class RowSecurity {
 public:
  /// Hides nothing.
  RowSecurity() = default;
  /// Shows what any of the roles does. Each role has filters of one column and one set, which flow as `graph` says.
  /// The reader sees all rows.
  RowSecurity(const Reader& reader, std::shared_ptr<const tabular::Graph> graph,
              std::span<const std::vector<Filter>> roles);

  bool restricts(tabular::TableId table) const { return table < filters_.size() && !filters_[table].empty(); }
  /// Adds the filters of its table, after `require_closed` for each of its paths.
  void confine(const tabular::Model& model, scan::TableRequest& request) const;
  /// Fails if the path could lead from a visible row to a hidden one.
  void require_closed(const tabular::Model& model, const tabular::Path& path) const;
  std::size_t bytes() const;

 private:
  std::vector<std::vector<scan::TableRequest::Filter>> filters_;  ///< By table.
  std::vector<tabular::Hop> carrying_;
};

}  // namespace ck::semantic
