#pragma once

#include "base/lexer.h"
#include "dmx/names.h"
#include "model/mining.h"

namespace ck::dmx {

/// The column list and the source query of an `INSERT INTO`.
mining::Feed read_feed(TokenStream& tokens, const Object& target);

}  // namespace ck::dmx
