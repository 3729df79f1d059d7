#include "engine/mining/notices.h"

#include "dmx/query.h"
#include "mining/algorithm.h"

namespace ck::engine {

std::vector<std::string> mining_notices(const model::Database& database) {
  std::vector<std::string> notices;
  for (const mining::Structure& structure : mining::structures_of(database)) {
    for (const mining::Model& model : structure.models) {
      try {
        notices.append_range(mining::check_model(structure, model));
        dmx::check_filters(structure, model);
      } catch (const Error& error) {
        notices.push_back(format("The mining model '{}' cannot be trained as it is. {}", model.name, error.what()));
      }
    }
  }
  return notices;
}

void warn_of_mining(const process::Command& command, const model::Database& database, const Job& job) {
  using Type = process::Command::Type;
  if (command.object != process::Command::Object::Database ||
      (command.type != Type::Full && command.type != Type::Default))
    return;
  for (const mining::Structure& structure : mining::structures_of(database)) {
    if (structure.origin != mining::Structure::Origin::None) continue;
    job.emit(
        {.text = format("The mining structure '{}' has no source, so it was not processed. Fill it with INSERT INTO.",
                        structure.name)});
  }
}

}  // namespace ck::engine
