#include "model/spellings.h"

#include <algorithm>

#include "base/collation.h"
#include "base/error.h"

namespace ck::model {
namespace {

/// `suffix` spells the steps that follow the path.
void add_spellings(std::string_view kind, std::span<const NameAndId> path, const std::string& suffix,
                   std::vector<std::string>& spellings) {
  if (path.empty()) return;
  for (const std::string_view part : {path.back().name, path.back().id}) {
    const std::string spelling = Collation().fold(part) + suffix;
    if (std::ranges::contains(spellings, spelling)) continue;
    spellings.push_back(spelling);
    spellings.push_back(format("{}:{}", kind, spelling));
    add_spellings(kind, path.first(path.size() - 1), "/" + spelling, spellings);
  }
}

}  // namespace

std::vector<std::string> spellings_of(std::string_view kind, std::span<const NameAndId> path) {
  std::vector<std::string> spellings;
  add_spellings(kind, path, "", spellings);
  return spellings;
}

}  // namespace ck::model
