#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "data/tabular/table.h"
#include "store/file.h"

namespace ck::data {

/// Members for a column that is stored as numbers. Most such columns are only ever added up, so a load does not pay for
/// their dictionaries: this is built in memory when a query first groups or filters by one.
class Coding {
 public:
  struct Array {
    store::Bounds bounds;
    std::vector<std::byte> bytes;
  };

  /// Of the table's rows and aggregations. Only pieces that `earlier`, which may be null, does not have are read.
  Coding(const Table& table, tabular::ColumnId column, const Coding* earlier);

  const std::shared_ptr<const Domain>& domain() const { return domain_; }
  /// By segment.
  std::span<const Array> arrays(const Place& place) const { return *arrays_.at(key_of(place)); }

 private:
  using Key = std::tuple<const store::Folder*, std::uint64_t, std::size_t, std::size_t>;
  static Key key_of(const Place& place);

  std::shared_ptr<const Domain> domain_;
  std::map<Key, std::shared_ptr<const std::vector<Array>>> arrays_;
};

}  // namespace ck::data
