#pragma once

#include "model/cube/object.h"
#include "model/star.h"

namespace ck::assl {

/// Lowers a `DataSource`, stored or given with a command. It may inherit its account from the database.
star::DataSource read_data_source(const Object& source, const Object& database);

}  // namespace ck::assl
