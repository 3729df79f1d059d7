#pragma once

#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/entries.h"
#include "data/layout.h"
#include "store/version.h"

namespace ck::data {

/// The entries that a model's data may have, and what each must have been built from.
class Directory {
 public:
  struct Fact {
    Signature signature;
    std::shared_ptr<const Layout> layout;  ///< Null if it is not supported.
    std::vector<Signature> partitions;
  };
  struct Place {
    std::uint64_t structure = 0;
    bool is_partition = false;
    star::FactId fact;
    std::size_t index = 0;
  };

  explicit Directory(const model::Database& model);

  /// Null if no object has an entry of that name.
  const Place* find(const std::string& name) const;
  /// Whether the entry is one of data that the model does not describe.
  bool is_outdated(const std::string& name, const store::Entry& entry) const;

  std::vector<Signature> dimensions;
  std::vector<Fact> facts;

 private:
  std::unordered_map<std::string, Place> places_;
};

}  // namespace ck::data
