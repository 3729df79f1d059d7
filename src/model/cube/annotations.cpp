#include "model/cube/annotations.h"

#include "base/text.h"
#include "model/cube/object.h"

namespace ck::assl {

bool annotation_flag(const xml::Element& object, std::string_view name) {
  for (const xml::Element& annotation : object.items("Annotations")) {
    if (!equals_ignoring_case(annotation.child_text("Name"), name)) continue;
    const std::string_view value = annotation.child_text("Value");
    if (const auto flag = parse_flag(value)) return *flag;
    fail(ErrorKind::Invalid, "The annotation {} is '{}', but it must be true or false.", name, value);
  }
  return false;
}

}  // namespace ck::assl
