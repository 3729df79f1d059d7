#pragma once

// Stamps for rows that come from files.

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "source/folder.h"

namespace ck::source {

/// Makes a stamp of all that decides some rows. The order of the parts, and where each ends, count.
class Digest {
 public:
  Digest& add(std::string_view text);
  Digest& add(std::uint64_t number);
  Digest& add(std::span<const DeclaredColumn> columns);
  Digest& add(const Query& query);
  /// Not yet bound.
  Digest& add(const sql::Expression& condition);
  Stamp stamp() const { return state_; }

 private:
  std::uint64_t state_ = 0;
};

/// That some rows follow from nothing but a question and the bytes of some files.
struct Evidence {
  Digest question;
  std::vector<File> files;
  DateTime since;  ///< Before any of them was first read.

  /// None if a file was so new that another change to it might not show.
  Stamp stamp() const;
};

/// Gives all streams of a query the stamp. The last to end withdraws it if a file is no longer as it was.
void attest(std::span<std::unique_ptr<Stream>> streams, Evidence evidence);

}  // namespace ck::source
