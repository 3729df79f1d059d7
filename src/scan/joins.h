#pragma once

#include <functional>

#include "scan/stored.h"

namespace ck::scan {

/// Answers a request on another fact table.
using Ask = std::function<std::shared_ptr<const Result>(const Request&)>;

/// Answers any simplified request. What the segments cannot do alone (bridges, parent attributes and filters across
/// roles) is done on the groups of one finer scan.
Result scan_joined(Reading& reading, const Request& request, const Ask& ask);

/// The joins of a simplified request, for facts that are taken one by one rather than in groups. A fact with no row in
/// a bridge is kept, unless the bridge is filtered. No field may be a parent attribute.
class FactJoiner {
 public:
  FactJoiner(const star::Schema& schema, const Request& request, const Ask& ask);
  ~FactJoiner();

  /// What to read of the fact table's own segments.
  const Request& stored() const;
  /// `facts` has the members of `stored().group_by`. The answer has those of the request's fields, with `star::kAll`
  /// where a bridge has no row, and then each row's place in `facts`, ascending.
  Result join(Result facts) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A request that needs no join, as the fact table that holds the rows knows it. Only a linked one's changes.
Request as_held(const star::Schema& schema, Request request);

/// What `scan_joined` will ask of the fact table's own segments.
Request stored_request(const star::Schema& schema, const Request& request);
/// What `scan_joined` will ask of other fact tables.
std::vector<Request> bridge_requests(const star::Schema& schema, const Request& request);

}  // namespace ck::scan
