#pragma once

// Turns a script's models into ones whose facts stay in the source.

#include <string>

#include "base/xml.h"
#include "runner/mode.h"

namespace ck::runner {

/// Both give what they get, unless the mode is a live one.
xml::Element for_mode(xml::Element database, const Mode& mode);
std::string for_mode(const std::string& bim, const Mode& mode);

}  // namespace ck::runner
