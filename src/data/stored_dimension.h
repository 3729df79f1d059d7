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

/// A dimension's entry. Its parts are the parent-child tree, then each attribute's members and its relationships.
struct StoredDimension {
  Signature signature;
  Report report;
  std::vector<DimensionPart> parts;

  static StoredDimension read(const store::Entry& entry);
  store::Entry to_entry() const;
  static std::size_t members_part(std::size_t attribute) { return 1 + 2 * attribute; }
};

}  // namespace ck::data
