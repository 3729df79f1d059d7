#pragma once

// What a `FROM` can name of a model or a structure. Each asks the host for the right that it needs.

#include "dmx/scope.h"

namespace ck::dmx {

Relation bind_content(const Source& source, const Context& context);
Relation bind_cases(const Source& source, const Context& context);
/// For `SELECT DISTINCT`: the states of the one column that it names.
Relation bind_states(const Select& select, const Context& context);
/// With or without a `PREDICTION JOIN`.
Relation bind_predictions(const Select& select, const Scope& outer);

Relation content_relation(std::shared_ptr<const mining::Trained> model, std::string_view database_name,
                          bool for_dimension, const Job& job);

}  // namespace ck::dmx
