#pragma once

#include <functional>

#include "scan/tabular/remote.h"

namespace ck::scan {

/// Answers a request on a table that has rows in a source, and may have stored ones and a blank row too.
Result scan_hybrid(const data::Tables& tables, const TableRequest& request, const TableRemote& remote,
                   const std::function<Result(const TableRequest&)>& scan_stored);

}  // namespace ck::scan
