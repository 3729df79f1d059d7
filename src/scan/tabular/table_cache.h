#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "scan/tabular/request.h"

namespace ck::data {
class Tables;
}

namespace ck::scan {

/// The results used most recently, up to a number of bytes. One serves any request that can be had from it by dropping
/// and joining groups, as years can from months. Safe for any number of threads.
class TableCache {
 public:
  explicit TableCache(std::size_t capacity) : capacity_(capacity) {}

  /// Null if no result has the detail, or if a scan would be quicker.
  std::shared_ptr<const Result> find(const data::Tables& tables, const TableRequest& request);
  void add(TableRequest request, std::shared_ptr<const Result> result, std::uint64_t rows_read);
  void clear();
  std::size_t bytes();

 private:
  struct Item {
    TableRequest request;
    std::shared_ptr<const Result> result;
    std::uint64_t rows_read = 0;
    std::size_t bytes = 0;
  };

  std::size_t capacity_;
  std::mutex mutex_;
  std::size_t bytes_ = 0;
  std::list<std::shared_ptr<const Item>> items_;  ///< Latest first.
};

}  // namespace ck::scan
