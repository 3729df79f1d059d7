#include <hwy/targets.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "runner/script.h"

namespace {

namespace fs = std::filesystem;
using ck::runner::kModes;
using ck::runner::Mode;

constexpr int kNothingToRun = 77;

std::vector<std::string> find_scripts(const std::vector<std::string>& paths) {
  std::vector<std::string> scripts;
  for (const std::string& path : paths) {
    if (!fs::is_directory(path)) {
      scripts.push_back(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".test") scripts.push_back(entry.path());
    }
  }
  std::ranges::sort(scripts);
  return scripts;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> paths, chosen, known;
  for (const Mode& mode : kModes) known.emplace_back(mode.name);
  CLI::App app("Runs test scripts; see docs/testing.md.");
  app.add_option("scripts", paths, "Scripts, or folders of them")->required()->check(CLI::ExistingPath);
  app.add_option("--mode", chosen, "Run only in this mode")->check(CLI::IsMember(known))->allow_extra_args(false);
  CLI11_PARSE(app, argc, argv);

  std::size_t runs = 0, checks = 0, failed = 0;
  for (const std::string& script : find_scripts(paths)) {
    for (const Mode& mode : kModes) {
      if (!chosen.empty() && !std::ranges::contains(chosen, mode.name)) continue;
      hwy::DisableTargets(mode.portable ? ~HWY_STATIC_TARGET : 0);
      const ck::runner::Verdict verdict = ck::runner::run_script(script, mode);
      if (verdict.left_out) continue;
      ++runs;
      checks += verdict.checks;
      for (const std::string& failure : verdict.failures) std::puts(failure.c_str());
      std::fflush(stdout);
      if (verdict.failures.empty()) continue;
      ++failed;
      break;  // The other modes would mostly repeat it.
    }
  }
  std::puts(ck::format("{} runs of scripts, {} checks, {} runs failed", runs, checks, failed).c_str());
  return failed > 0 ? 1 : runs == 0 ? kNothingToRun : 0;
}
