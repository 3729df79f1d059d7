#pragma once

#include <functional>
#include <span>

#include "base/xml.h"

namespace ck::xml {

/// As `parse`, for a document with very many elements of one local name. Each of those goes to the visitor when it is
/// complete, and is left out of the result and of the limit on its size.
Element parse_visiting(std::string_view bytes, std::string_view name, const std::function<void(const Element&)>& visit);

/// Gets a complete element and the open ones around it, innermost last. Tells whether to leave it out.
using Taker = std::function<bool(const Element&, std::span<const Element> around)>;
/// The same where only some elements of that name are left out.
Element parse_taking(std::string_view bytes, std::string_view name, const Taker& take);

}  // namespace ck::xml
