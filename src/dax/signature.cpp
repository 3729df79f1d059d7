#include "dax/signature.h"

#include <span>

namespace ck::dax {

std::vector<Parameter> read_parameters(std::string_view signature) {
  std::vector<Parameter> parameters;
  std::vector<std::size_t> open;  // For each bracket, the place of its first parameter.
  std::size_t last = 0;           // Where the parameter or bracket that has just ended began.
  int groups = 0;
  for (std::size_t at = signature.find('(') + 1; signature[at] != ')';) {
    const std::size_t end = signature.find_first_of("[],.) ", at);
    if (end > at) {
      last = parameters.size();
      parameters.push_back({signature.substr(at, end - at), !open.empty()});
      at = end;
      continue;
    }
    if (signature[at] == '[') open.push_back(parameters.size());
    if (signature[at] == ']') {
      last = open.back();
      open.pop_back();
    }
    if (signature.substr(at).starts_with("...")) {
      ++groups;
      for (Parameter& parameter : std::span(parameters).subspan(last)) parameter.repeat_group = groups;
    }
    ++at;
  }
  return parameters;
}

}  // namespace ck::dax
