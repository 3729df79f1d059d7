#include "engine/csdl/names.h"

#include "base/characters.h"
#include "base/collation.h"

namespace ck::engine::csdl {

std::string Scope::add(std::string_view name) {
  std::string stem;
  while (!name.empty()) {
    const char32_t character = take_character(name);
    if (stem.empty() && !is_letter(character)) stem += 'v';
    stem += is_letter(character) || (character >= '0' && character <= '9') ? to_utf8(character) : "_";
  }
  if (stem.empty()) stem = "v";
  const auto [entry, is_new] = taken_.try_emplace(Collation().fold(stem), 1);
  if (is_new) return stem;
  for (int& number = entry->second;;) {
    std::string numbered = stem + std::to_string(++number);
    if (taken_.try_emplace(Collation().fold(numbered), 1).second) return numbered;
  }
}

}  // namespace ck::engine::csdl
