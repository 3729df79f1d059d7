#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace ck::cli {

/// The scripts in packaging/completion run `cubekiln __complete WORD...`, which prints the answer of `completions`.
inline constexpr std::string_view kCompleteCommand = "__complete";

/// The commands, options or choices that the last word may become; it may be empty. With none, a shell offers files.
std::vector<std::string> completions(const CLI::App& program, std::span<const std::string> words);

}  // namespace ck::cli
