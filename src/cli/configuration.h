#pragma once

namespace CLI {
class App;
}

namespace ck::cli {

/// Adds `--config FILE`: a TOML file whose keys are the command's other options. Those on the command line win.
/// The value of an option that is shown as `DIR` or `FILE` is taken relative to the file.
void add_configuration(CLI::App& command);

}  // namespace ck::cli
