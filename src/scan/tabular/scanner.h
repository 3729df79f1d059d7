#pragma once

#include <functional>
#include <memory>

#include "base/events.h"
#include "base/settings.h"
#include "scan/tabular/request.h"

namespace ck::data {
class Tables;
}

namespace ck::scan {

class TableCache;
class TableRemote;

/// Answers requests on the tables of one version, from its cache, the best aggregation or the rows.
/// Safe for any number of threads.
class TableScanner {
 public:
  /// Hears of each request once it is answered.
  using Observer = std::function<void(const tabular::Model&, const TableRequest&, DateTime started)>;

  /// `remote` is that of the tables. Without one, reading a DirectQuery partition is an error.
  TableScanner(std::shared_ptr<const data::Tables> tables, const Settings& settings, Observer observer = {},
               std::shared_ptr<const TableRemote> remote = nullptr);
  ~TableScanner();

  const data::Tables& tables() const { return *tables_; }
  const Settings& settings() const { return settings_; }

  /// Partitions with no data count as empty, with a warning. A column or relationship that needs a refresh is an error.
  std::shared_ptr<const Result> run(const TableRequest& asked, const Job& job) const;
  void clear_cache() const;
  std::size_t cache_bytes() const;

 private:
  std::shared_ptr<const data::Tables> tables_;
  Settings settings_;
  std::unique_ptr<TableCache> cache_;
  Observer observer_;
  std::shared_ptr<const TableRemote> remote_;
};

}  // namespace ck::scan
