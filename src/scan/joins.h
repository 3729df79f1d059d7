#pragma once

#include <functional>

#include "scan/stored.h"

namespace ck::scan {

/// Answers a request on another fact table.
using Ask = std::function<std::shared_ptr<const Result>(const Request&)>;

/// Answers any simplified request. What the segments cannot do alone (bridges, parent attributes and filters across
/// roles) is done on the groups of one finer scan.
Result scan_joined(Reading& reading, const Request& request, const Ask& ask);

/// What `scan_joined` will ask of the fact table's own segments.
Request stored_request(const star::Schema& schema, const Request& request);
/// What `scan_joined` will ask of other fact tables.
std::vector<Request> bridge_requests(const star::Schema& schema, const Request& request);

}  // namespace ck::scan
