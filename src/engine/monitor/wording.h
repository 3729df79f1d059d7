#pragma once

// What traces and logs say of a request. Nothing here can hold a password.

#include <string>

#include "engine/request.h"

namespace ck::engine {

struct Wording {
  std::string subclass;  ///< The language, the rowset or the command.
  std::string text;
};

/// For a statement that is no command.
Wording word(const Statement& query);
Wording word(const Discover& discover);
// In XML.
std::string word(const Properties& properties);
std::string word_parameters(const Statement& query);

}  // namespace ck::engine
