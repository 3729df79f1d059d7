#pragma once

#include "data/tabular/remote.h"
#include "scan/request.h"
#include "scan/tabular/request.h"

namespace ck::scan {

class TableRemote : public data::Remote {
 public:
  /// Answers from the table's DirectQuery partitions alone, without its blank row. Throws `data::Unread` where the
  /// source cannot.
  virtual Result scan(const data::Tables& tables, const TableRequest& request) const = 0;
};

}  // namespace ck::scan
