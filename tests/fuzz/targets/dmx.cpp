#include "dmx/functions.h"
#include "dmx/host.h"
#include "dmx/statement.h"
#include "fuzz/targets/seeds.h"
#include "fuzz/targets/target.h"

namespace ck::fuzz {

Target dmx_target() {
  constexpr std::size_t kMaxCells = 100'000;
  const auto host = std::make_shared<dmx::MemoryHost>();
  Target target;
  for (const auto family : {dmx::functions(), dmx::vba_functions()}) {
    for (const dmx::Function& function : family) target.functions.emplace_back(function.name);
  }
  target.seeds =
      literals_in({"tests/dmx/statement_test.cpp", "tests/dmx/query_test.cpp", "tests/dmx/prediction_test.cpp"});
  std::erase_if(target.seeds,
                [&](const std::string& seed) { return dmx::classify(seed, host->structures) == dmx::Kind::NotDmx; });
  target.run = [host](std::string_view input, const Job& job) {
    if (dmx::classify(input, host->structures) == dmx::Kind::Change) {
      dmx::read_change(input, host->structures);
    } else {
      dmx::run_query(input, *host, {}, kMaxCells, job);
    }
  };
  return target;
}

}  // namespace ck::fuzz
