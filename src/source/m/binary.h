#pragma once

#include "source/m/once.h"

namespace ck::m {

/// No binary value that is held in memory is longer.
inline constexpr std::size_t kMaxBinaryBytes = std::size_t{1} << 30;

/// Bytes in memory, or a file that readers may stream instead.
class Binary {
 public:
  Binary(std::string path, std::string bytes) : path_(std::move(path)), bytes_(std::move(bytes)) {}

  /// The path is allowed, and names a regular file.
  static Value of_file(std::string path);
  static const Binary& in(const Value& value);

  /// Empty unless it is a file.
  const std::string& path() const { return path_; }
  const std::string& bytes() const;

 private:
  std::string path_;
  std::string bytes_;
  Once loaded_;
};

/// Reads a binary value as UTF-8, piece by piece. A byte order mark overrides the code page.
class TextReader {
 public:
  /// `source` is text or binary, and `code_page` null for UTF-8.
  TextReader(Value source, const Value& code_page);
  ~TextReader();
  /// Appends some more of the text. False at the end.
  bool read(std::string& out);
  /// What messages call it.
  std::string subject() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// ICU's name for a Windows code page, which is null for UTF-8.
std::string encoding_name(const Value& code_page);

/// The whole of a text or binary value, as text.
std::string decode_text(const Value& source, const Value& code_page);

}  // namespace ck::m
