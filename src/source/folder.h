#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "source/source.h"

namespace ck::source {

/// What differs after any change to a file. Times are in nanoseconds.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t size = 0;
  std::int64_t modified = 0;
  std::int64_t changed = 0;  ///< Unlike `modified`, no program can set it.
  bool operator==(const FileStamp&) const = default;

  /// Whether the file system's clock had moved on by then, so that any later change gives another stamp.
  bool settled_by(DateTime moment) const;
};

/// Of a name in an open folder, as for `fstatat`, or of the open file itself if the name is empty.
FileStamp stamp_of(int descriptor, const char* name);

struct File {
  std::string path;
  FileStamp stamp;
};

/// As it is now. Its stamp is all zeros if there is no such file.
File file_at(std::string path);

/// The files of one table.
struct TableFiles {
  enum class Format : std::uint8_t { Parquet, Csv };
  std::string path;  ///< Of the file or the sub-folder.
  Format format = Format::Parquet;
  std::vector<File> files;  ///< In order of name; at least one.
};

/// Finds tables among the files of a folder, listing no more of it than it must. Names match in any case.
/// Several threads may use it at once.
class Folder {
 public:
  Folder(std::string root, const Access& access) : root_(std::move(root)), access_(access) {}

  /// The file or sub-folder that holds the table. Empty if there is none.
  std::string locate(const std::string& schema, const std::string& name);
  TableFiles files(const std::string& path) const;
  [[noreturn]] void fail_missing(const std::string& schema, const std::string& name) const;

 private:
  /// Paths by table name.
  using Listing = std::unordered_map<std::string, std::vector<std::string>>;

  std::string only(const Listing& listing, const std::string& name) const;
  const Listing& entries(const std::string& folder);

  std::string root_;
  const Access& access_;
  std::mutex mutex_;
  std::unordered_map<std::string, Listing> listings_;
  std::optional<Listing> nested_;
};

/// The path with links resolved. Fails if that is outside the allowed folders.
std::string allowed_path(const std::string& path, const Access& access);

/// What names of tables and columns have in common when they match.
std::string name_key(std::string_view name);

}  // namespace ck::source
