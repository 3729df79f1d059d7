#pragma once

#include "engine/csdl/schema.h"
#include "model/tabular/model.h"
#include "model/tabular/object.h"

namespace ck::semantic {
struct CubeShape;
}

namespace ck::engine::csdl {

// What is outside the perspective is hidden, and not left out. Null stands for no perspective.

/// `shown` is the model of `database`, or what roles leave of it.
Schema describe(const tabular::Model& shown, const tmsl::Object& database, const tmsl::Object* perspective);
/// `label` is that of the cube or perspective.
Schema describe(const semantic::CubeShape& shape, const model::Label& label, int locale);

/// The forms of DAX that Power BI may write, for a tabular model and a cube alike.
void add_capabilities(Schema& schema);

}  // namespace ck::engine::csdl
