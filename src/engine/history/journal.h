#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace ck::engine::history {

/// Records in a few numbered files, of which the oldest goes when another is begun. Nothing is synced, so a loss of
/// power may cost the newest. A record that is torn or damaged is passed over. Safe for any number of threads.
class Journal {
 public:
  struct Bounds {
    std::size_t files = 0;
    std::size_t file_bytes = 0;  ///< A file is full once it has this many.
  };

  /// The files are `folder/00000001.extension` and so on. None is touched before it is needed.
  Journal(std::string folder, std::string extension, Bounds bounds);

  void append(std::string_view record);
  /// Newest first, until `visit` returns false.
  void read(const std::function<bool(std::string_view record)>& visit) const;

 private:
  std::string path_of(std::uint64_t number) const;
  std::vector<std::uint64_t> numbers() const;

  std::string folder_;
  std::string extension_;
  Bounds bounds_;
  mutable std::mutex mutex_;
  std::uint64_t newest_ = 0;  ///< 0 until the folder has been listed.
};

}  // namespace ck::engine::history
