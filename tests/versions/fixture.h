#pragma once

#include "engine/database_state.h"
#include "model/tabular/bim.h"
#include "rowsets/played.h"

namespace ck::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Versions : public Played {
 protected:
  engine::Engine& engine() { return player_.world().engine(); }
  std::string path(std::string_view part) { return ck::format("{}/{}", player_.world().data_folder(), part); }

  /// With its passwords.
  std::string definition(std::string_view database = "Test") {
    const auto held = engine().database(database)->definition();
    return held->tree ? json::write(tmsl::to_json(*held->tree), false) : xml::to_string(held->assl);
  }
};

}  // namespace ck::test
