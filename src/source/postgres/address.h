#pragma once

// What libpq and psqlODBC, which is built on it, are both told.

#include <string>

#include "source/database/address.h"

namespace ck::source {

/// As libpq spells it. Empty if none is set.
std::string take_ssl_mode(Options& options);
/// The settings other than host, database, login and `sslmode`, in libpq's syntax.
std::string take_libpq_options(Resolution& request);

}  // namespace ck::source
