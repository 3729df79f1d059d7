#pragma once

#include "http/wire.h"

namespace ck::http {

bool takes_gzip(const Incoming& incoming);

/// Packs the body with gzip, if the client takes that and it saves packets. A stream stays as it is, to arrive at once.
void compress(const Incoming& incoming, Reply& reply);

}  // namespace ck::http
