#include "engine/mining/notices.h"

#include "mining/algorithm.h"
#include "process/mining/plan.h"

namespace ck::engine {

std::vector<std::string> mining_notices(const model::Database& database) {
  std::vector<std::string> notices;
  for (const mining::Structure& structure : mining::structures_of(database)) {
    for (std::size_t m = 0; m < structure.models.size(); ++m) {
      const std::string flaw = process::flaw_of(structure, m);
      notices.append_range(flaw.empty() ? mining::check_model(structure, structure.models[m]) : std::vector{flaw});
    }
  }
  return notices;
}

void warn_of_mining(const process::Command& command, const model::Database& database, const Job& job) {
  using Type = process::Command::Type;
  if (command.object != process::Command::Object::Database ||
      (command.type != Type::Full && command.type != Type::Default))
    return;
  for (const std::size_t index : command.structures) {
    const mining::Structure& structure = mining::structures_of(database)[index];
    for (std::size_t m = 0; m < structure.models.size(); ++m) {
      if (std::string flaw = process::flaw_of(structure, m); !flaw.empty()) job.emit({.text = std::move(flaw)});
    }
    if (structure.origin != mining::Structure::Origin::None) continue;
    job.emit(
        {.text = format("The mining structure '{}' has no source, so it was not processed. Fill it with INSERT INTO.",
                        structure.name)});
  }
}

}  // namespace ck::engine
