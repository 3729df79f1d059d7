#pragma once

#include <span>
#include <string_view>

namespace ck::http {

/// One file of the console, as Vite built it.
struct ConsoleFile {
  std::string_view path;
  std::string_view content_type;
  std::string_view digest;
  std::span<const unsigned char> plain;
  std::span<const unsigned char> gzipped;
};

/// `web/embed.ts` writes the definition during the build.
std::span<const ConsoleFile> console_files();

}  // namespace ck::http
