#pragma once

#include "base/xml.h"
#include "model/mining.h"

namespace ck::dmx {

/// All that DMX can declare, which leaves out bindings.
xml::Element to_assl(const mining::Structure& structure);
xml::Element to_assl(const mining::Structure& structure, const mining::Model& model);

}  // namespace ck::dmx
