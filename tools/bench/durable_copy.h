#pragma once

#include <fcntl.h>

#include <filesystem>

#include "base/descriptor.h"

namespace ck::bench {

/// Copies a file or a folder. A plain copy would still be on its way to the disk while commits are timed.
inline void copy_durably(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::filesystem::copy(from, to, std::filesystem::copy_options::recursive);
  if (std::filesystem::is_directory(to)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(to))
      Descriptor(entry.path(), O_RDONLY).sync();
  }
  Descriptor(to, O_RDONLY).sync();
}

}  // namespace ck::bench
