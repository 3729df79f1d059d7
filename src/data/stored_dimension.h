#pragma once

#include <memory>
#include <string>
#include <vector>

#include "data/entries.h"
#include "store/version.h"

namespace ck::data {

/// Blocks that an update keeps or replaces together.
struct DimensionPart {
  std::shared_ptr<const store::File> file;
  std::uint64_t bytes = 0;
  std::string record;  ///< Where the blocks are.
};

/// A dimension's entry. Its parts are the parent-child tree, then three for each attribute.
struct StoredDimension {
  Signature signature;
  Report report;
  std::vector<DimensionPart> parts;

  static StoredDimension read(const store::Entry& entry);
  store::Entry to_entry() const;
  static std::size_t base_part(std::size_t attribute) { return 1 + 3 * attribute; }
  static std::size_t patch_part(std::size_t attribute) { return 2 + 3 * attribute; }
  static std::size_t relationships_part(std::size_t attribute) { return 3 + 3 * attribute; }
};

}  // namespace ck::data
