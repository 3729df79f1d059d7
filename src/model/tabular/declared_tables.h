#pragma once

#include <vector>

#include "model/tabular/model.h"

namespace ck::tabular {

/// What a data source view would say of the source tables whose columns the model's queries pass on unchanged. Text
/// files are read with these types.
std::vector<star::Table> declared_tables(const Model& model);

}  // namespace ck::tabular
