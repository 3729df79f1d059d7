#pragma once

#include <string>
#include <vector>

namespace ck::cli {

/// Runs the program. The result is its exit status: 0 done, 1 failed, 2 wrong usage.
int run(int argc, char** argv);

/// Runs a command that is known to be well-formed, and throws what goes wrong. The words leave out the program's name.
void run_command(const std::vector<std::string>& words);

}  // namespace ck::cli
