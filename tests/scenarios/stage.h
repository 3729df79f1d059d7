#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <source_location>

#include "base/text.h"
#include "runner/script.h"
#include "support/assl.h"

namespace ck::test {

/// Plays the steps of a script, with C++ in between, in the mode that the parameter names.
class Stage : public testing::TestWithParam<std::string_view> {
 protected:
  void play(std::string_view steps, std::source_location caller = std::source_location::current()) {
    const std::string place = ck::format("{}:{}", caller.file_name(), caller.line());
    const std::vector<std::string> failures = player_.play(steps, place).failures;
    if (!failures.empty()) fail(ErrorKind::Invalid, "{}", join(failures, "\n"));
  }

  engine::Engine& engine() { return player_.world().engine(); }
  runner::Warehouse& warehouse() { return player_.world().warehouse(); }
  /// Of the last step that was played.
  const engine::Response& response() const { return player_.outcome().response; }
  /// The text may hold macros.
  engine::Request command(std::string_view text) const {
    return {engine::Command{tools::assl::parse(player_.commands().expand(text))}};
  }

  /// All in the data folder.
  std::set<std::string> files() {
    std::set<std::string> paths;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(engine().folder())) {
      if (entry.is_regular_file()) paths.insert(entry.path());
    }
    return paths;
  }
  std::uintmax_t bytes() {
    std::uintmax_t total = 0;
    for (const std::string& file : files()) total += std::filesystem::file_size(file);
    return total;
  }

 private:
  runner::Player player_{*std::ranges::find(runner::kModes, GetParam(), &runner::Mode::name)};
};

}  // namespace ck::test
