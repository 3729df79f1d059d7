#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ck::process {

/// The text with each character that would break a line or not show, other than the space, spelled as `<U+000A>`.
std::string made_visible(std::string_view text);
/// The last part of a Windows or Unix path that a command gives as `property`. Fails if that is no file name.
std::string file_name_in(std::string_view path, std::string_view property, std::string_view example);

/// One object's lines in a key error log. Any number of these may share a file, but each serves one thread at a time.
class KeyErrorLog {
 public:
  /// One load of one object writes at most this many bytes.
  static constexpr std::size_t kMaxObjectBytes = std::size_t{32} << 20;
  /// Before a file passes this size it is renamed to `NAME.log.1`, in place of the last such.
  static constexpr std::size_t kMaxFileBytes = std::size_t{64} << 20;

  /// Of `requested`, only the file name counts, and it gains `.log` if it lacks that. Creates the file in `folder`, so
  /// that a log that cannot be written fails the load whether or not it has errors.
  KeyErrorLog(const std::string& folder, std::string_view requested, std::string_view object);
  /// Writes what it can of the lines that were not flushed.
  ~KeyErrorLog();
  KeyErrorLog(const KeyErrorLog&) = delete;
  KeyErrorLog& operator=(const KeyErrorLog&) = delete;

  const std::string& name() const { return name_; }
  bool is_full() const { return bytes_ >= kMaxObjectBytes; }
  /// The line has the time, the object, the error and its outcome, with tabs between them.
  void add(std::string_view error, std::string_view outcome);
  void flush();

 private:
  std::string name_;
  std::string path_;
  std::string object_;
  std::string pending_;
  std::size_t bytes_ = 0;
};

}  // namespace ck::process
