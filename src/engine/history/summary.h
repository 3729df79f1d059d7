#pragma once

// What the history says of a command. It is made of names, IDs and types alone, so it holds no password.

#include <string>
#include <vector>

#include "engine/request.h"
#include "model/tabular/json.h"

namespace ck::engine::history {

struct Summary {
  std::string via;
  std::string words;
  /// IDs or names of those that it would change. None if it changes none, or if only running it can tell.
  std::vector<std::string> databases;
  bool processes = false;
  bool ends_transaction = false;
};

Summary summary_of(const xml::Element& command);
/// Of TMSL or an operation.
Summary summary_of(const json::Value& command);
Summary summary_of(const Deploy& deployment);

}  // namespace ck::engine::history
