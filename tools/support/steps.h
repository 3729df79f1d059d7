#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ck::tools {

/// A word in the first column of a file, and the text that goes with it.
struct Step {
  std::string keyword;
  std::vector<std::string> options;  ///< `keyword(a,b)`
  std::string rest;                  ///< Of the first line.
  std::string body;                  ///< The indented lines, less the indentation that they share.
  std::string place;                 ///< `file:line`

  std::string text() const { return rest.empty() || body.empty() ? rest + body : rest + "\n" + body; }
  bool has(std::string_view option) const;
};

/// Lines that begin with `#` are left out. The path is for messages.
std::vector<Step> parse_steps(std::string_view text, const std::string& path);
std::vector<Step> read_steps(const std::string& path);

}  // namespace ck::tools
