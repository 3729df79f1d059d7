#pragma once

// Cubekiln's own settings travel as annotations, because Microsoft's libraries reject elements that they do not know.

#include <optional>
#include <string>
#include <string_view>

#include "base/xml.h"

namespace ck::assl {

inline constexpr std::string_view kAllowRepeatedAdd = "AllowRepeatedAdd";

/// Whether the name begins with `Cubekiln.`, in any case.
bool is_own_annotation(std::string_view name);
/// Null if there is none. Names ignore case.
const xml::Element* find_annotation(const xml::Element& object, std::string_view name);
/// With no text, removes it.
void set_annotation(xml::Element& object, std::string_view name, const std::optional<std::string>& text);

/// Whether an object's annotation of this name is true. One that is neither true nor false is an error.
bool annotation_flag(const xml::Element& object, std::string_view name);
/// The same, from the annotation's value.
bool read_annotation_flag(std::string_view name, std::string_view value);

}  // namespace ck::assl
